//! Moving verbs and their subjects to where the other language has them, by rule, after Collins,
//! Koehn and Kučerová (2005). There is no parser. Closed lists give the function words, and the
//! training text says which of the others are verbs.

mod english;
mod german;

use std::ops::Range;

use crate::{Language, TokenKind};
pub(crate) use german::opens_noun_phrase;

/// A longer clause is left as it is.
const MAX_CLAUSE: usize = 64;

/// How the training text uses a word that is in no list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Usage {
    /// It is too rare to tell.
    #[default]
    Unknown,
    Verb,
    /// In German an adjective before its noun, and in English a noun or an adjective.
    Nominal,
    /// In German an adverb or a predicate, and in English a word that is both noun and verb.
    Other,
    /// It nearly always has a capital, so it is a noun or a name even where its writer gave it none.
    Noun,
}

/// A word of the text.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) lower: &'a str,
    pub(crate) kind: TokenKind,
    pub(crate) usage: Usage,
}

/// What a word's neighbours have said about it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    occurrences: u64,
    verb: u64,
    nominal: u64,
}

impl Evidence {
    pub(crate) fn add(&mut self, other: Self) {
        self.occurrences += other.occurrences;
        self.verb += other.verb;
        self.nominal += other.nominal;
    }

    pub(crate) fn usage(self, language: Language) -> Usage {
        match language {
            Language::German => german::usage(self),
            _ => english::usage(self),
        }
    }
}

/// Calls `add` with the position of each word that is in no list, and what the text shows about it.
pub(crate) fn observe(language: Language, text: &[Token<'_>], add: impl FnMut(usize, Evidence)) {
    match language {
        Language::German => german::observe(text, add),
        _ => english::observe(text, add),
    }
}

/// The positions of the words of a German or English text, in the other language's order.
/// English contractions must be spelled out.
pub(crate) fn order(language: Language, text: &[Token<'_>]) -> Vec<usize> {
    match language {
        Language::German => german::order(text),
        _ => english::order(text),
    }
}

/// A word with its part of speech, on its way to a new place.
#[derive(Clone, Copy)]
struct Word<'a, Tag> {
    /// In lower case.
    text: &'a str,
    tag: Tag,
    usage: Usage,
    is_markup: bool,
    origin: usize,
}

impl<'a, Tag> Word<'a, Tag> {
    fn new(origin: usize, token: &Token<'a>, tag: Tag) -> Self {
        let is_markup = matches!(token.kind, TokenKind::Markup(_));
        Self { text: token.lower, tag, usage: token.usage, is_markup, origin }
    }
}

/// Outside the text, every word is a boundary without letters.
fn tag<Tag: Copy + Default>(words: &[Word<'_, Tag>], at: usize) -> Tag {
    words.get(at).map(|word| word.tag).unwrap_or_default()
}

fn text<'a, Tag>(words: &[Word<'a, Tag>], at: usize) -> &'a str {
    words.get(at).map_or("", |word| word.text)
}

/// Moves `part` so that it stands before the word that is now at `to`, unless that is inside it.
fn shift<T>(words: &mut [T], part: Range<usize>, to: usize) {
    if to <= part.start {
        words[to..part.end].rotate_right(part.len());
    } else if to >= part.end {
        words[part.start..to].rotate_left(part.len());
    }
}

/// Whether `word` is in a list with a space between its words.
fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}
