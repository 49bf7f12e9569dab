//! Files that appear whole or not at all.

use std::{
    fmt, fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use flate2::{Compression, write::GzEncoder};

use crate::{Error, TextOptions, TextReader};

/// Starts a file that replaces `path` on `commit`. An existing file must be empty or satisfy
/// `is_replaceable`; `what` names what does.
pub(crate) fn replace(
    path: &Path,
    what: &str,
    is_replaceable: impl FnOnce() -> bool,
) -> Result<AtomicWriteFile, Error> {
    if let Ok(old) = fs::metadata(path)
        && !(old.is_file() && (old.len() == 0 || is_replaceable()))
    {
        return Err(Error::Occupied { path: path.to_owned(), expected: what.to_owned() });
    }
    // Write through a symbolic link, not over it.
    let real_path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    AtomicWriteFile::open(real_path).map_err(Error::at(path))
}

enum Sink {
    Plain(AtomicWriteFile),
    Gzip(Box<GzEncoder<AtomicWriteFile>>),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(file) => file.write(bytes),
        }
    }

    /// Nothing is visible before the commit, which flushes.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes a text file, gzipped if its name ends in `.gz`. Until [`commit`](Self::commit), the
/// path keeps what it had.
pub struct TextWriter {
    sink: BufWriter<Sink>,
    path: PathBuf,
}

impl TextWriter {
    /// Starts the file. An existing one is replaced only if `is_same_kind` accepts one of its
    /// first lines; `what` names that kind, as in "an ARPA file".
    pub fn create(
        path: impl AsRef<Path>,
        what: &str,
        is_same_kind: impl Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        const LINES_INSPECTED: usize = 100;
        let path = path.as_ref();
        let file = replace(path, what, || {
            let Ok(mut old) = TextReader::open(path, TextOptions::default()) else { return false };
            let next = || Some(is_same_kind(old.next_line().ok()??.text));
            std::iter::from_fn(next).take(LINES_INSPECTED).any(|is_same| is_same)
        })?;
        let sink = match path.extension().is_some_and(|extension| extension == "gz") {
            true => Sink::Gzip(Box::new(GzEncoder::new(file, Compression::new(2)))),
            false => Sink::Plain(file),
        };
        Ok(Self { sink: BufWriter::with_capacity(256 << 10, sink), path: path.to_owned() })
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_together([self])
    }

    /// Puts files that belong together in place, once every one of them is on the disk.
    pub fn commit_together(writers: impl IntoIterator<Item = Self>) -> Result<(), Error> {
        let finish = |Self { sink, path }| {
            let file = || {
                let file = match sink.into_inner()? {
                    Sink::Plain(file) => file,
                    Sink::Gzip(file) => file.finish()?,
                };
                file.sync_all().map(|()| file)
            };
            Ok((file().map_err(Error::at(&path))?, path))
        };
        let files = writers.into_iter().map(finish).collect::<Result<Vec<_>, Error>>()?;
        files.into_iter().try_for_each(|(file, path)| file.commit().map_err(Error::at(&path)))
    }
}

impl fmt::Debug for TextWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextWriter({})", self.path.display())
    }
}

impl Write for TextWriter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sink.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
