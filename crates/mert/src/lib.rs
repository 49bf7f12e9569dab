#![doc = include_str!("../README.md")]

mod ascent;
mod error;
mod halves;
mod line;
mod matrix;
#[cfg(feature = "nbest")]
mod nbest;
mod options;
mod penalty;
mod pool;
mod search;
mod smooth;
mod space;
mod tune;
mod tuner;
mod vector;

pub use error::Error;
#[cfg(feature = "nbest")]
pub use nbest::{NbestFeature, NbestLists};
pub use options::{Options, Strategy};
pub use penalty::Penalized;
pub use tune::{Iteration, Optimum, Stop, Tuned, optimize, tune};
