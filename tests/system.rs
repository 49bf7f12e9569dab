//! Training, tuning and translating through the commands, on the sample corpus.

mod shared;

use std::{fs, path::Path};

use assert_cmd::Command;
use shared::{command, contents, error_of, output_of, write_sample};
use tempfile::TempDir;

/// A scratch folder with `train`, `dev` and `test` in both languages.
fn sample(pairs: usize) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (part, count) in [("train", pairs), ("dev", 200), ("test", 100)] {
        write_sample(part, count, folder.path());
    }
    folder
}

/// A command line, run in `folder`.
fn run(folder: &TempDir, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = command(words.next().unwrap());
    command.args(words).current_dir(folder);
    command
}

const TRAIN: &str = "mynah-train --source train.de --target train.en --out system";
const TUNE: &str = "mynah-tune --system system --source dev.de --reference dev.en";
const TRANSLATE: &str = "mynah-translate --system system";

fn trained(pairs: usize) -> TempDir {
    let folder = sample(pairs);
    output_of(&mut run(&folder, TRAIN));
    folder
}

fn append(path: &Path, text: &str) {
    fs::write(path, fs::read_to_string(path).unwrap() + text).unwrap();
}

#[test]
fn the_demo_translates_a_visitors_sentence() {
    let output = output_of(command("mynah-demo").arg("Ich habe einen kleinen Hund."));
    assert!(
        output.contains("I have a small dog.") || output.contains("I have a little dog."),
        "{output}"
    );
    let bleu = output.split("sentences: ").nth(1).and_then(|rest| rest.split(". ").next()).unwrap();
    assert!(bleu.parse::<f64>().unwrap() > 50.0, "{output}");
}

/// It was trained on the first twelve pairs of the sample, and every release must open it.
#[test]
fn a_system_of_version_1_translates() {
    let system = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/system-1");
    let mut translate = command("mynah-translate");
    translate.arg("--verify").arg("--system").arg(system);
    let output = output_of(translate.write_stdin("Die Puppe ist kalt.\nWir haben kein Gold.\n"));
    assert_eq!(output, "The doll is cold.\nWe have no gold.\n");
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder = sample(1500);
    let [one, three] = [1, 3].map(|threads| {
        output_of(&mut run(
            &folder,
            &format!("{TRAIN} --tune-source dev.de --tune-target dev.en --threads {threads}"),
        ));
        let mut translate = run(&folder, &format!("{TRANSLATE} --nbest 5 --threads {threads}"));
        let lists = output_of(translate.pipe_stdin(folder.path().join("test.de")).unwrap());
        (contents(&folder.path().join("system")), lists)
    });
    assert!(one == three);
}

#[test]
fn the_saved_weights_give_the_score_that_tuning_reports() {
    let folder = trained(1500);
    // With this many sentences, tuning trusts any gain.
    let [german, english] = ["de", "en"].map(|side| folder.path().join(format!("dev.{side}")));
    for pair in include_str!("../examples/sample/train.tsv").lines().skip(1500).take(300) {
        let (source, target) = pair.split_once('\t').unwrap();
        append(&german, &format!("{source}\n"));
        append(&english, &format!("{target}\n"));
    }
    let before = contents(&folder.path().join("system"));
    let log = run(&folder, &format!("{TUNE} --add-lm test.en --mix-lm train.en --out tuned"))
        .assert()
        .success();
    let log = String::from_utf8_lossy(&log.get_output().stderr);
    let scores = log
        .lines()
        .find_map(|line| line.strip_prefix("tuned from BLEU ")?.split_once(" to "))
        .unwrap();
    assert!(scores.1.parse::<f64>().unwrap() > scores.0.parse().unwrap());
    assert!(before == contents(&folder.path().join("system")));

    fs::remove_dir_all(folder.path().join("system")).unwrap();
    fs::rename(folder.path().join("tuned"), folder.path().join("system")).unwrap();
    let translation =
        output_of(run(&folder, TRANSLATE).pipe_stdin(folder.path().join("dev.de")).unwrap());
    let score = output_of(
        run(&folder, "mynah-bleu dev.en --lowercase --score-only").write_stdin(translation),
    );
    assert_eq!(score.trim(), scores.1);
}

