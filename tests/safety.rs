//! A mistake or a mishap never costs a good system, gives wrong output with status 0, or leaves
//! files behind.

mod shared;

use std::{fs, path::PathBuf};

use assert_cmd::Command;
use shared::{command, contents, error_of, output_of, write_sample};
use tempfile::TempDir;

const TRAIN: &str = "mynah-train --source train.de --target train.en --out system";
const TUNE: &str = "mynah-tune --system system --source dev.de --reference dev.en";

/// A scratch folder with the sample's `train`, `dev` and `test`, and a `system`.
struct Sample(TempDir);

impl Sample {
    fn new() -> Self {
        let sample = Self(tempfile::tempdir().unwrap());
        for (part, count) in [("train", 1500), ("dev", 200), ("test", 100)] {
            write_sample(part, count, sample.0.path());
        }
        output_of(&mut sample.run(TRAIN));
        sample
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = command(words.next().unwrap());
        command.args(words).current_dir(&self.0);
        command
    }

    /// The messages of a command that must succeed.
    fn log(&self, line: &str) -> String {
        String::from_utf8(self.run(line).assert().success().get_output().stderr.clone()).unwrap()
    }

    fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.path(name)).unwrap().lines().map(str::to_owned).collect()
    }

    fn write(&self, name: &str, lines: &[String]) {
        fs::write(self.path(name), lines.join("\n")).unwrap();
    }
}

#[test]
fn a_set_that_is_too_small_or_unrelated_leaves_the_weights() {
    let sample = Sample::new();
    let before = contents(&sample.path("system"));
    let (source, reference) = (sample.lines("dev.de"), sample.lines("dev.en"));
    let slipped = |at: usize| [&reference[..at], &reference[at + 1..], &reference[..1]].concat();
    for (source, reference, reason) in [
        (&source[..5], &reference[..5], "too small"),
        (&source, &sample.lines("train.en")[..200], "unrelated"),
        (&source, &slipped(0), "unrelated"),
        (&source, &slipped(100), "unrelated"),
    ] {
        sample.write("dev.de", source);
        sample.write("dev.en", reference);
        for line in [TUNE, &format!("{TRAIN} --tune-source dev.de --tune-target dev.en")] {
            let log = sample.log(line);
            assert!(log.contains("kept the old weights") && log.contains(reason), "{log}");
        }
        let message = error_of(&mut sample.run(&format!("{TUNE} --mix-lm test.en")));
        assert!(message.contains("old language model stays") || message.contains("take them out"));
        assert!(before == contents(&sample.path("system")));
    }
}

#[test]
fn a_useless_text_replaces_no_language_model() {
    let sample = Sample::new();
    let before = contents(&sample.path("system"));
    sample.write("word", &["hello".into()]);
    sample.write("few", &sample.lines("train.en")[..20]);
    let backwards = |line: &String| line.rsplit(' ').collect::<Vec<_>>().join(" ");
    sample.write("backwards", &Vec::from_iter(sample.lines("train.en").iter().map(backwards)));
    for (options, cause) in [
        ("--replace-lm word", "word: its model is far worse"),
        ("--replace-lm word --out other", "word: its model is far worse"),
        ("--replace-lm few", "few: its model is far worse"),
        ("--replace-lm backwards", "backwards: its model is far worse"),
        ("--replace-lm train.de", "train.de is in the source language"),
        ("--add-lm train.de", "train.de is in the source language"),
        ("--replace-lm dev.en", "of the tuning set's 200 references"),
        ("--mix-lm dev.en", "of the tuning set's 200 references"),
    ] {
        let message = error_of(&mut sample.run(&format!("{TUNE} {options}")));
        assert!(message.contains(cause), "{options}: {message}");
    }
    assert!(before == contents(&sample.path("system")) && !sample.path("other").exists());
    sample.write("more", &[sample.lines("train.en"), sample.lines("test.en")].concat());
    sample.log(&format!("{TUNE} --replace-lm more --iterations 2"));
    assert!(before != contents(&sample.path("system")));
}

