//! A finished translation.

use std::ops::Range;

/// The final text of a translation, and how it came about.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Output {
    /// The text.
    pub text: String,
    /// Which words translate which, in the order of the text.
    pub alignments: Vec<Alignment>,
    /// The source words that had no translation, and were copied or dropped.
    pub unknown: Vec<String>,
    /// The source words that nothing in the text translates, such as an article that the target
    /// language does without.
    pub untranslated: Vec<String>,
    /// The translator's model score.
    pub score: f32,
    /// The best translation was too long, so another was looked for.
    pub searched_again: bool,
    /// What was taken out of the translation to meet the length limit.
    pub left_out: Vec<String>,
}

/// A word of the input and a word of its translation, by their bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Alignment {
    /// In the raw input.
    pub source: Range<usize>,
    /// In [`Output::text`].
    pub target: Range<usize>,
}
