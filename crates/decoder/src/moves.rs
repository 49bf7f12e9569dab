//! The steps that a search considers, as its scorers see them.

use mynah_vocab::{Coverage, Span};

use crate::options::Group;

/// A bundle of hypotheses and a span that they can take.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// Before the step.
    pub(crate) coverage: Coverage,
    pub(crate) span: Span,
    pub(crate) members: (u32, u32),
    pub(crate) group: Group,
    pub(crate) orientation: u32,
    /// The step's score apart from its option and the stateful features.
    pub(crate) score: f32,
    /// `score` with the future cost after the step.
    pub(crate) outlook: f32,
    /// The greatest width after the step that can still be completed.
    pub(crate) room: u32,
}

/// A candidate step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Move {
    /// The hash of all that decides recombination.
    pub(crate) signature: u64,
    pub(crate) hypothesis: u32,
    pub(crate) option: u32,
    pub(crate) edge: u32,
    /// Where the scorers keep its states.
    pub(crate) slot: u32,
    pub(crate) previous: Span,
    /// The score so far.
    pub(crate) score: f32,
    /// The guess at the score of its best completion.
    pub(crate) estimate: f32,
}
