//! Something that a word might stand for.

use crate::{Reason, lexicon::Entry, thresholds::*};

#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub(super) text: String,
    /// That of its rarest word.
    pub(super) entry: Entry,
    /// A bit for each reason for which it was proposed.
    pub(super) reasons: u16,
    pub(super) distance: f32,
    /// Whether one of the language's spelling patterns gives it.
    pub(super) is_by_pattern: bool,
    /// Whether it is another standard spelling of the word.
    pub(super) is_variant: bool,
    /// Its log10 odds by the noisy channel, and the way that gives them.
    pub(super) odds: Option<(f32, Reason)>,
}

const REASONS: [Reason; 13] = [
    Reason::ShortForm,
    Reason::Context,
    Reason::Repetition,
    Reason::Apostrophe,
    Reason::Swap,
    Reason::Digits,
    Reason::Ending,
    Reason::Vowels,
    Reason::Learnt,
    Reason::Sound,
    Reason::Typo,
    Reason::Split,
    Reason::Join,
];

impl Candidate {
    pub(super) fn new(text: &str, entry: Entry, reason: Reason) -> Self {
        Self { text: text.to_owned(), entry, reasons: 1 << reason as u16, ..Self::default() }
    }

    pub(super) fn has(&self, reason: Reason) -> bool {
        self.reasons & 1 << reason as u16 != 0
    }

    pub(super) fn reasons(&self) -> [bool; REASONS.len()] {
        REASONS.map(|reason| self.has(reason))
    }

    /// The most telling of its reasons.
    pub(super) fn reason(&self) -> Reason {
        REASONS.into_iter().find(|&reason| self.has(reason)).unwrap_or(Reason::Typo)
    }

    /// How good a guess it is before anything is learnt.
    pub(super) fn prior(&self) -> f32 {
        let is_regular = self.is_by_pattern || self.has(Reason::Repetition);
        let distance = if is_regular { self.distance.min(0.5) } else { self.distance.min(2.0) };
        self.entry.frequency().max(self.entry.noisy - 1.0) - EDIT_WEIGHT * distance
    }
}
