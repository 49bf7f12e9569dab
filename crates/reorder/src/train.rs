//! Training, as an observer of phrase extraction.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use mynah_io::{Error, ModelWriter, Stored};
use mynah_vocab::{AlignedSentence, Occurrence, PairObserver, WordId};

use crate::back_off::{BackOff, ByWord, normalized};
use crate::{ReorderingModel, ReorderingTable, build::Palette, label::LinkIndex};

/// What flat smoothing adds to each orientation's count.
const FLAT_COUNT: f64 = 0.5;
/// The occurrences that the back-off distribution is worth.
const BACK_OFF_COUNT: f32 = 5.0;
/// Only pairs with at most this many words in all shape it: new text is mostly made of those.
const MAX_BACK_OFF_WORDS: usize = 4;
/// Backed-off scores are rounded to this many steps in a unit, so that pairs share distributions:
/// the table stays small, and more hypotheses recombine.
const BACK_OFF_STEPS: f32 = 8.0;
/// Nearly all pairs occur less often.
const TABULATED_COUNTS: u64 = 256;

/// How to train a reordering table. The default is the textbook model, as Moses trains it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReorderingOptions {
    /// What orientations are relative to.
    pub model: ReorderingModel,
    /// How counts become probabilities.
    pub smoothing: OrientationSmoothing,
}

/// What is added to a pair's orientation counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OrientationSmoothing {
    /// 0.5 for each orientation.
    #[default]
    Flat,
    /// A few counts, shared out as they are among short pairs with the same first and last words.
    BackOff,
}

/// Trains a reordering table while a phrase table is trained: hand it to that training as its
/// [`PairObserver`], once, and then call [`finish`](Self::finish).
pub struct ReorderingTrainer {
    options: ReorderingOptions,
    back_off: BackOff,
    /// The logarithms of 0.5, 1.5, 2.5 and so on.
    logarithms: Vec<f64>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    palette: Palette,
    /// Those that are not in the file.
    codes: Vec<u32>,
    file: Option<(ModelWriter, PathBuf)>,
    failure: Option<Error>,
}

/// What one thread of training keeps between sentences.
#[derive(Default)]
pub struct Notes {
    links: LinkIndex,
    counts: ByWord<u32>,
}

impl ReorderingTrainer {
    /// Trains a table in memory.
    pub fn new(options: ReorderingOptions) -> Self {
        let logarithms = (0..TABULATED_COUNTS).map(log_of_smoothed).collect();
        Self { options, back_off: BackOff::default(), logarithms, kept: Mutex::default() }
    }

    /// Trains a table straight into a model file. The path must be new or hold a reordering
    /// table, which stays intact until [`finish`](Self::finish) succeeds.
    pub fn to_file(path: impl AsRef<Path>, options: ReorderingOptions) -> Result<Self, Error> {
        let mut file = ModelWriter::create(&path, ReorderingTable::KIND)?;
        file.begin("codes")?;
        let kept = Kept { file: Some((file, path.as_ref().to_owned())), ..Kept::default() };
        Ok(Self { kept: Mutex::new(kept), ..Self::new(options) })
    }

    /// The table, mapped from its file if it has one. Only writing that file can fail.
    pub fn finish(self) -> Result<ReorderingTable, Error> {
        let Kept { palette, codes, file, failure } =
            self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        let table = palette.into_table(self.options.model, codes);
        let Some((mut file, path)) = file else { return Ok(table) };
        failure.map_or(Ok(()), Err)?;
        table.write_after_codes(&mut file)?;
        file.finish()?;
        ReorderingTable::open(path)
    }

    #[inline]
    fn flat(&self, counts: [u64; 3]) -> [f32; 3] {
        let log = |count: u64| match self.logarithms.get(count as usize) {
            Some(&logarithm) => logarithm,
            None => log_of_smoothed(count),
        };
        // The pair's count plus 1.5.
        let total = log(counts.iter().sum::<u64>() + 1);
        counts.map(|count| (log(count) - total) as f32)
    }
}

#[cold]
fn log_of_smoothed(count: u64) -> f64 {
    libm::log(count as f64 + FLAT_COUNT)
}

#[inline]
fn backed_off(counts: [u64; 3], back_off: [f32; 3]) -> [f32; 3] {
    normalized([0, 1, 2].map(|o| counts[o] as f32 + BACK_OFF_COUNT * back_off[o])).map(
        |probability| {
            (libm::logf(probability) * BACK_OFF_STEPS - 0.5) as i32 as f32 / BACK_OFF_STEPS
        },
    )
}

impl PairObserver for ReorderingTrainer {
    type Notes = Notes;
    type Scores = [f32; 6];

    fn label(
        &self,
        notes: &mut Notes,
        sentence: AlignedSentence<'_>,
        occurrences: &[Occurrence],
        labels: &mut [u8],
    ) {
        notes.links.prepare(sentence);
        for (&at, label) in occurrences.iter().zip(labels) {
            let seen = match self.options.model {
                ReorderingModel::WordBased => notes.links.by_words(sentence, at),
                ReorderingModel::Hierarchical => notes.links.by_blocks(at),
            };
            *label = 3 * seen[0] as u8 + seen[1] as u8;
            if self.options.smoothing == OrientationSmoothing::BackOff
                && at.source.len() + at.target.len() <= MAX_BACK_OFF_WORDS
            {
                let source = &sentence.source[at.source.range()];
                notes.counts.count(source, &sentence.target[at.target.range()], seen);
            }
        }
    }

    fn gather(&mut self, notes: Vec<Notes>) {
        let counts = notes.into_iter().map(|notes| notes.counts).reduce(ByWord::merge);
        self.back_off = BackOff::new(counts.unwrap_or_default());
    }

    #[inline]
    fn score(&self, source: &[WordId], target: &[WordId], labels: &[(u8, u32)]) -> [f32; 6] {
        let mut counts = [[0; 3]; 2];
        for &(label, count) in labels {
            counts[0][usize::from(label / 3 % 3)] += u64::from(count);
            counts[1][usize::from(label % 3)] += u64::from(count);
        }
        let [[a, b, c], [d, e, f]] = match self.options.smoothing {
            OrientationSmoothing::Flat => [self.flat(counts[0]), self.flat(counts[1])],
            OrientationSmoothing::BackOff => {
                let back_off = self.back_off.of(source, target);
                [backed_off(counts[0], back_off[0]), backed_off(counts[1], back_off[1])]
            }
        };
        [a, b, c, d, e, f]
    }

    fn keep(&self, scores: &[[f32; 6]]) {
        let kept = &mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.codes.extend(scores.iter().map(|scores| kept.palette.code(scores)));
        if let Some((file, _)) = &mut kept.file {
            kept.failure = kept.failure.take().or_else(|| file.append(&kept.codes).err());
            kept.codes.clear();
        }
    }
}

impl fmt::Debug for ReorderingTrainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReorderingTrainer({:?})", self.options)
    }
}
