//! The first step: every occurrence of every pair goes into the sort by target phrase.

use bytemuck::Zeroable;
use mynah_io::{Error, Sorter, SorterInput};
use mynah_vocab::{Occurrence, PairObserver, Span, WordId, hash, prefetch, workers};

use super::conservation::{SentenceFacts, has_placeholder, placeholders_agree};
use super::extract::{Extractor, MAX_PHRASE_LEN};
use super::lexicon::{Lexicon, SpanWeights};
use super::records::{Extracted, Tally};
use super::{repeats::unique_lengths, trainer::PhraseTrainer};
use crate::{fingerprint, link_grid::LinkGrid};

const SENTENCES_PER_TASK: usize = 256;
/// Only pairs with at most this many words in all are likely to come again soon.
const MAX_MERGED_WORDS: usize = 4;
const MAX_MERGER_SLOTS: usize = 1 << 13;

impl PhraseTrainer<'_> {
    pub(super) fn extract_all<O: PairObserver>(
        &self,
        lexicon: &Lexicon,
        observer: &O,
        sorter: &Sorter<Extracted>,
        left_out: &Sorter<u64>,
    ) -> Result<(), Error> {
        let words = self.source.sentences().items();
        let unique_from = self.pruner.as_ref().map_or(Vec::new(), |_| unique_lengths(words));
        let merger =
            || Merger::new(sorter.input(), left_out.input(), self.partitions(), self.word_count());
        let mut workers = workers::one_per_thread(|| (Scratch::default(), merger()));
        let tasks = self.source.len().div_ceil(SENTENCES_PER_TASK);
        let tasks = self.tasks("extracting phrase pairs", tasks);
        workers::share(&mut workers, tasks, |(scratch, merger), task| {
            let mut own = O::Scratch::default();
            for number in (task * SENTENCES_PER_TASK..self.source.len()).take(SENTENCES_PER_TASK) {
                if self.find_occurrences(number, scratch) {
                    let Scratch { occurrences, labels, weights, .. } = scratch;
                    observer.label(&mut own, self.sentence(number), occurrences, labels);
                    lexicon.weigh(self.sentence(number), weights);
                    self.record_occurrences(number, &unique_from, scratch, merger);
                }
            }
            Ok::<_, Error>(())
        })?;
        workers.into_iter().try_for_each(|(_, merger)| merger.finish())
    }

    /// Whether the sentence pair has any.
    fn find_occurrences(&self, number: usize, scratch: &mut Scratch) -> bool {
        let sentence = self.sentence(number);
        let (source, target) = (sentence.source, sentence.target);
        let Scratch { extractor, occurrences, grids, labels, facts, .. } = scratch;
        let has_markup = has_placeholder(source) || has_placeholder(target);
        let conserves = self.conservation.prepare(sentence, facts);
        occurrences.clear();
        grids.clear();
        extractor.prepare(source.len(), target.len(), sentence.links);
        extractor.for_each(self.options.max_len, |at, grid| {
            if (!conserves || self.conservation.holds(sentence, facts, at, grid))
                && (!has_markup
                    || placeholders_agree(&source[at.source.range()], &target[at.target.range()]))
            {
                occurrences.push(at);
                grids.push(grid);
            }
        });
        labels.clear();
        labels.resize(occurrences.len(), 0);
        !occurrences.is_empty()
    }

    fn record_occurrences(
        &self,
        number: usize,
        unique_from: &[u8],
        scratch: &mut Scratch,
        merger: &mut Merger<'_>,
    ) {
        let Scratch { extractor, occurrences, grids, labels, weights, sources, targets, .. } =
            scratch;
        let sentence = self.sentence(number);
        sources.prepare(sentence.source);
        targets.prepare(sentence.target);
        let source_at = self.source.sentences().range(number).start as u32;
        let target_at = self.target.sentences().range(number).start as u32;
        let in_domain = self.options.is_in_domain(number).into();
        let has_singletons = || in_domain == 0 && !extractor.may_repeat_a_pair(sentence.target);
        let pruner = self.pruner.as_ref().filter(|_| has_singletons());
        for ((&at, &links), &label) in occurrences.iter().zip(&*grids).zip(&*labels) {
            if let Some(pruner) = pruner
                && at.source.len() >= unique_from[(source_at + at.source.start) as usize].into()
                && !pruner.is_useful(&sentence.source[at.source.range()], links, 0.0)
            {
                let target = targets.of(at.target);
                merger.left_out.push(fingerprint::split(target, merger.partitions).0, target);
                continue;
            }
            let tally = Tally {
                source: sources.of(at.source),
                links,
                source_at: source_at + at.source.start,
                target_at: target_at + at.target.start,
                lexical: weights.of(at),
                count: 1,
                source_len: at.source.len() as u8,
                target_len: at.target.len() as u8,
                label,
                in_domain,
            };
            merger.push(Extracted { tally, target: targets.of(at.target) });
        }
        merger.settle();
    }
}

