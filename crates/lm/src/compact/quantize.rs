//! Choosing the values that stand for all probabilities, or back-offs, of one order.
//!
//! The group with the largest squared error is split at its mean until there are enough (the
//! splitting of Linde, Buzo and Gray, 1980). Errors are those of the logarithms' square roots: the
//! likely n-grams are asked for most, and leave the least for backing off.

use std::collections::BinaryHeap;

/// What stands for minus infinity, and for anything else that is further from 0.
const LIMIT: f32 = 1e4;

pub(super) struct Quantizer {
    /// Ascending.
    pub(super) values: Vec<f32>,
    /// Between those.
    bounds: Vec<f32>,
}

impl Quantizer {
    /// With at most `levels` values. If the sample has no more, they are its own.
    pub(super) fn new(sample: impl Iterator<Item = f32>, levels: usize) -> Self {
        let bounded =
            sample.map(|value| f64::from(if value > -LIMIT { value.min(LIMIT) } else { -LIMIT }));
        let mut roots: Vec<_> =
            bounded.map(|value| value.abs().sqrt().copysign(value + 0.0)).collect();
        roots.sort_unstable_by(f64::total_cmp);
        let mean = |roots: &[f64]| roots.iter().sum::<f64>() / roots.len().max(1) as f64;
        let group = |start: usize, end: usize| {
            let (roots, mean) = (&roots[start..end], mean(&roots[start..end]));
            let error: f64 = roots.iter().map(|root| (root - mean) * (root - mean)).sum();
            let middle = start + roots.partition_point(|&root| root < mean);
            (if start < middle && middle < end { error.to_bits() } else { 0 }, start, middle, end)
        };
        let mut groups = BinaryHeap::from([group(0, roots.len())]);
        while let Some(&(1.., start, middle, end)) = groups.peek().filter(|_| groups.len() < levels)
        {
            groups.pop();
            groups.extend([group(start, middle), group(middle, end)]);
        }
        let mut means: Vec<_> =
            groups.iter().map(|&(_, start, _, end)| mean(&roots[start..end])).collect();
        means.sort_unstable_by(f64::total_cmp);
        // Adding 0 keeps a back-off from being taken for a dead end.
        let square = |root: f64| (root * root.abs()) as f32 + 0.0;
        let bounds = means.windows(2).map(|pair| square(pair[0].midpoint(pair[1]))).collect();
        Self { values: means.into_iter().map(square).collect(), bounds }
    }

    /// The place of the nearest value.
    #[inline]
    pub(super) fn code(&self, value: f32) -> u64 {
        self.bounds.partition_point(|&bound| bound < value) as u64
    }
}
