//! Parallel text in each form that it comes in.

use mynah_io::{Error, ParallelReader, TextOptions, TextReader};

fn reader(bytes: &(impl AsRef<[u8]> + ?Sized)) -> TextReader<'_> {
    TextReader::new("in", bytes.as_ref(), TextOptions::default()).unwrap()
}

/// The words of each pair, which must be the same as lines and as corpora.
fn pairs(text: &str, languages: [&str; 2]) -> Result<Vec<String>, String> {
    let open = || ParallelReader::from_file(reader(text), Some(languages)).unwrap();
    let [sources, targets] = open().read_lines().map_err(|error| error.to_string())?;
    let corpora = <[_; 2]>::from(open().read_corpora().unwrap());
    let pair = |(number, (source, target)): (usize, (&String, &String))| {
        let words = [source, target].map(|side| side.split_whitespace().collect::<Vec<_>>());
        assert!(
            corpora
                .iter()
                .zip(&words)
                .all(|(all, words)| Vec::from_iter(all.words(number)) == *words)
        );
        words.map(|words| words.join(" ")).join(" = ")
    };
    Ok(sources.iter().zip(&targets).enumerate().map(pair).collect())
}

const DE_EN: [&str; 2] = ["de", "en"];

#[test]
fn the_first_lines_decide_between_tabs_and_bars() {
    let tabs = "a ||| b\tc\n\nd e\tf\t\t\r\n\tg\nh\t\n";
    assert_eq!(pairs(tabs, DE_EN).unwrap(), ["a ||| b = c", " = ", "d e = f", " = g", "h = "]);
    let bars = "a\tb ||| c\n||| d\ne|||f ||| ||||\n";
    assert_eq!(pairs(bars, DE_EN).unwrap(), ["a b = c", " = d", "e|||f = ||||"]);
    let long: String = (0..30_000).map(|n| format!("s{n}\tt{n}\n")).collect();
    assert_eq!(pairs(&long, DE_EN).unwrap()[29_999], "s29999 = t29999");
}

