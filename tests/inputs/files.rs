//! A file of every format that a command reads, all made from the same sentence pairs.

use std::collections::BTreeSet;

use mynah_vocab::{escape, escape_for_moses};

/// German and English.
pub type Pair<'a> = (&'a str, &'a str);

/// Model-written, and translated word for word.
pub const PAIRS: [Pair<'_>; 7] = [
    ("wir mögen das café", "we like the café"),
    ("zoë sieht das grüne haus", "zoë sees the green house"),
    ("wir mögen das grüne buch", "we like the green book"),
    ("zoë hat ein haus", "zoë has a house"),
    ("ein café hat ein buch", "a café has a book"),
    ("zoë sieht ein café", "zoë sees a café"),
    ("wir mögen ein haus", "we like a house"),
];

/// What a file holds, which its extension says.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Sentences that the command tokenises.
    Raw,
    /// Words or links between white space.
    Tokenized,
    /// Columns of raw words.
    Columns,
    /// A format with rules of its own.
    Other,
}

pub fn kind(name: &str) -> Option<Kind> {
    match name.rsplit_once('.')?.1 {
        _ if name.starts_with("out") => None,
        "de" | "en" => Some(Kind::Raw),
        "f" | "e" | "links" | "pairs" => Some(Kind::Tokenized),
        "tsv" | "tags" | "tabs" | "tmx" => Some(Kind::Columns),
        "arpa" | "ini" | "toml" | "nbest" | "table" | "orientations" | "tokens" => {
            Some(Kind::Other)
        }
        _ => None,
    }
}

const INI: &str = "[distortion-limit]\n6\n[cube-pruning-pop-limit]\n10\n[feature]\n\
    PhraseDictionaryMemory name=TM path=a.table\n\
    LexicalReordering name=LR type=msd-bidirectional-fe path=a.orientations\n\
    KENLM name=LM path=a.arpa\n\
    [weight]\nTM= 0.2 0.2 0.2 0.2\nLR= 0.3 0.3 0.3 0.3 0.3 0.3\nLM= 0.5\n";

const PLAN: &str = r#"title = "Café"
source-lang = "de"
target-lang = "en"
tests = ["test"]
variants = [{ name = "a", train = "a", in-domain = "b", lm.add = ["more"], tune = "dev" }]
[corpora]
a = { de = "a.de", en = "a.en" }
b = { de = "b.de", en = "b.en" }
more = { en = "more.en" }
dev = { de = "dev.de", en = "dev.en" }
test = { de = "test.de", en = "test.en" }
"#;

/// The text of the file of this name.
pub fn text(name: &str, pairs: &[Pair<'_>]) -> String {
    let lines = |line: &dyn Fn(usize, Pair<'_>) -> String| -> String {
        pairs.iter().enumerate().map(|(number, &pair)| line(number, pair) + "\n").collect()
    };
    let word_pairs: BTreeSet<_> = pairs.iter().flat_map(|&pair| words(pair)).collect();
    let table = |scores: &str| -> String {
        let escaped = word_pairs.iter().map(|pair| [pair.0, pair.1].map(escape_for_moses));
        escaped.map(|[de, en]| format!("{de} ||| {en} ||| {scores}\n")).collect()
    };
    let columns = |line: &dyn Fn(Pair<'_>) -> String| {
        lines(&|_, pair| words(pair).map(|pair| line(pair) + "\n").collect()).trim_end().to_owned()
            + "\n"
    };
    match name.rsplit_once('.').unwrap() {
        ("rival", _) => lines(&|_, (_, en)| en.replace("house", "home")),
        (_, "de" | "f") => lines(&|_, (de, _)| de.into()),
        (_, "en" | "e") => lines(&|_, (_, en)| en.into()),
        // This format cannot hold its own separator as a word.
        (_, "pairs") => {
            lines(&|_, (de, en)| [de, en].map(|side| side.replace("|||", "||")).join(" ||| "))
        }
        (_, "tabs") => lines(&|_, (de, en)| format!("{de}\t{en}")),
        (_, "tmx") => {
            let variant = |code, text: &str| {
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                format!("<tuv xml:lang='{code}'><seg>{text}</seg></tuv>")
            };
            let unit = |_, (de, en): Pair<'_>| {
                format!("<tu>{}{}</tu>", variant("en", en), variant("de-DE", de))
            };
            format!("<tmx version='1.4'><body>\n{}</body></tmx>\n", lines(&unit))
        }
        (_, "links") => lines(&|_, pair| {
            let links = (0..words(pair).count()).map(|at| format!("{at}-{at}"));
            links.collect::<Vec<_>>().join(" ")
        }),
        (_, "nbest") => lines(&|number, (de, en)| {
            let [de, en] = [de, en]
                .map(|side| side.split(' ').map(escape_for_moses).collect::<Vec<_>>().join(" "));
            format!("{number} ||| {de} ||| a= -1 b= -3\n{number} ||| {en} ||| a= -2 b= -1")
        }),
        (_, "tokens") => columns(&|(_, en)| en.into()),
        (_, "tsv") => columns(&|(de, en)| format!("{de}\t{en}")),
        (_, "tags") => {
            columns(&|(de, _)| format!("{de}\t{}", if de == "ein" { "DET" } else { "X" }))
        }
        (_, "table") => table("0.5 0.5 0.5 0.5 ||| 0-0"),
        (_, "orientations") => table("0.8 0.1 0.1 0.8 0.1 0.1"),
        (_, "arpa") => {
            let words: BTreeSet<_> = word_pairs.iter().map(|pair| pair.1).collect();
            let unigrams: String =
                words.iter().map(|word| format!("-1.5\t{}\n", escape(word))).collect();
            let count = words.len() + 3;
            format!(
                "\\data\\\nngram 1={count}\n\n\\1-grams:\n-3\t<unk>\n-99\t<s>\n-1\t</s>\n{unigrams}\n\\end\\\n"
            )
        }
        ("exported", "ini") => INI
            .replace("a.table", "out/phrase-table")
            .replace("a.orientations", "out/reordering-table"),
        (_, "ini") => INI.into(),
        (_, "toml") => PLAN.into(),
        _ => unreachable!("{name}"),
    }
}

fn words((de, en): Pair<'_>) -> impl Iterator<Item = Pair<'_>> {
    de.split_ascii_whitespace().zip(en.split_ascii_whitespace())
}
