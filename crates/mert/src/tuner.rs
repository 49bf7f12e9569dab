//! Choosing the next weights from the lists so far.

use fastrand::Rng;
use mynah_vocab::{Candidate, Metric};

use crate::{
    Error, Options, Strategy,
    halves::{self, Half},
    pool::Pool,
    search::Search,
    smooth::Expectation,
    space::Space,
};

/// The halves over which the expected score is averaged.
const HALVES: usize = 64;
/// What turning the weights by a right angle costs, in standard errors of the score. Lists tell
/// little about weights far from those that made them, so a free step overshoots.
const DAMPING: f64 = 6.0;

/// What lasts from one iteration to the next.
pub(crate) struct Tuner<'a> {
    pub(crate) pool: Pool<'a>,
    space: Space,
    /// The same for every seed, so that all seeds take the same path until Och's search begins.
    halves: Vec<Half>,
    options: &'a Options,
    random: Rng,
}

impl<'a> Tuner<'a> {
    pub(crate) fn new(
        initial: &[f32],
        metric: &'a dyn Metric,
        options: &'a Options,
    ) -> Result<Self, Error> {
        if let Some(at) = initial.iter().position(|weight| !weight.is_finite()) {
            return Err(Error::Weight(at));
        }
        let (pool, space) = (Pool::new(metric, initial.len())?, Space::new(initial));
        let halves = Half::draw(HALVES, pool.lists.len(), &mut Rng::with_seed(0));
        Ok(Self { pool, space, halves, options, random: Rng::with_seed(options.seed) })
    }

    /// Merges lists, and returns the score of their first candidates.
    pub(crate) fn add(&mut self, lists: &[Vec<Candidate>]) -> Result<f64, Error> {
        self.pool.merge(lists)?;
        self.space.observe(lists);
        Ok(self.pool.score_of_first(lists))
    }

    pub(crate) fn standard_error(&self, weights: &[f32]) -> f64 {
        halves::standard_error(self.pool.metric, &self.halves, &self.pool.winners(weights))
    }

    /// The best weights if the lists are all there is.
    pub(crate) fn optimum(&mut self, weights: &[f32]) -> Vec<f32> {
        let start = self.space.point(weights);
        let search = Search { pool: &self.pool, space: &self.space, options: self.options };
        let end = match self.options.strategy {
            _ if start.is_empty() => start,
            Strategy::Classic => search.highest_peak(&start, &mut self.random),
            Strategy::Stable => {
                let peak = Expectation::new(&self.pool, &self.space, &self.halves).peak(&start);
                search.average_of_peaks(&peak, &mut self.random)
            }
        };
        self.space.weights(&end)
    }

    /// The weights to decode with next, and whether they promise no gain beyond noise. `error` is
    /// the standard error under `weights`.
    pub(crate) fn step(&mut self, weights: &[f32], error: f64, is_last: bool) -> (Vec<f32>, bool) {
        let (start, noise) = (self.space.point(weights), self.options.tolerance * error);
        let can_damp = error > 0.0 && start.iter().any(|&coordinate| coordinate != 0.0);
        if self.options.strategy == Strategy::Classic || !can_damp {
            let next = self.optimum(weights);
            let promise = self.pool.score(&next) - self.pool.score(weights);
            return (next, promise <= noise);
        }
        let mut expectation = Expectation::new(&self.pool, &self.space, &self.halves);
        let mut end = expectation.peak_near(&start, DAMPING * error);
        let is_final = expectation.score(&end) - expectation.score(&start) <= noise;
        if is_final || is_last {
            let search = Search { pool: &self.pool, space: &self.space, options: self.options };
            end = search.average_of_peaks(&end, &mut self.random);
        }
        (self.space.weights(&end), is_final)
    }
}
