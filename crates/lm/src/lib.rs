#![doc = include_str!("../README.md")]

mod arpa;
mod classes;
mod draft;
mod error;
mod lanes;
mod listing;
mod mix;
mod model;
mod place;
mod query;
mod search;
mod sentences;
mod table;
mod train;
mod window;
mod workers;

pub use classes::Classes;
pub use error::{MixError, TrainError};
pub use model::Model;
pub use query::State;
pub use sentences::Score;
pub use train::{Options, Trainer};

/// The longest n-gram that a model can have. It sets the size of a [`State`].
pub const MAX_ORDER: usize = 8;
