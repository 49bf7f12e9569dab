//! Normalising: training, speed, and what each stage adds.
//!
//! Cases: `speed`, and `quality`, which needs the corpora. `MYNAH_NORMALIZE` names another build of
//! the command to measure.

#[path = "shared/normalization.rs"]
mod normalization;
mod shared;

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use mynah_bleu::{Bleu, Scorer};
use mynah_normalize::{Normalizer, Scratch};
use mynah_text::{Language, Tokenizer};
use normalization::{accuracy, changed_words, error_reduction, mended_and_harmed, training};
use shared::{corpora, measure, ours, row, table, timed, unpack, wanted};

/// The stages in the order in which the table adds them.
const STAGES: [(&str, &str); 6] = [
    ("markup rules and language filter", "language-filter,emoticons,mentions,hashtags"),
    ("short forms, repeats and swaps", "spelling"),
    ("casing", "casing"),
    ("punctuation", "punctuation"),
    ("translation", "translation"),
    ("all candidates, ranked in context", "candidates"),
];

struct Bench {
    program: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() {
    let built = || ours("mynah-normalize").get_program().into();
    let program = std::env::var_os("MYNAH_NORMALIZE").unwrap_or_else(built).into();
    let bench = Bench { program, scratch: tempfile::tempdir().expect("a scratch folder") };
    let (data, tweets) = (corpora(), bench.file("tweets"));
    table("Training", &["Model", "Time", "Memory", "Size"]);
    match &data {
        Some(data) => {
            ["en", "de"].into_iter().for_each(|language| {
                bench.train(language, training(language, data, &bench.file(language)))
            });
            unpack(&[data.join("tweets/mono.en.gz")], tweets.clone());
        }
        None => bench.train_on_generated(&tweets),
    }
    if wanted("speed", true) {
        bench.speed(&tweets);
        Bench::respell(&tweets);
    }
    if let Some(data) = data.filter(|_| wanted("quality", true)) {
        bench.posts(&data);
        bench.quality(&data);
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

    fn train(&self, name: &str, arguments: Vec<std::ffi::OsString>) {
        let (cost, _) = measure(self.command(None, &[]).args(arguments), None, None);
        let files = fs::read_dir(self.file(name)).expect("the model").flatten();
        let bytes: u64 = files.flat_map(|file| file.metadata()).map(|file| file.len()).sum();
        row(name, cost, &[format!("{:.0} MB", bytes as f64 / 1e6)]);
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
            [(&*raw, noisy(standard.len())), (&std, standard.join("\n")), (tweets, noisy(100_000))]
        {
            fs::write(path, text).expect("a scratch file");
        }
        let arguments = [
            Path::new("train"),
            "--out".as_ref(),
            &self.file("en"),
            "--pairs".as_ref(),
            &raw,
            &std,
        ]
        .map(Into::into);
        self.train("en", arguments.into());
    }

    fn speed(&self, tweets: &Path) {
        let mut text = String::new();
        fs::File::open(tweets)
            .and_then(|mut file| file.read_to_string(&mut text))
            .expect("the tweets");
        let lines: Vec<_> = text.lines().take(100_000).collect();
        let tokenizer = Tokenizer::new(Language::English).keep_contractions();
        let tokens = lines.iter().flat_map(|line| {
            tokenizer.tokens(line).flat_map(|token| [token.raw, "\n"]).chain(["\n"])
        });
        let inputs = [
            ("lines", lines.join("\n")),
            ("tokens", tokens.collect()),
            ("one", "@kim is sooo gr8, thx 4 the #tip today\n".into()),
        ];
        inputs
            .iter()
            .for_each(|(name, text)| fs::write(self.file(name), text).expect("a scratch file"));
        drop((inputs, text));

        table(
            "Normalising 100,000 tweets",
            &["Model and mode", "Time", "Memory", "Tweets a second", "One line, start to exit"],
        );
        for (name, model) in [("built-in", None), ("trained", Some("en"))] {
            for (mode, flags, input) in
                [("whole system", &[][..], "lines"), ("`--tokens`", &["--tokens"], "tokens")]
            {
                let run = |input| {
                    measure(&mut self.command(model, flags), Some(&self.file(input)), None).0
                };
                let (all, mut starts) = (run(input), [(); 5].map(|()| run("one").seconds));
                starts.sort_by(f64::total_cmp);
                row(
                    &format!("{name}, {mode}"),
                    all,
                    &[format!("{:.0}", 1e5 / all.seconds), format!("{:.0} ms", 1e3 * starts[2])],
                );
            }
        }
    }

    fn respell(tweets: &Path) {
        let text = fs::read_to_string(tweets).expect("the tweets");
        let (normalizer, scratch) = (Normalizer::english(), &mut Scratch::default());
        let (_, first) = timed(|| normalizer.respell("i dont knwo", scratch));
        let mut respell = |line| drop(normalizer.respell(line, scratch));
        let (count, all) = timed(|| text.lines().take(100_000).map(&mut respell).count());
        table("`Normalizer::respell`, built in, on one thread", &["First call", "Tweets a second"]);
        println!("| {:.1} ms | {:.0} |", 1e3 * first, count as f64 / all);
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
