//! What is done with a parallel corpus beside aligning it. Cases: `scores`, `check`, `further`,
//! `tables`, `memory` and `formats`, and, off by default, `filter`. They need `MYNAH_DATA`. With the
//! word `peers` after them, eflomal and fast_align run too, if they are on the path.

mod shared;

use std::{
    collections::HashMap,
    fs,
    hint::black_box,
    io::{Read, sink},
    path::{Path, PathBuf},
    process::Command,
};

use mynah_align::{Aligner, Corpus, Gold, Link, Rows, Stored, check_parallel, read_links};
use mynah_bleu::{Bleu, Scorer};
use mynah_io::{ParallelReader, TextOptions, TextReader};
use shared::{
    Cost, corpora, measure, measure_best, ours, peer, row, table, timed, timed_best, wanted,
};

const PAIRS: usize = 100_000;
const QUIET: mynah_align::OnProgress<'static> = &|_| {};

type Text = [Vec<String>; 2];
type Case = fn(&Bench<'_>);

fn main() {
    let Some(data) = corpora() else { return println!("MYNAH_DATA is not set") };
    let folder = tempfile::tempdir().expect("a scratch folder");
    let bench = Bench { data, folder: folder.path() };
    // Those that measure a command's memory come before this process holds much.
    let cases: [(&str, Case); 7] = [
        ("memory", |bench| bench.memory()),
        ("scores", |bench| bench.scores()),
        ("further", |bench| bench.further()),
        ("tables", |bench| bench.tables()),
        ("check", |bench| bench.check()),
        ("formats", |bench| bench.formats()),
        ("filter", |bench| bench.filter()),
    ];
    cases
        .iter()
        .filter(|(name, _)| wanted(name, *name != "filter"))
        .for_each(|case| case.1(&bench));
}

struct Bench<'a> {
    data: PathBuf,
    folder: &'a Path,
}

fn open(path: impl AsRef<Path>) -> TextReader<'static> {
    TextReader::open(path, TextOptions::default()).expect("a benchmark's file")
}

fn lines(path: impl AsRef<Path>) -> Vec<String> {
    open(path).read_lines().expect("text")
}

fn numbers(path: impl AsRef<Path>) -> Vec<f64> {
    lines(path).iter().map(|line| line.parse().expect("a number")).collect()
}

fn encoded(text: &Text) -> [Corpus; 2] {
    text.each_ref().map(Corpus::from_lines)
}

fn train([source, target]: &[Corpus; 2]) -> Aligner {
    Aligner::train(source, target, &Default::default(), QUIET).expect("parallel text")
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.1} ms", seconds * 1e3)
}

/// The chance that one of `good` is above one of `bad`: the area under the ROC curve.
fn area(mut good: Vec<f64>, bad: &[f64]) -> f64 {
    good.sort_by(f64::total_cmp);
    let below = |&x: &f64| good.partition_point(|&y| y < x) + good.partition_point(|&y| y <= x);
    1.0 - bad.iter().map(below).sum::<usize>() as f64 / (2 * good.len() * bad.len()) as f64
}

/// Every fifth target comes from a random pair.
fn with_a_fifth_wrong(mut text: Text) -> Text {
    let (mut random, targets) = (fastrand::Rng::with_seed(1), text[1].clone());
    text[1]
        .iter_mut()
        .step_by(5)
        .for_each(|line| line.clone_from(&targets[random.usize(..targets.len())]));
    text
}

