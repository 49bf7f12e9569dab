//! Training: extraction, a sort by target phrase, a sort by source phrase, and scoring.

mod by_source;
mod by_target;
mod conservation;
mod glosses;
mod lexicon;
mod memory;
mod occurrences;
mod places;
mod records;
mod stage;

use std::{borrow::Cow, fmt, path::Path};

use mynah_io::{Error, Sorter};
use mynah_vocab::{
    AlignedSentence, Corpus, Link, Meaning, OnProgress, PairObserver, Progress, Rows, WordId,
};

use crate::table::{PackedShard, ShardBuilder, TableBuilder};
use crate::{PhraseOptions, PhraseTable, TrainError, extract::is_inside, fingerprint};
pub(crate) use by_source::ScoredPair;
use by_source::{Estimator, TEXTBOOK_SCORES};
use conservation::{Conservation, meanings_of};
use glosses::Glosses;
use lexicon::Lexicon;
use places::Places;
use stage::Stage;

/// Trains a phrase table from a word-aligned corpus.
///
/// Every method takes a [`PairObserver`], which trains a second table in the same pass; pass
/// `&mut ()` for none. The result does not depend on the number of threads or the memory budget.
pub struct PhraseTrainer<'a> {
    pub(crate) source: &'a Corpus,
    pub(crate) target: &'a Corpus,
    links: Cow<'a, Rows<Link>>,
    pub(crate) options: PhraseOptions,
    conservation: Conservation,
    on_progress: OnProgress<'a>,
}

/// A form in which scored pairs leave training. Partitions are turned into pieces in parallel.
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

impl<'a> PhraseTrainer<'a> {
    /// Checks the corpus and the options. A sentence's links may come in any order.
    pub fn new(
        source: &'a Corpus,
        target: &'a Corpus,
        links: &'a Rows<Link>,
        options: PhraseOptions,
    ) -> Result<Self, TrainError> {
        let (sources, targets) = (source.len(), target.len());
        if sources != targets || sources != links.len() {
            return Err(TrainError::DifferentLengths { sources, targets, links: links.len() });
        }
        options.check(sources)?;
        let conservation = match options.keep_numbers {
            true => Conservation::of_numbers(source.vocabulary(), target.vocabulary()),
            false => Conservation::default(),
        };
        let mut trainer = Self {
            source,
            target,
            links: Cow::Borrowed(links),
            options,
            conservation,
            on_progress: &|_| {},
        };
        if u32::try_from(trainer.word_count()).is_err() {
            return Err(TrainError::TooManyWords(trainer.word_count()));
        }
        for number in 0..sources {
            let AlignedSentence { source, target, links } = trainer.sentence(number);
            let is_outside = |link: &&Link| !is_inside(**link, source.len(), target.len());
            if let Some(&link) = links.iter().find(is_outside) {
                return Err(TrainError::LinkOutside { line: number + 1, link });
            }
        }
        if !links.iter().all(|row| row.is_sorted_by(|a, b| a < b)) {
            trainer.links = Cow::Owned(links.iter().map(sorted_and_distinct).collect());
        }
        Ok(trainer)
    }

    /// Keeps only the pairs that say what their source says, given the meaning of each source and
    /// each target word. This takes the place of [`PhraseOptions::keep_numbers`].
    ///
    /// A pair is left out if a content word of either side has no counterpart, if its sides differ
    /// in their concepts, or if a word crosses a fence. Before that, content words without a link
    /// get one where the rest of the corpus shows which.
    #[must_use]
    pub fn conserving(
        self,
        source: impl Fn(&str) -> Meaning,
        target: impl Fn(&str) -> Meaning,
    ) -> Self {
        let meanings = [
            meanings_of(self.source.vocabulary(), source),
            meanings_of(self.target.vocabulary(), target),
        ];
        let glosses = Glosses::count(&self, &meanings);
        let links = Cow::Owned(glosses.complete(&self, &meanings));
        Self { links, conservation: Conservation::new(meanings, glosses.needs_counterpart), ..self }
    }

    /// The links that pairs are extracted from, which [`conserving`](Self::conserving) changes.
    pub fn links(&self) -> &Rows<Link> {
        &self.links
    }

    /// Reports progress and notices to this callback.
    #[must_use]
    pub fn on_progress(self, on_progress: OnProgress<'a>) -> Self {
        Self { on_progress, ..self }
    }

    /// Trains a table in memory.
    pub fn train(&self, observer: &mut impl PairObserver) -> Result<PhraseTable, TrainError> {
        self.build(None, observer)
    }

    /// Trains a table straight into a model file, without ever holding it, and maps that file.
    /// The path must be new or hold a phrase table, which stays intact until this one is complete.
    pub fn train_to(
        &self,
        path: impl AsRef<Path>,
        observer: &mut impl PairObserver,
    ) -> Result<PhraseTable, TrainError> {
        self.build(Some(path.as_ref()), observer)
    }

