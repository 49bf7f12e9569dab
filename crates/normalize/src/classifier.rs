//! Logistic regression over sparse features: the learner of tags, punctuation and case.

use std::ops::Range;

use hashbrown::HashMap;
use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Rows, Shared, prefetch};
use smallvec::{SmallVec, smallvec};

use crate::postings::{Key, Postings, read_text};

const EPOCHS: usize = 12;
const STEP: f32 = 0.15;
/// The share of features that each update leaves out, so that the general ones learn too.
const DROPOUT: f32 = 0.3;
/// A stored weight counts in steps of this size.
const UNIT: f32 = 1.0 / 2048.0;
/// A feature is left out if none of its weights is larger.
const NEGLIGIBLE: f32 = 0.07;
pub(crate) const MAX_LABELS: usize = 256;

pub(crate) type Scores = SmallVec<[f32; 32]>;

#[derive(Clone, Debug)]
pub(crate) struct Classifier {
    labels: usize,
    rows: Postings,
    weights: Shared<i16>,
}

#[derive(Default)]
pub(crate) struct Examples {
    rows: HashMap<Key, u32>,
    features: Rows<u32>,
    labels: Vec<usize>,
}

impl Examples {
    pub(crate) fn push(&mut self, features: &[Key], label: usize) {
        self.features.push(features.iter().map(|&key| {
            let next = self.rows.len() as u32;
            *self.rows.entry(key).or_insert(next)
        }));
        self.labels.push(label);
    }

    /// Trains by AdaGrad, in a seeded order.
    pub(crate) fn train(self, labels: usize) -> Classifier {
        let mut weights = vec![0.0f32; self.rows.len() * labels];
        let mut squares = vec![0.05f32; weights.len()];
        let mut order: Vec<_> = (0..self.labels.len()).collect();
        let (mut random, mut kept) = (fastrand::Rng::with_seed(1), Vec::new());
        for _ in 0..EPOCHS {
            random.shuffle(&mut order);
            for &example in &order {
                // Writing every row and keeping some spares a branch that no processor can predict.
                kept.resize(self.features[example].len(), 0..0);
                let mut len = 0;
                for &row in &self.features[example] {
                    kept[len] = row as usize * labels..(row as usize + 1) * labels;
                    len += usize::from(random.f32() >= DROPOUT);
                }
                kept.truncate(len);
                let mut errors = sum(labels, kept.iter().map(|row| &weights[row.clone()]));
                softmax(&mut errors);
                errors[self.labels[example]] -= 1.0;
                update(&mut weights, &mut squares, &kept, &errors);
            }
        }
        weights.iter_mut().for_each(|weight| *weight *= 1.0 - DROPOUT);
        let of_row = |row: u32| &weights[row as usize * labels..][..labels];
        let mut rows: Vec<_> = self.rows.into_iter().collect();
        rows.retain(|&(_, row)| of_row(row).iter().any(|weight| weight.abs() > NEGLIGIBLE));
        rows.sort_unstable();
        let weights = quantised(rows.iter().flat_map(|&(_, row)| of_row(row)));
        rows.iter_mut().zip(0..).for_each(|((_, row), place)| *row = place);
        Classifier { labels, rows: Postings::new(rows.iter()), weights }
    }
}

fn quantised<'a>(weights: impl Iterator<Item = &'a f32>) -> Shared<i16> {
    weights.map(|weight| (weight / UNIT).round() as i16).collect::<Vec<_>>().into()
}

#[multiversion(targets("x86_64+avx2"))]
fn update(weights: &mut [f32], squares: &mut [f32], rows: &[Range<usize>], errors: &[f32]) {
    for row in rows {
        let cells = weights[row.clone()].iter_mut().zip(&mut squares[row.clone()]);
        for ((weight, square), error) in cells.zip(errors) {
            *square += error * error;
            *weight -= STEP * error / square.sqrt();
        }
    }
}

impl Classifier {
    /// The log odds of each label.
    pub(crate) fn scores(&self, features: &[Key]) -> Scores {
        // Each pass is over all features, so that their cache misses overlap.
        features.iter().for_each(|&key| self.rows.prefetch(key));
        let buckets: SmallVec<[_; 64]> = features.iter().map(|&key| self.rows.get(key)).collect();
        let weights = |row| {
            let weights = self.weights.get(row as usize * self.labels..)?.get(..self.labels)?;
            prefetch(weights, 0);
            Some(weights)
        };
        let rows: SmallVec<[_; 64]> =
            buckets.into_iter().filter_map(|mut rows| weights(rows.next()?)).collect();
        let mut scores = sum(self.labels, rows.into_iter());
        scores.iter_mut().for_each(|score| *score *= UNIT);
        scores
    }

    pub(crate) fn best(&self, features: &[Key]) -> usize {
        highest(&self.scores(features))
    }

    /// The classifier of this name, if the file has it.
    pub(crate) fn read(file: &ModelFile, name: &str, labels: usize) -> Result<Option<Self>, Error> {
        let section = format!("{name}.weights");
        let read = || {
            let weights = match file.version() {
                ..=2 => quantised(file.array(&section)?.iter()),
                _ => file.array(&section)?,
            };
            Ok(Self { labels, rows: Postings::read(file, name)?, weights })
        };
        file.has(&section).then(read).transpose()
    }

    pub(crate) fn write(&self, file: &mut ModelWriter, name: &str) -> Result<(), Error> {
        self.rows.write(file, name)?;
        file.array(&format!("{name}.weights"), &self.weights)
    }
}

/// A classifier whose labels have names.
#[derive(Clone, Debug)]
pub(crate) struct Tagger {
    pub(crate) tags: Vec<String>,
    pub(crate) classifier: Classifier,
}

impl Tagger {
    pub(crate) fn read(file: &ModelFile) -> Result<Option<Self>, Error> {
        if !file.has("tagger.tags") {
            return Ok(None);
        }
        let tags: Vec<_> = read_text(file, "tagger.tags")?.split('\n').map(str::to_owned).collect();
        Ok(Classifier::read(file, "tagger", tags.len())?
            .map(|classifier| Self { tags, classifier }))
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("tagger.tags", self.tags.join("\n").as_bytes())?;
        self.classifier.write(file, "tagger")
    }
}

fn sum<'a, W: Copy + Into<f32> + 'a>(labels: usize, rows: impl Iterator<Item = &'a [W]>) -> Scores {
    let mut scores: Scores = smallvec![0.0; labels];
    rows.for_each(|row| {
        scores.iter_mut().zip(row).for_each(|(score, &weight)| *score += weight.into())
    });
    scores
}

/// The place of the first of the highest scores.
pub(crate) fn highest(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, at| if scores[at] > scores[best] { at } else { best })
}

pub(crate) fn softmax(scores: &mut [f32]) {
    let top = scores[highest(scores)];
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
