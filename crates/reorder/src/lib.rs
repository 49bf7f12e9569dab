#![doc = include_str!("../README.md")]

mod build;
mod label;
mod table;
mod train;

pub use table::ReorderingTable;
pub use train::ReorderingTrainer;
