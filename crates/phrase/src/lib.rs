#![doc = include_str!("../README.md")]

mod fingerprint;
mod link_grid;
mod table;

pub use mynah_io::{Error, Stored};
pub use mynah_vocab::{Link, PairId, PhraseSource, Translations, Vocabulary, WordId};
pub use table::PhraseTable;

#[cfg(feature = "write")]
mod moses;
#[cfg(feature = "write")]
mod train;
#[cfg(feature = "write")]
pub use {
    mynah_io::{TextOptions, TextReader},
    mynah_vocab::{Corpus, Meaning, Occurrence, OnProgress, PairObserver, Progress, Rows, Span},
    train::*,
};
