//! Building the request for one input.

use std::ops::Range;

use mynah_vocab::{Markup, Request, Words, is_separator, split_words};

use super::input::Action;
use super::place::Place;
use super::reading::Reading;
use super::terms::Given;
use super::{Input, Prepared, Preparer, Role, Settings, Unit, typed};
use crate::chars::run_len;
use crate::clauses::{self, Token};
use crate::form::Form;
use crate::{Case, Language, SentenceStarts, TokenKind, Tokenizer};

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
            self.reorder_clauses(forms);
        }
        let (lower, units) = self.describe(forms);
        let has_capitals = units.iter().any(|unit| unit.case == Case::Title);
        let place = |at| Place { forms, lower: &lower, units: &units, has_capitals, at };
        let senses = self.senses(place(0));
        let mut at = 0;
        while at < units.len() {
            at += self.add_form(text, place(at), &senses[at]);
        }
        forms.clear();
    }

    fn reorder_clauses(&self, forms: &mut Vec<Form<'_>>) {
        let Settings { preparation, model, .. } = self.settings;
        let Some(model) = model.as_ref().filter(|_| preparation.reorders_clauses()) else { return };
        let lower: Words = forms.iter().map(|form| Case::Lower.apply(&form.text)).collect();
        let tokens = forms.iter().zip(lower.iter()).map(|(form, lower)| {
            let usage = model.lexicon.get(lower).usage();
            Token { text: &form.text, lower, kind: form.kind, usage }
        });
        let order = clauses::order(preparation.source, &Vec::from_iter(tokens));
        *forms = order.iter().map(|&at| forms[at].clone()).collect();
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
}

/// The form of `word`, a slice of `text` that is tokenised already.
fn tokenized_form<'t>(text: &str, word: &'t str) -> Form<'t> {
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    let token = Tokenizer::new(Language::Generic).tokens(word).next();
    let kind = token.filter(|token| token.raw == word).map_or(TokenKind::Word, |token| token.kind);
    Form { text: word.into(), range: start..start + word.len(), kind }
}
