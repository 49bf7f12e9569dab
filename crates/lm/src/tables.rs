//! The n-grams above the unigrams, in one of the layouts.

use mynah_vocab::WordId;

use crate::{
    compact::CompactTable,
    lookup::locate,
    probing::Probing,
    table::{NO_SLOT, Name, Slot, Table, Weights},
};

/// How a model stores its n-grams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// With every probability and back-off as an `f32`, in about 14 bytes for each n-gram.
    #[default]
    Exact,
    /// With those of each order above the first rounded to a few values. The n-grams stay exact.
    Compact {
        /// The bits of a probability, from 1 to 16.
        probability_bits: u8,
        /// The bits of a back-off, from 1 to 16.
        backoff_bits: u8,
    },
}

impl Layout {
    /// With 8 bits for each, in about 4 bytes for each n-gram.
    pub const COMPACT: Self = Self::Compact { probability_bits: 8, backoff_bits: 8 };
}

/// From the bigrams up. Every n-gram's suffix and context are in the model too.
#[derive(Clone, Debug)]
pub(crate) enum Tables {
    Exact(Vec<Table>),
    Compact(Vec<CompactTable>),
    /// KenLM's, which have no slots and cannot be listed.
    Probing(Probing),
}

impl Tables {
    pub(crate) fn layout(&self) -> Layout {
        let Self::Compact(tables) = self else { return Layout::Exact };
        let Some(bigrams) = tables.first() else { return Layout::Exact };
        // The top order has no back-offs.
        let [probability_bits, backoff_bits] = bigrams.code_bits.map(|bits| bits as u8);
        let backoff_bits = if tables.len() == 1 { probability_bits } else { backoff_bits };
        Layout::Compact { probability_bits, backoff_bits }
    }

    /// The number of buckets of an order, and its highest slot.
    pub(crate) fn extent(&self, order: usize) -> (usize, usize) {
        let extent = match self {
            Self::Exact(tables) => {
                tables.get(order - 2).map(|table| (table.buckets.len(), table.last_slot()))
            }
            Self::Compact(tables) => {
                tables.get(order - 2).map(|table| (table.buckets(), table.last_slot()))
            }
            Self::Probing(_) => None,
        };
        extent.unwrap_or_default()
    }

    /// The slot of the suffix of the n-gram in `slot`.
    pub(crate) fn suffix_of(&self, order: usize, slot: Slot) -> Slot {
        match self {
            Self::Exact(tables) => {
                let table = &tables[order - 2];
                table.entry(slot).map_or(NO_SLOT, |(key, _)| table.shape.suffix_of(key))
            }
            Self::Compact(tables) => tables[order - 2].entry(slot).1,
            Self::Probing(_) => NO_SLOT,
        }
    }

    /// See [`locate`].
    pub(crate) fn locate<'a>(
        &self,
        order: usize,
        ngram: impl Fn(usize) -> &'a [WordId],
        found: &mut [(Slot, Name)],
        visit: impl FnMut(usize, usize, Weights),
    ) {
        match self {
            Self::Exact(tables) => locate(tables, order, ngram, found, visit),
            Self::Compact(tables) => locate(tables, order, ngram, found, visit),
            Self::Probing(_) => {}
        }
    }
}
