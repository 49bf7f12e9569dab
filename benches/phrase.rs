//! Phrase and reordering tables: training beside Moses, look-ups, Moses' text format, and scale.
//!
//! Cases: `train`, `moses`, `text` and `lookup`; on request, `scale`, and through other commands
//! `systems`, `millions` and `import`.

#[path = "shared/corner_inputs.rs"]
mod corner_inputs;
#[path = "shared/generated_pairs.rs"]
mod generated_pairs;
#[path = "shared/moses.rs"]
mod moses;
mod shared;

use std::{
    collections::HashSet,
    fs,
    hint::black_box,
    path::{Path, PathBuf},
};

use mynah_io::{ModelFile, Stored, TextOptions, TextReader};
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer};
use mynah_reorder::ReorderingTable;
use mynah_vocab::{PhraseSource, Translations, WordId, split_words};
use shared::{Cost, best_of_three, corpora, measure, ours, row, table, timed, unpack, wanted};

/// The source words of the corpus when there is no real one.
const SMALL_SIZE: usize = 200_000;
/// Look-ups are timed this often, and the fastest time counts.
const PASSES: usize = 5;
const COLUMNS: [&str; 6] = ["Run", "Time", "Memory", "User time", "Pairs", "Files"];
const SYSTEM_COLUMNS: [&str; 5] = ["Text", "Time", "Memory", "Both tables", "System"];
/// The mean number of source words in the French-English corpus.
const LONG_SENTENCE: usize = 30;

/// Source, target and links.
type Files = [PathBuf; 3];

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    let (corpus, new_text) = input(folder);

    if wanted("train", true) || wanted("moses", true) {
        table("From links to tables that are ready for decoding", &COLUMNS);
        let (cost, expected) = train("mynah-phrases", &corpus, "", folder);
        if wanted("train", true) {
            let (_, spilled) = train("with `--memory 256M`", &corpus, "--memory 256M", folder);
            assert_eq!(spilled, expected, "spilling changes no byte");
            train("with `--kneser-ney`", &corpus, "--kneser-ney", folder);
        }
        if wanted("moses", true) && moses::can_train() {
            let (theirs, pairs) = best_of_three(|| moses::train_tables(&corpus).expect("Moses"));
            row(
                "Moses",
                theirs,
                &[user_time(theirs), pairs.to_string(), size_of_folder(&moses::tables())],
            );
            println!("\nmynah is {:.1} times as fast.", theirs.seconds / cost.seconds);
        }
    }
    if wanted("scale", false) {
        scale(folder);
    }
    if wanted("systems", false) {
        systems(folder);
    }
    if wanted("millions", false) {
        millions(folder);
    }
    if wanted("import", false) {
        import(folder);
    }
    // These hold tables in this process, so they follow every measurement of a child's memory.
    if wanted("text", true) {
        text_format(&corpus, folder);
    }
    if wanted("lookup", true) {
        let out = folder.join("tables");
        run(&corpus, "", &out);
        let is_table = |file: &PathBuf| PhraseTable::open_unverified(file).is_ok();
        look_up("textbook", &files_in(&out).find(is_table).expect("the table"), &new_text);
        look_up("recommended", &recommended(&corpus, folder), &new_text);
    }
}

/// The corpus, and source text that is not in it.
fn input(folder: &Path) -> (Files, PathBuf) {
    let corpus = ["corpus.f", "corpus.e", "corpus.links"].map(|name| folder.join(name));
    let Some(data) = corpora().map(|data| data.join("de-en")) else {
        let new = ["new.f", "new.e", "new.links"].map(|name| folder.join(name));
        generated_pairs::write(&corpus, SMALL_SIZE, 1);
        generated_pairs::write(&new, SMALL_SIZE / 4, 2);
        return (corpus, new[0].clone());
    };
    for (name, file) in ["train.tok.de.gz", "train.tok.en.gz", "train.links.gz"].iter().zip(&corpus)
    {
        unpack(&[data.join(name)], file.clone());
    }
    (corpus, data.join("news-test.tok.de.gz"))
}

