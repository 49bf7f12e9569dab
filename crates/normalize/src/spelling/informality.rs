//! Telling a standard line from a noisy one.

use mynah_text::{Case, TokenKind};
use mynah_vocab::Markup;

use super::{Register, Sentence};
use crate::{Reason, class::Classes, thresholds::*};

impl Register {
    pub(crate) fn of(sentence: &Sentence<'_>) -> Self {
        let register = Self { is_standard: true, ..Self::of_words(sentence) };
        let words = sentence.pieces.iter().filter(|piece| piece.is_word()).count().max(1);
        let mut signs = 0;
        let is_standard = !register.is_shouted
            && (0..sentence.pieces.len()).all(|at| {
                signs += informality(sentence, at, register);
                signs < words
            });
        Self { is_standard, ..register }
    }
}

/// The most words that a line may have for this piece alone to make it noisy. In a long line, one
/// ellipsis or one odd letter is more likely to be meant.
fn informality(sentence: &Sentence<'_>, at: usize, register: Register) -> usize {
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
            let (word, is_lower) = (sentence.word(at), piece.case == Case::Lower);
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
                _ if piece.case == Case::Mixed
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
