//! Choosing weights for the lists at hand.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{
    Options, Strategy,
    line::LineSearch,
    pool::{List, Pool},
    smooth,
    space::Space,
    vector::{self, moved, unit},
};

/// Fewer sentences are too few to halve.
const MIN_TO_HALVE: usize = 40;
/// The halves over which the expected score is averaged.
const SMOOTHING_HALVES: usize = 64;
/// Near the smooth peak, only this many of a sentence's candidates have a chance to win.
const SHORTLIST: usize = 64;
/// How far from the smooth peak the restarts begin.
const SCATTER: f64 = 0.1;

/// How far a search goes: the longest step, and the most rounds through all directions.
#[derive(Clone, Copy)]
struct Range {
    reach: f32,
    rounds: usize,
}

const NEARBY: Range = Range { reach: 0.1, rounds: 2 };
const ANYWHERE: Range = Range { reach: 100.0, rounds: 20 };

pub(crate) struct Search<'a> {
    pub(crate) pool: &'a Pool<'a>,
    pub(crate) space: &'a Space,
    pub(crate) options: &'a Options,
}

impl Search<'_> {
    /// A point of length 1 that does well on the pool.
    pub(crate) fn run(&self, start: &[f64], random: &mut Rng) -> Vec<f64> {
        match self.options.strategy {
            _ if start.is_empty() => Vec::new(),
            Strategy::Stable => self.average_of_peaks(start, random),
            Strategy::Classic => self.highest_peak(start, random),
        }
    }

    fn average_of_peaks(&self, start: &[f64], random: &mut Rng) -> Vec<f64> {
        let sentences = self.pool.lists.len();
        // These halves only shape the smooth function, which is the same for every seed.
        let smoothing = halves(sentences, SMOOTHING_HALVES, &mut Rng::with_seed(0));
        let centre = smooth::peak(self.pool, self.space, &smoothing, start);

        let factors = self.space.factors(&centre);
        let lists: Vec<_> =
            self.pool.lists.par_iter().map(|list| list.shortlist(&factors, SHORTLIST)).collect();
        let restarts: Vec<_> = halves(sentences, self.options.restarts, random)
            .into_iter()
            .map(|half| (half, random.fork()))
            .collect();
        let peaks: Vec<_> = restarts
            .into_par_iter()
            .map(|(half, mut random)| {
                let start = moved(&centre, SCATTER, &random_direction(centre.len(), &mut random));
                self.climb(half.iter().map(|&at| &lists[at]).collect(), &start, NEARBY, random).0
            })
            .collect();
        unit(&vector::sum(centre.len(), peaks.iter().chain([&centre])))
    }

    fn highest_peak(&self, start: &[f64], random: &mut Rng) -> Vec<f64> {
        let mut starts = vec![(start.to_vec(), random.fork())];
        for _ in 0..self.options.restarts {
            starts.push((random_direction(start.len(), random), random.fork()));
        }
        let peaks: Vec<_> = starts
            .into_par_iter()
            .map(|(start, random)| {
                self.climb(self.pool.lists.iter().collect(), &start, ANYWHERE, random)
            })
            .collect();
        let highest = peaks.into_iter().reduce(|a, b| if b.1 > a.1 { b } else { a });
        highest.map_or_else(|| start.to_vec(), |(point, _)| point)
    }

    /// Line searches along every axis and some random directions, until none gains.
    fn climb(
        &self,
        lists: Vec<&List>,
        start: &[f64],
        range: Range,
        mut random: Rng,
    ) -> (Vec<f64>, f64) {
        let mut line = LineSearch::new(self.pool.metric, lists);
        let (mut point, mut score) = (unit(start), f64::NEG_INFINITY);
        line.move_to(&self.space.factors(&point));
        let axes = point.len();
        let mut turns: Vec<_> = (0..axes + self.options.random_directions).collect();
        for _ in 0..range.rounds {
            let before = score;
            random.shuffle(&mut turns);
            for &turn in &turns {
                let direction = match turn < axes {
                    true => (0..axes).map(|axis| f64::from(axis == turn)).collect(),
                    false => random_direction(axes, &mut random),
                };
                let step;
                (step, score) = line.best_step(&self.space.factors(&direction), range.reach);
                if step != 0.0 {
                    point = unit(&moved(&point, step.into(), &direction));
                    line.move_to(&self.space.factors(&point));
                }
            }
            if score - before <= 1e-6 * score.abs() {
                break;
            }
        }
        (point, score)
    }
}

fn random_direction(axes: usize, random: &mut Rng) -> Vec<f64> {
    unit(&(0..axes).map(|_| random.f64() - 0.5).collect::<Vec<_>>())
}

/// Random halves of the sentences. Every second one is the rest of the one before, so that all
/// sentences count equally.
fn halves(sentences: usize, count: usize, random: &mut Rng) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..sentences).collect();
    if sentences < MIN_TO_HALVE {
        return vec![order; count];
    }
    let half = |index: usize| {
        let mut half = if index.is_multiple_of(2) {
            random.shuffle(&mut order);
            order[..sentences / 2].to_vec()
        } else {
            order[sentences / 2..].to_vec()
        };
        half.sort_unstable();
        half
    };
    (0..count).map(half).collect()
}
