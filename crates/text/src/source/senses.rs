//! What each word of an input is translated as, and how the request says so.

use std::ops::Range;

use hashbrown::HashMap;
use mynah_vocab::{Words, is_separator};

use super::names::{self, NamePart};
use super::place::{Place, RARE};
use super::terms::{Given, Part};
use super::word::{Reader, StandIn};
use super::{Prepared, Role, Settings, Unit, conventions, foreign};
use crate::detokenize::with_moses_escapes;
use crate::preparation::Numbering;
use crate::{Case, SentenceStarts, TextModel, TokenKind};

/// What a form is translated as.
pub(super) enum Sense {
    Itself,
    Other(StandIn),
    /// A compound with terms of the glossary in it.
    Terms(Vec<Part>),
    Name(NamePart),
    /// It is in a stretch of another language, and is copied in place.
    Foreign,
}

/// Prepares one input.
pub(crate) struct Preparer<'a> {
    pub(super) settings: &'a Settings,
    pub(super) knows: &'a dyn Fn(&str) -> bool,
    pub(super) prepared: Prepared,
    /// For the forms that stand for a whole span, by their bytes.
    pub(super) given: HashMap<Range<usize>, Given>,
    pub(super) numbering: Numbering,
    pub(super) starts: SentenceStarts,
}

