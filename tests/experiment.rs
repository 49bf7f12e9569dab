//! `mynah-experiment`, on the sample corpus.

mod shared;

use std::{fs, process, thread, time::Duration};

use assert_cmd::Command;
use shared::{command_path, error_of, output_of, write_sample};
use tempfile::TempDir;

const PLAN: &str = r#"
title = "Sample"
source-lang = "de"
target-lang = "en"
tests = ["test"]
max-chars = 30
variants = [
  { name = "untuned", train = "train" },
  { name = "adapted", train = "train", lm.add = ["mono"], tune = "dev" },
  { name = "dropping", train = "train", lm.add = ["mono"], tune = "dev", unknown = "drop" },
  { name = "short", train = "train", lm.add = ["mono"], tune = "dev", fit = "search" },
]
[corpora]
train = { de = "train.de", en = "train.en" }
dev = { de = "dev.de", en = "dev.en" }
test = { de = "test.de", en = "test.en" }
mono = { en = "mono.en" }
"#;

struct Experiment(TempDir);

impl Experiment {
    fn new(plan: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (part, count) in [("train", 500), ("dev", 200), ("test", 30)] {
            write_sample(part, count, folder.path());
        }
        fs::write(folder.path().join("mono.en"), "My brother has a dog.\n").unwrap();
        fs::write(folder.path().join("plan.toml"), plan).unwrap();
        Self(folder)
    }

    fn process(&self) -> process::Command {
        let mut command = process::Command::new(command_path("mynah-experiment"));
        command.args(["plan.toml", "--out", "out"]).current_dir(&self.0);
        command
    }

