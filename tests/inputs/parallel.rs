//! Mistakes with training text, which must not replace a good model.

use std::fs;

use crate::{
    files::{self, Pair},
    run::Folder,
};

fn sample() -> Vec<Pair<'static>> {
    let lines = include_str!("../../examples/sample/train.tsv").lines();
    lines.map(|line| line.split_once('\t').unwrap()).take(600).collect()
}

fn tokenized(text: &str) -> String {
    [".", ",", "?", "!"]
        .iter()
        .fold(text.into(), |text, mark| text.replace(mark, &format!(" {mark}")))
}

/// Writes the texts of `line` from pairs, as tokens where it needs those.
fn write(folder: &Folder, line: &str, pairs: &[Pair<'_>]) {
    let tokens: Vec<_> = pairs.iter().map(|pair| [pair.0, pair.1].map(tokenized)).collect();
    let tokens: Vec<_> = tokens.iter().map(|[de, en]| (&**de, &**en)).collect();
    let is_raw = line.starts_with("mynah-train") && !line.contains("--tokenized");
    folder.add_texts(
        line.split(' ').filter(|word| word.starts_with("a.")),
        if is_raw { pairs } else { &tokens },
    );
}

const TRAINERS: [&str; 7] = [
    "mynah-train --source a.de --target a.en --out out",
    "mynah-train --input a.tmx --out out",
    "mynah-train --input b.tabs --in-domain a.tabs --out out",
    "mynah-train --tokenized --input a.pairs --links a.links --out out",
    "mynah-phrases --source a.f --target a.e --links a.links --out out",
    "mynah-align --input a.tabs --save out",
    "mynah-align --input a.pairs --model model --train-further --save out",
];

#[test]
fn shuffled_or_slipped_text_is_refused_with_its_line() {
    let mut pairs = sample();
    // Training skips these, and must still count their lines.
    pairs[20..70].fill(("", ""));
    let paired = |target: fn(usize) -> usize| {
        Vec::from_iter((0..599).map(|n| (pairs[n].0, pairs[target(n)].1)))
    };
    for line in TRAINERS {
        let folder = Folder::new();
        folder.write("b.tabs", files::text("b.tabs", &sample()));
        folder.run("mynah-align --input b.tabs --save model").succeeded().unwrap();
        write(&folder, line, &pairs);
        folder.run(line).succeeded().unwrap();
        let good = folder.files("out");
        let unit = if line.contains("tmx") { "translation unit" } else { "line" };
        for (text, place, cause) in [
            (paired(|n| n * 277 % 599), 1, "shuffled"),
            (paired(|n| n + 1), 1, "earlier"),
            (paired(|n| n - usize::from(n >= 300)), 301, "later"),
        ] {
            write(&folder, line, &text);
            let parts = ["a.", &format!("from about {unit} {place} on"), cause, "--unchecked"];
            folder.run(line).refused(&parts).unwrap_or_else(|error| panic!("{line}: {error}"));
            assert!(folder.files("out") == good, "{line}");
        }
        folder.run(&format!("{line} --unchecked")).succeeded().unwrap();
    }
}

#[test]
fn wrong_pairs_are_left_out_and_counted() {
    let (folder, line, mut pairs) = (Folder::new(), TRAINERS[0], sample());
    let tables = |pairs: &[Pair<'_>], option: &str| {
        write(&folder, line, pairs);
        let messages = folder.run(&format!("{line}{option}")).succeeded().unwrap().stderr;
        (folder.files("out/phrases").into_values().next().unwrap(), messages)
    };
    assert!(tables(&pairs, "") == tables(&pairs, " --unchecked"));

    (2..600).step_by(5).for_each(|n| pairs[n].1 = pairs[(n + 301) % 600].1);
    let (filtered, messages) = tables(&pairs, "");
    let count = messages.split("left out ").nth(1).and_then(|rest| rest.split(' ').next());
    assert!((75..130).contains(&count.unwrap().parse::<usize>().unwrap()), "{messages}");
    assert!(messages.contains("of 600 pairs"), "{messages}");
    assert!(filtered.len() < tables(&pairs, " --unchecked").0.len());
}

#[test]
fn one_file_in_any_form_trains_the_system_of_two() {
    let (folder, pairs) = (Folder::new(), &sample()[..60]);
    let trained = |text: &str| {
        folder.add_texts(text.split(' '), pairs);
        folder.run(&format!("mynah-train {text} --out out")).succeeded().unwrap();
        folder.files("out")
    };
    let expected = trained("--source a.de --target a.en");
    assert!(
        ["a.tabs", "a.pairs", "a.tmx"]
            .iter()
            .all(|name| trained(&format!("-i {name}")) == expected)
    );
}

#[test]
fn a_file_of_pairs_as_one_side_is_refused() {
    let folder = Folder::new();
    folder.add_texts("a.de a.en a.links a.tabs a.pairs a.tmx".split(' '), &sample()[..30]);
    for name in ["a.tabs", "a.pairs", "a.tmx"] {
        for line in [
            "mynah-train --source FILE --target a.en --out out",
            "mynah-train --source a.de --target a.en --in-domain a.de FILE --out out",
            "mynah-train --input a.tabs --lm-text FILE --out out",
            "mynah-train --input a.tabs --tune-source FILE --tune-target a.en --out out",
            "mynah-align --source FILE --target FILE",
            "mynah-phrases --source a.de --target FILE --links a.links --out out",
        ] {
            folder.run(&line.replace("FILE", name)).refused(&[name, "--input"]).unwrap();
        }
    }
}

#[test]
fn text_for_the_wrong_place_is_refused_in_any_language() {
    let (folder, pairs) = (Folder::new(), sample());
    for (name, part) in [("a", &pairs[..500]), ("b", &pairs[500..])] {
        for (raw, tokens) in [("de", "f"), ("en", "e")] {
            let text = files::text(&format!("{name}.{raw}"), part);
            folder.write(format!("{name}.{tokens}"), tokenized(&text));
            folder.write(format!("{name}.{raw}"), text);
        }
    }
    let raw = "--source a.de --target a.en --source-lang xx --target-lang yy";
    let tokens = "--source a.f --target a.e --tokenized";
    for (text, more, parts) in [
        (raw, "--in-domain b.en b.de", ["b.en and b.de", "swapped"]),
        (tokens, "--in-domain b.e b.f", ["b.e and b.f", "swapped"]),
        (raw, "--lm-text b.de", ["b.de", "source language"]),
        (tokens, "--lm-text b.e b.f", ["b.f", "source language"]),
    ] {
        folder.run(&format!("mynah-train {text} {more} --out out")).refused(&parts).unwrap();
    }
    for (text, more, names) in [
        (raw, "--tokenized", &["a.de and a.en"][..]),
        (tokens, "--in-domain b.de b.en --lm-text b.e a.en", &["b.de and b.en", "a.en"]),
    ] {
        let run = folder.run(&format!("mynah-train {text} {more} --out out")).succeeded().unwrap();
        let named = run.stderr.lines().filter_map(|line| line.split_once(": the text is not tok"));
        assert!(named.map(|line| line.0).eq(names.iter().copied()), "{}", run.stderr);
    }
    let right = format!("mynah-train {raw} --in-domain b.de b.en --lm-text b.en --out out");
    folder.run(&right).succeeded().unwrap();
}

#[test]
fn a_corpus_that_is_not_german_is_not_saved_as_german() {
    let (folder, pairs) = (Folder::new(), sample());
    folder.write(
        "a.xx",
        files::text("a.de", &pairs).to_lowercase().replace(['e', 'i', 'u', 'a'], "o"),
    );
    folder.write("a.en", files::text("a.en", &pairs));
    let run = folder.run("mynah-train --source a.xx --target a.en --out out").succeeded().unwrap();
    let manifest = fs::read_to_string(folder.path("out/system.toml")).unwrap();
    assert!(run.stderr.contains("--source-lang") && manifest.contains("\"und\""), "{manifest}");
}
