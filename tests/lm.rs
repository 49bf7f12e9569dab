//! `mynah-lm`, and its models beside KenLM's.

mod shared;

use std::{collections::BTreeMap, fs, process::Stdio};

use assert_cmd::Command;
use shared::{command, command_path, contents, error_of, output_of, outside, outside_lines};
use tempfile::TempDir;

const TEXT: &str = "the cat sat\nthe dog sat\n\na grün cat ran\n";
const QUERIES: &str = "the cat ran\n\nthe new hen\n";

struct Folder(TempDir);

impl Folder {
    /// With `text`, and its `model`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("text", TEXT).run("build --order 3 --out model text");
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn lm(&self, arguments: &str) -> Command {
        let mut lm = command("mynah-lm");
        lm.current_dir(self.0.path()).args(arguments.split(' '));
        lm
    }

    /// Returns its messages.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        messages_of(&mut self.lm(arguments))
    }

    fn query(&self, model: &str, lines: impl Into<Vec<u8>>) -> String {
        output_of(self.lm(&format!("query {model}")).write_stdin(lines))
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, parts: &[&str]) {
        let message = error_of(&mut self.lm(arguments));
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

fn messages_of(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stderr.clone()).unwrap()
}

#[test]
fn every_route_to_a_model_gives_the_same_bytes() {
    let folder = Folder::new();
    let messages = folder.run("build --order 3 --out direct.arpa text");
    assert!(messages.contains("skipped 1 empty") && messages.contains("fallback"), "{messages}");
    folder.run("convert model exported.arpa");
    assert_eq!(folder.read("exported.arpa"), folder.read("direct.arpa"));
    folder.run("convert model packed.arpa.gz");
    folder.run("convert packed.arpa.gz again");
    for to_output in ["convert again -", "build -o 3 --out - text"] {
        assert_eq!(output_of(&mut folder.lm(to_output)).as_bytes(), folder.read("direct.arpa"));
    }
    assert!(!folder.0.path().join("-").exists());
    folder.run("verify again");

    let (first, rest) = TEXT.split_once('\n').unwrap();
    messages_of(folder.write("first", first).lm("build -o 3 --out two first -").write_stdin(rest));
    assert_eq!(folder.read("two"), folder.read("model"));
    assert_eq!(folder.query("direct.arpa", QUERIES), folder.query("model", QUERIES));
}

#[test]
fn every_command_that_writes_a_model_can_make_it_compact() {
    let folder = Folder::new();
    folder.run("build --order 3 --compact --out built text");
    folder.run("convert -q 8 model converted");
    folder.run("convert converted copied");
    assert_eq!(folder.read("built"), folder.read("copied"));
    assert_eq!(folder.query("built", QUERIES), folder.query("model", QUERIES));
    folder.run("mix built model --weights 1,1 -q 1 -b 2 --out mixed");
    assert_ne!(folder.query("mixed", QUERIES), folder.query("model", QUERIES));
    folder.refuses("convert -q 17 model other", &["1 to 16 bits"]);
}

#[test]
fn a_query_answers_each_line_in_place() {
    let folder = Folder::new();
    let arpa = "\\data\\\nngram 1=4\n\\1-grams:\n-4 <unk>\n-99 <s>\n-1 </s>\n-2 a\n\\end\\";
    let mut query = folder.write("tiny", arpa).lm("query tiny");
    query.write_stdin("a <s> a\n\n").assert().success().stdout("-9\t1\n-1\t0\n");
    assert!(messages_of(&mut query).contains("perplexity 100.000 over 5 tokens; 31.623 without"));
    let mut detailed = folder.lm("query tiny --perplexity --words");
    detailed
        .write_stdin("<s> a b </s>")
        .assert()
        .stdout("-7\t1\t3\t215.44347\ta 1 -2\tb 1 -4\t</s> 1 -1\n");
    assert!(messages_of(&mut detailed).contains("<s> and </s> around 1 lines"));
    query.write_stdin(b"a\n\xff\na a\n".to_vec()).assert().failure().stdout("-3\t0\n\n-5\t0\n");
    assert!(error_of(&mut query).contains("line 2"));
}

