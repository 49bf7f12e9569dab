//! Normalising: the size of a model, speed, and what each stage adds.
//!
//! Cases: `speed`, and `size` and `quality`, which need the corpora. Each time is the best of three.
//! `MYNAH_NORMALIZE` names another build of the command to measure.

#[path = "shared/normalization.rs"]
mod normalization;
mod shared;

use std::{
    ffi::OsString,
    fs,
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    process::Command,
};

use mynah_bleu::{Bleu, Scorer};
use mynah_normalize::{Normalizer, Scratch};
use mynah_text::{Language, Tokenizer};
use normalization::{accuracy, changed_words, error_reduction, mended_and_harmed, training};
use shared::{
    Cost, best_of_three, corpora, measure, measure_best, ours, row, table, timed, timed_best,
    unpack, wanted,
};

/// The stages in the order in which the table adds them.
const STAGES: [(&str, &str); 6] = [
    ("markup rules and language filter", "language-filter,emoticons,mentions,hashtags"),
    ("short forms, repeats and swaps", "spelling"),
    ("casing", "casing"),
    ("punctuation", "punctuation"),
    ("translation", "translation"),
    ("all candidates, ranked in context", "candidates"),
];

const TWEETS: usize = 100_000;

struct Bench {
    program: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() {
    let built = || ours("mynah-normalize").get_program().into();
    let program = std::env::var_os("MYNAH_NORMALIZE").unwrap_or_else(built).into();
    let bench = Bench { program, scratch: tempfile::tempdir().expect("a scratch folder") };
    let (data, tweets) = (corpora(), bench.file("tweets"));
    let [size, quality] = ["size", "quality"].map(|case| wanted(case, true));
    if let Some(data) = data.as_ref().filter(|_| size || quality) {
        bench.train_all(data, size);
    }
    if wanted("speed", true) {
        match &data {
            Some(data) => bench.train_on_other_tweets(data, &tweets),
            None => bench.train_on_generated(&tweets),
        }
        bench.speed(&tweets);
        Bench::edits(&tweets);
    }
    if let Some(data) = data.filter(|_| quality) {
        bench.posts(&data);
        bench.quality(&data);
    }
}

/// Writes the first lines of a text to one file, and the rest to another.
fn split(text: &Path, count: usize, parts: [&Path; 2]) {
    let mut parts =
        parts.map(|path| BufWriter::new(fs::File::create(path).expect("a scratch file")));
    for (at, line) in BufReader::new(fs::File::open(text).expect("a corpus")).lines().enumerate() {
        writeln!(parts[usize::from(at >= count)], "{}", line.expect("a line")).expect("writing");
    }
}

/// Informal spelling by rule: dropped vowels and apostrophes, and drawn-out letters.
fn roughened(line: &str, random: &mut fastrand::Rng) -> String {
    let word = |word: &str| match random.usize(..12) {
        0 if word.len() > 3 => word.replace(['e', 'o'], ""),
        1 => word.replacen('o', "ooo", 1),
        _ => word.replace('\'', ""),
    };
    line.to_lowercase().split(' ').map(word).collect::<Vec<_>>().join(" ")
}

impl Bench {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// With the model of this name, or the built-in one.
    fn command(&self, model: Option<&str>, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(flags)
            .args(model.into_iter().flat_map(|name| ["--model".into(), self.file(name)]));
        command
    }

    fn output(&self, model: Option<&str>, flags: &[&str], input: &Path) -> String {
        measure(&mut self.command(model, flags), Some(input), Some(&self.file("out")));
        fs::read_to_string(self.file("out")).expect("the output")
    }

    fn train(&self, arguments: &[OsString]) -> Cost {
        measure(self.command(None, &[]).args(arguments), None, None).0
    }

    /// The arguments that train a model on the pairs in the files `raw` and `std`.
    fn on_pairs(&self, name: &str) -> Vec<OsString> {
        let [out, raw, std] = [name, "raw", "std"].map(|name| self.file(name).into());
        vec!["train".into(), "--out".into(), out, "--pairs".into(), raw, std]
    }

