//! What travels through the two sorts. Phrases are fingerprints and places in the corpus.

use bytemuck::{Pod, Zeroable};
use mynah_io::{Error, Sorted};
use mynah_vocab::prefetch;

use super::score::{Marginal, PairCount};
use crate::fingerprint;
use crate::link_grid::LinkGrid;

/// Lexical weights are logarithms in fixed point, so that their sums are exact.
pub(super) const LEXICAL_STEPS: f64 = (1 << 23) as f64;

/// Occurrences of one pair that have the same links, label and domain.
#[derive(Clone, Copy, Pod, Zeroable)]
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
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extracted {
    pub(super) tally: Tally,
    /// The target phrase's fingerprint.
    pub(super) target: u64,
}

/// The record of the sort by source phrase. `target_at` is now the target phrase's first place in
/// the corpus, and so identifies it, together with its length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counted {
    pub(super) tally: Tally,
    pub(super) target: Marginal,
}

/// How often the pair of these tallies occurs.
#[inline]
pub(super) fn count<'a>(pair: impl Iterator<Item = &'a Tally>, in_domain_weight: u64) -> PairCount {
    let (mut occurrences, mut in_domain) = (0, 0);
    for tally in pair {
        occurrences += u64::from(tally.count);
        in_domain += u64::from(tally.count) * u64::from(tally.in_domain);
    }
    PairCount { occurrences, in_domain, weighted: occurrences + in_domain * (in_domain_weight - 1) }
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