    fn build<O: PairObserver>(
        &self,
        path: Option<&Path>,
        observer: &mut O,
    ) -> Result<PhraseTable, TrainError> {
        let indicators = self.options.indicator_count();
        let mut table = TableBuilder::new(TEXTBOOK_SCORES, indicators, path)?;
        let shards = Shards { count: self.partitions(), has_indicators: indicators > 0 };
        self.run(observer, &shards, |observer, shard, observed| {
            observer.keep(observed);
            table.append(&shard)
        })?;
        Ok(table.finish(self.source.vocabulary(), self.target.vocabulary())?)
    }

    /// Hands `write` the pieces of the output in order.
    pub(crate) fn run<O: PairObserver, T: Output>(
        &self,
        observer: &mut O,
        output: &T,
        mut write: impl FnMut(&O, T::Piece, &[O::Scores]) -> Result<(), Error> + Send,
    ) -> Result<(), TrainError> {
        self.report_skipped();
        let lexicon = Lexicon::count(self);
        self.plan_memory(lexicon.bytes(), T::WORKING_BYTES_PER_PAIR).run(|bytes_per_sorter| {
            let by_target = Sorter::new(self.partitions(), bytes_per_sorter);
            self.extract_all(&lexicon, observer, &by_target)?;
            drop(lexicon);
            let places = Places::new(self.source, self.target);

            let by_source = Sorter::new(self.partitions(), bytes_per_sorter);
            let census = self.count_targets(&by_target.finish(), &by_source, &places, output)?;

            let (counted, observer) = (by_source.finish(), &*observer);
            let estimator = Estimator::new(self.options.smoothing, census);
            Ok(Stage::new("scoring phrase pairs", self.partitions(), self.on_progress).in_order(
                |partition| {
                    self.score_partition(&counted, partition, &places, &estimator, observer, output)
                },
                |(piece, observed)| write(observer, piece, &observed),
            )?)
        })
    }

    fn report_skipped(&self) {
        let (mut empty, mut unlinked) = (0, 0);
        for sentence in (0..self.source.len()).map(|number| self.sentence(number)) {
            empty += usize::from(has_empty_side(sentence));
            unlinked += usize::from(!has_empty_side(sentence) && sentence.links.is_empty());
        }
        for (count, reason) in [(empty, "an empty side"), (unlinked, "no links")] {
            if count > 0 {
                let all = self.source.len();
                self.notice(format_args!("skipped {count} of {all} sentence pairs: {reason}"));
            }
        }
    }

    fn notice(&self, message: fmt::Arguments<'_>) {
        (self.on_progress)(Progress::Notice(&message.to_string()));
    }

    /// Partitions become the table's shards, so their number depends on the corpus alone. The
    /// square root keeps both a partition and the buffers for all partitions small.
    pub(crate) fn partitions(&self) -> usize {
        self.word_count().isqrt() / 2 + 1
    }

    fn word_count(&self) -> usize {
        self.source.sentences().items().len().max(self.target.sentences().items().len())
    }

    #[inline]
    fn sentence(&self, number: usize) -> AlignedSentence<'_> {
        AlignedSentence {
            source: &self.source.sentences()[number],
            target: &self.target.sentences()[number],
            links: &self.links[number],
        }
    }

    /// The pairs that have two sides, with what each counts.
    fn weighted_sentences(&self) -> impl Iterator<Item = (AlignedSentence<'_>, u64)> {
        let weighted = |n| (self.sentence(n), self.options.weight(self.options.is_in_domain(n)));
        (0..self.source.len()).map(weighted).filter(|&(sentence, _)| !has_empty_side(sentence))
    }
}

impl fmt::Debug for PhraseTrainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PhraseTrainer({} sentence pairs, {:?})", self.source.len(), self.options)
    }
}

fn has_empty_side(sentence: AlignedSentence<'_>) -> bool {
    sentence.source.is_empty() || sentence.target.is_empty()
}

fn sorted_and_distinct(links: &[Link]) -> Vec<Link> {
    let mut links = links.to_vec();
    links.sort_unstable();
    links.dedup();
    links
}

/// The output that is a [`PhraseTable`].
struct Shards {
    count: usize,
    has_indicators: bool,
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
        let indicators = self.has_indicators.then_some(pair.indicators);
        shard.translation(source.len(), pair.target, pair.scores, indicators, pair.links.links());
    }

    #[inline]
    fn end_phrase(&self, shard: &mut ShardBuilder, fingerprint: u64, source: &[WordId]) {
        shard.end_entry(fingerprint, source);
    }

    fn finish(&self, shard: ShardBuilder) -> PackedShard {
        shard.finish(self.count)
    }
}
