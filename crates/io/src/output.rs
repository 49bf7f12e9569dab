//! Files that appear whole or not at all.

use std::{
    fmt,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use atomic_write_file::AtomicWriteFile;
use flate2::{Compression, write::GzEncoder};

use crate::{Error, Temporary, TextOptions, TextReader, temporary::undisturbed};

/// After this many bytes, a thread sends them to the disk, so that a commit has little to wait for.
const SYNC_BYTES: usize = 32 << 20;

/// A file that takes the place of another on `commit`, and is gone if dropped before.
pub(crate) struct Replacement {
    file: File,
    unfinished: Temporary<AtomicWriteFile>,
    path: PathBuf,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Replacement {
    /// An existing file must be empty or satisfy `is_replaceable`; `what` names what does.
    pub(crate) fn create(
        path: &Path,
        what: &str,
        is_replaceable: impl FnOnce() -> bool,
    ) -> Result<Self, Error> {
        if let Ok(old) = fs::metadata(path)
            && !(old.is_file() && (old.len() == 0 || is_replaceable()))
        {
            return Err(Error::Occupied { path: path.to_owned(), expected: what.to_owned() });
        }
        // Write through a symbolic link, not over it.
        let real_path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut file = None;
        let open = || AtomicWriteFile::open(real_path).inspect(|new| file = Some(new.try_clone()));
        let unfinished = Temporary::new(open).map_err(Error::at(path))?;
        let file = file.expect("it was opened").map_err(Error::at(path))?;
        Ok(Self { file, unfinished, path: path.to_owned(), unsynced: 0, syncing: None })
    }

    /// For a model: writing into a mapped file, as `cp` does, would kill whoever reads it.
    pub(crate) fn read_only(self) -> Self {
        // Windows guards a mapped file by itself, and some file systems have no permissions.
        if cfg!(unix)
            && let Ok(mut permissions) = self.file.metadata().map(|file| file.permissions())
        {
            permissions.set_readonly(true);
            let _ = self.file.set_permissions(permissions);
        }
        self
    }

    /// Puts a file with these bytes in place.
    #[cfg(feature = "folder")]
    pub(crate) fn commit_bytes(mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes).map_err(Error::at(&self.path))?;
        Self::commit(vec![self])
    }

    /// Puts the files in place, once every one of them is on the disk.
    pub(crate) fn commit(mut files: Vec<Self>) -> Result<(), Error> {
        for new in &mut files {
            new.wait_for_sync().and_then(|()| new.file.sync_all()).map_err(Error::at(&new.path))?;
        }
        let commit = |new: Self| new.unfinished.into_inner().commit().map_err(Error::at(&new.path));
        undisturbed(|| files.into_iter().try_for_each(commit))
    }

    /// The system reports a failed write to only one sync, so every one's result counts.
    fn wait_for_sync(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |thread| thread.join().expect("a sync does not panic"))
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= SYNC_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.wait_for_sync()?;
            let file = self.file.try_clone()?;
            // Without a thread, the commit does it all.
            self.syncing = thread::Builder::new().spawn(move || file.sync_data()).ok();
            self.unsynced = 0;
        }
        self.file.write(bytes).inspect(|written| self.unsynced += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Seek for Replacement {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

enum Sink {
    Plain(Replacement),
    Gzip(Box<GzEncoder<Replacement>>),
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
        let file = Replacement::create(path, what, || {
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
            let file = || match sink.into_inner()? {
                Sink::Plain(file) => Ok(file),
                Sink::Gzip(file) => file.finish(),
            };
            file().map_err(Error::at(&path))
        };
        Replacement::commit(writers.into_iter().map(finish).collect::<Result<_, _>>()?)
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
