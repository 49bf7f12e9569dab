//! `mynah-bleu`: the command, and conformance with published scores.

mod shared;

use std::fs;

use assert_cmd::Command;
use mynah_bleu::{Bleu, Chrf, Measure, Nist, Scorer, Tokenizer};
use mynah_io::{TextOptions, TextReader};
use mynah_mert::NbestLists;
use shared::{command, error_of, output_of, outside, outside_lines};
use tempfile::TempDir;

const REFERENCE: &str = "The cat sat on the mat.\n\nIt was not unexpected, Zoë.\n";
const OUTPUT: &str = "the cat sat on a mat.\n\nIt was not unexpected, Zoë.\n";

/// A folder with the files `ref` and `hyp`.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("ref"), REFERENCE).unwrap();
    fs::write(folder.path().join("hyp"), OUTPUT).unwrap();
    folder
}

fn bleu(folder: &TempDir, arguments: &str) -> Command {
    let mut bleu = command("mynah-bleu");
    bleu.current_dir(folder.path()).args(arguments.split(' '));
    bleu
}

/// The expected numbers are sacreBLEU's.
#[test]
fn options_choose_the_score_and_its_form() {
    let folder = folder();
    let output = |arguments| output_of(bleu(&folder, arguments).write_stdin(OUTPUT));
    let line = output("ref");
    assert!(line.starts_with("BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:mynah-"));
    assert!(
        line.ends_with(
            "= 67.61 92.9/75.0/60.0/50.0 (BP = 1.000 ratio = 1.000 hyp_len = 14 ref_len = 14)\n"
        ),
        "{line}"
    );
    assert_eq!(output("ref -i hyp ref --score-only --lowercase"), "76.28\n100.00\n");
    assert_eq!(output("ref --score-only --metric chrf --chrf-word-order 2 -w 4"), "84.0501\n");
    assert_eq!(
        output("ref --score-only --sentence-level --tokenize none"),
        "34.33\n0.00\n100.00\n"
    );
    assert_eq!(output("ref hyp --score-only --metric bleu,nist").len(), "100.00\n4.0000\n".len());
}

/// The expected numbers are sacreBLEU's, for the same words after `sacrebleu`.
#[test]
fn sacrebleus_command_lines_run_unchanged() {
    let folder = folder();
    let columns = |a: &str, b: &str| {
        String::from_iter(a.lines().zip(b.lines()).map(|(a, b)| format!("{a}\t{b}\n")))
    };
    fs::write(folder.path().join("both"), columns(REFERENCE, OUTPUT)).unwrap();
    fs::write(folder.path().join("ref.zh"), "我喜欢喝茶。\n他今天不来了。\n").unwrap();
    fs::write(folder.path().join("hyp.zh"), "我喜欢喝咖啡。\n他今天不来。\n").unwrap();
    let output = |line: &str, input| {
        output_of(bleu(&folder, &format!("{line} -b -w 2")).write_stdin(input)).replace('\n', " ")
    };
    for (line, expected) in [
        ("ref -i hyp -m ter chrf bleu", "67.61 84.08 9.09"),
        ("ref -i hyp --metrics bleu chrf -lc", "76.28 84.08"),
        ("ref -i hyp -m chrf --chrf-lowercase -cw 2 -cc 4", "88.63"),
        ("ref -i hyp -tok intl -sl -s floor -sv 0.5", "32.17 0.00 100.00"),
        ("ref -i hyp -m ter --ter-case-sensitive --ter-normalized", "14.29"),
        ("ref.zh -i hyp.zh -l en-zh", "59.84"),
        ("ref.zh -i hyp.zh -tok zh -e utf-8 -q -sh -nc --force", "59.84"),
        ("both -nr 2 -i hyp", "100.00"),
    ] {
        assert_eq!(output(line, String::new()).trim_end(), expected, "{line}");
    }
    assert_eq!(output("ref", columns(OUTPUT, REFERENCE)), "67.61 100.00 ");
    assert_eq!(output("ref", OUTPUT.replace('\n', "\t\n")), "67.61 ");
    assert_eq!(output("-m bleu ref", OUTPUT.replacen(' ', "\t", 1)), "67.61 ");
    let json: serde_json::Value =
        output_of(&mut bleu(&folder, "ref -i hyp -f json -w 1")).parse().unwrap();
    assert_eq!((&json["score"], &json["tok"]), (&67.6.into(), &"13a".into()));
    for (line, cause) in [
        ("-t wmt14 -l en-de", "not downloaded"),
        ("ref -i hyp -l en-ja", "MeCab"),
        ("ref -i hyp -nr 2", "line 1: has 1 fields"),
    ] {
        assert!(error_of(&mut bleu(&folder, line)).contains(cause), "{line}");
    }
}

