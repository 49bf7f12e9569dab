//! A translation to final text.

mod casing;
mod draft;
mod shorten;
mod spacing;

pub(crate) use draft::Draft;
