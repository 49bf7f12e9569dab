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
