//! The word links within a phrase pair, as one number.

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
}
