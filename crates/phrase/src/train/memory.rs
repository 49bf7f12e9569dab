//! Fitting training into its memory budget.

use rayon::ThreadPoolBuilder;

use super::PhraseTrainer;

/// What the program and its files' buffers take beside the data.
const OVERHEAD_BYTES: usize = 16 << 20;
/// For each word of the vocabularies, its spelling.
const BYTES_PER_WORD: usize = 48;
/// On text with usual links, each word starts about this many pairs.
const PAIRS_PER_WORD: usize = 3;
/// What the two sorters get for each partition and thread, at least. With less, spilling would be
/// mostly system calls.
const MIN_SORTER_BYTES: usize = 32 << 10;

/// How the budget is spent.
pub(super) struct MemoryPlan {
    threads: usize,
    bytes_per_sorter: usize,
}

impl PhraseTrainer<'_> {
    /// The sorters get what is left after all that cannot be spilled.
    pub(super) fn plan_memory(&self, lexicon_bytes: usize, bytes_per_pair: usize) -> MemoryPlan {
        let words = self.source.vocabulary().len() + self.target.vocabulary().len();
        let text: usize = [self.source, self.target]
            .map(|side| size_of_val(side.sentences().items()))
            .iter()
            .sum();
        // A copy of the text takes the lexicon's place after extraction.
        let data = text
            + lexicon_bytes.max(text)
            + words * BYTES_PER_WORD
            + size_of_val(self.links.items())
            + 3 * size_of::<usize>() * self.links.len();
        // The allocator keeps some of what reading and counting have freed.
        let held = OVERHEAD_BYTES + data + data / 4;
        let partition_len = PAIRS_PER_WORD * self.word_count() / self.partitions();
        let working = partition_len * bytes_per_pair;
        let per_thread = working + MIN_SORTER_BYTES * self.partitions();

        if self.options.memory < held + per_thread {
            self.notice(format_args!(
                "phrase training needs about {} MiB for this corpus, which is more than the memory \
                 budget; it will take that much",
                (held + per_thread).div_ceil(1 << 20)
            ));
        }
        let free = self.options.memory.saturating_sub(held).max(per_thread);
        let threads = rayon::current_num_threads().min(free / per_thread);
        // The second sorter fills while the first drains.
        MemoryPlan { threads, bytes_per_sorter: (free - threads * working) / 2 }
    }
}

impl MemoryPlan {
    /// Calls `work` with the bytes for each sorter, on no more threads than the budget allows.
    pub(super) fn run<T: Send>(self, work: impl FnOnce(usize) -> T + Send) -> T {
        let fewer = Some(self.threads).filter(|&threads| threads < rayon::current_num_threads());
        match fewer.and_then(|threads| ThreadPoolBuilder::new().num_threads(threads).build().ok()) {
            Some(pool) => pool.install(|| work(self.bytes_per_sorter)),
            None => work(self.bytes_per_sorter),
        }
    }
}
