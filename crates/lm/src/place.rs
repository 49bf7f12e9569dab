//! Putting the n-grams of one order into buckets, a partition of ranges at a time.
//!
//! The result depends only on the set of n-grams, not on their order or on the partitions.

use std::{ops::Range, sync::Mutex};

use bytemuck::{Pod, Zeroable};
use mynah_io::{Error, Sorted, Sorter, SorterInput};
use mynah_vocab::{LargeArray, Shared, workers::lock};

use crate::table::{
    Bucket, FILTER, MIDDLE_LANES, Name, Shape, Slot, TOP_LANES, Table, Weights, slot_at,
};

/// The share of lanes in use. Nine n-grams in ten are then in their home bucket.
const LOAD_PERCENT: usize = 80;

/// An n-gram on its way into a table. Placing does not read `name.high`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) key: u32,
    pub(crate) weights: Weights,
}

/// The division of a table's ranges into partitions.
#[derive(Clone, Copy)]
pub(crate) struct Partitions {
    pub(crate) shape: Shape,
    /// The bits of a range within its partition.
    inner_bits: u32,
}

impl Partitions {
    /// At least `wanted` partitions, if there are that many ranges.
    pub(crate) fn new(shape: Shape, wanted: usize) -> Self {
        let bits = wanted.next_power_of_two().ilog2();
        Self { shape, inner_bits: shape.range_bits.saturating_sub(bits) }
    }

    /// How many partitions of `count` n-grams best balance scattering against placing.
    pub(crate) fn fastest(count: usize) -> usize {
        (count >> 16).min(1024)
    }

    pub(crate) fn count(self) -> usize {
        self.shape.ranges() >> self.inner_bits
    }

    #[inline]
    pub(crate) fn of(self, name: Name) -> usize {
        self.shape.range(name) >> self.inner_bits
    }
}

/// Collects the entries of a table from any number of threads.
pub(crate) struct Collector {
    partitions: Partitions,
    entries: Sorter<Entry>,
    range_lens: Mutex<Vec<u32>>,
}

impl Collector {
    pub(crate) fn new(partitions: Partitions, budget: usize) -> Self {
        let range_lens = Mutex::new(vec![0; partitions.shape.ranges()]);
        Self { partitions, entries: Sorter::new(partitions.count(), budget), range_lens }
    }

    pub(crate) fn input(&self) -> CollectorInput<'_> {
        let range_lens = vec![0; self.partitions.shape.ranges()];
        CollectorInput { collector: self, entries: self.entries.input(), range_lens }
    }

    pub(crate) fn finish(self) -> Collected {
        let per_hundred_buckets = (self.partitions.shape.lanes * LOAD_PERCENT) as u64;
        let (mut starts, mut end) = (vec![0], 0);
        for &len in lock(&self.range_lens).iter() {
            end += (u64::from(len) * 100).div_ceil(per_hundred_buckets) as u32;
            starts.push(end);
        }
        Collected {
            partitions: self.partitions,
            entries: self.entries.finish(),
            starts: starts.into(),
        }
    }
}

/// One thread's way into a [`Collector`].
pub(crate) struct CollectorInput<'a> {
    collector: &'a Collector,
    entries: SorterInput<'a, Entry>,
    range_lens: Vec<u32>,
}

impl CollectorInput<'_> {
    pub(crate) fn shape(&self) -> Shape {
        self.collector.partitions.shape
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: Entry) {
        let partitions = self.collector.partitions;
        self.range_lens[partitions.shape.range(entry.name)] += 1;
        self.entries.push(partitions.of(entry.name), entry);
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        let mut totals = lock(&self.collector.range_lens);
        totals.iter_mut().zip(self.range_lens).for_each(|(total, len)| *total += len);
        self.entries.finish()
    }
}

/// All entries of a table, and the size of each range.
pub(crate) struct Collected {
    pub(crate) partitions: Partitions,
    entries: Sorted<Entry>,
    pub(crate) starts: Shared<u32>,
}

impl Collected {
    pub(crate) fn last_slot(&self) -> usize {
        self.buckets() * 8
    }

