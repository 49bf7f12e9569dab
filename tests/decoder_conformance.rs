//! The imported reference system against Moses2's n-best lists.

mod shared;

use std::{collections::BTreeMap, path::Path};

use shared::{command, output_of, outside, outside_lines};

struct Entry {
    sentence: usize,
    text: String,
    values: BTreeMap<String, Vec<f32>>,
    score: f32,
}

fn parse(line: &str) -> Entry {
    let fields: Vec<_> = line.split("|||").map(str::trim).collect();
    let (mut values, mut name) = (BTreeMap::<_, Vec<_>>::new(), "");
    for field in fields[2].split(' ') {
        match field.parse() {
            Ok(value) => values.entry(name.to_owned()).or_default().push(value),
            Err(_) => name = field,
        }
    }
    Entry {
        sentence: fields[0].parse().unwrap(),
        text: fields[1].to_owned(),
        values,
        score: fields[3].parse().unwrap(),
    }
}

/// Moses2 prints six significant digits.
fn is_close(ours: f32, theirs: f32) -> bool {
    (ours - theirs).abs() <= 1e-4 + 1e-5 * theirs.abs()
}

fn compare(system: &Path, list: &str, options: &[&str]) {
    let mut translate = command("mynah-translate");
    translate.arg("--system").arg(system).args(["--tokenized", "--nbest", "30"]).args(options);
    let ours = output_of(translate.pipe_stdin(outside("reference/input.de")).unwrap());
    let ours: Vec<_> = ours.lines().map(parse).collect();
    let theirs: Vec<_> = outside_lines(list).iter().map(|line| parse(line)).collect();

    let best = |entries: &[Entry], sentence| {
        entries.iter().find(|entry| entry.sentence == sentence).unwrap().score
    };
    let is_as_good = |&sentence: &usize| {
        best(&ours, sentence) > best(&theirs, sentence)
            || is_close(best(&ours, sentence), best(&theirs, sentence))
    };
    assert!((0..100).filter(is_as_good).count() >= 99);

    // The same words with the same total are the same derivation.
    let mut compared = 0;
    for expected in &theirs {
        let is_same = |entry: &&Entry| {
            (entry.sentence, &entry.text) == (expected.sentence, &expected.text)
                && is_close(entry.score, expected.score)
        };
        let Some(entry) = ours.iter().find(is_same) else { continue };
        assert!(entry.values.keys().eq(expected.values.keys()));
        let mut pairs = entry.values.values().flatten().zip(expected.values.values().flatten());
        assert!(
            pairs.all(|(&ours, &theirs)| is_close(ours, theirs)),
            "{}: {:?} against {:?}",
            entry.text,
            entry.values,
            expected.values
        );
        compared += 1;
    }
    assert!(
        compared * 100 >= theirs.len() * 99,
        "only {compared} of {} entries were found",
        theirs.len()
    );
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn the_imported_system_scores_as_moses2_does() {
    let system = tempfile::tempdir().unwrap();
    output_of(
        command("mynah-import").arg(outside("reference/moses.ini")).arg("--out").arg(system.path()),
    );
    compare(system.path(), "reference/nbest.txt.gz", &[]);
    compare(system.path(), "reference/nbest-monotone.txt.gz", &["--distortion-limit", "0"]);
}
