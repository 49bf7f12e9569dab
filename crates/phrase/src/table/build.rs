//! Building a table, a shard at a time.

use std::{
    io,
    path::{Path, PathBuf},
};

use mynah_io::{Error, ModelWriter, Stored};
use mynah_vocab::{Link, Vocabulary, WordId};

use super::packed::{SCORE_BYTES, SCORE_OF_ZERO, SCORE_STEPS};
use super::{PhraseTable, Shape, Shard, filter_bits, link_shift};
use crate::fingerprint;

/// The largest probability, or other score, whose logarithm fits.
pub(crate) const MAX_PROBABILITY: f64 = 1e12;

/// Packs the entries of one shard, which must come in the order of their fingerprints.
#[derive(Default)]
pub(crate) struct ShardBuilder {
    bytes: Vec<u8>,
    /// Each entry's fingerprint and offset.
    entries: Vec<(u64, u32)>,
    /// The translations of the entry that is being made.
    body: Vec<u8>,
    pairs: usize,
    max_source_len: usize,
}

/// A shard's entries, then its directory.
pub(crate) struct PackedShard {
    bytes: Vec<u8>,
    directory: usize,
    buckets: usize,
    pairs: usize,
    max_source_len: usize,
}

impl ShardBuilder {
    pub(crate) fn with_capacity(pairs: usize) -> Self {
        const USUAL_PAIR_BYTES: usize = 40;
        let bytes = Vec::with_capacity(pairs * USUAL_PAIR_BYTES);
        Self { bytes, entries: Vec::with_capacity(pairs), ..Self::default() }
    }

    /// Where this many packed translations go, of the entry that `end_entry` will close.
    #[inline]
    pub(crate) fn next_pairs(&mut self, count: usize) -> &mut Vec<u8> {
        if self.body.is_empty() {
            put_number(&mut self.body, self.pairs);
        }
        self.pairs += count;
        &mut self.body
    }

    #[inline]
    pub(crate) fn end_entry(&mut self, fingerprint: u64, source: &[WordId]) {
        self.entries.push((fingerprint, self.bytes.len() as u32));
        self.max_source_len = self.max_source_len.max(source.len());
        put_list(&mut self.bytes, source.iter().map(|word| word.get()));
        put_number(&mut self.bytes, self.body.len());
        self.bytes.append(&mut self.body);
    }

    /// Adds the directory, for a table of `shard_count` shards.
    pub(crate) fn finish(self, shard_count: usize, is_quantized: bool) -> PackedShard {
        let Self { mut bytes, entries, pairs, max_source_len, .. } = self;
        // Quantised entries are half as long, so more of them are as quick to scan.
        let entries_per_bucket = if is_quantized { 3 } else { 2 };
        let (directory, buckets) = (bytes.len(), entries.len() / entries_per_bucket + 1);
        let mut fields = vec![[directory as u32, 0]; buckets + 1];
        for &(fingerprint, offset) in entries.iter().rev() {
            let within = fingerprint::split(fingerprint, shard_count).1;
            let [start, filter] = &mut fields[fingerprint::split(within, buckets).0];
            (*start, *filter) = (offset, *filter | filter_bits(fingerprint));
        }
        for bucket in (0..buckets).rev() {
            fields[bucket][0] = fields[bucket][0].min(fields[bucket + 1][0]);
        }
        bytes.extend_from_slice(bytemuck::cast_slice(&fields));
        PackedShard { bytes, directory, buckets, pairs, max_source_len }
    }
}

/// Joins shards into a table, in memory or in a file.
pub(crate) struct TableBuilder {
    shape: Shape,
    is_quantized: bool,
    shards: Vec<Shard>,
    /// Stays empty if there is a file.
    entries: Vec<u8>,
    file: Option<(ModelWriter, PathBuf)>,
    len: u64,
}

