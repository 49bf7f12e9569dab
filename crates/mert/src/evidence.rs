//! Whether a tuning set shows that one system is better than another.

use std::{collections::HashMap, fmt};

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{
    Error,
    halves::MIN_SENTENCES,
    vector::{moved, sum},
};

/// Translations are exchanged within runs of this many lines, so that a slip shows where it is.
const WINDOW: usize = 32;
/// The share of exchanges that may raise the score. It is a half for references of other sentences.
const MAX_MISFITS: f64 = 0.1;

/// Why a tuning set does not show that new weights are better.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// It has only this many different sentences.
    TooFew(usize),
    /// Many references suit the translation of another sentence as well as that of their own.
    Unrelated {
        /// A low estimate of their share, from 0 to 1.
        share: f64,
    },
    /// No weights scored higher on the set itself.
    NoGain,
    /// In cross-validation, new weights did not clearly beat the old ones.
    Chance {
        /// Their gain on the sentences that they were not fitted to.
        gain: f64,
        /// Its standard error.
        standard_error: f64,
    },
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooFew(count) => write!(
                f,
                "the tuning set is too small, with {count} different sentences; it takes \
                 {MIN_SENTENCES}, and 500 or more are best"
            ),
            Self::Unrelated { share } => write!(
                f,
                "{:.0}% or more of the references are unrelated to their sentences' translations; \
                 check that the files match line by line",
                100.0 * share
            ),
            Self::NoGain => f.write_str("no others scored higher"),
            Self::Chance { gain, standard_error } => write!(
                f,
                "the tuning set is too small to show that others are better: on sentences that \
                 they were not fitted to, they gain {gain:.2} ± {standard_error:.2}"
            ),
        }
    }
}

/// Two systems' translations of one set, compared sentence by sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The score of the old translations.
    pub old: f64,
    /// The score of the new ones.
    pub new: f64,
    /// The standard error of the difference, by the jackknife.
    pub standard_error: f64,
    /// Why the set cannot tell any two systems apart, if it cannot.
    pub flaw: Option<Doubt>,
}

impl Comparison {
    /// Compares two translations of each sentence of `metric`.
    ///
    /// # Errors
    /// If either has another number of sentences.
    pub fn new<S: AsRef<str> + Sync>(
        metric: &dyn Metric,
        old: &[S],
        new: &[S],
    ) -> Result<Self, Error> {
        let references = metric.sentence_count();
        if let Some(texts) = [old, new].iter().find(|texts| texts.len() != references) {
            return Err(Error::ListCount { lists: texts.len(), references });
        }
        let (before, after, groups) =
            (Scored::new(metric, old), Scored::new(metric, new), Groups::of(old));
        let flaw = before.flaw(old, &groups);
        let standard_error = after.standard_error_against(&before, &groups);
        Ok(Self { old: before.score(), new: after.score(), standard_error, flaw })
    }

    /// Why the set does not show that the new translations are about as good as the old ones or
    /// better, if it does not. `metric` is the score's name.
    pub fn objection(&self, metric: &str) -> Option<String> {
        let Self { old, new, standard_error, flaw } = *self;
        let fall = || format!("{metric} would fall from {old:.2} to {new:.2}");
        flaw.map(|flaw| flaw.to_string()).or_else(|| (old - new > 2.0 * standard_error).then(fall))
    }
}

/// Sentences with the same translation are taken for one: a repeated one tells nothing new.
pub(crate) struct Groups {
    /// Each sentence's group, numbered in order of appearance.
    pub(crate) numbers: Vec<usize>,
    pub(crate) count: usize,
}

impl Groups {
    pub(crate) fn of(texts: &[impl AsRef<str>]) -> Self {
        let mut seen = HashMap::new();
        let numbers = texts.iter().map(|text| {
            let next = seen.len();
            *seen.entry(text.as_ref()).or_insert(next)
        });
        Self { numbers: numbers.collect(), count: seen.len() }
    }
}

/// The statistics of one translation of each sentence.
pub(crate) struct Scored<'a> {
    metric: &'a dyn Metric,
    sentences: Vec<Vec<f64>>,
    sums: Vec<f64>,
}

impl<'a> Scored<'a> {
    pub(crate) fn new(metric: &'a dyn Metric, texts: &[impl AsRef<str> + Sync]) -> Self {
        let texts = texts.par_iter().enumerate();
        Self::from_statistics(
            metric,
            texts.map(|(at, text)| statistics(metric, at, text.as_ref())).collect(),
        )
    }

    pub(crate) fn from_statistics(metric: &'a dyn Metric, sentences: Vec<Vec<f64>>) -> Self {
        Self { metric, sums: sum(metric.statistic_count(), &sentences), sentences }
    }

    pub(crate) fn score(&self) -> f64 {
        self.metric.score(&self.sums)
    }

    /// The standard error of the difference in score, by the jackknife.
    pub(crate) fn standard_error_against(&self, other: &Self, groups: &Groups) -> f64 {
        let without =
            |own: &Self, at: usize| own.metric.score(&moved(&own.sums, -1.0, &own.sentences[at]));
        let gains = Vec::from_iter(
            (0..self.sentences.len()).map(|at| without(self, at) - without(other, at)),
        );
        let mean = gains.iter().sum::<f64>() / gains.len() as f64;
        let squares: f64 = gains.iter().map(|gain| (gain - mean).powi(2)).sum();
        (squares * gains.len() as f64 / groups.count as f64).sqrt()
    }

    /// Why a set with these translations cannot tell any two systems apart, if it cannot.
    pub(crate) fn flaw(&self, texts: &[impl AsRef<str>], groups: &Groups) -> Option<Doubt> {
        if groups.count < MIN_SENTENCES {
            return Some(Doubt::TooFew(groups.count));
        }
        let misfits = self.misfits(texts);
        (misfits > MAX_MISFITS).then_some(Doubt::Unrelated { share: (2.0 * misfits).min(1.0) })
    }

    /// Exchanges the translations of two sentences of similar length, for all sentences. Of the
    /// exchanges that change the score, returns the share that raise it.
    fn misfits(&self, texts: &[impl AsRef<str>]) -> f64 {
        let (score, mut order) = (self.score(), Vec::from_iter(0..texts.len()));
        order.sort_by_key(|&at| (at / WINDOW, texts[at].as_ref().len()));
        let (mut rises, mut changes) = (0_u32, 0_u32);
        for pair in order.windows(2) {
            let mut sums = self.sums.clone();
            for (own, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                let exchanged = statistics(self.metric, own, texts[other].as_ref());
                sums = moved(&moved(&sums, -1.0, &self.sentences[own]), 1.0, &exchanged);
            }
            let change = self.metric.score(&sums) - score;
            if change.abs() > 1e-9 * score.abs() {
                (rises, changes) = (rises + u32::from(change > 0.0), changes + 1);
            }
        }
        f64::from(rises) / f64::from(changes.max(1))
    }
}

fn statistics(metric: &dyn Metric, sentence: usize, text: &str) -> Vec<f64> {
    let mut statistics = vec![0.0; metric.statistic_count()];
    metric.statistics(sentence, text, &mut statistics);
    statistics
}
