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
