//! Awkward input, for every command and every file that it reads or writes.

#![cfg(unix)]

mod commands;
mod files;
mod parallel;
mod run;
#[path = "../shared/mod.rs"]
mod shared;

use std::{fs, io::Write, path::Path};

use commands::{Output, USES, Use};
use files::{Kind, PAIRS, Pair};
use flate2::{Compression, write::GzEncoder};
use mynah_io::{ModelFile, ModelKind, ModelWriter};
use rayon::prelude::*;
use run::{Folder, Run};
use unicode_normalization::UnicodeNormalization;

/// Runs `check` on the uses that `applies` to, and lists all that fail.
#[track_caller]
fn for_each_use(applies: fn(&Use) -> bool, check: impl Fn(&Use) -> Result<(), String> + Sync) {
    let uses: Vec<_> = USES.iter().filter(|&one| applies(one)).collect();
    let failure = |one: &&Use| Some(format!("{}\n  {}\n", one.line, check(one).err()?));
    let failures: String = uses.par_iter().filter_map(failure).collect();
    assert!(!uses.is_empty() && failures.is_empty(), "{failures}");
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

fn reads_text(one: &Use) -> bool {
    !one.texts().is_empty()
}

fn writes(one: &Use) -> bool {
    one.out().is_some()
}

fn with<'a>(more: &[Pair<'a>]) -> Vec<Pair<'a>> {
    [&PAIRS[..2], more, &PAIRS[2..]].concat()
}

#[test]
fn the_table_has_every_command_and_every_option_that_names_a_file() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let names =
        examples.map(|entry| entry.unwrap().file_name().into_string().unwrap().replace(".rs", ""));
    let mut waiting: Vec<_> = names.filter(|name| name.starts_with("mynah-")).collect();
    while let Some(command) = waiting.pop() {
        let help = Folder::new().run(&format!("{command} -h")).stdout;
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let subcommands = listed.map_while(|line| line.split_whitespace().next());
        waiting.extend(
            subcommands.filter(|name| *name != "help").map(|name| format!("{command} {name}")),
        );

        let uses = USES.iter().filter(|one| one.line.starts_with(&command));
        let words: Vec<_> = uses.flat_map(Use::words).collect();
        assert!(!words.is_empty(), "{command}");
        let help: Vec<_> = help.split_whitespace().collect();
        let is_file = |value: &str| {
            ["<FILE", "<DIR", "<TEXT", "<TSV", "<HYP", "<RAW", "<SOURCE"]
                .iter()
                .any(|name| value.starts_with(name))
        };
        for option in help.windows(2).filter(|two| two[0].starts_with("--") && is_file(two[1])) {
            assert!(words.contains(&option[0]), "{command} {}", option[0]);
        }
    }
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// A way to save a text of some kind that must change no result.
type Way = fn(&str, Kind) -> Vec<u8>;

const WAYS: [(&str, Way); 8] = [
    ("CRLF", |text, _| text.replace('\n', "\r\n").into()),
    ("no final newline", |text, _| text.trim_end().into()),
    ("a byte order mark", |text, _| format!("\u{feff}{text}").into()),
    ("UTF-16", |text, _| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
    ("gzip", |text, _| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).unwrap()
    }),
    ("decomposed accents", |text, kind| match kind {
        Kind::Raw | Kind::Columns => text.nfd().collect::<String>().into(),
        _ => text.into(),
    }),
    ("a lone CR and U+2028", |text, kind| separated(text, kind, &["\r", "\u{2028}"])),
    ("other spaces", |text, kind| match kind {
        Kind::Raw => separated(text, kind, &["  ", "\t", "\u{a0}", "\u{3000}"]),
        _ => separated(text, kind, &["  ", "\t", "\x0c", " "]),
    }),
];

fn separated(text: &str, kind: Kind, separators: &[&str]) -> Vec<u8> {
    if !matches!(kind, Kind::Raw | Kind::Tokenized) {
        return text.into();
    }
    let mut separators = separators.iter().cycle();
    let spaced = text
        .split(' ')
        .map(str::to_owned)
        .reduce(|all, word| all + separators.next().unwrap() + &word);
    spaced.unwrap().into()
}

