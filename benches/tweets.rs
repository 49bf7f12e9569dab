//! Translating German tweets, raw text to raw text, with the adapted system.
//!
//! The system is trained first, unless `MYNAH_TWEET_SYSTEM` names its folder. Cases: `speed`,
//! `markup` and `length`; `memory` only when named, and only on Linux.

#[path = "../tests/shared/mod.rs"]
mod fixtures;
#[path = "../tests/shared/markup.rs"]
mod markup;
mod shared;

use std::{
    env, fs,
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use mynah_bleu::{Bleu, Scorer};
use mynah_decoder::Decoder;
use mynah_io::System;
use mynah_text::{Fit, LengthLimit, Pipeline};
use shared::{corpora, measure, ours, row, table, timed, unpack, wanted};

/// A time is the best of this many runs, and a ratio their median.
const RUNS: usize = 5;
const MANY_TWEETS: usize = 1_000_000;

/// A system, a test set, and more input in which no line comes twice.
struct Bench {
    system: PathBuf,
    test: PathBuf,
    bleu: Scorer,
    more: PathBuf,
    /// The parallel tweets' source, and the test set.
    parallel: PathBuf,
    output: PathBuf,
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let bench = Bench::new(scratch.path());
    if wanted("speed", true) {
        bench.speed();
    }
    if wanted("markup", true) {
        bench.markup();
    }
    if wanted("length", true) {
        bench.length();
    }
    if wanted("memory", false) {
        bench.memory();
    }
}

impl Bench {
    fn new(folder: &Path) -> Self {
        let pair = |corpus: &str, ending: &str, sample: &str| match corpora() {
            Some(root) => ["de", "en"].map(|side| root.join(format!("{corpus}.{side}{ending}"))),
            None => fixtures::write_sample(sample, usize::MAX, folder),
        };
        let system = env::var_os("MYNAH_TWEET_SYSTEM").map(PathBuf::from).unwrap_or_else(|| {
            let (system, [source, target]) =
                (folder.join("system"), pair("de-en/train", ".gz", "train"));
            let mut train = ours("mynah-train");
            train.arg("--source").arg(source).arg("--target").arg(target);
            measure(train.arg("--out").arg(&system), None, None);

            let texts =
                ["tweets/mono", "tweets/train"].map(|name| pair(name, ".gz", "train")[1].clone());
            let tweets = unpack(&texts, folder.join("tweets"));
            let (mut tune, [source, reference]) =
                (ours("mynah-tune"), pair("tweets/dev", "", "dev"));
            tune.arg("--source").arg(source).arg("--reference").arg(reference);
            measure(tune.arg("--system").arg(&system).arg("--add-lm").arg(tweets), None, None);
            system
        });
        let [test, reference] = pair("tweets/test", "", "test");
        let references = [read(&reference).lines().map(str::to_owned).collect::<Vec<_>>()];
        let bleu = Scorer::new(Bleu { lowercase: true, ..Bleu::default() }, &references);
        let more = unpack(&pair("tweets/mono", ".gz", "train")[..1], folder.join("more"));
        let parallel = [pair("tweets/train", ".gz", "train")[0].clone(), test.clone()];
        let parallel = unpack(&parallel, folder.join("parallel"));
        Self {
            system,
            parallel,
            test,
            bleu: bleu.expect("references"),
            more,
            output: folder.join("output"),
        }
    }

    fn translate(&self) -> Command {
        let mut command = ours("mynah-translate");
        command.arg("--system").arg(&self.system);
        command
    }

    fn score(&self, lines: &[&str]) -> f64 {
        self.bleu.corpus_score(lines).expect("as many lines").value
    }

    /// Each run is a new process, so opening the system counts and no cache is warm.
    fn speed(&self) {
        table("Speed", &["Input", "Time", "Memory", "Tweets a second", "BLEU"]);
        for (input, runs) in [(&self.test, RUNS), (&self.parallel, RUNS), (&self.more, 3)] {
            let mut command = self.translate();
            let mut run = |_| measure(&mut command, Some(input), Some(&self.output)).0;
            let mut costs: Vec<_> = (0..runs).map(&mut run).collect();
            costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            let (cost, output) = (costs[0], read(&self.output));
            let lines: Vec<_> = output.lines().collect();
            let bleu = (*input == self.test).then(|| format!("{:.2}", self.score(&lines)));
            let cells =
                [format!("{:.0}", lines.len() as f64 / cost.seconds), bleu.unwrap_or_default()];
            row(&format!("{} tweets", lines.len()), cost, &cells);
        }
    }

    fn markup(&self) {
        table(
            "Markup",
            &["Unknown words", "Mentions, hashtags and links", "Tweets with any changed"],
        );
        let tweets = read(&self.test);
        let count: usize = tweets.lines().map(|tweet| markup::markup(tweet).len()).sum();
        for unknown in ["pass", "drop"] {
            let mut command = self.translate();
            measure(command.args(["--unknown", unknown]), Some(&self.test), Some(&self.output));
            let damaged = markup::damaged(&tweets, &read(&self.output)).len();
            println!("| {unknown} | {count} | {damaged} |");
        }
    }

    /// Through the library, which alone has the baselines. The methods take turns.
    fn length(&self) {
        let system = System::open(&self.system).expect("the system opens");
        let decoder = Decoder::open::<
            mynah_phrase::PhraseTable,
            mynah_lm::Model,
            mynah_reorder::ReorderingTable,
        >(&system);
        let (decoder, text) = (decoder.expect("the models load"), read(&self.test));
        let pipeline = Pipeline::<mynah_lm::Model>::open(&system).expect("the text model loads");
        let (tweets, limit) = (text.lines().collect::<Vec<_>>(), LengthLimit::new(140));
        let run = |fit: Option<Fit>| {
            let pipeline = pipeline.clone().with_limit(fit.map(|fit| LengthLimit { fit, ..limit }));
            timed(|| {
                Decoder::map_with_scratch(&tweets, |&tweet, scratch| {
                    pipeline.translate(&decoder, tweet, scratch)
                })
            })
        };
        let columns = ["Method", "BLEU", "Too long", "With text left out", "Time against no limit"];
        table("Within 140 characters", &columns);
        for (name, fit, runs) in [
            ("no limit", None, 1),
            ("search", Some(Fit::Search), RUNS),
            ("truncation", Some(Fit::Truncate), RUNS),
            ("30,000-best", Some(Fit::NBest(30_000)), 1),
        ] {
            let mut turns: Vec<_> = (0..runs).map(|_| (run(fit), run(None).1)).collect();
            turns.sort_by(|a, b| (a.0.1 / a.1).total_cmp(&(b.0.1 / b.1)));
            let ((outputs, seconds), unlimited) = &turns[runs / 2];
            let texts: Vec<_> = outputs.iter().map(|output| output.text.as_str()).collect();
            println!(
                "| {name} | {:.2} | {} | {} | {:.2}x |",
                self.score(&texts),
                texts.iter().filter(|text| !limit.fits(text)).count(),
                outputs.iter().filter(|output| !output.left_out.is_empty()).count(),
                if fit.is_some() { seconds / unlimited } else { 1.0 },
            );
        }
    }

    /// Every tweet gets a new mention and a new unknown word, which a leak would collect. A
    /// narrow search keeps the run short.
    fn memory(&self) {
        let (mut command, text) = (self.translate(), read(&self.more));
        command.args(["--max-chars", "140", "--pop-limit", "10"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().expect("the command starts");
        let mut input = BufWriter::new(child.stdin.take().expect("a pipe"));
        let output = BufReader::new(child.stdout.take().expect("a pipe"));
        let status = PathBuf::from(format!("/proc/{}/status", child.id()));
        let megabytes = |field: &str| {
            let status = read(&status);
            let value = status.split_whitespace().skip_while(|&word| word != field).nth(1);
            value.and_then(|value| value.parse::<f64>().ok()).expect(field) * 1024.0 / 1e6
        };
        table("Memory of one process", &["Tweets so far", "Own", "Mapped from the system's files"]);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for (number, tweet) in text.lines().cycle().take(MANY_TWEETS).enumerate() {
                    writeln!(input, "@u{number} Zq{number} {tweet}").expect("the command reads");
                }
                input.flush().expect("the command reads");
            });
            for (count, line) in (1..=MANY_TWEETS).zip(output.lines()) {
                line.expect("a translation");
                if count == MANY_TWEETS / 100 || count % (MANY_TWEETS / 10) == 0 {
                    let (own, mapped) = (megabytes("RssAnon:"), megabytes("RssFile:"));
                    println!("| {count} | {own:.0} MB | {mapped:.0} MB |");
                }
            }
        });
        drop(input);
        assert!(child.wait().expect("the command ends").success());
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
