//! What the ranker is told about a candidate. Values are scaled to lie around 0 to 1.

use bytemuck::{Pod, Zeroable};

use crate::{class::Classes, lexicon::Entry};

pub(super) const FEATURES: usize = size_of::<Features>() / size_of::<f32>();
/// A model of version 1 has weights for all but the last group.
pub(super) const FEATURES_OF_VERSION_1: usize =
    FEATURES - size_of::<OfChannel>() / size_of::<f32>();

/// The fields are in the order of the weights in a model file.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Features {
    pub(super) shape: OfShape,
    pub(super) word: OfEntry,
    /// How often the annotation left the word as it is.
    pub(super) kept: OfCounts,
    pub(super) candidate: OfEntry,
    /// How often it made this candidate of it.
    pub(super) replaced: OfCounts,
    /// Whether it was proposed for each reason.
    pub(super) reasons: [f32; 13],
    pub(super) pair: OfPair,
    /// Whether the annotation to follow is of sentences, not tokens.
    pub(super) is_of_sentences: f32,
    pub(super) place: OfPlace,
    pub(super) fit: OfFit,
    pub(super) channel: OfChannel,
}

impl Features {
    pub(super) fn values(&self) -> &[f32; FEATURES] {
        bytemuck::cast_ref(self)
    }

    /// The log odds that the ranker starts from, and learns to correct: with little annotation, it
    /// then follows the rules and the most frequent replacement.
    pub(super) fn prior(&self) -> f32 {
        -3.0 + 5.0 * self.fit.is_by_rule + 5.0 * self.replaced.own_share - 4.0 * self.kept.own_share
    }

    /// Clears all that depends on the line.
    pub(super) fn forget_context(&mut self) {
        (self.place, self.fit) = (OfPlace::zeroed(), OfFit::zeroed());
    }
}

/// Of the letters of the word, and of the tables that have it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfShape {
    pub(super) length: f32,
    pub(super) has_two_letters: f32,
    pub(super) has_four_letters: f32,
    pub(super) has_digit: f32,
    pub(super) lacks_vowels: f32,
    pub(super) has_sign: f32,
    pub(super) is_stretched: f32,
    pub(super) ends_doubled: f32,
    pub(super) is_short_form: f32,
    /// In the style to follow, and in the other.
    pub(super) is_annotated: [f32; 2],
}

/// Of an entry of the lexicon.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfEntry {
    listed: f32,
    standard: f32,
    noisy: f32,
    is_known: f32,
    standard_capitals: f32,
    noisy_capitals: f32,
    is_name: f32,
    is_interjection: f32,
    is_informal_or_foreign: f32,
}

impl From<Entry> for OfEntry {
    fn from(entry: Entry) -> Self {
        Self {
            listed: entry.listed / 5.0,
            standard: entry.standard / 5.0,
            noisy: entry.noisy / 5.0,
            is_known: entry.is_known().into(),
            standard_capitals: entry.standard_capitals,
            noisy_capitals: entry.noisy_capitals,
            is_name: entry.classes.meets(Classes::NAME).into(),
            is_interjection: entry.classes.meets(Classes::INTERJECTION).into(),
            is_informal_or_foreign: entry
                .classes
                .meets(Classes::INFORMAL | Classes::FOREIGN)
                .into(),
        }
    }
}

/// Of the annotation of the word, in the style to follow and in the other.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfCounts {
    pub(super) own: f32,
    pub(super) other: f32,
    pub(super) own_share: f32,
    pub(super) other_share: f32,
}

impl OfCounts {
    /// Whether the count in the style to follow is three or more.
    pub(super) fn is_often(self) -> bool {
        self.own > 0.6
    }
}

/// Of the word and the candidate together.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfPair {
    pub(super) distance: f32,
    pub(super) distance_by_letter: f32,
    pub(super) behind_best_guess: f32,
    pub(super) is_best_guess: f32,
    pub(super) letters_lost: f32,
    pub(super) letters_gained: f32,
    pub(super) loses_no_letter: f32,
    pub(super) starts_alike: f32,
    pub(super) ends_alike: f32,
    pub(super) extends: f32,
    pub(super) shortens: f32,
    pub(super) is_phrase: f32,
    pub(super) is_removal: f32,
    /// How many annotated words had this edit: anywhere, and after the same letter.
    pub(super) words_with_edit: [f32; 2],
    pub(super) words_with_target: f32,
    /// What the annotation did with the candidate itself.
    pub(super) candidate_kept: f32,
    pub(super) candidate_changed: f32,
    pub(super) gain_in_noisy_frequency: f32,
    pub(super) likeness_in_use: f32,
}

/// Of the line, and of the word's place in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfPlace {
    pub(super) foreign_words: f32,
    pub(super) informal_words: f32,
    pub(super) is_name: f32,
    pub(super) has_capital: f32,
    pub(super) is_first: f32,
    pub(super) is_last: f32,
    pub(super) follows_unknown: f32,
    pub(super) precedes_unknown: f32,
    pub(super) follows_number: f32,
    pub(super) has_rule: f32,
    /// How often the annotation has it after the same word, and before the same word.
    pub(super) seen_beside: [f32; 2],
}

/// Of the candidate in that place. A pair of scores is of the candidate, and of the next word.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfFit {
    pub(super) is_by_rule: f32,
    pub(super) share_beside: [f32; 2],
    pub(super) standard_gain: [f32; 2],
    pub(super) noisy_gain: [f32; 2],
    pub(super) standard_score: [f32; 2],
    pub(super) noisy_score: [f32; 2],
    pub(super) behind_best_fit: f32,
    pub(super) noisy_score_of_word: f32,
}

/// Of the noisy channel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OfChannel {
    pub(super) odds: f32,
    pub(super) word_by_letters: f32,
    pub(super) word_by_parts: f32,
    pub(super) is_usual: f32,
    /// Whether the candidate is the word's other standard spelling.
    pub(super) is_variant: f32,
    /// Whether the word is the initials of a phrase, or the candidate an interjection.
    pub(super) is_exclamation: f32,
}

impl OfChannel {
    /// The value of `odds` for these log10 odds.
    pub(super) fn scaled(odds: f32) -> f32 {
        (odds / 3.0 + 1.25).clamp(0.0, 2.5)
    }
}
