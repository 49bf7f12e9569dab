//! The tokeniser beside Moses' `tokenizer.perl`, and the rest of `mynah-text` alone.
//!
//! Cases: `command`, `library` and `long`.

#[path = "../tests/shared/mod.rs"]
mod fixtures;
mod shared;

use std::{
    fs::{self, File},
    hint::black_box,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use mynah_text::{
    Count, Input, Language, LengthLimit, Pipeline, Preparation, Tokenizer, TrainingText, detokenize,
};
use mynah_vocab::{Request, Translation, split_words};
use shared::{corpora, measure_best, ours, peer, row, table, timed_best, unpack, wanted};

type CopyingPipeline = Pipeline<mynah_lm::Model>;

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let text = |name: &str| {
        let files = corpora().map(|root| [root.join(name)]);
        files.map(|files| unpack(&files, scratch.path().join(name.replace('/', "-"))))
    };
    let sample = fixtures::write_sample("train", usize::MAX, scratch.path());
    let german = text("de-en/train.de.gz").unwrap_or(sample[0].clone());
    if wanted("command", true) {
        commands("German", "de", &german);
        if let Some(tweets) = text("tweets/mono.en.gz") {
            commands("English tweets", "en", &tweets);
        }
    }

    let [source, target] = sample.map(|path| fs::read_to_string(path).expect("the sample"));
    let mut training = TrainingText::raw(Preparation::new(Language::German, Language::English));
    training.add_pairs(source.lines().zip(target.lines()));
    let pipeline = Pipeline::new(training.finish(&|_| {}).model.expect("a text model"), None);
    if wanted("library", true) {
        library(&pipeline, &fs::read_to_string(&german).expect("the text"));
    }
    if wanted("long", true) {
        long_lines(pipeline);
    }
}

/// Times both commands on every core, and counts the lines on which they agree.
fn commands(title: &str, language: &str, input: &Path) {
    let words: usize = lines(input).map(|line| split_words(&line).count()).sum();
    let columns =
        ["Program", "Time", "Memory", "Words a second", "Same lines", "Time against ours"];
    table(&format!("Tokenising {words} words of {title}"), &columns);
    let moses = peer("tokenizer.perl").map(|mut moses| {
        moses.args(["-q", "-no-escape", "-threads", &rayon::current_num_threads().to_string()]);
        ("tokenizer.perl", moses)
    });
    let mut first = None::<(f64, PathBuf)>;
    for (name, mut command) in [("mynah-tokenize", ours("mynah-tokenize"))].into_iter().chain(moses)
    {
        let output = input.with_extension(name);
        let (cost, _) = measure_best(command.args(["-l", language]), Some(input), Some(&output));
        let (our_seconds, our_output) = first.get_or_insert((cost.seconds, output.clone()));
        let same = lines(our_output).zip(lines(&output)).filter(|(a, b)| a == b).count();
        let cells = [
            format!("{:.0}", words as f64 / cost.seconds),
            format!("{:.1}%", 100.0 * same as f64 / lines(input).count() as f64),
            format!("{:.1}x", cost.seconds / *our_seconds),
        ];
        row(name, cost, &cells);
    }
}

fn library(pipeline: &CopyingPipeline, text: &str) {
    table("The library on one thread", &["Call", "Words a second"]);
    let time = |name: &str, call: &dyn Fn(&str) -> usize| {
        let (_, seconds) = timed_best(|| black_box(text.lines().map(call).sum::<usize>()));
        println!("| {name} | {:.0} |", split_words(text).count() as f64 / seconds);
    };
    time("`Tokenizer::tokens`", &|line| Tokenizer::new(Language::German).tokens(line).count());
    time("`detokenize`", &|line| detokenize(Language::German, split_words(line)).len());
    time("`Count::Twitter`", &|line| Count::Twitter.of(line));
    time("`Pipeline`, without a search", &|line| pipeline.translate_with(line, copy).text.len());
}

/// Ten times the text should take ten times as long.
fn long_lines(pipeline: CopyingPipeline) {
    let pipeline =
        pipeline.with_limit(LengthLimit { count: Count::Twitter, ..LengthLimit::new(280) });
    let title = "One long line through `Pipeline`, with a length limit and without a search";
    table(title, &["Repeated text", "100 kB", "1 MB", "Ratio"]);
    for piece in
        ["Der Hund hat gebellt. ", "a", "ab-", "@kim ", "#a", "x.org/a ", "👍🏽", "<keep>a</keep> "]
    {
        let [short, long] = [100_000, 1_000_000].map(|bytes| {
            let line = piece.repeat(bytes / piece.len());
            timed_best(|| pipeline.translate_with(Input::parse(&line).expect("valid tags"), copy)).1
        });
        let ratio = long / short;
        println!("| `{piece}` | {:.1} ms | {:.1} ms | {ratio:.1} |", 1e3 * short, 1e3 * long);
    }
}

/// A translator that copies its input, and has nothing shorter.
fn copy(request: &Request, _: usize) -> Vec<Translation> {
    let translation = Translation { words: request.words.clone(), ..Translation::default() };
    request.budget.is_none().then_some(translation).into_iter().collect()
}

/// Reads lines without holding them, since a child's peak memory counts from ours.
fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    BufReader::new(File::open(path).expect("a file")).lines().map(|line| line.expect("text"))
}
