//! All that can be said of a word without its context.

use hashbrown::HashMap;
use mynah_vocab::WordId;

use super::{
    Memory, Network, Style, by_rule,
    candidates::{self, Depth},
    features::{self, Proposal},
};
use crate::{
    Reason, class::Classes, components::Fluency, lexicon::Entry, model::Model, postings::Key,
};

/// A word this frequent in standard text is respelt only as tables say.
const SETTLED_FROM: f32 = 5.3;
/// A word this frequent is not taken for a typing error.
const DELIBERATE_FROM: f32 = 3.7;

/// What a trained ranker draws on.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub(crate) memory: &'a Memory,
    /// Of standard and of noisy text.
    pub(crate) language_models: [&'a dyn Fluency; 2],
    pub(crate) style: Style,
    /// Weeds out candidates, once it is trained.
    pub(crate) screen: Option<&'a Network>,
}

#[derive(Clone, Copy)]
pub(crate) struct Speller<'a> {
    pub(crate) model: &'a Model,
    pub(crate) evidence: Option<Evidence<'a>>,
    /// The user's own short forms.
    pub(crate) custom: Option<&'a HashMap<String, String>>,
}

#[derive(Debug)]
pub(crate) struct Word {
    key: String,
    pub(crate) entry: Entry,
    pub(super) custom: Option<String>,
    /// What the rules make of it wherever it stands.
    pub(crate) usual: Option<(String, Reason)>,
    /// A hash of that, or else of the word.
    pub(crate) usual_key: Key,
    /// The classes of that, or else of the word.
    pub(crate) classes: Classes,
    pub(super) is_ambiguous: bool,
    /// Whether it belongs to the language, however it is spelt.
    pub(crate) is_native: bool,
    /// Whether standard text would not have it.
    pub(crate) is_slang: bool,
    /// Whether the annotated text has it.
    pub(super) is_seen: bool,
    /// Its id in each language model.
    pub(super) ids: [WordId; 2],
    /// How each language model should see it as a neighbour: its first and its last word.
    pub(super) as_neighbour: [[WordId; 2]; 2],
    pub(super) proposals: Vec<Proposal>,
}

impl Word {
    /// Something that is never respelt.
    pub(super) fn fixed(key: &str, classes: Classes) -> Self {
        Self {
            key: key.to_owned(),
            entry: Entry::default(),
            custom: None,
            usual: None,
            usual_key: Key::of(0).text(key).number(classes.0.into()),
            classes,
            is_ambiguous: false,
            is_native: false,
            is_slang: false,
            is_seen: false,
            ids: [WordId::UNKNOWN; 2],
            as_neighbour: [[WordId::UNKNOWN; 2]; 2],
            proposals: Vec::new(),
        }
    }

    pub(super) fn usual_text(&self) -> &str {
        self.usual.as_ref().map_or(&self.key, |(text, _)| text)
    }
}

impl Speller<'_> {
    pub(super) fn analyse(&self, key: &str) -> Word {
        let (lexicon, habits) = (&self.model.lexicon, &self.model.habits);
        let (entry, has_letters) = (lexicon.get(key), key.contains(char::is_alphabetic));
        let forms: Vec<_> = self
            .evidence
            .iter()
            .flat_map(|evidence| evidence.memory.forms(key, evidence.style))
            .collect();
        let count = |counts: &[f32; 2]| 4.0 * counts[0] + counts[1];
        let seen: f32 = forms.iter().map(|(_, counts)| count(counts)).sum();
        let kept =
            forms.iter().find(|(form, _)| *form == key).map_or(0.0, |(_, counts)| count(counts));
        let depth = match self.evidence {
            _ if !has_letters
                || entry.frequency() >= SETTLED_FROM
                || (kept >= 16.0 && kept == seen) =>
            {
                Depth::Tables
            }
            None if entry.is_known() => Depth::Tables,
            Some(_) if entry.listed > 0.0 || entry.standard >= DELIBERATE_FROM => Depth::Patterns,
            _ => Depth::Everything,
        };
        let candidates = candidates::find(self, key, depth);
        let stems = habits.suffixes.iter().filter_map(|suffix| key.strip_suffix(suffix.as_str()));
        let stem =
            stems.map(|stem| lexicon.get(stem)).find(|stem| stem.is_known() && key.len() > 4);
        let usual = by_rule::usual(key, entry.is_known() || stem.is_some(), lexicon, &candidates)
            .map(|(candidate, reason)| (candidate.text.clone(), reason));
        let usual_text = usual.as_ref().map_or(key, |(text, _)| text);
        let first_word = usual_text.split(' ').next().unwrap_or(key);
        let classes = match lexicon.get(first_word).classes {
            _ if !has_letters && key.contains(char::is_numeric) => Classes::NUMBER,
            _ if !has_letters => Classes::EDGE,
            Classes(0) => stem.map_or(Classes(0), |stem| stem.classes | Classes::PLURAL),
            classes => classes,
        };
        let custom = self.custom.and_then(|custom| custom.get(key).cloned());
        let is_ambiguous = !habits.readings(key).is_empty();
        let is_mostly_changed = seen >= 8.0 && kept < 0.3 * seen;
        let mut parts = key.split(['-', '\'']).take(2);
        let is_listed =
            parts.any(|part| lexicon.get(part).is_known()) || entry.is_known() || stem.is_some();
        let mut word = Word {
            entry,
            usual_key: Key::of(0).text(usual_text),
            is_ambiguous,
            is_native: (is_listed && !entry.classes.meets(Classes::FOREIGN))
                || usual.is_some()
                || custom.is_some()
                || is_ambiguous
                || is_mostly_changed,
            is_slang: (is_mostly_changed
                && has_letters
                && entry.listed == 0.0
                && entry.standard < entry.noisy - 0.7)
                || (entry.classes == Classes::INTERJECTION && entry.listed < 4.0),
            is_seen: seen > 0.0,
            custom,
            ..Word::fixed(key, classes)
        };
        if let Some(evidence) = &self.evidence {
            let likeliest = forms
                .iter()
                .filter(|(form, _)| !form.is_empty())
                .max_by(|a, b| count(&a.1).total_cmp(&count(&b.1)));
            let likeliest = likeliest.map_or(usual_text, |(form, _)| form);
            let [standard, noisy] = evidence.language_models;
            let ends = [likeliest.split(' ').next(), likeliest.rsplit(' ').next()];
            word.ids = [standard.word_id(key), noisy.word_id(key)];
            word.as_neighbour =
                [ends.map(|end| standard.word_id(end.unwrap_or(key))), [word.ids[1]; 2]];
            word.proposals = features::propose(
                self.model,
                evidence,
                key,
                entry,
                usual.as_ref().map(|(text, _)| text.as_str()),
                candidates,
            );
        }
        Word { usual, ..word }
    }
}
