//! Building the request, and remembering where each of its words came from.

use std::ops::Range;

use mynah_vocab::{Forced, Request, Words, is_separator, split_words};

use super::input::Action;
use super::word::{Reader, Word};
use super::{Input, Stretch, foreign};
use crate::chars::run_len;
use crate::detokenize::JOINER;
use crate::learn::Entry;
use crate::preparation::{Form, Numbering};
use crate::{
    Case, Language, Preparation, SentenceStarts, TextModel, TokenKind, Tokenizer, numbers,
};

/// How Moses' tokeniser writes some characters, and so how an imported system may know them.
pub(crate) const MOSES_ESCAPES: [(&str, &str); 8] = [
    ("&", "&amp;"),
    ("|", "&#124;"),
    ("<", "&lt;"),
    (">", "&gt;"),
    ("'", "&apos;"),
    ("\"", "&quot;"),
    ("[", "&#91;"),
    ("]", "&#93;"),
];

/// A number or name that training saw less often than this is copied: what was learnt about it
/// is more likely to be a slip of the aligner than a translation.
const RARE: u32 = 8;

/// Raw text that is ready for a translator. [`Pipeline::finish`](crate::Pipeline::finish) needs
/// it again to turn a translation into text.
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    pub(crate) text: String,
    pub(crate) request: Request,
    /// One for each word of the request.
    pub(crate) units: Vec<Unit>,
    /// For each forced translation of the request, the text to write for a [`Role::Given`].
    pub(crate) given: Vec<String>,
    /// The translator's words have [`MOSES_ESCAPES`].
    pub(crate) is_escaped: bool,
}

/// The origin of one word of a request.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    /// Its bytes in the raw text. The parts of a compound share theirs.
    pub(crate) range: Range<usize>,
    pub(crate) kind: TokenKind,
    pub(crate) role: Role,
    /// What is known about the whole word.
    pub(crate) entry: Entry,
    pub(crate) case: Case,
    pub(crate) starts_sentence: bool,
    pub(crate) stretch: Option<Stretch>,
    /// If it is copied, then with its case.
    pub(crate) keeps_case: bool,
    is_forced: bool,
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
        &self.text[unit.range.clone()]
    }

    /// Makes a word its own translation.
    pub(super) fn force_copy(&mut self, at: usize) {
        if !self.units[at].is_forced {
            self.force(at, [&self.request.words[at]].into_iter().collect(), String::new());
        }
    }

    fn force(&mut self, at: usize, words: Words, text: String) {
        self.units[at].is_forced = true;
        self.request.forced.push(Forced { span: (at..at + 1).into(), words });
        self.given.push(text);
    }

    /// Adds a word, and returns its position.
    fn push(&mut self, word: &str, unit: Unit) -> usize {
        self.request.words.push(word);
        self.units.push(unit);
        self.units.len() - 1
    }
}

