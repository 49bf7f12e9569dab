//! Every feature through its command, on one line and on large input that no default was tuned on.
//!
//! The cases run in order, since later ones read what earlier ones wrote.

#[path = "shared/corner_inputs.rs"]
mod corner_inputs;
mod shared;

use std::{fs, path::Path};

use mynah_vocab::split_words;
use shared::{Cost, measure, ours, table};

/// The file whose words are counted, and a command. Standard output is dropped unless it has a `>`.
/// Names that start with `../` are the same at both sizes.
const CASES: &[(&str, &str)] = &[
    ("tweets.en", "tokenize < tweets.en > tokens.en"),
    ("tweets.en", "tokenize < tweets.en.gz"),
    ("tweets.en", "tokenize < tweets.utf16"),
    ("tweets.en", "tokenize --json < tweets.en"),
    ("tweets.en", "tokenize --detokenize < tokens.en > joined.en"),
    ("tweets.en", "bleu tweets.en -i tokens.en"),
    ("tweets.en", "bleu tweets.en -i tokens.en --tokenize intl --lowercase"),
    ("tweets.en", "bleu tweets.en -i tokens.en --tokenize char"),
    ("tweets.en", "bleu tweets.en -i tokens.en --metric chrf --chrf-word-order 2"),
    ("tweets.en", "bleu tweets.en -i tokens.en --metric nist"),
    ("tweets.en", "bleu tweets.en -i tokens.en --metric ter"),
    ("tweets.en", "bleu tweets.en -i tokens.en --tokenize zh"),
    ("tweets.en", "bleu tweets.en -i tokens.en --sentence-level"),
    ("tweets.en", "bleu tweets.en -i tokens.en joined.en --paired-bs"),
    ("tweets.en", "bleu tweets.en -i tokens.en joined.en --paired-ar"),
    ("tweets.en", "normalize < tweets.en > normal.en"),
    ("tweets.en", "normalize --json < tweets.en"),
    ("tweets.en", "normalize train --standard e --noisy tweets.en --out normalizer"),
    ("tweets.en", "normalize --model normalizer < tweets.en"),
    ("f", "align --source f --target e --save aligner > links"),
    ("f", "align --source f --target e --textbook --symmetrize forward > forward"),
    ("f", "align --input pairs --model aligner"),
    ("f", "align --input pairs --model aligner --scores scores --probabilities"),
    ("f", "align --model aligner --lexical-table lexical --dictionary dictionary"),
    ("f", "align --input pairs --model aligner --train-further"),
    ("f", "align --links forward links"),
    ("long.f", "align --source long.f --target long.e"),
    ("f", "phrases --source f --target e --links links --out tables"),
    ("f", "phrases --source f --target e --links links --moses --out ."),
    ("e", "lm build e --out lm"),
    ("e", "lm build e --compact --out compact"),
    ("e", "lm build e --classes 200 --order 7 --out classes"),
    ("tweets.en", "lm build tokens.en --out second"),
    ("e", "lm convert lm lm.arpa"),
    ("e", "lm convert lm lm.arpa.gz"),
    ("e", "lm convert lm.arpa.gz read"),
    ("e", "lm mix lm second --held-out dev.e --out mixed"),
    ("tweets.en", "lm query mixed < tokens.en"),
    ("e", "lm verify mixed"),
    ("tweets.en", "lm query compact < tokens.en"),
    ("tweets.en", "lm predict lm < tokens.en"),
    ("e", "lm sample lm --count 100000"),
    ("e", "lm words lm"),
    ("f", "import moses.ini --source-lang fr --out imported"),
    ("f", "train --source f --target e --source-lang fr --out system"),
    ("dev.f", "tune --system system --source dev.f --reference dev.e --out tuned"),
    ("dev.f", "tune --system system --source dev.f --reference dev.e --method och --out added"),
    (
        "dev.f",
        "tune --system system --source dev.f --reference dev.e --add-lm tweets.en --out added",
    ),
    (
        "dev.f",
        "tune --system system --source dev.f --reference dev.e --mix-lm tweets.en --out added",
    ),
    ("test.f", "translate --system ../large/tuned < test.f"),
    ("test.f", "translate --system ../large/imported --tokenized < test.f"),
    ("test.f", "translate --system ../large/tuned --json < test.f"),
    ("test.f", "translate --system ../large/tuned --inline-markup < test.f"),
    ("test.f", "translate --system ../large/tuned --glossary ../large/terms < test.f"),
    ("test.f", "translate --system ../large/tuned < test.html"),
    ("test.f", "translate --system ../large/tuned --max-chars 140 < test.f"),
    ("test.f", "translate --system ../large/tuned --nbest 100 < test.f > lists"),
    ("test.f", "translate --system ../large/tuned --nbest 100 --tokenized < test.f"),
    ("test.f", "tune --nbest lists --reference test.e"),
    ("test.f", "translate --system ../large/tuned < test.long.f"),
    ("foreign", "translate --system ../large/tuned < foreign"),
];

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let [one, large] = corner_inputs::write(scratch.path());
    table("Commands", &["Command", "One line", "Large", "Words", "Words a second"]);
    for (counted, line) in CASES {
        let [large_cost, one_cost] = [&large, &one].map(|folder| run(line, folder));
        let text = fs::read_to_string(large.join(counted)).expect(counted);
        let words = split_words(&text).count();
        println!(
            "| `{line}` | {:.0} ms | {:.2} s | {words} | {:.0} |",
            one_cost.seconds * 1e3,
            large_cost.seconds,
            words as f64 / large_cost.seconds
        );
    }
}

fn run(line: &str, folder: &Path) -> Cost {
    let redirected = |line: &str, sign| match line.split_once(sign) {
        Some((rest, name)) => (rest.to_owned(), Some(folder.join(name))),
        None => (line.to_owned(), None),
    };
    let (line, output) = redirected(line, " > ");
    let (line, input) = redirected(&line, " < ");
    let (name, arguments) = line.split_once(' ').unwrap_or((&line, ""));
    let mut command = ours(&format!("mynah-{name}"));
    command.current_dir(folder).args(arguments.split_whitespace());
    measure(&mut command, input.as_deref(), output.as_deref()).0
}
