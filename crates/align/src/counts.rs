//! Expected counts of word pairs. They are integers, so the order of adding does not matter.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mynah_vocab::{hash::spread, prefetch, prefetch_far, workers::lock};
use rayon::prelude::*;

/// Pairs are split by source id into this many shards, which threads work on separately.
pub(crate) const SHARDS: usize = 128;
const ONE: f32 = 65536.0;
/// How many links a thread collects for a shard before it takes the shard's lock.
const BATCH: usize = 256;

/// Anything below zero, which rounding can give, becomes zero.
#[inline(always)]
pub(crate) fn to_fixed(count: f32) -> u64 {
    ((count * ONE + 0.5) as i64).max(0) as u64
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

/// A pair's sums. A slot is free while its `squares` are 0.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    key: u64,
    counts: [u64; 2],
    /// Of each link's two probabilities together, with twice the usual binary places.
    squares: u64,
}

fn count_of(Slot { key, counts, squares }: Slot) -> PairCount {
    let counts = counts.map(from_fixed);
    let own_share = from_fixed(squares) / ONE / square(counts[0] + counts[1]);
    PairCount { ids: [(key >> 32) as u32, key as u32], counts, own_share }
}

/// A linear-probing table. A library's would do, but could not be prefetched.
#[derive(Default)]
struct Shard {
    slots: Vec<Slot>,
    used: usize,
}

impl Shard {
    fn add(&mut self, links: &[(u64, [f32; 2])]) {
        self.reserve(links.len());
        for &(key, _) in links {
            let home = self.home(key);
            prefetch_far(&self.slots, home);
            prefetch_far(&self.slots, home + 2);
        }
        for &(key, [forward, reverse]) in links {
            let at = self.find(key);
            let slot = &mut self.slots[at];
            self.used += usize::from(slot.squares == 0);
            slot.key = key;
            slot.counts[0] += to_fixed(forward);
            slot.counts[1] += to_fixed(reverse);
            slot.squares += to_fixed(square(forward + reverse) * ONE).max(1);
        }
    }

    fn reserve(&mut self, more: usize) {
        let needed = (self.used + more) * 3 / 2 + 1;
        if needed > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vec![Slot::default(); needed * 3 / 2]);
            for slot in old.into_iter().filter(|slot| slot.squares != 0) {
                let at = self.find(slot.key);
                self.slots[at] = slot;
            }
        }
    }

    fn home(&self, key: u64) -> usize {
        let hash = spread(key);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    fn find(&self, key: u64) -> usize {
        let mut at = self.home(key);
        while self.slots[at].key != key && self.slots[at].squares != 0 {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }
}

/// How many different pairs an iteration may count. Whether it runs out does not depend on the
/// order in which threads take from it.
pub(crate) struct Budget {
    limit: usize,
    taken: AtomicUsize,
    /// How many times as likely as usual a pair has to be, to be counted.
    pub(crate) bar: f32,
}

impl Budget {
    /// Runs `count` with a higher and higher bar, until it stays within `limit`.
    pub(crate) fn keep_within<T>(limit: usize, count: impl Fn(&Self) -> T) -> T {
        let mut budget = Self { limit, taken: 0.into(), bar: 1.0 };
        loop {
            let counted = count(&budget);
            if !budget.is_spent() {
                return counted;
            }
            budget = Self { limit, taken: 0.into(), bar: 2.0 * budget.bar };
        }
    }

    pub(crate) fn take(&self, pairs: usize) {
        self.taken.fetch_add(pairs, Relaxed);
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.taken.load(Relaxed) > self.limit
    }
}

/// The counts that all threads add to.
pub(crate) struct PairCounts<'a>(Vec<Mutex<Shard>>, &'a Budget);

impl<'a> PairCounts<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self((0..SHARDS).map(|_| Mutex::default()).collect(), budget)
    }

    /// Each shard's pairs, sorted.
    pub(crate) fn finish(self) -> Vec<Vec<PairCount>> {
        let sorted = |shard: Mutex<Shard>| {
            let shard = std::mem::take(&mut *lock(&shard));
            let used = shard.slots.into_iter().filter(|slot| slot.squares != 0);
            let mut pairs = Vec::with_capacity(shard.used);
            pairs.extend(used.map(count_of));
            pairs.sort_unstable_by_key(|pair| key_of(pair.ids));
            pairs
        };
        self.0.into_par_iter().map(sorted).collect()
    }
}

/// One thread's way into [`PairCounts`]. Dropping it adds what it still holds.
pub(crate) struct PairCounter<'a> {
    counts: &'a PairCounts<'a>,
    batches: Vec<Vec<(u64, [f32; 2])>>,
}

impl<'a> PairCounter<'a> {
    pub(crate) fn new(counts: &'a PairCounts<'a>) -> Self {
        Self { counts, batches: vec![Vec::new(); SHARDS] }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, ids: [u32; 2], probabilities: [f32; 2]) {
        let shard = ids[0] as usize % SHARDS;
        let batch = &mut self.batches[shard];
        batch.push((key_of(ids), probabilities));
        // The processor follows only a few streams by itself.
        prefetch(batch, batch.len() + 4);
        if batch.len() == BATCH {
            self.flush(shard);
        }
    }

    #[inline(never)]
    fn flush(&mut self, shard: usize) {
        let batch = &mut self.batches[shard];
        if !batch.is_empty() {
            let PairCounts(shards, budget) = self.counts;
            let mut shard = lock(&shards[shard]);
            let used = shard.used;
            shard.add(batch);
            budget.take(shard.used - used);
            batch.clear();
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
