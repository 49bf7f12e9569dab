//! What travels through the two sorts. Phrases are fingerprints and places in the corpus.

use bytemuck::{Pod, Zeroable};
use mynah_io::{Error, Sorted};
use mynah_vocab::prefetch;

use crate::{extract::LinkGrid, fingerprint};

/// Lexical weights are logarithms in fixed point, so that their sums are exact.
pub(super) const LEXICAL_STEPS: f64 = (1 << 23) as f64;

/// Occurrences of one pair that have the same links, label and domain.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Tally {
    /// The source phrase's fingerprint.
    pub(super) source: u64,
    pub(super) links: LinkGrid,
    /// Where each phrase starts among all the words of its side.
    pub(super) source_at: u32,
    pub(super) target_at: u32,
    /// lex(f|e) and lex(e|f).
    pub(super) lexical: [i32; 2],
    pub(super) count: u32,
    pub(super) source_len: u8,
    pub(super) target_len: u8,
    pub(super) label: u8,
    pub(super) in_domain: u8,
}

/// The record of the sort by target phrase.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Extracted {
    pub(super) tally: Tally,
    /// The target phrase's fingerprint.
    pub(super) target: u64,
}

/// The record of the sort by source phrase. `target_at` is now the target phrase's first place in
/// the corpus, and so identifies it, together with its length.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Counted {
    pub(super) tally: Tally,
    pub(super) target: Marginal,
}

/// The totals over all pairs of one phrase.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Marginal {
    /// Of the weighted counts.
    pub(super) count: u64,
    pub(super) pairs: u32,
    /// Of each pair's mean weight, to which its discount is proportional.
    pub(super) weight: f32,
}

const _: () = assert!(size_of::<Tally>() == 40 && size_of::<Marginal>() == 16);
const _: () = assert!(size_of::<Extracted>() == 48 && size_of::<Counted>() == 56);
// SAFETY: `repr(C)` numbers whose sizes add up to those asserted above, so there is no padding and
// every bit pattern is valid.
unsafe impl Zeroable for Extracted {}
// SAFETY: as above.
unsafe impl Pod for Extracted {}
// SAFETY: as above.
unsafe impl Zeroable for Counted {}
// SAFETY: as above.
unsafe impl Pod for Counted {}

/// How often one pair occurs.
#[derive(Clone, Copy, Default)]
pub(super) struct PairCount {
    pub(super) occurrences: u64,
    pub(super) in_domain: u64,
    pub(super) weighted: u64,
}

impl PairCount {
    #[inline]
    pub(super) fn of<'a>(tallies: impl Iterator<Item = &'a Tally>, in_domain_weight: u64) -> Self {
        let (mut occurrences, mut in_domain) = (0, 0);
        for tally in tallies {
            occurrences += u64::from(tally.count);
            in_domain += u64::from(tally.count) * u64::from(tally.in_domain);
        }
        Self { occurrences, in_domain, weighted: occurrences + in_domain * (in_domain_weight - 1) }
    }

    #[inline]
    pub(super) fn mean_weight(self) -> f64 {
        if self.in_domain == 0 { 1.0 } else { self.weighted as f64 / self.occurrences as f64 }
    }
}

impl Marginal {
    #[inline]
    pub(super) fn add(&mut self, pair: PairCount) {
        self.count += pair.weighted;
        self.pairs = self.pairs.saturating_add(1);
        self.weight += pair.mean_weight() as f32;
    }
}

/// Takes one of `parts` partitions, ordered by `key`, whose first half is a fingerprint.
///
/// Fingerprints are uniform, so one counting sort leaves little more than equal ones to compare.
pub(super) fn take_in_order<T: Pod + Send>(
    sorted: &Sorted<T>,
    partition: usize,
    parts: usize,
    key: impl Fn(&T) -> (u64, u64),
) -> Result<Vec<T>, Error> {
    const LOOK_AHEAD: usize = 16;
    let mut records = Vec::new();
    sorted.take_unsorted(partition, &mut records)?;
    let buckets = 2 * records.len();
    let bucket = |record| fingerprint::split(fingerprint::split(key(record).0, parts).1, buckets).0;
    let mut ends = vec![0u32; buckets + 1];
    records.iter().for_each(|record| ends[bucket(record) + 1] += 1);
    (0..buckets).for_each(|bucket| ends[bucket + 1] += ends[bucket]);
    let mut order = vec![(0, 0); records.len()];
    for (index, record) in records.iter().enumerate() {
        let bucket = bucket(record);
        order[ends[bucket] as usize] = (bucket as u32, index as u32);
        ends[bucket] += 1;
    }
    let gather = |(at, &(_, index)): (usize, &(u32, u32))| {
        let later = order.get(at + LOOK_AHEAD).map_or(0, |&(_, index)| index as usize);
        (later..=later + 1).for_each(|index| prefetch(&records, index));
        records[index as usize]
    };
    let mut ordered: Vec<_> = order.iter().enumerate().map(gather).collect();
    let mut rest = &mut ordered[..];
    for same in order.chunk_by(|a, b| a.0 == b.0) {
        rest.split_off_mut(..same.len()).unwrap_or_default().sort_unstable_by_key(&key);
    }
    Ok(ordered)
}
