//! Raw text to a request for a translator.

mod compound;
mod correction;
mod foreign;
mod inflection;
mod inline;
mod input;
mod layout;
mod place;
mod prepare;
mod prepared;
mod spelling;
mod typed;
mod word;

pub(crate) use compound::split_seen;
pub use correction::{Corrector, Slip, without_accent};
pub use input::{InlineMarkupError, Input};
pub(crate) use prepare::Preparer;
pub use prepared::Prepared;
pub(crate) use prepared::{MOSES_ESCAPES, Role, Unit};
pub(crate) use spelling::Stretch;

/// No longer word is split or corrected, which keeps the work for each word bounded.
const MAX_WORD_BYTES: usize = 64;