impl Bench<'_> {
    /// The first pairs of `de-en/train.tok`, given `de` and `train.tok`.
    fn text(&self, language: &str, stem: &str, pairs: usize) -> Text {
        [language, "en"].map(|side| {
            let mut file = open(self.data.join(format!("{language}-en/{stem}.{side}.gz")));
            let next = || Some(file.next_line().expect("a line")?.text.to_owned());
            std::iter::from_fn(next).take(pairs).collect()
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes the files `source` and `target`.
    fn write(&self, text: &Text) {
        for (name, side) in ["source", "target"].iter().zip(text) {
            fs::write(self.path(name), side.join("\n") + "\n").expect("room");
        }
    }

    fn write_pairs(&self, name: &str, text: &Text, pair: impl Fn(&str, &str) -> String) {
        let lines: String = text[0].iter().zip(&text[1]).map(|(a, b)| pair(a, b)).collect();
        fs::write(self.path(name), lines).expect("room");
    }

    /// Runs in the scratch folder, and writes the file `output`.
    fn run(&self, mut command: Command, arguments: &str, output: &str) -> Cost {
        command.current_dir(self.folder).args(arguments.split_whitespace());
        measure_best(&mut command, None, Some(&self.path(output))).0
    }

    fn align(&self, options: &str, output: &str) -> Cost {
        self.run(ours("mynah-align"), &format!("--source source --target target {options}"), output)
    }

    fn run_peer(&self, name: &str, arguments: &str) -> Option<Cost> {
        Some(self.run(peer(name).filter(|_| wanted("peers", false))?, arguments, "links"))
    }

    fn memory(&self) {
        table("The aligner's memory", &["Text", "Time", "Memory", "Words"]);
        let mut random = fastrand::Rng::with_seed(1);
        for (name, pairs) in
            [("random", 2000), ("fr-en", 2000), ("fr-en", 30_000), ("random", 20_000)]
        {
            let mut letter = |at: usize| if at % 9 == 8 { ' ' } else { random.lowercase() };
            let text = match name {
                "random" => [(); 2]
                    .map(|()| (0..pairs).map(|_| (0..449).map(&mut letter).collect()).collect()),
                _ => self.text("fr", "train.tok", pairs),
            };
            self.write(&text);
            let words: usize = text.into_iter().flatten().map(|line| line.split(' ').count()).sum();
            row(&format!("{pairs} pairs, {name}"), self.align("", "links"), &[words.to_string()]);
        }
    }

    fn scores(&self) {
        table(
            "Area under the ROC curve",
            &["Tool", "Time", "Memory", "Unrelated", "Copied", "Halved"],
        );
        for language in ["de", "fr"] {
            let [sources, mut targets] = self.text(language, "train.tok", PAIRS);
            let (mut random, mut by_length) =
                (fastrand::Rng::with_seed(1), HashMap::<_, Vec<_>>::new());
            targets.iter().for_each(|line| {
                by_length.entry(line.split(' ').count()).or_default().push(line.clone())
            });
            let kinds: Vec<_> = (0..PAIRS).map(|_| (random.u32(..100) / 3).min(3)).collect();
            for ((kind, source), target) in kinds.iter().zip(&sources).zip(&mut targets) {
                let words: Vec<_> = target.split(' ').collect();
                *target = match kind {
                    0 => random.choice(&by_length[&words.len()]).expect("itself").clone(),
                    1 => source.clone(),
                    2 => words[..(words.len() / 2).max(1)].join(" "),
                    _ => continue,
                };
            }
            self.write(&[sources, targets]);
            let report = |name: &str, cost, scores: Vec<f64>| {
                let of = |kind| {
                    Vec::from_iter(
                        scores.iter().zip(&kinds).filter(|one| *one.1 == kind).map(|one| *one.0),
                    )
                };
                let areas = [0, 1, 2].map(|kind| format!("{:.3}", area(of(3), &of(kind))));
                row(&format!("{language}-en, {name}"), cost, &areas);
            };
            let cost = self.align("--scores scores", "links");
            report("mynah-align", cost, numbers(self.path("scores")));
            let eflomal = "-s source -t target -f f -r r -F forward -R reverse --overwrite";
            if language == "de"
                && let Some(cost) = self.run_peer("eflomal-align", eflomal)
            {
                let costs =
                    numbers(self.path("forward")).into_iter().zip(numbers(self.path("reverse")));
                report(
                    "eflomal, mean of both directions",
                    cost,
                    costs.map(|(a, b)| -(a + b)).collect(),
                );
            }
        }
    }

    /// The new pairs are the 447 with gold links, and the last 553 of the corpus.
    fn further(&self) {
        table("1,000 new pairs", &["Old pairs", "Model", "Training", "AER"]);
        let gold = Gold::read(open(self.data.join("fr-en/gold.links"))).expect("gold links");
        let all = self.text("fr", "train.tok", usize::MAX);
        let most = all[0].len() - 553;
        let new = [(0, "fr"), (1, "en")].map(|(side, language)| {
            [&lines(self.data.join(format!("fr-en/gold.tok.{language}"))), &all[side][most..]]
                .concat()
        });
        let corpora @ [source, target] = &encoded(&new);
        for pairs in [3000, PAIRS, most] {
            let report = |name: &str, links: Rows<Link>, seconds: f64| {
                let rate = gold.accuracy(links.iter()).error_rate() * 100.0;
                println!("| {pairs} | {name} | {} | {rate:.2} |", milliseconds(seconds));
            };
            let try_out = |name, (model, seconds): (Aligner, f64)| {
                report(name, model.align_corpus(source, target, QUIET).expect("links"), seconds);
            };
            let old = all.each_ref().map(|side| side[..pairs].to_vec());
            let both = [0, 1].map(|side| [&new[side][..], &old[side]].concat());
            let (saved, joined) = (train(&encoded(&old)), encoded(&both));
            try_out("the new pairs alone", timed_best(|| train(corpora)));
            try_out("the old pairs alone", (saved.clone(), 0.0));
            try_out(
                "trained further",
                timed_best(|| saved.train_further(source, target, QUIET).expect("a model")),
            );
            try_out("retrained", timed_best(|| train(&joined)));

            let links = || read_links(open(self.path("links"))).expect("links");
            self.write(&both);
            let command = |options: &str| self.align(options, "links").seconds;
            let seconds = command("--save retrained --unchecked");
            report("the command, retraining and saving", links(), seconds);
            saved.save(self.path("model")).expect("room");
            self.write(&new);
            for options in ["--train-further", "--train-further --save further --unchecked"] {
                let seconds = command(&format!("--model model {options}"));
                report(&format!("the command, {options}"), links(), seconds);
            }
            if pairs <= PAIRS
                && let Some(cost) = self.eflomal_with_priors(&old, &new)
            {
                report("eflomal with priors", links(), cost.seconds);
            }
        }
    }

    /// Its priors are made from our links of the old text, which are better than its own.
    fn eflomal_with_priors(&self, old: &Text, new: &Text) -> Option<Cost> {
        peer("eflomal-makepriors").filter(|_| wanted("peers", false))?;
        self.write(old);
        for way in ["forward", "reverse"] {
            self.align(&format!("--model model --symmetrize {way}"), way);
        }
        self.run_peer("eflomal-makepriors", "-s source -t target -f forward -r reverse -p priors")?;
        self.write(new);
        let cost =
            self.run_peer("eflomal-align", "-s source -t target -p priors -f f -r r --overwrite")?;
        self.run(ours("mynah-align"), "--links f r", "links");
        Some(cost)
    }

    fn tables(&self) {
        table("The lexical table", &["Tool", "Time", "Memory", "Same best translation"]);
        let text = self.text("de", "train.tok", PAIRS);
        self.write(&text);
        self.write_pairs("pairs", &text, |source, target| format!("{source} ||| {target}\n"));
        row("mynah-align", self.align("--lexical-table table --dictionary words", "links"), &[]);
        let corpora = encoded(&text);
        let model = train(&corpora);
        let frequent: Vec<_> =
            corpora[0].vocabulary().words().take(2000).map(|word| word.1).collect();
        if let Some(cost) = self.run_peer("fast_align", "-d -o -v -i pairs -p theirs") {
            let (entries, mut best) = (lines(self.path("theirs")), HashMap::new());
            for fields in entries.iter().map(|line| Vec::from_iter(line.split('\t'))) {
                let entry = (fields[2].parse::<f64>().expect("a log probability"), fields[1]);
                let best = best.entry(fields[0]).or_insert(entry);
                *best = if entry > *best { entry } else { *best };
            }
            let agrees = |word: &&&str| {
                model.translations(word).first().map(|t| t.0) == best.get(*word).map(|t| t.1)
            };
            row(
                "fast_align",
                cost,
                &[format!("{} of 2000", frequent.iter().filter(agrees).count())],
            );
        }
        let look_ups =
            timed(|| frequent.iter().for_each(|word| drop(black_box(model.translations(word))))).1;
        let writing = timed(|| model.write_lexical_table(sink())).1;
        let (dictionary, seconds) = timed(|| model.dictionary().len());
        println!(
            "\n`translations` {:.1} µs, `write_lexical_table` {}, `dictionary` {} for {dictionary} entries",
            look_ups * 1e6 / 2000.0,
            milliseconds(writing),
            milliseconds(seconds)
        );
    }

    fn check(&self) {
        table("Checking that text is parallel", &["Pairs", "Fault", "Time", "Result"]);
        for pairs in [100, 3000, 304_303] {
            let [sources, targets] = self.text("de", "train.tok", pairs + 1);
            let source = Corpus::from_lines(&sources[..pairs]);
            let check = |fault: &str, targets: &[String]| {
                let target = Corpus::from_lines(&targets[..pairs]);
                let (result, seconds) = timed(|| check_parallel(&source, &target));
                let result = result.map_or_else(
                    |error| error.to_string(),
                    |wrong| {
                        let planted = wrong.iter().filter(|&pair| pair % 5 == 0).count();
                        format!("{} left out, {planted} of them fifth pairs", wrong.len())
                    },
                );
                println!("| {pairs} | {fault} | {} | {result} |", milliseconds(seconds));
            };
            check("none", &targets);
            check("every fifth pair wrong", &with_a_fifth_wrong([Vec::new(), targets.clone()])[1]);
            for line in [pairs / 10, pairs / 2, pairs - 20] {
                check(
                    &format!("line {line} lost"),
                    &[&targets[..line - 1], &targets[line..]].concat(),
                );
            }
            let mut shuffled = targets;
            fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
            check("shuffled", &shuffled);
        }
    }

    fn formats(&self) {
        table("Reading de-en/train into lines", &["Form", "Time", "The packer's own time"]);
        let text = self.text("de", "train", usize::MAX);
        self.write_pairs("tsv", &text, |source, target| format!("{source}\t{target}\n"));
        let variant = |code: &str, text: &str| {
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            format!("<tuv xml:lang=\"{code}\"><seg>{text}</seg></tuv>\n")
        };
        self.write_pairs("units", &text, |de, en| {
            format!("<tu>\n{}{}</tu>\n", variant("de", de), variant("en", en))
        });
        let read = |name: &str, file: TextReader<'_>, own: &str| {
            let read =
                || ParallelReader::from_file(file, Some(["de", "en"]))?.next_pairs(usize::MAX);
            let (pairs, seconds) = timed(read);
            assert!(pairs.expect("pairs")[1].iter().eq(&text[1]));
            println!("| {name} | {} | {own} |", milliseconds(seconds));
        };
        read("TSV", open(self.path("tsv")), "");
        let tmx = b"<tmx>"
            .chain(fs::File::open(self.path("units")).expect("units"))
            .chain(&b"</tmx>"[..]);
        read("TMX", TextReader::new("TMX", tmx, TextOptions::default()).expect("text"), "");
        for packer in
            ["gzip", "zstd", "xz", "bzip2"].into_iter().filter(|name| peer(name).is_some())
        {
            self.run(Command::new(packer), "-1 -c tsv", "packed");
            let own = self.run(Command::new(packer), "-d -c packed", "unpacked");
            read(
                &format!("TSV, {packer} -1"),
                open(self.path("packed")),
                &milliseconds(own.seconds),
            );
        }
    }

    fn filter(&self) {
        table("Untuned systems of 100,000 pairs", &["Text", "Time", "Memory", "BLEU on news-dev"]);
        let clean = self.text("de", "train", PAIRS);
        let bleu = Bleu { lowercase: true, ..Bleu::default() };
        let bleu =
            Scorer::new(bleu, &[lines(self.data.join("de-en/news-dev.en"))]).expect("references");
        for (name, text) in [("clean", clean.clone()), ("a fifth wrong", with_a_fifth_wrong(clean))]
        {
            self.write(&text);
            for option in ["", "--unchecked"] {
                let arguments = format!("--source source --target target --out system {option}");
                let cost = self.run(ours("mynah-train"), &arguments, "output");
                let mut translate = ours("mynah-translate");
                translate.arg("--system").arg(self.path("system"));
                measure(
                    &mut translate,
                    Some(&self.data.join("de-en/news-dev.de")),
                    Some(&self.path("output")),
                );
                let score = bleu.corpus_score(&lines(self.path("output"))).expect("a score").value;
                row(&format!("{name} {option}"), cost, &[format!("{score:.2}")]);
            }
        }
    }
}
