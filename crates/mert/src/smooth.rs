//! A smooth stand-in for the metric: the score of expected statistics.
//!
//! Each sentence's candidates get probabilities from their model scores, so every candidate near
//! the top has a say, not only the winner. The score is averaged over halves of the sentences,
//! which rounds off corners in the metric itself, such as BLEU's where the brevity penalty begins.

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{
    ascent::ascend,
    halves::Half,
    matrix::{self, Lanes},
    pool::{List, Pool},
    space::Space,
    vector::{self, add_scaled, dot, length, moved, scaled, unit},
};

/// The length of a point when its scores become log probabilities. The higher it is, the closer
/// the expected score comes to the real one, and the rougher it is.
const SHARPNESS: f64 = 40.0;
/// The sharpness at which a climb from no weights begins.
const FIRST_SHARPNESS: f64 = 8.0;

pub(crate) struct Expectation<'a> {
    pool: &'a Pool<'a>,
    space: &'a Space,
    halves: &'a [Half],
    probabilities: Vec<Vec<Lanes>>,
}

impl<'a> Expectation<'a> {
    pub(crate) fn new(pool: &'a Pool<'a>, space: &'a Space, halves: &'a [Half]) -> Self {
        Self { pool, space, halves, probabilities: vec![Vec::new(); pool.lists.len()] }
    }

    /// The expected score at a point of length 1.
    pub(crate) fn score(&mut self, point: &[f64]) -> f64 {
        self.at(&scaled(point, SHARPNESS)).0
    }

    /// The peak that is reached from `start`, when turning from it by a right angle costs `pull`.
    pub(crate) fn peak_near(&mut self, start: &[f64], pull: f64) -> Vec<f64> {
        self.climb(start, SHARPNESS, pull)
    }

    /// The higher of the peaks that are reached from `start` and from no weights at all.
    pub(crate) fn peak(&mut self, start: &[f64]) -> Vec<f64> {
        let way_up = unit(&self.at(&vec![0.0; start.len()]).1);
        let rough = self.climb(&way_up, FIRST_SHARPNESS, 0.0);
        let [near, far] = [start, &rough].map(|point| self.peak_near(point, 0.0));
        if length(&near) == 0.0 || self.score(&far) > self.score(&near) { far } else { near }
    }

    fn climb(&mut self, start: &[f64], sharpness: f64, pull: f64) -> Vec<f64> {
        unit(&ascend(start.to_vec(), |point| {
            let direction = unit(point);
            let (score, gradient) = self.at(&scaled(&direction, sharpness));
            let gradient = moved(&scaled(&gradient, sharpness), pull, start);
            // Only a point's direction counts, so the part of the gradient along it is taken out.
            let across = moved(&gradient, -dot(&gradient, &direction), &direction);
            (score + pull * dot(start, &direction), scaled(&across, 1.0 / length(point)))
        }))
    }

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
        let (score, prices) = self.appraise(&expected);
        let lists = (&self.pool.lists, &self.probabilities, &expected, &prices).into_par_iter();
        let gradients: Vec<_> = lists
            .map_init(Vec::new, |gains, (list, probabilities, expected, prices)| {
                list_gradient(list, probabilities, prices, dot(expected, prices), gains)
            })
            .collect();
        (score, self.space.gradient(&vector::sum(factors.len(), gradients)))
    }

    /// The mean score of the halves, and what each statistic of each sentence is worth to it.
    fn appraise(&self, statistics: &[Vec<f64>]) -> (f64, Vec<Vec<f64>>) {
        let (metric, halves) = (self.pool.metric, self.halves.len() as f64);
        let width = metric.statistic_count();
        let (mut score, mut prices) = (0.0, vec![vec![0.0; width]; statistics.len()]);
        for half in self.halves {
            let sums = half.sums(statistics);
            score += metric.score(&sums) / halves;
            let slopes = scaled(&slopes(metric, sums), half.share / halves);
            half.sentences.iter().for_each(|&at| add_scaled(&mut prices[at], 1.0, &slopes));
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
