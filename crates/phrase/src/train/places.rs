//! From a record's places in the corpus back to its words.

use mynah_vocab::{Corpus, LargeArray, WordId, prefetch_far};

use super::records::Tally;

/// A copy of both sides' words on huge pages. Sorted records point all over the corpus, and on
/// small pages each would miss the TLB.
pub(super) struct Places {
    source: LargeArray<WordId>,
    target: LargeArray<WordId>,
}

impl Places {
    pub(super) fn new(source: &Corpus, target: &Corpus) -> Self {
        let copy = |corpus: &Corpus| {
            let mut words = LargeArray::zeroed(corpus.sentences().items().len());
            words.copy_from_slice(corpus.sentences().items());
            words
        };
        let (source, target) = rayon::join(|| copy(source), || copy(target));
        Self { source, target }
    }

    #[inline]
    pub(super) fn source(&self, tally: &Tally) -> &[WordId] {
        &self.source[tally.source_at as usize..][..tally.source_len.into()]
    }

    #[inline]
    pub(super) fn target(&self, tally: &Tally) -> &[WordId] {
        &self.target[tally.target_at as usize..][..tally.target_len.into()]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, tally: &Tally) {
        let sides = [
            (&self.source, tally.source_at as usize, tally.source_len),
            (&self.target, tally.target_at as usize, tally.target_len),
        ];
        for (words, at, len) in sides {
            prefetch_far(words, at);
            prefetch_far(words, at + usize::from(len) - 1);
        }
    }
}
