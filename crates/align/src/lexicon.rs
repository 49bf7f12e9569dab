//! Translation probabilities in both directions, between words or between prefixes.
//!
//! A probability is kept as its ratio to the predicted word's frequency. That changes no
//! posterior, and lets a lexicon of words back off to one of prefixes by plain addition.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use mynah_vocab::{Shared, WordId, prefetch};
use rayon::prelude::*;

use crate::counts::{PairCount, from_fixed};
use crate::table::{PairTable, TablePart};
use crate::{SIDES, SOURCE, TARGET};

/// Pairs whose probability is below this in both directions are dropped.
const MIN_PROBABILITY: f32 = 0.0002;
/// How many occurrences of a word weigh as much as the back-off, in its rate of being unlinked.
const NULL_STRENGTH: f32 = 5.0;

/// The priors of one lexicon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Smoothing {
    /// The count that every word gives to the back-off.
    pub(crate) strength: f32,
    /// How much of a link's own evidence is taken from its pair and given to the back-off.
    pub(crate) leave_out: f32,
    /// The count that a pair gets for being spelled the same.
    pub(crate) same_spelling: f32,
}

/// What a lexicon knows about one unit.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct UnitStats {
    /// Turns a count into a probability, given this unit.
    pub(crate) scale: f32,
    /// The weight of the back-off, given this unit.
    pub(crate) backoff: f32,
    /// One over its relative frequency.
    pub(crate) rarity: f32,
    /// Its own part of the ratio given the empty word.
    pub(crate) null: f32,
    /// The weight of the back-off in that ratio.
    pub(crate) null_backoff: f32,
}

/// The sums behind [`UnitStats`], to which more text can add.
struct UnitCounts {
    /// Its count where it is given, with the strength of the back-off.
    total: f32,
    /// The part of that which goes to the back-off.
    backoff: f32,
    frequency: f32,
    /// How often it was unlinked, over the rate at which all units were.
    unlinked: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lexicon {
    pub(crate) table: PairTable,
    pub(crate) stats: [Shared<UnitStats>; 2],
    pub(crate) same_spelling: f32,
    /// By source id. Only long pairs ask for it.
    likeliest: Arc<OnceLock<Vec<OnceLock<u32>>>>,
}

/// What an iteration found for one lexicon.
pub(crate) struct Evidence {
    /// Sorted shards, each with all the pairs of its source ids.
    pub(crate) pairs: Vec<Vec<PairCount>>,
    /// How often each unit occurred, and in fixed point how often it was unlinked.
    pub(crate) units: [Vec<[u64; 2]>; 2],
}

impl Lexicon {
    /// The M step: this lexicon's counts, which may be none, plus those of `evidence`.
    pub(crate) fn plus(
        &self,
        Evidence { mut pairs, units }: Evidence,
        smoothing: Smoothing,
    ) -> Self {
        let sizes = units.each_ref().map(Vec::len);
        let prior = |side: usize, id: usize| self.unit_counts(side, id, smoothing.strength);
        let totals = sum_by_unit(&pairs, sizes);
        pairs.par_iter_mut().for_each(|shard| {
            shard.retain_mut(|pair| {
                let old = self.table.counts(pair.ids)[SOURCE];
                let kept = 1.0 - smoothing.leave_out * left_out(pair, old, smoothing.leave_out);
                pair.counts = pair.counts.map(|count| count * kept);
                let is_likely = |side: usize| {
                    let id = pair.ids[side] as usize;
                    let total = totals[side][id] as f32 + prior(side, id).total;
                    pair.counts[side] > MIN_PROBABILITY * total
                };
                old > 0.0 || SIDES.into_iter().any(is_likely)
            });
        });
        let kept = sum_by_unit(&pairs, sizes);

        let stats = |side: usize| {
            let [tokens, unlinked] = [0, 1].map(|at| units[side].iter().map(|unit| unit[at]).sum());
            let tokens = u64::max(tokens, 1) as f32;
            let null_rate = (from_fixed(unlinked) + 1.0) / (tokens + 1.0);
            let tokens = tokens + self.tokens(side);
            let stats = units[side].iter().enumerate().map(|(id, &[frequency, unlinked])| {
                let prior = prior(side, id);
                let scale = 1.0 / (totals[side][id] as f32 + prior.total);
                let freed = (totals[side][id] - kept[side][id]) as f32;
                let frequency = frequency as f32 + prior.frequency;
                let null_scale = 1.0 / (frequency + NULL_STRENGTH);
                UnitStats {
                    scale,
                    backoff: (freed * smoothing.leave_out + prior.backoff) * scale,
                    rarity: tokens / frequency.max(1.0),
                    null: (from_fixed(unlinked) / null_rate + prior.unlinked) * null_scale,
                    null_backoff: NULL_STRENGTH * null_scale,
                }
            });
            stats.collect::<Vec<_>>().into()
        };
        let table = || {
            let parts = pairs.into_par_iter().map(|shard| self.table_part(&shard)).collect();
            self.table.with_rows(sizes[SOURCE], parts)
        };
        let (table, stats) = rayon::join(table, || rayon::join(|| stats(SOURCE), || stats(TARGET)));
        Self::new(table, stats.into(), smoothing.same_spelling)
    }

