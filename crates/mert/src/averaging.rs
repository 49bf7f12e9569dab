//! The polish of the default strategy: short runs of Och's search on halves of the sentences, whose
//! mean depends less on chance than any one of them.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{
    halves::Half,
    och::{Range, Search, random_direction},
    vector::{self, moved, unit},
};

/// Near the smooth peak, only this many of a sentence's candidates have a chance to win.
const SHORTLIST: usize = 64;
/// How far from the smooth peak the restarts begin.
const SCATTER: f64 = 0.1;
const NEARBY: Range = Range { reach: 0.1, rounds: 2 };

impl Search<'_> {
    /// The mean of `centre` and the peaks around it on halves of the sentences.
    pub(crate) fn average_of_peaks(&self, centre: &[f64], random: &mut Rng) -> Vec<f64> {
        let lists = self.pool.shortlists(&self.space.factors(centre), SHORTLIST);
        let halves = Half::draw(self.options.restarts, lists.len(), random);
        let restarts: Vec<_> = halves.into_iter().map(|half| (half, random.fork())).collect();
        let peaks: Vec<_> = restarts
            .into_par_iter()
            .map(|(half, mut random)| {
                let start = moved(centre, SCATTER, &random_direction(centre.len(), &mut random));
                let lists = half.sentences.iter().map(|&at| &lists[at]).collect();
                self.climb(&|sums| self.pool.metric.score(sums), lists, &start, NEARBY, random).0
            })
            .collect();
        unit(&vector::sum(centre.len(), peaks.iter().map(Vec::as_slice).chain([centre])))
    }
}
