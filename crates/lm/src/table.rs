//! The n-grams of one order: an exact hash table with one cache line to a bucket.
//!
//! An n-gram is its first word and its *suffix*, the other words. The words alone say where it
//! lies, so all orders can be fetched at once. Its key is the slot of its suffix and the high
//! bits of its first word; the low bits choose the *range* of buckets, which probing never
//! leaves. So 32 bits identify it exactly, and its words can be recovered.

use std::ops::Deref;

use bytemuck::{Pod, Zeroable};
use mynah_vocab::{LargeArray, Shared, WordId, hash::mix};

/// The most words, and the most n-grams of one order. Slots and counted words then fit 32 bits.
pub(crate) const MAX_NGRAMS: usize = 1 << 30;

/// Keys, as many probabilities, as many back-offs below the top order, and a filter.
pub(crate) type Bucket = [u32; 16];
/// The item of a bucket that has a bit set for each n-gram that had to probe on past it.
pub(crate) const FILTER: usize = 15;
/// The n-grams in a bucket below the top order.
pub(crate) const MIDDLE_LANES: usize = 5;
/// The n-grams in a bucket of the top order.
pub(crate) const TOP_LANES: usize = 7;

/// An n-gram's number within its order, from 1.
pub(crate) type Slot = u32;
/// The slot of an n-gram that the model does not have.
pub(crate) const NO_SLOT: Slot = 0;

#[inline]
pub(crate) fn slot_of_word(word: WordId) -> Slot {
    word.get().wrapping_add(1)
}

#[inline]
pub(crate) fn slot_at(bucket: usize, lane: usize) -> Slot {
    (bucket as Slot).wrapping_mul(8).wrapping_add(lane as Slot + 1)
}

/// The bucket and the lane of a slot.
#[inline]
pub(crate) fn position_of(slot: Slot) -> (usize, usize) {
    let index = slot.wrapping_sub(1) as usize;
    (index / 8, index % 8)
}

/// The back-off of an n-gram that no longer one continues. It adds nothing to a score, and its
/// sign tells a state to forget the n-gram.
pub(crate) const DEAD_END: f32 = -0.0;

#[inline]
pub(crate) fn is_dead_end(backoff: f32) -> bool {
    backoff.to_bits() == DEAD_END.to_bits()
}

/// An n-gram's log10 probability and back-off.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Weights {
    pub(crate) log10: f32,
    pub(crate) backoff: f32,
}

impl Weights {
    /// Those of a word that has an id but is not in the model.
    pub(crate) const ABSENT: Self = Self { log10: f32::NAN, backoff: DEAD_END };

    #[inline]
    pub(crate) fn is_absent(self) -> bool {
        self.log10.is_nan()
    }

    #[inline]
    pub(crate) fn is_dead_end(self) -> bool {
        is_dead_end(self.backoff)
    }
}

/// A 96-bit hash of an n-gram's words, built from the last word to the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Name {
    /// The first word plus a hash of the suffix. Its low bits are the range.
    pub(crate) shifted_word: u32,
    /// Chooses the bucket within the range, and the bit of the filter.
    pub(crate) low: u32,
    pub(crate) high: u32,
}

impl Name {
    /// Of no words.
    pub(crate) const EMPTY: Self = Self { shifted_word: 0, low: 0x85a3_08d3, high: 0x243f_6a88 };

    /// The name of `words` followed by this n-gram.
    #[inline]
    pub(crate) fn after_all(self, words: &[WordId]) -> Self {
        words.iter().rev().fold(self, |name, &word| name.after(word))
    }

    /// The name of `word` followed by this n-gram.
    #[inline]
    pub(crate) fn after(self, word: WordId) -> Self {
        let hash =
            mix(u64::from(self.high ^ self.shifted_word) << 32 | u64::from(self.low ^ word.get()));
        Self {
            shifted_word: word.get().wrapping_add(self.high),
            low: hash as u32,
            high: (hash >> 32) as u32,
        }
    }

    /// The home bucket, in a range of `len`.
    #[inline]
    pub(crate) fn home(self, len: usize) -> usize {
        ((u64::from(self.low) * len as u64) >> 32) as usize
    }