/// Aligned, so that no two threads write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Scratch {
    extractor: Extractor,
    facts: SentenceFacts,
    occurrences: Vec<Occurrence>,
    grids: Vec<LinkGrid>,
    labels: Vec<u8>,
    weights: SpanWeights,
    sources: SpanFingerprints,
    targets: SpanFingerprints,
}

/// The fingerprints of a sentence's spans, by their last word and their length.
#[derive(Default)]
struct SpanFingerprints(Vec<[u64; MAX_PHRASE_LEN]>);

impl SpanFingerprints {
    fn prepare(&mut self, words: &[WordId]) {
        let mut last = [fingerprint::EMPTY; MAX_PHRASE_LEN];
        self.0.clear();
        self.0.extend(words.iter().map(|&word| {
            last = std::array::from_fn(|index| {
                let shorter = index.checked_sub(1).map_or(fingerprint::EMPTY, |index| last[index]);
                fingerprint::extended(shorter, word)
            });
            last
        }));
    }

    #[inline]
    fn of(&self, span: Span) -> u64 {
        self.0[span.end as usize - 1][span.len() - 1]
    }
}

/// Adds up repeats of short pairs on their way into the sorter. Otherwise a phrase such as `the`
/// would make its partition grow with the corpus, whatever the memory budget.
struct Merger<'a> {
    input: SorterInput<'a, Extracted>,
    /// The target phrases of pairs that are pruned already. They still count towards c(e).
    left_out: SorterInput<'a, u64>,
    partitions: usize,
    slots: Vec<Extracted>,
    /// Short pairs, each with its slot, which is on its way into the cache.
    arriving: Vec<(usize, Extracted)>,
}

impl<'a> Merger<'a> {
    fn new(
        input: SorterInput<'a, Extracted>,
        left_out: SorterInput<'a, u64>,
        partitions: usize,
        words: usize,
    ) -> Self {
        let slots = vec![Extracted::zeroed(); words.clamp(1, MAX_MERGER_SLOTS)];
        Self { input, left_out, partitions, slots, arriving: Vec::new() }
    }

    #[inline]
    fn push(&mut self, record: Extracted) {
        let Tally { source, label, links, source_len, target_len, .. } = record.tally;
        if usize::from(source_len + target_len) > MAX_MERGED_WORDS {
            return self.pass_on(record);
        }
        let variant = hash::spread(links.0 << 8 | u64::from(label));
        let hash = fingerprint::of_pair(source, record.target) ^ variant;
        let slot = fingerprint::split(hash, self.slots.len()).0;
        (slot..=slot + 1).for_each(|at| prefetch(&self.slots, at));
        self.arriving.push((slot, record));
    }

    /// A thread's sentences come in order, so the record that stays has the earlier place.
    fn settle(&mut self) {
        let key = |Extracted { tally, target }: &Extracted| {
            (tally.source, *target, tally.links, tally.label, tally.in_domain)
        };
        let mut arriving = std::mem::take(&mut self.arriving);
        for (slot, record) in arriving.drain(..) {
            let slot = &mut self.slots[slot];
            if key(slot) == key(&record) && slot.tally.count < u32::MAX {
                slot.tally.count += 1;
            } else {
                let evicted = std::mem::replace(slot, record);
                self.pass_on(evicted);
            }
        }
        self.arriving = arriving;
    }

    #[inline]
    fn pass_on(&mut self, record: Extracted) {
        if record.tally.count > 0 {
            self.input.push(fingerprint::split(record.target, self.partitions).0, record);
        }
    }

    fn finish(mut self) -> Result<(), Error> {
        std::mem::take(&mut self.slots).into_iter().for_each(|record| self.pass_on(record));
        self.input.finish().and(self.left_out.finish())
    }
}
