//! The model file: named, checksummed arrays that are used in place.
//!
//! A file is a [`Header`], the sections, each aligned to a cache line, and a table with one
//! [`Section`] for each. Numbers are little-endian.

mod read;
mod record;
mod write;

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Error, MAGIC};
pub use read::ModelFile;
pub use write::ModelWriter;

const _: () = assert!(cfg!(target_endian = "little"), "model files are mapped as little-endian");

const ALIGNMENT: u64 = 64;
const HUGE_PAGE: usize = 2 << 20;

/// What a model file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelKind {
    /// At most 24 bytes, such as `language-model`.
    pub name: &'static str,
    /// The format version that this release writes, and the latest that it reads.
    pub version: u32,
}

/// A model that lives in a model file.
pub trait Stored: Sized {
    /// The kind of its files.
    const KIND: ModelKind;

    /// Views the sections of a file whose kind and version were checked.
    fn read(file: &ModelFile) -> Result<Self, Error>;

    /// Writes its sections.
    fn write(&self, file: &mut ModelWriter) -> Result<(), Error>;

    /// Maps a model file, and compares all of it with its checksums, at the speed of memory.
    fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        ModelFile::open(path)?.load()
    }

    /// Maps a model file in the same short time whatever its size. If it is damaged, its answers
    /// can be wrong; see [`ModelFile::open_unverified`].
    fn open_unverified(path: impl AsRef<Path>) -> Result<Self, Error> {
        ModelFile::open_unverified(path)?.load()
    }

    /// Opens the bytes of a model file, such as those of `include_bytes!`.
    fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ModelFile::from_bytes(bytes)?.load()
    }

    /// Saves the model. The path must be new or hold a model of the same kind, which stays
    /// intact until the new one is complete.
    #[cfg(feature = "model")]
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut file = ModelWriter::create(path, Self::KIND)?;
        self.write(&mut file)?;
        file.finish()
    }

    /// Refuses before the work a path that [`save`](Self::save) would refuse after it.
    #[cfg(feature = "model")]
    fn check_destination(path: impl AsRef<Path>) -> Result<(), Error> {
        ModelWriter::create(path, Self::KIND).map(drop)
    }
}

/// Model files with the settings that say how they belong together, such as a translation system.
/// Each crate reads its own part of the settings.
pub trait ModelFolder {
    /// The part of the settings that `T` has fields for.
    fn settings<T: serde::de::DeserializeOwned>(&self) -> Result<T, Error>;

    /// The model in a file that the settings name.
    fn load<T: Stored>(&self, file: &str) -> Result<T, Error>;

    /// The error for settings that are wrong in the way that `message` says.
    fn error(&self, message: impl Into<String>) -> Error;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    kind: [u8; 24],
    version: u32,
    section_count: u32,
    table_offset: u64,
    file_len: u64,
    /// Of the fields above and the table, and so, through the table, of everything.
    checksum: u64,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Section {
    name: [u8; 40],
    offset: u64,
    len: u64,
    checksum: u64,
}

const _: () = assert!(size_of::<Header>() == 64 && size_of::<Section>() == 64);

impl Header {
    fn expected_checksum(&self, table: &[Section]) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(bytemuck::bytes_of(&Self { checksum: 0, ..*self }));
        hasher.update(bytemuck::cast_slice(table));
        hasher.digest()
    }
}

fn padded<const N: usize>(name: &str) -> [u8; N] {
    let mut bytes = [0; N];
    bytes[..name.len()].copy_from_slice(name.as_bytes());
    bytes
}

fn unpadded(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_end_matches('\0').to_owned()
}
