//! The decoder on the textbook German-English system, beside Moses2.
//!
//! Cases: `curve`, `start`, `latency`, `n-best` and `length`. With `wide`, the curve also has the
//! widest search of Moses2, which takes minutes.

#[path = "shared/german_english.rs"]
mod german_english;
#[path = "shared/moses.rs"]
mod moses;
mod shared;

use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use german_english::GermanEnglish;
use mynah_decoder::{Decoder, Request, Scratch, Translator};
use mynah_io::System;
use mynah_report::{Axis, Plot, Series};
use shared::{measure, ours, peer, table, timed, wanted};
use wait4::Wait4;

const MOSES2_POP_LIMITS: [usize; 3] = [100, 400, 2000];
const RUNS: usize = 3;
/// The curve also has the lowest pop limit that reaches each score of Moses2.
const OUR_POP_LIMITS: [usize; 7] = [15, 20, 50, 80, 100, 400, 800];

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let data = GermanEnglish::unpack(folder.path(), true);
    let (system, input) = (folder.path().join("system"), data.test[0].clone());
    measure(&mut data.train(&system), None, None);
    let text = fs::read_to_string(&input).expect("the input");
    let translate = || {
        let mut command = ours("mynah-translate");
        command.args(["--tokenized", "--system"]).arg(&system);
        command
    };
    if wanted("curve", true) {
        curve(&translate, data.moses_ini().as_deref(), &text);
    }
    if wanted("start", true) {
        start(&translate, &text, folder.path());
    }

    let system = System::open(&system).expect("the system opens");
    let decoder = Decoder::open::<
        mynah_phrase::PhraseTable,
        mynah_lm::Model,
        mynah_reorder::ReorderingTable,
    >(&system);
    let decoder = decoder.expect("the system loads");
    let requests: Vec<Request> = text.lines().map(Request::from).collect();
    if wanted("latency", true) {
        latency(&decoder, &requests);
    }
    if wanted("n-best", true) {
        n_best(&translate, &input, &decoder, &requests);
    }
    if wanted("length", true) {
        length(&decoder, &text);
    }
}

/// One process that translated the text twice.
struct Passes {
    loading: f64,
    first: f64,
    second: f64,
    megabytes: f64,
    mean_score: f64,
}

fn best_passes(command: &mut Command, text: &str, score_of: fn(&str) -> Option<&str>) -> Passes {
    let best = |a: Passes, b: Passes| Passes {
        loading: a.loading.min(b.loading),
        first: a.first.min(b.first),
        second: a.second.min(b.second),
        ..a
    };
    (0..RUNS).map(|_| two_passes(command, text, score_of)).reduce(best).expect("a run")
}

/// Loading ends when an empty line is answered. `score_of` reads a line of output.
fn two_passes(command: &mut Command, text: &str, score_of: fn(&str) -> Option<&str>) -> Passes {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("the decoder starts");
    let mut input = child.stdin.take().expect("a pipe");
    let mut output = BufReader::new(child.stdout.take().expect("a pipe")).lines();
    let mut pass = |text: &str| {
        timed(|| {
            std::thread::scope(|scope| {
                scope.spawn(|| input.write_all(text.as_bytes()).expect("the decoder reads"));
                text.lines()
                    .map(|_| output.next().expect("a line").expect("text"))
                    .collect::<Vec<_>>()
            })
        })
    };
    let ((_, loading), (_, first), (lines, second)) = (pass("\n"), pass(text), pass(text));
    drop(input);
    let megabytes = child.wait4().expect("the decoder ends").rusage.maxrss as f64 / 1e6;
    let score = |line: &String| {
        score_of(line).and_then(|score| score.parse::<f64>().ok()).expect("a score")
    };
    Passes {
        loading,
        first,
        second,
        megabytes,
        mean_score: lines.iter().map(score).sum::<f64>() / lines.len() as f64,
    }
}