#[test]
fn pruning_a_vocabulary_classes_and_mixing_reach_the_library() {
    let folder = Folder::new();
    assert!(folder.run("build -o 3 --prune 0,1 --out pruned text").contains("[10, 2, 0]"));
    assert!(folder.run("build -o 3 --prune 0 0 1 text --out pruned").contains("[10, 11, 0]"));
    messages_of(folder.lm("build -o 3 --out piped --prune 0 0 1").write_stdin(TEXT));
    assert_eq!(folder.read("piped"), folder.read("pruned"));
    folder.write("words", "the\ncat\n").run("build --vocabulary words --out limited text");
    assert!(folder.query("limited", "the dog sat").ends_with("\t2\n"));
    folder.write("more", TEXT.repeat(2)).run("build --classes 1 --out classes more");
    assert_eq!(folder.query("classes", "a cat"), folder.query("classes", "sat dog"));

    folder.write("other", "one hen ate\n").run("build --out hen other");
    let weights = output_of(&mut folder.lm("mix model hen --held-out other --out mixed"));
    assert!(weights.starts_with("0.0000") && weights.ends_with("\then\n"), "{weights}");
    assert!(folder.query("mixed", "the hen").ends_with("\t0\n"));
    let weights = output_of(&mut folder.lm("mix model hen --weights 3,1 --out mixed"));
    assert_eq!(weights, "0.750000\tmodel\n0.250000\then\n");
}

#[test]
fn words_are_listed_predicted_and_sampled() {
    let folder = Folder::new();
    assert_eq!(output_of(&mut folder.lm("words model --prefix s")), "sat\n");
    let next =
        output_of(folder.lm("predict model --count 1").write_stdin("\nthe dog\nthe dog sat"));
    assert!(next.lines().map(|line| line.split(' ').next().unwrap()).eq(["the", "sat", "</s>"]));
    let sampled = output_of(&mut folder.lm("sample model --count 50"));
    assert!(sampled.lines().count() == 50 && sampled.contains("the dog sat\n"), "{sampled}");
    assert_ne!(sampled, output_of(&mut folder.lm("sample model --count 50 --seed 2")));
    let [one, many] = [1, 3].map(|threads| {
        output_of(&mut folder.lm(&format!("sample model --count 1000 --threads {threads}")))
    });
    assert!(one.lines().count() == 1000 && one == many);
}

#[test]
fn faults_are_named_and_change_no_file() {
    let folder = Folder::new();
    let model = folder.read("model");
    let mut damaged = model.clone();
    damaged[64] ^= 1;
    folder.write("short", &model[..model.len() / 2]).write("damaged", damaged).write("empty", "\n");
    folder.write("notes.arpa", "my notes");
    let before = contents(folder.0.path());
    folder.refuses("build --order 9 --out model missing", &["order from 1 to 8"]);
    folder.refuses("build --prune 1,0 --out model text", &["thresholds"]);
    folder.refuses("build --out model text missing", &["missing"]);
    folder.refuses("build --out model empty", &["no words"]);
    folder.refuses("build --out model --max-line-bytes 12 text", &["line 4", "--max-line-bytes"]);
    folder.refuses("build --out text missing", &["text already holds"]);
    folder.refuses("convert missing notes.arpa", &["notes.arpa already holds"]);
    folder.refuses("convert text model", &["text, line", "neither an ARPA file"]);
    folder.refuses("query short", &["short: truncated"]);
    folder.refuses("verify damaged", &["damaged: damaged"]);
    folder.refuses("mix model model --weights 1 --out model", &["cannot mix 2 models"]);
    assert_eq!(contents(folder.0.path()), before);
}

