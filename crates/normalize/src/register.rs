//! What kind of line this is: foreign, standard already, shouted, or plainly noisy.

use mynah_text::{Case, TokenKind};
use mynah_vocab::Markup;

use crate::{Reason, piece::Piece, spelling::Sentence};

/// A line with a smaller share of words of the language is foreign.
const NATIVE_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Register {
    /// The share of its words that are of the language, however they are spelt.
    pub(crate) native: f32,
    /// The share of its words that rules would respell.
    pub(crate) informal: f32,
    /// The shares of its longer words that are in capitals, and that start with one.
    pub(crate) shouted: f32,
    pub(crate) capitalised: f32,
    /// Whether it shows no sign of informal writing. Such a line is changed only for good reason.
    pub(crate) is_standard: bool,
}

impl Register {
    pub(crate) fn of(sentence: &Sentence<'_>) -> Self {
        let register = Self { is_standard: true, ..Self::of_words(sentence) };
        let is_standard = register.shouted <= 0.5
            && (0..sentence.pieces.len()).all(|at| !is_informal(sentence, at, register));
        Self { is_standard, ..register }
    }

    /// For a line that is known to be noisy.
    pub(crate) fn of_words(sentence: &Sentence<'_>) -> Self {
        let pieces = sentence.pieces;
        let words = || (0..pieces.len()).filter(|&at| pieces[at].is_word());
        let share = |count: usize, all: usize| count as f32 / all.max(1) as f32;
        let cases =
            || words().filter(|&at| pieces[at].text.len() > 1).map(|at| Case::of(&pieces[at].text));
        let (all, long) = (words().count(), cases().count());
        let foreign = words().filter(|&at| !sentence.word(at).is_native).count();
        Self {
            native: 1.0 - share(foreign, all),
            informal: share(words().filter(|&at| sentence.word(at).usual.is_some()).count(), all),
            shouted: share(cases().filter(|&case| case == Case::Upper).count(), long),
            capitalised: share(cases().filter(|&case| case == Case::Title).count(), long),
            is_standard: false,
        }
    }

    pub(crate) fn is_foreign(self) -> bool {
        self.native < NATIVE_SHARE
    }

    /// Whether the capitals of `piece` mark it as a name or an acronym.
    pub(crate) fn marks_as_name(self, piece: &Piece<'_>) -> bool {
        match Case::of(&piece.text) {
            Case::Lower => false,
            Case::Title => !piece.opened_sentence && piece.text.len() > 1 && self.capitalised < 0.7,
            Case::Upper | Case::Mixed => self.shouted <= 0.5,
        }
    }
}

fn is_informal(sentence: &Sentence<'_>, at: usize, register: Register) -> bool {
    let (pieces, piece) = (sentence.pieces, &sentence.pieces[at]);
    match piece.kind {
        TokenKind::Markup(markup) => {
            !matches!(markup, Markup::Url | Markup::Email | Markup::Cashtag)
        }
        TokenKind::Retweet => true,
        _ if piece.is_mark() => {
            piece.text.len() > 1 && !(piece.text == "..." && piece.after_space) && piece.text != "…"
        }
        TokenKind::Word | TokenKind::Number => {
            let follows_stop =
                at == 0 || (pieces[at - 1].ends_sentence() && pieces[at - 1].text.len() == 1);
            let lacks_capital = follows_stop
                && piece.text.starts_with(char::is_lowercase)
                && Case::of(&piece.text) == Case::Lower;
            let word = sentence.word(at);
            let is_respelt = || match sentence.by_rule(at, register) {
                Some((_, Reason::Context)) => !word.entry.is_plain() || word.entry.listed == 0.0,
                Some((
                    _,
                    Reason::ShortForm
                    | Reason::Repetition
                    | Reason::Digits
                    | Reason::Ending
                    | Reason::Apostrophe,
                )) => word.entry.listed == 0.0,
                _ => false,
            };
            lacks_capital || is_respelt() || (word.is_slang && !register.marks_as_name(piece))
        }
        _ => false,
    }
}
