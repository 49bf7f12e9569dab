//! Expected counts of word pairs. They are integers, so the order of adding does not matter.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use rayon::prelude::*;

/// Pairs are split by source id into this many shards, which threads work on separately.
pub(crate) const SHARDS: usize = 128;
const ONE: f32 = 65536.0;
/// How many links a thread collects for a shard before it takes the shard's lock.
const BATCH: usize = 512;

#[inline(always)]
pub(crate) fn to_fixed(count: f32) -> u64 {
    (count * ONE + 0.5) as i64 as u64
}

#[inline(always)]
pub(crate) fn from_fixed(count: u64) -> f32 {
    count as i64 as f32 / ONE
}

/// What an iteration found for one pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairCount {
    /// Source and target.
    pub(crate) ids: [u32; 2],
    /// In each direction.
    pub(crate) counts: [f32; 2],
    /// The share of the counts that a typical one of its links gave: 1 if there was just one.
    pub(crate) own_share: f32,
}

/// The sums of each pair's probabilities in the two directions, then of their squares.
type Shard = HashMap<u64, [u64; 3]>;

/// The counts that all threads add to.
pub(crate) struct PairCounts(Vec<Mutex<Shard>>);

impl PairCounts {
    pub(crate) fn new() -> Self {
        Self((0..SHARDS).map(|_| Mutex::default()).collect())
    }

    /// Each shard's pairs, sorted.
    pub(crate) fn finish(self) -> Vec<Vec<PairCount>> {
        let sorted = |shard: Mutex<Shard>| {
            let shard = shard.into_inner().unwrap_or_else(PoisonError::into_inner);
            let pairs = shard.into_iter().map(|(key, [forward, reverse, squares])| {
                let counts = [forward, reverse].map(from_fixed);
                let own_share = from_fixed(squares) / ONE / square(counts[0] + counts[1]);
                PairCount { ids: [(key >> 32) as u32, key as u32], counts, own_share }
            });
            let mut pairs: Vec<_> = pairs.collect();
            pairs.sort_unstable_by_key(|pair| key_of(pair.ids));
            pairs
        };
        self.0.into_par_iter().map(sorted).collect()
    }
}

/// One thread's way into [`PairCounts`]. Dropping it adds what it still holds.
pub(crate) struct PairCounter<'a> {
    counts: &'a PairCounts,
    batches: Vec<Vec<(u64, [f32; 2])>>,
}

impl<'a> PairCounter<'a> {
    pub(crate) fn new(counts: &'a PairCounts) -> Self {
        Self { counts, batches: vec![Vec::new(); SHARDS] }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, ids: [u32; 2], probabilities: [f32; 2]) {
        let shard = ids[0] as usize % SHARDS;
        self.batches[shard].push((key_of(ids), probabilities));
        if self.batches[shard].len() == BATCH {
            self.flush(shard);
        }
    }

    #[inline(never)]
    fn flush(&mut self, shard: usize) {
        let mut pairs = self.counts.0[shard].lock().unwrap_or_else(PoisonError::into_inner);
        for (key, [forward, reverse]) in self.batches[shard].drain(..) {
            let sums = pairs.entry(key).or_default();
            sums[0] += to_fixed(forward);
            sums[1] += to_fixed(reverse);
            sums[2] += to_fixed(square(forward + reverse) * ONE);
        }
    }
}

impl Drop for PairCounter<'_> {
    fn drop(&mut self) {
        (0..SHARDS).for_each(|shard| self.flush(shard));
    }
}

#[inline(always)]
fn key_of([source, target]: [u32; 2]) -> u64 {
    u64::from(source) << 32 | u64::from(target)
}

fn square(value: f32) -> f32 {
    value * value
}

/// Adds `other` to `sums`, item by item.
pub(crate) fn add_up(sums: &mut [u64], other: &[u64]) {
    sums.iter_mut().zip(other).for_each(|(sum, more)| *sum += more);
}
