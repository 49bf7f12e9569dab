//! A smooth stand-in for the metric: the score of expected statistics.
//!
//! Each sentence's candidates get probabilities from their model scores, so every candidate near
//! the top has a say, not only the winner. The score is averaged over halves of the sentences,
//! which rounds off corners in the metric itself, such as BLEU's where the brevity penalty begins.

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{
    ascent::ascend,
    matrix::{self, Lanes},
    pool::{List, Pool},
    space::Space,
    vector::{self, add_scaled, dot, length, moved, scaled, unit},
};

/// The length of a point when its scores become log probabilities. The higher it is, the closer
/// the expected score comes to the real one, and the rougher it is.
const SHARPNESS: f64 = 6.0;

/// The peak of the expected score that is reached from `start`.
pub(crate) fn peak(pool: &Pool, space: &Space, halves: &[Vec<usize>], start: &[f64]) -> Vec<f64> {
    let mut expectation =
        Expectation { pool, space, halves, probabilities: vec![Vec::new(); pool.lists.len()] };
    // The way up from no weights at all is the better start if the given one is poor, or zero.
    let fresh = unit(&expectation.at(&vec![0.0; start.len()]).1);
    let [old, new] = [start, &fresh].map(|point| expectation.at(&scaled(point, SHARPNESS)).0);
    let start = if new > old || length(start) == 0.0 { fresh } else { start.to_vec() };
    // Only a point's direction counts, so the part of the gradient along it is taken out.
    unit(&ascend(start, |point| {
        let direction = unit(point);
        let (score, gradient) = expectation.at(&scaled(&direction, SHARPNESS));
        let across = moved(&gradient, -dot(&gradient, &direction), &direction);
        (score, scaled(&across, SHARPNESS / length(point)))
    }))
}

struct Expectation<'a> {
    pool: &'a Pool<'a>,
    space: &'a Space,
    halves: &'a [Vec<usize>],
    probabilities: Vec<Vec<Lanes>>,
}

impl Expectation<'_> {
    /// The expected score and its gradient.
    fn at(&mut self, point: &[f64]) -> (f64, Vec<f64>) {
        let factors = self.space.factors(point);
        let lists = self.pool.lists.par_iter().zip(&mut self.probabilities);
        let expected: Vec<_> = lists
            .map(|(list, probabilities)| {
                list.values.multiply(&factors, probabilities);
                matrix::softmax(probabilities, list.values.rows());
                list.statistics.column_sums(probabilities)
            })
            .collect();
        let (score, prices) = self.score(&expected);
        let lists = (&self.pool.lists, &self.probabilities, &expected, &prices).into_par_iter();
        let gradients: Vec<_> = lists
            .map_init(Vec::new, |gains, (list, probabilities, expected, prices)| {
                list_gradient(list, probabilities, prices, dot(expected, prices), gains)
            })
            .collect();
        (score, self.space.gradient(&vector::sum(factors.len(), gradients)))
    }

    /// The mean score of the halves, and what each statistic of each sentence is worth to it.
    fn score(&self, statistics: &[Vec<f64>]) -> (f64, Vec<Vec<f64>>) {
        let (metric, halves) = (self.pool.metric, self.halves.len() as f64);
        let width = metric.statistic_count();
        let (mut score, mut prices) = (0.0, vec![vec![0.0; width]; statistics.len()]);
        for half in self.halves {
            let share = statistics.len() as f64 / half.len() as f64;
            let sums = scaled(&vector::sum(width, half.iter().map(|&at| &statistics[at])), share);
            score += metric.score(&sums) / halves;
            let slopes = slopes(metric, sums);
            half.iter().for_each(|&at| add_scaled(&mut prices[at], share / halves, &slopes));
        }
        (score, prices)
    }
}

/// The covariance of each feature with the candidates' worth.
fn list_gradient(
    list: &List,
    probabilities: &[Lanes],
    prices: &[f64],
    mean_worth: f64,
    gains: &mut Vec<Lanes>,
) -> Vec<f64> {
    let prices: Vec<_> = prices.iter().map(|&price| price as f32).collect();
    list.statistics.multiply(&prices, gains);
    for (gain, probability) in gains.as_flattened_mut().iter_mut().zip(probabilities.as_flattened())
    {
        *gain = probability * (*gain - mean_worth as f32);
    }
    list.values.column_sums(gains)
}

/// The metric's gradient, by central differences.
fn slopes(metric: &dyn Metric, mut sums: Vec<f64>) -> Vec<f64> {
    let slope = |at: usize| {
        let (sum, nudge) = (sums[at], sums[at].abs() * 1e-3);
        let [low, high] = [sum - nudge, sum + nudge].map(|nudged| {
            sums[at] = nudged;
            metric.score(&sums)
        });
        sums[at] = sum;
        Some((high - low) / (2.0 * nudge)).filter(|slope| slope.is_finite()).unwrap_or(0.0)
    };
    (0..metric.statistic_count()).map(slope).collect()
}
