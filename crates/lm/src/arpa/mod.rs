//! The ARPA text format.

mod read;
mod sections;
mod write;

pub(crate) use write::create_if_named;
