//! The unigrams of an ARPA file, through which the words of its other lines become ids.

use std::borrow::Cow;

use mynah_io::{Error, ShortWords};
use mynah_vocab::{Vocabulary, VocabularyBuilder, WordId, escape, unescape};

use super::{
    cursor::{Cursor, Field},
    number::plain_number,
    sections::Piece,
};
use crate::{
    draft::Tagged,
    table::{DEAD_END, Weights},
};

pub(super) const REPEATED: &str = "this n-gram is listed twice; remove one of its lines";

const LINES_AHEAD: usize = 32;

pub(super) struct Lexicon {
    pub(super) words: Vocabulary,
    pub(super) unigrams: Vec<Weights>,
    /// Beside `<unk>`, `<UNK>` is a word of the text.
    has_lower_unknown: bool,
    short_words: ShortWords,
}

impl Lexicon {
    /// Reads the section of the 1-grams.
    pub(super) fn read(pieces: &[Piece]) -> Result<Self, Error> {
        let (mut count, mut has_lower_unknown) = (0, false);
        for mut cursor in pieces.iter().map(Piece::cursor) {
            while cursor.skip_blank_lines().is_some() {
                parse_line(&mut cursor, 1, |field| {
                    (count, has_lower_unknown) =
                        (count + 1, has_lower_unknown | (field.text == "<unk>"));
                })?;
            }
        }
        let (mut words, mut short_words) =
            (VocabularyBuilder::new(), ShortWords::with_capacity(count));
        let mut unigrams = vec![Weights::ABSENT; words.len()];
        for mut cursor in pieces.iter().map(Piece::cursor) {
            while cursor.skip_blank_lines().is_some() {
                let mut word = WordId::UNKNOWN;
                let weights = parse_line(&mut cursor, 1, |field| {
                    word = words.intern(&word_of(field.text, has_lower_unknown));
                    short_words.insert(field.packed, word);
                })?;
                unigrams.resize(words.len(), Weights::ABSENT);
                if !std::mem::replace(&mut unigrams[word.index()], weights).is_absent() {
                    return Err(cursor.error(REPEATED));
                }
            }
        }
        Ok(Self { words: words.finish(), unigrams, has_lower_unknown, short_words })
    }

    /// Parses a piece of the section whose heading is on line `heading`. Tags count from there.
    pub(super) fn parse(
        &self,
        piece: &Piece,
        (order, is_top): (usize, bool),
        heading: u64,
        Tagged { batch, tags }: &mut Tagged,
    ) -> Result<(), Error> {
        let (mut cursor, mut fields) = (piece.cursor(), Vec::with_capacity(LINES_AHEAD * order));
        while cursor.skip_blank_lines().is_some() {
            // The words of some lines are all asked for before the first is looked up.
            while fields.len() < LINES_AHEAD * order && cursor.skip_blank_lines().is_some() {
                batch.weights.push(parse_line(&mut cursor, order, |field| {
                    fields.push((field, self.short_words.home(field.packed)));
                })?);
                if is_top && batch.weights.last().is_some_and(|last| !last.is_dead_end()) {
                    return Err(cursor.error(
                        "this n-gram has a back-off, but the header names no higher order; copy \
                         the file again if that is missing, or else remove the back-off",
                    ));
                }
                tags.push((cursor.line - heading) as u32);
            }
            for (field, home) in fields.drain(..) {
                let id = self.short_words.get(field.packed, home).or_else(|| self.id(field.text));
                batch.words.push(id.ok_or_else(|| {
                    cursor.line = heading + u64::from(tags[batch.words.len() / order]);
                    let word = field.text;
                    cursor.error(format!("`{word:.40}` is not among the 1-grams; add it there"))
                })?);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn id(&self, field: &str) -> Option<WordId> {
        let id = self.words.id(&word_of(field, self.has_lower_unknown));
        id.filter(|&id| id == WordId::UNKNOWN || !self.unigrams[id.index()].is_absent())
    }
}

/// Parses an n-gram's line, giving `take` each of its `order` words.
#[inline(always)]
fn parse_line<'a>(
    cursor: &mut Cursor<'a>,
    order: usize,
    mut take: impl FnMut(Field<'a>),
) -> Result<Weights, Error> {
    let log10 = number(cursor, "a log10 probability")?;
    if log10 > 0.0 {
        return Err(cursor.error(
            "this log10 probability is above 0, as a fault of IRSTLM can leave it; replace it by 0",
        ));
    }
    for _ in 0..order {
        let field = cursor.field().ok_or_else(|| cursor.unexpected("", "another word"))?;
        take(field);
    }
    let backoff = number(cursor, "a back-off weight")?;
    match cursor.field() {
        Some(field) => Err(cursor.unexpected(field.text, "the end of the line")),
        None => Ok(Weights { log10, backoff: if backoff == 0.0 { DEAD_END } else { backoff } }),
    }
}

/// The next field as a number, or 0 at the end of the line.
#[inline(always)]
fn number(cursor: &mut Cursor<'_>, what: &str) -> Result<f32, Error> {
    let Some(field) = cursor.field() else { return Ok(0.0) };
    let any_number = || field.text.parse().ok().filter(|&number| number < f32::INFINITY);
    plain_number(field).or_else(any_number).ok_or_else(|| cursor.unexpected(field.text, what))
}

/// The word that other toolkits write as `field`.
pub(crate) fn word_of(field: &str, has_lower_unknown: bool) -> Cow<'_, str> {
    match field {
        "<UNK>" if !has_lower_unknown => word_of("<unk>", false),
        "<s>" | "</s>" | "<unk>" => format!(" {field}").into(),
        // What no export would write is another tool's own word.
        _ => Some(unescape(field))
            .filter(|word| word == field || escape(word) == field)
            .unwrap_or(field.into()),
    }
}
