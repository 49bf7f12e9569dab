//! The counts of word pairs, laid out so that a look-up reads one cache line and never branches.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x8, u32x16};
use mynah_vocab::{LargeArray, Shared, WordId, hash::GOLDEN, prefetch_far};

use crate::matrix::{LANES, Matrix};

const SLOTS: usize = 8;
const FREE: Bucket = [[0; SLOTS]; 2];

/// Eight target ids, then their packed counts. Free slots come last and are zero. The last
/// is always free, so that a look-up that finds nothing can read it.
pub(crate) type Bucket = [[u32; SLOTS]; 2];

/// A target id, and its counts in the two directions.
type Entry = (u32, [f32; 2]);

/// One small hash table for each source id.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairTable {
    /// Each source id's first bucket and number of buckets.
    pub(crate) rows: Shared<[u32; 2]>,
    pub(crate) buckets: Shared<Bucket>,
}

impl PairTable {
    /// The rows of `parts`, and for every other id its row in this table.
    pub(crate) fn with_rows(&self, source_ids: usize, parts: Vec<TablePart>) -> Self {
        let mut kept: Vec<_> =
            (0..source_ids as u32).take(self.rows.len()).map(|id| self.buckets_of(id)).collect();
        for (id, _) in parts.iter().flat_map(|part| &part.rows) {
            kept.get_mut(*id as usize).into_iter().for_each(|row| *row = &[]);
        }
        let sizes =
            parts.iter().map(|part| part.buckets.len()).chain(kept.iter().map(|row| row.len()));
        // The first bucket stays free, for the ids that have no row.
        let (len, mut next) = (1 + sizes.sum::<usize>(), 1);
        let (mut rows, mut buckets) = (vec![[0; 2]; source_ids], LargeArray::zeroed(len));
        let mut place = |id: usize, row: &[Bucket]| {
            buckets[next..][..row.len()].copy_from_slice(row);
            rows[id] = [next as u32, row.len() as u32];
            next += row.len();
        };
        for part in parts {
            part.rows.into_iter().for_each(|(id, row)| place(id as usize, &part.buckets[row]));
        }
        kept.into_iter()
            .enumerate()
            .filter(|row| !row.1.is_empty())
            .for_each(|(id, row)| place(id, row));
        Self { rows: rows.into(), buckets: buckets.into_shared(len) }
    }

    /// The target ids that have counts with `source`, and those counts.
    pub(crate) fn row(&self, source: u32) -> impl Iterator<Item = Entry> {
        self.buckets_of(source).iter().flat_map(entries)
    }

    /// The counts of one pair.
    pub(crate) fn counts(&self, [source, target]: [u32; 2]) -> [f32; 2] {
        let row = self.buckets_of(source);
        let mut found = row.get(bucket_of(target, row.len())).into_iter().flat_map(entries);
        found.find(|entry| entry.0 == target).map_or([0.0; 2], |entry| entry.1)
    }

    fn buckets_of(&self, source: u32) -> &[Bucket] {
        let [first, count] = self.rows.get(source as usize).copied().unwrap_or_default();
        self.buckets.get(first as usize..first as usize + count as usize).unwrap_or_default()
    }

    /// Fills `packed` with the counts of each of `sources` with each of `targets`, or 0 where there
    /// are none. Its padding is arbitrary. `places` is scratch space.
    #[inline(always)]
    pub(crate) fn look_up<S: Simd>(
        &self,
        simd: S,
        sources: &[u32],
        targets: &[u32],
        places: &mut Matrix,
        packed: &mut Matrix,
    ) {
        places.reshape(2, packed.width() * LANES);
        let (values, stride) = places.all_values();
        for (column, &target) in targets.iter().enumerate() {
            [values[column], values[stride + column]] = place_of(target);
        }
        // All buckets are asked for before any is read, so that their cache misses overlap.
        let (rows, buckets) = (&*self.rows, &*self.buckets);
        let (width, in_order, fractions) = (packed.width(), &places[0], &places[1]);
        for (cells, &source) in packed.each_row(width).zip(sources) {
            let [first, count] = rows.get(source as usize).copied().unwrap_or_default();
            let (ordered, hashed) = split(count as usize);
            for ((out, in_order), fraction) in cells.iter_mut().zip(in_order).zip(fractions) {
                let (in_order, spread) =
                    (in_order.load(simd), fraction.load(simd) * hashed + ordered);
                let bucket: u32x16<S> = in_order
                    .simd_lt(ordered)
                    .select(in_order, spread)
                    .to_int::<i32x16<S>>()
                    .bitcast();
                out.store((bucket + first).bitcast());
            }
            for &bucket in &cast_slice::<_, u32>(cells)[..targets.len()] {
                prefetch_far(buckets, bucket as usize);
            }
        }
        for cells in packed.each_row(width) {
            for (cell, &target) in cast_slice_mut::<_, u32>(cells).iter_mut().zip(targets) {
                let [ids, counts] = buckets.get(*cell as usize).unwrap_or(&FREE);
                let found = u32x8::load_array_ref(simd, ids).simd_eq(target).to_bitmask();
                *cell = counts[(found | 1 << (SLOTS - 1)).trailing_zeros() as usize];
            }
        }
    }
}

