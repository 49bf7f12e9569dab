#![doc = include_str!("../README.md")]

mod bleu;
mod bootstrap;
mod chrf;
mod error;
mod matching;
mod nist;
mod random;
mod references;
mod score;
mod scorer;
mod tokenizer;

pub use bleu::{Bleu, Smoothing};
pub use bootstrap::Bootstrap;
pub use chrf::Chrf;
pub use error::Error;
pub use nist::Nist;
pub use score::{BleuCounts, Interval, Score};
pub use scorer::{Measure, Scorer};
pub use tokenizer::Tokenizer;
