//! Raw text to a request for a translator.

mod compound;
mod foreign;
mod inflection;
mod input;
mod layout;
mod prepare;
mod spelling;
mod word;

pub(crate) use compound::split_seen;
pub use input::{InlineMarkupError, Input};
pub use prepare::Prepared;
pub(crate) use prepare::{MOSES_ESCAPES, Preparer, Role, Unit};
pub(crate) use spelling::{Skeletons, Stretch};

/// No longer word is split or corrected, which keeps the work for each word bounded.
const MAX_WORD_BYTES: usize = 64;
