//! Deciding what a source word is translated as.

use super::compound::{split_seen, split_unknown};
use super::correction::{Corrector, Slip, without_accent};
use super::inflection::other_form;
use super::place::Place;
use super::{MAX_WORD_BYTES, Stretch};
use crate::learn::Entry;
use crate::{Case, Language, TextModel, TokenKind};

/// A rarer word may be a misspelling itself, so nothing is corrected to it.
const MIN_COUNT: u32 = 2;
/// A word must be more frequent than this for a slip of the keyboard to explain another.
const LEAST_COUNT: u32 = 4;

/// A lower-cased source word.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    entry: Entry,
    /// It has a capital that no sentence start or shouting explains.
    has_capital: bool,
}

/// Known words that stand in for a source word.
pub(super) struct StandIn {
    pub(super) parts: Vec<Entry>,
    pub(super) stretch: Option<Stretch>,
}

/// Finds stand-ins with a text model, among the words that a translator `knows`.
pub(super) struct Reader<'a> {
    pub(super) model: &'a TextModel,
    pub(super) knows: &'a dyn Fn(&str) -> bool,
}

impl Reader<'_> {
    /// What to translate for the word at `place`, or `None` for the word itself.
    pub(super) fn stand_in(&self, place: Place<'_>) -> Option<StandIn> {
        let unit = Some(&place.units[place.at]).filter(|unit| unit.kind == TokenKind::Word)?;
        let word = Word {
            text: &place.lower[place.at],
            entry: unit.entry,
            has_capital: unit.has_capital(),
        };
        let TextModel { preparation, lexicon, .. } = self.model;
        // `Kolleg*innen` are not only women.
        let names_all = unit.case == Case::Mixed || unit.range.len() > word.text.len();
        if preparation.meaning
            && names_all
            && word.text.ends_with("innen")
            && let Some(parts) =
                self.inflected(word.text, true).and_then(|plural| self.known_parts(plural))
        {
            return Some(StandIn { parts, stretch: None });
        }
        if preparation.splits_compounds()
            && let Some(parts) = split_seen(lexicon, word.text, word.entry)
        {
            return Some(StandIn { parts, stretch: None });
        }
        if (self.knows)(word.text) || !word.text.chars().all(char::is_alphabetic) {
            return None;
        }
        let unstretched =
            Stretch::of(word.text).filter(|_| preparation.repair).and_then(|stretch| {
                Some(StandIn { parts: self.unstretched(word.text)?, stretch: Some(stretch) })
            });
        let is_name =
            place.is_in_name() || (word.has_capital && preparation.source != Language::German);
        let is_loan = word.entry.is_copied() || word.entry.target_count > word.entry.count;
        if unstretched.is_some() || is_name || is_loan || word.text.len() > MAX_WORD_BYTES {
            return unstretched;
        }
        let repaired = |repair: &dyn Fn() -> Option<Entry>| {
            preparation.repair.then(repair).flatten().and_then(|entry| self.known_parts(entry))
        };
        let parts = repaired(&|| self.respelt(word))
            .or_else(|| repaired(&|| self.inflected(word.text, word.has_capital)))
            .or_else(|| self.compound(word, |head| lexicon.get(head)))
            .or_else(|| repaired(&|| self.corrected(word, place)))
            .or_else(|| self.compound(word, |head| self.any_head(head, word.has_capital)))?;
        // A name is never mended into another, nor robbed of its ending.
        let is_other_name =
            unit.case != Case::Lower && matches!(parts[..], [one] if one.is_copied());
        (!is_other_name).then_some(StandIn { parts, stretch: None })
    }

    /// The word as training saw it, split or whole, if all of it can be translated.
    pub(super) fn known_parts(&self, entry: Entry) -> Option<Vec<Entry>> {
        let TextModel { preparation, lexicon, .. } = self.model;
        let split = || split_seen(lexicon, lexicon.word(entry), entry);
        let parts =
            preparation.splits_compounds().then(split).flatten().unwrap_or_else(|| vec![entry]);
        self.if_known(parts).filter(|_| entry.count > 0)
    }

    pub(super) fn if_known(&self, parts: Vec<Entry>) -> Option<Vec<Entry>> {
        parts.iter().all(|&part| (self.knows)(self.model.lexicon.word(part))).then_some(parts)
    }

    /// Whether `entry` may stand for an unknown word: a capitalised one is a noun or a name.
    fn suits(&self, entry: Entry, has_capital: bool) -> bool {
        entry.count > 0
            && (!has_capital || entry.is_capitalized())
            && self.known_parts(entry).is_some()
    }

    fn unstretched(&self, word: &str) -> Option<Vec<Entry>> {
        let lexicon = &self.model.lexicon;
        let [single, double] = [1, 2].map(|times| lexicon.get(&Stretch::undo(word, times)));
        let likelier = if double.count > single.count { double } else { single };
        // Three of a consonant also meet in a compound: `Schifffahrt`.
        self.known_parts(likelier).or_else(|| self.known_parts(self.variant(word)?))
    }

    fn corrector(&self) -> &Corrector {
        let TextModel { lexicon, corrector, .. } = self.model;
        let frequent = lexicon.entries().filter(|entry| entry.count >= MIN_COUNT);
        let words = frequent.map(|entry| lexicon.word(entry));
        corrector.get_or_init(|| {
            Corrector::new(words.filter(|word| word.chars().all(char::is_alphabetic)))
        })
    }

    /// The most frequent word that differs only in doubled letters and the spelling of accents.
    fn variant(&self, word: &str) -> Option<Entry> {
        let mut best = None::<Entry>;
        self.corrector().variants(word, |variant| {
            let entry = self.model.lexicon.get(variant);
            // Nobody types an accent by accident.
            let has_accents = word.chars().all(|c| without_accent(c) == c || variant.contains(c));
            if has_accents && entry.count >= best.map_or(MIN_COUNT, |best| best.count + 1) {
                best = Some(entry);
            }
        });
        best
    }

    fn respelt(&self, word: Word<'_>) -> Option<Entry> {
        let entry = self.variant(word.text)?;
        let is_safe = match word.has_capital {
            true => word.text.len() >= 6 && !entry.is_copied(),
            false => word.text.len() >= 4 || entry.count >= 1000,
        };
        (is_safe && self.suits(entry, word.has_capital)).then_some(entry)
    }

    fn inflected(&self, word: &str, has_capital: bool) -> Option<Entry> {
        other_form(self.model.preparation.source, word, has_capital, |form| {
            let entry = self.model.lexicon.get(form);
            // `mosert` is no form of `Moser`.
            let is_name = entry.is_copied() && !has_capital;
            (!is_name && self.suits(entry, has_capital)).then_some((entry.count, entry))
        })
    }

    /// The most frequent word that is one slip away. Short words and names have too many.
    fn corrected(&self, word: Word<'_>, place: Place<'_>) -> Option<Entry> {
        let (len, extra) = (word.text.len(), if word.has_capital { 2 } else { 0 });
        let mut best = None::<Entry>;
        if word.entry.count == 0 && len >= 4 && !place.is_beside_unseen() {
            let lexicon = &self.model.lexicon;
            self.corrector().slips(word.text, 1, |slip, correction| {
                let least = match slip {
                    _ if correction.chars().next() != word.text.chars().next() => return,
                    Slip::Swapped if len >= 4 + extra => LEAST_COUNT,
                    _ if len >= 6 + extra => LEAST_COUNT,
                    Slip::LeftOut if len >= 5 => 100,
                    _ => return,
                };
                let entry = lexicon.get(correction);
                if entry.count > best.map_or(0, |best| best.count).max(least)
                    && !(word.has_capital && entry.is_copied())
                    && self.suits(entry, word.has_capital)
                {
                    best = Some(entry);
                }
            });
        }
        best
    }

    fn compound(&self, word: Word<'_>, head: impl Fn(&str) -> Entry) -> Option<Vec<Entry>> {
        let TextModel { preparation, lexicon, .. } = self.model;
        let split = || split_unknown(lexicon, word.text, word.has_capital, head);
        let parts = self.if_known(preparation.splits_compounds().then(split)??)?;
        // `Fairfield` is made of the target language's words, so it is a name.
        let is_foreign = parts.iter().all(|part| part.is_copied())
            && parts.iter().any(|part| part.target_count / 16 > part.count);
        let is_name = word.has_capital && parts.last().is_some_and(|head| head.is_name_ending());
        (!is_foreign && !is_name).then_some(parts)
    }

    /// The last part of a compound, in any form.
    fn any_head(&self, head: &str, has_capital: bool) -> Entry {
        let is_worth_trying = self.model.preparation.repair && head.len() >= 6;
        is_worth_trying.then(|| self.inflected(head, has_capital)).flatten().unwrap_or_default()
    }
}
