//! What goes into a search and what comes out.

use crate::{Link, Span, Words};

/// A tokenised sentence to translate, with the caller's constraints.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The source words. A placeholder among them comes out exactly once, linked to its source.
    pub words: Words,
    /// Spans whose translation is given. Several for the same span compete. One that is empty,
    /// out of range, or overlaps a different, earlier one is ignored.
    pub forced: Vec<Forced>,
    /// Translations that compete with the table's. One that is empty, out of range, or overlaps
    /// a forced span is ignored.
    pub suggested: Vec<Forced>,
    /// Positions that nothing moves across: all words before a wall are translated before any
    /// word from it on. A phrase may span a wall. A wall inside a zone holds only within that zone.
    pub walls: Vec<u32>,
    /// Spans that move as a block: once one is begun, it is finished before any phrase outside it.
    /// They may nest. One that cuts a forced span or another zone is ignored.
    pub zones: Vec<Span>,
    /// Positions of words that, if unknown, are copied even when unknown words are dropped, as
    /// words with a digit always are.
    pub keep: Vec<u32>,
    /// A limit on the length of the translation.
    pub budget: Option<LengthBudget>,
}

impl From<Words> for Request {
    fn from(words: Words) -> Self {
        Self { words, ..Self::default() }
    }
}

/// Splits tokenised text into words.
impl From<&str> for Request {
    fn from(text: &str) -> Self {
        Words::from(text).into()
    }
}

/// The translation that a span must get.
#[derive(Clone, Debug, PartialEq)]
pub struct Forced {
    /// The source words.
    pub span: Span,
    /// Their translation.
    pub words: Words,
    /// From 0 to 1. As in Moses, the phrase table's values share its logarithm equally.
    pub probability: f32,
}

impl Forced {
    /// A translation with a probability of 1.
    pub fn new(span: Span, words: Words) -> Self {
        Self { span, words, probability: 1.0 }
    }
}

/// A limit on the summed widths of a translation's words.
#[derive(Clone, Copy, Debug)]
pub struct LengthBudget {
    /// The greatest sum allowed.
    pub limit: u32,
    /// What a target word adds to the length, with any space before it.
    pub width: fn(&str) -> u32,
}

/// Where a segment's target words come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The phrase table.
    Table,
    /// The source: the word is unknown, or a placeholder.
    Copied,
    /// The request.
    Forced,
    /// Nowhere: the word is unknown, and unknown words are dropped.
    Dropped,
}

/// One phrase of a translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// The source words.
    pub source: Span,
    /// The target words.
    pub target: Span,
    /// Where the target words come from.
    pub origin: Origin,
}

/// A translation with its derivation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Translation {
    /// The target words.
    pub words: Words,
    /// The links between source and target words.
    pub links: Vec<Link>,
    /// The phrases, in target order.
    pub segments: Vec<Segment>,
    /// The unweighted feature values, one for each weight.
    pub values: Vec<f32>,
    /// The model score: the weighted values, plus the fixed penalty for unknown words.
    pub score: f32,
}

/// Translates tokenised sentences under weights that can be changed.
pub trait Translator: Sync {
    /// Working memory and caches. Keep one for each thread, and reuse it.
    type Scratch: Default + Send;

    /// Whether `word` has a translation of its own.
    fn knows(&self, word: &str) -> bool;

    /// Up to `n` translations with distinct words, best first. For `n > 0` the list is empty only
    /// if no translation fits the request's budget.
    fn n_best(&self, request: &Request, n: usize, scratch: &mut Self::Scratch) -> Vec<Translation>;

    /// The weights, in the order of [`Translation::values`].
    fn weights(&self) -> &[f32];

    /// Replaces the weights.
    ///
    /// # Errors
    /// If their number differs from that of [`weights`](Self::weights), which then stay.
    fn set_weights(&mut self, weights: &[f32]) -> Result<(), WeightCountError>;
}

/// A model was given more or fewer weights than it has feature values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeightCountError {
    /// The number of weights.
    pub found: usize,
    /// The number of feature values.
    pub expected: usize,
}

impl WeightCountError {
    /// Refuses `weights` unless there are `expected` of them.
    pub fn check(weights: &[f32], expected: usize) -> Result<(), Self> {
        let found = weights.len();
        if found == expected { Ok(()) } else { Err(Self { found, expected }) }
    }
}

impl std::fmt::Display for WeightCountError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} weights were given, but the model needs {}", self.found, self.expected)
    }
}

impl std::error::Error for WeightCountError {}
