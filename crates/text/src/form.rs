//! A word as the models see it.

use std::{borrow::Cow, ops::Range};

use crate::TokenKind;

/// A word as the models see it, but still in its own case.
#[derive(Clone, Debug)]
pub(crate) struct Form<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Its bytes in the raw text.
    pub(crate) range: Range<usize>,
    pub(crate) kind: TokenKind,
}
