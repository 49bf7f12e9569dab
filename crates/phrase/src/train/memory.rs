//! Fitting training into its memory budget.

use mynah_vocab::Corpus;
use rayon::ThreadPoolBuilder;

use super::trainer::PhraseTrainer;

/// What the program and its files' buffers take beside the data.
const OVERHEAD_BYTES: usize = 16 << 20;
/// For each word of the vocabularies, its spelling.
const BYTES_PER_WORD: usize = 48;
/// On text with usual links, each word starts about this many pairs.
const PAIRS_PER_WORD: usize = 3;
/// What the two sorters get for each partition and thread, at least. With less, spilling would be
/// mostly system calls.
const MIN_SORTER_BYTES: usize = 32 << 10;

impl PhraseTrainer<'_> {
    /// Calls `work` on no more threads than the budget allows, with the bytes for each sorter: what
    /// is left after all that cannot be spilled.
    pub(super) fn within_memory<T: Send>(
        &self,
        [lexicon_bytes, bytes_per_pair]: [usize; 2],
        work: impl FnOnce(usize) -> T + Send,
    ) -> T {
        let words = self.source.vocabulary().len() + self.target.vocabulary().len();
        let bytes = |side: &Corpus| side.sentences().bytes();
        let text = bytes(self.source) + bytes(self.target);
        // A copy of the text takes the lexicon's place after extraction.
        let data = text + lexicon_bytes.max(text) + words * BYTES_PER_WORD + self.links.bytes();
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
        let bytes_per_sorter = (free - threads * working) / 2;
        let fewer = Some(threads).filter(|&threads| threads < rayon::current_num_threads());
        match fewer.and_then(|threads| ThreadPoolBuilder::new().num_threads(threads).build().ok()) {
            Some(pool) => pool.install(|| work(bytes_per_sorter)),
            None => work(bytes_per_sorter),
        }
    }
}
