//! What a translation keeps of its source, and how good it is, for the news and the adapted systems
//! in both directions.
//!
//! The systems are trained first, unless the folder that `MYNAH_SYSTEMS` names has them already.
//! Cases: `promises`, `noisy` and `glossary`.

#[path = "../tests/shared/mod.rs"]
mod fixtures;
mod shared;

use std::{
    collections::{HashMap, HashSet},
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use mynah_bleu::{Bleu, Chrf, Scorer};
use mynah_text::Output;
use shared::{corpora, measure, ours, table, unpack, wanted};

const LANGUAGES: [&str; 2] = ["de", "en"];
/// Words outside this many most frequent ones count as content words.
const FREQUENT_WORDS: usize = 200;
const GLOSSARY_TERMS: usize = 100_000;
const RUNS: usize = 5;

struct Bench {
    scratch: PathBuf,
    systems: PathBuf,
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let systems = env::var_os("MYNAH_SYSTEMS").map_or(scratch.path().into(), PathBuf::from);
    let bench = Bench { scratch: scratch.path().into(), systems };
    if wanted("promises", true) {
        bench.promises();
    }
    if wanted("noisy", true) {
        bench.noisy();
    }
    if wanted("glossary", true) {
        bench.glossary();
    }
}

impl Bench {
    /// The German and the English file of a corpus, or of a part of the sample in its place.
    fn corpus(&self, name: &str) -> [PathBuf; 2] {
        let Some(root) = corpora() else {
            let part = ["train", "dev"].into_iter().find(|part| name.ends_with(part));
            let part = if name.ends_with("mono") { "train" } else { part.unwrap_or("test") };
            return fixtures::write_sample(part, usize::MAX, &self.scratch);
        };
        let endings = if name.starts_with("scoring") { ["src.de", "ref.A.en"] } else { LANGUAGES };
        endings.map(|ending| {
            let files = ["", ".gz"].map(|zip| root.join(format!("{name}.{ending}{zip}")));
            let file = files.into_iter().find(|file| file.exists()).expect(name);
            unpack(&[file], self.scratch.join(format!("{}.{ending}", name.replace('/', "-"))))
        })
    }

    /// The system that translates from side `from`.
    fn system(&self, from: usize, is_adapted: bool) -> PathBuf {
        let (to, kind) = (1 - from, if is_adapted { "adapted" } else { "news" });
        let system = self.systems.join(format!("{kind}-{}-{}", LANGUAGES[from], LANGUAGES[to]));
        if system.exists() {
            return system;
        }
        let mut command = ours(if is_adapted { "mynah-tune" } else { "mynah-train" });
        if is_adapted {
            let (dev, tweets) = (self.corpus("tweets/dev"), self.scratch.join("tweets"));
            let texts = ["tweets/mono", "tweets/train"].map(|name| self.corpus(name)[to].clone());
            command.arg("--system").arg(self.system(from, false));
            command.arg("--source").arg(&dev[from]).arg("--reference").arg(&dev[to]);
            command.arg("--add-lm").arg(unpack(&texts, tweets));
        } else {
            let [train, dev] = ["de-en/train", "de-en/news-dev"].map(|name| self.corpus(name));
            command.args(["--source-lang", LANGUAGES[from], "--target-lang", LANGUAGES[to]]);
            command.arg("--source").arg(&train[from]).arg("--target").arg(&train[to]);
            command.arg("--tune-source").arg(&dev[from]).arg("--tune-target").arg(&dev[to]);
        }
        let cost = measure(command.arg("--out").arg(&system), None, None).0;
        eprintln!("made {} in {:.1} s", system.display(), cost.seconds);
        system
    }

    fn translator(&self, from: usize, is_adapted: bool) -> Command {
        let mut command = ours("mynah-translate");
        command.arg("--system").arg(self.system(from, is_adapted));
        command
    }

    fn translate(&self, command: &mut Command, input: &Path) -> Vec<Output> {
        let output = self.scratch.join("output");
        measure(command.arg("--json"), Some(input), Some(&output));
        lines(&output).iter().map(|line| serde_json::from_str(line).expect("JSON")).collect()
    }

    fn promises(&self) {
        let columns = [
            "System",
            "Set",
            "BLEU",
            "chrF",
            "Length",
            "Negations lost",
            "Added",
            "Content words without a link",
        ];
        table("What is kept", &columns);
        let sets = ["de-en/news-test", "scoring/newstest2021.de-en", "social/dev", "tweets/test"];
        for (from, is_adapted) in [(0, false), (0, true), (1, false), (1, true)] {
            let (to, frequent) = (1 - from, frequent_words(&self.corpus("de-en/train")[from]));
            for set in sets {
                let files = self.corpus(set);
                let outputs = self.translate(&mut self.translator(from, is_adapted), &files[from]);
                let (sources, references) = (lines(&files[from]), lines(&files[to]));
                let [mut both, mut lost, mut plain, mut added, mut content, mut unlinked] = [0; 6];
                for ((source, reference), output) in sources.iter().zip(&references).zip(&outputs) {
                    let (is_negated, stays) = (negates(from, source), negates(to, &output.text));
                    both += usize::from(is_negated && negates(to, reference));
                    lost += usize::from(is_negated && negates(to, reference) && !stays);
                    plain += usize::from(!is_negated);
                    added += usize::from(!is_negated && stays);
                    for word in words(source) {
                        if word.chars().count() >= 3 && !frequent.contains(&word.to_lowercase()) {
                            let start = word.as_ptr().addr() - source.as_ptr().addr();
                            let mut linked = output.alignments.iter().map(|link| &link.source);
                            content += 1;
                            unlinked += usize::from(!linked.any(|bytes| bytes.contains(&start)));
                        }
                    }
                }
                let [bleu, chrf, length] = scores(&outputs, references);
                println!(
                    "| {} {}-{} | {set} | {bleu:.2} | {chrf:.2} | {length:.2} | {lost} of {both} | {added} of {plain} | {:.2}% |",
                    if is_adapted { "adapted" } else { "news" },
                    LANGUAGES[from],
                    LANGUAGES[to],
                    100.0 * unlinked as f64 / content.max(1) as f64,
                );
            }
        }
    }

    fn noisy(&self) {
        table("Noisy posts into German, adapted", &["Input", "BLEU", "Against the standard form"]);
        let [reference, standard] = self.corpus("social/dev");
        let raw = corpora().map_or(standard.clone(), |root| root.join("social/dev.raw.en"));
        let bleu = |input: &Path, options: &[&str]| {
            scores(
                &self.translate(self.translator(1, true).args(options), input),
                lines(&reference),
            )[0]
        };
        let best = bleu(&standard, &[]);
        for (name, score) in [
            ("the standard form", best),
            ("the same with `--no-normalizer`", bleu(&standard, &["--no-normalizer"])),
            ("the raw posts", bleu(&raw, &[])),
            ("the same with `--no-normalizer`", bleu(&raw, &["--no-normalizer"])),
        ] {
            println!("| {name} | {score:.2} | {:.3} |", score / best);
        }
    }

    /// The terms are rare words and pairs of words from the training text, so some are met.
    fn glossary(&self) {
        let (text, [test, _]) =
            (lines(&self.corpus("de-en/train")[0]), self.corpus("de-en/news-test"));
        let long: Vec<_> =
            text.iter().flat_map(|line| words(line)).filter(|word| word.len() >= 14).collect();
        let pairs = text.iter().filter_map(|line| {
            Some(words(line).skip(3).take(2).collect::<Vec<_>>().join(" "))
                .filter(|pair| pair.len() >= 10)
        });
        let mut seen = HashSet::new();
        let terms = long
            .into_iter()
            .map(str::to_owned)
            .chain(pairs)
            .filter(|term| seen.insert(term.to_lowercase()));
        let terms: String = (0..GLOSSARY_TERMS)
            .zip(terms)
            .map(|(number, term)| format!("{term}\tterm{number}x\n"))
            .collect();
        let path = self.scratch.join("glossary");
        fs::write(&path, &terms).expect("a scratch file");

        let mut commands = [(); 2].map(|()| self.translator(0, false));
        commands[1].arg("--glossary").arg(path);
        let (mut best, output) = ([f64::MAX; 2], self.scratch.join("output"));
        for turn in 0..2 * RUNS {
            let seconds = measure(&mut commands[turn % 2], Some(&test), Some(&output)).0.seconds;
            best[turn % 2] = best[turn % 2].min(seconds);
        }
        let is_term = |word: &&str| {
            word.to_lowercase().starts_with("term") && word.contains(char::is_numeric)
        };
        let found = lines(&output).join(" ").split(' ').filter(is_term).count();
        table("A glossary", &["Terms", "Found", "Without it", "With it"]);
        println!("| {} | {found} | {:.2} s | {:.2} s |", terms.lines().count(), best[0], best[1]);
    }
}

/// BLEU without case, chrF with it, and the words of the output for each of the references.
fn scores(outputs: &[Output], references: Vec<String>) -> [f64; 3] {
    let texts: Vec<_> = outputs.iter().map(|output| output.text.as_str()).collect();
    let length = texts.iter().flat_map(|text| words(text)).count() as f64;
    let length = length / references.iter().flat_map(|text| words(text)).count() as f64;
    let references = [references];
    let bleu = Scorer::new(Bleu { lowercase: true, ..Bleu::default() }, &references);
    let [bleu, chrf] = [bleu, Scorer::new(Chrf::default(), &references)]
        .map(|scorer| scorer.expect("references").corpus_score(&texts).expect("as many").value);
    [bleu, chrf, length]
}

fn lines(path: &Path) -> Vec<String> {
    fs::read_to_string(path).expect("a text").lines().map(str::to_owned).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn frequent_words(path: &Path) -> HashSet<String> {
    let (text, mut counts) = (lines(path).join(" ").to_lowercase(), HashMap::<_, usize>::new());
    words(&text).for_each(|word| *counts.entry(word).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().map(|(word, count)| (count, word)).collect();
    counts.sort_unstable();
    counts.iter().rev().take(FREQUENT_WORDS).map(|(_, word)| (*word).to_owned()).collect()
}

/// By lists of its own, not by those under test.
fn negates(side: usize, text: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not");
    let is_contracted = |word: &str| {
        word.strip_suffix("nt").is_some_and(|verb| {
            "do does did ca wo ai is are was were have has had would could should"
                .split(' ')
                .any(|known| known == verb)
        })
    };
    words(&text).any(|word| match side {
        0 => {
            ["nicht", "nichts", "nie", "niemals", "weder", "nein"].contains(&word)
                || ["kein", "niemand", "nirgend"].iter().any(|start| word.starts_with(start))
        }
        _ => {
            is_contracted(word)
                || "not no never nothing nobody none nowhere neither cannot"
                    .split(' ')
                    .any(|no| no == word)
        }
    })
}
