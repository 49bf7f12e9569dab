//! Preparing training text, and what is learnt from it.

mod abbreviations;
mod clauses;
mod encode;
mod lexicon;
mod model;
mod training;

pub(crate) use encode::read_target;
pub(crate) use lexicon::{Entry, Lexicon, log2};
pub use model::TextModel;
pub(crate) use training::Part;
pub use training::{PairLimits, Skipped, TrainingCorpora, TrainingText};
