//! The vector operations of a query. They must be inlined into it, so they cannot be chosen at run
//! time, and compilers do not find them by themselves.

use bytemuck::cast;
use mynah_vocab::WordId;
use wide::{i32x8, u8x32, u32x4};

use crate::table::Bucket;

/// The first of a bucket's first eight items that equals `key`, or 8 if none does.
#[inline(always)]
pub(crate) fn first_equal(bucket: &Bucket, key: u32) -> usize {
    let [keys, _]: [i32x8; 2] = cast(*bucket);
    (keys.simd_eq(i32x8::splat(key as i32)).to_bitmask() | 1 << 8).trailing_zeros() as usize
}

/// A bit for each of `bytes` that equals `byte`.
#[inline(always)]
pub(crate) fn equal_bytes(bytes: &[u8; 32], byte: u8) -> u32 {
    u8x32::from_array(*bytes).simd_eq(u8x32::splat(byte)).to_bitmask()
}

/// `word`, then the first three of `words`.
#[inline(always)]
pub(crate) fn push_front(word: WordId, [a, b, c, _]: [WordId; 4]) -> [WordId; 4] {
    cast(cast::<_, u32x4>([WordId::new(0), a, b, c]) | u32x4::from_array([word.get(), 0, 0, 0]))
}
