//! Which source phrases surely occur only once. Pruning can judge their pairs as they are extracted,
//! so most of them need not be sorted.

use mynah_vocab::{LargeArray, WordId, hash};
use rayon::prelude::*;

use crate::fingerprint;

/// A phrase is unique if an n-gram within it is. These orders find nearly all that are.
const ORDERS: [u8; 3] = [3, 4, 5];
/// A counter has two bits. Few n-grams then share one, and those only seem to repeat.
const COUNTERS_PER_WORD: usize = 8;

/// For each place in `words`, a length from which the phrases that start there are unique, or 255.
pub(super) fn unique_lengths(words: &[WordId]) -> Vec<u8> {
    let by_order = ORDERS.into_par_iter().with_max_len(1).map(|order| of_order(words, order));
    let least = |a: Vec<u8>, b: Vec<u8>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
    let (mut lengths, mut next) = (by_order.reduce_with(least).unwrap_or_default(), u8::MAX);
    for length in lengths.iter_mut().rev() {
        next = next.saturating_add(1).min(*length);
        *length = next;
    }
    lengths
}

fn of_order(words: &[WordId], order: u8) -> Vec<u8> {
    let size = words.len() * COUNTERS_PER_WORD + 4;
    let counters = words.windows(order.into()).map(|ngram| {
        let key = |key: u64, word: &WordId| hash::mix(key ^ u64::from(word.get()));
        let counter = fingerprint::split(ngram.iter().fold(hash::GOLDEN, key), size).0;
        (counter / 4, counter % 4 * 2)
    });
    // The low bit says that a counter was met, and the high bit that it was met again.
    let mut bytes = LargeArray::<u8>::zeroed(size / 4);
    let bytes = &mut *bytes;
    counters
        .clone()
        .for_each(|(at, shift)| bytes[at] |= (bytes[at] >> shift & 1) << (shift + 1) | 1 << shift);
    let lengths =
        counters.map(|(at, shift)| order | 0u8.wrapping_sub(bytes[at] >> (shift + 1) & 1));
    let mut lengths: Vec<_> = lengths.collect();
    lengths.resize(words.len(), u8::MAX);
    lengths
}