    fn train_all(&self, data: &Path, is_timed: bool) {
        for side in ["raw", "std"] {
            let text = data.join(format!("normalize/sms.train.{side}"));
            split(&text, 200, [&self.file(side), &self.file("rest")]);
        }
        table("Training", &["Model", "Time", "Memory", "Size"]);
        for (title, name, arguments) in [
            ("English", "en", training("en", data, &self.file("en"))),
            ("German", "de", training("de", data, &self.file("de"))),
            ("English, from 200 pairs", "small", self.on_pairs("small")),
        ] {
            let train = || (self.train(&arguments), ());
            let (cost, ()) = if is_timed { best_of_three(train) } else { train() };
            let files = fs::read_dir(self.file(name)).expect("the model").flatten();
            let bytes: u64 = files.flat_map(|file| file.metadata()).map(|file| file.len()).sum();
            row(title, cost, &[format!("{:.1} MB", bytes as f64 / 1e6)]);
        }
    }

    /// The English model, but without the tweets that it is timed on: new words take the longest.
    fn train_on_other_tweets(&self, data: &Path, tweets: &Path) {
        let (all, others) = ([data.join("tweets/mono.en.gz")], self.file("others"));
        split(&unpack(&all, self.file("all")), TWEETS, [tweets, &others]);
        let mut arguments = training("en", data, &self.file("timed"));
        *arguments.iter_mut().find(|file| **file == all[0]).expect("the tweets") = others.into();
        self.train(&arguments);
    }

    fn train_on_generated(&self, tweets: &Path) {
        let sample = include_str!("../examples/sample/train.tsv").lines();
        let standard: Vec<_> = sample.filter_map(|pair| Some(pair.split_once('\t')?.1)).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut noisy = |count| {
            standard
                .iter()
                .cycle()
                .take(count)
                .map(|line| roughened(line, &mut random) + "\n")
                .collect::<String>()
        };
        let (raw, std) = (self.file("raw"), self.file("std"));
        for (path, text) in
            [(&*raw, noisy(standard.len())), (&std, standard.join("\n")), (tweets, noisy(TWEETS))]
        {
            fs::write(path, text).expect("a scratch file");
        }
        self.train(&self.on_pairs("timed"));
    }

    fn speed(&self, tweets: &Path) {
        let text = fs::read_to_string(tweets).expect("the tweets");
        let tokenizer = Tokenizer::new(Language::English).keep_contractions();
        let tokens = text.lines().flat_map(|line| {
            tokenizer.tokens(line).flat_map(|token| [token.raw, "\n"]).chain(["\n"])
        });
        let inputs = [
            ("tokens", tokens.collect::<String>()),
            ("one", "@kim is sooo gr8, thx 4 the #tip today\n".into()),
        ];
        inputs
            .iter()
            .for_each(|(name, text)| fs::write(self.file(name), text).expect("a scratch file"));
        drop((inputs, text));

        table(
            "Normalising 100,000 tweets that training did not see",
            &["Model and mode", "Time", "Memory", "Tweets a second", "One line, start to exit"],
        );
        for (name, model) in [("built-in", None), ("trained", Some("timed"))] {
            for (mode, flags, input) in
                [("whole system", &[][..], "tweets"), ("`--tokens`", &["--tokens"], "tokens")]
            {
                let run = |input| {
                    measure_best(&mut self.command(model, flags), Some(&self.file(input)), None).0
                };
                let [all, one] = [input, "one"].map(run);
                let (rate, start) = (TWEETS as f64 / all.seconds, 1e3 * one.seconds);
                row(
                    &format!("{name}, {mode}"),
                    all,
                    &[format!("{rate:.0}"), format!("{start:.0} ms")],
                );
            }
        }
    }

    fn edits(tweets: &Path) {
        let (text, normalizer) =
            (fs::read_to_string(tweets).expect("the tweets"), Normalizer::english());
        let (_, first) = timed(|| normalizer.respell("i dont knwo", &mut Scratch::default()));
        let ((), seconds) = timed_best(|| {
            let scratch = &mut Scratch::default();
            text.lines().for_each(|line| drop(normalizer.edits_for_translation(line, scratch)));
        });
        table(
            "`edits_for_translation`, built in, on one thread",
            &["First call", "Tweets a second"],
        );
        println!("| {:.1} ms | {:.0} |", 1e3 * first, TWEETS as f64 / seconds);
    }

