//! Terms of a glossary inside German compounds.

use super::MAX_WORD_BYTES;
use super::compound::split_unknown;
use super::place::Place;
use super::word::{Reader, StandIn};
use crate::learn::Entry;
use crate::{Glossary, TokenKind};

const MIN_PART: usize = 3;
const JOINTS: [&str; 5] = ["", "s", "n", "es", "en"];

/// Translations of which one must come out.
pub(super) struct Given {
    pub(super) translations: Vec<String>,
    /// They are the caller's own, and get no capital at the start of a sentence.
    pub(super) is_exact: bool,
}

pub(super) enum Part {
    Word(Entry),
    /// The translations of a term.
    Term(Vec<String>),
}

impl Glossary {
    pub(super) fn given(&self, term: &str) -> Given {
        Given {
            translations: self.translations(term).map(str::to_owned).collect(),
            is_exact: false,
        }
    }
}

impl Reader<'_> {
    /// The parts of a word that is split or unknown, if a term is among them.
    pub(super) fn terms_in(
        &self,
        place: Place<'_>,
        stand_in: Option<&StandIn>,
        glossary: &Glossary,
    ) -> Option<Vec<Part>> {
        let word = &place.lower[place.at];
        let is_compound =
            stand_in.map_or_else(|| !(self.knows)(word), |found| found.parts.len() > 1);
        let may_split = self.model.preparation.splits_compounds() && word.len() <= MAX_WORD_BYTES;
        (may_split && is_compound && place.units[place.at].kind == TokenKind::Word)
            .then(|| self.around_term(word, glossary, 1))?
    }

    /// Splits at the longest term whose two sides can be read, with up to `more` terms in each.
    fn around_term(&self, word: &str, glossary: &Glossary, more: usize) -> Option<Vec<Part>> {
        let lengths = (MIN_PART..=word.len()).rev();
        let mut spans =
            lengths.flat_map(|len| (0..=word.len() - len).map(move |start| start..start + len));
        let side = |text: &str| match text {
            "" => Some(Vec::new()),
            _ => self.around_term_or_plain(text, glossary, more),
        };
        let mut key = String::new();
        spans.find_map(|span| {
            let term = word.get(span.clone()).filter(|term| glossary.has(term, &mut key))?;
            let (front, back) = (&word[..span.start], &word[span.end..]);
            let fronts = JOINTS.iter().filter_map(|joint| front.strip_suffix(joint));
            let backs = JOINTS.iter().filter_map(|joint| back.strip_prefix(joint));
            // A joint needs a part on each side; alone it would be an ending.
            let mut parts =
                fronts.filter(|rest| rest.is_empty() == front.is_empty()).find_map(side)?;
            parts.push(Part::Term(glossary.given(term).translations));
            parts.extend(backs.filter(|rest| rest.is_empty() == back.is_empty()).find_map(side)?);
            Some(parts)
        })
    }

    fn around_term_or_plain(
        &self,
        text: &str,
        glossary: &Glossary,
        more: usize,
    ) -> Option<Vec<Part>> {
        let lexicon = &self.model.lexicon;
        let plain = || {
            let whole = [text.to_owned(), format!("{text}e")].map(|word| lexicon.get(&word));
            let whole = whole
                .into_iter()
                .filter(|entry| entry.count > 2)
                .find_map(|entry| self.known_parts(entry));
            let parts = whole.or_else(|| {
                self.if_known(split_unknown(lexicon, text, false, |head| lexicon.get(head))?)
            });
            Some(parts?.into_iter().map(Part::Word).collect())
        };
        let terms = || self.around_term(text, glossary, more.checked_sub(1)?);
        (text.len() >= MIN_PART).then(|| terms().or_else(plain))?
    }
}
