//! The phrase table: a hash table over packed entries, used in place.
//!
//! Source phrases are spread by fingerprint over shards, which are built independently. A shard is
//! its entries in the order of their fingerprints, then a directory of buckets of two or three
//! entries. A bucket says where its entries start, and has a Bloom filter of them, so that a search
//! for an absent phrase rarely reads anything else.

#[cfg(feature = "write")]
mod build;
mod find;
mod packed;
mod quantized;

use std::{fmt, ops::Range};

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{Link, PairId, PhraseEntry, PhraseSource, Shared, Translations};
use mynah_vocab::{Vocabulary, WordId, prefetch};
use serde::{Deserialize, Serialize};

use packed::Cursor;
#[cfg(feature = "write")]
pub(crate) use {build::*, packed::MIN_SCORE, quantized::put as put_quantized};

/// The most words on either side of a stored pair.
pub(crate) const MAX_STORED_LEN: usize = 255;
/// The most scores of a stored pair.
pub(crate) const MAX_SCORES: usize = 1000;
const BUCKET_BYTES: usize = 8;
const PREFETCHED_BYTES: usize = 1024;

/// Where a shard starts, where its directory starts, its number of buckets, and its first pair.
type Shard = [u64; 4];

/// Source phrases with their translations, scores and links. It is immutable and cheap to clone.
///
/// Look phrases up through [`PhraseSource`]; open and save it through [`Stored`]. A trained table
/// lists the translations of a phrase from the most frequent down.
#[derive(Clone)]
pub struct PhraseTable {
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    shape: Shape,
    is_quantized: bool,
    pub(crate) shards: Shared<Shard>,
    entries: Shared<u8>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Shape {
    /// The scores that are stored as numbers.
    numbers: u32,
    /// The scores that are 0 or 1, and are stored as the bits of one byte.
    indicators: u32,
    max_source_len: u32,
    pairs: u32,
}

impl PhraseTable {
    /// The number of phrase pairs. Every [`PairId`] is below it.
    pub fn pair_count(&self) -> usize {
        self.shape.pairs as usize
    }

    /// Calls `visit` with every source phrase and its translations, in the order of their ids.
    pub fn for_each(&self, mut visit: impl FnMut(&[WordId], &Translations)) {
        (0..self.shards.len()).for_each(|shard| self.for_each_in(shard, &mut visit));
    }

    pub(crate) fn for_each_in(
        &self,
        shard: usize,
        mut visit: impl FnMut(&[WordId], &Translations),
    ) {
        let [start, directory, ..] = self.shards[shard];
        let (mut source, mut translations) = (Vec::new(), Translations::default());
        self.scan(shard, 0..directory.saturating_sub(start) as usize, |entry, words| {
            source.clear();
            source.extend(words.list()?.map(WordId::new));
            self.read(entry, &mut translations);
            visit(&source, &translations);
            Some(false)
        });
    }