    pub(crate) fn new(table: PairTable, stats: [Shared<UnitStats>; 2], same_spelling: f32) -> Self {
        Self { table, stats, same_spelling, likeliest: Arc::default() }
    }

    /// The target unit that has the highest count with a source unit, or else a number that is no id.
    pub(crate) fn likeliest(&self, source: u32) -> u32 {
        let known = self.likeliest.get_or_init(|| vec![OnceLock::new(); self.table.rows.len()]);
        let find = || {
            let best = self.table.row(source).max_by(|a, b| a.1[SOURCE].total_cmp(&b.1[SOURCE]));
            best.map_or(u32::MAX, |entry| entry.0)
        };
        known.get(source as usize).map_or(u32::MAX, |known| *known.get_or_init(find))
    }

    /// The number of words on one side of its training text.
    pub(crate) fn tokens(&self, side: usize) -> f32 {
        // The unknown word is taken to occur once.
        self.stats(side)(WordId::UNKNOWN.get()).rarity
    }

    fn unit_counts(&self, side: usize, id: usize, strength: f32) -> UnitCounts {
        let Some(stats) = self.stats[side].get(id) else {
            return UnitCounts {
                total: strength,
                backoff: strength,
                frequency: 0.0,
                unlinked: 0.0,
            };
        };
        let occurrences = NULL_STRENGTH / stats.null_backoff;
        UnitCounts {
            total: 1.0 / stats.scale,
            backoff: stats.backoff / stats.scale,
            frequency: (occurrences - NULL_STRENGTH).round(),
            unlinked: stats.null * occurrences,
        }
    }

    /// The rows of the source ids of `pairs`, with those pairs added.
    fn table_part(&self, pairs: &[PairCount]) -> TablePart {
        let mut part = TablePart::default();
        for row in pairs.chunk_by(|a, b| a.ids[SOURCE] == b.ids[SOURCE]) {
            let more = row.iter().map(|pair| (pair.ids[TARGET], pair.counts));
            part.push(&self.table, row[0].ids[SOURCE], more);
        }
        part
    }

    /// Asks for what it knows about these units to be brought into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self, ids: [&[u32]; 2]) {
        ids[SOURCE].iter().for_each(|&id| prefetch(&self.table.rows, id as usize));
        for (stats, ids) in self.stats.iter().zip(ids) {
            ids.iter().for_each(|&id| prefetch(stats, id as usize));
        }
    }

    /// A unit that is newer than the lexicon is the unknown one, which comes first.
    #[inline(always)]
    pub(crate) fn stats(&self, side: usize) -> impl Fn(u32) -> UnitStats {
        let stats = &*self.stats[side];
        move |id| stats.get(id as usize).or(stats.first()).copied().unwrap_or_default()
    }
}

/// The share of a pair's new counts from which to leave out. One typical link is left out of a
/// pair's whole count, and its `old` count has lost one already.
fn left_out(pair: &PairCount, old: f32, leave_out: f32) -> f32 {
    let (own_share, new) = (pair.own_share.min(1.0), pair.counts[SOURCE]);
    if old == 0.0 {
        return own_share;
    }
    let old_link = (old / (1.0 - leave_out)).min(1.0);
    ((own_share * new - old_link) / (old + leave_out * old_link + new)).max(0.0)
}

/// Each unit's count in the direction in which it is given.
fn sum_by_unit(pairs: &[Vec<PairCount>], sizes: [usize; 2]) -> [Vec<f64>; 2] {
    let sum = |side: usize| {
        let mut totals = vec![0.0; sizes[side]];
        for pair in pairs.iter().flatten() {
            totals[pair.ids[side] as usize] += f64::from(pair.counts[side]);
        }
        totals
    };
    rayon::join(|| sum(0), || sum(1)).into()
}
