//! Writing ARPA text.

use std::{
    io::{self, Write},
    path::Path,
};

use mynah_io::{Error, TextWriter};
use mynah_vocab::{OnProgress, Progress, WordId, Words, escape};

use super::classes;
use crate::{
    Model,
    listing::Batch,
    workers::{one_per_thread, share_in_order},
};

/// Starts an ARPA file at `path`, if its name asks for one.
pub(crate) fn create_if_named(path: &Path) -> Result<Option<TextWriter>, Error> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let is_arpa = name.ends_with(".arpa") || name.ends_with(".arpa.gz");
    let is_start = |line: &str| ["\\data\\", classes::HEADING].contains(&line.trim());
    let create = || TextWriter::create(path, "an ARPA file", is_start);
    is_arpa.then(create).transpose()
}

impl Model {
    /// Writes every n-gram as ARPA text, with as many digits as reading it back exactly takes.
    /// The n-grams of one order are not sorted. A class model lists its words as comments.
    pub fn write_arpa(
        &self,
        mut out: impl Write + Send,
        progress: OnProgress<'_>,
    ) -> io::Result<()> {
        if let Some(members) = &self.members {
            classes::write(members, &self.vocabulary, &mut out)?;
        }
        writeln!(out, "\\data\\")?;
        for (count, order) in self.counts.iter().zip(1..) {
            writeln!(out, "ngram {order}={count}")?;
        }
        let ids = (0..self.vocabulary.len() as u32).map(WordId::new);
        let spellings: Words = ids.map(|id| escape(self.vocabulary.word(id))).collect();
        let (total, mut done) = (self.counts.iter().fold(0, |sum, &n| n.saturating_add(sum)), 0);
        let mut workers = one_per_thread(<(Batch, Vec<u8>)>::default);
        for order in 1..=self.counts.len() {
            writeln!(out, "\n\\{order}-grams:")?;
            share_in_order(
                &mut workers,
                self.pieces(order),
                |(batch, text), piece| {
                    self.list(order, piece, batch);
                    self.format(batch, order, &spellings, text);
                    Ok(())
                },
                |(batch, text)| {
                    done += batch.weights.len() as u64;
                    progress(Progress::Advance { stage: "writing n-grams", done, total });
                    out.write_all(text)
                },
            )?;
        }
        writeln!(out, "\n\\end\\")?;
        out.flush()
    }

    pub(crate) fn save_arpa(
        &self,
        mut file: TextWriter,
        path: &Path,
        progress: OnProgress<'_>,
    ) -> Result<(), Error> {
        self.write_arpa(&mut file, progress).map_err(Error::at(path))?;
        file.commit()
    }

    fn format(&self, batch: &Batch, order: usize, spellings: &Words, text: &mut Vec<u8>) {
        text.clear();
        for (words, weights) in batch.iter(order) {
            push_number(weights.log10, text);
            for (at, word) in words.iter().enumerate() {
                text.push(if at == 0 { b'\t' } else { b' ' });
                // A damaged file can hold any id.
                let word = if word.index() < spellings.len() { *word } else { WordId::UNKNOWN };
                text.extend_from_slice(spellings[word.index()].as_bytes());
            }
            if order < self.counts.len() {
                text.push(b'\t');
                push_number(weights.backoff, text);
            }
            text.push(b'\n');
        }
    }
}

fn push_number(number: f32, text: &mut Vec<u8>) {
    match number == 0.0 {
        true => text.push(b'0'),
        false => text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes()),
    }
}
