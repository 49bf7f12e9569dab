//! The trained model and its entry points.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows, Vocabulary};
use rayon::prelude::*;

use crate::decode::Decoder;
use crate::error::check_lengths;
use crate::expect::RUN;
use crate::lattice::Parameters;
use crate::spelling::{Unit, Units};
use crate::{Alignment, Error, Linking, SIDES, SOURCE, TARGET};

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
    /// The pair, as each lexicon's units.
    pub(crate) units: Vec<[Vec<Unit>; 2]>,
    prefix: String,
    pub(crate) decoder: Decoder,
}

impl Scratch {
    fn clear(&mut self, lexicons: usize) {
        self.units.resize_with(lexicons, Default::default);
        self.units.iter_mut().flatten().for_each(Vec::clear);
    }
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
        scratch.decoder.align(&self.model, &scratch.units)
    }

    /// The same links as [`align`](Self::align), with their probabilities and the pair's score.
    pub fn score(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &mut Scratch,
    ) -> Alignment {
        self.load(source, target, scratch);
        scratch.decoder.score(&self.model, &scratch.units)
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
        let runs = self.map_runs(source, target, progress, |rows: &mut Rows<_>, scratch| {
            rows.push(scratch.decoder.align(&self.model, &scratch.units).iter().copied());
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
        let runs = self.map_runs(source, target, progress, |run: &mut Vec<_>, scratch| {
            run.push(scratch.decoder.score(&self.model, &scratch.units));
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
        add: impl Fn(&mut T, &mut Scratch) + Sync,
    ) -> Result<Vec<T>, Error> {
        check_lengths(source, target)?;
        let (text, pairs) = (Encoded::new(self, [source, target]), source.len());
        let done = AtomicU64::new(0);
        let map_run = |scratch: &mut Scratch, first: usize| {
            let (mut result, count) = (T::default(), RUN.min(pairs - first));
            for pair in first..first + count {
                text.load([pair; 2], scratch);
                add(&mut result, scratch);
            }
            let done = done.fetch_add(count as u64, Relaxed) + count as u64;
            progress(Progress::Advance { stage: "aligning", done, total: pairs as u64 });
            result
        };
        Ok((0..pairs).into_par_iter().step_by(RUN).map_init(Scratch::default, map_run).collect())
    }

    fn load(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &mut Scratch,
    ) {
        scratch.clear(self.units.len());
        let mut push = |side: usize, word: &str| {
            for (units, known) in scratch.units.iter_mut().zip(&self.units) {
                units[side].push(known[side].unit(word, &mut scratch.prefix));
            }
        };
        source.into_iter().for_each(|word| push(SOURCE, word.as_ref()));
        target.into_iter().for_each(|word| push(TARGET, word.as_ref()));
    }
}

/// Parallel text with the units that one aligner has for its words.
pub(crate) struct Encoded<'a> {
    corpora: [&'a Corpus; 2],
    /// For each lexicon.
    by_id: Vec<[Vec<Unit>; 2]>,
}

impl<'a> Encoded<'a> {
    pub(crate) fn new(aligner: &Aligner, corpora: [&'a Corpus; 2]) -> Self {
        let by_id =
            |units: &[Units; 2]| SIDES.map(|side| units[side].by_id(corpora[side].vocabulary()));
        Self { corpora, by_id: aligner.units.par_iter().map(by_id).collect() }
    }

    /// Loads the source and the target sentence that have these numbers.
    pub(crate) fn load(&self, sentences: [usize; 2], scratch: &mut Scratch) {
        scratch.clear(self.by_id.len());
        for (units, by_id) in scratch.units.iter_mut().zip(&self.by_id) {
            for side in SIDES {
                let words = self.corpora[side].sentences()[sentences[side]].iter();
                units[side].extend(words.map(|word| by_id[side][word.index()]));
            }
        }
    }
}
