//! Random halves of the tuning set, which show how much of a score is chance.

use fastrand::Rng;
use mynah_vocab::Metric;

use crate::vector::{scaled, sum};

/// Fewer sentences are too few to halve.
pub(crate) const MIN_SENTENCES: usize = 40;

/// The sentences of one half, or all of a small set.
pub(crate) struct Half {
    pub(crate) sentences: Vec<usize>,
    /// What each counts, so that sums are those of a whole tuning set.
    pub(crate) share: f64,
}

impl Half {
    /// Every second half is the rest of the one before, so that all sentences count equally.
    pub(crate) fn draw(count: usize, sentences: usize, random: &mut Rng) -> Vec<Self> {
        let mut order: Vec<_> = (0..sentences).collect();
        let half = |index: usize| {
            if sentences < MIN_SENTENCES {
                Self::of(&order, sentences)
            } else if index.is_multiple_of(2) {
                random.shuffle(&mut order);
                Self::of(&order[..sentences / 2], sentences)
            } else {
                Self::of(&order[sentences / 2..], sentences)
            }
        };
        (0..count).map(half).collect()
    }

    /// Any part of a set of this many sentences.
    pub(crate) fn of(chosen: &[usize], sentences: usize) -> Self {
        let mut chosen = chosen.to_vec();
        chosen.sort_unstable();
        Self { share: sentences as f64 / chosen.len() as f64, sentences: chosen }
    }

    /// Its sums, given the statistics of every sentence.
    pub(crate) fn sums(&self, statistics: &[Vec<f64>]) -> Vec<f64> {
        let own = self.sentences.iter().map(|&sentence| &statistics[sentence]);
        scaled(&sum(statistics[0].len(), own), self.share)
    }
}

/// The standard error of the score of these statistics, or 0 if the set is too small to tell.
///
/// It is the unit of what counts as a gain, whatever the metric's scale.
pub(crate) fn standard_error(metric: &dyn Metric, halves: &[Half], statistics: &[Vec<f64>]) -> f64 {
    let score = |half: &Half| metric.score(&half.sums(statistics));
    let gaps = halves.chunks_exact(2).map(|pair| score(&pair[0]) - score(&pair[1]));
    let variance = gaps.map(|gap| gap * gap).sum::<f64>() / (2 * halves.len()) as f64;
    if variance.is_finite() { variance.sqrt() } else { 0.0 }
}