    /// Runs it, and names the steps that were done.
    fn run(&self) -> String {
        let result = Command::from_std(self.process()).assert().success();
        let log = String::from_utf8_lossy(&result.get_output().stderr);
        let steps = log.lines().filter_map(|line| line.split_once(" took ")?.0.rsplit(' ').next());
        steps.collect::<Vec<_>>().join(" ")
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn append(&self, file: &str, line: &str) {
        fs::write(self.0.path().join(file), self.read(file) + line + "\n").unwrap();
    }

    /// A column of a variant's first row in the table.
    fn cell(&self, variant: &str, column: usize) -> String {
        let table = self.read("out/results.tsv");
        let row = table.lines().find(|row| row.split('\t').nth(1) == Some(variant));
        row.unwrap().split('\t').nth(column).unwrap().to_owned()
    }
}

#[test]
fn steps_are_shared_and_redone_only_when_their_input_changes() {
    let experiment = Experiment::new(PLAN);
    assert_eq!(experiment.run(), "train adapt tune translate translate translate translate");
    let report = experiment.read("out/report.html");
    experiment.append("plan.toml", "# A comment changes nothing.");
    assert_eq!(experiment.run(), "");
    assert!(report == experiment.read("out/report.html"));

    experiment.append("mono.en", "The coffee is strong.");
    assert_eq!(experiment.run(), "adapt tune translate translate translate");
    experiment.append("test.de", "Danke!");
    experiment.append("test.en", "Thanks!");
    assert_eq!(experiment.run(), "translate translate translate translate");

    let latin =
        Command::from_std(experiment.process()).args(["--encoding", "latin1"]).assert().success();
    assert!(String::from_utf8_lossy(&latin.get_output().stderr).contains("train took"));
}

#[test]
fn scores_are_those_of_the_commands() {
    let experiment = Experiment::new(PLAN);
    experiment.run();
    let run = |name: &str, arguments: &str, input: String| {
        let mut command = shared::command(name);
        output_of(command.args(arguments.split(' ')).current_dir(&experiment.0).write_stdin(input))
    };
    run("mynah-train", "--source train.de --target train.en --out s", String::new());
    run(
        "mynah-tune",
        "--system s --source dev.de --reference dev.en --add-lm mono.en",
        String::new(),
    );
    for (variant, arguments) in [("adapted", "--system s"), ("short", "--system s --max-chars 30")]
    {
        let output = run("mynah-translate", arguments, experiment.read("test.de"));
        let overlong = output.lines().filter(|line| line.chars().count() > 30).count();
        assert_eq!(experiment.cell(variant, 7), overlong.to_string());
        assert_eq!(overlong == 0, variant == "short");
        let bleu = run("mynah-bleu", "test.en --lowercase --score-only -w 4", output);
        assert_eq!(experiment.cell(variant, 3), bleu.trim());
    }
}

#[test]
fn any_metric_scores_the_translations_that_are_left_in_plain_files() {
    let plan = PLAN.replace("max-chars", "metrics = ['ter', 'chrf++', 'nist']\nmax-chars");
    let experiment = Experiment::new(&plan.replace("\"short\"", "\"../short\""));
    experiment.run();
    let mut bleu = shared::command("mynah-bleu");
    bleu.args(
        "test.en -i out/translations/test/..%2Fshort.en -m ter,chrf,nist -cw 2 -lc -b -w 4"
            .split(' '),
    );
    let table = experiment.read("out/results.tsv");
    let scores =
        table.lines().filter(|row| row.contains("short")).map(|row| row.split('\t').nth(3));
    assert!(output_of(bleu.current_dir(&experiment.0)).lines().eq(scores.flatten()), "{table}");
}

#[test]
fn an_edited_step_is_made_again_and_a_folder_of_the_users_is_refused() {
    let experiment = Experiment::new(PLAN);
    experiment.run();
    let table = experiment.read("out/results.tsv");
    for step in fs::read_dir(experiment.0.path().join("out/steps")).unwrap() {
        let name = step.unwrap().file_name().into_string().unwrap();
        if name.starts_with("tune") {
            experiment.append(&format!("out/steps/{name}/system.toml"), "# edited");
        } else if name.starts_with("translate") {
            let file = format!("out/steps/{name}/result.json");
            fs::write(experiment.0.path().join(&file), experiment.read(&file).replace("the", "a"))
                .unwrap();
        }
    }
    assert_eq!(experiment.run(), "tune translate translate translate translate");
    assert!(experiment.read("out/results.tsv") == table);

    let other = Experiment::new(PLAN);
    fs::create_dir_all(other.0.path().join("out/steps/1-prepare")).unwrap();
    fs::write(other.0.path().join("out/results.md"), "mine").unwrap();
    assert!(error_of(&mut Command::from_std(other.process())).contains("already holds something"));
    assert_eq!(other.read("out/results.md"), "mine");
}

#[test]
fn corpora_in_one_file_give_the_same_results_in_either_order() {
    let plan = PLAN.replace("[\"mono\"]", "[\"test\"]");
    let (two, mut joined) = (Experiment::new(&plan), plan.clone());
    for (corpus, [a, b]) in [("train", ["en", "de"]), ("dev", ["de", "en"]), ("test", ["en", "de"])]
    {
        let [first, second] = [a, b].map(|language| two.read(&format!("{corpus}.{language}")));
        let pairs = first.lines().zip(second.lines()).map(|(a, b)| format!("{a}\t{b}\n"));
        fs::write(two.0.path().join(corpus), pairs.collect::<String>()).unwrap();
        let sides = format!("de = \"{corpus}.de\", en = \"{corpus}.en\"");
        joined = joined.replace(&sides, &format!("{a}-{b} = \"{corpus}\""));
    }
    two.run();
    let table = two.read("out/results.tsv");
    fs::write(two.0.path().join("plan.toml"), joined).unwrap();
    assert!(two.run().starts_with("train adapt tune") && two.read("out/results.tsv") == table);
}

#[test]
fn a_killed_run_resumes() {
    let (whole, killed) = (Experiment::new(PLAN), Experiment::new(PLAN));
    whole.run();
    let mut child = killed.process().stderr(process::Stdio::null()).spawn().unwrap();
    let is_tuning = || killed.0.path().join("out/steps/tune-unfinished").exists();
    while !is_tuning() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let steps = killed.run();
    assert!(!steps.contains("train") && !steps.contains("adapt"), "{steps}");
    assert!(whole.read("out/report.html") == killed.read("out/report.html"));
}

#[test]
fn tweets_stay_text_in_the_report() {
    let experiment = Experiment::new(&PLAN.replace("\"short\"", "\"<i>short\""));
    let tweet = "<script>alert(1)</script> <img src=x> &amp; Der Hund ist sehr groß.\n";
    for file in ["test.de", "test.en"] {
        fs::write(experiment.0.path().join(file), tweet).unwrap();
    }
    experiment.run();
    let report = experiment.read("out/report.html");
    assert!(report.contains("&lt;script&gt;alert(1)&lt;/script&gt; &lt;img src=x&gt; &amp;amp;"));
    assert!(["<script", "<img", "<i>"].iter().all(|tag| !report.contains(tag)));
}

#[test]
fn a_faulty_plan_is_refused_before_any_work() {
    for (right, wrong, expected) in [
        ("unknown =", "unkown =", "line 10"),
        ("\"dev\" }", "\"news\" }", "`news` is not in [corpora]"),
        ("mono.en", "absent.en", "absent.en"),
        ("{ en =", "{ fr =", "no `en` file"),
        ("max-chars = 30", "", "needs the plan's `max-chars`"),
        ("\"dropping\"", "\"adapted\"", "2 variants are named `adapted`"),
        (", tune = \"dev\" }", " }", "needs `tune`"),
    ] {
        let experiment = Experiment::new(&PLAN.replace(right, wrong));
        let message = error_of(&mut Command::from_std(experiment.process()));
        assert!(message.contains("plan.toml") && message.contains(expected), "{message}");
        assert!(!experiment.0.path().join("out").exists());
    }
}
