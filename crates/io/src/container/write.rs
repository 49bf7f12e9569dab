//! Writing a model file, a section at a time.

use std::{
    fmt,
    io::{BufWriter, Seek, Write},
    path::PathBuf,
};

use bytemuck::Pod;
use mynah_vocab::Vocabulary;
use xxhash_rust::xxh3::Xxh3Default;

use super::{ALIGNMENT, HUGE_PAGE, Header, MAGIC, ModelKind, Section, padded};
use crate::Error;

/// Where a model is written. Models thus compile without the code that replaces files.
trait Destination: Write + Seek + Send + Sync {
    fn commit(self: Box<Self>) -> Result<(), Error>;
}

#[cfg(feature = "model")]
impl Destination for crate::output::Replacement {
    fn commit(self: Box<Self>) -> Result<(), Error> {
        Self::commit(vec![*self])
    }
}

/// A temporary file, which need not reach the disk.
#[cfg(feature = "sort")]
impl Destination for std::fs::File {
    fn commit(self: Box<Self>) -> Result<(), Error> {
        Ok(())
    }
}

/// Writes a model file. Until [`finish`](Self::finish), the path keeps what it had. The file
/// is read-only, so that nobody overwrites it while it is mapped.
///
/// Section names have at most 40 bytes.
pub struct ModelWriter {
    file: BufWriter<Box<dyn Destination>>,
    pub(super) path: PathBuf,
    kind: ModelKind,
    sections: Vec<Section>,
    hasher: Xxh3Default,
    position: u64,
}

impl fmt::Debug for ModelWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelWriter({}, after {} bytes)", self.path.display(), self.position)
    }
}

impl ModelWriter {
    /// Starts a file. The path must be new or hold a model of the same kind.
    #[cfg(feature = "model")]
    pub fn create(path: impl AsRef<std::path::Path>, kind: ModelKind) -> Result<Self, Error> {
        use {super::read::start_of, crate::output::Replacement};
        let path = path.as_ref();
        let file =
            Replacement::create(path, &format!("a mynah model of kind `{}`", kind.name), || {
                start_of(path)
                    .is_some_and(|old| old.magic == MAGIC && old.kind == padded(kind.name))
            })?;
        Self::start(Box::new(file.read_only()), path, kind)
    }

    /// Maps the model that `write` writes and finishes, from a file in `folder` that has no name.
    /// So nothing stays of it, however the process ends.
    #[cfg(feature = "sort")]
    pub fn temporary(
        folder: impl AsRef<std::path::Path>,
        kind: ModelKind,
        write: impl FnOnce(Self) -> Result<(), Error>,
    ) -> Result<super::ModelFile, Error> {
        // The parent of a bare name is empty.
        let folder = &folder.as_ref().join(".");
        let file = tempfile::tempfile_in(folder).map_err(Error::at(folder))?;
        write(Self::start(Box::new(file.try_clone().map_err(Error::at(folder))?), folder, kind)?)?;
        super::ModelFile::map(folder, &file)
    }

    #[cfg(feature = "model")]
    fn start(
        file: Box<dyn Destination>,
        path: &std::path::Path,
        kind: ModelKind,
    ) -> Result<Self, Error> {
        let mut writer = Self {
            file: BufWriter::with_capacity(HUGE_PAGE, file),
            path: path.to_owned(),
            kind,
            sections: Vec::new(),
            hasher: Xxh3Default::new(),
            position: 0,
        };
        writer.put(&[0; size_of::<Header>()])?;
        Ok(writer)
    }

    /// Writes a whole section.
    pub fn array<T: Pod>(&mut self, name: &str, items: &[T]) -> Result<(), Error> {
        self.begin(name)?;
        self.append(items)
    }

    /// Writes a section of one value.
    pub fn value<T: Pod>(&mut self, name: &str, value: T) -> Result<(), Error> {
        self.array(name, &[value])
    }

    /// Writes a vocabulary.
    pub fn vocabulary(&mut self, name: &str, vocabulary: &Vocabulary) -> Result<(), Error> {
        let parts = vocabulary.parts();
        self.array(&format!("{name}.text"), &parts.text)?;
        self.array(&format!("{name}.bounds"), &parts.bounds)?;
        self.array(&format!("{name}.slots"), &parts.slots)
    }

    /// Starts a section that [`append`](Self::append) fills piece by piece.
    pub fn begin(&mut self, name: &str) -> Result<(), Error> {
        self.end_section()?;
        self.sections.push(Section {
            name: padded(name),
            offset: self.position,
            len: 0,
            checksum: 0,
        });
        Ok(())
    }

    /// Adds to the section that was begun last.
    pub fn append<T: Pod>(&mut self, items: &[T]) -> Result<(), Error> {
        // In pieces, so that the write finds in the cache what the checksum has just read.
        for piece in bytemuck::cast_slice::<T, u8>(items).chunks(HUGE_PAGE) {
            self.hasher.update(piece);
            self.put(piece)?;
        }
        Ok(())
    }

    /// Puts the finished file in place.
    pub fn finish(mut self) -> Result<(), Error> {
        self.end_section()?;
        let table: &[u8] = bytemuck::cast_slice(&self.sections);
        let mut header = Header {
            magic: MAGIC,
            kind: padded(self.kind.name),
            version: self.kind.version,
            section_count: self.sections.len() as u32,
            table_offset: self.position,
            file_len: self.position + table.len() as u64,
            checksum: 0,
        };
        header.checksum = header.expected_checksum(&self.sections);
        let complete = || {
            self.file.write_all(table)?;
            let mut new = self.file.into_inner().map_err(std::io::IntoInnerError::into_error)?;
            new.rewind()?;
            new.write_all(bytemuck::bytes_of(&header)).map(|()| new)
        };
        complete().map_err(Error::at(&self.path))?.commit()
    }

    fn end_section(&mut self) -> Result<(), Error> {
        if let Some(section) = self.sections.last_mut() {
            section.len = self.position - section.offset;
            section.checksum = self.hasher.digest();
        }
        self.hasher.reset();
        let padding = self.position.next_multiple_of(ALIGNMENT) - self.position;
        self.put(&[0; ALIGNMENT as usize][..padding as usize])
    }

    /// Fills the buffer to the brim: the system caches, and later maps, a whole and aligned write
    /// as one huge page.
    fn put(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let room = HUGE_PAGE - self.position as usize % HUGE_PAGE;
        self.position += bytes.len() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min(room));
        let written = self.file.write_all(first).and_then(|()| self.file.write_all(rest));
        written.map_err(Error::at(&self.path))
    }
}
