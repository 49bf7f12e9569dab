//! Reading n-best files.

use mynah_io::{Error, TextOptions, TextReader};
use mynah_mert::NbestLists;
use mynah_vocab::escape_for_moses;

fn read(files: &[&str], sentences: usize) -> Result<NbestLists, Error> {
    let open = |file: &&str| {
        TextReader::new("list", std::io::Cursor::new(file.to_string()), TextOptions::default())
    };
    NbestLists::read(files.iter().map(open).map(Result::unwrap), sentences)
}

#[test]
fn other_decoders_spellings_of_features_are_read() {
    for (features, weights) in [
        ("LM0= -7 TM0= -1 -2e0", "LM0= 1\nTM0= 2 3\n"),
        ("lm: -7 tm: -1 -2", "lm= 1\ntm= 2 3\n"),
        ("a=-7 b=-1 c=-2", "a= 1\nb= 2\nc= 3\n"),
        ("-7 -1 -2", "features= 1 2 3\n"),
    ] {
        let file = format!("\u{feff}0 ||| a  b ||| {features} ||| -9 ||| 0-0\r\n\r\n");
        let nbest = read(&[&file], 1).unwrap();
        assert_eq!(nbest.lists()[0][0].text, "a b");
        assert_eq!(nbest.lists()[0][0].values, [-7.0, -1.0, -2.0]);
        assert_eq!(nbest.format_weights(&[1.0, 2.0, 3.0]), weights);
    }
}

#[test]
fn files_are_merged_by_sentence_and_features_by_name() {
    let files = ["0 ||| a ||| x= 1\n1 |||  ||| x= 2 y= 3", "1 ||| c ||| y= 4 z= 5 x= 6"];
    let nbest = read(&files, 2).unwrap();
    let values: Vec<_> = nbest.lists().iter().flatten().map(|c| &c.values[..]).collect();
    assert_eq!(values, [[1.0, 0.0, 0.0], [2.0, 3.0, 0.0], [6.0, 4.0, 5.0]]);
    assert_eq!((&nbest.features()[2].name[..], nbest.lists()[1].len()), ("z", 2));
}

#[test]
fn escaped_words_come_back() {
    let words = ["<s>", "<unk>", "[X]", "|", "|||", "&amp;", "<url1>", r"\x7c"];
    let file = format!("0 ||| {} ||| x= 1", words.map(escape_for_moses).join(" "));
    assert_eq!(read(&[&file], 1).unwrap().lists()[0][0].text, words.join(" "));
}

#[test]
fn faults_name_the_line_and_the_cause() {
    let many: String = (0..1001).map(|feature| format!("f{feature}=1 ")).collect();
    for (line, cause) in [
        ("a plain sentence", "expected `sentence number"),
        ("99999999999 ||| a ||| x= 1", "after 100000000000 sentences but the references have 2"),
        ("0 ||| a ||| x= 1", "after 1 sentences but the references have 2"),
        ("1 ||| a ||| x= 1 2", "has 2 values here but 1 before"),
        ("1 ||| a ||| x= nan", "found `nan`"),
        ("1 ||| a ||| x= y= 1", "`x` has no value"),
        (&format!("1 ||| a ||| {many}"), "limit of 1000"),
    ] {
        let message = read(&[&format!("0 ||| a ||| x= 1\n{line}\n")], 2).unwrap_err().to_string();
        assert!(message.starts_with("list, line 2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn any_text_is_read_or_refused() {
    let pieces =
        ["\n0 ||| a ||| ", "|||", " ", " 1", " 2", " x= 3", "y:", "=", r"\x", "é", "-", "e9"];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let tail: String = (0..random.usize(..8)).filter_map(|_| random.choice(pieces)).collect();
        if let Ok(nbest) = read(&[&format!("{}{tail}", pieces[0])], 1) {
            assert!(nbest.lists()[0].iter().all(|c| c.values.len() == nbest.value_count()));
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}
