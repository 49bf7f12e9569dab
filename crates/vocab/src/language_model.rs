//! What a search needs from a language model.

use std::hash::Hash;

use crate::WordId;

/// One question to a [`LanguageModel`], answered in place.
#[derive(Clone, Copy, Debug)]
pub struct Query<S> {
    /// The state before the word; afterwards, the state after it.
    pub state: S,
    /// The word to score.
    pub word: WordId,
    /// Afterwards, the word's log10 probability.
    pub log10: f32,
}

/// Scores a word after a small, copyable state.
pub trait LanguageModel: Send + Sync {
    /// What the model remembers of the words so far. Equal states score every continuation
    /// alike; the less a state keeps, the more hypotheses recombine.
    type State: Copy + Eq + Hash + Send + Sync + 'static;

    /// The id under which the model scores `word`: [`WordId::UNKNOWN`] if it does not have it.
    fn id(&self, word: &str) -> WordId;

    /// The longest n-gram: no score depends on more than `order() - 1` words of history.
    fn order(&self) -> usize;

    /// The state at the start of a sentence.
    fn start_state(&self) -> Self::State;

    /// The state that knows no history, for scoring a fragment.
    fn empty_state(&self) -> Self::State;

    /// The log10 probability of `word` after `state`, and the state after it.
    fn score(&self, state: &Self::State, word: WordId) -> (f32, Self::State);

    /// Answers independent queries, which lets a large model overlap their cache misses.
    fn score_batch(&self, queries: &mut [Query<Self::State>]) {
        for query in queries {
            (query.log10, query.state) = self.score(&query.state, query.word);
        }
    }
}
