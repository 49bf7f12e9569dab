//! Och's search on samples of the sentences, whose peaks are averaged.
//!
//! The score of a whole tuning set has many low peaks. A search stops at the first, and most of what
//! the highest has over the others is chance. Each sample has its own, so their mean keeps moving
//! with what all samples share.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{
    halves::Half,
    och::{Range, Search, random_direction},
    vector::{moved, sum, unit},
};

/// A smaller tuning set is searched whole.
pub(crate) const MIN_SENTENCES: usize = 200;
/// A sample has one in this many sentences.
const PARTS: usize = 4;
/// How often the searches start again from the mean of their peaks.
const GENERATIONS: usize = 6;
/// Within reach, only this many of a sentence's candidates have a chance to win.
const SHORTLIST: usize = 64;
const SCATTER: f64 = 0.15;
const RANGE: Range = Range { reach: 0.3, rounds: 2 };

impl Search<'_> {
    /// Where the mean of the samples' peaks leads from `start`.
    pub(crate) fn bagged_peak(&self, start: &[f64], random: &mut Rng) -> Vec<f64> {
        (0..GENERATIONS).fold(start.to_vec(), |centre, _| self.next_mean(&centre, random))
    }

    fn next_mean(&self, centre: &[f64], random: &mut Rng) -> Vec<f64> {
        let (metric, factors) = (self.pool.metric, self.space.factors(centre));
        let lists = self.pool.shortlists(&factors, SHORTLIST);
        let winners = self.pool.winners(&factors);
        let whole = sum(metric.statistic_count(), &winners);
        let mut order: Vec<_> = (0..lists.len()).collect();
        let mut samples = Vec::new();
        for _ in 0..self.options.restarts.div_ceil(2).max(1) {
            random.shuffle(&mut order);
            let parts = order.chunks_exact(order.len() / PARTS);
            samples.extend(parts.map(|part| (Half::of(part, lists.len()), random.fork())));
        }
        let climb = |(sample, mut random): (Half, Rng)| {
            // Too short an output costs more than too long a one, which a mean of peaks does not see.
            // So the score is also that of a sample that differs from the whole in the opposite way.
            let bias = moved(&sample.sums(&winners), -1.0, &whole);
            let hedged = |sums: &[f64]| {
                let (own, opposite) = (metric.score(sums), metric.score(&moved(sums, -2.0, &bias)));
                if opposite.is_finite() { own.midpoint(opposite) } else { own }
            };
            let start = moved(centre, SCATTER, &random_direction(centre.len(), &mut random));
            let lists = sample.sentences.iter().map(|&at| &lists[at]).collect();
            self.climb(&hedged, lists, &start, RANGE, random).0
        };
        unit(&sum(centre.len(), samples.into_par_iter().map(climb).collect::<Vec<_>>()))
    }
}
