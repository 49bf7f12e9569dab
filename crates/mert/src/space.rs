//! The coordinates that the searches work in.
//!
//! A point has one coordinate for each feature that varies: its weight times its spread within a
//! list. A step of a given length then matters about equally in every direction, whatever the
//! features' units. Features that never vary have no coordinate, so no search can touch them.

use mynah_vocab::Candidate;
use rayon::prelude::*;

use crate::vector;

/// Values that differ by less than this share of their size differ by rounding alone.
const ROUNDING: f64 = 2e-5;

pub(crate) struct Space {
    initial: Vec<f32>,
    /// For each feature, its variances summed over the lists in which it varies.
    variances: Vec<f64>,
    /// For each feature, the number of those lists. Leaving out the others keeps a rare feature
    /// from looking small and getting a huge weight.
    lists: Vec<u32>,
}

impl Space {
    pub(crate) fn new(initial: &[f32]) -> Self {
        let features = initial.len();
        Self { initial: initial.to_vec(), variances: vec![0.0; features], lists: vec![0; features] }
    }

    /// Refines the spreads, which changes the meaning of earlier points.
    pub(crate) fn observe(&mut self, lists: &[Vec<Candidate>]) {
        let variances: Vec<_> = lists.par_iter().map(|list| variances(list)).collect();
        for (feature, &variance) in variances.iter().flat_map(|list| list.iter().enumerate()) {
            self.variances[feature] += variance;
            self.lists[feature] += u32::from(variance > 0.0);
        }
    }

    /// Each varying feature with its spread.
    fn axes(&self) -> impl Iterator<Item = (usize, f64)> {
        let varying = (0..self.initial.len()).filter(|&feature| self.lists[feature] > 0);
        varying.map(|at| (at, (self.variances[at] / f64::from(self.lists[at])).sqrt()))
    }

    /// The point of length 1 that ranks candidates as `weights` do.
    pub(crate) fn point(&self, weights: &[f32]) -> Vec<f64> {
        let point: Vec<_> =
            self.axes().map(|(at, spread)| f64::from(weights[at]) * spread).collect();
        vector::unit(&point)
    }

    /// What to multiply feature values by to get the scores at `point`.
    pub(crate) fn factors(&self, point: &[f64]) -> Vec<f32> {
        let mut factors = vec![0.0; self.initial.len()];
        for ((feature, spread), coordinate) in self.axes().zip(point) {
            factors[feature] = (coordinate / spread) as f32;
        }
        factors
    }

    /// Turns a gradient by factors into one by coordinates.
    pub(crate) fn gradient(&self, by_factors: &[f64]) -> Vec<f64> {
        self.axes().map(|(feature, spread)| by_factors[feature] / spread).collect()
    }

    /// The weights to decode with. The varying features share the absolute sum that they began
    /// with, so that fixed penalties keep their force, and the others keep their weights.
    pub(crate) fn weights(&self, point: &[f64]) -> Vec<f32> {
        let size = |weights: &[f32]| -> f64 {
            self.axes().map(|(feature, _)| f64::from(weights[feature].abs())).sum()
        };
        let (factors, mut weights) = (self.factors(point), self.initial.clone());
        let scale = Some(size(&weights)).filter(|&size| size > 0.0).unwrap_or(1.0) / size(&factors);
        if scale.is_normal() {
            self.axes().for_each(|(at, _)| weights[at] = (f64::from(factors[at]) * scale) as f32);
        }
        weights
    }
}

/// Each feature's variance within a list, or 0 if it is constant.
fn variances(list: &[Candidate]) -> Vec<f64> {
    let Some(first) = list.first() else { return Vec::new() };
    let mut moments = vec![(0.0, 0.0); first.values.len()];
    for candidate in list {
        let offsets = candidate.values.iter().zip(&first.values).map(|(a, b)| f64::from(a - b));
        for ((sum, squares), offset) in moments.iter_mut().zip(offsets) {
            *sum += offset;
            *squares += offset * offset;
        }
    }
    let count = list.len() as f64;
    let variance = |(&(sum, squares), &size): (&(f64, f64), &f32)| {
        let variance = (squares - sum * sum / count) / count;
        if variance.sqrt() > ROUNDING * f64::from(size.abs()).max(0.05) { variance } else { 0.0 }
    };
    moments.iter().zip(&first.values).map(variance).collect()
}