    /// Room for the table in memory.
    pub(crate) fn empty_table(&self) -> Table<LargeArray<Bucket>> {
        let buckets = LargeArray::zeroed(self.buckets());
        Table { shape: self.partitions.shape, starts: self.starts.clone(), buckets }
    }

    pub(crate) fn buckets_of(&self, partition: usize) -> Range<usize> {
        let start =
            |partition: usize| self.starts[partition << self.partitions.inner_bits] as usize;
        start(partition)..start(partition + 1)
    }

    fn buckets(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }
}

/// A key above the index of its entry, so that occupants sort by key.
type Occupant = u64;
const FREE: Occupant = u64::MAX;

/// The buckets of one partition, and the scratch space for making them.
#[derive(Default)]
pub(crate) struct Placer {
    pub(crate) entries: Vec<Entry>,
    pub(crate) buckets: Vec<Bucket>,
    /// The number of `buckets[0]` in the whole table.
    first_bucket: usize,
    /// The index of an entry that repeats another. The buckets are then incomplete.
    pub(crate) repeated: Option<usize>,
    /// For each bucket, its lanes.
    occupants: Vec<Occupant>,
    /// Those that their home bucket has no room for, behind its number.
    displaced: Vec<(u32, Occupant)>,
    /// For each entry, its probability as the bucket has them, then a last one of zeros for free lanes.
    log10s: Vec<u32>,
    by_name: Vec<(Slot, u32)>,
}

impl Placer {
    /// Takes the entries of a partition and places them. `to_log10` gives the probability to store.
    pub(crate) fn place(
        &mut self,
        table: &Collected,
        partition: usize,
        to_log10: impl Fn(f32) -> f32,
    ) -> Result<(), Error> {
        table.entries.take_unsorted(partition, &mut self.entries)?;
        self.log10s.clear();
        self.log10s
            .extend(self.entries.iter().map(|entry| to_log10(entry.weights.log10).to_bits()));
        self.log10s.push(0);
        self.first_bucket = table.buckets_of(partition).start;
        self.buckets.clear();
        self.buckets.resize(table.buckets_of(partition).len(), [0; 16]);
        self.repeated = match table.partitions.shape.lanes {
            TOP_LANES => self.fill::<TOP_LANES>(table),
            _ => self.fill::<MIDDLE_LANES>(table),
        }
        .err();
        Ok(())
    }

    pub(crate) fn copy_to(&self, table: &mut Table<LargeArray<Bucket>>) {
        table.buckets[self.first_bucket..][..self.buckets.len()].copy_from_slice(&self.buckets);
    }

