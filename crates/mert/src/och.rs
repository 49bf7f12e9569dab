//! Och's search: F. J. Och, "Minimum Error Rate Training in Statistical Machine Translation", 2003.
//!
//! ```text
//! ê_s(λ) = argmax over the candidates e of sentence s:  λ · h(e)
//! λ*     = argmax over λ:  score( Σ_s statistics(ê_s(λ)) )
//! ```
//!
//! The score is piecewise constant in the weights λ, so it has no gradient to follow. But along a
//! line λ + γd, a candidate's model score is `λ·h(e) + γ d·h(e)`: an intercept and a slope. ê_s
//! changes only at the threshold points of the upper envelope of those lines, so one sweep over all
//! sentences' threshold points gives the exact score at every step γ.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{
    Options,
    envelope::Envelopes,
    pool::{List, Pool},
    space::Space,
    vector::{moved, unit},
};

/// A narrower interval may be an effect of rounding, and would not survive the next one.
const MIN_WIDTH: f32 = 1e-5;
/// How far a step goes into a wide interval.
const MAX_DEPTH: f32 = 0.5;
/// Smaller relative gains are rounding in the running sums.
const MIN_GAIN: f64 = 1e-10;

/// How far a search goes: the longest step, and the most rounds through all directions.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub(crate) reach: f32,
    pub(crate) rounds: usize,
}

/// Most restarts soon fall far behind, so each stage goes on with only the highest few.
const STAGES: [(usize, Range); 3] = [
    (usize::MAX, Range { reach: 100.0, rounds: 1 }),
    (4, Range { reach: 1.0, rounds: 3 }),
    (2, Range { reach: 0.2, rounds: 20 }),
];

pub(crate) struct Search<'a> {
    pub(crate) pool: &'a Pool<'a>,
    pub(crate) space: &'a Space,
    pub(crate) options: &'a Options,
}

impl Search<'_> {
    /// The highest of the peaks that are reached from `start` and from random points.
    pub(crate) fn highest_peak(
        &self,
        lists: &[&List],
        start: &[f64],
        random: &mut Rng,
    ) -> Vec<f64> {
        let restarts = (0..self.options.restarts).map(|_| random_direction(start.len(), random));
        let mut points = Vec::from_iter([start.to_vec()].into_iter().chain(restarts));
        let score = |sums: &[f64]| self.pool.metric.score(sums);
        for (survivors, range) in STAGES {
            points.truncate(survivors);
            let starts = Vec::from_iter(points.iter().map(|point| (point, random.fork())));
            let climb = |(point, random): (&Vec<f64>, _)| {
                self.climb(&score, lists.to_vec(), point, range, random)
            };
            let mut peaks: Vec<_> = starts.into_par_iter().map(climb).collect();
            peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
            points = peaks.into_iter().map(|(point, _)| point).collect();
        }
        points.swap_remove(0)
    }

    /// Line searches along every axis and some random directions, until none gains.
    pub(crate) fn climb(
        &self,
        score_of: &impl Fn(&[f64]) -> f64,
        lists: Vec<&List>,
        start: &[f64],
        range: Range,
        mut random: Rng,
    ) -> (Vec<f64>, f64) {
        let mut envelopes = Envelopes::new(self.pool.metric, lists);
        let (mut point, mut score) = (unit(start), f64::NEG_INFINITY);
        envelopes.move_to(&self.space.factors(&point));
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
                let factors = self.space.factors(&direction);
                (step, score) = line_search(score_of, &mut envelopes, &factors, range.reach);
                if step != 0.0 {
                    point = unit(&moved(&point, step.into(), &direction));
                    envelopes.move_to(&self.space.factors(&point));
                }
            }
            if score - before <= 1e-6 * score.abs() {
                break;
            }
        }
        (point, score)
    }
}

/// The best step within `reach` either way, and the score there. Of equally good steps it takes the
/// nearest, and 0 if staying is one of them.
pub(crate) fn line_search(
    score_of: &impl Fn(&[f64]) -> f64,
    envelopes: &mut Envelopes<'_>,
    direction: &[f32],
    reach: f32,
) -> (f32, f64) {
    let mut sums = envelopes.trace(direction, reach);
    let (mut best_step, mut best_score) = (0.0_f32, f64::NEG_INFINITY);
    let mut start = -reach;
    for threshold in envelopes.thresholds.iter().map(Some).chain([None]) {
        let end = threshold.map_or(reach, |threshold| threshold.step);
        if end - start >= MIN_WIDTH {
            let (step, score) = (step_within(start, end), score_of(&sums));
            let (gain, noise) = (score - best_score, MIN_GAIN * score.abs());
            if gain > noise || (gain >= -noise && step.abs() < best_step.abs()) {
                (best_step, best_score) = (step, score);
            }
        }
        if let Some(threshold) = threshold {
            envelopes.cross(threshold, &mut sums);
        }
        start = end;
    }
    (best_step, best_score)
}

/// A step that is safely inside an interval of constant score.
fn step_within(start: f32, end: f32) -> f32 {
    let depth = ((end - start) / 2.0).min(MAX_DEPTH);
    let margin = MIN_WIDTH / 2.0;
    match (start > -margin, end < margin) {
        (true, _) => start + depth,
        (_, true) => end - depth,
        _ => 0.0,
    }
}

pub(crate) fn random_direction(axes: usize, random: &mut Rng) -> Vec<f64> {
    unit(&(0..axes).map(|_| random.f64() - 0.5).collect::<Vec<_>>())
}