impl Preparer<'_> {
    /// The sense of every form of a place's text.
    pub(super) fn senses(&self, place: Place<'_>) -> Vec<Sense> {
        let Settings { preparation, model, glossary, is_tokenized, .. } = self.settings;
        let mut senses: Vec<_> = place.units.iter().map(|_| Sense::Itself).collect();
        let Some(model) = model.as_ref().filter(|_| !is_tokenized) else { return senses };
        let reader = Reader { model, knows: self.knows };
        for (at, sense) in senses.iter_mut().enumerate() {
            let place = Place { at, ..place };
            if place.units[at].role == Role::Text {
                let stand_in = reader.stand_in(place);
                let terms = glossary
                    .as_ref()
                    .and_then(|terms| reader.terms_in(place, stand_in.as_ref(), terms));
                *sense =
                    terms.map(Sense::Terms).or(stand_in.map(Sense::Other)).unwrap_or(Sense::Itself);
            }
        }
        if preparation.repair {
            let evidence = place.units.iter().zip(&senses);
            let evidence = evidence
                .map(|(unit, sense)| foreign::evidence(unit, !matches!(sense, Sense::Itself)));
            for stretch in foreign::stretches(evidence) {
                senses[stretch].fill_with(|| Sense::Foreign);
            }
        }
        if preparation.meaning {
            for (sense, part) in
                senses.iter_mut().zip(names::find(preparation.source, place.lower, place.units))
            {
                // An office is translated as any other word.
                if let Some(part) = part.filter(|&part| part != NamePart::Title(&[])) {
                    *sense = Sense::Name(part);
                }
            }
        }
        senses
    }

    /// Adds the form at a place, and returns how many forms that took.
    pub(super) fn add_form(&mut self, text: &str, place: Place<'_>, sense: &Sense) -> usize {
        let settings = self.settings;
        let (word, unit) = (&place.lower[place.at], place.units[place.at].clone());
        if let Some(given) = self.given.remove(&unit.range) {
            self.add_given(text, unit, given);
            return 1;
        }
        if settings.is_tokenized {
            let is_markup = matches!(unit.kind, TokenKind::Markup(_));
            let at = self.prepared.push(&place.forms[place.at].text, unit);
            self.prepared.request.keep.extend(is_markup.then_some(at as u32));
            return 1;
        }
        if let Some(found) = conventions::find(settings.preparation, text, place, self.knows) {
            let end = place.units[place.at + found.forms - 1].range.end;
            let given = Given { translations: vec![found.translation], is_exact: false };
            let at = self.add_given(text, Unit { range: unit.range.start..end, ..unit }, given);
            if found.is_pinned {
                self.prepared.pin(at);
            }
            return found.forms;
        }
        let is_code = || word.chars().nth(1).is_some();
        match (unit.kind, &settings.model) {
            (TokenKind::Markup(kind), _) if settings.preparation.placeholders => {
                let placeholder = self.numbering.next(kind).as_word();
                self.prepared.push(placeholder, Unit { role: Role::Verbatim, ..unit });
            }
            (TokenKind::Markup(_) | TokenKind::Retweet, _) if settings.protects_markup() => {
                self.add_verbatim(word, unit)
            }
            (TokenKind::Symbol, _) if settings.keeps_meaning() && is_code() => {
                self.add_verbatim(word, unit)
            }
            (TokenKind::Markup(_), _) => drop(self.prepared.push(word, unit)),
            (_, None) => self.add_in_known_case(&place.forms[place.at].text, word, unit),
            (_, Some(model)) => self.add_in_sense(text, model, place, sense),
        }
        1
    }

    fn add_in_sense(&mut self, text: &str, model: &TextModel, place: Place<'_>, sense: &Sense) {
        let (word, unit) = (&place.lower[place.at], place.units[place.at].clone());
        let part = |stretch| Unit { role: Role::StandIn, stretch, ..unit.clone() };
        match sense {
            Sense::Foreign => {
                let at = self.prepared.push(word, unit);
                self.prepared.pin(at);
            }
            Sense::Other(StandIn { parts, stretch }) => {
                for (index, &entry) in parts.iter().enumerate() {
                    let (word, unit) =
                        (model.lexicon.word(entry), part(stretch.filter(|_| index == 0)));
                    // In `Nichtschwimmer`, it does not negate the sentence.
                    if word == "nicht"
                        && parts.len() > 1
                        && self.settings.preparation.has_conventions()
                    {
                        self.add_given(
                            text,
                            unit,
                            Given { translations: vec!["non".into()], is_exact: false },
                        );
                    } else {
                        self.prepared.push(word, unit);
                    }
                }
            }
            Sense::Terms(parts) => {
                for (index, piece) in parts.iter().enumerate() {
                    let unit = Unit { is_joined: index > 0, ..part(None) };
                    match piece {
                        Part::Word(entry) => {
                            self.prepared.push(model.lexicon.word(*entry), unit);
                        }
                        Part::Term(translations) => {
                            let given =
                                Given { translations: translations.clone(), is_exact: false };
                            self.add_given(text, unit, given);
                        }
                    }
                }
            }
            Sense::Name(NamePart::Name) => {
                let is_joined = place.at > 0 && place.units[place.at - 1].kind == TokenKind::Word;
                let at = self.prepared.push(word, Unit { is_joined, ..unit });
                self.prepared.force_copy(at);
            }
            Sense::Name(NamePart::Title(titles)) if self.settings.preparation.has_conventions() => {
                let translations = titles.iter().map(|&title| title.to_owned()).collect();
                self.add_given(text, unit, Given { translations, is_exact: false });
            }
            Sense::Itself | Sense::Name(_) => self.add_word(place),
        }
    }

    fn add_verbatim(&mut self, word: &str, unit: Unit) {
        let at = self.prepared.push(word, Unit { role: Role::Verbatim, ..unit });
        self.prepared.force_copy(at);
    }

    /// Adds a span as one word with its translations, and returns its position.
    fn add_given(
        &mut self,
        text: &str,
        unit: Unit,
        Given { translations, is_exact }: Given,
    ) -> usize {
        let Settings { preparation, is_tokenized, .. } = *self.settings;
        let first = self.prepared.given.len();
        let word = text[unit.range.clone()].replace(is_separator, "_");
        let role = Role::Given(first..first + translations.len());
        let unit = Unit { role, keeps_case: is_exact, case: Case::of(&word), ..unit };
        let at = self.prepared.push(if word.is_empty() { "_" } else { &word }, unit);
        for translation in translations {
            let mut forms = Vec::new();
            preparation.push_forms(
                preparation.target,
                &translation,
                0..translation.len(),
                &mut forms,
            );
            let words = match is_tokenized {
                true => Words::from(translation.as_str()),
                false => forms
                    .iter()
                    .map(|form| Case::Lower.apply_in(preparation.target, &form.text))
                    .collect(),
            };
            self.prepared.force(at, words, translation);
        }
        at
    }

    fn add_word(&mut self, place: Place<'_>) {
        let preparation = self.settings.preparation;
        let (text, unit) = (&place.lower[place.at], place.units[place.at].clone());
        let Unit { entry, kind, .. } = unit;
        let is_kept = place.passes_through();
        let noun = (entry.has_two_cases() && place.is_noun()).then(|| Case::Title.apply(text));
        let at = self
            .prepared
            .push(noun.as_deref().filter(|noun| (self.knows)(noun)).unwrap_or(text), unit);
        if is_kept && place.follows_unseen() {
            self.prepared.request.walls.push(at as u32);
        }
        let is_literal =
            kind == TokenKind::Number && !text.ends_with('.') && preparation.conventions;
        if entry.count < RARE && (is_literal || (preparation.repair && entry.is_copied())) {
            // The casing model knows whether it is a name or a noun that both languages share.
            self.prepared.units[at].keeps_case = place.is_in_name();
            self.prepared.force_copy(at);
        } else if is_kept {
            self.prepared.request.keep.push(at as u32);
        }
    }

    /// For a system without a text model, whose words may be cased, lower-cased or escaped.
    fn add_in_known_case(&mut self, cased: &str, lower: &str, unit: Unit) {
        let mut spellings = [cased, lower];
        if unit.starts_sentence {
            spellings.reverse();
        }
        let is_kept = unit.case != Case::Lower || !cased.chars().all(char::is_alphabetic);
        let known = spellings
            .into_iter()
            .flat_map(|word| [word.into(), with_moses_escapes(word)])
            .find(|word| (self.knows)(word));
        let at = self.prepared.push(known.as_deref().unwrap_or(lower), unit);
        self.prepared.request.keep.extend(is_kept.then_some(at as u32));
    }
}