impl Unit {
    fn new(range: Range<usize>, kind: TokenKind, role: Role) -> Self {
        let (entry, case) = (Entry::default(), Case::Lower);
        Self {
            range,
            kind,
            role,
            entry,
            case,
            starts_sentence: false,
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

/// Prepares one input.
pub(crate) struct Preparer<'a> {
    preparation: Preparation,
    model: Option<&'a TextModel>,
    knows: &'a dyn Fn(&str) -> bool,
    is_tokenized: bool,
    prepared: Prepared,
    numbering: Numbering,
    starts: SentenceStarts,
}

impl<'a> Preparer<'a> {
    pub(crate) fn new(
        preparation: Preparation,
        model: Option<&'a TextModel>,
        knows: &'a dyn Fn(&str) -> bool,
        is_tokenized: bool,
    ) -> Self {
        let (prepared, numbering, starts) = Default::default();
        Self { preparation, model, knows, is_tokenized, prepared, numbering, starts }
    }

    pub(crate) fn prepare(mut self, Input { text, mut spans }: Input<'_>) -> Prepared {
        self.prepared.text = text.to_owned();
        self.prepared.is_escaped = self.model.is_none()
            && !self.is_tokenized
            && MOSES_ESCAPES[4..6]
                .iter()
                .any(|(plain, escaped)| (self.knows)(escaped) && !(self.knows)(plain));
        spans.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        let mut at = 0;
        for (range, action) in spans {
            if range.start >= at {
                self.add_text(text, at..range.start);
                at = range.end;
                self.add_span(text, range, action);
            }
        }
        self.add_text(text, at..text.len());
        if !self.is_tokenized && self.protects_markup() {
            self.prepared.fix_layout();
        }
        let Request { walls, words, .. } = &mut self.prepared.request;
        walls.retain(|&wall| wall > 0 && (wall as usize) < words.len());
        walls.sort_unstable();
        walls.dedup();
        self.prepared
    }

    /// A system without a text model has no placeholders, so its markup is copied by force.
    fn protects_markup(&self) -> bool {
        self.preparation.placeholders || self.model.is_none()
    }

    fn add_span(&mut self, text: &str, range: Range<usize>, action: Action) {
        let inner = text[range.clone()].trim_matches(is_separator);
        let start = range.start + run_len(&text[range], is_separator);
        let range = start..start + inner.len();
        match action {
            Action::Wall => self.prepared.request.walls.push(self.prepared.units.len() as u32),
            Action::Force(translations) if !translations.is_empty() => {
                self.add_given(text, range, translations)
            }
            Action::Force(_) => self.add_text(text, range),
            Action::Protect if !inner.is_empty() => {
                self.add_given(text, range, vec![inner.to_owned()])
            }
            Action::Protect | Action::Skip => {}
        }
    }

    /// Adds a span as one word, with its translations.
    fn add_given(&mut self, text: &str, range: Range<usize>, translations: Vec<String>) {
        let first = self.prepared.given.len();
        let word = split_words(&text[range.clone()]).collect::<Vec<_>>().join("_");
        let unit = Unit {
            case: Case::of(&word),
            starts_sentence: self.starts.next(&word),
            ..Unit::new(range, TokenKind::Word, Role::Given(first..first + translations.len()))
        };
        let at = self.prepared.push(if word.is_empty() { "_" } else { &word }, unit);
        for translation in translations {
            let mut forms = Vec::new();
            self.preparation.push_forms(
                self.preparation.target,
                &translation,
                0..translation.len(),
                &mut forms,
            );
            let words = match self.is_tokenized {
                true => Words::from(translation.as_str()),
                false => forms.iter().map(|form| Case::Lower.apply(&form.text)).collect(),
            };
            self.prepared.force(at, words, translation);
        }
    }

    fn add_text(&mut self, text: &str, range: Range<usize>) {
        if self.is_tokenized {
            return split_words(&text[range]).for_each(|word| self.add_as_it_is(text, word));
        }
        let mut forms = Vec::with_capacity(range.len().min(256) / 4);
        self.preparation.push_forms(self.preparation.source, text, range, &mut forms);
        let (lower, units) = self.describe(&forms);
        let evidence = units.iter().map(|unit| match unit.kind {
            TokenKind::Word if self.model.is_some() => {
                foreign::evidence(unit.entry, unit.case != Case::Lower)
            }
            _ => -1,
        });
        let mut foreign = foreign::stretches(evidence).into_iter().peekable();
        let mut at = 0;
        while at < units.len() {
            foreign.next_if(|stretch| stretch.end <= at);
            let is_foreign = foreign.peek().is_some_and(|stretch| stretch.contains(&at));
            at += self.add_form(
                text,
                Place { forms: &forms, lower: &lower, units: &units, at },
                is_foreign,
            );
        }
    }

    /// Adds `word`, a slice of `text` that is tokenised already.
    fn add_as_it_is(&mut self, text: &str, word: &str) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let token = Tokenizer::new(Language::Generic).tokens(word).next();
        let kind =
            token.filter(|token| token.raw == word).map_or(TokenKind::Word, |token| token.kind);
        let at = self.prepared.push(word, Unit::new(start..start + word.len(), kind, Role::Text));
        if matches!(kind, TokenKind::Markup(_)) {
            self.prepared.request.keep.push(at as u32);
        }
    }

    /// The lower-case word and the unit of each form.
    fn describe(&mut self, forms: &[Form<'_>]) -> (Words, Vec<Unit>) {
        let (mut lower, mut word) =
            (Words::with_capacity(forms.len(), 8 * forms.len()), String::new());
        let describe = |form: &Form<'_>| {
            word.clear();
            Case::Lower.write(&form.text, &mut word);
            lower.push(&word);
            let is_markup = matches!(form.kind, TokenKind::Markup(_) | TokenKind::Retweet);
            Unit {
                entry: self.model.map(|model| model.lexicon.get(&word)).unwrap_or_default(),
                case: Case::of(&form.text),
                starts_sentence: !is_markup && self.starts.next(&form.text),
                ..Unit::new(form.range.clone(), form.kind, Role::Text)
            }
        };
        let units = forms.iter().map(describe).collect();
        (lower, units)
    }

    /// Adds the form at a place, and returns how many forms that took.
    fn add_form(&mut self, text: &str, place: Place<'_>, is_foreign: bool) -> usize {
        let (word, unit) = (&place.lower[place.at], place.units[place.at].clone());
        if self.preparation.conventions
            && word.starts_with(|c: char| c.is_ascii_digit())
            && let Some(taken) = self.add_by_convention(text, place)
        {
            return taken;
        }
        match unit.kind {
            TokenKind::Markup(kind) if self.preparation.placeholders => {
                let placeholder = self.numbering.next(kind).as_word();
                self.prepared.push(placeholder, Unit { role: Role::Verbatim, ..unit });
            }
            TokenKind::Markup(_) | TokenKind::Retweet if self.protects_markup() => {
                let at = self.prepared.push(word, Unit { role: Role::Verbatim, ..unit });
                self.prepared.force_copy(at);
            }
            TokenKind::Markup(_) => drop(self.prepared.push(word, unit)),
            _ if is_foreign => {
                let at = self.prepared.push(word, unit);
                self.prepared.force_copy(at);
            }
            _ => match self.model {
                Some(model) => self.add_word(model, place),
                None => self.add_in_known_case(&place.forms[place.at].text, word, unit),
            },
        }
        1
    }

    /// Adds a time, date or unknown ordinal with its translation.
    fn add_by_convention(&mut self, text: &str, place: Place<'_>) -> Option<usize> {
        let languages = (self.preparation.source, self.preparation.target);
        let raw = |at: usize| place.units.get(at).map_or("", |unit| &text[unit.range.clone()]);
        let word = &place.lower[place.at];
        let ordinal = || {
            Some((numbers::with_ending(languages, word).filter(|_| !(self.knows)(word))?, false))
        };
        let (translation, takes_next) =
            numbers::time_or_date(languages, raw(place.at), raw(place.at + 1)).or_else(ordinal)?;
        let last = place.at + usize::from(takes_next);
        self.add_given(
            text,
            place.units[place.at].range.start..place.units[last].range.end,
            vec![translation],
        );
        Some(1 + usize::from(takes_next))
    }

    fn add_word(&mut self, model: &TextModel, place: Place<'_>) {
        let (text, unit) = (&place.lower[place.at], place.units[place.at].clone());
        let Unit { entry, kind, .. } = unit;
        let word =
            Word { text, entry, has_capital: unit.has_capital(), is_in_name: place.is_in_name() };
        let reader = Reader { model, knows: self.knows };
        if kind == TokenKind::Word
            && let Some(stand_in) = reader.stand_in(word)
        {
            for (index, &part) in stand_in.parts.iter().enumerate() {
                let stretch = stand_in.stretch.filter(|_| index == 0);
                self.prepared.push(
                    model.lexicon.word(part),
                    Unit { role: Role::StandIn, stretch, ..unit.clone() },
                );
            }
            return;
        }
        let is_kept = place.passes_through();
        let at = self.prepared.push(text, unit);
        let is_literal =
            kind == TokenKind::Number && !text.ends_with('.') && self.preparation.conventions;
        if entry.count < RARE && (is_literal || (self.preparation.repair && entry.is_copied())) {
            // The casing model knows whether it is a name or a noun that both languages share.
            self.prepared.units[at].keeps_case = place.is_in_name();
            self.prepared.force_copy(at);
        } else if is_kept {
            self.prepared.request.keep.push(at as u32);
        }
    }

    /// For a system without a text model, whose words may be cased, lower-cased or escaped.
    fn add_in_known_case(&mut self, cased: &str, lower: &str, unit: Unit) {
        let mut spellings = [cased, lower].map(str::to_owned);
        if unit.starts_sentence {
            spellings.reverse();
        }
        for (plain, escaped) in MOSES_ESCAPES.iter().filter(|_| self.prepared.is_escaped) {
            spellings = spellings.map(|spelling| spelling.replace(plain, escaped));
        }
        let is_kept = unit.case != Case::Lower || !cased.chars().all(char::is_alphabetic);
        let known = spellings.iter().find(|spelling| (self.knows)(spelling));
        let at = self.prepared.push(known.map_or(lower, |known| known), unit);
        self.prepared.request.keep.extend(is_kept.then_some(at as u32));
    }
}

/// One form among its neighbours.
#[derive(Clone, Copy)]
struct Place<'a> {
    forms: &'a [Form<'a>],
    lower: &'a Words,
    units: &'a [Unit],
    at: usize,
}

impl Place<'_> {
    /// Whether it is capitalised and follows a title or another name.
    fn is_in_name(self) -> bool {
        let Some(before) = self.at.checked_sub(1) else { return false };
        let Unit { entry, case, kind, .. } = self.units[before];
        let is_title = matches!(&self.lower[before], "herr" | "herrn" | "frau" | "dr." | "prof.");
        let is_name =
            entry.is_copied() && !entry.is_lower_case() && entry.target_count < 8 * entry.count;
        self.units[self.at].case == Case::Title
            && (is_title || (kind == TokenKind::Word && case == Case::Title && is_name))
    }

    /// Whether, if unknown, it is copied even when unknown words are dropped: anything but a
    /// plain word in lower case that the target language lacks too.
    fn passes_through(self) -> bool {
        let unit = &self.units[self.at];
        let is_hyphenated = |at: usize| self.forms.get(at).is_some_and(|form| form.text == JOINER);
        unit.case != Case::Lower
            || unit.entry.target_count > 0
            || !self.lower[self.at].chars().all(|c| c.is_lowercase())
            || is_hyphenated(self.at + 1)
            || is_hyphenated(self.at.wrapping_sub(1))
    }
}
