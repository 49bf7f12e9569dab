//! Writing ARPA text.

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
};

use mynah_io::{Error, Sorter, TextWriter};
use mynah_vocab::{
    OnProgress, Progress, WordId, Words, escape,
    workers::{one_per_thread, share, share_in_order},
};
use rayon::prelude::*;

use super::classes;
use crate::{
    Model, Options,
    error::HASHED,
    listing::Batch,
    record::{Packing, Record},
    table::Weights,
};

/// Starts an ARPA file at `path`, if its name asks for one.
pub(crate) fn create_if_named(path: &Path) -> Result<Option<TextWriter>, Error> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let is_arpa = name.ends_with(".arpa") || name.ends_with(".arpa.gz");
    let is_start = |line: &str| ["\\data\\", classes::HEADING].contains(&line.trim());
    let create = || TextWriter::create(path, "an ARPA file", is_start);
    is_arpa.then(create).transpose()
}

/// What an n-gram takes while it is sorted and spelled.
const LINE_BYTES: usize = 96;
/// The n-grams that are sampled for each partition, to make them equally large.
const SAMPLES: usize = 16;

impl Model {
    /// Writes every n-gram as ARPA text, with as many digits as reading it back exactly takes.
    /// Each order is sorted by the bytes of its words. A class model lists its words as comments.
    ///
    /// # Errors
    /// If writing or spilling fails, or the model is a KenLM binary that keeps only hashes.
    pub fn write_arpa(
        &self,
        mut out: impl Write + Send,
        progress: OnProgress<'_>,
    ) -> io::Result<()> {
        let written = self.export(&mut out, "".as_ref(), Options::default().memory, progress);
        written.map_err(|error| match error {
            Error::Io { path, error } if path.as_os_str().is_empty() => error,
            error => io::Error::other(error),
        })
    }

    /// Errors call the stream `name`. Sorting spills past `memory`.
    pub(crate) fn export(
        &self,
        mut out: &mut (dyn Write + Send),
        name: &Path,
        memory: usize,
        progress: OnProgress<'_>,
    ) -> Result<(), Error> {
        if self.is_hashed() {
            return Err(Error::at(name)(io::Error::other(format!("the model {HASHED}"))));
        }
        if let Some(members) = &self.members {
            classes::write(members, &self.vocabulary, &mut out).map_err(Error::at(name))?;
        }
        let ids = 0..self.vocabulary.len();
        let mut sorted: Vec<_> =
            ids.map(|id| (escape(self.vocabulary.word(WordId::new(id as u32))), id)).collect();
        sorted.par_sort_unstable();
        let mut ranks = vec![WordId::UNKNOWN; sorted.len()];
        sorted.iter().zip(0..).for_each(|((_, id), rank)| ranks[*id] = WordId::new(rank));
        let spellings = sorted.into_iter().map(|(spelling, _)| spelling).collect();
        let export = Export { model: self, ranks, spellings, memory };

        let mut write = |text: &[u8]| out.write_all(text).map_err(Error::at(name));
        write(b"\\data\\\n")?;
        for (count, order) in self.counts.iter().zip(1..) {
            write(format!("ngram {order}={count}\n").as_bytes())?;
        }
        let (total, mut done) = (self.counts.iter().fold(0, |sum, &n| n.saturating_add(sum)), 0);
        for order in 1..=self.counts.len() {
            write(format!("\n\\{order}-grams:\n").as_bytes())?;
            let mut write_lines = |text: &[u8], lines: usize| {
                done += lines as u64;
                progress(Progress::Advance { stage: "writing n-grams", done, total });
                write(text)
            };
            // The last word is the one more of a record, and the weights take one more limb.
            let packing = Packing::new(order - 1, export.ranks.len());
            match packing.limbs() {
                1 => export.section::<2>(packing, &mut write_lines)?,
                2 => export.section::<3>(packing, &mut write_lines)?,
                _ => export.section::<5>(packing, &mut write_lines)?,
            }
        }
        write(b"\n\\end\\\n")?;
        out.flush().map_err(Error::at(name))
    }
}

/// Takes some lines, and their number.
type Lines<'a> = &'a mut (dyn FnMut(&[u8], usize) -> Result<(), Error> + Send);

struct Export<'a> {
    model: &'a Model,
    /// By id, the place of its spelling in the order of bytes.
    ranks: Vec<WordId>,
    /// By rank.
    spellings: Words,
    memory: usize,
}

impl Export<'_> {
    /// A sample sort, whose partitions are spelled on every core and written in turn.
    fn section<const N: usize>(&self, packing: Packing, write: Lines<'_>) -> Result<(), Error> {
        let pieces = || self.model.pieces(packing.order + 1);
        let lines =
            (self.memory / 4 / rayon::current_num_threads() / LINE_BYTES).clamp(1 << 12, 1 << 16);
        let (mut sample, mut batch) = (Vec::new(), Batch::default());
        // The order of a hash table is as good as random.
        for at in pieces().flatten().step_by(lines / SAMPLES) {
            sample.extend(self.records::<N>(&packing, at..at + 1, &mut batch));
        }
        sample.sort_unstable();
        let bounds: Vec<_> = sample.into_iter().step_by(SAMPLES).skip(1).collect();

        let sorter = Sorter::new(bounds.len() + 1, self.memory / 2);
        let mut workers = one_per_thread(|| (Batch::default(), sorter.input()));
        share(&mut workers, pieces(), |(batch, input), piece| {
            for record in self.records::<N>(&packing, piece, batch) {
                input.push(bounds.partition_point(|&bound| bound < record), record);
            }
            Ok::<_, Error>(())
        })?;
        workers.into_iter().try_for_each(|(_, input)| input.finish())?;
        let sorted = sorter.finish();
        share_in_order(
            &mut one_per_thread(<(Vec<Record<N>>, Vec<u8>)>::default),
            0..=bounds.len(),
            |(records, text), partition| {
                sorted.take(partition, records).map(|()| self.spell(&packing, records, text))
            },
            |(records, text)| write(text, records.len()),
        )
    }

    /// The n-grams of a piece, by the ranks of their words.
    fn records<const N: usize>(
        &self,
        packing: &Packing,
        piece: Range<usize>,
        batch: &mut Batch,
    ) -> impl Iterator<Item = Record<N>> {
        self.model.list(packing.order + 1, piece, batch);
        for word in &mut batch.words {
            // A damaged file can hold any id.
            *word = *self.ranks.get(word.index()).unwrap_or(&self.ranks[0]);
        }
        batch.iter(packing.order + 1).map(|(words, weights)| {
            let mut record: Record<N> = packing.pack(words[packing.order], words);
            record.0[N - 1] = bytemuck::cast(weights);
            record
        })
    }

    /// Sets `text` to the lines of `records`.
    fn spell<const N: usize>(&self, packing: &Packing, records: &[Record<N>], text: &mut Vec<u8>) {
        text.clear();
        for record in records {
            let weights: Weights = bytemuck::cast(record.0[N - 1]);
            push_number(weights.log10, text);
            for at in 0..=packing.order {
                text.push(if at == 0 { b'\t' } else { b' ' });
                text.extend_from_slice(self.spellings[packing.word(record, at).index()].as_bytes());
            }
            if packing.order + 1 < self.model.counts.len() {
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
