//! All that can be said of a word without its context.

use std::{cell::OnceCell, f32::consts::LN_10};

use mynah_vocab::WordId;

use super::{
    Evidence, Speller,
    candidate::Candidate,
    channel::{self, Deliberate},
    proposal::{Proposal, propose},
    search::{self, Depth},
};
use crate::{Reason, class::Classes, lexicon::Entry, postings::Key, thresholds::*};

#[derive(Debug, Default)]
pub(crate) struct Word {
    pub(super) key: String,
    pub(crate) entry: Entry,
    pub(super) custom: Option<String>,
    /// What the rules make of it wherever it stands.
    pub(crate) usual: Option<(String, Reason)>,
    /// Its log odds against the word itself.
    pub(super) usual_odds: f32,
    /// A hash of that, or else of the word.
    pub(crate) usual_key: Key,
    /// The classes of that, or else of the word.
    pub(crate) classes: Classes,
    has_letters: bool,
    pub(super) is_ambiguous: bool,
    pub(super) is_initials: bool,
    /// Whether it belongs to the language, however it is spelt.
    pub(crate) is_native: bool,
    /// Whether standard text would not have it.
    pub(crate) is_slang: bool,
    /// Whether the annotated text has it.
    pub(super) is_seen: bool,
    /// Whether the annotation to follow has it several times, and mostly leaves it as it is.
    pub(super) is_kept: bool,
    /// How much it shows that a line is like that annotation's, which mostly changes it. One that
    /// the tables have is written everywhere.
    pub(crate) dialect: f32,
    ids: OnceCell<[Ids; 2]>,
    pub(super) proposals: Vec<Proposal>,
}

/// A word in one language model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ids {
    pub(super) own: WordId,
    /// How the model should see it as a neighbour: the first and the last word of its likeliest form.
    pub(super) ends: [WordId; 2],
}

/// An occurrence in the annotation to follow counts for four in the other.
fn count(counts: &[f32; 2]) -> f32 {
    4.0 * counts[0] + counts[1]
}

impl Word {
    /// In each language model. Only the neighbours of doubtful words are ever asked.
    pub(super) fn ids(&self, evidence: &Evidence<'_>) -> [Ids; 2] {
        *self.ids.get_or_init(|| {
            let forms = evidence
                .memory
                .forms(&self.key, evidence.style)
                .filter(|(form, _)| !form.is_empty());
            let likeliest = forms.max_by(|a, b| count(&a.1).total_cmp(&count(&b.1)));
            let form = likeliest.map_or(self.usual_text(), |(form, _)| form);
            let mut ids = evidence.language_models.map(|model| {
                let own = model.word_id(&self.key);
                Ids { own, ends: [own; 2] }
            });
            if form != self.key {
                let ends = [form.split(' ').next(), form.rsplit(' ').next()];
                ids[0].ends =
                    ends.map(|end| evidence.language_models[0].word_id(end.unwrap_or(form)));
            }
            ids
        })
    }

    /// Something that is never respelt.
    pub(super) fn fixed(key: &str, classes: Classes) -> Self {
        let usual_key = Key::of(0).text(key).number(classes.0.into());
        Self { key: key.to_owned(), usual_key, classes, ..Self::default() }
    }

    /// Whether standard text has it as it stands, be it only in another sense.
    pub(crate) fn is_real(&self) -> bool {
        !self.has_letters
            || self.entry.listed > 0.0
            || (self.entry.is_known()
                && !self.is_slang
                && self.usual.is_none()
                && !self.is_ambiguous)
    }

    /// Whether others use it than the writers of the annotated text.
    pub(super) fn is_common(&self) -> bool {
        self.is_real() || self.entry.noisy >= COMMON_FROM
    }

    pub(crate) fn usual_text(&self) -> &str {
        self.usual.as_ref().map_or(&self.key, |(text, _)| text)
    }
}

