//! Stateful features of a search.

use bytemuck::Pod;

use crate::{Link, PairId, Span, Vocabulary, WordId, Words};

/// How a phrase lies in the source relative to the one that was translated before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// It starts right after it.
    Monotone,
    /// It ends right before it.
    Swap,
    /// Anywhere else.
    Discontinuous,
}

impl Orientation {
    /// All three, in the order of Moses' scores.
    pub const ALL: [Self; 3] = [Self::Monotone, Self::Swap, Self::Discontinuous];

    /// The orientation of `next` after `previous`, which is `0..0` at the start of a sentence.
    #[inline]
    pub fn between(previous: Span, next: Span) -> Self {
        if next.start == previous.end {
            Self::Monotone
        } else if next.end == previous.start {
            Self::Swap
        } else {
            Self::Discontinuous
        }
    }
}

/// The source words that are translated: all before the first gap, and some of the next 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    first_gap: u32,
    window: u64,
}

impl Coverage {
    /// The first position that is not translated.
    #[inline]
    pub fn first_gap(self) -> u32 {
        self.first_gap
    }

    /// Bit `i` is set if position `first_gap() + i` is translated.
    #[inline]
    pub fn window(self) -> u64 {
        self.window
    }

    /// Whether every word of `span` is translated.
    #[inline]
    pub fn covers(self, span: Span) -> bool {
        let Some(offset) = span.start.checked_sub(self.first_gap) else {
            return span.end <= self.first_gap;
        };
        self.window.unbounded_shr(offset).trailing_ones() as usize >= span.len()
    }

    /// The coverage after translating `span`, which must be untranslated, and either start at the
    /// first gap or end within 64 words of it.
    #[inline]
    pub fn with(self, span: Span) -> Self {
        let (offset, len) = (span.start - self.first_gap, span.len() as u32);
        if offset > 0 {
            return Self { window: self.window | !u64::MAX.unbounded_shl(len) << offset, ..self };
        }
        let rest = self.window.unbounded_shr(len);
        let done = rest.trailing_ones();
        Self { first_gap: span.end + done, window: rest.unbounded_shr(done) }
    }
}

/// The words of the sentence that is being translated.
#[derive(Clone, Copy, Debug)]
pub struct Sentence<'a> {
    /// The source words.
    pub source: &'a Words,
    /// The phrase table's target words.
    pub vocabulary: &'a Vocabulary,
    /// Copied and forced words that the table does not have. Their ids follow the vocabulary's.
    pub local_words: &'a Words,
}

impl<'a> Sentence<'a> {
    /// The spelling of a target word.
    #[inline]
    pub fn target_word(&self, id: WordId) -> &'a str {
        match id.index().checked_sub(self.vocabulary.len()) {
            Some(local) if local < self.local_words.len() => &self.local_words[local],
            _ => self.vocabulary.word(id),
        }
    }
}

/// A translation of some source words.
#[derive(Clone, Copy, Debug)]
pub struct Phrase<'a> {
    /// Its id in the phrase table; `None` if it is copied, forced or dropped.
    pub pair: Option<PairId>,
    /// The target words, which [`Sentence::target_word`] spells.
    pub target: &'a [WordId],
    /// The links, counted from the start of each phrase.
    pub links: &'a [Link],
}

/// One step of a search: a phrase is appended to a partial translation.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The whole sentence.
    pub sentence: Sentence<'a>,
    /// The phrase.
    pub phrase: Phrase<'a>,
    /// The source words that it translates.
    pub span: Span,
    /// The source words of the phrase before it; `0..0` for the first. Hypotheses whose last
    /// phrases end alike can recombine, so a feature that reads the start keeps it in its state.
    pub previous: Span,
    /// What was translated before this step.
    pub coverage: Coverage,
    /// Whether this step completes the translation.
    pub is_last: bool,
}

/// One of a phrase's two meetings with its neighbours in the translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    /// The phrase is appended in this orientation.
    Entering(Orientation),
    /// The next phrase is appended to it in this orientation.
    Leaving(Orientation),
}

/// A feature of the log-linear model. A search calls it in batches, with static dispatch inside
/// each, so `extend` can be inlined.
pub trait Feature: Send + Sync + 'static {
    /// All that the feature remembers of a partial translation: `()`, an integer, an array or any
    /// other plain data. It is all zeros at the start of a sentence. Hypotheses recombine only
    /// when their states have the same bytes.
    type State: Pod + Send;

    /// The number of values, each with its own weight.
    fn value_count(&self) -> usize {
        1
    }

    /// If it is indexed by [`PairId`], the [identity](crate::PhraseSource::identity) of the table
    /// that gave those ids. A decoder over any other refuses the feature.
    fn phrase_table(&self) -> Option<u64> {
        None
    }

    /// Scores a step and updates the state. `values` arrives as zeros.
    fn extend(&self, state: &mut Self::State, step: &Step<'_>, values: &mut [f32]);

    /// Optionally guesses the values that a phrase will get at a join, in any sentence. `values`
    /// arrives as zeros. Guesses steer the search and never enter a score.
    fn estimate(&self, _phrase: Phrase<'_>, _join: Join, _values: &mut [f32]) {}
}
