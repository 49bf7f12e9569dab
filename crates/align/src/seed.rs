//! The first iteration of Model 1, in which every pair of words that meet has a count.
//!
//! There are too many such pairs to keep. So this goes through one source word's sentences at a
//! time, counts into a plain array, and keeps only the pairs that stand out.

use std::ops::Range;

use mynah_vocab::{Rows, WordId, prefetch_far};
use rayon::prelude::*;

use crate::counts::{Budget, PairCount, SHARDS, from_fixed, to_fixed};
use crate::lexicon::Evidence;
use crate::spelling::View;
use crate::{SIDES, SOURCE, TARGET};

/// A pair is kept if one word is met in about this share of the other's sentences.
const MIN_SHARE: f32 = 0.05;
/// A pair is also kept if its count reaches this.
const MIN_COUNT: f32 = 1.0;

/// Counts the sentence pairs that have these numbers.
pub(crate) fn seed(
    sentences: [&Rows<WordId>; 2],
    pairs: &[u32],
    view: &View,
    budget: &Budget,
) -> Evidence {
    let index = Index::new(sentences, pairs, view);
    let scratch = || (vec![[0; 2]; view.frequencies[TARGET].len()], Vec::new());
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
    let unlinked = |side: &Vec<u64>| side.iter().map(|&count| to_fixed(count as f32)).collect();
    Evidence { pairs: shards.collect(), unlinked: view.frequencies.each_ref().map(unlinked) }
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
}

impl Index {
    fn new(sentences: [&Rows<WordId>; 2], numbers: &[u32], view: &View) -> Self {
        let room = |&count: &u64| Vec::with_capacity(count as usize);
        let mut occurrences: Vec<_> = view.frequencies[SOURCE].iter().map(room).collect();
        let mut targets = Vec::with_capacity(sentences[TARGET].items().len());
        // The count that each id would have with a word that stands in all its sentences.
        let mut fullest = view.frequencies.each_ref().map(|side| vec![0; side.len()]);
        let pairs = numbers.iter().zip(0..).map(|(&number, pair)| {
            let words = sentences.map(|side| &side[number as usize]);
            let shares = words.map(|words| to_fixed(1.0 / (words.len() + 1) as f32));
            let start = targets.len();
            for unit in view.units(SOURCE, words[SOURCE]) {
                fullest[SOURCE][unit.id as usize] += shares[SOURCE];
                occurrences[unit.id as usize].push(pair);
            }
            for unit in view.units(TARGET, words[TARGET]) {
                fullest[TARGET][unit.id as usize] += shares[TARGET];
                targets.push(unit.id);
            }
            Pair { targets: start..targets.len(), shares }
        });
        let pairs = pairs.collect();
        let least = |count| (MIN_SHARE * from_fixed(count)).min(MIN_COUNT);
        let least = fullest.map(|side| side.into_iter().map(least).collect());
        Self { pairs, targets, occurrences, least }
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
