#![doc = include_str!("../README.md")]

mod back_off;
mod build;
mod label;
mod table;
mod train;

pub use table::{ReorderingModel, ReorderingTable};
pub use train::{OrientationSmoothing, ReorderingOptions, ReorderingTrainer};
