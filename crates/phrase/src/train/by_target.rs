//! The second step: pairs get their target phrase's totals and their most frequent links, and go
//! into the sort by source phrase.

use std::{cmp::Ordering, iter};

use mynah_io::{Error, Sorted, Sorter};
use mynah_vocab::workers;

use super::records::{self, Counted, Extracted, Tally, take_in_order};
use super::score::{CountsOfCounts, Marginal, PairCount};
use super::{output::Output, places::Places, trainer::PhraseTrainer};
use crate::link_grid::LinkGrid;

impl PhraseTrainer<'_> {
    pub(super) fn count_targets(
        &self,
        (extracted, left_out): (Sorted<Extracted>, Sorted<u64>),
        sorter: &Sorter<Counted>,
        places: &Places,
        output: &impl Output,
    ) -> Result<CountsOfCounts, Error> {
        let weight = self.options.weight(true);
        let same_pair = |a: &Extracted, b: &Extracted| a.tally.source == b.tally.source;
        let mut workers = workers::one_per_thread(|| (sorter.input(), [0; 3]));
        let partitions = self.tasks("counting phrase pairs", self.partitions());
        workers::share(&mut workers, partitions, |(input, counts), partition| {
            let key = |record: &Extracted| (record.target, record.tally.source);
            let mut records = take_in_order(&extracted, partition, self.partitions(), key)?;
            let [mut pairs, mut once, mut twice] = *counts;
            let singletons = take_in_order(&left_out, partition, self.partitions(), |&e| (e, 0))?;
            (pairs, once) = (pairs + singletons.len() as u64, once + singletons.len() as u64);
            let mut singletons = singletons.into_iter().peekable();
            for phrase in records.chunk_by_mut(|a, b| a.target == b.target) {
                let (mut target, mut target_at) = (Marginal::default(), u32::MAX);
                while let Some(other) = singletons.next_if(|&other| other <= phrase[0].target) {
                    if other == phrase[0].target {
                        target.add(PairCount { occurrences: 1, in_domain: 0, weighted: 1 });
                    }
                }
                for pair in phrase.chunk_by(same_pair) {
                    let count = records::count(pair.iter().map(|record| &record.tally), weight);
                    target.add(count);
                    target_at = pair.iter().fold(target_at, |at, r| at.min(r.tally.target_at));
                    pairs += 1;
                    once += u64::from(count.occurrences == 1);
                    twice += u64::from(count.occurrences == 2);
                }
                for pair in phrase.chunk_by_mut(same_pair) {
                    let tally = &pair[0].tally;
                    let partition = output.partition(tally.source, || places.source(tally));
                    merge(pair, |tally| {
                        let tally = Tally { target_at, ..tally };
                        input.push(partition, Counted { tally, target });
                    });
                }
            }
            *counts = [pairs, once, twice];
            Ok::<_, Error>(())
        })?;
        workers.into_iter().try_fold([0; 3], |sums, (input, counts)| {
            input.finish().map(|()| std::array::from_fn(|at| sums[at] + counts[at]))
        })
    }
}

/// Gives one tally for each label and domain of a pair, all with its best links and weights.
#[inline]
fn merge(pair: &mut [Extracted], mut give: impl FnMut(Tally)) {
    if let [only] = pair {
        return give(only.tally);
    }
    let best = with_best_links(pair);
    let kind = |record: &Extracted| (record.tally.label, record.tally.in_domain);
    pair.sort_unstable_by_key(kind);
    for same in pair.chunk_by(|a, b| kind(a) == kind(b)) {
        let (label, in_domain) = kind(&same[0]);
        give(Tally { count: total(same), label, in_domain, ..best });
    }
}

/// The most frequent links give the lexical weights. Each direction breaks ties in its own way,
/// and the table keeps the links of lex(e|f).
fn with_best_links(pair: &mut [Extracted]) -> Tally {
    pair.sort_unstable_by_key(|record| record.tally.links);
    let variants = pair.chunk_by(|a, b| a.tally.links == b.tally.links);
    let (mut most, mut direct, mut inverse) = (0, pair[0].tally, pair[0].tally);
    for (count, tally) in variants.map(|same| (total(same), same[0].tally)) {
        if count > most {
            (most, direct, inverse) = (count, tally, tally);
        } else if count == most {
            if tally.links.compare_as_lists(direct.links).is_gt() {
                direct = tally;
            }
            if tally.links.transposed().compare_as_lists(inverse.links.transposed()).is_gt() {
                inverse = tally;
            }
        }
    }
    Tally { lexical: [inverse.lexical[0], direct.lexical[1]], ..direct }
}

fn total(records: &[Extracted]) -> u32 {
    records.iter().fold(0, |total, record| total.saturating_add(record.tally.count))
}

impl LinkGrid {
    /// With source and target exchanged.
    fn transposed(self) -> Self {
        Self(self.links().map(|link| 1 << (8 * link.source + link.target)).sum())
    }

    /// Moses' order among equally frequent alignments: it lists the linked source positions of
    /// each target word, and compares those lists lexicographically.
    fn compare_as_lists(self, other: Self) -> Ordering {
        let positions = |row: u8| (0..8).filter(move |bit| row >> bit & 1 == 1);
        let mut rows = iter::zip(self.0.to_le_bytes(), other.0.to_le_bytes());
        rows.find(|(own, other)| own != other)
            .map_or(Ordering::Equal, |(own, other)| positions(own).cmp(positions(other)))
    }
}
