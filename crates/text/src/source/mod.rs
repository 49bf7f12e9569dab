//! Raw text to a request for a translator.

mod compound;
mod conventions;
mod correction;
mod edits;
mod foreign;
mod inflection;
mod inline;
mod input;
mod layout;
mod names;
mod place;
mod prepare;
mod prepared;
mod reading;
mod senses;
mod settings;
mod spelling;
mod tags;
mod terms;
mod typed;
mod word;

pub(crate) use compound::{MODIFIER, split_for_building, split_seen};
pub use correction::{Corrector, Slip, without_accent};
pub(crate) use edits::EditedText;
pub use inline::InlineMarkupError;
pub use input::Input;
pub use prepared::Prepared;
pub(crate) use prepared::{Role, Unit};
pub(crate) use senses::Preparer;
pub(crate) use settings::{Normalizer, Settings};
pub(crate) use spelling::Stretch;
pub(crate) use tags::{Element, ElementKind, Lifted};

/// No longer word is split or corrected, which keeps the work for each word bounded.
const MAX_WORD_BYTES: usize = 64;
