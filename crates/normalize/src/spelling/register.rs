//! What kind of line this is: foreign, standard already, shouted, or plainly noisy.

use mynah_text::Case;

use super::Sentence;
use crate::{class::Classes, lexicon::Lexicon, piece::Piece, thresholds::*};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Register {
    /// The share of its words that are of the language, however they are spelt.
    pub(crate) native: f32,
    /// Whether its unknown words are of another language, and no mere names or slang.
    pub(super) has_foreign_words: bool,
    /// The share of its words that rules would respell.
    pub(crate) informal: f32,
    /// How many of its words the annotation mostly changes, and how many it has.
    pub(super) dialect: [f32; 2],
    /// Whether most of its longer words are in capitals.
    pub(crate) is_shouted: bool,
    /// The share of them that start with a capital.
    pub(crate) capitalised: f32,
    /// Whether it shows hardly a sign of informal writing. Such a line is changed only for good reason.
    pub(crate) is_standard: bool,
}

impl Register {
    /// For a line that is known to be noisy.
    pub(crate) fn of_words(sentence: &Sentence<'_>) -> Self {
        let pieces = sentence.pieces;
        let words = || (0..pieces.len()).filter(|&at| pieces[at].is_word());
        let share = |count: usize, all: usize| count as f32 / all.max(1) as f32;
        let cases =
            || words().filter(|&at| pieces[at].text.len() > 1).map(|at| Case::of(&pieces[at].text));
        let (all, long) = (words().count(), cases().count());
        let foreign = || words().filter(|&at| !sentence.word(at).is_native);
        let is_telling = |at: usize| {
            sentence.word(at).classes.meets(Classes::FOREIGN) || !pieces[at].text.is_ascii()
        };
        let may_be_name =
            |&at: &usize| Case::of(&pieces[at].text) == Case::Title && !pieces[at].opened_sentence;
        let common = || foreign().filter(|at| !may_be_name(at));
        Self {
            native: 1.0 - share(foreign().count(), all),
            has_foreign_words: common().any(is_telling) || common().count() >= MIN_FOREIGN_WORDS,
            informal: share(words().filter(|&at| sentence.word(at).usual.is_some()).count(), all),
            dialect: [(0..pieces.len()).map(|at| sentence.word(at).dialect).sum(), all as f32],
            is_shouted: 2 * cases().filter(|&case| case == Case::Upper).count() > long,
            capitalised: share(cases().filter(|&case| case == Case::Title).count(), long.max(3)),
            is_standard: false,
        }
    }

    /// From 0 to 1: how unlike the annotated lines it is, without a word that has this much `dialect`.
    /// What a model has learnt from those says little of a strange line.
    pub(crate) fn strangeness(self, dialect: f32) -> f32 {
        let [all, words] = self.dialect;
        (1.0 - (all - dialect) / words.max(MIN_DIALECT_WORDS) / DIALECT_SHARE).clamp(0.0, 1.0)
    }

    pub(crate) fn is_foreign(self, lexicon: &Lexicon) -> bool {
        self.native < NATIVE_SHARE && self.has_foreign_words && lexicon.known_words() >= MIN_LEXICON
    }

    /// Whether the capitals of `piece` mark it as a name or an acronym.
    pub(crate) fn marks_as_name(self, piece: &Piece<'_>) -> bool {
        match Case::of(&piece.text) {
            Case::Lower => false,
            Case::Title => {
                !piece.opened_sentence && piece.text.len() > 1 && self.capitalised < TITLED_SHARE
            }
            Case::Upper | Case::Mixed => !self.is_shouted,
        }
    }
}
