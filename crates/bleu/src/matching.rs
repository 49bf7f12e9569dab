//! Clipped n-gram matching, which all the metrics are built on.

use std::array;

use xxhash_rust::xxh3::xxh3_64;

/// A character's code, or a word's 64-bit hash.
pub(crate) type Token = u64;

/// Bit `n - 1` says that the n-gram that ends at a token is matched.
pub(crate) type Orders = u16;

pub(crate) const MAX_ORDER: usize = Orders::BITS as usize;

#[inline]
pub(crate) fn word_token(word: &str) -> Token {
    xxh3_64(word.as_bytes())
}

/// The number of n-grams in `length` tokens.
pub(crate) fn ngram_count(length: usize, n: usize) -> f64 {
    (length + 1).saturating_sub(n) as f64
}

/// The number of matched n-grams.
pub(crate) fn match_count(matched: &[Orders], n: usize) -> f64 {
    matched.iter().map(|orders| u32::from(orders >> (n - 1) & 1)).sum::<u32>().into()
}

/// Working memory for matching.
#[derive(Default)]
pub(crate) struct Matcher {
    matched: Vec<Orders>,
    /// An open-addressed table of the reference's distinct tokens: their numbers, from 1.
    slots: Vec<u16>,
    /// By number, each distinct token and the bit set of its places in the reference.
    tokens: Vec<Token>,
    places: Vec<u64>,
    /// For each token of the hypothesis, its number, or 0 if the reference lacks it.
    numbers: Vec<u16>,
    ends: Vec<u64>,
}

impl Matcher {
    /// For each token of `hypothesis`, the n-grams ending there that are matched. The k-th
    /// occurrence of an n-gram is matched if any one reference has it k times.
    pub(crate) fn run<'a>(
        &mut self,
        hypothesis: &[Token],
        references: impl IntoIterator<Item = &'a [Token]>,
        order: usize,
    ) -> &[Orders] {
        self.matched.clear();
        self.matched.resize(hypothesis.len(), 0);
        for reference in references {
            match reference.len().div_ceil(64) {
                0 => {}
                1 => self.by_bits::<1>(hypothesis, reference, order),
                2 => self.by_bits::<2>(hypothesis, reference, order),
                3..=4 => self.by_bits::<4>(hypothesis, reference, order),
                5..=16 => self.by_bits::<16>(hypothesis, reference, order),
                _ => self.by_sorting(hypothesis, reference, order),
            }
        }
        &self.matched
    }

    /// Keeps the places where an n-gram ends in the reference as `WORDS` words of bits. A shift and
    /// an `and` extend it by a token, and each occurrence takes the lowest place that is free.
    fn by_bits<const WORDS: usize>(
        &mut self,
        hypothesis: &[Token],
        reference: &[Token],
        order: usize,
    ) {
        self.index::<WORDS>(hypothesis, reference);
        let (places, _) = self.places.as_chunks::<WORDS>();
        self.ends.resize(hypothesis.len() * WORDS, 0);
        let (ends, _) = self.ends.as_chunks_mut::<WORDS>();
        for n in 0..order {
            let (mut taken, mut before) = ([0; WORDS], [0; WORDS]);
            for ((ends, &number), matched) in
                ends.iter_mut().zip(&self.numbers).zip(&mut self.matched)
            {
                let places = places[usize::from(number)];
                let extended = array::from_fn(|word| {
                    let carry = if word > 0 { before[word - 1] >> 63 } else { 0 };
                    places[word] & (before[word] << 1 | carry)
                });
                (before, *ends) = (*ends, if n == 0 { places } else { extended });
                let mut wanting = true;
                for (taken, ends) in taken.iter_mut().zip(*ends) {
                    let free = ends & !*taken;
                    *taken |= free & free.wrapping_neg() & u64::from(wanting).wrapping_neg();
                    wanting &= free == 0;
                }
                *matched |= Orders::from(!wanting) << n;
            }
        }
    }

    /// Fills `places` and `numbers`.
    fn index<const WORDS: usize>(&mut self, hypothesis: &[Token], reference: &[Token]) {
        let Self { slots, tokens, places, numbers, .. } = self;
        slots.clear();
        slots.resize(512 * WORDS, 0);
        tokens.clear();
        tokens.push(0);
        places.clear();
        places.resize((reference.len() + 1) * WORDS, 0);
        let find = |slots: &[u16], tokens: &[Token], token: Token| {
            let mut slot = (mynah_vocab::hash::spread(token) >> 48) as usize;
            loop {
                slot %= 512 * WORDS;
                if (slots[slot] == 0) | (tokens[usize::from(slots[slot])] == token) {
                    return slot;
                }
                slot += 1;
            }
        };
        for (at, &token) in reference.iter().enumerate() {
            let slot = find(slots, tokens, token);
            // A token's number is its first place, from 1.
            tokens.push(token);
            slots[slot] = if slots[slot] == 0 { at as u16 + 1 } else { slots[slot] };
            places[usize::from(slots[slot]) * WORDS + at / 64] |= 1 << (at % 64);
        }
        numbers.clear();
        numbers.extend(hypothesis.iter().map(|&token| slots[find(slots, tokens, token)]));
    }

    /// Merges sorted n-grams, so that a long line does not take quadratic time.
    fn by_sorting(&mut self, hypothesis: &[Token], reference: &[Token], order: usize) {
        for n in 1..=order {
            let mut wanted: Vec<_> = hypothesis.windows(n).zip(n - 1..).collect();
            let mut offered: Vec<_> = reference.windows(n).collect();
            wanted.sort_by_key(|&(ngram, _)| ngram);
            offered.sort_unstable();
            let mut offered = offered.into_iter().peekable();
            for (ngram, end) in wanted {
                while offered.next_if(|&other| other < ngram).is_some() {}
                self.matched[end] |= Orders::from(offered.next_if_eq(&ngram).is_some()) << (n - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn tokens() -> impl Strategy<Value = Vec<Token>> {
        prop_oneof![vec(0..3_u64, 0..10), vec(0..4_u64, 50..300), vec(0..3_u64, 1000..1050)]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn counts_are_clipped_by_the_richest_reference(
            hypothesis in tokens(),
            references in vec(tokens(), 1..4),
        ) {
            let mut matcher = Matcher::default();
            matcher.run(&references[0], [&hypothesis[..]], 5);
            let matched = matcher.run(&hypothesis, references.iter().map(|r| &r[..]), 5);
            for n in 1..=5 {
                let count = |text: &[Token], ngram| text.windows(n).filter(|w| *w == ngram).count();
                let clipped = hypothesis.windows(n).collect::<HashSet<_>>().into_iter().map(|ngram| {
                    let most = references.iter().map(|r| count(r, ngram)).max().unwrap();
                    count(&hypothesis, ngram).min(most)
                });
                prop_assert_eq!(match_count(matched, n), clipped.sum::<usize>() as f64);
            }
        }
    }
}
