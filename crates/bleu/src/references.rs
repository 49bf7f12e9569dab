//! References, tokenised once.

use std::ops::Range;

use mynah_vocab::Rows;
use rayon::prelude::*;

/// The sentences that a thread takes at a time.
const BATCH: usize = 256;

/// Each sentence's references, as rows of `T`.
#[derive(Clone, Debug)]
pub(crate) struct References<T> {
    /// The rows of some sentences, and each one's range of them.
    batches: Vec<(Rows<T>, Vec<Range<usize>>)>,
}

impl<T: Send> References<T> {
    /// `texts` has the references of each sentence. `split` appends a line's items.
    pub(crate) fn new(texts: &Rows<&str>, split: impl Fn(&str, &mut Vec<T>) + Sync) -> Self {
        let batches = (0..texts.len().div_ceil(BATCH)).into_par_iter().map(|batch| {
            let (mut rows, mut ranges, mut row) = (Rows::new(), Vec::new(), Vec::new());
            for sentence in batch * BATCH..texts.len().min((batch + 1) * BATCH) {
                ranges.push(rows.len()..rows.len() + texts[sentence].len());
                for text in &texts[sentence] {
                    split(text, &mut row);
                    rows.push(row.drain(..));
                }
            }
            (rows, ranges)
        });
        Self { batches: batches.collect() }
    }

    pub(crate) fn of(&self, sentence: usize) -> impl ExactSizeIterator<Item = &[T]> {
        let (rows, ranges) = &self.batches[sentence / BATCH];
        ranges[sentence % BATCH].clone().map(move |row| &rows[row])
    }

    pub(crate) fn mean_length(&self, sentence: usize) -> f64 {
        self.of(sentence).map(<[T]>::len).sum::<usize>() as f64 / self.of(sentence).len() as f64
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &[T]> {
        self.batches.iter().flat_map(|(rows, _)| rows.iter())
    }
}
