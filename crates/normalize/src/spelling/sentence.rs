//! A line with the analyses of its words, which each thread caches.

use hashbrown::HashMap;
use mynah_text::TokenKind;
use mynah_vocab::Markup;
use smallvec::SmallVec;

use super::{Speller, word::Word};
use crate::{class::Classes, lexicon::Entry, piece::Piece, postings::Key, thresholds::*};

/// The cache is emptied when it holds more words than this.
const MAX_CACHED: usize = 60_000;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// By the word, and by whether its capital marks it as a name.
    places: HashMap<Key, usize>,
    words: Vec<Word>,
}

pub(crate) struct Sentence<'a> {
    pub(crate) pieces: &'a [Piece<'a>],
    pub(super) speller: &'a Speller<'a>,
    words: Vec<&'a Word>,
}

impl Cache {
    /// A cache must only ever be given one speller.
    pub(crate) fn read<'a>(
        &'a mut self,
        speller: &'a Speller<'a>,
        pieces: &'a [Piece<'a>],
    ) -> Sentence<'a> {
        if self.words.is_empty() || self.words.len() > MAX_CACHED {
            self.places.clear();
            self.words = [Classes::MARKUP, Classes::EDGE, Classes::default()]
                .map(|classes| Word::fixed("", classes))
                .into();
        }
        let places: SmallVec<[usize; 64]> =
            pieces.iter().map(|piece| self.place_of(speller, piece)).collect();
        Sentence {
            pieces,
            speller,
            words: places.into_iter().map(|place| &self.words[place]).collect(),
        }
    }

    fn place_of(&mut self, speller: &Speller<'_>, piece: &Piece<'_>) -> usize {
        match piece.kind {
            TokenKind::Markup(Markup::Emoticon | Markup::Emoji) => 1,
            TokenKind::Markup(_) => 0,
            _ if piece.key.len() > MAX_WORD_BYTES => 2,
            _ => {
                let is_name = speller.is_for_text && piece.may_be_name();
                *self.places.entry(Key::of(is_name.into()).text(&piece.key)).or_insert_with(|| {
                    self.words.push(speller.analyse(&piece.key, is_name));
                    self.words.len() - 1
                })
            }
        }
    }
}

impl<'a> Sentence<'a> {
    pub(crate) fn word(&self, at: usize) -> &'a Word {
        self.words[at]
    }

    pub(crate) fn near(&self, at: usize, offset: isize) -> Option<&'a Word> {
        self.words.get(at.checked_add_signed(offset)?).copied()
    }

    /// How much the piece at `at` shows that the line is like the annotated ones. `LA` says nothing
    /// of writers who end sentences in `la`.
    pub(super) fn dialect(&self, at: usize) -> f32 {
        if self.pieces[at].has_inner_capital() { 0.0 } else { self.word(at).dialect }
    }

    /// Whether a piece is used as a word, unlike the `u` of `f*u`, the `2` of `$2`, and a word that
    /// is quoted by itself.
    pub(super) fn stands_apart(&self, at: usize) -> bool {
        let binds = |piece: &Piece<'_>| {
            piece.kind == TokenKind::Symbol
                || matches!(&*piece.text, "'" | "’" | "*" | "/" | "-" | "&" | "%" | "#")
        };
        let is_bound_left = at > 0 && !self.pieces[at].after_space && binds(&self.pieces[at - 1]);
        let is_bound_right =
            self.pieces.get(at + 1).is_some_and(|next| !next.after_space && binds(next));
        let is_quoted = matches!(self.pieces.get(at.wrapping_sub(1)..at + 2), Some([open, word, close])
            if matches!((&*open.text, &*close.text), ("\"", "\"") | ("“", "”") | ("`", "`")) && !word.after_space && !close.after_space);
        let is_sign = self.pieces[at].key == "&" || self.pieces[at].key == "@";
        let touches = || {
            !self.pieces[at].after_space
                || self.pieces.get(at + 1).is_some_and(|next| !next.after_space)
        };
        let is_bound = is_bound_left || is_bound_right || (is_sign && touches());
        let is_letter = |piece: &&Piece<'_>| piece.is_word() && piece.key.chars().nth(1).is_none();
        let (before, rest) = self.pieces.split_at(at);
        let letters = |side: &mut dyn Iterator<Item = &Piece<'_>>| {
            side.take(SPELT_OUT).take_while(is_letter).count()
        };
        let ahead = letters(&mut rest.iter());
        let is_spelt_out = ahead > 0 && ahead + letters(&mut before.iter().rev()) >= SPELT_OUT;
        !is_quoted && !is_spelt_out && (self.pieces[at].key.len() > 2 || !is_bound)
    }

    /// The known word that the piece at `at` and the next make together.
    pub(super) fn joined(&self, at: usize) -> Option<(&'a str, Entry)> {
        let [first, second] = self.pieces.get(at..at + 2)? else { return None };
        if !first.is_word()
            || !second.is_word()
            || first.key.len() + second.key.len() > MAX_WORD_BYTES
        {
            return None;
        }
        let mut bytes = SmallVec::<[u8; MAX_WORD_BYTES]>::from_slice(first.key.as_bytes());
        bytes.extend_from_slice(second.key.as_bytes());
        let lexicon = &self.speller.model.lexicon;
        let id = lexicon.target_id(str::from_utf8(&bytes).ok()?)?;
        Some((lexicon.word(id), lexicon.entry(id))).filter(|(_, entry)| entry.is_known())
    }
}
