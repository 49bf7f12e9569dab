#![doc = include_str!("../README.md")]
// The layouts keep what only their builders call beside what reads them.
#![cfg_attr(not(feature = "write"), allow(dead_code))]

mod compact;
mod file;
#[cfg(feature = "kenlm")]
mod kenlm;
mod lanes;
mod listing;
mod lookup;
mod model;
mod predict;
mod probing;
mod query;
mod search;
mod sentences;
mod table;
mod tables;
mod window;
mod words;

#[cfg(feature = "write")]
mod adapt;
#[cfg(feature = "write")]
mod arpa;
#[cfg(feature = "write")]
mod classes;
#[cfg(feature = "write")]
mod draft;
#[cfg(feature = "write")]
mod error;
#[cfg(feature = "write")]
mod mix;
#[cfg(feature = "write")]
mod options;
#[cfg(feature = "write")]
mod place;
#[cfg(feature = "write")]
mod record;
#[cfg(feature = "write")]
mod train;

pub use model::Model;
pub use mynah_io::{Error, Stored, TextOptions, TextReader};
pub use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress, Query, Vocabulary, WordId};
pub use predict::Predictor;
pub use query::{State, WordScore};
pub use sentences::{Score, unwrap_sentence};
pub use tables::Layout;

#[cfg(feature = "write")]
pub use {
    adapt::{AdaptError, Adaptation},
    classes::Classes,
    error::{MixError, TrainError},
    options::Options,
    train::Trainer,
};

/// The longest n-gram that a model can have. It sets the size of a [`State`].
pub const MAX_ORDER: usize = 8;
