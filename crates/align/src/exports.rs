//! The text files that go with a run: scores, a lexical table and a dictionary.

use std::{io::Write, path::Path};

use mynah_io::{Error, TextWriter};

use crate::{Aligner, Alignment};

/// What each file is, its separator, and its numbers of fields and of decimals.
const KINDS: [(&str, char, usize, usize); 3] = [
    ("a file of scores", '\t', 1, 4),
    ("a lexical table", ' ', 3, 7),
    ("a dictionary", '\t', 3, 4),
];

/// Files that are started before the work, so that a wrong path is refused early.
#[derive(Debug)]
pub struct Exports<'a>(Vec<(usize, &'a Path, TextWriter)>);

impl<'a> Exports<'a> {
    /// Starts those that have a path, of the scores, the lexical table and the dictionary.
    ///
    /// # Errors
    /// A path that cannot be written, or that holds another kind of file.
    pub fn create(paths: [Option<&'a Path>; 3]) -> Result<Self, Error> {
        let create = |(kind, path): (usize, Option<&'a Path>)| {
            let (what, separator, fields, decimals) = KINDS[kind];
            let is_same_kind = |line: &str| {
                let last = line.rsplit(separator).next().filter(|last| last.parse::<f32>().is_ok());
                let fraction = last.and_then(|number| number.split_once('.')).map(|it| it.1.len());
                line.split(separator).count() == fields && fraction == Some(decimals)
            };
            path.map(|path| Ok((kind, path, TextWriter::create(path, what, is_same_kind)?)))
        };
        paths.into_iter().enumerate().filter_map(create).collect::<Result<_, _>>().map(Self)
    }

    /// Writes them, and fails only if the disk does. They appear on [`commit`](Self::commit).
    pub fn write(&mut self, aligner: &Aligner, pairs: &[Alignment]) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|(kind, path, out)| {
            let written = match kind {
                0 => pairs.iter().try_for_each(|pair| writeln!(out, "{:.4}", pair.score)),
                1 => aligner.write_lexical_table(out),
                _ => aligner.write_dictionary(out),
            };
            written.map_err(Error::at(path))
        })
    }

    /// Puts them all in place.
    pub fn commit(self) -> Result<(), Error> {
        TextWriter::commit_together(self.0.into_iter().map(|file| file.2))
    }
}