/// Some of a table's rows, which one thread builds.
#[derive(Default)]
pub(crate) struct TablePart {
    rows: Vec<(u32, Range<usize>)>,
    buckets: Vec<Bucket>,
    loads: Vec<usize>,
}

impl TablePart {
    /// Adds the row that `source` has in `old`, plus these counts of distinct target ids.
    pub(crate) fn push(&mut self, old: &PairTable, source: u32, more: impl Iterator<Item = Entry>) {
        let (first, old) = (self.buckets.len(), old.buckets_of(source));
        self.buckets.extend_from_slice(old);
        let row = &mut self.buckets[first..];
        let mut all = Vec::from_iter(more.filter(|&entry| !add(row, entry)));
        // Only a row that overflows is laid out anew.
        if !all.is_empty() {
            all.extend(row.iter().flat_map(entries));
            let mut count = all.len().div_ceil(SLOTS - 1).max(old.len() + old.len().div_ceil(3));
            while !self.fits(&all, count) {
                count += count.div_ceil(3);
            }
            self.buckets.truncate(first);
            self.buckets.resize(first + count, FREE);
            for (target, counts) in all {
                let bucket = bucket_of(target, count);
                self.loads[bucket] -= 1;
                let [ids, packed] = &mut self.buckets[first + bucket];
                (ids[self.loads[bucket]], packed[self.loads[bucket]]) = (target, pack(counts));
            }
        }
        self.rows.push((source, first..self.buckets.len()));
    }

    fn fits(&mut self, entries: &[Entry], buckets: usize) -> bool {
        self.loads.clear();
        self.loads.resize(buckets, 0);
        entries.iter().all(|&(target, _)| {
            let load = &mut self.loads[bucket_of(target, buckets)];
            *load += 1;
            *load < SLOTS
        })
    }
}

/// How many of a row's buckets are in order of id, and how many are hashed. With the most frequent
/// targets side by side, few cache lines hold the pairs that most look-ups ask for.
#[inline(always)]
fn split(buckets: usize) -> (f32, f32) {
    ((buckets / 3) as f32, (buckets - buckets / 3) as f32)
}

/// A target's bucket among the ordered ones, and its Fibonacci hash as a fraction. That has few
/// enough bits never to be rounded up to the end of a row.
#[inline(always)]
fn place_of(target: u32) -> [f32; 2] {
    let in_order = target.wrapping_sub(WordId::RESERVED as u32) / (SLOTS as u32 - 1);
    [in_order as f32, (target.wrapping_mul((GOLDEN >> 32) as u32) >> 10) as f32 / (1 << 22) as f32]
}

/// The bucket that [`PairTable::look_up`] computes for many targets at once.
fn bucket_of(target: u32, buckets: usize) -> usize {
    let ((ordered, hashed), [in_order, fraction]) = (split(buckets), place_of(target));
    (if in_order < ordered { in_order } else { fraction * hashed + ordered }) as usize
}

fn entries([ids, packed]: &Bucket) -> impl Iterator<Item = Entry> {
    let used = ids.iter().zip(packed).filter(|slot| *slot.1 != 0);
    used.map(|(&id, &bits)| (id, counts_of(bits)))
}

/// Adds to a row in place, if the target's bucket has it or has room.
fn add(row: &mut [Bucket], (target, more): Entry) -> bool {
    let Some([ids, packed]) = row.get_mut(bucket_of(target, row.len())) else { return false };
    let Some(at) = (0..SLOTS - 1).find(|&at| ids[at] == target || packed[at] == 0) else {
        return false;
    };
    let old = counts_of(packed[at]);
    (ids[at], packed[at]) = (target, pack([old[0] + more[0], old[1] + more[1]]));
    true
}

fn counts_of(bits: u32) -> [f32; 2] {
    [bits << 16, bits & 0xffff_0000].map(f32::from_bits)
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