/// Every text gets every way. In one run they get different ones, so that no two faults cancel.
#[test]
fn a_file_as_people_save_it_gives_the_result_of_the_clean_one() {
    for_each_use(reads_text, |one| {
        let clean = one.folder(&PAIRS).result(one.line)?;
        for round in 0..WAYS.len() {
            let (folder, mut applied) = (one.folder(&PAIRS), Vec::new());
            for (name, (way, save)) in one.texts().into_iter().zip(WAYS.iter().cycle().skip(round))
            {
                folder.write(name, save(&files::text(name, &PAIRS), files::kind(name).unwrap()));
                applied.push((name, way));
            }
            let found = folder.result(one.line).map_err(|error| format!("{applied:?}: {error}"))?;
            require!(
                found == clean,
                "{applied:?}: {:?}, not {:?}",
                (found.0, found.1),
                (&clean.0, &clean.1)
            );
        }

        let folder = one.folder(&PAIRS);
        one.texts().iter().for_each(|name| {
            folder.write(name, utf16(&files::text(name, &PAIRS), u16::to_be_bytes))
        });
        require!(
            folder.result(&format!("{} --encoding utf-16be", one.line))? == clean,
            "--encoding"
        );

        // An experiment reads a corpus again and again, so it needs files.
        let is_reread =
            |name: &str| one.line.contains("experiment") && one.also_reads.contains(name);
        let folder = one.folder(&PAIRS);
        one.texts().iter().filter(|name| !is_reread(name)).for_each(|name| folder.make_pipe(name));
        require!(folder.result(one.line)? == clean, "pipes");
        Ok(())
    });
}

/// A folder in which line 2 of one text starts with `bytes`.
fn with_bad_line(one: &Use, name: &str, bytes: &[u8]) -> Folder {
    let (folder, text) = (one.folder(&PAIRS), files::text(name, &PAIRS));
    let (first, rest) = text.split_at(text.find('\n').unwrap() + 1);
    folder.write(name, [first.as_bytes(), bytes, rest.as_bytes()].concat());
    folder
}

/// Bytes that spoil a line, an option under which they do, and the remedy.
const BAD_LINES: [(&[u8], &str, &str); 3] = [
    (b"a\0b", "", "NUL byte"),
    (b"gr\xfcn", "", "--encoding"),
    (&[b'a'; 300], " --max-line-bytes 200", "--max-line-bytes"),
];

#[test]
fn a_line_that_cannot_be_read_is_named_with_the_remedy() {
    for_each_use(reads_text, |one| {
        for (name, (bytes, option, remedy)) in
            one.texts().into_iter().flat_map(|name| BAD_LINES.map(|bad| (name, bad)))
        {
            let folder = with_bad_line(one, name, bytes);
            let place = format!("{}, line 2: ", one.name_of(name));
            folder.run(&format!("{}{option}", one.line)).refused(&[&place, remedy])?;
            let left = folder.files("out");
            let is_step =
                |path: &Path| path.starts_with("out/steps") || path.ends_with(".mynah-steps");
            require!(left.keys().all(|path| is_step(path)), "{:?}", left.keys());
        }
        Ok(())
    });
}

#[test]
fn a_file_that_is_no_lines_of_text_is_named_with_the_cause() {
    for_each_use(reads_text, |one| {
        for name in one.texts() {
            let folder = one.folder(&PAIRS);
            folder.write(name, files::text(name, &PAIRS).replace('\n', "\r"));
            folder.run(one.line).refused(&[one.name_of(name), "lone CR"])?;
            folder.write(name, b"mmap lm http://kheafield.com/code format version 5\n\0");
            // In place of an ARPA file it is read as the model that it claims to be.
            let cause = if name.ends_with(".arpa") { "truncated" } else { "KenLM" };
            folder.run(one.line).refused(&[one.name_of(name), cause])?;
        }
        Ok(())
    });
}