#[test]
fn one_file_of_pairs_tunes_as_two_files_do_and_the_method_is_a_choice() {
    let sample = Sample::new();
    let pairs = sample.lines("dev.de").into_iter().zip(sample.lines("dev.en"));
    sample.write("pairs", &Vec::from_iter(pairs.map(|(de, en)| format!("{de}\t{en}"))));
    let logs = [&format!("{TUNE} --out two"), "mynah-tune --system system --input pairs --out one"]
        .map(|line| sample.log(line).replace("two", "one"));
    assert!(logs[0] == logs[1] && logs[0].contains("iteration 2"), "{logs:?}");
    assert!(contents(&sample.path("one")) == contents(&sample.path("two")));
    let second_pass = |method| {
        let log = sample.log(&format!("{TUNE} --method {method} --iterations 2 --out other"));
        log.lines().find(|line| line.starts_with("iteration 2")).unwrap().to_owned()
    };
    assert_ne!(second_pass("och"), second_pass("expected"));
    let message = error_of(&mut sample.run(&TUNE.replace("dev.de", "pairs")));
    assert!(
        sample.log(&format!("{TUNE} --tokenized --iterations 1")).contains("leave out --tokenized")
    );
    assert!(message.contains("pairs holds") && message.contains("--input"), "{message}");
}

#[test]
fn a_tuned_systems_own_lists_are_ranked_no_worse() {
    let sample = Sample::new();
    sample.log(TUNE);
    let mut translate = sample.run("mynah-translate --system system --nbest 50");
    let lists = output_of(translate.pipe_stdin(sample.path("dev.de")).unwrap());
    fs::write(sample.path("lists"), &lists).unwrap();
    let numbers = |text: &str| Vec::from_iter(text.split_whitespace().flat_map(str::parse::<f64>));
    let weights =
        numbers(&output_of(&mut sample.run("mynah-tune --nbest lists --reference dev.en")));

    let entries = Vec::from_iter(lists.lines().map(|line| Vec::from_iter(line.split(" ||| "))));
    let bleu = |total: &dyn Fn(&[&str]) -> f64| {
        let best = entries.chunk_by(|a, b| a[0] == b[0]).map(|list| {
            list.iter().reduce(|a, b| if total(b) > total(a) { b } else { a }).unwrap()[1]
                .to_owned()
                + "\n"
        });
        numbers(&output_of(
            sample.run("mynah-bleu dev.en -b -lc").write_stdin(best.collect::<String>()),
        ))[0]
    };
    let reranked = bleu(&|entry| numbers(entry[2]).iter().zip(&weights).map(|(a, b)| a * b).sum());
    assert!(reranked >= bleu(&|_| 0.0), "{reranked}");
}

/// A copy of a model with a large section that nothing reads, and zeros deep inside that.
fn damage(path: &std::path::Path) {
    use mynah_io::{ModelFile, ModelKind, ModelWriter};
    let old = ModelFile::open(path).unwrap();
    let kind = ModelKind { name: old.kind().leak(), version: old.version() };
    let mut new = ModelWriter::create(path, kind).unwrap();
    let table = u64::from_le_bytes(old.bytes()[40..48].try_into().unwrap()) as usize;
    for section in old.bytes()[table..].chunks(64) {
        let name = str::from_utf8(&section[..40]).unwrap().trim_end_matches('\0');
        new.array::<u8>(name, &old.array(name).unwrap()).unwrap();
    }
    new.array("ballast", &vec![1_u8; 9 << 20]).and_then(|()| new.finish()).unwrap();
    let mut bytes = fs::read(path).unwrap();
    bytes[6 << 20..][..4096].fill(0);
    fs::remove_file(path).and_then(|()| fs::write(path, bytes)).unwrap();
}

