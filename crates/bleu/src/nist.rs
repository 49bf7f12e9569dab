//! NIST (Doddington 2002), as `mteval-v13a` computes it.

use std::{
    borrow::Cow,
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
};

use rayon::prelude::*;

use crate::{
    Error, Tokenizer,
    matching::{MAX_ORDER, Token, ngram_count, word_token},
    references::References,
    score::case_name,
    scratch::Scratch,
};

/// The settings of NIST. It weights each matched n-gram by its information in the references, so
/// scores, usually from 0 to 12, compare only on the same test set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nist {
    /// How text is split.
    pub tokenizer: Tokenizer,
    /// Whether to ignore the case of `A` to `Z`, as `mteval-v13a` does without `-c`.
    pub lowercase: bool,
    /// The longest n-gram, from 1 to 16. The default is 5.
    pub order: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Nist {
    fn default() -> Self {
        Self { tokenizer: Tokenizer::V13a, lowercase: false, order: 5, _non_exhaustive: () }
    }
}

/// The statistics are the references' mean length, the information matched in each order, and the
/// totals of each order.
impl Nist {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_range("NIST's order", self.order, 1..=MAX_ORDER)
    }

    pub(crate) fn signature(&self) -> String {
        format!("case:{}|tok:{}|order:{}", case_name(self.lowercase), self.tokenizer, self.order)
    }

    pub(crate) fn split(&self, text: &str, tokens: &mut Vec<Token>) {
        tokens.clear();
        self.tokenizer.split(text, |word| {
            let fold = self.lowercase && word.bytes().any(|byte| byte.is_ascii_uppercase());
            let word = if fold { word.to_ascii_lowercase().into() } else { Cow::from(word) };
            tokens.push(word_token(&word));
        });
    }

    pub(crate) fn statistics(
        &self,
        (references, counts): (&References<Token>, &NgramCounts),
        sentence: usize,
        hypothesis: &str,
        Scratch { matcher, tokens, .. }: &mut Scratch,
        statistics: &mut [f64],
    ) {
        self.split(hypothesis, tokens);
        statistics.fill(0.0);
        statistics[0] = references.mean_length(sentence);
        let matched = matcher.run(tokens, references.of(sentence), self.order);
        for n in 1..=self.order {
            for (ngram, orders) in tokens.windows(n).zip(matched.iter().skip(n - 1)) {
                if orders >> (n - 1) & 1 == 1 {
                    statistics[n] += counts.information(ngram);
                }
            }
            statistics[n + self.order] = ngram_count(tokens.len(), n);
        }
    }

    pub(crate) fn score(&self, sums: &[f64]) -> f64 {
        let (information, totals) = sums[1..].split_at(self.order);
        let gain: f64 = information.iter().zip(totals).map(|(sum, n)| sum / n.max(1.0)).sum();
        if totals[0] >= sums[0] {
            return gain;
        }
        // The penalty is one half at two thirds of the references' length.
        let shortfall = libm::log(totals[0] / sums[0]) / libm::log(1.5);
        gain * libm::exp2(-shortfall * shortfall)
    }
}

/// How often each n-gram occurs in all references.
#[derive(Clone, Debug)]
pub(crate) struct NgramCounts {
    by_order: Vec<HashMap<u64, u32, BuildHasherDefault<Prehashed>>>,
    words: usize,
    zero: Token,
}

impl NgramCounts {
    pub(crate) fn new(references: &References<Token>, order: usize) -> Self {
        let by_order = (1..=order).into_par_iter().map(|n| {
            let mut counts = HashMap::default();
            for ngram in references.all().flat_map(|reference| reference.windows(n)) {
                *counts.entry(key(ngram)).or_default() += 1;
            }
            counts
        });
        let words = references.all().map(<[Token]>::len).sum();
        Self { by_order: by_order.collect(), words, zero: word_token("0") }
    }

    /// The bits of surprise at the last word of an n-gram of the references.
    fn information(&self, ngram: &[Token]) -> f64 {
        let count = |ngram: &[Token]| {
            self.by_order[ngram.len() - 1].get(&key(ngram)).map_or(1.0, |&count| count.into())
        };
        let context = &ngram[..ngram.len() - 1];
        // To mteval, which is in Perl, the context `0` is false and so no context.
        let is_free = context.is_empty() || context == [self.zero];
        libm::log2(if is_free { self.words as f64 } else { count(context) } / count(ngram))
    }
}

fn key(ngram: &[Token]) -> u64 {
    ngram.iter().fold(0, |key, token| mynah_vocab::hash::spread(key).rotate_left(29) ^ token)
}

/// Passes on a key that is a hash already.
#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