#[test]
fn no_message_has_a_control_character() {
    const CONTROLS: &str = "\x1b[2J\x07";
    for_each_use(reads_text, |one| {
        // Sentences are never wrong, so only the other formats are quoted, and paths.
        let has_rules =
            |name: &&str| files::kind(name) == Some(Kind::Other) || name.ends_with(".links");
        let quoting = one.texts().into_iter().filter(has_rules);
        let mut runs: Vec<_> = quoting
            .map(|name| with_bad_line(one, name, CONTROLS.as_bytes()).run(one.line))
            .collect();
        if let Some(name) = one.texts().into_iter().find(|name| one.name_of(name) == *name) {
            runs.push(one.folder(&PAIRS).run(&one.line.replacen(
                name,
                &format!("'{CONTROLS}'"),
                1,
            )));
        }
        require!(runs.iter().all(|run| !run.stderr.contains(['\x1b', '\x07'])), "{runs:?}");
        Ok(())
    });
}

#[test]
fn a_no_break_space_stays_inside_a_word_of_tokenised_text() {
    const WORD: &str = "5\u{a0}k\u{3000}m";
    for_each_use(
        |one| {
            reads_text(one)
                && one
                    .texts()
                    .iter()
                    .all(|name| !matches!(files::kind(name), Some(Kind::Raw | Kind::Columns)))
                && !["mynah-bleu", "mynah-normalize"]
                    .iter()
                    .any(|own_rules| one.line.starts_with(own_rules))
        },
        |one| {
            let shown = |word: &str| {
                let pairs = with(&[(word, "a"), ("ein", word)]);
                let folder = one.folder(&pairs);
                let mut run = folder.run(one.line).succeeded()?;
                for line in one.then {
                    folder.add_texts(line.split(' ').chain(["a.arpa"]), &pairs);
                    run = folder.run(line).succeeded()?;
                }
                Ok::<_, String>(run.stdout.replace(word, "WORD"))
            };
            let (found, expected) = (shown(WORD)?, shown("5xkxm")?);
            require!(found == expected, "{found}, not {expected}");
            Ok(())
        },
    );
}

#[test]
fn a_bad_line_in_a_stream_leaves_the_others_in_place() {
    for_each_use(
        |one| matches!(one.output, Output::Stream | Output::NumberedStream),
        |one| {
            let (clean, input) =
                (one.folder(&PAIRS).result(one.line)?.0, one.texts().pop().unwrap());
            let mut expected: Vec<_> = clean.lines().collect();
            match one.output {
                Output::NumberedStream => drop(expected.remove(1)),
                // The line is a token, and its whole tweet goes with it.
                _ if input.ends_with(".tokens") => {
                    expected[..PAIRS[0].1.split(' ').count()].fill("")
                }
                _ => expected[1] = "",
            }
            for (bytes, option, _) in BAD_LINES {
                let run = with_bad_line(one, input, bytes).run(&format!("{}{option}", one.line));
                require!(
                    run.status == Some(1) && run.stdout.lines().eq(expected.clone()),
                    "{run:?}"
                );
            }
            Ok(())
        },
    );
}

#[test]
fn parallel_files_of_different_lengths_are_refused_with_both_counts() {
    for_each_use(
        |one| !one.parallel.is_empty(),
        |one| {
            for name in one.parallel.split(' ') {
                let folder = one.folder(&PAIRS);
                folder.write(name, files::text(name, &[&PAIRS[..], &PAIRS[..4]].concat()));
                folder
                    .run(one.line)
                    .refused(&[" 7", " 11"])
                    .map_err(|error| format!("{name}: {error}"))?;
            }
            Ok(())
        },
    );
}

#[test]
fn an_empty_line_keeps_its_place_and_training_reports_it() {
    for_each_use(reads_text, |one| {
        let folder = one.folder(&with(&[("", ""), ("", "the house")]));
        let run = folder.run(one.line).succeeded()?;
        let is_reported =
            run.stderr.lines().any(|line| line.contains("skipped") && line.contains("empty"));
        require!(is_reported || !one.trains, "{run:?}");
        if matches!(one.output, Output::Lines | Output::Stream) && !one.line.contains("--tokens") {
            let mut lines: Vec<_> = run.stdout.lines().collect();
            lines.drain(2..4.min(lines.len()));
            require!(one.folder(&PAIRS).result(one.line)?.0.lines().eq(lines), "{run:?}");
        }
        Ok(())
    });
}