impl Speller<'_> {
    /// A word that `is_name` by its capital is not taken for a slip.
    pub(super) fn analyse(&self, key: &str, is_name: bool) -> Word {
        let (lexicon, habits) = (&self.model.lexicon, &self.model.habits);
        let (entry, has_letters) = (lexicon.get(key), key.contains(char::is_alphabetic));
        let forms: Vec<_> = self
            .evidence
            .iter()
            .flat_map(|evidence| evidence.memory.forms(key, evidence.style))
            .collect();
        let all = forms.iter().fold([0.0; 2], |sum, (_, more)| [0, 1].map(|at| sum[at] + more[at]));
        let same = forms.iter().find(|(form, _)| *form == key).map_or([0.0; 2], |form| form.1);
        let (seen, kept, own_seen, own_kept) = (count(&all), count(&same), all[0], same[0]);
        let depth = match self.evidence {
            _ if !has_letters
                || entry.frequency() >= SETTLED_FROM
                || (kept >= ALWAYS_KEPT_FROM && kept == seen) =>
            {
                Depth::Tables
            }
            None if entry.is_known() => Depth::Tables,
            // In text, a real word becomes only what a table or the annotation has made of it.
            _ if self.is_for_text
                && entry.is_known()
                && kept == seen
                && habits.short_form(key).is_none()
                && habits.readings(key).is_empty() =>
            {
                Depth::Tables
            }
            _ if is_name => Depth::Habits,
            Some(_) if entry.listed > 0.0 || entry.standard >= DELIBERATE_FROM => Depth::Patterns,
            _ => Depth::Everything,
        };
        let (mut candidates, mut deliberate) =
            (search::find(self, key, depth), Deliberate::default());
        if depth > Depth::Tables && !candidates.is_empty() {
            deliberate = Deliberate::of(key, self.model);
            candidates
                .iter_mut()
                .for_each(|found| found.odds = deliberate.odds(key, found, self.model));
        }
        let stems = habits.suffixes.iter().filter_map(|suffix| key.strip_suffix(suffix));
        let stem =
            stems.map(|stem| lexicon.target(stem)).find(|stem| stem.is_known() && key.len() > 4);
        let usual = channel::usual(key, entry.is_known() || stem.is_some(), &candidates);
        let usual_odds =
            usual.and_then(|(candidate, _)| candidate.odds).map_or(0.0, |(odds, _)| odds * LN_10);
        let usual = usual.map(|(candidate, reason)| (candidate.text.clone(), reason));
        let usual_text = usual.as_ref().map_or(key, |(text, _)| text);
        let first_word = usual_text.split(' ').next().unwrap_or(key);
        let classes = match if first_word == key { entry } else { lexicon.get(first_word) }.classes
        {
            _ if !has_letters && key.contains(char::is_numeric) => Classes::NUMBER,
            _ if !has_letters => Classes::EDGE,
            Classes(0) => stem.map_or(Classes(0), |stem| stem.classes | Classes::PLURAL),
            classes if entry.all_classes.meets(Classes::UNIT) => classes | Classes::UNIT,
            classes => classes,
        };
        let custom = self.custom.and_then(|custom| custom.get(key).cloned());
        let is_ambiguous = !habits.readings(key).is_empty();
        let is_initials = habits.initials(key).is_some();
        let is_mostly_changed = seen >= MOSTLY_CHANGED_FROM && kept < KEPT_SHARE * seen;
        let is_local = has_letters && !entry.is_known() && entry.noisy < COMMON_FROM;
        let mut parts = key.split(['-', '\'']).take(2);
        let is_listed =
            entry.is_known() || parts.any(|part| lexicon.target(part).is_known()) || stem.is_some();
        let mut word = Word {
            entry,
            usual_key: Key::of(0).text(usual_text),
            has_letters,
            is_ambiguous,
            is_initials,
            is_native: (is_listed && !entry.classes.meets(Classes::FOREIGN))
                || usual.is_some()
                || custom.is_some()
                || is_ambiguous
                || is_initials
                || is_mostly_changed,
            is_slang: (is_mostly_changed
                && has_letters
                && entry.listed == 0.0
                && entry.standard < entry.noisy - 0.7)
                || (entry.classes == Classes::INTERJECTION && entry.listed < 4.0),
            is_seen: seen > 0.0,
            dialect: f32::from(own_seen >= 2.0 && (2.0 * own_kept < own_seen || is_local))
                * if usual.is_some() || is_ambiguous || !has_letters { TABLE_DIALECT } else { 1.0 },
            is_kept: own_kept >= 3.0 && 2.0 * own_kept > own_seen,
            custom,
            ..Word::fixed(key, classes)
        };
        if let Some(evidence) = &self.evidence {
            let is_usable = |found: &Candidate| {
                [Reason::ShortForm, Reason::Context, Reason::Learnt]
                    .into_iter()
                    .any(|reason| found.has(reason))
                    || found.odds.is_some_and(|(odds, _)| odds >= GUESS_ODDS && !is_name)
            };
            if self.is_for_text
                && usual.is_none()
                && kept == seen
                && !candidates.iter().any(is_usable)
            {
                candidates.clear();
            }
            let usual = usual.as_ref().map(|(text, _)| text.as_str());
            word.proposals =
                propose(self.model, evidence, key, entry, deliberate, usual, candidates);
        }
        Word { usual, usual_odds, ..word }
    }
}
