//! The trained model and its entry points.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows, Vocabulary, workers};

use crate::decode::Decoder;
use crate::error::check_lengths;
use crate::expect::RUN;
use crate::lattice::Parameters;
use crate::spelling::Units;
use crate::text::Text;
use crate::{Alignment, Error, Linking, SOURCE, TARGET};

/// A model of both directions between two languages. Cloning is cheap.
///
/// [`mynah_io::Stored`] saves and opens it.
#[derive(Clone, Debug)]
pub struct Aligner {
    /// For each lexicon.
    pub(crate) units: Vec<[Units; 2]>,
    pub(crate) model: Parameters,
}

/// Reusable memory for [`Aligner::align`]; keep one for each thread.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    prefix: String,
    decoder: Decoder,
}

impl Aligner {
    /// How it makes links.
    pub fn linking(&self) -> Linking {
        self.model.linking
    }

    /// The same model, making links in another way.
    ///
    /// # Errors
    /// A threshold that is no probability.
    pub fn with_linking(self, linking: Linking) -> Result<Self, Error> {
        linking.check()?;
        Ok(Self { model: Parameters { linking, ..self.model }, ..self })
    }

    /// The links of one pair, sorted by source and then target. Its words need not be known.
    pub fn align<'s>(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &'s mut Scratch,
    ) -> &'s [Link] {
        self.load(source, target, scratch);
        scratch.decoder.align(&self.model)
    }

    /// The same links as [`align`](Self::align), with their probabilities and the pair's score.
    pub fn score(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &mut Scratch,
    ) -> Alignment {
        self.load(source, target, scratch);
        scratch.decoder.score(&self.model)
    }

    /// The links of every pair, as [`align`](Self::align) gives them, on every thread. A pair with
    /// an empty side has an empty row.
    ///
    /// # Errors
    /// Sides of different lengths.
    pub fn align_corpus(
        &self,
        source: &Corpus,
        target: &Corpus,
        progress: OnProgress<'_>,
    ) -> Result<Rows<Link>, Error> {
        let runs = self.map_runs(source, target, progress, |rows: &mut Rows<_>, decoder| {
            rows.push(decoder.align(&self.model).iter().copied());
        })?;
        let mut links = Rows::new();
        runs.into_iter().for_each(|run| links.append(run));
        Ok(links)
    }

    /// Every pair as [`score`](Self::score) gives it, on every thread.
    ///
    /// # Errors
    /// Sides of different lengths.
    pub fn score_corpus(
        &self,
        source: &Corpus,
        target: &Corpus,
        progress: OnProgress<'_>,
    ) -> Result<Vec<Alignment>, Error> {
        let runs = self.map_runs(source, target, progress, |run: &mut Vec<_>, decoder| {
            run.push(decoder.score(&self.model));
        })?;
        Ok(runs.into_iter().flatten().collect())
    }

    pub(crate) fn words(&self, side: usize) -> &Vocabulary {
        &self.units[self.units.len() - 1][side].vocabulary
    }

    /// Calls `add` with each pair loaded, and with the result of that pair's run.
    fn map_runs<T: Default + Send>(
        &self,
        source: &Corpus,
        target: &Corpus,
        progress: OnProgress<'_>,
        add: impl Fn(&mut T, &mut Decoder) + Sync,
    ) -> Result<Vec<T>, Error> {
        check_lengths(source, target)?;
        let (text, pairs) = (Text::new([source, target], &self.units), source.len());
        let done = AtomicU64::new(0);
        let map_run = |_, &first: &usize, decoder: &mut Decoder| {
            let (mut result, count) = (T::default(), RUN.min(pairs - first));
            for pair in first..first + count {
                text.load(&text.piece([pair; 2]), self.units.len(), &mut decoder.pair);
                text.prefetch(&text.piece([(pair + 1).min(pairs - 1); 2]), self.units.len());
                add(&mut result, decoder);
            }
            let done = done.fetch_add(count as u64, Relaxed) + count as u64;
            progress(Progress::Advance { stage: "aligning", done, total: pairs as u64 });
            result
        };
        Ok(workers::map(&Vec::from_iter((0..pairs).step_by(RUN)), map_run))
    }

    fn load(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &mut Scratch,
    ) {
        let Scratch { prefix, decoder } = scratch;
        decoder.pair.resize_with(self.units.len(), Default::default);
        decoder.pair.iter_mut().flatten().for_each(|sentence| sentence.set(std::iter::empty()));
        let mut push = |side: usize, word: &str| {
            for (sentences, known) in decoder.pair.iter_mut().zip(&self.units) {
                let unit = known[side].unit(word, prefix);
                sentences[side].ids.push(unit.id);
                sentences[side].spellings.push(unit.spelling);
            }
        };
        source.into_iter().for_each(|word| push(SOURCE, word.as_ref()));
        target.into_iter().for_each(|word| push(TARGET, word.as_ref()));
    }
}
