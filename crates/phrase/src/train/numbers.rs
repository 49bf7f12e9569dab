//! Telling whether a pair keeps its numbers.

use mynah_vocab::{Vocabulary, WordId};

use crate::fingerprint;

/// For each word of each side, a fingerprint of its digits, or 0. Empty if pairs may change them.
#[derive(Default)]
pub(super) struct Numbers {
    source: Vec<u64>,
    target: Vec<u64>,
}

impl Numbers {
    pub(super) fn new(source: &Vocabulary, target: &Vocabulary) -> Self {
        let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
        Self { source: digits_of(source, is_number), target: digits_of(target, has_digit) }
    }

    #[inline]
    pub(super) fn are_among(&self, source: &[WordId]) -> bool {
        self.of(source).next().is_some()
    }

    /// Whether each number of `source` has a word of `target` with the same digits.
    pub(super) fn are_kept(&self, source: &[WordId], target: &[WordId]) -> bool {
        self.of(source).all(|digits| target.iter().any(|word| self.target[word.index()] == digits))
    }

    fn of(&self, source: &[WordId]) -> impl Iterator<Item = u64> {
        let digits = source.iter().filter_map(|word| self.source.get(word.index()).copied());
        digits.filter(|&digits| digits != 0)
    }
}

/// A final point makes an ordinal, which is often spelled out.
fn is_number(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_digit()) && !word.contains(char::is_alphabetic)
}

fn digits_of(vocabulary: &Vocabulary, counts: impl Fn(&str) -> bool) -> Vec<u64> {
    let of = |word: &str| {
        let digits = word.bytes().filter(u8::is_ascii_digit).map(|digit| WordId::new(digit.into()));
        if counts(word) { digits.fold(fingerprint::EMPTY, fingerprint::extended) } else { 0 }
    };
    let reserved = std::iter::repeat_n(0, WordId::RESERVED);
    reserved.chain(vocabulary.words().map(|(_, word)| of(word))).collect()
}
