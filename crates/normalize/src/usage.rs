//! Word vectors from noisy text: words that are used alike, such as `u` and `you`, lie close.
//!
//! They are the leading singular vectors of the positive mutual information between words and their
//! frequent neighbours, found by subspace iteration.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Corpus, Rows, Shared, WordId};
use rayon::prelude::*;

use crate::lexicon::Lexicon;

const DIMENSIONS: usize = 64;
/// How many of the most frequent words count as neighbours, on each side.
const NEIGHBOURS: usize = 2048;
const MIN_COUNT: u64 = 3;
const ITERATIONS: usize = 3;

type Vector = [f32; DIMENSIONS];

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// For each word of the lexicon, its place among the vectors plus one, or 0.
    places: Shared<u32>,
    /// Of length 127.
    vectors: Shared<[i8; DIMENSIONS]>,
}

impl Usage {
    pub(crate) fn learn(text: &Corpus, lexicon: &Lexicon) -> Self {
        let counts = text.counts();
        let words = WordId::RESERVED
            + counts[WordId::RESERVED..].partition_point(|&count| count >= MIN_COUNT);
        let matrix = association(text, words);
        let project = |basis: &[Vector]| -> Vec<Vector> {
            let row = |word: usize| {
                matrix[word].iter().fold([0.0; DIMENSIONS], |sum, &(column, value)| {
                    added(sum, &basis[column as usize], value)
                })
            };
            (0..words).into_par_iter().map(row).collect()
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut basis: Vec<Vector> =
            (0..2 * NEIGHBOURS).map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect();
        for _ in 0..ITERATIONS {
            let vectors = project(&basis);
            basis.fill([0.0; DIMENSIONS]);
            for (row, vector) in matrix.iter().zip(&vectors) {
                row.iter().for_each(|&(column, value)| {
                    basis[column as usize] = added(basis[column as usize], vector, value)
                });
            }
            orthonormalise(&mut basis);
        }
        let quantised = |mut vector: Vector| {
            // The first direction only tells frequent words from rare ones.
            vector[0] = 0.0;
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-9);
            vector.map(|value| (127.0 * value / length).round() as i8)
        };
        let place = |word: &str| {
            text.vocabulary().id(word).filter(|id| id.index() < words).map_or(0, |id| id.get() + 1)
        };
        let places = std::iter::repeat_n(0, WordId::RESERVED)
            .chain(lexicon.iter().map(|(_, word, _)| place(word)));
        Self {
            places: places.collect::<Vec<_>>().into(),
            vectors: project(&basis).into_iter().map(quantised).collect::<Vec<_>>().into(),
        }
    }

    fn vector(&self, word: WordId) -> Option<&[i8; DIMENSIONS]> {
        self.vectors.get((*self.places.get(word.index())? as usize).checked_sub(1)?)
    }

    /// The cosine, or 0 if a word is too rare to have a vector.
    pub(crate) fn likeness(&self, first: WordId, second: WordId) -> f32 {
        let Some((first, second)) = self.vector(first).zip(self.vector(second)) else { return 0.0 };
        first.iter().zip(second).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
            / (127.0 * 127.0)
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        Ok(Self { places: file.array("usage.places")?, vectors: file.array("usage.vectors")? })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("usage.places", &self.places)?;
        file.array("usage.vectors", &self.vectors)
    }
}

fn added(sum: Vector, vector: &Vector, factor: f32) -> Vector {
    std::array::from_fn(|at| sum[at] + factor * vector[at])
}

/// For each of the first `words` words, its neighbours and their positive mutual information.
fn association(text: &Corpus, words: usize) -> Rows<(u32, f32)> {
    let mut pairs = Vec::new();
    for sentence in text.sentences().iter() {
        for (at, word) in sentence.iter().enumerate().filter(|(_, word)| word.index() < words) {
            let sides = [at.wrapping_sub(1), at + 1]
                .map(|at| sentence.get(at).map_or(0, |word| word.index()));
            let columns =
                sides.into_iter().zip([0, NEIGHBOURS]).filter(|&(near, _)| near < NEIGHBOURS);
            pairs.extend(
                columns.map(|(near, side)| (word.index() * 2 * NEIGHBOURS + side + near) as u64),
            );
        }
    }
    pairs.par_sort_unstable();
    let split = |pair: u64| (pair as usize / (2 * NEIGHBOURS), pair as usize % (2 * NEIGHBOURS));
    let mut columns = vec![0.0f64; 2 * NEIGHBOURS];
    pairs.iter().for_each(|&pair| columns[split(pair).1] += 1.0);
    columns.iter_mut().for_each(|count| *count = count.powf(0.75));
    let (total, mut rest) = (columns.iter().sum::<f64>(), &pairs[..]);
    let row = |word: usize| {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|&pair| split(pair).0 == word));
        let cells = own.chunk_by(|a, b| a == b).map(|same| {
            let column = split(same[0]).1;
            (
                column as u32,
                (same.len() as f64 / own.len() as f64 * total / columns[column]).ln() as f32,
            )
        });
        cells.filter(|&(_, value)| value > 0.0).collect::<Vec<_>>()
    };
    (0..words).map(row).collect()
}

/// Makes the columns orthogonal and of length 1, by modified Gram-Schmidt.
fn orthonormalise(rows: &mut [Vector]) {
    for column in 0..DIMENSIONS {
        let products = rows.iter().fold([0.0; DIMENSIONS], |sum, row| added(sum, row, row[column]));
        let square = products[column].max(1e-12);
        for row in rows.iter_mut() {
            let share = row[column] / square;
            (column + 1..DIMENSIONS).for_each(|later| row[later] -= share * products[later]);
            row[column] /= square.sqrt();
        }
    }
}
