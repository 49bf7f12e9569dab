//! What can be chosen in training.

use std::ops::Range;

use super::{error::TrainError, extract::MAX_PHRASE_LEN};

/// How to train a phrase table. The default is the textbook model, as Moses trains it.
///
/// A pair's scores are p(f|e), lex(f|e), p(e|f) and lex(e|f), for source f and target e; then
/// provenance, if it is asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct PhraseOptions {
    /// The most words on either side of a pair: 7 by default, and at most [`MAX_PHRASE_LEN`].
    pub max_len: usize,
    /// How the two phrase probabilities are estimated.
    pub smoothing: Smoothing,
    /// A part of the corpus that matters more than the rest.
    pub in_domain: Option<InDomain>,
    /// Leaves out the pairs that change or lose a source number, such as `14` and `2`, learnt from
    /// times of day. Only digits are compared, so `2:1` may become `2-1`.
    pub keep_numbers: bool,
    /// Leaves out the pairs that new text is unlikely to need. The others' scores do not change.
    pub pruning: Option<Pruning>,
    /// Keeps only this many of each source phrase's translations, the most frequent; 0 keeps all.
    /// The scores of those that are kept do not change.
    pub max_translations: usize,
    /// Stores each probability in 7 bits, not 24, and packs words and links, which halves a table.
    /// A logarithm of -4 is then off by 0.13 at most. Moses' text format is always exact.
    pub quantize: bool,
    /// The bytes that training may take, the corpus included. Past them it spills to temporary
    /// files, with the same result. A table that is built in memory comes on top. 4 GiB by default.
    pub memory: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// How phrase probabilities are estimated from counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoothing {
    /// Relative frequency.
    #[default]
    None,
    /// Every pair gives up a fixed part of one count, which goes to phrases in proportion to their
    /// number of distinct partners (Foster, Kuhn and Johnson 2006).
    KneserNey,
}

/// Which pairs are left out. In-domain pairs never are, and every word keeps a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pruning {
    /// A source phrase keeps this many translations, the best by their scores. The default is 30.
    pub translations: usize,
    /// The least usefulness of a pair that occurs once and has several source words: about the
    /// logarithm of its chance to be needed. The default is -3.3, and a small corpus lowers it.
    pub threshold: f64,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Pruning {
    fn default() -> Self {
        Self { translations: 30, threshold: -3.3, _non_exhaustive: () }
    }
}

/// The sentences of a corpus that are like the text to be translated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InDomain {
    /// Their numbers, from 0.
    pub sentences: Range<usize>,
    /// How many times each of them counts in the probabilities and lexical weights: 1 or more.
    pub weight: u16,
    /// Adds a score that is 1 for a pair that occurs in them.
    pub provenance: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for PhraseOptions {
    fn default() -> Self {
        Self {
            max_len: 7,
            smoothing: Smoothing::None,
            in_domain: None,
            keep_numbers: false,
            pruning: None,
            max_translations: 0,
            quantize: false,
            memory: usize::try_from(4u64 << 30).unwrap_or(1 << 30),
            _non_exhaustive: (),
        }
    }
}

impl InDomain {
    /// As the default system has it: each sentence counts 12 times, and their pairs are marked.
    pub fn new(sentences: Range<usize>) -> Self {
        Self { sentences, weight: 12, provenance: true, _non_exhaustive: () }
    }
}

impl PhraseOptions {
    /// Those of the default system: pruned and quantised.
    pub fn recommended() -> Self {
        Self {
            pruning: Some(Pruning::default()),
            keep_numbers: true,
            quantize: true,
            ..Self::default()
        }
    }

    /// Every pair, with Moses' four scores. These are the default.
    pub fn textbook() -> Self {
        Self::default()
    }

    /// Short, smoothed phrases, for the few pairs that a normaliser is trained on.
    pub fn for_normalizing() -> Self {
        Self { max_len: 4, smoothing: Smoothing::KneserNey, ..Self::default() }
    }

    pub(crate) fn check(&self, sentence_count: usize) -> Result<(), TrainError> {
        let Self { max_len, .. } = self;
        let message = match &self.in_domain {
            _ if !(1..=MAX_PHRASE_LEN).contains(max_len) => {
                format!("a phrase length of {max_len}; choose one from 1 to {MAX_PHRASE_LEN}")
            }
            _ if self.pruning.is_some_and(|pruning| pruning.threshold.is_nan()) => {
                "a pruning threshold that is not a number".into()
            }
            Some(InDomain { weight: 0, .. }) => "an in-domain weight of 0; choose 1 or more".into(),
            Some(InDomain { sentences, .. }) if sentences.end > sentence_count => {
                format!(
                    "in-domain sentences up to {} in a corpus of {sentence_count}",
                    sentences.end
                )
            }
            _ => return Ok(()),
        };
        Err(TrainError::InvalidOption(format!("cannot train with {message}")))
    }

    pub(crate) fn has_provenance(&self) -> bool {
        self.in_domain.as_ref().is_some_and(|part| part.provenance)
    }

    pub(crate) fn is_in_domain(&self, sentence: usize) -> bool {
        self.in_domain.as_ref().is_some_and(|part| part.sentences.contains(&sentence))
    }

    /// What one occurrence counts.
    pub(crate) fn weight(&self, is_in_domain: bool) -> u64 {
        self.in_domain.as_ref().filter(|_| is_in_domain).map_or(1, |part| part.weight.into())
    }
}
