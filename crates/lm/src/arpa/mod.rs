//! The ARPA text format.

mod classes;
mod cursor;
mod lexicon;
mod number;
mod read;
mod sections;
mod write;

pub(crate) use write::create_if_named;