fn curve(translate: &dyn Fn() -> Command, moses_ini: Option<&Path>, text: &str) {
    table(
        "Model score against time",
        &["Decoder", "Pop limit", "Loading", "First pass", "Warm pass", "Memory", "Mean score"],
    );
    let report = |name: &str, pop_limit: usize, passes: Passes| {
        let Passes { loading, first, second, megabytes, mean_score } = passes;
        println!(
            "| {name} | {pop_limit} | {loading:.3} s | {first:.2} s | {second:.2} s | {megabytes:.0} MB | {mean_score:.3} |"
        );
        (second, mean_score)
    };
    let threads = moses::threads();
    let theirs: Vec<_> = MOSES2_POP_LIMITS
        .into_iter()
        .filter(|&limit| limit < 1000 || wanted("wide", false))
        .filter_map(|limit| {
            let mut moses2 = peer("moses2")?;
            moses2.arg("-f").arg(moses_ini?).args(["-threads", &threads, "-output-hypo-score"]);
            moses2.args(["-cube-pruning-pop-limit", &limit.to_string()]);
            Some(report(
                "Moses2",
                limit,
                best_passes(&mut moses2, text, |line| line.split(' ').next()),
            ))
        })
        .collect();
    let at = |limit: usize| {
        let mut command = translate();
        command.args(["--nbest", "1", "--pop-limit", &limit.to_string()]);
        command
    };
    let score_of: fn(&str) -> Option<&str> = |line| line.rsplit(' ').next();
    let matching = theirs.iter().zip(MOSES2_POP_LIMITS).map(|(&(_, score), their_limit)| {
        let is_worse =
            |&limit: &usize| two_passes(&mut at(limit), text, score_of).mean_score < score;
        1 + Vec::from_iter(1..=their_limit).partition_point(is_worse)
    });
    let limits = BTreeSet::from_iter(matching.chain(OUR_POP_LIMITS));
    let own = limits
        .into_iter()
        .map(|limit| report("mynah", limit, best_passes(&mut at(limit), text, score_of)));

    let series = vec![Series::new("mynah", own), Series::new("Moses2", theirs)];
    let (x, y) = (Axis::logarithmic("Seconds for a warm pass"), Axis::linear("Mean model score"));
    let plot = Plot { title: "Model score against time".into(), x, y, series };
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("decoder.svg");
    fs::write(&path, plot.to_svg()).expect("a file in the target folder");
    println!("\nThe plot is {}", path.display());
}

/// The value below which this share of the values lies.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

fn start(translate: &dyn Fn() -> Command, text: &str, folder: &Path) {
    table("A new process for one sentence", &["Sentences tried", "Median", "Slowest"]);
    let (mut command, input) = (translate(), folder.join("one"));
    let run = |line: &str| {
        fs::write(&input, line).expect("a scratch file");
        measure(&mut command, Some(&input), None).0.seconds * 1e3
    };
    let mut times: Vec<_> = text.lines().take(50).map(run).collect();
    println!(
        "| {} | {:.1} ms | {:.1} ms |",
        times.len(),
        quantile(&mut times, 0.5),
        quantile(&mut times, 1.0)
    );
}

fn latency(decoder: &Decoder, requests: &[Request]) {
    table("Single sentences through the library", &["Median", "99th percentile"]);
    let mut scratch = Scratch::default();
    let time = |request| timed(|| decoder.n_best(request, 1, &mut scratch)).1 * 1e3;
    let mut times: Vec<_> = requests.iter().map(time).collect();
    println!("| {:.2} ms | {:.2} ms |", quantile(&mut times, 0.5), quantile(&mut times, 0.99));
}

fn n_best(translate: &dyn Fn() -> Command, input: &Path, decoder: &Decoder, requests: &[Request]) {
    table(
        "The cost of 100-best lists, best of three",
        &["Through", "Best alone", "100-best", "Ratio"],
    );
    let library = |n| {
        timed(|| {
            Decoder::map_with_scratch(requests, |request, scratch| {
                decoder.n_best(request, n, scratch).len()
            })
        })
        .1
    };
    let command = |n| {
        measure(
            translate().args(if n == 1 { &[][..] } else { &["--nbest", "100"] }),
            Some(input),
            None,
        )
        .0
        .seconds
    };
    for (name, time) in [("library", &library as &dyn Fn(usize) -> f64), ("command", &command)] {
        let runs = [(); 3].map(|()| [1, 100].map(time));
        let [best, list] = [0, 1].map(|at| runs.iter().map(|run| run[at]).fold(f64::MAX, f64::min));
        println!("| {name} | {best:.2} s | {list:.2} s | {:.2} |", list / best);
    }
}

fn length(decoder: &Decoder, text: &str) {
    table(
        "The same words, cut into sentences of one length",
        &["Words", "For a sentence", "For a word"],
    );
    let words: Vec<_> = text.split_whitespace().take(20_000).collect();
    for len in [20, 200, 2000] {
        let (lines, mut scratch): (Vec<_>, _) =
            (words.chunks_exact(len).map(|words| words.join(" ")).collect(), Scratch::default());
        let ((), seconds) =
            timed(|| lines.iter().for_each(|line| drop(decoder.translate(line, &mut scratch))));
        let each = seconds / lines.len() as f64;
        println!("| {len} | {:.2} ms | {:.1} µs |", each * 1e3, each * 1e6 / len as f64);
    }
}
