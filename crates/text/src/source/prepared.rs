//! A request, with where each of its words came from.

use std::{borrow::Cow, ops::Range};

use mynah_vocab::{Forced, Request, Words};

use super::{EditedText, Element, Stretch};
use crate::learn::Entry;
use crate::{Case, TokenKind};

/// Raw text that is ready for a translator. [`Pipeline::finish`](crate::Pipeline::finish) needs
/// it again to turn a translation into text.
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    pub(crate) text: EditedText,
    /// The inline markup that was lifted out of the text.
    pub(crate) elements: Vec<Element>,
    /// The bytes of its tags in the original, in order.
    tags: Vec<Range<usize>>,
    pub(crate) request: Request,
    /// One for each word of the request.
    pub(crate) units: Vec<Unit>,
    /// For each forced translation of the request, the text to write for a [`Role::Given`].
    pub(crate) given: Vec<String>,
    /// The translator's words may have the escapes of Moses' tokeniser.
    pub(crate) is_escaped: bool,
    /// The target language writes the source's compound nouns without hyphens.
    pub(crate) opens_compounds: bool,
}

/// The origin of one word of a request.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    /// Its bytes in the edited text. The parts of a compound share theirs.
    pub(crate) range: Range<usize>,
    pub(crate) kind: TokenKind,
    pub(crate) role: Role,
    /// What is known about the whole word.
    pub(crate) entry: Entry,
    pub(crate) case: Case,
    pub(crate) starts_sentence: bool,
    pub(crate) stretch: Option<Stretch>,
    /// A sentence starts after it, although it is no full stop.
    pub(crate) ends_sentence: bool,
    /// It stays right after the word before it.
    pub(super) is_joined: bool,
    /// If it is copied or given, then with its case.
    pub(crate) keeps_case: bool,
    pub(super) is_forced: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The word is the text itself, in the form that models see.
    Text,
    /// It is a part of the text, or another form of it.
    StandIn,
    /// The text must come out byte for byte, exactly once.
    Verbatim,
    /// One of these forced translations must come out.
    Given(Range<usize>),
}

impl Prepared {
    /// What to translate.
    pub fn request(&self) -> &Request {
        &self.request
    }

    pub(crate) fn raw(&self, unit: &Unit) -> &str {
        &self.text.as_str()[unit.range.clone()]
    }

    pub(crate) fn original_range(&self, unit: &Unit) -> Range<usize> {
        self.text.to_original(unit.range.clone())
    }

    /// A word as it was written, with its entities but without any tags inside it.
    pub(crate) fn written(&self, unit: &Unit) -> Cow<'_, str> {
        let (original, Range { mut start, end }) =
            (self.text.original(), self.original_range(unit));
        let mut written = Cow::Borrowed("");
        let tags = &self.tags[self.tags.partition_point(|tag| tag.start < start)..];
        for tag in tags.iter().take_while(|tag| tag.end <= end) {
            written += &original[start..tag.start];
            start = tag.end;
        }
        written + &original[start..end]
    }

    pub(super) fn set_text(&mut self, text: EditedText, elements: Vec<Element>) {
        self.tags = elements.iter().flat_map(|element| element.tags.clone()).collect();
        self.tags.sort_unstable_by_key(|tag| (tag.start, tag.end));
        (self.text, self.elements) = (text, elements);
    }

    /// Makes a word its own translation.
    pub(super) fn force_copy(&mut self, at: usize) {
        if !self.units[at].is_forced {
            self.force(at, [&self.request.words[at]].into_iter().collect(), String::new());
        }
    }

    /// Copies a word, and lets nothing move across it.
    pub(super) fn pin(&mut self, at: usize) {
        self.force_copy(at);
        self.request.walls.extend([at as u32, at as u32 + 1]);
    }

    pub(super) fn force(&mut self, at: usize, words: Words, text: String) {
        self.units[at].is_forced = true;
        self.request.forced.push(Forced::new((at..at + 1).into(), words));
        self.given.push(text);
    }

    /// Adds a word, and returns its position.
    pub(super) fn push(&mut self, word: &str, unit: Unit) -> usize {
        self.request.words.push(word);
        self.units.push(unit);
        self.units.len() - 1
    }
}

impl Unit {
    pub(super) fn new(range: Range<usize>, kind: TokenKind, role: Role) -> Self {
        let (entry, case) = (Entry::default(), Case::Lower);
        Self {
            range,
            kind,
            role,
            entry,
            case,
            starts_sentence: false,
            ends_sentence: false,
            is_joined: false,
            stretch: None,
            keeps_case: true,
            is_forced: false,
        }
    }

    /// Whether it has a capital that no sentence start or shouting explains.
    pub(crate) fn has_capital(&self) -> bool {
        self.case == Case::Mixed || (self.case == Case::Title && !self.starts_sentence)
    }
}

impl std::borrow::Borrow<Request> for Prepared {
    fn borrow(&self) -> &Request {
        &self.request
    }
}
