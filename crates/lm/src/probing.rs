//! KenLM's probing tables (Heafield, 2011), queried in place. They keep a 64-bit hash of each n-gram
//! and not its words, so they cannot be turned into this crate's tables.

use std::borrow::Cow;

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, WordId, escape, is_reserved, prefetch_far};

use crate::{
    MAX_ORDER,
    table::{DEAD_END, Slot, Weights},
};

/// The numbers in an entry of the top order: two for the hash, and the probability.
pub(crate) const TOP_WIDTH: usize = 3;

/// The tables from the bigrams up.
#[derive(Clone, Debug)]
pub(crate) struct Probing {
    /// KenLM's number for each word id.
    pub(crate) numbers: Shared<u32>,
    /// The numbers in an entry below the top order: a back-off more, and perhaps a rest cost.
    pub(crate) middle_width: usize,
    /// Each with linear probing, and with the number of its entries.
    pub(crate) tables: Vec<(Shared<u32>, usize)>,
}

impl Probing {
    /// How many words ahead their n-grams are fetched.
    pub(crate) const AHEAD: usize = 8;

    /// The hash and the home of each n-gram that ends in `word`, which are also prefetched.
    /// `history` has the latest word first.
    #[inline]
    pub(crate) fn fetch(
        &self,
        word: WordId,
        history: impl Iterator<Item = WordId>,
    ) -> [(u64, usize); MAX_ORDER - 1] {
        let number = |word: WordId| u64::from(self.numbers.get(word.index()).copied().unwrap_or(0));
        let (mut probes, mut hash) = ([(0, 0); MAX_ORDER - 1], number(word));
        for (back, ((table, len), first)) in self.tables.iter().zip(history).enumerate() {
            hash = hash.wrapping_mul(8_978_948_897_894_561_157)
                ^ (1 + number(first)).wrapping_mul(17_894_857_484_156_487_943);
            probes[back] = (hash, (hash % *len as u64) as usize);
            prefetch_far(table, probes[back].1 * self.width(back));
            prefetch_far(table, (probes[back].1 + 3) * self.width(back));
        }
        probes
    }

    /// The n-gram of `back + 2` words with this hash and home.
    #[inline]
    pub(crate) fn find(&self, back: usize, (hash, home): (u64, usize)) -> Option<(Slot, Weights)> {
        let ((table, len), width) = (self.tables.get(back)?, self.width(back));
        let key = |at: usize| u64::from(table[at * width]) | u64::from(table[at * width + 1]) << 32;
        let at = (home..*len).chain(0..home).find(|&at| key(at) == hash || key(at) == 0)?;
        let entry = &table[at * width..][..width];
        let backoff = entry.get(3).map_or(DEAD_END, |&bits| f32::from_bits(bits));
        // KenLM keeps a flag in the sign.
        let weights = Weights { log10: -f32::from_bits(entry[2]).abs(), backoff };
        (key(at) == hash).then_some((at as Slot + 1, weights))
    }

    #[inline]
    fn width(&self, back: usize) -> usize {
        if back + 1 == self.tables.len() { TOP_WIDTH } else { self.middle_width }
    }

    /// Those of a model of `order`, if its file has any.
    pub(crate) fn read(file: &ModelFile, order: usize) -> Result<Option<Self>, Error> {
        if !file.has("kenlm.numbers") {
            return Ok(None);
        }
        let middle_width = file.value::<u32>("kenlm.width")? as usize;
        let table = |len: usize| {
            let table = file.array::<u32>(&format!("kenlm.{len}"))?;
            let entries = table.len() / if len == order { TOP_WIDTH } else { middle_width.max(1) };
            match (1..Slot::MAX as usize).contains(&entries) && middle_width > TOP_WIDTH {
                true => Ok((table, entries)),
                false => Err(file.damaged(format!("its table of {len}-grams is wrong"))),
            }
        };
        let tables = (2..=order).map(table).collect::<Result<_, _>>()?;
        Ok(Some(Self { numbers: file.array("kenlm.numbers")?, middle_width, tables }))
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("kenlm.numbers", &self.numbers)?;
        file.array("kenlm.width", &[self.middle_width as u32])?;
        let mut tables = self.tables.iter().zip(2..);
        tables.try_for_each(|((table, _), order)| file.array(&format!("kenlm.{order}"), table))
    }
}

/// What stands for a word in a vocabulary that was stored without its spellings.
#[cold]
pub(crate) fn hashed_word(word: &str) -> Cow<'_, str> {
    let is_marker = is_reserved(word) && !escape(word).starts_with('\\');
    if is_marker { word.into() } else { format!("{:x}", word_hash(&escape(word))).into() }
}

/// KenLM's hash of a word: Appleby's MurmurHash64A, with the seed 0.
pub(crate) fn word_hash(word: &str) -> u64 {
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let stir = |value: u64| value ^ value >> 47;
    let (blocks, tail) = word.as_bytes().as_chunks();
    let mut hash = (word.len() as u64).wrapping_mul(FACTOR);
    for &block in blocks {
        hash ^= stir(u64::from_le_bytes(block).wrapping_mul(FACTOR)).wrapping_mul(FACTOR);
        hash = hash.wrapping_mul(FACTOR);
    }
    if !tail.is_empty() {
        hash ^= tail.iter().rev().fold(0, |block, &byte| block << 8 | u64::from(byte));
        hash = hash.wrapping_mul(FACTOR);
    }
    stir(stir(hash).wrapping_mul(FACTOR))
}