    fn posts(&self, data: &Path) {
        let path = data.join("social/dev.raw.en");
        let [raw, standard] = [&path, &data.join("social/dev.en")]
            .map(|path| fs::read_to_string(path).expect("a corpus"));
        let references: Vec<_> = standard.lines().map(str::to_owned).collect();
        let scorer = Scorer::new(Bleu::default(), &[references]).expect("references");
        table(
            "Real posts, social/dev",
            &["Model", "BLEU", "Words mended", "Words harmed", "Harmed for 100 mended"],
        );
        let outputs = [None, Some("en")].map(|model| self.output(model, &[], &path));
        for (name, text) in
            ["none", "built-in", "trained"].into_iter().zip([&raw].into_iter().chain(&outputs))
        {
            let bleu =
                scorer.corpus_score(&text.lines().collect::<Vec<_>>()).expect("a score").value;
            let [mended, harmed] = mended_and_harmed(&raw, &standard, text);
            let rate = 100.0 * harmed as f64 / mended.max(1) as f64;
            println!("| {name} | {bleu:.1} | {mended} | {harmed} | {rate:.1} |");
        }
    }

    fn quality(&self, data: &Path) {
        let read = |path: &Path| fs::read_to_string(path).expect("a corpus");
        let file = |name: &str| data.join("normalize").join(name);
        let news = unpack(&[data.join("de-en/news-test.en.gz")], self.file("news"));
        let references: Vec<_> = read(&file("sms.test.std")).lines().map(str::to_owned).collect();
        let scorer = Scorer::new(Bleu::default(), &[references]).expect("references");
        let bleu = |text: String| {
            scorer.corpus_score(&text.lines().collect::<Vec<_>>()).expect("a score").value
        };

        table(
            "Cased BLEU on sms.test, and words changed in news-test",
            &["Stages", "Built-in", "Trained", "News, built-in", "News, trained"],
        );
        println!("| none | {0:.1} | {0:.1} | 0% | 0% |", bleu(read(&file("sms.test.raw"))));
        for (at, (name, _)) in STAGES.iter().enumerate() {
            let flags: Vec<_> =
                STAGES[at + 1..].iter().flat_map(|(_, stages)| ["--without", stages]).collect();
            let [a, b] = [None, Some("en")]
                .map(|model| bleu(self.output(model, &flags, &file("sms.test.raw"))));
            let [c, d] = [None, Some("en")]
                .map(|model| changed_words(&read(&news), &self.output(model, &flags, &news)));
            println!("| + {name} | {a:.1} | {b:.1} | {c:.2}% | {d:.2}% |");
        }
        let untranslated =
            self.output(Some("en"), &["--without", "translation"], &file("sms.test.raw"));
        println!("| all but translation | | {:.1} | | |", bleu(untranslated));

        table(
            "Error reduction with --tokens",
            &["Stages", "English, built-in", "English, trained", "German, trained"],
        );
        for (name, flags) in [
            ("short forms, repeats and swaps", &["--tokens", "--without", "candidates,casing"][..]),
            ("+ all candidates, ranked in context", &["--tokens", "--without", "casing"]),
            ("+ casing", &["--tokens"]),
        ] {
            let [a, b, c] =
                [(None, "en"), (Some("en"), "en"), (Some("de"), "de")].map(|(model, language)| {
                    let gold = file(&format!("lexnorm-{language}.dev.tsv"));
                    error_reduction(&read(&gold), &self.output(model, flags, &gold))
                });
            println!("| {name} | {a:.1} | {b:.1} | {c:.1} |");
        }

        let gold = file("pos/test.tsv");
        let [a, b] = [None, Some("en")]
            .map(|model| accuracy(&read(&gold), &self.output(model, &["--tags"], &gold)));
        table("Tagging accuracy on pos/test.tsv", &["Built-in", "Trained"]);
        println!("| {a:.1}% | {b:.1}% |");
    }
}
