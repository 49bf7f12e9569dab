#![doc = include_str!("../README.md")]

mod build;
#[cfg(feature = "write")]
mod label;
mod table;
#[cfg(feature = "write")]
mod train;

pub use mynah_io::{Error, Stored};
pub use mynah_vocab::{Feature, PairId, PairObserver};
pub use table::ReorderingTable;
#[cfg(feature = "write")]
pub use train::ReorderingTrainer;
