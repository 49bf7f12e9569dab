//! Text as people really save it.

use std::{
    io::{self, BufRead, BufReader, Write},
    sync::Mutex,
};

use flate2::{Compression, write::GzEncoder};
use mynah_io::*;
use mynah_vocab::{Corpus, Link};

const CLEAN: &str = "grüß dich\n\nein\rHaus\u{2028}da\n";

fn reader(bytes: &[u8]) -> TextReader<'_> {
    TextReader::new("in.txt", bytes, TextOptions::default()).unwrap()
}

/// The lines, which must be the same one by one as in blocks.
fn lines(bytes: &[u8], options: TextOptions) -> Result<Vec<String>, String> {
    let open = || TextReader::new("in.txt", bytes, options).unwrap();
    let mut reader = open();
    let next = || reader.next_line().map(|line| line.map(|line| line.text.to_owned())).transpose();
    let singly: Result<Vec<_>, _> = std::iter::from_fn(next).collect();
    let singly = singly.map_err(|error| error.to_string());
    assert_eq!(singly, open().read_lines().map_err(|error| error.to_string()));
    singly
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn every_way_of_saving_gives_the_same_lines() {
    let marked = format!("\u{feff}{CLEAN}");
    let utf16 =
        |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.trim_end().into(),
        marked.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        gzip(&utf16(u16::to_be_bytes)),
        [gzip(&CLEAN.as_bytes()[..3]), gzip(&CLEAN.as_bytes()[3..])].concat(),
    ];
    for bytes in variants {
        assert_eq!(
            lines(&bytes, TextOptions::default()).unwrap(),
            ["grüß dich", "", "ein\rHaus\u{2028}da"]
        );
    }
}

#[test]
fn other_bytes_need_their_encoding_named() {
    let latin = b"ok\ngr\xfc\xdf\n";
    let message = lines(latin, TextOptions::default()).unwrap_err();
    assert!(
        message.starts_with("in.txt, line 2:") && message.contains("name the file's encoding"),
        "{message}"
    );
    let named =
        |name: &str| TextOptions { encoding: name.parse().unwrap(), ..TextOptions::default() };
    assert_eq!(lines(latin, named("latin-1")).unwrap(), ["ok", "grüß"]);
    assert!(
        lines(latin, named("utf-8")).is_err() && lines(b"ok\n\x81\n", named("shift_jis")).is_err()
    );
    assert!(lines(b"o\0k\0", TextOptions::default()).is_err());
    assert_eq!(lines(b"o\0k\0", named("utf-16le")).unwrap(), ["ok"]);
}

#[test]
fn a_truncated_archive_and_an_overlong_line_are_refused() {
    let packed = gzip(CLEAN.as_bytes());
    assert!(
        TextReader::new("in", &packed[..packed.len() - 9], TextOptions::default())
            .and_then(TextReader::read_lines)
            .is_err()
    );
    let options = TextOptions { max_line_bytes: 4, ..TextOptions::default() };
    assert_eq!(lines(b"a\nfour\nfour", options).unwrap().len(), 3);
    assert!(
        lines(b"a\nfour\nseven\n", options)
            .unwrap_err()
            .contains("line 3: longer than the limit of 4")
    );
}

#[test]
fn other_packings_are_named() {
    let tar = [&[0; 257][..], b"ustar  "].concat();
    let cases: [(&[u8], _); 2] = [(b"PK\x03\x04\x14\0", "zip"), (&gzip(&tar), "tar")];
    for (bytes, name) in cases {
        let error = TextReader::new("in", bytes, TextOptions::default()).unwrap_err();
        assert!(matches!(error, Error::Packed { format, .. } if format == name), "{error}");
    }
}

#[test]
fn a_corpus_of_many_blocks_is_the_same_on_any_threads() {
    let mut rng = fastrand::Rng::with_seed(1);
    let text: String = (0..900_000)
        .map(|_| format!("w{}{}", rng.u32(..50_000), ["\n", " ", "\u{a0} "][rng.usize(..3)]))
        .collect();
    let expected = Corpus::from_lines(text.lines());
    for threads in [1, 3] {
        let corpus = on_threads(threads, || reader(text.as_bytes()).read_corpus().unwrap());
        assert!(corpus.sentences() == expected.sentences());
        assert!(corpus.vocabulary().words().eq(expected.vocabulary().words()));
    }
}

#[test]
fn known_words_end_only_at_separators() {
    let pieces =
        ["a", "ü", "seven77", " ", " ", "\n", "\r\n", "\t", "\x0b", "\x0c", "\x01", "\u{2028}"];
    let options = TextOptions { max_line_bytes: 1000, ..TextOptions::default() };
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let text: String = (0..20_000).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let corpus =
            TextReader::new("in", text.as_bytes(), options).unwrap().read_corpus().unwrap();
        let expected = Corpus::from_lines(text.lines());
        assert!(corpus.sentences() == expected.sentences());
        assert!(corpus.vocabulary().words().eq(expected.vocabulary().words()));
    }
}