#[test]
fn only_the_quotation_marks_of_a_csv_writer_are_removed() {
    let everywhere = "\"a\"\t\"b\"\n\"\"\"c\"\" d\"\t\"\"\n";
    assert_eq!(pairs(everywhere, DE_EN).unwrap(), ["a = b", r#""c" d = "#]);
    let mixed = "\"a\"\t\"b\" or \"c\"\nd\t\"say \"\"e\"\"\"\n";
    assert_eq!(pairs(mixed, DE_EN).unwrap(), [r#""a" = "b" or "c""#, r#"d = say "e""#]);
}

#[test]
fn a_line_that_is_no_pair_is_named() {
    for (text, cause) in [
        ("a\tb\nc\n", "line 2: expected"),
        ("a\tb\nc\td\t0.9\n", "line 2: found 3 tab-separated columns"),
        ("a ||| b\nc ||| d ||| e\n", "line 2: `|||` stands more than once"),
    ] {
        let message = pairs(text, DE_EN).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

const TMX: &str = r#"<?xml version="1.0"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><note>no text</note>
  <tuv xml:lang="EN-US"><prop type="x">nor this</prop><seg>Salt &amp;
    <bpt i="1">&lt;b><sub>title</sub></bpt>pepper<ept i="1">&lt;/b></ept></seg></tuv>
  <tuv xml:lang="en-GB"><seg>Colour</seg></tuv>
  <tuv xml:lang="de_DE"><seg><hi>Gew&#xFC;rz</hi><ph/> <![CDATA[<3]]></seg></tuv>
</tu>
<tu><tuv lang="de"><seg>allein</seg></tuv><tuv lang="fr"><seg/></tuv></tu>
</body></tmx>"#;

#[test]
fn tmx_gives_the_text_of_the_two_languages() {
    assert_eq!(pairs(TMX, DE_EN).unwrap(), ["Gewürz <3 = Salt & pepper", "allein = "]);
    assert_eq!(pairs(TMX, ["en", "en-US"]).unwrap()[0], "Colour = Salt & pepper");
    for (text, languages, cause) in [
        (TMX, ["de", "nl"], r#"["de", "de-de", "en-gb", "en-us", "fr"]"#),
        (&TMX[..TMX.len() - 13], DE_EN, "ends before </tmx>"),
        (&TMX.replace("</hi>", "</b>"), DE_EN, "line 8: not well-formed"),
        (&TMX.replace("&amp;", "&nbsp;"), DE_EN, "line 5: not well-formed TMX: unknown entity"),
        (&TMX.replace("allein", "\0"), DE_EN, "line 10: has a NUL"),
    ] {
        let message = pairs(text, languages).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(ParallelReader::from_file(reader(TMX), None).is_err());
}

#[test]
fn a_file_of_pairs_is_no_side() {
    for text in [
        "a a\tb\n\nc\td\n",
        "a\tb b\t1\nc\td\t2\n",
        &"a\tb\n".repeat(20),
        "a ||| b\nc ||| d\n",
        TMX,
    ] {
        let refusal = ParallelReader::from_files(reader("x\ny\n"), reader(text));
        assert!(matches!(refusal, Err(Error::PairsAsOneSide { .. })), "{text}");
    }
    for text in [
        "a a\tb\nc\n",
        "a\tb\nc \t d\n",
        "\ta\n\tb\n",
        "a\t\nb\t\n",
        "a\tb\tc\nd\te\n",
        "a ||| b\nc\n",
    ] {
        let both = ParallelReader::from_files(reader(text), reader(text)).unwrap();
        assert!(both.read_lines().unwrap()[1].iter().eq(text.lines()));
    }
}

/// Each file is two streams of its standard tool, end to end.
#[test]
fn zstd_xz_and_bzip2_are_read_whole_or_refused() {
    let read = |bytes: &[u8]| {
        TextReader::new("in", bytes, TextOptions::default()).and_then(TextReader::read_lines)
    };
    let zstd = include_bytes!("data/two-parts.zst");
    let skipping = [b"\x50\x2a\x4d\x18\x02\0\0\0ab", &zstd[..]].concat();
    let files: [&[u8]; 4] = [
        zstd,
        &skipping,
        include_bytes!("data/two-parts.xz"),
        include_bytes!("data/two-parts.bz2"),
    ];
    for bytes in files {
        assert_eq!(read(bytes).unwrap(), ["grüß dich", "ein Haus"]);
        assert!(read(&bytes[..bytes.len() - 3]).is_err());
        let mut damaged = bytes.to_vec();
        damaged[bytes.len() - 6] ^= 4;
        assert!(read(&damaged).is_err());
    }
}

#[test]
fn peeking_loses_no_pair_in_either_direction() {
    let unit = |n| {
        format!(
            r#"<tu><tuv lang="de"><seg>s{n}</seg></tuv><tuv lang="en"><seg>t{n}</seg></tuv></tu>"#
        )
    };
    let tmx = format!("<tmx>{}</tmx>", (1..5).map(unit).collect::<String>());
    for mut pairs in [
        ParallelReader::from_files(reader("s1\ns2\ns3\ns4"), reader("t1\nt2\nt3\nt4")),
        ParallelReader::from_file(reader("s1\tt1\ns2\tt2\ns3\tt3\ns4\tt4"), None),
        ParallelReader::from_file(reader(&tmx), Some(DE_EN)),
    ]
    .map(|pairs| pairs.unwrap().reversed())
    {
        assert_eq!(pairs.peek(3).unwrap().map(|side| side.to_string()), ["t1 t2 t3", "s1 s2 s3"]);
        assert_eq!(pairs.next_pairs(1).unwrap().map(|side| side.to_string()), ["t1", "s1"]);
        let (targets, sources) = pairs.read_corpora().unwrap();
        assert!((0..targets.len()).flat_map(|line| targets.words(line)).eq(["t2", "t3", "t4"]));
        assert!(sources.words(2).eq(["s4"]));
    }
}
