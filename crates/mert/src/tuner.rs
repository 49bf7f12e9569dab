//! Choosing the next weights from the lists so far.

use fastrand::Rng;
use mynah_vocab::{Candidate, Metric};

use crate::{
    Doubt, Error, Options, Strategy, bagging,
    evidence::{Groups, Scored},
    halves::{self, Half},
    och::Search,
    pool::Pool,
    smooth::Expectation,
    space::Space,
    vector::length,
};

/// The halves over which the expected score is averaged.
const HALVES: usize = 64;
/// What turning the weights by a right angle costs, in standard errors of the score. Lists tell
/// little about weights far from those that made them, so a free step overshoots.
const DAMPING: f64 = 6.0;
/// With this many sentences chance costs little, and a gain is not cross-validated.
const AMPLE_SENTENCES: usize = 400;
const FOLDS: usize = 5;
/// Och's search fits early lists so closely that it promises little, so it takes this many steps.
const MIN_STEPS: usize = 4;

/// What lasts from one iteration to the next.
pub(crate) struct Tuner<'a> {
    pub(crate) pool: Pool<'a>,
    space: Space,
    /// The same for every seed, so that all seeds take the same path until Och's search begins.
    halves: Vec<Half>,
    options: &'a Options,
    random: Rng,
    steps: usize,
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
        Ok(Self { pool, space, halves, options, random: Rng::with_seed(options.seed), steps: 0 })
    }

    /// Merges lists, and returns the summed statistics of their first candidates.
    pub(crate) fn add(&mut self, lists: &[Vec<Candidate>]) -> Result<Vec<f64>, Error> {
        self.pool.merge(lists)?;
        self.space.observe(lists);
        Ok(self.pool.sums_of_first(lists))
    }

    /// `weights` on the scale of the initial ones.
    pub(crate) fn rescaled(&self, weights: &[f32]) -> Vec<f32> {
        self.space.weights(&self.space.point(weights))
    }

    pub(crate) fn standard_error(&self, weights: &[f32]) -> f64 {
        halves::standard_error(self.pool.metric, &self.halves, &self.pool.winners(weights))
    }

    /// Why weights that gain this much on the lists may be no better than `initial` on other text.
    /// `old` has the translations under `initial`.
    pub(crate) fn doubt(
        &self,
        initial: &[f32],
        old: &[impl AsRef<str> + Sync],
        gain: f64,
    ) -> Option<Doubt> {
        let (metric, groups) = (self.pool.metric, Groups::of(old));
        let flaw = Scored::new(metric, old).flaw(old, &groups);
        let is_small = groups.count < AMPLE_SENTENCES;
        flaw.or((gain <= 0.0).then_some(Doubt::NoGain))
            .or_else(|| is_small.then(|| self.cross_validate(initial, &groups))?)
    }

    /// Ranks each fold by weights that were fitted to the others. The fewer sentences, the more a
    /// mistake costs, so the gain must reach a bar that falls evenly with their number, from one
    /// standard error above nothing to one below it.
    fn cross_validate(&self, initial: &[f32], groups: &Groups) -> Option<Doubt> {
        let (start, old) = (self.space.point(initial), self.pool.winners(initial));
        let mut new = old.clone();
        for fold in 0..FOLDS {
            // Neighbours share a topic, so they stay together.
            let (held_out, rest): (Vec<_>, Vec<_>) =
                (0..old.len()).partition(|&at| groups.numbers[at] * FOLDS / groups.count == fold);
            let mut winners = self.pool.winners(&self.space.weights(&self.fit(&rest, &start)));
            held_out.iter().for_each(|&at| new[at] = std::mem::take(&mut winners[at]));
        }
        let [old, new] =
            [old, new].map(|statistics| Scored::from_statistics(self.pool.metric, statistics));
        let (gain, standard_error) =
            (new.score() - old.score(), new.standard_error_against(&old, groups));
        let bar = standard_error * (1.0 - 2.0 * groups.count as f64 / AMPLE_SENTENCES as f64);
        (gain <= bar).then_some(Doubt::Chance { gain, standard_error })
    }

    /// About where tuning on these sentences alone would end.
    fn fit(&self, sentences: &[usize], start: &[f64]) -> Vec<f64> {
        let mut random = Rng::with_seed(0);
        if self.options.strategy == Strategy::Classic {
            let lists = Vec::from_iter(sentences.iter().map(|&at| &self.pool.lists[at]));
            let search = Search { pool: &self.pool, space: &self.space, options: self.options };
            return search.highest_peak(&lists, start, &mut random);
        }
        let mut halves = Half::draw(HALVES / 4, sentences.len(), &mut random);
        for half in &mut halves {
            half.share *= self.pool.lists.len() as f64 / sentences.len() as f64;
            half.sentences.iter_mut().for_each(|at| *at = sentences[*at]);
        }
        let mut expectation = Expectation::new(&self.pool, &self.space, &halves);
        if length(start) > 0.0 {
            expectation.peak_near(start, 0.0)
        } else {
            expectation.peak(start)
        }
    }

    /// The best weights if the lists are all there is.
    pub(crate) fn optimum(&mut self, weights: &[f32]) -> Vec<f32> {
        let start = self.space.point(weights);
        let search = Search { pool: &self.pool, space: &self.space, options: self.options };
        let end = match self.options.strategy {
            _ if start.is_empty() => start,
            Strategy::Classic => {
                search.highest_peak(&Vec::from_iter(&self.pool.lists), &start, &mut self.random)
            }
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
        let is_ample = self.pool.lists.len() >= bagging::MIN_SENTENCES && !start.is_empty();
        self.steps += 1;
        if self.options.strategy == Strategy::Classic && is_ample {
            // Later lists are of weights near a good peak, and random points only fall behind it.
            let first = (self.steps == 1).then(|| self.optimum(weights));
            let start = first.map_or(start, |first| self.space.point(&first));
            let search = Search { pool: &self.pool, space: &self.space, options: self.options };
            let next = self.space.weights(&search.bagged_peak(&start, &mut self.random));
            let promise = self.pool.score(&next) - self.pool.score(weights);
            return (next, promise <= noise && self.steps >= MIN_STEPS);
        } else if self.options.strategy == Strategy::Classic || !can_damp {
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
