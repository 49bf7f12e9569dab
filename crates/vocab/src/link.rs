//! Positions within a sentence pair.

use std::{fmt, ops::Range};

/// A link between a source and a target word, by their positions from 0. It displays as `2-3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Link {
    /// The position of the source word.
    pub source: u32,
    /// The position of the target word.
    pub target: u32,
}

impl Link {
    /// The link between these positions.
    #[inline]
    pub const fn new(source: u32, target: u32) -> Self {
        Self { source, target }
    }

    /// Reads `2-3`.
    pub fn parse(text: &str) -> Option<Self> {
        let (source, target) = text.split_at(text.bytes().position(|byte| byte == b'-')?);
        Some(Self::new(source.parse().ok()?, target[1..].parse().ok()?))
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.source, self.target)
    }
}

/// A stretch of words: `start` is its first position and `end` the one after its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first position.
    pub start: u32,
    /// The position after the last.
    pub end: u32,
}

impl Span {
    /// The span from `start` up to, and without, `end`.
    #[inline]
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The number of words.
    #[inline]
    pub const fn len(self) -> usize {
        self.end.saturating_sub(self.start) as usize
    }

    /// Whether it has no words.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.end <= self.start
    }

    /// Its positions, for slicing.
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start as u32, range.end as u32)
    }
}
