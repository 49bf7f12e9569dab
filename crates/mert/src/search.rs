//! Och's search: line searches in many directions, from many points.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{
    Options,
    halves::Half,
    line::LineSearch,
    pool::{List, Pool},
    space::Space,
    vector::{self, moved, unit},
};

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
    /// The mean of `centre` and the peaks around it on halves of the sentences.
    pub(crate) fn average_of_peaks(&self, centre: &[f64], random: &mut Rng) -> Vec<f64> {
        let factors = self.space.factors(centre);
        let lists: Vec<_> =
            self.pool.lists.par_iter().map(|list| list.shortlist(&factors, SHORTLIST)).collect();
        let halves = Half::draw(self.options.restarts, lists.len(), random);
        let restarts: Vec<_> = halves.into_iter().map(|half| (half, random.fork())).collect();
        let peaks: Vec<_> = restarts
            .into_par_iter()
            .map(|(half, mut random)| {
                let start = moved(centre, SCATTER, &random_direction(centre.len(), &mut random));
                let lists = half.sentences.iter().map(|&at| &lists[at]).collect();
                self.climb(lists, &start, NEARBY, random).0
            })
            .collect();
        unit(&vector::sum(centre.len(), peaks.iter().map(Vec::as_slice).chain([centre])))
    }

    /// The highest of the peaks that are reached from `start` and from random points.
    pub(crate) fn highest_peak(&self, start: &[f64], random: &mut Rng) -> Vec<f64> {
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