    /// An index of the entries just placed, which are below the top order.
    pub(crate) fn index(&mut self) -> ByName<'_> {
        let mask = (3 * self.entries.len()).next_power_of_two() - 1;
        self.by_name.clear();
        self.by_name.resize(mask + 1, (0, u32::MAX));
        for (lanes, bucket) in self.occupants.chunks_exact(MIDDLE_LANES).zip(self.first_bucket..) {
            for (lane, &occupant) in lanes.iter().enumerate().take_while(|&(_, &at)| at != FREE) {
                let mut at = self.entries[occupant as u32 as usize].name.high as usize & mask;
                while self.by_name[at].0 != 0 {
                    at = (at + 1) & mask;
                }
                self.by_name[at] = (slot_at(bucket, lane), occupant as u32);
            }
        }
        ByName { entries: &self.entries, cells: &self.by_name }
    }

    /// The start of the range of `name`, its home and the end of the range, within `buckets`.
    #[inline]
    fn range_of(&self, table: &Collected, name: Name) -> (usize, usize, usize) {
        let range = table.partitions.shape.range(name);
        let start = table.starts[range] as usize - self.first_bucket;
        let end = table.starts[range + 1] as usize - self.first_bucket;
        (start, start + name.home(end - start), end)
    }

    fn fill<const LANES: usize>(&mut self, table: &Collected) -> Result<(), usize> {
        let mut occupants = std::mem::take(&mut self.occupants);
        occupants.clear();
        occupants.resize(self.buckets.len() * LANES, FREE);
        let lanes_of = occupants.as_chunks_mut::<LANES>().0;
        self.fill_homes(table, lanes_of);
        self.check_repeats(lanes_of)?;
        self.fill_gaps(table, lanes_of);
        for (bucket, lanes) in self.buckets.iter_mut().zip(lanes_of) {
            for (lane, &occupant) in lanes.iter().enumerate() {
                // Free lanes get zeros, without a branch that could not be predicted.
                let entry = self.entries.get(occupant as u32 as usize).unwrap_or(&NO_ENTRY);
                bucket[lane] = entry.key;
                bucket[LANES + lane] =
                    self.log10s[self.entries.len().min(occupant as u32 as usize)];
                if LANES == MIDDLE_LANES {
                    bucket[2 * LANES + lane] = entry.weights.backoff.to_bits();
                }
            }
        }
        self.occupants = occupants;
        Ok(())
    }

    /// Leaves in each bucket the lowest keys that are at home there, in order.
    fn fill_homes<const LANES: usize>(&mut self, table: &Collected, lanes_of: &mut [[u64; LANES]]) {
        self.displaced.resize(self.entries.len() + 1, (0, FREE));
        let mut displaced = 0;
        for (index, entry) in self.entries.iter().enumerate() {
            let (_, home, _) = self.range_of(table, entry.name);
            let mut moving = u64::from(entry.key) << 32 | index as u64;
            for lane in &mut lanes_of[home] {
                (*lane, moving) = (moving.min(*lane), moving.max(*lane));
            }
            self.displaced[displaced] = (home as u32, moving);
            displaced += usize::from(moving != FREE);
        }
        self.displaced.truncate(displaced);
        self.displaced
            .sort_unstable_by_key(|&(home, occupant)| u64::from(home) << 32 | occupant >> 32);
    }

    fn check_repeats<const LANES: usize>(&self, lanes_of: &[[u64; LANES]]) -> Result<(), usize> {
        let check = |first: Occupant, second: Occupant| {
            let is_repeat = (first >> 32 == second >> 32) & (second != FREE);
            if is_repeat { Err(second as u32 as usize) } else { Ok(()) }
        };
        for lanes in lanes_of {
            lanes.windows(2).try_for_each(|pair| check(pair[0], pair[1]))?;
        }
        let mut previous = (u32::MAX, FREE);
        for &(home, occupant) in &self.displaced {
            let last_at_home = lanes_of[home as usize][LANES - 1];
            check(if previous.0 == home { previous.1 } else { last_at_home }, occupant)?;
            previous = (home, occupant);
        }
        Ok(())
    }

    /// Moves each displaced entry on to the next free lane of its range.
    fn fill_gaps<const LANES: usize>(&mut self, table: &Collected, lanes_of: &mut [[u64; LANES]]) {
        for &(_, occupant) in &self.displaced {
            let name = self.entries[occupant as u32 as usize].name;
            let (start, mut bucket, end) = self.range_of(table, name);
            while lanes_of[bucket][LANES - 1] != FREE {
                self.buckets[bucket][FILTER] |= name.filter_bit();
                bucket = if bucket + 1 == end { start } else { bucket + 1 };
            }
            let used = lanes_of[bucket].iter().filter(|&&lane| lane != FREE).count();
            lanes_of[bucket][used] = occupant;
        }
    }
}

static NO_ENTRY: Entry =
    Entry { name: Name::EMPTY, key: 0, weights: Weights { log10: 0.0, backoff: 0.0 } };

/// Finds placed entries by their whole name.
pub(crate) struct ByName<'a> {
    entries: &'a [Entry],
    /// A linear-probing table of slots and indices of entries.
    cells: &'a [(Slot, u32)],
}

impl ByName<'_> {
    #[inline]
    pub(crate) fn find(&self, name: Name) -> Option<(Slot, &Entry)> {
        let mut at = name.high as usize;
        loop {
            let (slot, index) = self.cells[at & (self.cells.len() - 1)];
            let entry = self.entries.get(index as usize)?;
            if entry.name == name {
                return Some((slot, entry));
            }
            at += 1;
        }
    }
}
