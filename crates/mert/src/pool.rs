//! The candidates of all iterations, merged.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use mynah_vocab::{Candidate, Metric};
use rayon::prelude::*;

use crate::{
    Error,
    matrix::{self, Matrix},
    vector,
};

/// Differences and weighted sums of larger values could overflow.
pub(crate) const MAX_VALUE: f32 = 1e30;

/// One sentence's candidates. There is at least one.
#[derive(Clone, Debug)]
pub(crate) struct List {
    /// Feature values less those of the first row. That keeps precision, and makes the matrix's
    /// padding a copy of the first row, which wins ties.
    pub(crate) values: Matrix,
    pub(crate) statistics: Matrix,
}

impl List {
    pub(crate) fn new(features: usize, statistics: usize) -> Self {
        Self { values: Matrix::new(features), statistics: Matrix::new(statistics) }
    }

    /// Adds a multiple of a row's statistics to `sums`.
    pub(crate) fn add_statistics(&self, row: usize, factor: f64, sums: &mut [f64]) {
        let terms = sums.iter_mut().zip(self.statistics.row(row));
        terms.for_each(|(sum, term)| *sum += factor * f64::from(term));
    }

    /// The row that `weights` rank first.
    fn best(&self, weights: &[f32]) -> usize {
        let mut scores = Vec::new();
        self.values.multiply(weights, &mut scores);
        matrix::highest(&scores, &scores, 0.0)
    }

    /// The `count` rows that `weights` rank highest.
    fn shortlist(&self, weights: &[f32], count: usize) -> Self {
        let mut scores = Vec::new();
        self.values.multiply(weights, &mut scores);
        let scores = scores.as_flattened();
        let mut rows: Vec<_> = (0..self.values.rows()).collect();
        if rows.len() > count {
            rows.select_nth_unstable_by(count, |&a, &b| {
                scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
            });
            rows.truncate(count);
            rows.sort_unstable();
        }
        let mut short = Self::new(weights.len(), self.statistics.row(0).count());
        for &row in &rows {
            let values = self.values.row(row).zip(self.values.row(rows[0]));
            short.values.push(values.map(|(value, first)| value - first));
            short.statistics.push(self.statistics.row(row));
        }
        short
    }
}

/// What merging must remember of a sentence.
#[derive(Clone, Debug, Default)]
struct Seen {
    first_values: Vec<f32>,
    fingerprints: HashSet<u64>,
}

pub(crate) struct Pool<'a> {
    pub(crate) metric: &'a dyn Metric,
    pub(crate) lists: Vec<List>,
    features: usize,
    seen: Vec<Seen>,
}

impl<'a> Pool<'a> {
    pub(crate) fn new(metric: &'a dyn Metric, features: usize) -> Result<Self, Error> {
        let sentences = metric.sentence_count();
        if sentences == 0 {
            return Err(Error::NoSentences);
        }
        let lists = vec![List::new(features, metric.statistic_count()); sentences];
        Ok(Self { metric, lists, features, seen: vec![Seen::default(); sentences] })
    }

    /// The number of distinct candidates.
    pub(crate) fn candidates(&self) -> usize {
        self.seen.iter().map(|seen| seen.fingerprints.len()).sum()
    }

    /// Adds the candidates that are new in text or values.
    pub(crate) fn merge(&mut self, lists: &[Vec<Candidate>]) -> Result<(), Error> {
        self.check(lists)?;
        let (metric, features) = (self.metric, self.features);
        let sentences = self.lists.par_iter_mut().zip(&mut self.seen).zip(lists).enumerate();
        sentences.for_each(|(sentence, ((list, seen), candidates))| {
            let mut statistics = vec![0.0; metric.statistic_count()];
            if seen.fingerprints.is_empty() {
                *list = List::new(features, statistics.len());
                seen.first_values = candidates.first().map_or(Vec::new(), |c| c.values.clone());
            }
            let mut push = |list: &mut List, Candidate { text, values }: &Candidate| {
                metric.statistics(sentence, text, &mut statistics);
                list.statistics.push(statistics.iter().map(|&statistic| statistic as f32));
                list.values.push(values.iter().zip(&seen.first_values).map(|(a, b)| a - b));
            };
            let new = candidates.iter().filter(|c| seen.fingerprints.insert(fingerprint(c)));
            new.for_each(|candidate| push(list, candidate));
            // An empty translation stands in until a candidate comes.
            if seen.fingerprints.is_empty() {
                push(list, &Candidate::default());
            }
        });
        Ok(())
    }

    /// The statistics of the candidates that `weights` rank first.
    pub(crate) fn winners(&self, weights: &[f32]) -> Vec<Vec<f64>> {
        let winner = |list: &List| list.statistics.row(list.best(weights)).map(f64::from).collect();
        self.lists.par_iter().map(winner).collect()
    }

    /// For each sentence, the `count` candidates that `weights` rank highest.
    pub(crate) fn shortlists(&self, weights: &[f32], count: usize) -> Vec<List> {
        self.lists.par_iter().map(|list| list.shortlist(weights, count)).collect()
    }

    /// The score of the candidates that `weights` rank first.
    pub(crate) fn score(&self, weights: &[f32]) -> f64 {
        self.metric.score(&vector::sum(self.metric.statistic_count(), self.winners(weights)))
    }

    /// The score of the first candidate of each of `lists`, in full precision.
    pub(crate) fn sums_of_first(&self, lists: &[Vec<Candidate>]) -> Vec<f64> {
        let width = self.metric.statistic_count();
        let statistics = lists.iter().enumerate().map(|(sentence, list)| {
            let mut statistics = vec![0.0; width];
            let text = list.first().map_or("", |candidate| &candidate.text);
            self.metric.statistics(sentence, text, &mut statistics);
            statistics
        });
        vector::sum(width, statistics)
    }

    fn check(&self, lists: &[Vec<Candidate>]) -> Result<(), Error> {
        if lists.len() != self.lists.len() {
            return Err(Error::ListCount { lists: lists.len(), references: self.lists.len() });
        }
        for (sentence, list) in lists.iter().enumerate() {
            for Candidate { values, .. } in list {
                if values.len() != self.features {
                    let (values, weights) = (values.len(), self.features);
                    return Err(Error::ValueCount { sentence, values, weights });
                }
                let is_wild = |value: &f32| value.is_nan() || value.abs() > MAX_VALUE;
                if let Some(feature) = values.iter().position(is_wild) {
                    return Err(Error::Value { sentence, feature });
                }
            }
        }
        Ok(())
    }
}

fn fingerprint(candidate: &Candidate) -> u64 {
    let mut hasher = DefaultHasher::new();
    candidate.text.hash(&mut hasher);
    candidate.values.iter().for_each(|value| hasher.write_u32(value.to_bits()));
    hasher.finish()
}
