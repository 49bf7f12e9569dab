//! The first iteration of Model 1, in which every pair of words that meet has a count.
//!
//! There are too many such pairs to keep. So this goes through one source word's sentences at a
//! time, counts into a plain array, and keeps only the pairs that stand out.

use std::ops::Range;

use mynah_vocab::prefetch_far;
use rayon::prelude::*;

use crate::counts::{Budget, PairCount, SHARDS, from_fixed, to_fixed};
use crate::lexicon::Evidence;
use crate::text::{Piece, Text};
use crate::{SIDES, SOURCE, TARGET};

/// A pair is kept if one word is met in about this share of the other's sentences.
const MIN_SHARE: f32 = 0.05;
/// A pair is also kept if its count reaches this.
const MIN_COUNT: f32 = 1.0;

/// Counts these pieces for the lexicon at `level`.
pub(crate) fn seed(text: &Text<'_>, pieces: &[Piece], level: usize, budget: &Budget) -> Evidence {
    let index = Index::new(text, pieces, level);
    let scratch = || (vec![[0; 2]; text.sizes[level][TARGET]], Vec::new());
    let shards = (0..SHARDS).into_par_iter().map_init(scratch, |(sums, met), shard| {
        let mut kept = Vec::new();
        for source in
            (shard..index.occurrences.len()).step_by(SHARDS).take_while(|_| !budget.is_spent())
        {
            let earlier = kept.len();
            index.count(source, sums, met);
            for target in met.drain(..) {
                let ids = [source as u32, target];
                let counts = std::mem::take(&mut sums[target as usize]).map(from_fixed);
                let least = |side: usize| budget.bar * index.least[side][ids[side] as usize];
                if SIDES.iter().any(|&side| counts[side] >= least(side)) {
                    kept.push(PairCount { ids, counts, own_share: 0.0 });
                }
            }
            budget.take(kept.len() - earlier);
        }
        kept
    });
    // The empty word meets every word alike.
    let units =
        |side: &Vec<u64>| side.iter().map(|&count| [count, to_fixed(count as f32)]).collect();
    Evidence { pairs: shards.collect(), units: index.frequencies.each_ref().map(units) }
}

struct Pair {
    targets: Range<usize>,
    /// What each meeting of two of its words counts in each direction.
    shares: [u64; 2],
}

struct Index {
    pairs: Vec<Pair>,
    /// The target sentences' ids, end to end.
    targets: Vec<u32>,
    /// The pairs that each source id stands in.
    occurrences: Vec<Vec<u32>>,
    /// The count from which a pair with each id is kept.
    least: [Vec<f32>; 2],
    frequencies: [Vec<u64>; 2],
}

impl Index {
    fn new(text: &Text<'_>, pieces: &[Piece], level: usize) -> Self {
        let frequencies = SIDES.map(|side| {
            let mut counts = vec![0; text.sizes[level][side]];
            let units = pieces.iter().flat_map(|piece| text.units(level, side, piece));
            units.for_each(|unit| counts[unit.id as usize] += 1);
            counts
        });
        let room = |&count: &u64| Vec::with_capacity(count as usize);
        let mut occurrences: Vec<_> = frequencies[SOURCE].iter().map(room).collect();
        let mut targets = Vec::with_capacity(pieces.iter().map(|piece| piece[TARGET].len()).sum());
        // The count that each id would have with a word that stands in all its sentences.
        let mut fullest = text.sizes[level].map(|size| vec![0; size]);
        let pairs = pieces.iter().zip(0..).map(|(piece, pair)| {
            let shares = piece.each_ref().map(|words| to_fixed(1.0 / (words.len() + 1) as f32));
            let start = targets.len();
            for unit in text.units(level, SOURCE, piece) {
                fullest[SOURCE][unit.id as usize] += shares[SOURCE];
                occurrences[unit.id as usize].push(pair);
            }
            for unit in text.units(level, TARGET, piece) {
                fullest[TARGET][unit.id as usize] += shares[TARGET];
                targets.push(unit.id);
            }
            Pair { targets: start..targets.len(), shares }
        });
        let pairs = pairs.collect();
        let least = |count| (MIN_SHARE * from_fixed(count)).min(MIN_COUNT);
        let least = fullest.map(|side| side.into_iter().map(least).collect());
        Self { pairs, targets, occurrences, least, frequencies }
    }

    /// Adds the counts of `source` to `sums`, by target id, and lists those ids in `met`.
    fn count(&self, source: usize, sums: &mut [[u64; 2]], met: &mut Vec<u32>) {
        let occurrences = &self.occurrences[source];
        for (index, &pair) in occurrences.iter().enumerate() {
            let ahead = |by: usize| occurrences[(index + by).min(occurrences.len() - 1)] as usize;
            prefetch_far(&self.pairs, ahead(24));
            let soon = &self.pairs[ahead(10)].targets;
            prefetch_far(&self.targets, soon.start);
            prefetch_far(&self.targets, soon.start + soon.len() / 2);
            prefetch_far(&self.targets, soon.end - 1);

            let Pair { targets, shares } = &self.pairs[pair as usize];
            for &target in &self.targets[targets.clone()] {
                let sum = &mut sums[target as usize];
                if sum[SOURCE] == 0 {
                    met.push(target);
                }
                *sum = [sum[SOURCE] + shares[SOURCE], sum[TARGET] + shares[TARGET]];
            }
        }
    }
}
