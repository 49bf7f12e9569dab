//! The two vector operations of a query, which compilers do not find by themselves.

use mynah_vocab::WordId;

use crate::table::Bucket;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use portable::*;
#[cfg(target_arch = "x86_64")]
pub(crate) use sse2::*;

#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable {
    use super::*;

    /// The first of a bucket's first eight items that equals `key`, or 8 if none does.
    #[inline(always)]
    pub(crate) fn first_equal(bucket: &Bucket, key: u32) -> usize {
        let bit = |lane: usize| u32::from(bucket[lane] == key) << lane;
        (0..8).fold(1 << 8, |bits, lane| bits | bit(lane)).trailing_zeros() as usize
    }

    /// `word`, then the first three of `words`.
    #[inline(always)]
    pub(crate) fn push_front(word: WordId, words: [WordId; 4]) -> [WordId; 4] {
        [word, words[0], words[1], words[2]]
    }
}

#[cfg(target_arch = "x86_64")]
mod sse2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::*;

    #[inline(always)]
    pub(crate) fn first_equal(bucket: &Bucket, key: u32) -> usize {
        let [low, high, ..]: [__m128i; 4] = cast(*bucket);
        // SAFETY: SSE2 is part of every x86-64 processor.
        let equal = unsafe {
            let key = _mm_set1_epi32(key as i32);
            _mm_movemask_epi8(_mm_packs_epi32(
                _mm_cmpeq_epi32(low, key),
                _mm_cmpeq_epi32(high, key),
            ))
        };
        (equal | 1 << 16).trailing_zeros() as usize / 2
    }

    #[inline(always)]
    pub(crate) fn push_front(word: WordId, words: [WordId; 4]) -> [WordId; 4] {
        // SAFETY: as above.
        cast(unsafe {
            _mm_or_si128(_mm_slli_si128::<4>(cast(words)), _mm_cvtsi32_si128(cast(word)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_and_the_portable_operations_agree() {
        for equal in 0..1u32 << 9 {
            let bucket = std::array::from_fn(|lane| u32::MAX - (!equal >> lane & 1));
            assert_eq!(first_equal(&bucket, u32::MAX), portable::first_equal(&bucket, u32::MAX));
        }
        let (word, words) = (WordId::new(u32::MAX), [1, 2, 3, 4].map(WordId::new));
        assert_eq!(push_front(word, words), portable::push_front(word, words));
    }
}
