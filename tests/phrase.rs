//! `mynah-phrases`, and the phrase and reordering tables together.

mod shared;

use std::{collections::BTreeMap, fs, path::Path};

use assert_cmd::Command;
use mynah_io::{Stored, TextOptions, TextReader};
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;
use mynah_vocab::{PhraseSource, Vocabulary, WordId};
use shared::{command, error_of, output_of, outside, outside_lines};
use tempfile::TempDir;

const CORPUS: [&str; 3] = ["a b\n\nb a c\n", "x y\nx\nx y\n", "0-0 1-1\n\n0-1 1-0\n"];

fn phrases(files: [impl AsRef<Path>; 3], out: &Path) -> Command {
    let mut phrases = command("mynah-phrases");
    for (flag, file) in ["--source", "--target", "--links"].into_iter().zip(files) {
        phrases.arg(flag).arg(file.as_ref());
    }
    phrases.arg("--out").arg(out);
    phrases
}

/// Writes source, target and links into `folder`, for tables in its `out`.
fn phrases_of(folder: &TempDir, texts: [&str; 3]) -> Command {
    let files = ["source", "target", "links"].map(|name| folder.path().join(name));
    files.iter().zip(texts).for_each(|(file, text)| fs::write(file, text).unwrap());
    phrases(files, &folder.path().join("out"))
}

fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
        .collect()
}

fn open_tables(folder: &Path) -> (PhraseTable, ReorderingTable) {
    let manifest: toml::Table =
        fs::read_to_string(folder.join("tables.toml")).unwrap().parse().unwrap();
    let path = |key: &str| folder.join(manifest[key].as_str().unwrap());
    (
        PhraseTable::open(path("phrases")).unwrap(),
        ReorderingTable::open(path("reordering")).unwrap(),
    )
}

fn import_tables(files: [impl AsRef<Path>; 2]) -> (PhraseTable, ReorderingTable) {
    let [phrases, reordering] =
        files.map(|file| TextReader::open(file, TextOptions::default()).unwrap());
    let table = PhraseTable::from_moses(phrases).unwrap();
    let scores = table.read_moses_scores(reordering).unwrap();
    (table, ReorderingTable::from_scores(scores, None))
}

/// The logarithms of both tables' scores, by `source ||| target`.
type Scores = BTreeMap<String, Vec<f32>>;

fn scores_of((table, reordering): (PhraseTable, ReorderingTable)) -> Scores {
    assert_eq!(table.pair_count(), reordering.pair_count());
    let spell = |vocabulary: &Vocabulary, words: &[WordId]| {
        words.iter().map(|&word| vocabulary.word(word)).collect::<Vec<_>>().join(" ")
    };
    let mut all = Scores::new();
    table.for_each(|source, translations| {
        let source = spell(table.source_vocabulary(), source);
        for (index, scores) in translations.scores.chunks(table.score_count()).enumerate() {
            let target = spell(table.target_vocabulary(), &translations.words[index]);
            let scores = [scores, &reordering.scores(translations.pairs[index])].concat();
            all.insert(format!("{source} ||| {target}"), scores);
        }
    });
    all
}

#[track_caller]
fn assert_close(found: &Scores, expected: &Scores) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        let is_close = found.1.iter().zip(expected.1).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(is_close && found.0 == expected.0, "{found:?}, {expected:?}");
        assert_eq!(found.1.len(), expected.1.len());
    }
}

#[test]
fn text_and_models_hold_the_same_tables_under_every_option() {
    let all = "--kneser-ney \
               --in-domain-lines 3-3 --in-domain-weight 4 --max-translations 2 --memory 1K";
    for (options, score_count) in [("", 10), (all, 11)] {
        let folder = TempDir::new().unwrap();
        let out = folder.path().join("out");
        assert_eq!(output_of(phrases_of(&folder, CORPUS).args(options.split_whitespace())), "");
        output_of(phrases_of(&folder, CORPUS).args(options.split_whitespace()).arg("--moses"));
        let scores = scores_of(open_tables(&out));
        assert_eq!(scores["b a ||| x y"].len(), score_count);
        let text = ["phrase-table", "reordering-table"].map(|name| out.join(name));
        assert_close(&scores, &scores_of(import_tables(text)));
    }
}

