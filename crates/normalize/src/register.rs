//! What kind of line this is: foreign, standard already, shouted, or plainly noisy.

use mynah_text::{Case, TokenKind};
use mynah_vocab::Markup;

use crate::{
    Reason,
    class::Classes,
    lexicon::Lexicon,
    piece::Piece,
    spelling::Sentence,
    thresholds::{DIALECT_SHARE, MIN_DIALECT_WORDS, MIN_FOREIGN_WORDS, MIN_LEXICON, NATIVE_SHARE},
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Register {
    /// The share of its words that are of the language, however they are spelt.
    pub(crate) native: f32,
    /// Whether its unknown words are of another language, and no mere names or slang.
    has_foreign_words: bool,
    /// The share of its words that rules would respell.
    pub(crate) informal: f32,
    /// How many of its words the annotation mostly changes, and how many it has.
    dialect: [f32; 2],
    /// The shares of its longer words that are in capitals, and that start with one.
    pub(crate) shouted: f32,
    pub(crate) capitalised: f32,
    /// Whether it shows hardly a sign of informal writing. Such a line is changed only for good reason.
    pub(crate) is_standard: bool,
}

impl Register {
    pub(crate) fn of(sentence: &Sentence<'_>) -> Self {
        let register = Self { is_standard: true, ..Self::of_words(sentence) };
        let signs: usize =
            (0..sentence.pieces.len()).map(|at| informality(sentence, at, register)).sum();
        let words = sentence.pieces.iter().filter(|piece| piece.is_word()).count();
        let is_standard = register.shouted <= 0.5 && signs < words.max(1);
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
            shouted: share(cases().filter(|&case| case == Case::Upper).count(), long),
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
            Case::Title => !piece.opened_sentence && piece.text.len() > 1 && self.capitalised < 0.7,
            Case::Upper | Case::Mixed => self.shouted <= 0.5,
        }
    }
}

/// The most words that a line may have for this piece alone to make it noisy. In a long line, one
/// ellipsis or one odd letter is more likely to be meant.
fn informality(sentence: &Sentence<'_>, at: usize, register: Register) -> usize {
    const SLIGHT: usize = 12;
    const CLEAR: usize = 30;
    let (pieces, piece) = (sentence.pieces, &sentence.pieces[at]);
    let runs_on = || pieces.get(at + 1).is_some_and(|next| next.is_word() && !next.after_space);
    match piece.kind {
        TokenKind::Markup(Markup::Url | Markup::Email | Markup::Cashtag) => 0,
        TokenKind::Markup(_) | TokenKind::Retweet => pieces.len(),
        _ if piece.text == "…" => 0,
        _ if piece.text == "..." => SLIGHT,
        _ if piece.text == "," && at + 1 == pieces.len() => CLEAR,
        _ if piece.is_mark() && piece.text.len() > 1 => CLEAR,
        _ if piece.is_mark() && at > 0 && (piece.after_space || runs_on()) => SLIGHT,
        TokenKind::Word | TokenKind::Number => {
            let (word, is_lower) = (sentence.word(at), Case::of(&piece.text) == Case::Lower);
            let is_lower = is_lower && piece.text.starts_with(char::is_lowercase);
            match sentence.by_rule(at, register).map(|(_, reason)| reason) {
                _ if is_lower
                    && word.entry.all_classes.meets(Classes::CAPITALISED)
                    && piece.after_space
                    && sentence.near(at, 1).is_some_and(|next| next.classes != Classes::EDGE) =>
                {
                    pieces.len()
                }
                _ if is_lower && sentence.initials(at, register).is_some() => pieces.len(),
                _ if is_lower
                    && at <= 2
                    && pieces[..at].iter().all(|piece| piece.kind == TokenKind::Punctuation) =>
                {
                    CLEAR
                }
                Some(
                    Reason::ShortForm | Reason::Repetition | Reason::Digits | Reason::Apostrophe,
                ) if word.entry.listed == 0.0 => CLEAR,
                Some(Reason::Context) if piece.text == "@" => 0,
                Some(_) => SLIGHT,
                _ if Case::of(&piece.text) == Case::Mixed
                    && word.entry.listed >= 5.0
                    && word.entry.is_plain() =>
                {
                    SLIGHT
                }
                // A message that stops short, unlike a heading.
                _ if at + 1 == pieces.len()
                    && is_lower
                    && !piece.is_abbreviation()
                    && pieces.iter().any(|piece| piece.text == "I") =>
                {
                    CLEAR
                }
                _ if is_lower
                    && (pieces[at - 1].ends_sentence() || at == 2 && pieces[1].text == ":") =>
                {
                    SLIGHT
                }
                _ if word.is_slang && !register.marks_as_name(piece) => SLIGHT,
                _ => 0,
            }
        }
        _ => 0,
    }
}
