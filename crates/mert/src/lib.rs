#![doc = include_str!("../README.md")]

mod ascent;
mod averaging;
mod bagging;
mod envelope;
mod error;
mod evidence;
mod halves;
mod matrix;
#[cfg(feature = "nbest")]
mod nbest;
mod och;
mod options;
mod penalty;
mod pool;
#[cfg(feature = "nbest")]
mod ranking;
mod smooth;
mod space;
mod translator;
mod tune;
mod tuner;
mod vector;

pub use error::Error;
pub use evidence::{Comparison, Doubt};
pub use mynah_vocab::{Candidate, Metric, OnProgress, Progress, Request, Translation, Translator};
pub use options::{Options, Strategy};
pub use penalty::{Penalized, penalized_by_percent};
pub use translator::tune_translator;
pub use tune::{Iteration, Optimum, Stop, Tuned, optimize, tune};
#[cfg(feature = "nbest")]
pub use {mynah_io::TextReader, nbest::NbestFeature, nbest::NbestLists};