#[test]
fn text_that_makes_a_score_mislead_is_named() {
    let folder = folder();
    fs::write(folder.path().join("gaps"), "\n\nIt was expected.\n").unwrap();
    let (chinese, split) =
        ("我喜欢喝茶。\n\n他今天不来了。\n", "我 喜欢 喝 茶 。\n\n他 今天 不 来 了 。\n");
    let tokenized = "the cat sat on a mat .\n\nIt was not unexpected , Zoë .\n";
    for (line, input, cause) in [
        ("ref", OUTPUT, ""),
        ("ref", tokenized, "standard input is still tokenised"),
        ("ref -m ter", "the c@@ at sat\n\nZo@@ ë\n", "still tokenised"),
        ("ref --force", tokenized, ""),
        ("ref -tok none", tokenized, ""),
        ("ref", chinese, "--tokenize zh"),
        ("ref -m ter", chinese, "no spaces between its words"),
        ("ref -m chrf", chinese, ""),
        ("ref -l en-zh", chinese, ""),
        ("ref -tok none", split, ""),
        ("ref gaps", OUTPUT, "line 1: a blank reference"),
        ("ref gaps --variable-refs", OUTPUT, ""),
    ] {
        let run = bleu(&folder, line).write_stdin(input).assert().success();
        let message = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(
            message.contains(cause) && message.is_empty() == cause.is_empty(),
            "{line}: {message}"
        );
    }
    // Two edits, against mean lengths of 6, 0 and 4; the blank reference makes the first 3.
    let ter = |line| output_of(bleu(&folder, line).write_stdin(OUTPUT.replace("cat", "dog")));
    assert_eq!(
        [ter("ref gaps -m ter -b --variable-refs"), ter("ref gaps -m ter -b")],
        ["20.00\n", "28.57\n"]
    );
}

#[test]
fn the_paired_bootstrap_is_written_as_json() {
    let output = output_of(&mut bleu(&folder(), "ref -i hyp ref hyp --paired-bs --json"));
    let rows: Vec<serde_json::Value> = output.lines().map(|line| line.parse().unwrap()).collect();
    assert!(rows[0]["p_value"].is_null() && rows[0]["interval"]["low"].is_f64());
    assert_eq!((&rows[1]["system"], &rows[1]["score"]), (&"ref".into(), &100.0.into()));
    assert_eq!(rows[2]["p_value"], 1.0);
}

#[test]
fn decomposed_accents_are_composed_on_request_and_otherwise_pointed_out() {
    let (folder, decomposed) = (folder(), REFERENCE.replace('ë', "e\u{308}"));
    assert_eq!(output_of(bleu(&folder, "ref -b --nfc").write_stdin(&*decomposed)), "100.00\n");
    let plain = bleu(&folder, "ref -b").write_stdin(decomposed).output().unwrap();
    assert!(plain.status.success() && plain.stdout != b"100.00\n");
    assert!(String::from_utf8(plain.stderr).unwrap().contains("line 3: decomposed accents"));
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let folder = folder();
    let error = |arguments, input: &[u8]| error_of(bleu(&folder, arguments).write_stdin(input));
    assert!(error("ref", b"one\n").contains("ref has 3 lines but standard input has 1"));
    let message = error("ref", b"a\nb\nZo\xeb\n");
    assert!(message.contains("line 3") && message.contains("--encoding"), "{message}");
    assert!(error("ref -i missing", b"").contains("missing"));
    assert!(error("ref -i hyp --tokenize spm", b"").contains("13a, intl, zh, char or none"));
    assert!(error("ref -i hyp --paired-bs --samples 0", b"").contains("from 1 to"));
}

