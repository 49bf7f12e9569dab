//! Tweets through the commands: markup, unknown words, adaptation and length.

#[path = "shared/markup.rs"]
mod markup;
mod shared;

use std::{fs, path::Path};

use assert_cmd::Command;
use mynah_text::{Count, Output};
use shared::{command, output_of, outside, outside_lines, write_sample};
use tempfile::TempDir;

/// A scratch folder with a system.
struct System(TempDir);

impl System {
    /// A system of the sample, after `files` have been written beside it.
    fn sample(files: &[(&str, &str)], options: &str) -> Self {
        let system = Self(tempfile::tempdir().unwrap());
        write_sample("train", 2000, system.0.path());
        write_sample("dev", 20, system.0.path());
        files.iter().for_each(|(name, text)| fs::write(system.0.path().join(name), text).unwrap());
        system.train(["train.de", "train.en"].map(Path::new), options);
        system
    }

    fn train(&self, [source, target]: [&Path; 2], options: &str) {
        let mut train = self.command("mynah-train", &format!("--out system {options}"));
        output_of(train.arg("--source").arg(source).arg("--target").arg(target));
    }

    fn command(&self, name: &str, options: &str) -> Command {
        let mut command = command(name);
        command.args(options.split_whitespace()).current_dir(&self.0);
        command
    }

    fn translator(&self, options: &str, text: &str) -> Command {
        let mut command = self.command("mynah-translate", &format!("--system system {options}"));
        command.write_stdin(text);
        command
    }

    fn translate(&self, options: &str, text: &str) -> String {
        output_of(&mut self.translator(options, text)).trim_end_matches('\n').to_owned()
    }

    fn outputs(&self, options: &str, text: &str) -> Vec<Output> {
        let lines = self.translate(&format!("--json {options}"), text);
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[test]
fn markup_names_and_emphasis_come_through() {
    let system = System::sample(&[], "");
    let tags: String = (0..3000).map(|number| format!(" #T{number} @u{number}")).collect();
    for (tweet, expected) in [
        (
            "RT @Kim: RT @jo: Der Hund schläft :-) 👍🏽 http://t.co/AbC $XY",
            "RT @Kim: RT @jo: The dog sleeps :-) 👍🏽 http://t.co/AbC $XY",
        ),
        (&format!("Hund{tags} Katze"), &format!("Dog{tags} cat")),
        ("Der Hund und McFly, DANKE", "The dog and McFly, THANKS"),
        ("Der Huuund und die Kattze", "The dooog and the cat"),
        ("<b> Hund </b> <keep>", "<b> Dog </b> <keep>"),
    ] {
        for unknown in ["--unknown pass", "--unknown drop"] {
            assert_eq!(system.translate(unknown, tweet), expected);
        }
    }
}

#[test]
fn inline_markup_forces_and_protects_and_a_fault_costs_one_line() {
    let lines = "Der <n translation=\"Poodle\">Hund</n> und <keep>die  Katze</keep>\n<keep>a\nHund";
    let result = System::sample(&[], "").translator("--inline-markup", lines).assert().failure();
    assert!(String::from_utf8_lossy(&result.get_output().stderr).contains("line 2: <keep>"));
    result.stdout("The Poodle and die  Katze\n\nDog\n");
}

#[test]
fn text_that_is_left_out_is_reported() {
    let (system, tweet) = (System::sample(&[], ""), "@kim der Hund http://t.co/a");
    let [output] = &system.outputs("--max-chars 32 --count twitter", tweet)[..] else { panic!() };
    assert_eq!((&*output.text, &*output.left_out), ("@kim dog http://t.co/a", &["the".into()][..]));
    let result = system.translator("--max-chars 4", tweet).assert().success().stdout("@kim\n");
    result.stderr("line 1: left out [\"the dog http://t.co/a\"] to fit\n");
}

#[test]
fn a_small_in_domain_corpus_is_not_drowned() {
    let sample = include_str!("../examples/sample/train.tsv").lines();
    let pairs = sample.filter(|pair| pair.contains("Hund ")).take(12);
    let (source, target): (Vec<_>, Vec<_>) = pairs.filter_map(|pair| pair.split_once('\t')).unzip();
    let (source, target) = (source.join("\n"), target.join("\n").replace("dog", "doggo"));
    let system =
        System::sample(&[("in.de", &source), ("in.en", &target)], "--in-domain in.de in.en");
    assert_eq!(system.translate("", "Der Hund"), "The doggo");

    // Merely appended, the same pairs are outvoted.
    let files = [("train.de", source), ("train.en", target)].map(|(name, more)| {
        let path = system.0.path().join(name);
        fs::write(&path, fs::read_to_string(&path).unwrap() + &more).unwrap();
        path
    });
    system.train([&files[0], &files[1]], "");
    assert_eq!(system.translate("", "Der Hund"), "The dog");
}

/// Small systems of the parallel tweets alone, which leave many words unknown.
#[test]
#[ignore = "needs MYNAH_DATA"]
fn real_tweets_keep_their_markup_and_their_limit() {
    for [source, target] in [["de", "en"], ["en", "de"]] {
        let system = System(tempfile::tempdir().unwrap());
        let files = [source, target].map(|side| outside(&format!("data/tweets/train.{side}.gz")));
        let languages = format!("--source-lang {source} --target-lang {target}");
        system.train([&files[0], &files[1]], &languages);
        let tweets = outside_lines(&format!("data/tweets/test.{source}")).join("\n");
        for options in ["--unknown pass", "--unknown drop", "--max-chars 140"] {
            assert_eq!(markup::damaged(&tweets, &system.translate(options, &tweets)), []);
        }

        let free = system.outputs("", &tweets);
        for (max, count, name) in [(140, Count::Chars, "chars"), (70, Count::Twitter, "twitter")] {
            let limited = system.outputs(&format!("--max-chars {max} --count {name}"), &tweets);
            for (free, limited) in free.iter().zip(&limited) {
                assert!(count.of(&limited.text) <= max, "{limited:?}");
                assert_eq!(free == limited, count.of(&free.text) <= max, "{limited:?}");
            }
            assert!(limited.iter().any(|output| output.searched_again));
        }
    }
}

#[test]
fn a_number_is_not_translated_as_times_of_day_would_have_it() {
    let [times, converted] =
        ["Wir essen um 14 Uhr.\n", "We eat at 2 o'clock.\n"].map(|s| s.repeat(20));
    let files = [("times.de", times.as_str()), ("times.en", converted.as_str())];
    let translate = |options: &str| {
        let system = System::sample(&files, &format!("--in-domain times.de times.en {options}"));
        system.translate("", "Ich habe 14 Bücher.")
    };
    assert!(translate("").contains(" 14 "));
    assert!(translate("--without conventions,meaning").contains(" 2 "));
}
