#![doc = include_str!("../README.md")]

mod bleu;
mod chrf;
mod columns;
mod error;
mod levenshtein;
mod matching;
mod nist;
mod objective;
mod pitfall;
mod random;
mod references;
mod score;
mod scorer;
mod scratch;
mod significance;
mod ter;
mod tokenizer;

pub use bleu::{Bleu, Smoothing};
pub use chrf::Chrf;
pub use columns::{column_count, columns};
pub use error::Error;
pub use mynah_vocab::Metric;
pub use nist::Nist;
pub use objective::Objective;
pub use pitfall::{Pitfall, first_partly_blank};
pub use score::{BleuCounts, Interval, Score};
pub use scorer::{Measure, Scorer, sentence_score};
pub use significance::{Bootstrap, Randomization};
pub use ter::Ter;
pub use tokenizer::Tokenizer;
