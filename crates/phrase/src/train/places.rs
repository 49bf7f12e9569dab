//! From a record's places in the corpus back to its words.

use mynah_io::{LargeArray, prefetch};
use mynah_vocab::{Corpus, WordId};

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

    #[inline]
    pub(super) fn prefetch(&self, tally: &Tally) {
        for words in [self.source(tally), self.target(tally)] {
            prefetch(words, 0);
            prefetch(words, words.len() - 1);
        }
    }
}