/// The rows of a table under `MYNAH_DATA`, without its header.
fn table<const COLUMNS: usize>(path: &str) -> Vec<[String; COLUMNS]> {
    let row = |line: &String| line.split('\t').map(String::from).collect::<Vec<_>>().try_into();
    outside_lines(path)[1..].iter().map(row).map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn the_published_wmt21_scores_are_reproduced() {
    let text = |kind, name: &str| {
        outside_lines(&format!("data/scoring/newstest2021.de-en.{kind}.{name}.en"))
    };
    let rows = table("data/scoring/scores.tsv");
    assert_eq!(rows.len(), 24);
    for [system, metric, references, published, signature] in rows {
        let references: Vec<_> = references.split(',').map(|name| text("ref", name)).collect();
        let measure: Measure =
            if metric == "bleu" { Bleu::default().into() } else { Chrf::default().into() };
        let scorer = Scorer::new(measure, &references).unwrap();
        let score = scorer.corpus_score(&text("hyp", &system)).unwrap();
        assert!((score.value - published.parse::<f64>().unwrap()).abs() < 1e-10, "{score}");
        assert_eq!(score.signature.split("version").next(), signature.split("version").next());
    }
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn the_scores_of_sacrebleu_nltk_and_mteval_are_reproduced() {
    let references = [outside_lines("reference/input.en")];
    let rows = table("reference/bleu.tsv");
    assert_eq!(rows.len(), 12);
    for [list, metric, expected] in rows {
        let file = outside(&format!("reference/{list}.txt.gz"));
        let file = TextReader::open(file, TextOptions::default()).unwrap();
        let nbest = NbestLists::read([file], references[0].len()).unwrap();
        let best: Vec<_> = nbest.lists().iter().map(|list| &list[0].text).collect();
        let (tokenizer, lowercase) = (Tokenizer::None, true);
        let (measure, scale): (Measure, _) = match &metric[..] {
            "sacrebleu-bleu-tok-none" => (Bleu { tokenizer, ..Bleu::default() }.into(), 1.0),
            "sacrebleu-bleu-13a" => (Bleu::default().into(), 1.0),
            "sacrebleu-chrf2" => (Chrf::default().into(), 1.0),
            "nltk-nist5" => (Nist { tokenizer, ..Nist::default() }.into(), 1.0),
            "mteval-v13a-bleu" => (Bleu { lowercase, ..Bleu::default() }.into(), 0.01),
            "mteval-v13a-nist" => (Nist { lowercase, ..Nist::default() }.into(), 1.0),
            _ => panic!("unknown metric {metric}"),
        };
        let score = Scorer::new(measure, &references).unwrap().corpus_score(&best).unwrap();
        let decimals = expected.split_once('.').unwrap().1.len();
        assert_eq!(format!("{:.decimals$}", score.value * scale), expected, "{list} {metric}");
    }
}

/// The expected numbers are sacreBLEU 2.6.0's.
#[test]
#[ignore = "needs MYNAH_DATA"]
fn ter_and_approximate_randomization_are_reproduced_on_wmt21() {
    let output = |line: &str| {
        let file = |word: &str| match word.contains('.') {
            true => outside(&format!("data/scoring/newstest2021.de-en.{word}.en")),
            false => word.into(),
        };
        output_of(command("mynah-bleu").args(line.split(' ').map(file)))
    };
    assert_eq!(output("ref.A ref.B -i hyp.ICL -m ter -b -w 10"), "43.3742314220\n");
    assert_eq!(
        output("ref.A -i hyp.UEdin -m ter --ter-normalized --ter-no-punct -b -w 10"),
        "46.3530051673\n"
    );
    let tested = output("ref.A -i hyp.Facebook-AI hyp.Online-B -m bleu chrf ter --paired-ar");
    let p_values = tested.split("(p = ").skip(1).map(|rest| &rest[..6]);
    assert_eq!(Vec::from_iter(p_values), ["0.6491", "0.0144", "0.0369"]);
}
