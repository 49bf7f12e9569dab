//! Building the request for one input.

use std::{ops::Range, sync::Arc};

use hashbrown::HashMap;
use mynah_vocab::{Markup, Request, Words, is_separator, split_words};

use super::input::Action;
use super::names::{self, NamePart};
use super::place::Place;
use super::reading::{Normalizer, Reading};
use super::terms::Part;
use super::word::{Reader, StandIn};
use super::{Input, Prepared, Role, Unit, conventions, foreign, typed};
use crate::chars::run_len;
use crate::detokenize::with_moses_escapes;
use crate::preparation::{Form, Numbering};
use crate::{
    Case, Glossary, Language, Preparation, SentenceStarts, TextModel, TokenKind, Tokenizer,
};

/// A number or name that training saw less often than this is copied: what was learnt about it
/// is more likely to be a slip of the aligner than a translation.
pub(super) const RARE: u32 = 8;

/// All that decides how an input is prepared.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) preparation: Preparation,
    pub(crate) model: Option<TextModel>,
    pub(crate) is_tokenized: bool,
    pub(crate) glossary: Option<Arc<Glossary>>,
    pub(crate) normalizer: Option<Normalizer>,
}

impl Settings {
    pub(crate) fn keeps_meaning(&self) -> bool {
        self.preparation.meaning && !self.is_tokenized
    }

    pub(crate) fn fits_articles(&self) -> bool {
        self.preparation.meaning || self.glossary.is_some()
    }

    /// A system without a text model has no placeholders, so its markup is copied by force.
    fn protects_markup(&self) -> bool {
        self.preparation.placeholders || self.model.is_none()
    }
}

/// What a form is translated as.
enum Sense {
    Itself,
    Other(StandIn),
    /// A compound with terms of the glossary in it.
    Terms(Vec<Part>),
    Name(NamePart),
    /// It is in a stretch of another language, and is copied in place.
    Foreign,
}

/// Translations of which one must come out.
pub(super) struct Given {
    pub(super) translations: Vec<String>,
    /// They are the caller's own, and get no capital at the start of a sentence.
    pub(super) is_exact: bool,
}

/// Prepares one input.
pub(crate) struct Preparer<'a> {
    settings: &'a Settings,
    knows: &'a dyn Fn(&str) -> bool,
    prepared: Prepared,
    /// For the forms that stand for a whole span, by their bytes.
    given: HashMap<Range<usize>, Given>,
    numbering: Numbering,
    starts: SentenceStarts,
}

impl<'a> Preparer<'a> {
    pub(crate) fn new(settings: &'a Settings, knows: &'a dyn Fn(&str) -> bool) -> Self {
        let (prepared, given, numbering, starts) = Default::default();
        Self { settings, knows, prepared, given, numbering, starts }
    }

    pub(crate) fn prepare(mut self, mut input: Input<'_>) -> Prepared {
        let settings = self.settings;
        let spans = input.take_spans(settings.is_tokenized);
        let Reading { text: edited, elements, spans } = Reading::new(settings, input.text, spans);
        self.prepared.is_escaped = settings.model.is_none() && !settings.is_tokenized;
        let text = edited.as_str();
        let (mut forms, mut at) = (Vec::with_capacity(text.len().min(256) / 4), 0);
        for (range, action) in spans {
            self.push_forms(text, at..range.start, &mut forms);
            at = range.end;
            let inner = text[range.clone()].trim_matches(is_separator);
            let start = range.start + run_len(&text[range], is_separator);
            let range = start..start + inner.len();
            let translations = match action {
                Action::Force(translations) if !translations.is_empty() => translations,
                Action::Protect if !inner.is_empty() => {
                    vec![edited.original()[edited.to_original(range.clone())].to_owned()]
                }
                Action::Force(_) | Action::Protect => {
                    self.push_forms(text, range, &mut forms);
                    continue;
                }
                Action::Skip => continue,
                Action::Cut | Action::Wall | Action::Break => {
                    self.add_forms(text, &mut forms);
                    self.add_boundary(&action);
                    continue;
                }
            };
            forms.push(self.given_form(text, range, Given { translations, is_exact: true }));
        }
        self.push_forms(text, at..text.len(), &mut forms);
        self.add_forms(text, &mut forms);

        let mut prepared = self.prepared;
        prepared.set_text(edited, elements);
        let languages = (settings.preparation.source, settings.preparation.target);
        prepared.opens_compounds =
            settings.keeps_meaning() && languages == (Language::German, Language::English);
        if !settings.is_tokenized && settings.protects_markup() {
            prepared.fix_layout();
        }
        if settings.keeps_meaning() {
            prepared.keep_together(settings.preparation.source);
        }
        input.constrain(&mut prepared);
        let Request { walls, words, .. } = &mut prepared.request;
        walls.retain(|&wall| wall > 0 && (wall as usize) < words.len());
        walls.sort_unstable();
        walls.dedup();
        prepared
    }

    fn add_boundary(&mut self, action: &Action) {
        let Prepared { request, units, .. } = &mut self.prepared;
        request.walls.extend((!matches!(action, Action::Cut)).then_some(units.len() as u32));
        if let (Action::Break, Some(last)) = (action, units.last_mut()) {
            (last.ends_sentence, self.starts) = (true, SentenceStarts::default());
        }
    }

