//! Reading `moses.ini`.

use mynah_decoder::FeatureKind;
use mynah_decoder::MosesIni;
use mynah_io::{TextOptions, TextReader};

const INI: &str = "# a comment\n[mapping]\n0 T 0\n[distortion-limit]\n4\n[threads]\n8\n[feature]\n\
    UnknownWordPenalty\nWordPenalty\n\
    PhraseDictionaryMemory name=TM num-features=2 path=model/table table-limit=7\n\
    KENLM lazyken=0 factor=0 path=lm.arpa order=3\n\
    [weight]\nUnknownWordPenalty0= 1\nWordPenalty0= -1\nTM= 0.25 5e-1\nKENLM0= 0.5\n";

fn read(text: &str) -> Result<MosesIni, String> {
    let reader = TextReader::new("system/moses.ini", text.as_bytes(), TextOptions::default());
    reader.and_then(MosesIni::read).map_err(|error| error.to_string())
}

#[test]
fn features_get_their_names_weights_and_paths() {
    let ini = read(INI).unwrap();
    assert_eq!((ini.search.distortion_limit, ini.search.table_limit), (4, 7));
    let names: Vec<_> = ini.features.iter().map(|feature| &feature.entry.name).collect();
    assert_eq!(names, ["WordPenalty0", "TM", "KENLM0"]);
    assert_eq!(ini.features[1].entry.kind, FeatureKind::PhraseTable);
    assert_eq!(ini.features[1].entry.weights, [0.25, 0.5]);
    assert_eq!(ini.features[1].path, Some("system/model/table".into()));
    assert_eq!(read(&INI.replace('\n', " \r\n")), Ok(ini));
}

#[test]
fn all_that_cannot_be_honoured_is_named_at_once() {
    let text = INI.replace(
        "\nWordPenalty\n",
        "\nOpSequenceModel path=osm\nLexicalReordering type=mslr-fe path=r\n",
    );
    let message = read(&text.replace("\n4\n", "\n-1\n")).unwrap_err();
    for expected in
        ["moses.ini, line 5", "distortion limit", "line 10", "OpSequenceModel", "type=mslr-fe"]
    {
        assert!(message.contains(expected), "{message}");
    }
    assert!(read(&INI.replace("TM= 0.25", "TM= nan")).unwrap_err().contains("line 16"));
    for text in [INI, INI.trim_start_matches("# a comment\n")] {
        assert!(read(&text.replace('\n', "\r")).unwrap_err().contains("a lone CR does not end"));
    }
    assert!(read("").unwrap_err().contains("PhraseDictionaryMemory"));
}

#[test]
fn every_section_and_argument_is_honoured_or_refused_by_name() {
    let with = |section: &str| read(&format!("{INI}{section}\n"));
    for harmless in ["[inputtype]\n0", "[mp]\nfalse", "[output-factors]\n0", "[xi]\npass-through"] {
        assert_eq!(with(harmless), read(INI), "{harmless}");
    }
    assert_eq!(
        with("[dl]\n2\n[cbp]\n9").map(|ini| ini.search.distortion_limit + ini.search.pop_limit),
        Ok(11)
    );
    assert_eq!(with("[du]\nNo"), read(INI));
    assert_eq!(
        read(INI).unwrap().unused,
        ["[threads]", "lazyken=0 of KENLM0", "order=3 of KENLM0"]
    );
    for (section, named) in [
        ("[inputtype]\n2", "[inputtype]"),
        ("[search-algorithm]\n3", "[search-algorithm]"),
        ("[xml-input]\nconstraint", "`constraint`"),
        ("[drop-unknown]\nmaybe", "`maybe`"),
        ("[mark-unknown]", "[mark-unknown]"),
        ("[mbr]\n1\n[threads]", "[mbr]"),
        ("[weight-file]\nweights", "[weight-file]"),
        ("[ttable-file]\n0 0 0 5 table", "convert-moses-ini-to-v2.perl"),
        ("[feature]\nUnknownWordPenalty", "only one"),
        ("[feature]\nKENLM name=LM9 path=my models/lm", "cannot hold a space"),
        ("[feature]\nPhraseDictionaryCompact path=x", "name the text table"),
    ] {
        assert!(with(section).unwrap_err().contains(named), "{section}");
    }
    for (feature, argument) in [
        ("UnknownWordPenalty", "drop=true"),
        ("UnknownWordPenalty", "prefix=UNK"),
        ("UnknownWordPenalty", "tuneable=true"),
        ("\nWordPenalty", "tuneable=false"),
        ("\nWordPenalty", "table-limit=1"),
        ("\nWordPenalty", "num-features=2"),
        ("name=TM", "tuneable-components=1,0"),
        ("name=TM", "input-factor=0,1"),
        ("order=3", "oov-feature=1"),
        ("order=3", "dub=10"),
        ("order=3", "order=2"),
    ] {
        let message =
            read(&INI.replacen(feature, &format!("{feature} {argument}"), 1)).unwrap_err();
        assert!(message.contains(&format!("`{argument}`")), "{message}");
    }
}

#[test]
fn a_mangled_file_is_read_or_refused_with_its_name() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = INI
        .split_inclusive([' ', '\n', '='])
        .chain(["ü", "[", "]", "99999999999999999999"])
        .collect();
    for _ in 0..2000 {
        let mut mangled = pieces.clone();
        for _ in 0..rng.usize(1..4) {
            mangled[rng.usize(..pieces.len())] = pieces[rng.usize(..pieces.len())];
        }
        match read(&mangled[..pieces.len() - 4].concat()) {
            Ok(ini) => assert!(
                ini.features.iter().any(|feature| feature.entry.kind == FeatureKind::PhraseTable)
            ),
            Err(message) => assert!(message.contains("moses.ini, line "), "{message}"),
        }
    }
}
