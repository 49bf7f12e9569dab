//! Training: extraction, a sort by target phrase, a sort by source phrase, and scoring.

mod by_source;
mod by_target;
pub(crate) mod conservation;
mod error;
pub(crate) mod extract;
mod glosses;
mod lexicon;
mod memory;
mod occurrences;
mod options;
pub(crate) mod output;
mod places;
mod prune;
mod records;
mod repeats;
mod score;
mod trainer;

use std::path::Path;

use mynah_io::{Error, Sorter};
use mynah_vocab::{PairObserver, workers};

use crate::table::{PhraseTable, TableBuilder};
pub use error::TrainError;
pub use extract::{MAX_PHRASE_LEN, extract};
pub use options::{InDomain, PhraseOptions, Pruning, Smoothing};
use output::{Output, Shards, TEXTBOOK_SCORES};
pub use trainer::PhraseTrainer;
use {lexicon::Lexicon, places::Places, score::Estimator};

impl PhraseTrainer<'_> {
    /// Trains a table in memory.
    ///
    /// # Errors
    /// If a temporary file cannot be written.
    pub fn train(&self, observer: &mut impl PairObserver) -> Result<PhraseTable, TrainError> {
        self.build(None, observer)
    }

    /// Trains a table straight into a model file, without ever holding it, and maps that file.
    /// The path must be new or hold a phrase table, which stays intact until this one is complete.
    ///
    /// # Errors
    /// If the path holds something else, or if it or a temporary file cannot be written.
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
        let (indicators, is_quantized) =
            (usize::from(self.options.has_provenance()), self.options.quantize);
        let mut table = TableBuilder::new(TEXTBOOK_SCORES, indicators, is_quantized, path)?;
        let shards =
            Shards { count: self.partitions(), has_indicators: indicators > 0, is_quantized };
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
        self.within_memory([lexicon.bytes(), T::WORKING_BYTES_PER_PAIR], |bytes_per_sorter| {
            // The fingerprints of targets whose pairs were left out are a sixth of a record.
            let left_out_bytes = self.pruner.as_ref().map_or(0, |_| bytes_per_sorter / 6);
            let by_target = Sorter::new(self.partitions(), bytes_per_sorter - left_out_bytes);
            let left_out = Sorter::new(self.partitions(), left_out_bytes);
            self.extract_all(&lexicon, observer, &by_target, &left_out)?;
            drop(lexicon);
            let places = Places::new(self.source, self.target);

            let by_source = Sorter::new(self.partitions(), bytes_per_sorter);
            let extracted = (by_target.finish(), left_out.finish());
            let counts = self.count_targets(extracted, &by_source, &places, output)?;

            let (counted, observer) = (by_source.finish(), &*observer);
            let estimator = Estimator::new(self.options.smoothing, counts);
            Ok(workers::share_in_order(
                &mut workers::one_per_thread(|| None),
                self.tasks("scoring phrase pairs", self.partitions()),
                |made, at| {
                    self.score_partition(&counted, at, &places, &estimator, observer, output)
                        .map(|piece| *made = Some(piece))
                },
                |made| made.take().map_or(Ok(()), |(piece, own)| write(observer, piece, &own)),
            )?)
        })
    }
}
