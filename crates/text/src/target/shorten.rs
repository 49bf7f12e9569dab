//! Leaving text out, when no translation fits.

use std::{cmp::Reverse, ops::Range};

use mynah_vocab::{Markup, WordClass};

use super::draft::{Draft, Piece};
use crate::chars::JOINER;
use crate::learn::{Lexicon, log2};
use crate::{Language, LengthLimit, meaning};

/// Before a number, these are a part of its value.
const BOUNDS: [&str; 8] =
    ["under", "over", "below", "above", "least", "unter", "über", "mindestens"];
/// How many of the words that were left out get a second chance.
const RETRIES: usize = 32;

impl Draft<'_> {
    /// Leaves out whole words, the least important first, until the text fits.
    pub(crate) fn shorten(
        &mut self,
        limit: LengthLimit,
        language: Language,
        lexicon: Option<&Lexicon>,
    ) {
        let mut words = self.whole_words(language);
        self.is_shortened = true;
        words.sort_by_cached_key(|word| {
            let importance =
                self.pieces[word.clone()].iter().map(|piece| importance(piece, language, lexicon));
            (importance.max(), Reverse(word.start))
        });
        let fits = |kept: &[Range<usize>]| {
            let mut kept = kept.to_vec();
            kept.sort_by_key(|word| word.start);
            limit.fits(&self.write(&kept.into_iter().flatten().collect::<Vec<_>>(), |_, _| {}))
        };
        // Leaving out `enough` words always fits, starting with all of them.
        let (mut too_few, mut enough) = (0, words.len());
        while too_few + 1 < enough {
            let count = too_few.midpoint(enough);
            *(if fits(&words[count..]) { &mut enough } else { &mut too_few }) = count;
        }
        let mut kept = words.split_off(enough);
        // The last word that went may have made room for shorter ones.
        for word in words.into_iter().rev().take(RETRIES) {
            if self.pieces[word.start].word.contains(char::is_alphanumeric) {
                kept.push(word);
                if !fits(&kept) {
                    kept.pop();
                }
            }
        }
        self.pieces.iter_mut().for_each(|piece| piece.is_left_out = true);
        kept.into_iter().flatten().for_each(|at| self.pieces[at].is_left_out = false);
        for marks in [["(", ")"], ["[", "]"], ["{", "}"], ["\""; 2]] {
            let is_mark = |piece: &Piece<'_>| marks.contains(&piece.word);
            if self.pieces.iter().any(|piece| is_mark(piece) && piece.is_left_out) {
                self.pieces.iter_mut().for_each(|piece| piece.is_left_out |= is_mark(piece));
            }
        }
    }

    /// The words of this translation whose source has no counterpart in a `shorter` one.
    pub(crate) fn lost_in(&self, shorter: &Draft<'_>) -> Vec<String> {
        let is_kept = shorter.translated();
        let lost = self.pieces.iter().filter(|piece| piece.source.is_some_and(|at| !is_kept[at]));
        lost.map(|piece| piece.text.to_string()).collect()
    }

    /// The stretches of text that were left out.
    pub(super) fn left_out(&self) -> Vec<String> {
        let runs = self.pieces.split(|piece| !piece.is_left_out).filter(|run| !run.is_empty());
        let join = |run: &[Piece<'_>]| {
            let spaced =
                run.iter().flat_map(|piece| [if piece.has_space { " " } else { "" }, &piece.text]);
            spaced.skip(1).collect()
        };
        let kept = self.kept();
        let tags = self.tags.iter().filter(|tag| !self.is_written(tag, &kept));
        runs.map(join).chain(tags.map(|tag| tag.text.to_owned())).collect()
    }

    /// The pieces that stand or fall together: those of `don't`, `well-known` or `under 5 years`.
    fn whole_words(&self, language: Language) -> Vec<Range<usize>> {
        let is_word_part = |piece: &Piece<'_>| {
            piece.markup.is_none()
                && (piece.word == JOINER
                    || piece.text.contains(|c: char| c.is_alphanumeric() || "-/%$£€".contains(c)))
        };
        let is_counted = |number: &Piece<'_>, noun: &Piece<'_>| {
            let is_number = number.word.contains(char::is_numeric)
                || meaning::value_of(language, number.word).is_some();
            is_number
                && is_word_part(noun)
                && meaning::of(language, noun.word).class == WordClass::Content
        };
        let words = self.pieces.chunk_by(|a, b| {
            (!b.has_space && is_word_part(a) && is_word_part(b))
                || (is_quantity(a, language) && (is_quantity(b, language) || is_counted(a, b)))
                || (BOUNDS.contains(&a.word) && is_quantity(b, language))
        });
        let mut end = 0;
        words
            .map(|word| {
                end += word.len();
                end - word.len()..end
            })
            .collect()
    }
}

fn is_quantity(piece: &Piece<'_>, language: Language) -> bool {
    piece.markup.is_none() && meaning::is_quantity(language, piece.word)
}

/// Punctuation, words from the most frequent to the rarest, markup, quantities, and negations.
fn importance(piece: &Piece<'_>, language: Language, lexicon: Option<&Lexicon>) -> (u8, i32) {
    match piece.markup {
        Some(Markup::Emoji | Markup::Emoticon) => (3, 0),
        Some(Markup::Hashtag | Markup::Cashtag) => (4, 0),
        Some(Markup::Url | Markup::Email) => (5, 0),
        Some(Markup::Mention) => (6, 0),
        None if is_quantity(piece, language) => (7, 0),
        None if meaning::of(language, piece.word).class == WordClass::Negation => (8, 0),
        None if !piece.text.contains(char::is_alphanumeric) => (0, 0),
        None if piece.is_fixed => (2, 0),
        None => match lexicon {
            Some(lexicon) => (1, -log2(lexicon.get(piece.word).target_count)),
            None => (1, piece.word.len().min(16) as i32),
        },
    }
}
