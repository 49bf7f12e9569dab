//! Counting the n-grams of every order with one sort and one scan.
//!
//! Each token gives a record: the top-order n-gram that starts there, then the word before it.
//! In sorted order, the records of any n-gram are adjacent, so its occurrences and the different
//! words before it can be counted on the way.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mynah_io::{Error, Sorted, Sorter};
use mynah_vocab::{OnProgress, Progress, WordId, workers::share};

use super::{
    budget::Budget,
    kneser_ney::adjusted_count,
    text::Text,
    trie::{Node, Trie, TrieBuilder, TrieWriter},
};
use crate::{
    MAX_ORDER, Options,
    record::{Packing, Record},
};

/// What was counted in one order.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The n-grams that go into the model.
    pub(super) kept: usize,
    /// How many n-grams, kept or not, have the adjusted counts 1 to 4.
    pub(super) of_counts: [u64; 4],
    /// The highest adjusted count.
    pub(super) highest: u64,
}

pub(super) fn count(
    text: Text,
    options: &Options,
    budget: Budget,
    progress: OnProgress<'_>,
) -> Result<(Trie, Vec<Tally>), Error> {
    let packing = Packing::new(options.order, text.frequencies.len());
    match packing.limbs() {
        1 | 2 => count_in::<2>(text, packing, options, budget, progress),
        3 => count_in::<3>(text, packing, options, budget, progress),
        _ => count_in::<5>(text, packing, options, budget, progress),
    }
}

fn count_in<const N: usize>(
    text: Text,
    packing: Packing,
    options: &Options,
    budget: Budget,
    progress: OnProgress<'_>,
) -> Result<(Trie, Vec<Tally>), Error> {
    let (records, partitions) = distribute::<N>(&text, &packing, budget, progress)?;
    let trie = TrieBuilder::new(partitions, budget.share);
    let (total, done) = (text.tokens as u64, AtomicU64::new(0));
    let (words, kept_words) = (text.frequencies.len(), text.kept_words);
    drop(text);

    let mut workers = budget.team(|| {
        let scan = Scan {
            packing,
            thresholds: std::array::from_fn(|level| options.threshold(level + 1)),
            kept_words,
            trie: trie.writer(),
            tallies: [([0; 6], 0, 0); MAX_ORDER],
            open: [Open::default(); MAX_ORDER],
            depth: 0,
            previous: Record([0; N]),
            records_seen: 0,
            last_seen: vec![0; words],
        };
        (scan, Vec::new())
    });
    share(&mut workers, 0..partitions, |(scan, buffer), partition| {
        let len = records.partition_len(partition) as u64;
        scan.trie.partition = partition;
        records.drain(partition, buffer, budget.per_worker(), |records| scan.read(records))?;
        scan.close_down_to(0)?;
        let done = done.fetch_add(len, Relaxed) + len;
        progress(Progress::Advance { stage: "counting n-grams", done, total });
        scan.trie.end_partition()
    })?;

    let mut tallies = vec![Tally::default(); options.order];
    for (scan, _) in workers {
        for (tally, (of_counts, kept, highest)) in tallies.iter_mut().zip(scan.tallies) {
            tally.kept += kept;
            tally.highest = tally.highest.max(highest);
            tally.of_counts.iter_mut().zip(&of_counts[1..]).for_each(|(sum, more)| *sum += more);
        }
    }
    Ok((trie.finish(), tallies))
}