    /// Appends the forms of a stretch of text, with one for each term of the glossary.
    fn push_forms<'t>(&mut self, text: &'t str, range: Range<usize>, forms: &mut Vec<Form<'t>>) {
        let Settings { preparation, is_tokenized, glossary, .. } = self.settings;
        let first = forms.len();
        if *is_tokenized {
            forms.extend(split_words(&text[range]).map(|word| tokenized_form(text, word)));
        } else {
            preparation.split(preparation.source, text, range, forms);
            if let Some(model) =
                self.settings.model.as_ref().filter(|_| preparation.source.is_other())
            {
                model.join_abbreviations(forms);
            }
            if preparation.conventions {
                typed::mend(text, preparation.source, forms, first);
            }
        }
        let Some(glossary) = glossary else { return };
        let (mut words, mut key) = (forms.split_off(first).into_iter(), String::new());
        loop {
            let ranges = words.as_slice().iter().map(|form| form.range.clone());
            let count = glossary.words_of_term(text, ranges, &mut key);
            let Some(form) = words.next() else { break };
            let Some(count) = count else {
                forms.push(form);
                continue;
            };
            let end =
                words.by_ref().take(count - 1).last().map_or(form.range.end, |last| last.range.end);
            let range = form.range.start..end;
            forms.push(self.given_form(text, range.clone(), glossary.given(&text[range])));
        }
    }

    /// One form for a whole span. It is spelled as the last word, whose place in a clause it takes.
    fn given_form<'t>(&mut self, text: &'t str, range: Range<usize>, given: Given) -> Form<'t> {
        let last = text[range.clone()].rsplit(is_separator).next().unwrap_or_default();
        self.given.insert(range.clone(), given);
        Form { text: if last.is_empty() { "_" } else { last }.into(), range, kind: TokenKind::Word }
    }

    /// Adds the forms between two boundaries, and leaves none.
    fn add_forms(&mut self, text: &str, forms: &mut Vec<Form<'_>>) {
        let Settings { preparation, is_tokenized, .. } = *self.settings;
        if !is_tokenized {
            preparation.adapt(preparation.source, forms);
        }
        let (lower, units) = self.describe(forms);
        let place = |at| Place { forms, lower: &lower, units: &units, at };
        let senses = self.senses(place(0));
        let mut at = 0;
        while at < units.len() {
            at += self.add_form(text, place(at), &senses[at]);
        }
        forms.clear();
    }

    /// The lower-case word and the unit of each form.
    fn describe(&mut self, forms: &[Form<'_>]) -> (Words, Vec<Unit>) {
        let (mut lower, mut word) =
            (Words::with_capacity(forms.len(), 8 * forms.len()), String::new());
        let mut units = Vec::<Unit>::with_capacity(forms.len());
        for form in forms {
            word.clear();
            Case::Lower.write_in(self.settings.preparation.source, &form.text, &mut word);
            lower.push(&word);
            let is_markup = matches!(form.kind, TokenKind::Markup(_) | TokenKind::Retweet);
            let is_given = self.given.contains_key(&form.range);
            let mut unit = Unit {
                entry: self
                    .settings
                    .model
                    .as_ref()
                    .map(|m| m.lexicon.get(&word))
                    .unwrap_or_default(),
                case: Case::of(&form.text),
                starts_sentence: !is_markup && self.starts.next(&form.text),
                ..Unit::new(
                    form.range.clone(),
                    form.kind,
                    if is_given { Role::Given(0..0) } else { Role::Text },
                )
            };
            // Where markup or a quotation mark stands for a full stop, only the capital shows it.
            if let Some(before) = units.last_mut().filter(|_| self.settings.keeps_meaning())
                && (unit.has_capital() && unit.entry.is_lower_case() && word != "sie")
                && match before.kind {
                    TokenKind::Markup(markup) => markup != Markup::Mention,
                    _ => &lower[lower.len() - 2] == "\"",
                }
            {
                (before.ends_sentence, unit.starts_sentence) = (true, true);
            }
            units.push(unit);
        }
        (lower, units)
    }

    /// The sense of every form of a place's text.
    fn senses(&self, place: Place<'_>) -> Vec<Sense> {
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
                *sense = part.map_or(std::mem::replace(sense, Sense::Itself), Sense::Name);
            }
        }
        senses
    }

    /// Adds the form at a place, and returns how many forms that took.
    fn add_form(&mut self, text: &str, place: Place<'_>, sense: &Sense) -> usize {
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
            Sense::Name(NamePart::Title(titles))
                if !titles.is_empty() && self.settings.preparation.has_conventions() =>
            {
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
        let at = self.prepared.push(text, unit);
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

/// The form of `word`, a slice of `text` that is tokenised already.
fn tokenized_form<'t>(text: &str, word: &'t str) -> Form<'t> {
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    let token = Tokenizer::new(Language::Generic).tokens(word).next();
    let kind = token.filter(|token| token.raw == word).map_or(TokenKind::Word, |token| token.kind);
    Form { text: word.into(), range: start..start + word.len(), kind }
}
