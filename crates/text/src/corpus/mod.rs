//! Reading and checking the text that a system is trained and tuned on.

mod error;
mod material;
mod recognize;
mod tuning_set;

pub use error::CorpusError;
pub use material::{Material, Reading};
pub use recognize::{belongs_to_other, looks_untokenized};
pub use tuning_set::TuningSet;