#[test]
fn links_are_checked_against_their_sentences() {
    let (source, target) = (Corpus::from_lines(["a b", "c"]), Corpus::from_lines(["x y z", "w"]));
    let read = |text: &str| {
        reader(text.as_bytes()).read_links(&source, &target).map_err(|error| error.to_string())
    };
    assert_eq!(read("1-2  0-0 1-2\n\n").unwrap()[0], [Link::new(0, 0), Link::new(1, 2)]);
    assert!(
        read("0-0\n0-1\n").unwrap_err().starts_with("in.txt, line 2: link 0-1 is past the end")
    );
    assert!(read("0-0\n").unwrap_err().contains("has 1 lines but the corpus has 2"));

    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..8)
            .map(|_| ["0", "1", "-", " ", "ü", "0-0", "4294967296"][rng.usize(..7)])
            .collect();
        match read(&format!("{text}\n\n")) {
            Ok(links) => assert!(links[0].iter().all(|link| link.source < 2 && link.target < 3)),
            Err(message) => assert!(message.starts_with("in.txt, line 1:")),
        }
    }
}

fn bracket(line: Line<'_>, _: &mut (), out: &mut String) -> Result<(), Error> {
    out.extend(["[", line.text, "]\n"]);
    if line.text.contains("bad") { Err(line.error("bad")) } else { Ok(()) }
}

fn map(unit: Unit, input: &[u8]) -> (String, Vec<String>) {
    let (mut output, failures) = (Vec::new(), Mutex::new(Vec::new()));
    let on_failure = &|error: &Error| failures.lock().unwrap().push(error.to_string());
    let reader =
        TextReader::new("in", input, TextOptions { max_line_bytes: 9, ..TextOptions::default() })
            .unwrap();
    let count = on_threads(4, || {
        LineMapper { unit, filler: "\n", on_failure }.run(reader, &mut output, bracket)
    });
    assert_eq!(count.unwrap(), failures.lock().unwrap().len());
    (String::from_utf8(output).unwrap(), failures.into_inner().unwrap())
}

#[test]
fn a_stream_keeps_its_order_around_failures() {
    let (output, failures) = map(Unit::Line, b"a\n\xff\n\nbad\nfar too long a line\nz");
    assert_eq!(output, "[a]\n\n[]\n\n\n[z]\n");
    assert!(
        failures
            .iter()
            .zip([2, 4, 5])
            .all(|(message, line)| message.starts_with(&format!("in, line {line}:")))
    );
    assert_eq!(map(Unit::Paragraph, b"a\nb\n\nbad\nx\n\nc").0, "[a\nb\n\n]\n\n\n\n[c\n]\n");

    let numbers = |format: fn(u32) -> String| (0..50_000).map(format).collect::<String>();
    assert!(
        map(Unit::Line, numbers(|n| format!("{n}\n")).as_bytes()).0
            == numbers(|n| format!("[{n}]\n"))
    );
}

#[test]
fn a_stream_answers_each_line_before_the_next_arrives() {
    let ((input, mut feed), (answers, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let mapper = std::thread::spawn(move || {
        let reader = TextReader::new("in", input, TextOptions::default()).unwrap();
        LineMapper { unit: Unit::Line, filler: "\n", on_failure: &|_| {} }
            .run(reader, output, bracket)
    });
    let mut answers = BufReader::new(answers).lines();
    for line in ["", "a", "second"] {
        writeln!(feed, "{line}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("[{line}]"));
    }
    drop(answers);
    writeln!(feed, "unread").unwrap();
    drop(feed);
    let closed = mapper.join().unwrap().unwrap_err();
    assert!(
        matches!(closed, Error::Io { error, .. } if error.kind() == std::io::ErrorKind::BrokenPipe)
    );
}

#[test]
fn a_model_file_is_not_taken_for_badly_encoded_text() {
    let model = &b"\x89mynah\r\nlanguage-model\0\0"[..];
    let error = TextReader::new("piped", model, TextOptions::default()).unwrap_err();
    assert!(error.to_string().starts_with("piped: a binary mynah model"), "{error}");
}

#[test]
fn what_is_no_text_is_named_by_its_cause() {
    let default = TextOptions::default();
    let latin = TextOptions { encoding: "latin1".parse().unwrap(), ..default };
    let short = TextOptions { max_line_bytes: 5, ..default };
    let cases: [(&[u8], _, _); 7] = [
        (b"ok\na\0b\n\xff\n", default, "line 2: has a NUL byte"),
        (b"ok\n\xff\0\n", default, "line 2: has a NUL byte"),
        (b"ok\n\xff\0\n", latin, "line 2: has a NUL byte"),
        (b"ok\n\xff\n\0\n", default, "line 2: not UTF-8"),
        (b"one\rtwo\r", default, "a lone CR does not end a line"),
        (b"one\rtwo", default, "a lone CR does not end a line"),
        (b"one\rtwo\rthree\r", short, "a lone CR does not end a line"),
    ];
    for (bytes, options, cause) in cases {
        let message = lines(bytes, options).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(lines(b"one\r", default).unwrap(), ["one"]);
    assert_eq!(map(Unit::Line, b"a\n\0\nz").0, "[a]\n\n[z]\n");

    let kenlm = &b"mmap lm http://kheafield.com/code format version 5\n\0"[..];
    let error = TextReader::new("in", kenlm, default).unwrap_err();
    assert!(error.to_string().contains("a binary KenLM model"), "{error}");
}

#[test]
fn a_message_quotes_no_control_character() {
    let error = reader(b"\n0-\x1b[2J\x07\n").read_links_with(Link::parse).unwrap_err();
    assert!(error.to_string().contains(r"`0-\u{1b}[2J\u{7}`"), "{error}");
}