    /// The first entry that starts within `offsets` of a shard and that `accept` accepts, after it
    /// has read the source words.
    #[inline]
    fn scan(
        &self,
        shard: usize,
        offsets: Range<usize>,
        mut accept: impl FnMut(PhraseEntry, &mut Cursor<'_>) -> Option<bool>,
    ) -> Option<PhraseEntry> {
        let bytes = self.entries.get(self.shards.get(shard)?[0] as usize..)?;
        let mut cursor = Cursor(bytes.get(offsets.start..)?);
        loop {
            let offset = Some(bytes.len() - cursor.0.len()).filter(|&at| at < offsets.end)?;
            let entry = PhraseEntry((shard as u64) << 32 | offset as u64);
            if accept(entry, &mut cursor)? {
                return Some(entry);
            }
            let body = cursor.number()?;
            cursor.skip(body)?;
        }
    }

    /// Damage ends the list early, or changes words and links to others that are in range.
    #[inline]
    fn unpack(&self, entry: PhraseEntry, translations: &mut Translations) -> Option<()> {
        let &[start, _, _, first_pair] = self.shards.get((entry.0 >> 32) as usize)?;
        let mut cursor = Cursor(self.entries.get(start as usize..)?);
        cursor.skip(entry.0 as u32 as usize)?;
        let source_len = cursor.list()?.len();
        let body = cursor.number()?;
        let rest = cursor.0.len().checked_sub(body)?;
        // The processor starts fetching ahead only after a few misses.
        (1..=body.min(PREFETCHED_BYTES).div_ceil(64))
            .for_each(|line| prefetch(cursor.0, 64 * line));
        let first_pair = (first_pair as usize).checked_add(cursor.number()?)?;

        let Shape { numbers, indicators, pairs, .. } = self.shape;
        let last_word = self.target_vocabulary.len() as u32 - 1;
        let (last_source, shift) = (source_len.checked_sub(1)? as u32, link_shift(source_len));
        for pair in first_pair..pairs as usize {
            if cursor.0.len() <= rest {
                break;
            }
            if self.is_quantized {
                quantized::read(&mut cursor, source_len, indicators, last_word, translations)?;
                translations.pairs.push(PairId::new(pair as u32));
                continue;
            }
            let scores = cursor.scores(numbers as usize)?;
            let bits = if indicators > 0 { cursor.byte()? } else { 0 };
            let (words, links) = (cursor.list()?, cursor.list()?);
            let last_target = (words.len() as u32).checked_sub(u32::from(links.len() > 0))?;
            translations.pairs.push(PairId::new(pair as u32));
            translations.scores.extend(scores);
            translations.scores.extend((0..indicators).map(|bit| f32::from(bits >> bit & 1)));
            translations.words.push(words.map(|word| WordId::new(word.min(last_word))));
            translations.links.push(links.map(|link| {
                let target = link >> shift;
                Link::new((link - (target << shift)).min(last_source), target.min(last_target))
            }));
        }
        Some(())
    }
}

/// A link is stored as `target << link_shift | source`.
#[inline]
fn link_shift(source_len: usize) -> u32 {
    source_len.min(MAX_STORED_LEN).next_power_of_two().trailing_zeros()
}

/// The bits that a phrase sets in its bucket's Bloom filter.
#[inline]
fn filter_bits(fingerprint: u64) -> u32 {
    1 << (fingerprint & 31) | 1 << (fingerprint >> 5 & 31) | 1 << (fingerprint >> 10 & 31)
}

impl Stored for PhraseTable {
    const KIND: ModelKind = ModelKind { name: "phrase-table", version: 2 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let (shape, entries) = (file.record::<Shape>("shape")?, file.array("entries")?);
        let is_quantized = file.version() > 1 && file.record("quantized")?;
        if shape.numbers as usize > MAX_SCORES
            || is_quantized && (shape.numbers != quantized::SCORES || shape.indicators > 4)
            || shape.indicators > u8::BITS
            || shape.max_source_len as usize > MAX_STORED_LEN
            || shape.pairs as usize > entries.len()
        {
            return Err(file.damaged("its shape is out of range"));
        }
        Ok(Self {
            source_vocabulary: file.vocabulary("source")?,
            target_vocabulary: file.vocabulary("target")?,
            shape,
            is_quantized,
            shards: file.array("shards")?,
            entries,
        })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("entries", &self.entries)?;
        self.write_after_entries(file)
    }
}

impl PhraseTable {
    fn write_after_entries(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("shards", &self.shards)?;
        file.record("shape", &self.shape)?;
        file.record("quantized", &self.is_quantized)?;
        file.vocabulary("source", &self.source_vocabulary)?;
        file.vocabulary("target", &self.target_vocabulary)
    }
}

impl fmt::Debug for PhraseTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PhraseTable({} pairs, {} scores)", self.pair_count(), self.score_count())
    }
}
