//! Words as numbers.

use bytemuck::{Pod, Zeroable};

/// A word's number within one [`Vocabulary`](crate::Vocabulary).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct WordId(u32);

impl WordId {
    /// Any word that a model does not have.
    pub const UNKNOWN: Self = Self(0);
    /// The start of a sentence.
    pub const START: Self = Self(1);
    /// The end of a sentence.
    pub const END: Self = Self(2);
    /// How many ids are the same in every vocabulary: these three, then the [placeholders](crate::Placeholder).
    /// It is part of every model's format.
    pub const RESERVED: usize = 59;

    /// The id with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Its number, as an index.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