    #[inline]
    pub(crate) fn filter_bit(self) -> u32 {
        1 << (self.low % 32)
    }
}

/// How a table divides words between ranges and keys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) range_bits: u32,
    suffix_bits: u32,
    pub(crate) lanes: usize,
    range_mask: u32,
    /// Takes a word's high bits to their place in a key.
    rotation: u32,
}

impl Shape {
    /// Few enough n-grams in a range to place them within the cache.
    const RANGE_LEN: usize = 1 << 14;

    /// For about `count` n-grams over `words` ids, whose suffixes have slots up to `last_suffix`.
    pub(crate) fn choose(count: usize, words: usize, last_suffix: usize, is_top: bool) -> Self {
        let for_keys = (bits_of(last_suffix) + bits_of(words - 1)).saturating_sub(32);
        Self::new(for_keys.max(bits_of(count / Self::RANGE_LEN)), last_suffix, is_top)
    }

    pub(crate) fn new(range_bits: u32, last_suffix: usize, is_top: bool) -> Self {
        let lanes = if is_top { TOP_LANES } else { MIDDLE_LANES };
        let suffix_bits = bits_of(last_suffix).min(32);
        let range_mask = ((1u64 << range_bits) - 1) as u32;
        let rotation = suffix_bits.wrapping_sub(range_bits);
        Self { range_bits, suffix_bits, lanes, range_mask, rotation }
    }

    #[inline]
    pub(crate) fn ranges(self) -> usize {
        1 << self.range_bits
    }

    #[inline]
    pub(crate) fn range(self, name: Name) -> usize {
        (name.shifted_word & self.range_mask) as usize
    }

    /// Never 0, which marks a free lane, unless the suffix is missing.
    #[inline]
    pub(crate) fn key(self, first: WordId, suffix: Slot) -> u32 {
        (first.get() & !self.range_mask).rotate_left(self.rotation) | suffix
    }

    pub(crate) fn suffix_of(self, key: u32) -> Slot {
        key & ((1u64 << self.suffix_bits) - 1) as u32
    }

    pub(crate) fn first_word_of(self, key: u32, range: usize, suffix: Name) -> WordId {
        let low = range.wrapping_sub(suffix.high as usize) & (self.ranges() - 1);
        WordId::new((u64::from(key) >> self.suffix_bits << self.range_bits) as u32 | low as u32)
    }
}

/// The bits that `number` needs.
pub(crate) fn bits_of(number: usize) -> u32 {
    usize::BITS - number.leading_zeros()
}

/// The n-grams of one order above the first. Damaged content gives wrong answers, never a panic.
#[derive(Clone, Debug)]
pub(crate) struct Table<B = Shared<Bucket>> {
    pub(crate) shape: Shape,
    /// The first bucket of each range, and the end of the last.
    pub(crate) starts: Shared<u32>,
    pub(crate) buckets: B,
}

impl Table<LargeArray<Bucket>> {
    pub(crate) fn freeze(self) -> Table {
        let len = self.buckets.len();
        Table { shape: self.shape, starts: self.starts, buckets: self.buckets.into_shared(len) }
    }
}

impl<B: Deref<Target = [Bucket]>> Table<B> {
    pub(crate) fn last_slot(&self) -> usize {
        self.buckets.len() * 8
    }

    /// The key and the weights in a slot.
    pub(crate) fn entry(&self, slot: Slot) -> Option<(u32, Weights)> {
        let (index, lane) = position_of(slot);
        let bucket = self.buckets.get(index).filter(|_| lane < self.shape.lanes)?;
        (bucket[lane] != 0).then(|| (bucket[lane], self.weights_in(bucket, lane)))
    }

    #[inline(always)]
    pub(crate) fn weights_in(&self, bucket: &Bucket, lane: usize) -> Weights {
        let item = |column: usize| f32::from_bits(bucket[(column + lane) % 16]);
        let backoff = if self.shape.lanes == TOP_LANES { DEAD_END } else { item(2 * MIDDLE_LANES) };
        Weights { log10: item(self.shape.lanes), backoff }
    }
}