impl TableBuilder {
    pub(crate) fn new(
        numbers: usize,
        indicators: usize,
        is_quantized: bool,
        path: Option<&Path>,
    ) -> Result<Self, Error> {
        let create = |path: &Path| {
            let mut file = ModelWriter::create(path, PhraseTable::KIND)?;
            file.begin("entries").map(|()| (file, path.to_owned()))
        };
        Ok(Self {
            shape: Shape {
                numbers: numbers as u32,
                indicators: indicators as u32,
                ..Shape::default()
            },
            is_quantized,
            shards: Vec::new(),
            entries: Vec::new(),
            file: path.map(create).transpose()?,
            len: 0,
        })
    }

    pub(crate) fn append(&mut self, shard: &PackedShard) -> Result<(), Error> {
        let directory = self.len + shard.directory as u64;
        self.shards.push([self.len, directory, shard.buckets as u64, self.shape.pairs as u64]);
        self.len += shard.bytes.len() as u64;
        let pairs = self.shape.pairs as usize + shard.pairs;
        self.shape.pairs = pairs as u32;
        self.shape.max_source_len = self.shape.max_source_len.max(shard.max_source_len as u32);
        if u32::try_from(pairs.max(shard.directory)).is_err() {
            let limits = "past the limit of 4294967295 pairs, or 4 GiB for one source phrase; \
                          keep shorter phrases or fewer translations";
            let error = io::Error::new(io::ErrorKind::FileTooLarge, limits);
            return Err(Error::Io { path: "the phrase table".into(), error });
        }
        match &mut self.file {
            Some((file, _)) => file.append(&shard.bytes)?,
            None => self.entries.extend_from_slice(&shard.bytes),
        }
        Ok(())
    }

    pub(crate) fn finish(
        self,
        source: &Vocabulary,
        target: &Vocabulary,
    ) -> Result<PhraseTable, Error> {
        let table = PhraseTable {
            source_vocabulary: source.clone(),
            target_vocabulary: target.clone(),
            shape: self.shape,
            is_quantized: self.is_quantized,
            shards: self.shards.into(),
            entries: self.entries.into(),
        };
        let Some((mut file, path)) = self.file else { return Ok(table) };
        table.write_after_entries(&mut file)?;
        file.finish()?;
        PhraseTable::open(path)
    }
}

/// Appends a translation in the exact coding.
#[inline]
pub(crate) fn put_translation(
    bytes: &mut Vec<u8>,
    source_len: usize,
    target: &[WordId],
    scores: impl IntoIterator<Item = f64>,
    indicators: Option<u8>,
    links: impl ExactSizeIterator<Item = Link> + Clone,
) {
    let shift = link_shift(source_len);
    scores.into_iter().for_each(|score| put_score(bytes, score));
    bytes.extend(indicators);
    put_list(bytes, target.iter().map(|word| word.get()));
    put_list(bytes, links.map(|link| link.target << shift | link.source));
}

/// Seven bits to a byte, lowest first; the top bit says that more follow.
#[inline]
fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The number `4 * length + width - 1`, then each item in `width` bytes.
#[inline]
fn put_list(bytes: &mut Vec<u8>, items: impl ExactSizeIterator<Item = u32> + Clone) {
    let width = items.clone().fold(1, |all, item| all | item).ilog2() as usize / 8 + 1;
    put_number(bytes, 4 * items.len() + width - 1);
    items.for_each(|item| put_low_bytes(bytes, item, width));
}

#[inline]
fn put_score(bytes: &mut Vec<u8>, score: f64) {
    let steps = score * f64::from(SCORE_STEPS) + (f64::from(SCORE_OF_ZERO) + 0.5);
    // The cast takes what is below the floor to 0.
    put_low_bytes(bytes, steps as u32, SCORE_BYTES);
}

#[inline]
fn put_low_bytes(bytes: &mut Vec<u8>, item: u32, width: usize) {
    let len = bytes.len() + width;
    bytes.extend_from_slice(&item.to_le_bytes());
    bytes.truncate(len);
}
