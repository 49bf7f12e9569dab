//! The corpus and the options, checked, as every step of training reads them.

use std::{borrow::Cow, fmt};

use mynah_vocab::{AlignedSentence, Corpus, Link, OnProgress, Progress, Rows};

use super::{conservation::Conservation, error::TrainError};
use super::{extract::is_inside, options::PhraseOptions, prune::Pruner};

/// Trains a phrase table from a word-aligned corpus.
///
/// Every method takes a [`PairObserver`](mynah_vocab::PairObserver), which trains a second table in the same pass; pass
/// `&mut ()` for none. The result does not depend on the number of threads or the memory budget.
/// The [crate's page](crate) has an example.
pub struct PhraseTrainer<'a> {
    pub(crate) source: &'a Corpus,
    pub(crate) target: &'a Corpus,
    pub(super) links: Cow<'a, Rows<Link>>,
    pub(crate) options: PhraseOptions,
    pub(super) conservation: Conservation,
    pub(super) pruner: Option<Pruner>,
    pub(super) on_progress: OnProgress<'a>,
}

impl<'a> PhraseTrainer<'a> {
    /// Checks the corpus and the options. A sentence's links may come in any order.
    ///
    /// # Errors
    /// If the three differ in length, a link is outside its sentence, or an option is out of range.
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
            pruner: options.pruning.map(|pruning| Pruner::new(source, pruning)),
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

    /// The links that pairs are extracted from, which [`conserving`](Self::conserving) changes.
    pub fn links(&self) -> &Rows<Link> {
        &self.links
    }

    /// Reports progress and notices to this callback.
    #[must_use]
    pub fn on_progress(self, on_progress: OnProgress<'a>) -> Self {
        Self { on_progress, ..self }
    }

    pub(super) fn report_skipped(&self) {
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

    pub(super) fn notice(&self, message: fmt::Arguments<'_>) {
        (self.on_progress)(Progress::Notice(&message.to_string()));
    }

    /// The numbers of a stage's tasks, which report its progress as they are taken.
    pub(super) fn tasks(&self, stage: &'a str, total: usize) -> impl Iterator<Item = usize> + Send {
        let report = move |&done: &usize| {
            (self.on_progress)(Progress::Advance { stage, done: done as u64, total: total as u64 });
        };
        (0..=total).inspect(report).filter(move |&task| task < total)
    }

    /// Partitions become the table's shards, so their number depends on the corpus alone. The
    /// square root keeps both a partition and the buffers for all partitions small.
    pub(crate) fn partitions(&self) -> usize {
        // Pruning leaves half as many records.
        self.word_count().isqrt() / if self.pruner.is_some() { 4 } else { 2 } + 1
    }

    pub(super) fn word_count(&self) -> usize {
        self.source.sentences().items().len().max(self.target.sentences().items().len())
    }

    #[inline]
    pub(super) fn sentence(&self, number: usize) -> AlignedSentence<'_> {
        AlignedSentence {
            source: &self.source.sentences()[number],
            target: &self.target.sentences()[number],
            links: &self.links[number],
        }
    }

    /// The pairs that have two sides, with what each counts.
    pub(super) fn weighted_sentences(&self) -> impl Iterator<Item = (AlignedSentence<'_>, u64)> {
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