#[test]
#[cfg(unix)]
fn only_a_tight_budget_spills_and_a_failed_spill_leaves_the_old_model() {
    let folder = Folder::new();
    let lines = (0..20_000).map(|line| format!("a{} b{} c{}\n", line % 7, line % 101, line % 997));
    folder.write("large", lines.collect::<String>());
    let before = contents(folder.0.path());
    let mut tight = folder.lm("build --memory 1M --out model large");
    assert!(error_of(tight.env("TMPDIR", "missing")).contains("TMPDIR"));
    assert_eq!(contents(folder.0.path()), before);

    messages_of(tight.env("TMPDIR", "."));
    messages_of(folder.lm("build --memory 1G --out roomy large").env("TMPDIR", "missing"));
    assert!(folder.read("model") == folder.read("roomy"));
    assert_eq!(contents(folder.0.path()).len(), before.len() + 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_while_writing_leaves_the_old_model_and_nothing_else() {
    let folder = Folder::new();
    let lines = (0..100_000).map(|line| format!("a{} b{} c{line}\n", line % 7, line % 101));
    folder.write("large", lines.collect::<String>());
    let before = contents(folder.0.path());
    let mut build = std::process::Command::new(command_path("mynah-lm"));
    build.current_dir(folder.0.path()).env("TMPDIR", ".").stderr(Stdio::piped());
    let mut child = build.args("build --memory 1M --out model large".split(' ')).spawn().unwrap();
    // The notice about memory comes once the new file is open, with most of the work still ahead.
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(contents(folder.0.path()) == before);
}

/// Each n-gram's log10 probability and back-off.
fn ngrams_of(arpa: &str) -> BTreeMap<&str, [f32; 2]> {
    let entries = arpa.lines().filter_map(|line| {
        let fields: Vec<_> = line.split('\t').collect();
        let number = |at: usize| fields.get(at).map_or(0.0, |field| field.parse().unwrap());
        Some((*fields.get(1)?, [number(0), number(2)]))
    });
    entries.collect()
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn models_and_scores_agree_with_kenlm() {
    let folder = Folder::new();
    let input = fs::read(outside("reference/input.en")).unwrap();
    let scores = outside_lines("reference/query.tsv");
    for (order, column) in [(3, 1), (5, 3)] {
        let mut build = folder.lm(&format!("build --order {order} --out ours.arpa"));
        messages_of(build.arg(outside("reference/corpus.en.gz")));
        let ours = String::from_utf8(folder.read("ours.arpa")).unwrap();
        let theirs = outside_lines(&format!("reference/lm{order}.arpa.gz")).join("\n");
        let (found, expected) = (ngrams_of(&ours), ngrams_of(&theirs));
        assert!(found.len() > 50_000 && found.keys().eq(expected.keys()));
        for ((ngram, found), expected) in found.iter().zip(expected.values()) {
            let is_close = (0..2).all(|at| (found[at] - expected[at]).abs() < 1e-4);
            assert!(is_close, "{ngram}: found {found:?}, expected {expected:?}");
        }

        folder.write("theirs.arpa", &theirs).run("convert theirs.arpa imported");
        folder.run("convert imported exported.arpa");
        assert!(ngrams_of(&String::from_utf8(folder.read("exported.arpa")).unwrap()) == expected);
        for model in ["ours.arpa", "imported"] {
            let answers = folder.query(model, input.clone());
            assert_eq!(answers.lines().count(), scores.len() - 1);
            for (answer, row) in answers.lines().zip(&scores[1..]) {
                let (log10, unknown) = answer.split_once('\t').unwrap();
                let row: Vec<_> = row.split('\t').collect();
                let error = log10.parse::<f64>().unwrap() - row[column].parse::<f64>().unwrap();
                assert!(error.abs() < 1e-4 && unknown == row[column + 1], "{answer}: {row:?}");
            }
        }
    }
}
