//! Stateful features as the search drives them: one dynamic call for a batch, static code inside.
//!
//! A scorer belongs to one thread. It keeps its own typed list of states, one for each hypothesis,
//! and the search sees only their hashes.

pub(crate) mod feature;
pub(crate) mod language_model;

use std::{ops::Range, sync::Arc};

use mynah_vocab::{Rows, Sentence, Step, WordId};

use crate::{
    model::Model,
    moves::{Edge, Move},
    options::{Forecast, Options},
};

/// What a scorer may look at during a sentence.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) model: &'a Model,
    pub(crate) sentence: Sentence<'a>,
    pub(crate) options: &'a Options,
}

/// Candidate steps that all lead to the same number of translated words.
pub(crate) struct Batch<'a> {
    pub(crate) moves: &'a mut [Move],
    pub(crate) edges: &'a [Edge],
    /// Every move's `slot` is below this.
    pub(crate) slots: usize,
    pub(crate) is_last: bool,
}

pub(crate) trait Scorer: Send {
    /// Adds to `scores` what each of a source phrase's translations gets for the table limit.
    fn rank(&mut self, _sentence: Sentence<'_>, _targets: &Rows<WordId>, _scores: &mut [f32]) {}

    /// Learns the options from `first` on, and adds to their forecasts.
    fn prepare(&mut self, context: &Context<'_>, first: usize, forecasts: &mut [Forecast]);

    /// Forgets all options but the first `options`, which have `words` target words.
    fn truncate(&mut self, _options: usize, _words: usize) {}

    /// Forgets all hypotheses, and makes the empty one.
    fn begin(&mut self, context: &Context<'_>);

    /// Adds to each move's score and signature, and remembers its state under its slot.
    fn extend(&mut self, context: &Context<'_>, batch: Batch<'_>);

    /// Makes the states in these slots those of the next hypotheses.
    fn commit(&mut self, slots: &[u32]);

    /// Writes the unweighted values of a step from `hypothesis` with `option`.
    fn values(
        &mut self,
        context: &Context<'_>,
        from: (u32, u32),
        step: &Step<'_>,
        values: &mut [f32],
    );
}

/// Makes a thread's scorer, given its weights.
pub(crate) type NewScorer = Arc<dyn Fn(&[f32]) -> Box<dyn Scorer> + Send + Sync>;

/// A feature that keeps state, with the place of its weights.
#[derive(Clone)]
pub(crate) struct Stateful {
    pub(crate) new_scorer: NewScorer,
    pub(crate) values: Range<usize>,
}

/// One thread's scorers, the language models first.
#[derive(Default)]
pub(crate) struct Scorers(Vec<(Box<dyn Scorer>, Range<usize>)>);

impl Scorers {
    pub(crate) fn new(model: &Model, features: &[Stateful]) -> Self {
        let start = |Stateful { new_scorer, values }: &Stateful| {
            (new_scorer(&model.weights[values.clone()]), values.clone())
        };
        // The one that weighs most prunes best. The joint model costs most, so it sees the fewest moves.
        let mut features = Vec::from_iter(features);
        let weight = |feature: &&Stateful| match model.weights[feature.values.clone()] {
            [weight] => weight.abs(),
            _ => -1.0,
        };
        features[..model.language_models.len()].sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        Self(features.into_iter().map(start).collect())
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Scorer>> {
        self.0.iter_mut().map(|(scorer, _)| scorer)
    }

    /// Each scorer with the place of its values.
    pub(crate) fn with_places(
        &mut self,
    ) -> impl Iterator<Item = (&mut Box<dyn Scorer>, Range<usize>)> {
        self.0.iter_mut().map(|(scorer, values)| (scorer, values.clone()))
    }
}
