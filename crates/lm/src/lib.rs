#![doc = include_str!("../README.md")]

mod adapt;
mod arpa;
mod classes;
mod draft;
mod error;
#[cfg(feature = "kenlm")]
mod kenlm;
mod lanes;
mod lines;
mod listing;
mod mix;
mod model;
mod place;
mod predict;
mod probing;
mod query;
mod record;
mod search;
mod sentences;
mod table;
mod train;
mod window;
mod words;

use mynah_vocab::workers;

pub use adapt::{AdaptError, Adaptation};
pub use classes::Classes;
pub use error::{MixError, TrainError};
pub use lines::unwrap_sentence;
pub use model::Model;
pub use mynah_io::{Error, Stored, TextOptions, TextReader};
pub use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress, Query, Vocabulary, WordId};
pub use predict::Predictor;
pub use query::{State, WordScore};
pub use sentences::Score;
pub use train::{Options, Trainer};

/// The longest n-gram that a model can have. It sets the size of a [`State`].
pub const MAX_ORDER: usize = 8;
