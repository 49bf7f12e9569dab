//! What the ranker is told about a candidate. Values are scaled to lie around 0 to 1.

use bytemuck::{Pod, Zeroable};

use crate::{class::Classes, lexicon::Entry};

pub(crate) const FEATURES: usize = size_of::<Features>() / size_of::<f32>();
/// A model of version 1 has weights for all but the last group.
pub(crate) const FEATURES_OF_VERSION_1: usize =
    FEATURES - size_of::<OfChannel>() / size_of::<f32>();

/// Scores of language models, in log10, are divided by this.
pub(crate) const FIT_SCALE: f32 = 3.0;

/// The fields are in the order of the weights in a model file.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Features {
    pub(crate) shape: OfShape,
    pub(crate) word: OfEntry,
    /// How often the annotation left the word as it is.
    pub(crate) kept: OfCounts,
    pub(crate) candidate: OfEntry,
    /// How often it made this candidate of it.
    pub(crate) replaced: OfCounts,
    /// Whether it was proposed for each reason.
    pub(crate) reasons: [f32; 13],
    pub(crate) pair: OfPair,
    /// Whether the annotation to follow is of sentences, not tokens.
    pub(crate) is_of_sentences: f32,
    pub(crate) place: OfPlace,
    pub(crate) fit: OfFit,
    pub(crate) channel: OfChannel,
}

impl Features {
    pub(crate) fn values(&self) -> &[f32; FEATURES] {
        bytemuck::cast_ref(self)
    }

    /// The log odds that the ranker starts from, and learns to correct: with little annotation, it
    /// then follows the rules and the most frequent replacement.
    pub(crate) fn prior(&self) -> f32 {
        -3.0 + 5.0 * self.fit.is_by_rule + 5.0 * self.replaced.own_share - 4.0 * self.kept.own_share
    }

    /// Clears all that depends on the line.
    pub(crate) fn forget_context(&mut self) {
        (self.place, self.fit) = (OfPlace::zeroed(), OfFit::zeroed());
    }
}

pub(crate) fn flag(is_set: bool) -> f32 {
    f32::from(is_set)
}

/// Of the letters of the word, and of the tables that have it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfShape {
    pub(crate) length: f32,
    pub(crate) has_two_letters: f32,
    pub(crate) has_four_letters: f32,
    pub(crate) has_digit: f32,
    pub(crate) lacks_vowels: f32,
    pub(crate) has_sign: f32,
    pub(crate) is_stretched: f32,
    pub(crate) ends_doubled: f32,
    pub(crate) is_short_form: f32,
    /// In the style to follow, and in the other.
    pub(crate) is_annotated: [f32; 2],
}

/// Of an entry of the lexicon.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfEntry {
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
pub(crate) struct OfCounts {
    pub(crate) own: f32,
    pub(crate) other: f32,
    pub(crate) own_share: f32,
    pub(crate) other_share: f32,
}

impl OfCounts {
    /// Whether the count in the style to follow is three or more.
    pub(crate) fn is_often(self) -> bool {
        self.own > 0.6
    }
}

/// Of the word and the candidate together.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfPair {
    pub(crate) distance: f32,
    pub(crate) distance_by_letter: f32,
    pub(crate) behind_best_guess: f32,
    pub(crate) is_best_guess: f32,
    pub(crate) letters_lost: f32,
    pub(crate) letters_gained: f32,
    pub(crate) loses_no_letter: f32,
    pub(crate) starts_alike: f32,
    pub(crate) ends_alike: f32,
    pub(crate) extends: f32,
    pub(crate) shortens: f32,
    pub(crate) is_phrase: f32,
    pub(crate) is_removal: f32,
    /// How many annotated words had this edit: anywhere, and after the same letter.
    pub(crate) words_with_edit: [f32; 2],
    pub(crate) words_with_target: f32,
    /// What the annotation did with the candidate itself.
    pub(crate) candidate_kept: f32,
    pub(crate) candidate_changed: f32,
    pub(crate) gain_in_noisy_frequency: f32,
    pub(crate) likeness_in_use: f32,
}

/// Of the line, and of the word's place in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfPlace {
    pub(crate) foreign_words: f32,
    pub(crate) informal_words: f32,
    pub(crate) is_name: f32,
    pub(crate) has_capital: f32,
    pub(crate) is_first: f32,
    pub(crate) is_last: f32,
    pub(crate) follows_unknown: f32,
    pub(crate) precedes_unknown: f32,
    pub(crate) follows_number: f32,
    pub(crate) has_rule: f32,
    /// How often the annotation has it after the same word, and before the same word.
    pub(crate) seen_beside: [f32; 2],
}

/// Of the candidate in that place. A pair of scores is of the candidate, and of the next word.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfFit {
    pub(crate) is_by_rule: f32,
    pub(crate) share_beside: [f32; 2],
    pub(crate) standard_gain: [f32; 2],
    pub(crate) noisy_gain: [f32; 2],
    pub(crate) standard_score: [f32; 2],
    pub(crate) noisy_score: [f32; 2],
    pub(crate) behind_best_fit: f32,
    pub(crate) noisy_score_of_word: f32,
}

impl OfFit {
    /// One that no real fit beats.
    pub(crate) fn best(is_by_rule: bool) -> Self {
        let (standard_gain, noisy_gain) = ([f32::INFINITY; 2], [f32::INFINITY; 2]);
        Self { is_by_rule: flag(is_by_rule), standard_gain, noisy_gain, ..Self::zeroed() }
    }
}

/// Of the noisy channel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OfChannel {
    pub(crate) odds: f32,
    pub(crate) word_by_letters: f32,
    pub(crate) word_by_parts: f32,
    pub(crate) is_usual: f32,
    /// Whether the candidate is the word's other standard spelling.
    pub(crate) is_variant: f32,
    /// Whether the word is the initials of a phrase, or the candidate an interjection.
    pub(crate) is_exclamation: f32,
}

impl OfChannel {
    /// The value of `odds` for these log10 odds.
    pub(crate) fn scaled(odds: f32) -> f32 {
        (odds / 3.0 + 1.25).clamp(0.0, 2.5)
    }
}
