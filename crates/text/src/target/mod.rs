//! A translation to final text.

mod articles;
mod casing;
mod draft;
mod elements;
mod shorten;
mod spacing;
mod tag;

pub(crate) use draft::Draft;
