//! The first iteration of Model 1, in which every pair of words that meet has a count.
//!
//! There are too many such pairs to keep. So this goes through one source word's sentences at a
//! time, counts into a plain array, and keeps only the pairs that stand out.

use mynah_vocab::Rows;
use mynah_vocab::WordId;
use rayon::prelude::*;

use crate::counts::{PairCount, SHARDS, from_fixed, to_fixed};
use crate::lexicon::Evidence;
use crate::spelling::Unit;
use crate::{SOURCE, TARGET};

/// A pair is kept if its count is at least this share of the rarer word's frequency.
const MIN_SHARE: f32 = 0.004;

/// `pairs` numbers the sentence pairs to use, and `units` gives the unit of each word id.
pub(crate) fn seed(
    sentences: [&Rows<WordId>; 2],
    pairs: &[u32],
    units: &[Vec<Unit>; 2],
    frequencies: &[Vec<u64>; 2],
) -> Evidence {
    let ids = |side: usize, pair: u32| {
        sentences[side][pair as usize].iter().map(move |word| units[side][word.index()].id)
    };
    let mut occurrences: Vec<Vec<u32>> =
        frequencies[SOURCE].iter().map(|&count| Vec::with_capacity(count as usize)).collect();
    for &pair in pairs {
        ids(SOURCE, pair).for_each(|id| occurrences[id as usize].push(pair));
    }

    let count_shard = |(sums, met): &mut (Vec<[u64; 2]>, Vec<u32>), shard: usize| {
        let mut kept = Vec::new();
        for source in (shard..occurrences.len()).step_by(SHARDS) {
            for repeats in occurrences[source].chunk_by(|a, b| a == b) {
                let pair = repeats[0];
                let shares = sentences.map(|side| {
                    to_fixed(repeats.len() as f32 / (side.range(pair as usize).len() + 1) as f32)
                });
                for target in ids(TARGET, pair) {
                    let sum = &mut sums[target as usize];
                    if sum[SOURCE] == 0 {
                        met.push(target);
                    }
                    *sum = [sum[SOURCE] + shares[SOURCE], sum[TARGET] + shares[TARGET]];
                }
            }
            for target in met.drain(..) {
                let counts = std::mem::take(&mut sums[target as usize]).map(from_fixed);
                if counts[SOURCE] >= MIN_SHARE * frequencies[SOURCE][source] as f32
                    || counts[TARGET] >= MIN_SHARE * frequencies[TARGET][target as usize] as f32
                {
                    kept.push(PairCount { ids: [source as u32, target], counts, own_share: 0.0 });
                }
            }
        }
        kept
    };
    let scratch = || (vec![[0; 2]; frequencies[TARGET].len()], Vec::new());
    Evidence {
        pairs: (0..SHARDS).into_par_iter().map_init(scratch, count_shard).collect(),
        // The empty word meets every word alike.
        unlinked: frequencies
            .each_ref()
            .map(|side| side.iter().map(|&count| to_fixed(count as f32)).collect()),
    }
}
