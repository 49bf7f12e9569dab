//! The counts of word pairs, laid out so that a look-up reads one cache line and never branches.

use std::hint::select_unpredictable;

use fearless_simd::{f32x16, prelude::*, u32x8, u32x16};
use mynah_io::LargeArray;
use mynah_vocab::Shared;

const SLOTS: usize = 8;

/// Eight target ids, then their packed counts. Free slots come last and are zero.
pub(crate) type Bucket = [[u32; SLOTS]; 2];

/// One small hash table for each source id.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairTable {
    /// Each source id's first bucket and number of buckets.
    pub(crate) rows: Shared<[u32; 2]>,
    pub(crate) buckets: Shared<Bucket>,
}

impl PairTable {
    pub(crate) fn new(source_ids: usize, parts: Vec<TablePart>) -> Self {
        let len = parts.iter().map(|part| part.buckets.len()).sum();
        let (mut rows, mut buckets) = (vec![[0; 2]; source_ids], LargeArray::zeroed(len));
        let mut offset = 0;
        for part in parts {
            buckets[offset..][..part.buckets.len()].copy_from_slice(&part.buckets);
            for (source, [first, count]) in part.rows {
                rows[source as usize] = [first + offset as u32, count];
            }
            offset += part.buckets.len();
        }
        Self { rows: rows.into(), buckets: buckets.into_shared(len) }
    }

    /// Writes the packed counts of `source` with each of `targets`; 0 where there are none.
    #[inline(always)]
    pub(crate) fn look_up<S: Simd>(&self, simd: S, source: u32, targets: &[u32], out: &mut [u32]) {
        let [first, count] = self.rows.get(source as usize).copied().unwrap_or_default();
        let row = self.buckets.get(first as usize..first as usize + count as usize);
        let row = row.filter(|row| !row.is_empty()).unwrap_or(&[[[0; SLOTS]; 2]]);
        for (&target, out) in targets.iter().zip(out) {
            let [ids, counts] = &row[bucket_of(target, row.len())];
            let found = u32x8::load_array_ref(simd, ids).simd_eq(target).to_bitmask();
            *out = select_unpredictable(
                found == 0,
                0,
                counts[found.trailing_zeros() as usize % SLOTS],
            );
        }
    }
}

/// Some of a table's rows, which one thread builds.
#[derive(Default)]
pub(crate) struct TablePart {
    rows: Vec<(u32, [u32; 2])>,
    buckets: Vec<Bucket>,
    loads: Vec<usize>,
}

impl TablePart {
    /// Adds a row of distinct target ids with their counts in the two directions.
    pub(crate) fn push(&mut self, source: u32, entries: &[(u32, [f32; 2])]) {
        let first = self.buckets.len();
        let mut count = entries.len().div_ceil(SLOTS);
        while !self.fits(entries, count) {
            count += count.div_ceil(3);
        }
        self.buckets.resize(first + count, Bucket::default());
        // Backwards, since the loads are counted down to find the slots.
        for &(target, counts) in entries.iter().rev() {
            let bucket = bucket_of(target, count);
            self.loads[bucket] -= 1;
            let [ids, packed] = &mut self.buckets[first + bucket];
            (ids[self.loads[bucket]], packed[self.loads[bucket]]) = (target, pack(counts));
        }
        self.rows.push((source, [first as u32, count as u32]));
    }

    fn fits(&mut self, entries: &[(u32, [f32; 2])], buckets: usize) -> bool {
        self.loads.clear();
        self.loads.resize(buckets, 0);
        entries.iter().all(|&(target, _)| {
            let load = &mut self.loads[bucket_of(target, buckets)];
            *load += 1;
            *load <= SLOTS
        })
    }
}

/// Fibonacci hashing, which spreads runs of ids evenly.
#[inline(always)]
fn bucket_of(target: u32, buckets: usize) -> usize {
    ((u64::from(target.wrapping_mul(0x9e37_79b9)) * buckets as u64) >> 32) as usize
}

/// The upper halves of two floats, rounded.
fn pack(counts: [f32; 2]) -> u32 {
    let [low, high] = counts.map(|count| (count.to_bits() + 0x8000) >> 16);
    high << 16 | low
}

#[inline(always)]
pub(crate) fn unpack<S: Simd>(packed: f32x16<S>) -> [f32x16<S>; 2] {
    let bits: u32x16<S> = packed.bitcast();
    [(bits << 16).bitcast(), (bits & 0xffff_0000).bitcast()]
}
