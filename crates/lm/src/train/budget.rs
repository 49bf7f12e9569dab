//! Dividing memory between the stages of estimation.

use mynah_vocab::{OnProgress, Progress, Vocabulary};

use super::text::Text;
use crate::place::Partitions;

/// The program, its stacks, and the buffers of the files.
const BASE_BYTES: usize = 12 << 20;
/// What each word takes beside its spelling, in the vocabulary and in arrays by word id.
const WORD_BYTES: usize = 72;
/// What a worker needs for each word.
const WORKER_WORD_BYTES: usize = 16;
/// What a worker needs for each n-gram of the partition that it places.
const PLACING_BYTES: usize = 80;

/// Memory in equal shares. Counting holds the text, the sorted n-grams (two shares), the trie and
/// the workers. Interpolating holds the trie, three sorters and the workers.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// In bytes.
    pub(super) share: usize,
    pub(super) workers: usize,
}

impl Budget {
    /// Five are in use; the allocator's gaps and the lists of spilled chunks get the last.
    const SHARES: usize = 6;

    /// For the text, while its size and its vocabulary are unknown.
    pub(super) fn for_text(memory: usize) -> usize {
        memory.saturating_sub(BASE_BYTES) / Self::SHARES / 2
    }

    pub(super) fn new(
        memory: usize,
        text: &Text,
        vocabulary: &Vocabulary,
        progress: OnProgress<'_>,
    ) -> Self {
        let words = text.frequencies.len();
        let fixed = BASE_BYTES + 2 * vocabulary.parts().text.len() + words * WORD_BYTES;
        // Smaller partitions need more open chunks, so the least that works grows as a root.
        let least_share = 512 * text.tokens.isqrt();
        let per_worker = Self::SHARES * least_share + words * WORKER_WORD_BYTES;
        if memory < fixed + per_worker {
            progress(Progress::Notice(&format!(
                "this text and its {words} different words need more memory than was allowed; \
                 using about {} MiB",
                (fixed + per_worker).div_ceil(1 << 20)
            )));
        }
        let free = memory.saturating_sub(fixed).max(per_worker);
        let workers = (free / per_worker).min(rayon::current_num_threads());
        Self { share: (free - workers * words * WORKER_WORD_BYTES) / Self::SHARES, workers }
    }

    /// The bytes that each worker may use.
    pub(super) fn per_worker(self) -> usize {
        self.share / self.workers
    }

    /// The partitions in which to place `count` n-grams.
    pub(super) fn partitions(self, count: usize) -> usize {
        count
            .saturating_mul(PLACING_BYTES)
            .div_ceil(self.per_worker())
            .max(Partitions::fastest(count))
    }

    pub(super) fn team<S>(self, new: impl FnMut() -> S) -> Vec<S> {
        std::iter::repeat_with(new).take(self.workers).collect()
    }
}
