//! The measures of normalisation, for its benchmark and its tests.

use std::{ffi::OsString, path::Path};

fn columns(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|line| line.split_once('\t'))
}

/// The number of tokens whose second column differs between two tables of the same tokens.
fn errors(gold: &str, found: &str) -> f64 {
    assert!(
        columns(gold).map(|row| row.0).eq(columns(found).map(|row| row.0)),
        "the tokens differ"
    );
    columns(gold).zip(columns(found)).filter(|(gold, found)| gold != found).count() as f64
}

/// The percentage of the unchanged input's wrong tokens that is gone, net of new errors.
pub fn error_reduction(gold: &str, found: &str) -> f64 {
    100.0
        - 100.0 * errors(gold, found)
            / columns(gold).filter(|(token, form)| token != form).count() as f64
}

/// The percentage of tokens with the right tag.
pub fn accuracy(gold: &str, found: &str) -> f64 {
    100.0 - 100.0 * errors(gold, found) / columns(gold).count() as f64
}

/// The edit distance in words between two texts, line by line, as a percentage of the first's words.
pub fn changed_words(original: &str, changed: &str) -> f64 {
    assert_eq!(original.lines().count(), changed.lines().count());
    let distance = |(first, second): (&str, &str)| {
        let mut row: Vec<_> = (0..=second.split_whitespace().count()).collect();
        for word in first.split_whitespace() {
            let mut diagonal = row[0];
            row[0] += 1;
            for (at, other) in second.split_whitespace().enumerate() {
                let best =
                    (diagonal + usize::from(word != other)).min(row[at].min(row[at + 1]) + 1);
                diagonal = std::mem::replace(&mut row[at + 1], best);
            }
        }
        row[row.len() - 1]
    };
    let edits: usize = original.lines().zip(changed.lines()).map(distance).sum();
    100.0 * edits as f64 / original.split_whitespace().count() as f64
}

/// The words of a line, in lower case and with straight apostrophes.
fn words(line: &str) -> Vec<String> {
    let line = line.to_lowercase().replace('’', "'");
    let parts = line.split(|c: char| !c.is_alphanumeric() && c != '\'');
    parts.map(|word| word.trim_matches('\'').to_owned()).filter(|word| !word.is_empty()).collect()
}

/// For each word that a longest common subsequence does not keep, the words that stand in its gap.
fn replacements<'a>(old: &[String], new: &'a [String]) -> Vec<Option<&'a [String]>> {
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        let skipping = common[i + 1][j].max(common[i][j + 1]);
        common[i][j] = if old[i] == new[j] { common[i + 1][j + 1] + 1 } else { skipping };
    }
    let (mut found, mut gap, mut i, mut j) = (Vec::new(), 0, 0, 0);
    while i < old.len() && j < new.len() {
        if old[i] == new[j] {
            found.resize(i, Some(&new[gap..j]));
            found.push(None);
            (i, j, gap) = (i + 1, j + 1, j + 1);
        } else if common[i + 1][j] >= common[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    found.resize(old.len(), Some(&new[gap..]));
    found
}

/// How many raw words a system mends as the standard text does, and how many it changes or removes
/// though that text leaves them alone. Case and punctuation do not count.
pub fn mended_and_harmed(raw: &str, standard: &str, found: &str) -> [usize; 2] {
    let mut counts = [0; 2];
    for ((raw, standard), found) in raw.lines().zip(standard.lines()).zip(found.lines()) {
        let [raw, standard, found] = [raw, standard, found].map(words);
        for pair in replacements(&raw, &standard).into_iter().zip(replacements(&raw, &found)) {
            match pair {
                (None, Some(_)) => counts[1] += 1,
                (Some(right), Some([])) => counts[0] += usize::from(right.is_empty()),
                (Some(right), Some(ours)) => {
                    counts[0] += usize::from(right.windows(ours.len()).any(|part| part == ours))
                }
                (_, None) => {}
            }
        }
    }
    counts
}

/// The arguments that train the model of `en` or `de` on the corpora under `data`.
pub fn training(language: &str, data: &Path, out: &Path) -> Vec<OsString> {
    let files = match language {
        "en" => {
            "--lexnorm normalize/lexnorm-en.train.tsv.gz --pairs normalize/sms.train.raw normalize/sms.train.std \
                 --standard normalize/standard.en.gz --noisy tweets/mono.en.gz --pos normalize/pos/train.tsv"
        }
        _ => {
            "--lexnorm normalize/lexnorm-de.train.tsv --standard de-en/train.de.gz --noisy tweets/mono.de.gz"
        }
    };
    let files = files
        .split(' ')
        .map(|word| if word.starts_with("--") { word.into() } else { data.join(word).into() });
    ["train", "--lang", language, "--out"]
        .map(OsString::from)
        .into_iter()
        .chain([out.into()])
        .chain(files)
        .collect()
}