/// Words must come out as they went in, and numbers must be those that any other words give.
#[test]
fn words_that_look_like_markup_are_ordinary_text() {
    const AWKWARD: &str = "<s> </s> <unk> [X] | ||| &amp; <url1>";
    const PLAIN: &str = "qa qb qc qd qe qf qg qh";
    for_each_use(reads_text, |one| {
        let shown = |words| {
            let (folder, pairs) =
                (one.folder(&with(&[(words, words); 3])), with(&[(words, words)]));
            let mut run = folder.run(one.line).succeeded()?;
            for line in one.then {
                folder.add_texts(line.split(' ').chain(["a.arpa"]), &pairs);
                run = folder.run(line).succeeded()?;
            }
            Ok::<_, String>(if run.stdout.is_empty() { run.stderr } else { run.stdout })
        };
        // Raw text may get other spaces and capitals, and a token comes with its normal form.
        let squeezed = |text: &str| {
            let words = text.lines().flat_map(|line| line.rsplit('\t').next().unwrap().split(' '));
            words.map(|word| mynah_vocab::unescape(word).trim().to_lowercase()).collect::<String>()
        };
        let (awkward, plain) = (shown(AWKWARD)?, shown(PLAIN)?);
        // Detokenising undoes Moses' escapes.
        let expected =
            AWKWARD.replace("&amp;", if one.line.contains("--detokenize") { "&" } else { "&amp;" });
        match squeezed(&plain).contains(&squeezed(PLAIN)) {
            true => require!(squeezed(&awkward).contains(&squeezed(&expected)), "{awkward}"),
            false => require!(awkward == plain && !plain.is_empty(), "{awkward}, not {plain}"),
        }
        Ok(())
    });
}

#[test]
fn a_huge_line_or_word_is_handled_or_refused_with_the_limit() {
    let (de, en, word) =
        (["ein haus"; 5000].join(" "), ["a house"; 5000].join(" "), "a".repeat(1 << 20));
    for_each_use(reads_text, |one| {
        for pair in [(&*de, &*en), (&*word, &*word)] {
            let run = one.folder(&with(&[pair])).run(one.line);
            if !run.is_success() {
                require!(pair.0 == word, "10,000 words: {:?} {:.300}", run.status, run.stderr);
                run.refused(&["the limit of", "--max-line-bytes"])?;
            }
            let has_lines = matches!(one.output, Output::Lines | Output::Stream)
                && !one.line.contains("--tokens");
            require!(!has_lines || run.stdout.lines().count() == PAIRS.len() + 1, "lines are lost");
        }
        Ok(())
    });
}

/// Ways to spoil a model file or a manifest, each with what the message must say.
fn spoiled(folder: &Folder, name: &Path) -> Vec<(Vec<u8>, &'static str)> {
    let bytes = fs::read(folder.path(name)).unwrap();
    if let Ok(manifest) = str::from_utf8(&bytes) {
        return vec![
            (manifest[..manifest.find(".mynah").unwrap()].into(), "TOML"),
            ("my notes".into(), "TOML"),
            (manifest.replace("format = ", "format = 9").into(), "upgrade"),
        ];
    }
    let (kind, later) = (ModelFile::open(folder.path(name)).unwrap().kind(), Folder::new());
    let kind = ModelKind { name: kind.leak(), version: 99 };
    ModelWriter::create(later.path("model"), kind).and_then(ModelWriter::finish).unwrap();
    let mut damaged = bytes.clone();
    damaged[64] ^= 1;
    vec![
        (bytes[..bytes.len() / 2].into(), "truncated"),
        ("my notes\n".into(), "mynah model"),
        (fs::read(later.path("model")).unwrap(), "upgrade"),
        (damaged, "damaged"),
    ]
}

