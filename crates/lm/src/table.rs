//! The n-grams of one order: an exact hash table with one cache line to a bucket.
//!
//! An n-gram is its first word and its *suffix*, the other words. The words alone say where it
//! lies, so all orders can be fetched at once. Its key is the slot of its suffix and the high
//! bits of its first word; the low bits choose the *range* of buckets, which probing never
//! leaves. So 32 bits identify it exactly, and its words can be recovered.

use std::ops::Deref;

use bytemuck::{Pod, Zeroable};
use mynah_io::{LargeArray, prefetch, prefetch_far};
use mynah_vocab::{Shared, WordId};

use crate::lanes::first_equal;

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
    (bucket * 8 + lane + 1) as Slot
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
        self.backoff.to_bits() == DEAD_END.to_bits()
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
        let input =
            u64::from(self.high ^ self.shifted_word) << 32 | u64::from(self.low ^ word.get());
        let product = u128::from(input) * 0x9e37_79b9_7f4a_7c15;
        let hash = (product >> 64) as u64 ^ product as u64;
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

/// Where to look for an n-gram in a table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    /// Past the last bucket if the range is empty.
    home: u32,
    range: u32,
    /// Counted modulo 32.
    filter_bit: u32,
}

impl Probe {
    #[inline(always)]
    fn may_lie_past(self, bucket: &Bucket) -> bool {
        bucket[FILTER].wrapping_shr(self.filter_bit) & 1 != 0
    }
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

    /// The number of lanes, which is at least the number of n-grams.
    pub(crate) fn capacity(&self) -> usize {
        self.buckets.len() * self.shape.lanes
    }

    /// Starts the search for an n-gram.
    #[inline(always)]
    pub(crate) fn probe(&self, name: Name) -> Probe {
        let range = self.shape.range(name);
        let (end, start) = (self.starts[range + 1], self.starts[range]);
        let home = start.wrapping_add(name.home(end.wrapping_sub(start) as usize) as u32);
        let home = if start < end { home } else { u32::MAX };
        Probe { home, range: range as u32, filter_bit: name.low }
    }

    /// Asks for the home bucket and the next two, which hold nearly all displaced n-grams. They
    /// cost little more, since most of the wait is for the address of their page.
    #[inline(always)]
    pub(crate) fn fetch(&self, probe: Probe) {
        (0..3).for_each(|step| prefetch_far(&self.buckets, probe.home as usize + step));
    }

    /// As [`fetch`](Self::fetch), for the few probes of one query.
    #[inline(always)]
    pub(crate) fn fetch_now(&self, probe: Probe) {
        (0..3).for_each(|step| prefetch(&self.buckets, probe.home as usize + step));
    }

    /// Ends the search for the n-gram that is `first` before the n-gram at `suffix`.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        probe: Probe,
        first: WordId,
        suffix: Slot,
    ) -> Option<(Slot, Weights)> {
        let (key, mut index) = (self.shape.key(first, suffix), probe.home as usize);
        let mut bucket = self.buckets.get(index)?;
        let mut lane = first_equal(bucket, key);
        if lane >= self.shape.lanes {
            if !probe.may_lie_past(bucket) {
                return None;
            }
            index = self.find_displaced(probe, key)?;
            bucket = &self.buckets[index];
            lane = first_equal(bucket, key);
        }
        Some((slot_at(index, lane), self.weights_in(bucket, lane)))
    }

    /// The bucket after the home that has the key.
    #[cold]
    fn find_displaced(&self, probe: Probe, key: u32) -> Option<usize> {
        let (home, range) = (probe.home as usize, probe.range as usize);
        let (start, end) = (self.starts[range] as usize, self.starts[range + 1] as usize);
        for index in (home + 1..end).chain(start..home) {
            let bucket = self.buckets.get(index)?;
            if first_equal(bucket, key) < self.shape.lanes {
                return Some(index);
            }
            if !probe.may_lie_past(bucket) {
                break;
            }
        }
        None
    }

    /// The key and the weights in a slot.
    pub(crate) fn entry(&self, slot: Slot) -> Option<(u32, Weights)> {
        let (index, lane) = position_of(slot);
        let bucket = self.buckets.get(index).filter(|_| lane < self.shape.lanes)?;
        (bucket[lane] != 0).then(|| (bucket[lane], self.weights_in(bucket, lane)))
    }

    #[inline(always)]
    fn weights_in(&self, bucket: &Bucket, lane: usize) -> Weights {
        let item = |column: usize| f32::from_bits(bucket[(column + lane) % 16]);
        let backoff = if self.shape.lanes == TOP_LANES { DEAD_END } else { item(2 * MIDDLE_LANES) };
        Weights { log10: item(self.shape.lanes), backoff }
    }
}

/// Sets `found` to the slot and the name of each n-gram of `order` words, or to [`NO_SLOT`].
/// `ngram` gives the words by number, and `visit` gets the number, the length and the weights of
/// each suffix found above the unigram. Going order by order overlaps the cache misses.
pub(crate) fn locate<'a, B: Deref<Target = [Bucket]>>(
    tables: &[Table<B>],
    order: usize,
    ngram: impl Fn(usize) -> &'a [WordId],
    found: &mut [(Slot, Name)],
    mut visit: impl FnMut(usize, usize, Weights),
) {
    const GROUP: usize = 128;
    for (found, base) in found.chunks_mut(GROUP).zip((0..).step_by(GROUP)) {
        for (found, index) in found.iter_mut().zip(base..) {
            let last = ngram(index)[order - 1];
            *found = (slot_of_word(last), Name::EMPTY.after(last));
        }
        let mut probes = [Probe::default(); GROUP];
        for (table, at) in tables.iter().zip((0..order - 1).rev()) {
            for (((slot, name), probe), index) in found.iter_mut().zip(&mut probes).zip(base..) {
                *name = name.after(ngram(index)[at]);
                *probe = table.probe(*name);
                if *slot != NO_SLOT {
                    table.fetch(*probe);
                }
            }
            for (((slot, _), &probe), index) in found.iter_mut().zip(&probes).zip(base..) {
                if *slot != NO_SLOT {
                    let entry = table.find(probe, ngram(index)[at], *slot);
                    *slot = entry.map_or(NO_SLOT, |(slot, _)| slot);
                    entry.into_iter().for_each(|(_, weights)| visit(index, order - at, weights));
                }
            }
        }
    }
}