#[test]
fn n_best_lists_tune_without_a_system() {
    let folder = trained(1000);
    let lists = output_of(
        run(&folder, &format!("{TRANSLATE} --nbest 20"))
            .pipe_stdin(folder.path().join("dev.de"))
            .unwrap(),
    );
    fs::write(folder.path().join("lists"), &lists).unwrap();
    let weights = output_of(&mut run(&folder, "mynah-tune --nbest lists --reference dev.en"));
    let names = |text: &str| {
        text.split_whitespace()
            .filter(|field| field.ends_with('='))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&weights), names(lists.lines().next().unwrap()));
}

#[test]
fn words_that_look_like_markup_survive_training_and_n_best_lists() {
    let (folder, awkward) = (sample(300), "<s> </s> <unk> [X] | ||| &amp; <url1>");
    append(&folder.path().join("train.de"), &format!("{awkward}\n").repeat(5));
    append(&folder.path().join("train.en"), &format!("{awkward}\n").repeat(5));
    output_of(&mut run(&folder, &format!("{TRAIN} --tokenized")));
    let translate = |options: &str| {
        output_of(run(&folder, &format!("{TRANSLATE} --tokenized {options}")).write_stdin(awkward))
    };
    assert_eq!(translate("--unknown drop").trim_end(), awkward);
    let entry = translate("--nbest 1");
    let words: Vec<_> =
        entry.split(" ||| ").nth(1).unwrap().split(' ').map(mynah_vocab::unescape).collect();
    assert_eq!(words.join(" "), awkward);
}

#[test]
fn bad_input_is_named_and_leaves_the_system_alone() {
    let folder = trained(300);
    let before = contents(&folder.path().join("system"));
    fs::write(folder.path().join("empty"), "").unwrap();
    fs::write(folder.path().join("long"), "Hund ".repeat(30_000)).unwrap();
    fs::write(folder.path().join("blank"), "\n".repeat(300)).unwrap();
    fs::write(folder.path().join("latin"), b"gut\nsch\xf6n\n").unwrap();
    fs::write(folder.path().join("arpa"), "\n\\data\\\nngram 1=1\n\n\\1-grams:\n-1 a\n").unwrap();
    let cases = [
        ("mynah-train --source train.en --target train.de --out system", "source text is English"),
        ("mynah-train --source train.de --target train.de --out system", "target text is German"),
        ("mynah-tune --system system --source train.en --reference train.de", "set is English"),
        (&format!("{TRAIN} --tune-source train.de --tune-target train.de"), "set is German"),
        ("mynah-train --source - --target - --out system", "only once"),
        (&format!("{TRAIN} --in-domain empty empty"), "empty has no sentence pair"),
        (&format!("{TRAIN} --lm-text blank"), "blank has no words"),
        (&format!("{TRAIN} --lm-text arpa"), "arpa: an ARPA model"),
        (&format!("{TUNE} --add-lm arpa"), "arpa: an ARPA model"),
        ("mynah-lm build --out lm arpa", "arpa: an ARPA model"),
        ("mynah-lm build --classes 2 --out lm arpa", "arpa: an ARPA model"),
        ("mynah-lm build --vocabulary empty --out lm train.en", "vocabulary has no words"),
        ("mynah-translate --system system/system.toml", "system.toml: a file; name a folder"),
        ("mynah-normalize --model system", "another kind of model, with system.toml"),
        ("mynah-train --source empty --target empty --out system", "no sentence pair"),
        (&format!("{TRAIN} --tokenized --links blank"), "blank has no links"),
        (&format!("{TRAIN} --lm-text absent"), "absent"),
        (&format!("{TUNE} --add-lm test.en latin"), "latin, line 2"),
        ("mynah-tune --system system --source long --reference long", "limit of 131072 bytes"),
        (&format!("{TUNE} --distortion-limit 65"), "error: a distortion limit of 65"),
        ("mynah-import train.de --out system", "train.de, line 1"),
        ("mynah-translate --system absent", "system.toml"),
        (&format!("{TRANSLATE} --pop-limit 0"), "pop limit"),
    ];
    for (line, expected) in cases {
        let message = error_of(&mut run(&folder, line));
        assert!(message.contains(expected), "{line}: {message}");
    }
    assert!(before == contents(&folder.path().join("system")));
}

