//! Preparing training text, and what is learnt from it.

mod abbreviations;
mod encode;
mod lexicon;
mod model;
mod recognize;
mod training;

pub(crate) use encode::read_target;
pub(crate) use lexicon::{Entry, Lexicon, log2};
pub use model::TextModel;
pub use recognize::{belongs_to_other, looks_untokenized};
pub use training::{PairLimits, Part, Skipped, TrainingCorpora, TrainingText};
