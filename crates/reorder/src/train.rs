//! Lexicalised reordering: Koehn, "Statistical Machine Translation", 2010, section 5.4.2.
//!
//! ```text
//! p(orientation | f, e) = (c(orientation, f, e) + 0.5) / (c(f, e) + 1.5)
//! ```

use std::{fmt, mem::take, path::Path, path::PathBuf, sync::Mutex};

use mynah_io::{Error, ModelWriter, Stored};
use mynah_vocab::{AlignedSentence, Occurrence, PairObserver, WordId, workers::lock};

use crate::{ReorderingTable, build::Palette, label::LinkIndex};

/// What smoothing adds to each orientation's count.
const ADDED_COUNT: f64 = 0.5;
/// Nearly all pairs occur less often.
const TABULATED_COUNTS: u64 = 256;

/// Trains a reordering table while a phrase table is trained: hand it to that training as its
/// [`PairObserver`], once, and then call [`finish`](Self::finish).
pub struct ReorderingTrainer {
    /// The logarithms of 0.5, 1.5, 2.5 and so on.
    logarithms: Vec<f64>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    palette: Palette,
    /// Those that are not in the file.
    bytes: Vec<u8>,
    file: Option<(ModelWriter, PathBuf)>,
    failure: Option<Error>,
}

impl Default for ReorderingTrainer {
    fn default() -> Self {
        let logarithms = (0..TABULATED_COUNTS).map(log_of_smoothed).collect();
        Self { logarithms, kept: Mutex::default() }
    }
}

impl ReorderingTrainer {
    /// Trains a table in memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Trains a table straight into a model file, which [`finish`](Self::finish) puts in place.
    ///
    /// # Errors
    /// If the path cannot be written, or holds something other than a reordering table.
    pub fn to_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut file = ModelWriter::create(&path, ReorderingTable::KIND)?;
        file.begin("bytes")?;
        let kept = Kept { file: Some((file, path.as_ref().to_owned())), ..Kept::default() };
        Ok(Self { kept: Mutex::new(kept), ..Self::new() })
    }

    /// The table, mapped from its file if it has one. `phrase_table` is the
    /// [identity](mynah_vocab::PhraseSource::identity) of the table that was trained with it.
    ///
    /// # Errors
    /// If it has a file, and that cannot be written.
    pub fn finish(self, phrase_table: Option<u64>) -> Result<ReorderingTable, Error> {
        let Kept { palette, bytes, file, failure } = take(&mut *lock(&self.kept));
        let table = palette.into_table(bytes, phrase_table);
        let Some((mut file, path)) = file else { return Ok(table) };
        failure.map_or(Ok(()), Err)?;
        table.write_after_bytes(&mut file)?;
        file.finish()?;
        ReorderingTable::open(path)
    }

    #[inline]
    fn distribution(&self, counts: [u64; 3]) -> [f32; 3] {
        let known = |count: u64| self.logarithms.get(count as usize).copied();
        let log = |count| known(count).unwrap_or_else(|| log_of_smoothed(count));
        // The pair's count plus 1.5.
        let total = log(counts.iter().sum::<u64>() + 1);
        counts.map(|count| (log(count) - total) as f32)
    }
}

#[cold]
fn log_of_smoothed(count: u64) -> f64 {
    libm::log(count as f64 + ADDED_COUNT)
}

impl PairObserver for ReorderingTrainer {
    type Scratch = LinkIndex;
    type Scores = [f32; 6];

    fn label(
        &self,
        links: &mut LinkIndex,
        sentence: AlignedSentence<'_>,
        occurrences: &[Occurrence],
        labels: &mut [u8],
    ) {
        links.prepare(sentence);
        for (&at, label) in occurrences.iter().zip(labels) {
            let seen = links.orientations(sentence, at);
            *label = 3 * seen[0] as u8 + seen[1] as u8;
        }
    }

    #[inline]
    fn score(&self, _: &[WordId], _: &[WordId], labels: &[(u8, u32)]) -> [f32; 6] {
        let mut counts = [[0; 3]; 2];
        for &(label, count) in labels {
            counts[0][usize::from(label / 3 % 3)] += u64::from(count);
            counts[1][usize::from(label % 3)] += u64::from(count);
        }
        let [[a, b, c], [d, e, f]] = [self.distribution(counts[0]), self.distribution(counts[1])];
        [a, b, c, d, e, f]
    }

    fn keep(&self, scores: &[[f32; 6]]) {
        let kept = &mut *lock(&self.kept);
        kept.bytes.extend(scores.iter().map(|scores| kept.palette.add(scores)));
        if let Some((file, _)) = &mut kept.file {
            kept.failure = kept.failure.take().or_else(|| file.append(&kept.bytes).err());
            kept.bytes.clear();
        }
    }
}

impl fmt::Debug for ReorderingTrainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReorderingTrainer").finish_non_exhaustive()
    }
}