/// Runs our command into a fresh `out`, and returns its cost and the number of pairs.
fn run(corpus: &Files, options: &str, out: &Path) -> (Cost, String) {
    let _ = fs::remove_dir_all(out);
    let mut command = ours("mynah-phrases");
    for (flag, file) in ["--source", "--target", "--links"].iter().zip(corpus) {
        command.arg(flag).arg(file);
    }
    let (cost, log) =
        measure(command.arg("--out").arg(out).args(options.split_whitespace()), None, None);
    let pairs = log.split_whitespace().skip_while(|&word| word != "wrote").nth(1);
    (cost, pairs.expect("the number of pairs").to_owned())
}

/// Prints a row, and returns the cost and the names of the files, which hold their checksums.
fn train(name: &str, corpus: &Files, options: &str, folder: &Path) -> (Cost, HashSet<PathBuf>) {
    let out = folder.join("tables");
    let (cost, pairs) = best_of_three(|| run(corpus, options, &out));
    row(name, cost, &[user_time(cost), pairs, size_of_folder(&out)]);
    (cost, files_in(&out).collect())
}

fn scale(folder: &Path) {
    table("Generated text, at 1 and 10 times the German-English corpus", &COLUMNS);
    let corpus = ["large.f", "large.e", "large.links"].map(|name| folder.join(name));
    for (times, budgets) in [(1, ["16G", "256M"]), (10, ["16G", "2G"])] {
        generated_pairs::write(&corpus, times * generated_pairs::FULL_SIZE, 1);
        let [roomy, tight] = budgets.map(|budget| {
            let option = format!("--memory {budget}");
            shared::settle();
            train(&format!("{times}x, `{option}`"), &corpus, &option, folder).1
        });
        assert_eq!(roomy, tight, "spilling changes no byte");
    }
}

/// Trains a default system, and prints a row for it.
fn system(name: &str, text: &[PathBuf], options: &str, folder: &Path) {
    let (mut command, out) = (ours("mynah-train"), folder.join("system"));
    command.arg("--source").arg(&text[0]).arg("--target").arg(&text[1]).arg("--out").arg(&out);
    let cost = measure(command.args(options.split(' ')), None, None).0;
    let is_table = |file: &PathBuf| {
        ModelFile::open_unverified(file).is_ok_and(|file| file.kind().ends_with("-table"))
    };
    row(name, cost, &[megabytes(files_in(&out).filter(is_table)), size_of_folder(&out)]);
    fs::remove_dir_all(out).expect("the output");
}

fn systems(folder: &Path) {
    let Some(data) = corpora() else { return };
    table("Default systems through `mynah-train`", &SYSTEM_COLUMNS);
    for (language, stem) in [("de", "de-en/train"), ("fr", "fr-en/train.tok")] {
        let text = [language, "en"]
            .map(|side| unpack(&[data.join(format!("{stem}.{side}.gz"))], folder.join(side)));
        system(stem, &text, &format!("--source-lang {language}"), folder);
    }
}

fn millions(folder: &Path) {
    table("Generated pairs through `mynah-train --memory 8G`", &SYSTEM_COLUMNS);
    let corpus = ["large.f", "large.e", "large.links"].map(|name| folder.join(name));
    for pairs in [400_000, 4_000_000] {
        generated_pairs::write_lines(&corpus, pairs * LONG_SENTENCE, LONG_SENTENCE, 1);
        shared::settle();
        system(&format!("{pairs} pairs"), &corpus, "--tokenized --memory 8G", folder);
    }
}

/// The Moses system of the benchmark of all commands, without the rest of that.
fn import(folder: &Path) {
    let [_, large] = corner_inputs::write(folder);
    let run = |name, arguments: &str, output: Option<&Path>| {
        measure(ours(name).current_dir(&large).args(arguments.split(' ')), None, output).0
    };
    run("mynah-align", "--source f --target e", Some(&large.join("links")));
    run("mynah-phrases", "--source f --target e --links links --moses --out .", None);
    run("mynah-lm", "build e --out lm", None);
    run("mynah-lm", "convert lm lm.arpa", None);
    table("Importing a Moses system, best of three", &["Run", "Time", "Memory", "User time"]);
    let (best, ()) =
        best_of_three(|| (run("mynah-import", "moses.ini --source-lang fr --out new", None), ()));
    row("mynah-import", best, &[user_time(best)]);
}

