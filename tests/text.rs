//! `mynah-tokenize`.

mod shared;

use serde_json::{Value, json};
use shared::{command, output_of};

fn tokenize(options: &[&str], input: impl Into<Vec<u8>>) -> String {
    output_of(command("mynah-tokenize").args(options).write_stdin(input))
}

#[test]
fn splits_and_joins_line_by_line() {
    let text = "Sie sagte: „Am 3. Mai, ca. 1,5 km!“\n\nRT @Kim: schön #WM\n";
    let tokens = "Sie sagte : „ Am 3. Mai , ca. 1,5 km ! “\n\nRT @Kim : schön #WM\n";
    assert_eq!(tokenize(&["--lang", "de"], text), tokens);
    assert_eq!(tokenize(&["--lang", "de", "--detokenize"], tokens), text);
    assert_eq!(tokenize(&["--lowercase"], "Don't, @Kim"), "don 't , @Kim\n");
    assert_eq!(tokenize(&["--keep-contractions"], "Don't, @Kim"), "Don't , @Kim\n");
}

#[test]
fn json_gives_kinds_and_offsets() {
    let tokens: Value = serde_json::from_str(&tokenize(&["--json"], "für  #a")).unwrap();
    let expected = json!([
        { "text": "für", "kind": "word", "start": 0, "end": 4 },
        { "text": "#a", "kind": "hashtag", "start": 6, "end": 8 },
    ]);
    assert_eq!(tokens, expected);
}

#[test]
fn files_as_people_save_them_give_the_same_tokens() {
    let saved = "\u{feff}mu\u{308}de,\u{a0}ja\rnein\u{2028}so\r\n\r\nEnde.";
    let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [saved.into(), utf16] {
        assert_eq!(tokenize(&[], input), "müde , ja nein so\n\nEnde .\n");
    }
    assert_eq!(tokenize(&["--encoding", "latin1"], *b"m\xfcde!"), "müde !\n");
}

#[test]
fn a_bad_line_is_named_and_the_others_keep_their_place() {
    let result = command("mynah-tokenize").write_stdin(*b"a,\nm\xfcde\nb.\n").assert().failure();
    let messages = String::from_utf8_lossy(&result.get_output().stderr).into_owned();
    assert!(messages.contains("line 2") && messages.contains("--encoding"), "{messages}");
    result.stdout("a ,\n\nb .\n");
}
