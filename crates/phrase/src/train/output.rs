//! The forms in which scored pairs leave training.

use mynah_vocab::WordId;

use crate::fingerprint;
use crate::link_grid::LinkGrid;
use crate::table::{PackedShard, ShardBuilder, put_quantized, put_translation};

/// The scores that every trained table has.
pub(crate) const TEXTBOOK_SCORES: usize = 4;

/// A translation of a source phrase, ready for output.
pub(crate) struct ScoredPair<'a> {
    pub(crate) target: &'a [WordId],
    pub(crate) links: LinkGrid,
    /// Natural logarithms.
    pub(crate) scores: [f64; TEXTBOOK_SCORES],
    /// The further scores, which are 0 or 1, from the lowest bit up.
    pub(crate) indicators: u8,
    /// Of the target phrase, the source phrase and the pair.
    pub(crate) counts: [u64; 3],
}

/// Partitions are turned into pieces in parallel.
pub(crate) trait Output: Sync {
    type Draft;
    type Piece: Send;
    /// For each pair of one partition, the bytes that a thread and its unwritten pieces take.
    const WORKING_BYTES_PER_PAIR: usize;

    /// The partition of a source phrase, given its fingerprint and a way to get its words.
    fn partition<'w>(&self, fingerprint: u64, words: impl FnOnce() -> &'w [WordId]) -> usize;
    fn start(&self, most_pairs: usize) -> Self::Draft;
    fn add_pair(
        &self,
        draft: &mut Self::Draft,
        source: &[WordId],
        pair: &ScoredPair<'_>,
        observed: &[f32],
    );
    fn end_phrase(&self, _draft: &mut Self::Draft, _fingerprint: u64, _source: &[WordId]) {}
    fn finish(&self, draft: Self::Draft) -> Self::Piece;
}

/// The output that is a phrase table.
pub(super) struct Shards {
    pub(super) count: usize,
    pub(super) has_indicators: bool,
    pub(super) is_quantized: bool,
}

impl Output for Shards {
    type Draft = ShardBuilder;
    type Piece = PackedShard;
    const WORKING_BYTES_PER_PAIR: usize = 800;

    #[inline]
    fn partition<'w>(&self, fingerprint: u64, _: impl FnOnce() -> &'w [WordId]) -> usize {
        fingerprint::split(fingerprint, self.count).0
    }

    fn start(&self, most_pairs: usize) -> ShardBuilder {
        ShardBuilder::with_capacity(most_pairs)
    }

    #[inline]
    fn add_pair(
        &self,
        shard: &mut ShardBuilder,
        source: &[WordId],
        pair: &ScoredPair<'_>,
        _: &[f32],
    ) {
        let &ScoredPair { target, scores, indicators, links, .. } = pair;
        let bytes = shard.next_pairs(1);
        if self.is_quantized {
            return put_quantized(bytes, source.len(), target, scores, indicators, links);
        }
        let indicators = self.has_indicators.then_some(indicators);
        put_translation(bytes, source.len(), target, scores, indicators, links.links());
    }

    #[inline]
    fn end_phrase(&self, shard: &mut ShardBuilder, fingerprint: u64, source: &[WordId]) {
        shard.end_entry(fingerprint, source);
    }

    fn finish(&self, shard: ShardBuilder) -> PackedShard {
        shard.finish(self.count, self.is_quantized)
    }
}
