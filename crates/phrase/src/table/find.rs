//! From a source phrase to its entry: a bucket of the directory, its filter, then its entries.

use std::ops::Range;

use mynah_vocab::{PhraseEntry, PhraseSource, Translations, Vocabulary, WordId, prefetch_far};

use super::{BUCKET_BYTES, PhraseTable, filter_bits, packed::Cursor};
use crate::fingerprint;

/// The phrases whose buckets are fetched together.
const FOUND_TOGETHER: usize = 256;
const IDENTIFYING_BYTES: usize = 16 << 10;

/// Where a source phrase would be listed.
#[derive(Clone, Copy)]
struct Bucket {
    shard: usize,
    /// Its place in the entries.
    at: usize,
    filter_bits: u32,
}

impl PhraseSource for PhraseTable {
    #[inline]
    fn source_vocabulary(&self) -> &Vocabulary {
        &self.source_vocabulary
    }

    #[inline]
    fn target_vocabulary(&self) -> &Vocabulary {
        &self.target_vocabulary
    }

    #[inline]
    fn score_count(&self) -> usize {
        (self.shape.numbers + self.shape.indicators) as usize
    }

    #[inline]
    fn max_source_len(&self) -> usize {
        self.shape.max_source_len as usize
    }

    /// Of where every shard and its pairs start, and of the first entries: quick at any size.
    fn identity(&self) -> Option<u64> {
        let first_entries = &self.entries[..self.entries.len().min(IDENTIFYING_BYTES)];
        let bytes = bytemuck::cast_slice(&self.shards).iter().chain(first_entries);
        let words = bytes.map(|&byte| WordId::new(byte.into()));
        Some(words.fold(self.shape.pairs as u64, fingerprint::extended))
    }

    #[inline]
    fn find(&self, source: &[WordId]) -> Option<PhraseEntry> {
        self.find_among(self.candidates(self.bucket_of(source)?)?, source)
    }

    /// Takes each step for many phrases, whose cache misses then overlap.
    fn find_all(&self, sources: &[&[WordId]]) -> Vec<Option<PhraseEntry>> {
        let mut found = Vec::with_capacity(sources.len());
        let (mut buckets, mut candidates) = (Vec::new(), Vec::new());
        for sources in sources.chunks(FOUND_TOGETHER) {
            buckets.extend(sources.iter().map(|source| self.bucket_of(source)));
            buckets.iter().flatten().for_each(|bucket| prefetch_far(&self.entries, bucket.at));
            candidates.extend(buckets.drain(..).map(|bucket| self.candidates(bucket?)));
            for (shard, offsets) in candidates.iter().flatten() {
                let start = (self.shards[*shard][0] as usize).wrapping_add(offsets.start);
                (0..2).for_each(|line| prefetch_far(&self.entries, start.wrapping_add(64 * line)));
            }
            let among = candidates.drain(..).zip(sources);
            found.extend(among.map(|(among, source)| self.find_among(among?, source)));
        }
        found
    }

    #[inline]
    fn read(&self, entry: PhraseEntry, translations: &mut Translations) {
        translations.clear();
        self.unpack(entry, translations);
    }
}

impl PhraseTable {
    #[inline]
    fn bucket_of(&self, source: &[WordId]) -> Option<Bucket> {
        let fingerprint = fingerprint::of(source);
        let (shard, within) = fingerprint::split(fingerprint, self.shards.len());
        let &[_, directory, buckets, _] = self.shards.get(shard)?;
        let bucket = fingerprint::split(within, buckets as usize).0;
        let at = (directory as usize).wrapping_add(bucket.wrapping_mul(BUCKET_BYTES));
        Some(Bucket { shard, at, filter_bits: filter_bits(fingerprint) })
    }

    /// The shard and the offsets of a bucket's entries, unless its filter rules the phrase out.
    #[inline]
    fn candidates(&self, bucket: Bucket) -> Option<(usize, Range<usize>)> {
        // A bucket ends where the next one starts.
        let fields: &[u8; BUCKET_BYTES + 4] = self.entries.get(bucket.at..)?.first_chunk()?;
        let [start, filter, end]: [u32; 3] = bytemuck::pod_read_unaligned(fields);
        (bucket.filter_bits & !filter == 0).then_some((bucket.shard, start as usize..end as usize))
    }

    #[inline]
    fn find_among(
        &self,
        (shard, offsets): (usize, Range<usize>),
        source: &[WordId],
    ) -> Option<PhraseEntry> {
        let is_source = |_, words: &mut Cursor<'_>| {
            Some(words.list()?.eq(source.iter().map(|word| word.get())))
        };
        self.scan(shard, offsets, is_source)
    }
}