fn text_format(corpus: &Files, folder: &Path) {
    let out = folder.join("text");
    let (cost, pairs) = run(corpus, "--moses", &out);
    let (phrases, first) = timed(|| PhraseTable::from_moses(open(&out.join("phrase-table"))));
    let phrases = phrases.expect("the export");
    let (reordering, second) = timed(|| {
        let scores = phrases.read_moses_scores(open(&out.join("reordering-table")));
        ReorderingTable::from_scores(scores.expect("the export"), None)
    });
    table(&format!("Moses' text tables ({})", size_of_folder(&out)), &["Step", "Time", "Pairs"]);
    println!("| from links to both tables as text | {:.2} s | {pairs} |", cost.seconds);
    println!("| importing the phrase table | {first:.2} s | {} |", phrases.pair_count());
    println!("| importing the reordering table | {second:.2} s | {} |", reordering.pair_count());
}

/// The path of a pruned and quantised table.
fn recommended(corpus: &Files, folder: &Path) -> PathBuf {
    let [source, target] = [0, 1].map(|side| open(&corpus[side]).read_corpus().expect("the text"));
    let (links, path) =
        (open(&corpus[2]).read_links(&source, &target).expect("the links"), folder.join("pruned"));
    let trainer = PhraseTrainer::new(&source, &target, &links, PhraseOptions::recommended());
    trainer.and_then(|trainer| trainer.train_to(&path, &mut ())).expect("a table");
    path
}

/// As a decoder with a cache does it: every span is searched for, and each phrase is read once.
fn look_up(name: &str, path: &Path, new_text: &Path) {
    let (phrases, opening) = timed(|| PhraseTable::open(path).expect("the table"));
    let id = |word| phrases.source_vocabulary().id(word).unwrap_or(WordId::UNKNOWN);
    let lines = open(new_text).read_lines().expect("the text");
    let sentences: Vec<Vec<_>> =
        lines.iter().map(|line| split_words(line).map(id).collect()).collect();
    let spans: Vec<_> = sentences.iter().map(|words| spans(words, &phrases)).collect();
    let count: usize = spans.iter().map(Vec::len).sum();
    let mut seen = HashSet::new();
    let is_new = |span: &&[WordId]| phrases.find(span).is_some_and(|entry| seen.insert(entry));
    let is_new: Vec<_> = spans.iter().flatten().map(is_new).collect();

    let title = format!("Look-ups in the {name} table, in new text, on one thread");
    table(&title, &["Step", "Time", "Spans", "Translations read"]);
    println!("| opening the table | {:.1} ms | | |", opening * 1e3);
    let mut translations = Translations::default();
    for (name, reads) in [("finding every span", false), ("and reading each phrase once", true)] {
        let mut pass = || {
            let mut read = 0;
            let entries = spans.iter().flat_map(|spans| black_box(phrases.find_all(spans)));
            for (entry, &is_new) in entries.zip(&is_new) {
                if let Some(entry) = entry.filter(|_| reads && is_new) {
                    phrases.read(entry, &mut translations);
                    read += black_box(&translations).pairs.len();
                }
            }
            read
        };
        let passes = (0..PASSES).map(|_| timed(&mut pass));
        let (read, seconds) = passes.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a pass");
        println!("| {name} | {:.1} ms | {count} | {read} |", seconds * 1e3);
    }
}

/// The spans of a sentence that are short enough and have only known words.
fn spans<'w>(words: &'w [WordId], phrases: &PhraseTable) -> Vec<&'w [WordId]> {
    let runs = words.split(|&word| word == WordId::UNKNOWN);
    let rests = runs.flat_map(|run| (0..run.len()).map(|start| &run[start..]));
    let longest = phrases.max_source_len();
    rests.flat_map(|rest| (1..=rest.len().min(longest)).map(|len| &rest[..len])).collect()
}

fn user_time(cost: Cost) -> String {
    format!("{:.2} s", cost.user_seconds)
}

fn open(path: &Path) -> TextReader<'static> {
    TextReader::open(path, TextOptions::default()).expect("a text file")
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).expect("the output").map(|entry| entry.expect("the output").path())
}

fn size_of_folder(folder: &Path) -> String {
    megabytes(files_in(folder))
}

fn megabytes(files: impl Iterator<Item = PathBuf>) -> String {
    let bytes: u64 = files.map(|file| file.metadata().expect("the output").len()).sum();
    format!("{:.0} MB", bytes as f64 / 1e6)
}
