#![doc = include_str!("../README.md")]

mod axis;
mod data;
mod escape;
mod page;
mod plot;
mod table;

pub use axis::Axis;
pub use data::{Alignment, Output, Report, Score, System, TestSet, TuningCurve};
pub use plot::{Plot, Point, Series};
