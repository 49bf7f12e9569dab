//! Interpolated modified Kneser-Ney estimation in bounded memory.
//!
//! 1. [`text`] holds the words and numbers them by frequency.
//! 2. [`count`] sorts the n-grams of the top order once, and counts all orders in one scan.
//! 3. [`trie`] holds those counts, and reads them back one order at a time.
//! 4. [`tables`] joins each n-gram with its suffix, applies [`kneser_ney`], and writes the buckets.

mod budget;
mod count;
mod input;
mod kneser_ney;
mod tables;
mod text;
mod trie;

use std::{fmt, io::Write, path::Path};

use mynah_io::{ModelWriter, Stored, TextReader};
use mynah_vocab::{Corpus, OnProgress, Progress, Vocabulary};

use crate::{Layout, MAX_ORDER, Model, Options, TrainError, arpa, model::Members};
use budget::Budget;
use kneser_ney::Discounts;
use tables::{Estimator, SINGLETON, log10_backoff};
use text::{TextBuilder, refuse_arpa};

impl Model {
    /// Estimates a model of a corpus, in memory. A [`Trainer`] takes more kinds of input, and
    /// can write a model that is larger than memory.
    ///
    /// # Errors
    /// If the options are unsound, the corpus has no words, or spilling fails.
    pub fn train(
        corpus: &Corpus,
        options: &Options,
        progress: OnProgress<'_>,
    ) -> Result<Self, TrainError> {
        Trainer::of([corpus], options)?.build(progress)
    }
}

/// Collects tokenised text, then estimates its model. Empty sentences are skipped, with a notice.
pub struct Trainer {
    options: Options,
    pub(crate) text: TextBuilder,
    /// Given if the text is of word classes: their names, and their words.
    pub(crate) members: Option<(Vocabulary, Members)>,
}

impl fmt::Debug for Trainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Trainer {
    /// A trainer with no text yet, if the options are sound.
    pub fn new(options: &Options) -> Result<Self, TrainError> {
        if !(1..=MAX_ORDER).contains(&options.order) {
            return Err(TrainError::Order(options.order));
        }
        if options.prune.len() > options.order || !options.prune.is_sorted() {
            return Err(TrainError::Pruning(options.prune.clone()));
        }
        options.layout.check()?;
        let text = TextBuilder::new(Budget::for_text(options.memory));
        Ok(Self { options: options.clone(), text, members: None })
    }

    /// A trainer with the sentences of these corpora.
    pub fn of<'a>(
        corpora: impl IntoIterator<Item = &'a Corpus>,
        options: &Options,
    ) -> Result<Self, TrainError> {
        let mut trainer = Self::new(options)?;
        corpora.into_iter().try_for_each(|corpus| trainer.add_corpus(corpus))?;
        Ok(trainer)
    }

    /// Adds the sentences of a corpus.
    pub fn add_corpus(&mut self, corpus: &Corpus) -> Result<(), TrainError> {
        Ok(self.text.add_sentences(corpus.vocabulary(), corpus.sentences())?)
    }

    /// Adds text with one sentence on each line, which may be wrapped in `<s>` and `</s>`. It need
    /// not fit in memory.
    pub fn add_text(
        &mut self,
        reader: TextReader<'_>,
        progress: OnProgress<'_>,
    ) -> Result<(), TrainError> {
        Ok(self.text.add_text(refuse_arpa(reader)?, progress)?)
    }

    /// Estimates the model in memory, where it comes on top of [`Options::memory`].
    pub fn build(self, progress: OnProgress<'_>) -> Result<Model, TrainError> {
        let Options { layout, memory, .. } = self.options;
        self.count(progress)?.into_model()?.to_layout(layout, memory, progress)
    }

    /// Estimates the model straight into a file, which is ARPA text if its name ends in `.arpa`
    /// or `.arpa.gz`. Returns the number of n-grams of each order.
    ///
    /// # Errors
    /// If there are no words or too many n-grams, or spilling or writing fails.
    pub fn save(
        self,
        path: impl AsRef<Path>,
        progress: OnProgress<'_>,
    ) -> Result<Vec<u64>, TrainError> {
        let path = path.as_ref();
        let (folder, memory) = (path.parent().unwrap_or(path), self.options.memory);
        if let Some(mut file) = arpa::create_if_named(path)? {
            let model = self.build_beside(folder, progress)?;
            model.export(&mut file, path, memory, progress)?;
            file.commit()?;
            return Ok(model.counts);
        }
        let mut file = ModelWriter::create(path, Model::KIND)?;
        if self.options.layout == Layout::Exact {
            return Ok(self.count(progress)?.write(file)?);
        }
        let model = self.build_beside(folder, progress)?;
        model.write(&mut file)?;
        file.finish()?;
        Ok(model.counts)
    }

    /// As [`save`](Self::save), to ARPA text on a stream, which errors call `name`. The model passes
    /// through a temporary file.
    pub fn write_arpa(
        self,
        name: impl AsRef<Path>,
        mut out: impl Write + Send,
        progress: OnProgress<'_>,
    ) -> Result<Vec<u64>, TrainError> {
        let memory = self.options.memory;
        let model = self.build_beside(&tempfile::env::temp_dir(), progress)?;
        model.export(&mut out, name.as_ref(), memory, progress)?;
        Ok(model.counts)
    }

    /// As [`build`](Self::build), with the exact model in a temporary file in `folder`.
    fn build_beside(self, folder: &Path, progress: OnProgress<'_>) -> Result<Model, TrainError> {
        let Options { layout, memory, .. } = self.options;
        let estimator = self.count(progress)?;
        let file =
            ModelWriter::temporary(folder, Model::KIND, |file| estimator.write(file).map(drop))?;
        // Both layouts are in memory meanwhile, and the compact one briefly twice.
        let (model, held) = (file.load::<Model>()?, file.bytes().len() / 2 * 3);
        model.to_layout(layout, memory.saturating_sub(held).max(memory / 8), progress)
    }

    fn count(self, progress: OnProgress<'_>) -> Result<Estimator<'_>, TrainError> {
        let (vocabulary, text) = self.text.finish(&self.options, progress)?;
        let budget = Budget::new(self.options.memory, &text, &vocabulary, progress);
        let (trie, tallies) = count::count(text, &self.options, budget, progress)?;
        let mut discounts = Vec::new();
        for (tally, order) in tallies.iter().zip(1..) {
            TrainError::check_size(order, tally.kept)?;
            if tally.highest > u32::MAX.into() {
                return Err(TrainError::TooFrequent(order));
            }
            discounts.push(Discounts::estimate(tally.of_counts));
        }
        // The few unigrams of a class model never suffice, which is no news.
        let unusual = discounts.iter().zip(1..).filter(|(found, _)| found.is_none());
        let orders: Vec<_> = unusual.map(|(_, order): (_, usize)| order.to_string()).collect();
        if !orders.is_empty() && self.members.is_none() {
            progress(Progress::Notice(&format!(
                "the text is too small or too repetitive to estimate the discounts of order {}; \
                 using the fallback discounts 0.5, 1 and 1.5",
                orders.join(", ")
            )));
        }
        let discounts: Vec<_> =
            discounts.iter().map(|found| found.unwrap_or(Discounts::FALLBACK)).collect();
        Ok(Estimator {
            members: self.members.map(|(names, members)| members.renumbered(&names, &vocabulary)),
            vocabulary,
            trie,
            counts: tallies.iter().map(|tally| tally.kept as u64).collect(),
            singleton_backoffs: discounts.iter().map(|of| log10_backoff(of, [SINGLETON])).collect(),
            discounts,
            budget,
            progress,
        })
    }
}
