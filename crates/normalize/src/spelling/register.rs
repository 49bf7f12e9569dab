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
        let [mut all, mut long, mut upper, mut title] = [0; 4];
        let [mut foreign, mut common, mut informal] = [0; 3];
        let (mut dialect, mut is_telling) = (0.0, false);
        for (at, piece) in sentence.pieces.iter().enumerate() {
            let word = sentence.word(at);
            dialect += sentence.dialect(at);
            if !piece.is_word() {
                continue;
            }
            all += 1;
            informal += usize::from(word.usual.is_some());
            if piece.text.len() > 1 {
                long += 1;
                upper += usize::from(piece.case == Case::Upper);
                title += usize::from(piece.case == Case::Title);
            }
            foreign += usize::from(!word.is_native);
            if !word.is_native && !piece.may_be_name() {
                common += 1;
                is_telling |= word.classes.meets(Classes::FOREIGN) || !piece.text.is_ascii();
            }
        }
        let share = |count: usize, all: usize| count as f32 / all.max(1) as f32;
        Self {
            native: 1.0 - share(foreign, all),
            has_foreign_words: is_telling || common >= MIN_FOREIGN_WORDS,
            informal: share(informal, all),
            dialect: [dialect, all as f32],
            is_shouted: 2 * upper > long,
            capitalised: share(title, long.max(3)),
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
        match piece.case {
            Case::Lower => false,
            Case::Title => {
                !piece.opened_sentence && piece.text.len() > 1 && self.capitalised < TITLED_SHARE
            }
            Case::Upper | Case::Mixed => !self.is_shouted,
        }
    }
}
