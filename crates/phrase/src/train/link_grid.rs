//! The word links within a phrase pair, as one number.

use std::{cmp::Ordering, iter};

use bytemuck::{Pod, Zeroable};
use mynah_vocab::Link;

/// Bit `8 * target + source`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct LinkGrid(pub(crate) u64);

impl LinkGrid {
    /// The links by target position, then source position.
    #[inline]
    pub(crate) fn links(self) -> impl ExactSizeIterator<Item = Link> + Clone {
        let mut bits = self.0;
        (0..bits.count_ones()).map(move |_| {
            let bit = bits.trailing_zeros();
            bits &= bits - 1;
            Link::new(bit % 8, bit / 8)
        })
    }

    /// With source and target exchanged.
    pub(crate) fn transposed(self) -> Self {
        Self(self.links().map(|link| 1 << (8 * link.source + link.target)).sum())
    }

    /// Moses' order among equally frequent alignments: it lists the linked source positions of
    /// each target word, and compares those lists lexicographically.
    pub(crate) fn compare_as_lists(self, other: Self) -> Ordering {
        let positions = |row: u8| (0..8).filter(move |bit| row >> bit & 1 == 1);
        let mut rows = iter::zip(self.0.to_le_bytes(), other.0.to_le_bytes());
        rows.find(|(own, other)| own != other)
            .map_or(Ordering::Equal, |(own, other)| positions(own).cmp(positions(other)))
    }
}