/// The records in partitions by their first word, and the number of partitions.
fn distribute<const N: usize>(
    text: &Text,
    packing: &Packing,
    budget: Budget,
    progress: OnProgress<'_>,
) -> Result<(Sorted<Record<N>>, usize), Error> {
    let wanted = (text.tokens >> 14).clamp(1, 1024).min(budget.per_worker().div_ceil(4096));
    let (mut partition, mut len) = (0u16, 0);
    let mut partition_of = Vec::with_capacity(text.frequencies.len());
    for &frequency in &text.frequencies {
        if len > (text.tokens / wanted) as u64 {
            (partition, len) = (partition + 1, 0);
        }
        len += frequency;
        partition_of.push(partition);
    }
    let partitions = usize::from(partition) + 1;

    let records = Sorter::new(partitions, 2 * budget.share);
    let mut workers = budget.team(|| (records.input(), Vec::new()));
    share(&mut workers, 0..text.chunk_count, |(input, tokens), chunk| {
        text.read_chunk(chunk, tokens)?;
        for sentence in tokens.split_inclusive(|&word| word == WordId::END) {
            let mut before = WordId::UNKNOWN;
            for (at, &word) in sentence.iter().enumerate() {
                input
                    .push(partition_of[word.index()].into(), packing.pack(before, &sentence[at..]));
                before = word;
            }
        }
        let (done, total) = (chunk as u64 + 1, text.chunk_count as u64);
        progress(Progress::Advance { stage: "collecting n-grams", done, total });
        Ok::<_, Error>(())
    })?;
    workers.into_iter().try_for_each(|(input, _)| input.finish())?;
    Ok((records.finish(), partitions))
}

/// An n-gram whose records are being read.
#[derive(Clone, Copy, Default)]
struct Open {
    word: WordId,
    /// The number of its first record.
    first_record: u64,
    words_before: u32,
    has_only_kept_words: bool,
}

/// Turns sorted records into the nodes of the trie.
struct Scan<'a, const N: usize> {
    packing: Packing,
    thresholds: [u64; MAX_ORDER],
    kept_words: usize,
    trie: TrieWriter<'a>,
    /// By level: how many n-grams have the counts 0 to 4, or more; how many are kept; and the
    /// highest count.
    tallies: [([u64; 6], usize, u64); MAX_ORDER],
    /// The prefixes of the previous record; `depth` of them.
    open: [Open; MAX_ORDER],
    depth: usize,
    previous: Record<N>,
    records_seen: u64,
    /// By word, the number of the last record that had it before its n-gram. Numbers start at 1.
    last_seen: Vec<u64>,
}

impl<const N: usize> Scan<'_, N> {
    fn read(&mut self, records: &[Record<N>]) -> Result<(), Error> {
        let order = self.packing.order;
        for record in records {
            let shared = self.packing.shared(record, &self.previous).min(self.depth);
            self.close_down_to(shared)?;
            self.records_seen += 1;
            let (mut last_word, mut has_only_kept_words) = match shared.checked_sub(1) {
                Some(level) => (self.open[level].word, self.open[level].has_only_kept_words),
                None => (WordId::START, true),
            };
            while self.depth < order && last_word != WordId::END {
                last_word = self.packing.word(record, self.depth);
                has_only_kept_words &= last_word.index() < self.kept_words;
                let first_record = self.records_seen;
                self.open[self.depth] =
                    Open { word: last_word, first_record, words_before: 0, has_only_kept_words };
                self.depth += 1;
            }
            let before = self.packing.word(record, order);
            let last_seen =
                std::mem::replace(&mut self.last_seen[before.index()], self.records_seen);
            for open in &mut self.open[..order - 1] {
                open.words_before += u32::from(last_seen < open.first_record);
            }
            self.previous = *record;
        }
        Ok(())
    }

    /// Ends the open n-grams of more than `depth` words.
    #[inline]
    fn close_down_to(&mut self, depth: usize) -> Result<(), Error> {
        let starts_sentence = self.open[0].word == WordId::START;
        for level in depth..std::mem::replace(&mut self.depth, depth) {
            let open = self.open[level];
            let occurrences = self.records_seen + 1 - open.first_record;
            let can_extend_left = !starts_sentence & (level + 1 < self.packing.order);
            let count = match (starts_sentence, level) {
                (true, 0) => 0,
                _ => adjusted_count(occurrences, open.words_before, can_extend_left),
            };
            let is_always_kept = (level == 0) & (open.word <= WordId::END);
            let is_kept =
                open.has_only_kept_words & (occurrences > self.thresholds[level]) | is_always_kept;
            let (of_counts, kept, highest) = &mut self.tallies[level];
            *highest = count.max(*highest);
            of_counts[count.min(5) as usize] += 1;
            *kept += usize::from(is_kept);
            self.trie.push(level, Node::new(open.word, count as u32, is_kept, level > depth))?;
        }
        Ok(())
    }
}