#[test]
fn zeros_inside_a_large_model_fail_every_command_that_opens_it() {
    let sample = Sample::new();
    sample.log("mynah-lm build --out lm train.en");
    sample.log("mynah-align --source train.de --target train.en --save aligner");
    sample.log("mynah-normalize train --standard test.en --out normalizer");
    let named = |folder, stem| {
        let mut names = contents(&sample.path(folder)).into_keys();
        sample
            .path(folder)
            .join(names.find(|name| name.to_string_lossy().starts_with(stem)).unwrap())
    };
    for path in [
        named("system", "phrases"),
        named("normalizer", "standard"),
        sample.path("lm"),
        sample.path("aligner"),
    ] {
        damage(&path);
    }
    let translate = "mynah-translate --system system";
    for line in [
        translate,
        TUNE,
        "mynah-normalize --model normalizer",
        "mynah-lm query lm",
        "mynah-lm convert lm out.arpa",
        "mynah-lm mix lm lm --weights 1,1 --out out",
        "mynah-align --model aligner --source dev.de --target dev.en",
    ] {
        let message = error_of(sample.run(line).write_stdin("Hund\n"));
        assert!(message.contains("damaged (wrong checksum"), "{line}: {message}");
    }
    sample
        .run(&format!("{translate} --verify"))
        .write_stdin("Hund\n")
        .assert()
        .failure()
        .stdout("");
    let output = output_of(sample.run(&format!("{translate} --no-verify")).write_stdin("Hund\n"));
    assert_eq!(output.to_lowercase(), "dog\n");
}

#[cfg(unix)]
#[test]
fn a_signal_at_any_moment_leaves_no_unfinished_file() {
    use std::{
        os::unix::process::{CommandExt, ExitStatusExt},
        process, thread,
        time::Duration,
    };

    let sample = Sample::new();
    fs::write(
        sample.path("plan.toml"),
        "title = ''\nsource-lang = 'de'\ntarget-lang = 'en'\ntests = ['a']\n\
         variants = [{ name = 'a', train = 'a' }]\ncorpora.a = { de = 'train.de', en = 'train.en' }",
    )
    .unwrap();
    fs::create_dir(sample.path("tmp")).unwrap();
    let files = || {
        let (mut found, mut waiting) = (Vec::new(), vec![sample.path("")]);
        while let Some(folder) = waiting.pop() {
            let inside = fs::read_dir(&folder).into_iter().flatten().flatten();
            waiting.extend(inside.map(|entry| entry.path()));
            found.push(folder);
        }
        found.sort();
        found
    };
    let before = files();
    let models = |files: &[PathBuf]| {
        files.iter().filter(|file| file.extension().is_some_and(|end| end == "mynah")).count()
    };
    for (line, signal, name) in [
        (&*TRAIN.replace("system", "new/system"), 2, "INT"),
        (&format!("{TRAIN} --textbook --tune-source train.de --tune-target train.en"), 15, "TERM"),
        ("mynah-experiment plan.toml --out out", 1, "HUP"),
        ("mynah-demo", 15, "TERM"),
    ] {
        let mut words = line.split(' ');
        let mut child = process::Command::new(shared::command_path(words.next().unwrap()));
        child.args(words).current_dir(&sample.0).env("TMPDIR", sample.path("tmp"));
        // SAFETY: `signal` is safe between fork and exec. The test may have inherited it as ignored.
        unsafe {
            child.pre_exec(move || {
                libc::signal(signal, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child =
            child.stdout(process::Stdio::null()).stderr(process::Stdio::null()).spawn().unwrap();
        while models(&files()) <= models(&before) {
            assert!(child.try_wait().unwrap().is_none(), "{line} ended too soon");
            thread::sleep(Duration::from_micros(200));
        }
        // SAFETY: it only sends a signal, to a child that has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!(child.wait().unwrap().signal(), Some(signal), "{line}: {name}");
        assert_eq!(files(), before, "{line}");
    }
}
