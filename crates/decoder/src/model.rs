//! The log-linear model: which features there are, and where their weights lie.

use std::{ops::Range, sync::Arc};

use mynah_vocab::PhraseSource;

use crate::SearchSettings;

/// Added to the score for each unknown word, outside the weights, as in Moses.
pub(crate) const UNKNOWN_PENALTY: f32 = -100.0;

/// Everything that a search reads, but for the features that keep state.
#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) table: Arc<dyn PhraseSource>,
    pub(crate) settings: SearchSettings,
    pub(crate) weights: Vec<f32>,
    pub(crate) names: Vec<(String, Range<usize>)>,
    pub(crate) table_values: Range<usize>,
    pub(crate) word_penalty: Option<usize>,
    pub(crate) phrase_penalty: Option<usize>,
    pub(crate) distortion: Option<usize>,
    /// The first weight of each feature that prunes as a language model does.
    pub(crate) language_models: Vec<usize>,
}

impl Model {
    /// A model without any weights yet.
    pub(crate) fn new(table: Arc<dyn PhraseSource>) -> Self {
        Self {
            table,
            settings: SearchSettings::default(),
            weights: Vec::new(),
            names: Vec::new(),
            table_values: 0..0,
            word_penalty: None,
            phrase_penalty: None,
            distortion: None,
            language_models: Vec::new(),
        }
    }

    /// Makes room for a feature's values, and returns their place.
    pub(crate) fn add_weights(&mut self, name: &str, weights: &[f32]) -> Range<usize> {
        let values = self.weights.len()..self.weights.len() + weights.len();
        self.weights.extend(weights);
        self.names.push((name.to_owned(), values.clone()));
        values
    }

    /// The weight of a built-in feature, or 0 if the model lacks it.
    pub(crate) fn weight(&self, feature: Option<usize>) -> f32 {
        feature.map_or(0.0, |index| self.weights[index])
    }

    /// The weighted values that a phrase has wherever it stands.
    pub(crate) fn phrase_score(&self, table_scores: &[f32], target_len: usize) -> f32 {
        dot(&self.weights[self.table_values.clone()], table_scores)
            + self.weight(self.phrase_penalty)
            - self.weight(self.word_penalty) * target_len as f32
    }
}

#[inline]
pub(crate) fn dot(weights: &[f32], values: &[f32]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// The hash of some numbers.
#[inline]
pub(crate) fn hash_of<const N: usize>(values: [u64; N]) -> u64 {
    values.into_iter().fold(0, mix)
}

/// Hashes `value` into `hash`, which must be 0 or a hash: a plain number's bits could cancel the
/// value's. The search takes equal 64-bit hashes for equal things.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    mynah_vocab::hash::mix(hash.rotate_left(23) ^ value ^ 0x243f_6a88_85a3_08d3)
}
