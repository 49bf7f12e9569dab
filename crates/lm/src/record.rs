//! N-grams packed for sorting.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use mynah_vocab::WordId;

use crate::{MAX_ORDER, table::bits_of};

/// Words in `N` limbs, which sort as the words do.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Record<const N: usize>(pub(crate) [u64; N]);

impl<const N: usize> Ord for Record<N> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<const N: usize> PartialOrd for Record<N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// What sorting calls. One long subtraction has no branch to mispredict.
    #[inline]
    fn lt(&self, other: &Self) -> bool {
        let head = |record: &Self| u128::from(record.0[0]) << 64 | u128::from(record.0[1]);
        let tail = self.0[2..].iter().zip(&other.0[2..]).rev();
        let borrow = tail.fold(false, |borrow, (&own, &other)| own.borrowing_sub(other, borrow).1);
        head(self).borrowing_sub(head(other), borrow).1
    }
}

/// Where a record has its words: an n-gram, and one word more.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub(crate) order: usize,
    mask: u64,
    /// The limb and the shift of each word.
    places: [(usize, u32); MAX_ORDER + 1],
    per_limb: usize,
    /// The number of whole words in each number of leading bits of a limb.
    words_in: [u8; 65],
}

impl Packing {
    pub(crate) fn new(order: usize, words: usize) -> Self {
        let bits = bits_of(words - 1) as usize;
        let per_limb = 64 / bits;
        Self {
            order,
            mask: (1 << bits) - 1,
            places: std::array::from_fn(|at| {
                (at / per_limb, (64 - (at % per_limb + 1) * bits) as u32)
            }),
            per_limb,
            words_in: std::array::from_fn(|leading| (leading / bits) as u8),
        }
    }

    /// The limbs that its words take.
    pub(crate) fn limbs(&self) -> usize {
        self.places[self.order].0 + 1
    }

    /// The record of the n-gram at the start of `words`. Past their end it has zeros.
    #[inline]
    pub(crate) fn pack<const N: usize>(&self, more: WordId, words: &[WordId]) -> Record<N> {
        let mut limbs = [0; N];
        let ngram = words.iter().zip(&self.places[..self.order]);
        for (word, &(limb, shift)) in ngram.chain([(&more, &self.places[self.order])]) {
            for (at, bits) in limbs.iter_mut().enumerate() {
                *bits |= if at == limb { u64::from(word.get()) << shift } else { 0 };
            }
        }
        Record(limbs)
    }

    #[inline]
    pub(crate) fn word<const N: usize>(&self, record: &Record<N>, at: usize) -> WordId {
        let (limb, shift) = self.places[at];
        WordId::new((record.0[limb] >> shift & self.mask) as u32)
    }

    /// The number of leading words that two records share, up to the order.
    #[inline]
    pub(crate) fn shared<const N: usize>(&self, first: &Record<N>, second: &Record<N>) -> usize {
        let mut shared = self.order;
        for limb in (0..N).rev() {
            let difference = first.0[limb] ^ second.0[limb];
            let here = limb * self.per_limb
                + usize::from(self.words_in[difference.leading_zeros() as usize]);
            shared = std::hint::select_unpredictable(difference == 0, shared, here);
        }
        shared.min(self.order)
    }
}
