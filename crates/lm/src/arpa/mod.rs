//! The ARPA text format.

mod classes;
mod cursor;
mod lexicon;
mod number;
mod read;
mod sections;
mod write;

#[cfg(feature = "kenlm")]
pub(crate) use lexicon::word_of;
pub(crate) use write::create_if_named;
