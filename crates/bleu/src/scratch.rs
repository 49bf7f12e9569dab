//! Working memory for one sentence at a time.

use crate::levenshtein::Levenshtein;
use crate::matching::{Matcher, Token};

#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) matcher: Matcher,
    pub(crate) levenshtein: Levenshtein,
    pub(crate) tokens: Vec<Token>,
    pub(crate) reference_tokens: Vec<Token>,
}