#[test]
fn a_model_that_is_truncated_foreign_newer_or_damaged_is_named_with_the_cause() {
    for_each_use(
        |one| one.models().next().is_some(),
        |one| {
            let folder = one.folder(&PAIRS);
            for (name, sound) in one.models().flat_map(|model| folder.files(model)) {
                for (bytes, cause) in spoiled(&folder, &name) {
                    folder.write(&name, bytes);
                    folder
                        .run(one.line)
                        .refused(&[name.file_name().unwrap().to_str().unwrap(), cause])?;
                }
                folder.write(&name, sound);
            }
            Ok(())
        },
    );
}

/// Past a limit on the size of files, a write fails as on a full disk if the signal is ignored, and
/// otherwise kills the command in that very write.
#[test]
fn a_kill_or_a_full_disk_while_writing_leaves_the_previous_result() {
    for_each_use(writes, |one| {
        let folder = one.folder(&PAIRS);
        folder.run(one.line).succeeded()?;
        folder.add_texts(one.words(), &with(&[("ein grünes buch", "a green book")]));
        let before = folder.files("");
        // Tuning links to the files of its system, and writes only the others.
        let system = folder.files("system");
        let written =
            folder.files("out").into_values().filter(|new| system.values().all(|old| old != new));
        let largest = written.map(|bytes| bytes.len()).max().unwrap();
        // An experiment keeps the steps that it has finished.
        let now = || {
            let mut files = folder.files("");
            files.retain(|path, _| before.contains_key(path) || !path.starts_with("out/steps"));
            files
        };
        for blocks in [0, (largest - 1) / 1024] {
            let limited = |signal: &str| {
                Run::of(&mut folder.command(
                    &format!("ulimit -c 0; ulimit -f {blocks}; trap '{signal}' XFSZ;"),
                    one.line,
                ))
            };
            let killed = limited("-");
            let after = now();
            require!(killed.status.is_none(), "{blocks} blocks: {killed:?}");
            require!(
                before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)),
                "a kill changed a file"
            );
            // This run also clears away what the killed one left.
            limited("").refused(&["File too large"])?;
            require!(now() == before, "{:?}, not {:?}", now().keys(), before.keys());
        }
        Ok(())
    });
}

#[test]
fn moses_tables_are_replaced_together_or_not_at_all() {
    let line = "mynah-phrases --source a.f --target a.e --links a.links --moses --out out";
    let (folder, words) = (Folder::new(), Vec::from_iter((0..200).map(|word| word.to_string())));
    let pairs: Vec<_> = words.iter().flat_map(|word| [(&**word, &**word); 2]).collect();
    folder.add_texts(line.split(' '), &pairs);
    assert!(folder.run(line).is_success());
    let before = folder.files("out");
    let [first, second] =
        ["out/phrase-table", "out/reordering-table"].map(|name| before[Path::new(name)].len());
    assert!(first + 1024 < second, "only the second must pass the limit");

    folder.add_texts(line.split(' '), &pairs[2..]);
    let limit = format!("ulimit -f {}; trap '' XFSZ;", first.div_ceil(512));
    Run::of(&mut folder.command(&limit, line)).refused(&["File too large"]).unwrap();
    assert!(folder.files("out") == before);
}

#[test]
fn an_output_path_that_holds_something_else_is_refused() {
    for_each_use(writes, |one| {
        let out = one.out().unwrap();
        for name in
            [out.to_owned(), format!("{out}/phrase-table"), format!("{out}/reordering-table")]
        {
            let folder = one.folder(&PAIRS);
            folder.write(&name, "my notes\n");
            let before = folder.files("");
            folder.run(one.line).refused(&[out, "already holds something"])?;
            require!(folder.files("") == before, "{name}");
        }
        Ok(())
    });
}

#[test]
fn a_closed_output_is_a_quiet_exit() {
    for_each_use(
        |_| true,
        |one| {
            let (folder, (reader, writer)) = (one.folder(&PAIRS), std::io::pipe().unwrap());
            drop(reader);
            let run = Run::of(folder.command("", one.line).stdout(writer)).succeeded()?;
            require!(!run.stderr.contains("error") && !run.stderr.contains("pipe"), "{run:?}");
            Ok(())
        },
    );
}
