//! Mixing integers into hashes. Model files store such hashes, so the results must never change.

/// 2⁶⁴ over the golden ratio.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Fibonacci hashing: the upper bits of the result depend on all of `key`.
#[inline]
pub const fn spread(key: u64) -> u64 {
    key.wrapping_mul(GOLDEN)
}

/// As [`spread`], with the upper half of the product folded in, so that all bits are good.
#[inline]
pub const fn mix(key: u64) -> u64 {
    let product = key as u128 * GOLDEN as u128;
    product as u64 ^ (product >> 64) as u64
}
