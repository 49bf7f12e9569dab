#![doc = include_str!("../README.md")]

mod error;
mod extract;
mod fingerprint;
mod moses;
mod options;
mod table;
mod train;

pub use error::TrainError;
pub use extract::{MAX_PHRASE_LEN, extract};
pub use options::{InDomain, PhraseOptions, Smoothing};
pub use table::PhraseTable;
pub use train::PhraseTrainer;
