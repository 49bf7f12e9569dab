//! What can go wrong in making a model.

use crate::{MAX_ORDER, table::MAX_NGRAMS};

pub(crate) const MAX_CLASSES: usize = 4096;

/// Why a model's n-grams cannot be listed.
pub(crate) const HASHED: &str = "comes from a KenLM binary that keeps only hashes of its n-grams or \
    words, so it can only be queried; use its ARPA file, or a trie with its words";

/// A failure to estimate a model, or to change its layout.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The order is 0 or above [`MAX_ORDER`].
    #[error(
        "a language model of order {0} is not supported; choose an order from 1 to {MAX_ORDER}"
    )]
    Order(usize),
    /// The pruning thresholds fall, or outnumber the orders.
    #[error(
        "cannot prune with the thresholds {0:?}; give at most one for each order, and none below \
         the one before it, as in 0,0,1"
    )]
    Pruning(Vec<u64>),
    /// The number of word classes is 0 or above [`Classes::MAX`](crate::Classes::MAX).
    #[error("cannot make {0} word classes; choose from 1 to {MAX_CLASSES}")]
    Classes(usize),
    /// There is no word to learn from.
    #[error("the text for the language model has no words; check that it is the right file")]
    NoText,
    /// The list of words in this file is empty.
    #[error("{}: the vocabulary has no words; check that it is the right file", .0.display())]
    NoWords(std::path::PathBuf),
    /// The text in this file is a finished model.
    #[error(
        "{}: an ARPA model, but text to estimate one from is needed; give sentences, one on each line",
        .0.display()
    )]
    ArpaAsText(std::path::PathBuf),
    /// The lines of this file are wrapped in `<s>` and `</s>`.
    #[error(
        "{}: its lines are wrapped in <s> and </s>, which would be learnt as words; remove them",
        .0.display()
    )]
    Wrapped(std::path::PathBuf),
    /// There are more words, or n-grams of one order, than a model can hold.
    #[error(
        "the text has {count} different {order}-grams, but a model holds at most {limit} of one \
         order; prune, or use less text"
    )]
    TooLarge {
        /// The order that has too many.
        order: usize,
        /// How many it has.
        count: usize,
        /// How many it may have.
        limit: usize,
    },
    /// An n-gram of this order occurs more often than a count can say.
    #[error("a {0}-gram occurs 2³² times or more; remove repeated lines, or raise the order")]
    TooFrequent(usize),
    /// A compact layout has too few or too many bits.
    #[error("a probability or a back-off must have from 1 to 16 bits")]
    Bits,
    /// The n-grams of a model cannot be taken into another layout.
    #[error(transparent)]
    Listing(#[from] MixError),
    /// Reading the text, spilling or writing the model failed.
    #[error(transparent)]
    Io(#[from] mynah_io::Error),
}

impl TrainError {
    pub(crate) fn check_size(order: usize, count: usize) -> Result<(), Self> {
        if count > MAX_NGRAMS {
            Err(Self::TooLarge { order, count, limit: MAX_NGRAMS })
        } else {
            Ok(())
        }
    }
}

/// A failure to interpolate or revise models.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MixError {
    /// The list of models is empty.
    #[error("there is no model to mix; name at least one")]
    NoModels,
    /// The model at this index is over word classes.
    #[error("model {} is over word classes, which cannot be mixed; leave it out", .0 + 1)]
    OverClasses(usize),
    /// The model at this index has hashes in place of its n-grams or its words.
    #[error("model {} {HASHED}", .0 + 1)]
    Hashed(usize),
    /// The weights are not one positive number for each model.
    #[error(
        "cannot mix {models} models with the weights {weights:?}; give one weight above 0 for each"
    )]
    Weights {
        /// The weights given.
        weights: Vec<f64>,
        /// The number of models.
        models: usize,
    },
    /// There is nothing to fit the weights on.
    #[error("the held-out text has no words; check that it is the right file")]
    NoText,
    /// The models together are more than one can hold.
    #[error("the models have about {limit} or more {order}-grams, which is the limit; prune them")]
    TooLarge {
        /// The order that has too many n-grams.
        order: usize,
        /// How many it may have.
        limit: usize,
    },
    /// A model's content is inconsistent.
    #[error("one of the models is damaged; copy or build it again")]
    Damaged,
}
