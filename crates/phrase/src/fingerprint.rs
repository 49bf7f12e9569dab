//! The 64-bit hash by which phrases are grouped and found. It is part of the file format.

use mynah_vocab::{WordId, hash};

/// The fingerprint of no words.
pub(crate) const EMPTY: u64 = hash::GOLDEN;

/// The fingerprint of a phrase with one more word: the finaliser of SplitMix64.
#[inline]
pub(crate) fn extended(fingerprint: u64, word: WordId) -> u64 {
    let mut bits = fingerprint ^ u64::from(word.get());
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[inline]
pub(crate) fn of(words: &[WordId]) -> u64 {
    words.iter().copied().fold(EMPTY, extended)
}

/// One number for two fingerprints.
#[cfg(feature = "write")]
#[inline]
pub(crate) fn of_pair(source: u64, target: u64) -> u64 {
    source ^ target.rotate_left(21)
}

/// Which of `parts` equal ranges a fingerprint lies in, and where in that range, scaled up to 64
/// bits so that it can be split again. Both keep the order of fingerprints.
#[inline]
pub(crate) fn split(fingerprint: u64, parts: usize) -> (usize, u64) {
    let scaled = u128::from(fingerprint) * parts as u128;
    ((scaled >> 64) as usize, scaled as u64)
}