#[test]
fn a_manifest_that_is_edited_into_a_wrong_system_is_refused() {
    let folder = trained(300);
    let path = |name: &str| folder.path().join(name);
    // In another order the same pairs give a table of the same size, with other ids.
    for name in ["train.de", "train.en"] {
        let text = fs::read_to_string(path(name)).unwrap();
        fs::write(path(name), text.lines().rev().collect::<Vec<_>>().join("\n")).unwrap();
    }
    output_of(&mut run(&folder, &TRAIN.replace("system", "other")));
    let [own, other] =
        ["system", "other"].map(|name| fs::read_to_string(path(name).join("system.toml")).unwrap());
    let [own_table, other_table] = [&own, &other]
        .map(|text| text.split('"').find(|value| value.starts_with("reordering-")).unwrap());
    fs::copy(path("other").join(other_table), path("system").join(other_table)).unwrap();

    for (right, wrong, cause) in [
        (own_table, other_table, "made with another phrase table"),
        ("\"LM1\"", "\"LM0\"", "`LM0` cannot name a feature"),
        ("[-1.0]", "[-1e38]", "`WordPenalty0` needs 1 weights"),
    ] {
        fs::write(path("system/system.toml"), own.replace(right, wrong)).unwrap();
        let message = error_of(&mut run(&folder, TRANSLATE));
        assert!(message.contains("system.toml") && message.contains(cause), "{message}");
    }
}

#[cfg(unix)]
mod faults {
    use std::{
        io::{BufRead, BufReader, Write},
        process,
        time::Instant,
    };

    use super::*;

    fn raw(folder: &TempDir, line: &str) -> process::Command {
        let mut words = line.split(' ');
        let mut command = process::Command::new(shared::command_path(words.next().unwrap()));
        command.args(words).current_dir(folder).stderr(process::Stdio::piped());
        command
    }

    fn translation(folder: &TempDir) -> String {
        output_of(run(folder, &format!("{TRANSLATE} --verify")).write_stdin("Hund")).to_lowercase()
    }

    #[test]
    fn a_kill_at_any_moment_leaves_a_whole_system() {
        let (folder, mut rng) = (trained(1000), fastrand::Rng::with_seed(1));
        for line in
            [format!("{TRAIN} --textbook"), format!("{TUNE} --add-lm test.en --iterations 2")]
        {
            let start = Instant::now();
            output_of(&mut run(
                &folder,
                &line
                    .replace("--out system", "--out other")
                    .replace("--add-lm", "--out other --add-lm"),
            ));
            let duration = start.elapsed();
            for _ in 0..8 {
                let mut child = raw(&folder, &line).spawn().unwrap();
                std::thread::sleep(duration.mul_f64(rng.f64()));
                child.kill().and_then(|()| child.wait()).unwrap();
                assert_eq!(translation(&folder), "dog\n");
            }
        }
        // The next whole run clears away what the killed ones left.
        output_of(&mut run(&folder, TRAIN));
        output_of(&mut run(&folder, &TRAIN.replace("--out system", "--out other")));
        let [used, fresh] = ["system", "other"].map(|name| contents(&folder.path().join(name)));
        assert!(used == fresh, "{:?} against {:?}", used.keys(), fresh.keys());
    }

    #[test]
    fn a_running_translator_keeps_its_system_when_that_is_replaced() {
        let folder = trained(1000);
        let mut translator = raw(&folder, TRANSLATE);
        translator.stdin(process::Stdio::piped()).stdout(process::Stdio::piped());
        let mut translator = translator.spawn().unwrap();
        let mut input = translator.stdin.take().unwrap();
        let mut output = BufReader::new(translator.stdout.take().unwrap()).lines();
        let mut ask = |word: &str| {
            writeln!(input, "{word}").unwrap();
            output.next().unwrap().unwrap().to_lowercase()
        };
        assert_eq!(ask("müde"), "tired");

        let english = folder.path().join("train.en");
        fs::write(&english, fs::read_to_string(&english).unwrap().replace("dog", "hound")).unwrap();
        output_of(&mut run(&folder, TRAIN));
        assert_eq!((&*ask("Hund"), &*translation(&folder)), ("dog", "hound\n"));
        drop(input);
        assert!(translator.wait().unwrap().success());
    }
}

#[test]
fn a_misspelt_setting_is_refused_with_its_line() {
    let folder = trained(30);
    let path = folder.path().join("system/system.toml");
    let text = fs::read_to_string(&path).unwrap().replace("pop-limit", "pop-limt");
    let line = 1 + text.lines().position(|line| line.contains("pop-limt")).unwrap();
    fs::write(path, text).unwrap();
    let message = error_of(&mut run(&folder, TRANSLATE));
    assert!(message.contains("pop-limt") && message.contains(&format!("line {line}")), "{message}");
}