#[test]
fn awkward_files_give_the_same_tables() {
    let (clean, awkward) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let message = phrases_of(&clean, CORPUS).assert().success().get_output().stderr.clone();
    assert!(message.starts_with(b"skipped 1 of 3 sentence pairs: an empty side"));
    let texts =
        ["\u{feff}a  b\r\n \r\nb\ta\x0cc", "x\u{2028}y\nx\nx\ry\n", "1-1 0-0 1-1\r\n\r\n1-0 0-1 "];
    output_of(phrases_of(&awkward, texts).args(["--threads", "3"]));
    assert!(files_in(&clean.path().join("out")) == files_in(&awkward.path().join("out")));
}

#[test]
fn bad_input_is_named_and_leaves_the_old_tables() {
    let folder = TempDir::new().unwrap();
    output_of(&mut phrases_of(&folder, CORPUS));
    let before = files_in(&folder.path().join("out"));
    let [source, target, links] = CORPUS;
    for (texts, options, cause) in [
        ([source, target, "0-0\n\n0-2\n"], "", "links, line 3: link 0-2 is past the end"),
        ([source, target, "0-0\n0:1\n\n"], "", "links, line 2: found `0:1`"),
        ([source, target, "0-0\n"], "", "has 1 lines but the corpus has 3"),
        ([source, "x y\n", links], "", "target has 1"),
        (CORPUS, "--max-phrase-length 9", "from 1 to 8"),
        (CORPUS, "--in-domain-lines 2-4", "in a corpus of 3"),
        (CORPUS, "--in-domain-lines 0-2", "counted from 1"),
        ([source, target, "\n\n\n"], "", "no phrase pair"),
    ] {
        let message = error_of(phrases_of(&folder, texts).args(options.split_whitespace()));
        assert!(message.contains(cause), "{message}");
        assert!(files_in(&folder.path().join("out")) == before);
    }
}

#[test]
#[cfg(unix)]
fn only_a_tight_budget_needs_temporary_files_and_it_changes_no_byte() {
    let line = |n: u32| format!("{} {} {} {} {}\n", n % 7, n % 11, n % 13, n % 17, n % 19);
    let text: String = (0..5000).map(line).collect();
    let links = "0-0 1-1 2-2 3-3 4-4\n".repeat(5000);
    let texts = [&text, &text, &links].map(String::as_str);
    let folder = TempDir::new().unwrap();
    let (out, missing) = (folder.path().join("out"), folder.path().join("missing"));
    let tight = ["--memory", "1M"];
    output_of(phrases_of(&folder, texts).env("TMPDIR", &missing));
    let expected = files_in(&out);

    let message = error_of(phrases_of(&folder, texts).args(tight).env("TMPDIR", &missing));
    assert!(message.contains("TMPDIR") && files_in(&out) == expected, "{message}");
    output_of(phrases_of(&folder, texts).args(tight));
    assert!(files_in(&out) == expected);
}

/// The scores of Moses' two text tables, and the rest of each phrase table line.
fn parse_text([phrases, reordering]: [Vec<String>; 2]) -> (Scores, Vec<String>) {
    let (mut scores, mut rests) = (Scores::new(), Vec::new());
    for line in phrases.iter().chain(&reordering) {
        let fields: Vec<_> = line.splitn(4, " ||| ").collect();
        let logarithms =
            fields[2].split(' ').map(|score| score.parse::<f64>().unwrap().ln() as f32);
        scores.entry(fields[..2].join(" ||| ")).or_default().extend(logarithms);
        rests.push([fields[0], fields[1], fields.get(3).unwrap_or(&"")].join(" ||| "));
    }
    (scores, rests)
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn trained_exported_and_imported_tables_agree_with_moses() {
    let tables = ["reference/phrase-table.gz", "reference/reordering-table.gz"];
    let (expected, expected_rests) = parse_text(tables.map(outside_lines));
    let corpus = ["corpus.de", "corpus.en", "grow-diag-final-and.links"];
    let corpus = corpus.map(|name| outside(&format!("reference/{name}.gz")));
    let folder = TempDir::new().unwrap();
    output_of(&mut phrases(corpus.clone(), folder.path()));
    output_of(phrases(corpus, folder.path()).arg("--moses"));

    assert_close(&scores_of(open_tables(folder.path())), &expected);
    assert_close(&scores_of(import_tables(tables.map(outside))), &expected);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let lines = |name| read(name).lines().map(String::from).collect();
    let (exported, rests) = parse_text(["phrase-table", "reordering-table"].map(lines));
    assert_close(&exported, &expected);
    assert!(rests == expected_rests, "the order, links or counts differ");
}
