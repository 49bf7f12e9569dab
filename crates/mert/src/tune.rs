//! The tuning loop.

use std::fmt;

use mynah_vocab::{Candidate, Metric, OnProgress, Progress};

use crate::{Doubt, Error, Options, Strategy, tuner::Tuner};

/// The result of [`tune`].
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned {
    /// The best weights that were decoded with: the initial ones, if nothing beat them.
    pub weights: Vec<f32>,
    /// The score of the decoder's translations under those weights.
    pub score: f64,
    /// Every iteration. The first has the initial weights.
    pub history: Vec<Iteration>,
    /// Why tuning ended.
    pub stop: Stop,
    /// Why the tuning set does not show that these weights beat the initial ones on other text, if
    /// it does not. [`tune_translator`](crate::tune_translator) then keeps the initial ones.
    pub doubt: Option<Doubt>,
}

impl Tuned {
    /// The scores under the initial and the best weights by a `part` of the metric that was tuned
    /// for: one whose statistics come first in it, such as the metric within a
    /// [`Penalized`](crate::Penalized) one.
    pub fn scores_by(&self, part: &dyn Metric) -> Option<[f64; 2]> {
        let best = self.history.iter().find(|iteration| iteration.weights == self.weights)?;
        let score =
            |iteration: &Iteration| Some(part.score(iteration.sums.get(..part.statistic_count())?));
        Some([score(&self.history[0])?, score(best)?])
    }
}

/// One pass of the decoder over the tuning set.
#[derive(Clone, Debug, PartialEq)]
pub struct Iteration {
    /// The weights that it decoded with.
    pub weights: Vec<f32>,
    /// The score of its best translations.
    pub score: f64,
    /// The number of distinct candidates so far.
    pub candidates: usize,
    /// The summed statistics behind the score.
    sums: Vec<f64>,
}

/// Why tuning ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The decoder found no new candidate.
    NothingNew,
    /// No better weights were found for the lists.
    WeightsSettled,
    /// The gain, both promised and real, was below [`Options::tolerance`].
    ScoreSettled,
    /// [`Options::max_iterations`] was reached.
    IterationLimit,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NothingNew => "no new candidates came",
            Self::WeightsSettled => "the weights stopped moving",
            Self::ScoreSettled => "the score stopped rising",
            Self::IterationLimit => "the limit on iterations was reached",
        })
    }
}

/// The result of [`optimize`].
#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    /// The weights.
    pub weights: Vec<f32>,
    /// The score of the candidates that they rank first.
    pub score: f64,
    /// The same under the initial weights.
    pub initial_score: f64,
    /// Why the lists do not show that tuning helps on other text, if they do not.
    pub doubt: Option<Doubt>,
}

/// Tunes a decoder's weights: decodes, merges the lists with earlier ones, optimises, and repeats.
///
/// `decode` translates the tuning set under the weights that it is given. It returns one list for
/// each sentence of `metric`, best first. An empty list counts as an empty translation.
///
/// The weights keep the absolute sum of `initial`, and a feature that never varies within a list
/// keeps its initial weight. Each iteration's score is reported as a notice.
///
/// # Errors
/// If the lists do not match `metric` and `initial` in number, or a value is not finite.
pub fn tune(
    initial: &[f32],
    metric: &dyn Metric,
    options: &Options,
    mut decode: impl FnMut(&[f32]) -> Vec<Vec<Candidate>>,
    progress: OnProgress<'_>,
) -> Result<Tuned, Error> {
    let mut tuner = Tuner::new(initial, metric, options)?;
    let is_usable = |guess: &&Vec<f32>| {
        guess.len() == initial.len() && guess.iter().all(|weight| weight.is_finite())
    };
    let guess = options.guess.as_ref().filter(is_usable);
    let (mut history, mut best) = (Vec::<Iteration>::new(), 0);
    let (mut weights, mut is_final) = (initial.to_vec(), false);
    let total = options.max_iterations.max(1) as u64;
    let mut first_output = Vec::new();
    let stop = loop {
        progress(Progress::Advance { stage: "tuning", done: history.len() as u64, total });
        let lists = decode(&weights);
        let sums = tuner.add(&lists)?;
        let score = metric.score(&sums);
        if history.is_empty() {
            first_output
                .extend(lists.iter().map(|list| list.first().cloned().unwrap_or_default().text));
        }
        drop(lists);
        let candidates = tuner.pool.candidates();
        let is_complete = history.last().is_some_and(|previous| previous.candidates == candidates);
        history.push(Iteration { weights: weights.clone(), score, candidates, sums });
        let gain = score - history[best].score;
        if gain > 0.0 || history[best].score.is_nan() {
            best = history.len() - 1;
        }
        let notice = format!("iteration {}: {score:.2}, {candidates} candidates", history.len());
        progress(Progress::Notice(&notice));

        let error = tuner.standard_error(&weights);
        if is_complete && (is_final || options.strategy == Strategy::Classic) {
            break Stop::NothingNew;
        } else if is_final && (-error..=options.tolerance * error).contains(&gain) {
            // A greater loss is no noise: the lists misled, and have now been corrected.
            break Stop::ScoreSettled;
        } else if history.len() >= options.max_iterations {
            break Stop::IterationLimit;
        }
        let next;
        (next, is_final) = match guess {
            Some(guess) if history.len() == 1 => (tuner.rescaled(guess), false),
            _ if is_complete => (tuner.optimum(&weights), true),
            _ => tuner.step(&weights, error, history.len() + 1 == options.max_iterations),
        };
        if next == weights {
            break Stop::WeightsSettled;
        }
        weights = next;
    };
    progress(Progress::Advance { stage: "tuning", done: total, total });
    let (weights, score) = (history[best].weights.clone(), history[best].score);
    let doubt = tuner.doubt(initial, &first_output, score - history[0].score);
    Ok(Tuned { weights, score, history, stop, doubt })
}

/// Finds weights for fixed n-best lists, one for each sentence of `metric`, in any order.
///
/// The result never scores below `initial`, unless that is all zeros, which says that there are no
/// weights to start from. The initial score is then that of each list's first candidate.
///
/// # Errors
/// As for [`tune`].
pub fn optimize(
    initial: &[f32],
    metric: &dyn Metric,
    options: &Options,
    lists: &[Vec<Candidate>],
) -> Result<Optimum, Error> {
    let mut tuner = Tuner::new(initial, metric, options)?;
    tuner.add(lists)?;
    let weights = tuner.optimum(initial);
    let (score, initial_score) = (tuner.pool.score(&weights), tuner.pool.score(initial));
    let (weights, score) =
        match score > initial_score || initial.iter().all(|&weight| weight == 0.0) {
            true => (weights, score),
            false => (initial.to_vec(), initial_score),
        };
    let doubt = tuner.doubt(initial, &winners(lists, initial), score - initial_score);
    Ok(Optimum { weights, score, initial_score, doubt })
}

/// The texts that `weights` rank first. The earlier candidate wins a tie.
pub(crate) fn winners<'a>(lists: &'a [Vec<Candidate>], weights: &[f32]) -> Vec<&'a str> {
    let total = |candidate: &Candidate| -> f64 {
        candidate.values.iter().zip(weights).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
    };
    let winner = |list: &'a Vec<Candidate>| {
        let ranked = list.iter().map(|candidate| (total(candidate), &*candidate.text));
        ranked.reduce(|a, b| if b.0 > a.0 { b } else { a }).map_or("", |(_, text)| text)
    };
    lists.iter().map(winner).collect()
}
