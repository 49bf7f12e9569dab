//! References, tokenised once.

use mynah_vocab::Rows;
use rayon::prelude::*;

/// The sentences that a thread takes at a time.
const BATCH: usize = 256;

/// Each sentence's references, as rows of `T`.
#[derive(Clone, Debug)]
pub(crate) struct References<T> {
    batches: Vec<Rows<T>>,
    per_sentence: usize,
}

impl<T: Send> References<T> {
    /// `texts` are at least one, and equally long. `split` appends a line's items.
    pub(crate) fn new<S: AsRef<str> + Sync>(
        texts: &[&[S]],
        split: impl Fn(&str, &mut Vec<T>) + Sync,
    ) -> Self {
        let batches = texts[0].par_chunks(BATCH).enumerate().map(|(batch, lines)| {
            let (mut rows, mut row) = (Rows::new(), Vec::new());
            for sentence in batch * BATCH..batch * BATCH + lines.len() {
                for text in texts {
                    split(text[sentence].as_ref(), &mut row);
                    rows.push(row.drain(..));
                }
            }
            rows
        });
        Self { batches: batches.collect(), per_sentence: texts.len() }
    }

    pub(crate) fn of(&self, sentence: usize) -> impl Iterator<Item = &[T]> + Clone {
        let (rows, first) = (&self.batches[sentence / BATCH], sentence % BATCH * self.per_sentence);
        (first..first + self.per_sentence).map(move |row| &rows[row])
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &[T]> {
        self.batches.iter().flat_map(Rows::iter)
    }
}
