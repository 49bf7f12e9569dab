//! Building the request for one input.

use std::ops::Range;

use mynah_vocab::{Request, Words, is_separator, split_words};

use super::input::Action;
use super::place::Place;
use super::word::{Reader, StandIn};
use super::{Input, MOSES_ESCAPES, Prepared, Role, Unit, foreign, typed};
use crate::chars::run_len;
use crate::preparation::{Form, Numbering};
use crate::{
    Case, Language, Preparation, SentenceStarts, TextModel, TokenKind, Tokenizer, numbers,
};

/// A number or name that training saw less often than this is copied: what was learnt about it
/// is more likely to be a slip of the aligner than a translation.
const RARE: u32 = 8;

/// What a form is translated as.
enum Reading {
    Itself,
    Other(StandIn),
    /// It is in a stretch of another language, and is copied in place.
    Foreign,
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

    pub(crate) fn prepare(mut self, mut input: Input<'_>) -> Prepared {
        let (text, mut spans) = (input.text, input.take_spans(self.is_tokenized));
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
        input.constrain(&mut self.prepared);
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
        let language = self.preparation.source;
        self.preparation.split(language, text, range, &mut forms);
        if self.preparation.conventions {
            typed::mend(text, language, &mut forms);
        }
        self.preparation.adapt(language, &mut forms);
        let (lower, units) = self.describe(&forms);
        let place = |at| Place { forms: &forms, lower: &lower, units: &units, at };
        let reader = self.model.map(|model| Reader { model, knows: self.knows });
        let mut readings: Vec<_> = (0..units.len())
            .map(|at| {
                reader
                    .as_ref()
                    .and_then(|reader| reader.stand_in(place(at)))
                    .map_or(Reading::Itself, Reading::Other)
            })
            .collect();
        if self.preparation.repair {
            let evidence = units.iter().zip(&readings).map(|(unit, reading)| {
                foreign::evidence(unit, matches!(reading, Reading::Other(_)))
            });
            for stretch in foreign::stretches(evidence) {
                readings[stretch].fill_with(|| Reading::Foreign);
            }
        }
        let mut at = 0;
        while at < units.len() {
            at += self.add_form(text, place(at), &readings[at]);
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
    fn add_form(&mut self, text: &str, place: Place<'_>, reading: &Reading) -> usize {
        let (word, unit) = (&place.lower[place.at], place.units[place.at].clone());
        if self.preparation.conventions
            && word.starts_with(|c: char| c.is_ascii_digit() || c == '+')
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
            _ => match (self.model, reading) {
                (None, _) => self.add_in_known_case(&place.forms[place.at].text, word, unit),
                (Some(_), Reading::Itself) => self.add_word(place),
                (Some(_), Reading::Foreign) => {
                    let at = self.prepared.push(word, unit);
                    self.prepared.pin(at);
                }
                (Some(model), Reading::Other(StandIn { parts, stretch })) => {
                    for (index, &part) in parts.iter().enumerate() {
                        let stretch = stretch.filter(|_| index == 0);
                        let unit = Unit { role: Role::StandIn, stretch, ..unit.clone() };
                        self.prepared.push(model.lexicon.word(part), unit);
                    }
                }
            },
        }
        1
    }

    /// Adds a time, date, unknown ordinal or telephone number with its translation.
    fn add_by_convention(&mut self, text: &str, place: Place<'_>) -> Option<usize> {
        let languages = (self.preparation.source, self.preparation.target);
        let raw = |at: usize| place.units.get(at).map_or("", |unit| &text[unit.range.clone()]);
        let word = &place.lower[place.at];
        let ordinal = || {
            Some((numbers::with_ending(languages, word).filter(|_| !(self.knows)(word))?, false))
        };
        let span = |count: usize| {
            place.units[place.at].range.start..place.units[place.at + count - 1].range.end
        };
        if let Some((translation, takes_next)) =
            numbers::time_or_date(languages, raw(place.at), raw(place.at + 1)).or_else(ordinal)
        {
            let count = 1 + usize::from(takes_next);
            self.add_given(text, span(count), vec![translation]);
            return Some(count);
        }
        let count = numbers::phone_groups((place.at..place.units.len()).map(raw))?;
        // A verb that was moved may have stood between the groups.
        let number = text.get(span(count)).filter(|raw| !raw.contains(char::is_alphabetic))?;
        self.add_given(text, span(count), vec![number.to_owned()]);
        // No language model knows where it goes.
        self.prepared.pin(self.prepared.units.len() - 1);
        Some(count)
    }

    fn add_word(&mut self, place: Place<'_>) {
        let (text, unit) = (&place.lower[place.at], place.units[place.at].clone());
        let Unit { entry, kind, .. } = unit;
        let is_kept = place.passes_through();
        let at = self.prepared.push(text, unit);
        if is_kept && place.follows_unseen() {
            self.prepared.request.walls.push(at as u32);
        }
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
