//! The trained model and its entry points.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::Level;
use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows};
use rayon::prelude::*;

use crate::decode::Decoder;
use crate::error::check_parallel;
use crate::expect::RUN;
use crate::lattice::Parameters;
use crate::spelling::{Unit, Units};
use crate::train::train;
use crate::{Error, Linking, SIDES, SOURCE, TARGET, TrainOptions};

/// A model of both directions between two languages. Cloning is cheap.
///
/// [`mynah_io::Stored`] saves and opens it.
#[derive(Clone, Debug)]
pub struct Aligner {
    /// For each lexicon.
    pub(crate) units: Vec<[Units; 2]>,
    pub(crate) model: Parameters,
    pub(crate) max_length: usize,
    pub(crate) linking: Linking,
}

/// Reusable memory for [`Aligner::align`]; keep one for each thread.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// The pair, as each lexicon's units.
    units: Vec<[Vec<Unit>; 2]>,
    prefix: String,
    decoder: Decoder,
}

impl Scratch {
    fn clear(&mut self, lexicons: usize) {
        self.units.resize_with(lexicons, Default::default);
        self.units.iter_mut().flatten().for_each(Vec::clear);
    }
}

impl Aligner {
    /// Trains on parallel text, on every thread of the current Rayon pool. A notice tells how many
    /// pairs were left out for an empty side or for their length.
    pub fn train(
        source: &Corpus,
        target: &Corpus,
        options: &TrainOptions,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        check_parallel(source, target)?;
        options.check()?;
        Ok(train([source, target], options, Level::new(), progress))
    }

    /// How it makes links.
    pub fn linking(&self) -> Linking {
        self.linking
    }

    /// The same model, making links in another way.
    pub fn with_linking(self, linking: Linking) -> Result<Self, Error> {
        linking.check()?;
        Ok(Self { linking, ..self })
    }

    /// The links of one pair, sorted by source and then target. Its words need not be known.
    pub fn align<'s>(
        &self,
        source: impl IntoIterator<Item = impl AsRef<str>>,
        target: impl IntoIterator<Item = impl AsRef<str>>,
        scratch: &'s mut Scratch,
    ) -> &'s [Link] {
        scratch.clear(self.units.len());
        source.into_iter().for_each(|word| self.push_word(SOURCE, word.as_ref(), scratch));
        target.into_iter().for_each(|word| self.push_word(TARGET, word.as_ref(), scratch));
        scratch.decoder.align(self, &scratch.units)
    }

    /// The links of every pair, as [`align`](Self::align) gives them, on every thread. A pair with
    /// an empty side has an empty row.
    pub fn align_corpus(
        &self,
        source: &Corpus,
        target: &Corpus,
        progress: OnProgress<'_>,
    ) -> Result<Rows<Link>, Error> {
        check_parallel(source, target)?;
        let (corpora, pairs) = ([source, target], source.len());
        let by_id =
            |units: &[Units; 2]| SIDES.map(|side| units[side].by_id(corpora[side].vocabulary()));
        let by_id: Vec<_> = self.units.par_iter().map(by_id).collect();
        let done = AtomicU64::new(0);
        let align_run = |scratch: &mut Scratch, first: usize| {
            let mut rows = Rows::new();
            for pair in first..pairs.min(first + RUN) {
                scratch.clear(by_id.len());
                for (units, by_id) in scratch.units.iter_mut().zip(&by_id) {
                    for side in SIDES {
                        let words = corpora[side].sentences()[pair].iter();
                        units[side].extend(words.map(|word| by_id[side][word.index()]));
                    }
                }
                rows.push(scratch.decoder.align(self, &scratch.units).iter().copied());
            }
            let done = done.fetch_add(rows.len() as u64, Relaxed) + rows.len() as u64;
            progress(Progress::Advance { stage: "aligning", done, total: pairs as u64 });
            rows
        };
        let runs: Vec<_> =
            (0..pairs).into_par_iter().step_by(RUN).map_init(Scratch::default, align_run).collect();
        let mut links = Rows::new();
        runs.into_iter().for_each(|run| links.append(run));
        Ok(links)
    }

    fn push_word(&self, side: usize, word: &str, scratch: &mut Scratch) {
        for (units, known) in scratch.units.iter_mut().zip(&self.units) {
            units[side].push(known[side].unit(word, &mut scratch.prefix));
        }
    }
}
