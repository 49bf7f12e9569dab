//! Opening and checking a model file.

use std::{
    fs::{self, File},
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use mynah_vocab::{Shared, Vocabulary, VocabularyParts};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Header, MAGIC, Section, Stored, padded, unpadded};
use crate::{Error, ModelFault};

/// Even unverified opening checks sections, smallest first, up to this many bytes: under a
/// millisecond's worth.
const VERIFIED_ON_OPENING: u64 = 8 << 20;
const CHECKED_AT_ONCE: usize = 16 << 20;

/// A mapped model file. It may have been [opened unverified](Self::open_unverified), so readers
/// must treat the content of an array as untrusted: wrong answers are acceptable there, panics and
/// endless loops are not.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    map: Arc<Mmap>,
    /// Whether the map is of a file, and not a copy of bytes.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    is_file: bool,
    header: Header,
    /// Smallest first.
    sections: Vec<Section>,
}

impl ModelFile {
    /// Whether `path` is a regular file that starts like a model file. A pipe is left unread.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        start_of(path.as_ref()).is_some_and(|header| header.magic == MAGIC)
    }

    /// Maps the file at `path`, and [verifies](Self::verify) it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = Self::open_unverified(path)?;
        file.verify().map(|()| file)
    }

    /// Maps the file at `path`, and checks only its structure and its smallest sections. Call
    /// [`verify`](Self::verify) on a clone in another thread to check the rest beside the work.
    pub fn open_unverified(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !fs::metadata(path).map_err(Error::at(path))?.is_file() {
            return Err(Error::Model { path: path.to_owned(), fault: ModelFault::Foreign });
        }
        Self::map(path, &File::open(path).map_err(Error::at(path))?)
    }

    pub(super) fn map(path: &Path, file: &File) -> Result<Self, Error> {
        // SAFETY: the mapping is read-only, and model files are replaced by renaming, never
        // changed in place, so its bytes stay the same for as long as it lives.
        Self::over(path, unsafe { Mmap::map(file) }.map_err(Error::at(path))?, true)
    }

    /// Copies a model file's bytes, which need no alignment, and [verifies](Self::verify) them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let name = Path::new("the model's bytes");
        let mut map = MmapMut::map_anon(bytes.len()).map_err(Error::at(name))?;
        map.copy_from_slice(bytes);
        let file = Self::over(name, map.make_read_only().map_err(Error::at(name))?, false)?;
        file.verify().map(|()| file)
    }

    fn over(path: &Path, map: Mmap, is_file: bool) -> Result<Self, Error> {
        let fault = |fault| Error::Model { path: path.to_owned(), fault };
        let (header, mut sections) = read_layout(&map).map_err(fault)?;
        sections.sort_by_key(|section| section.len);
        let file = Self { path: path.to_owned(), map: Arc::new(map), is_file, header, sections };
        let mut bytes = 0_u64;
        let is_early = |section: &&Section| {
            bytes = bytes.saturating_add(section.len);
            bytes <= VERIFIED_ON_OPENING
        };
        file.sections.iter().take_while(is_early).try_for_each(|section| file.check(section))?;
        Ok(file)
    }

    /// The model in the file, if it is of this kind and not from a later release.
    pub fn load<T: Stored>(&self) -> Result<T, Error> {
        if self.header.kind != padded(T::KIND.name) {
            return Err(
                self.fault(ModelFault::WrongKind { found: self.kind(), expected: T::KIND.name })
            );
        }
        if self.version() > T::KIND.version {
            return Err(
                self.fault(ModelFault::Newer { found: self.version(), supported: T::KIND.version })
            );
        }
        T::read(self)
    }

    /// Reads the whole file and compares it with its checksums.
    pub fn verify(&self) -> Result<(), Error> {
        Self::verify_all([self])
    }

    /// Verifies files on every thread, and names the same fault on any number of them.
    pub(crate) fn verify_all<'a>(files: impl IntoIterator<Item = &'a Self>) -> Result<(), Error> {
        let mut sections = Vec::new();
        for file in files {
            // The first read from the disk decides the size of the pages in the cache.
            file.prefer_huge_pages();
            sections.extend(file.sections.iter().map(|section| (file, section)));
        }
        // A checksum cannot be shared out, so the longest starts first.
        sections.sort_by_key(|(_, section)| std::cmp::Reverse(section.len));
        let sections = sections.into_par_iter().with_max_len(1);
        sections.find_map_first(|(file, section)| file.check(section).err()).map_or(Ok(()), Err)
    }

    /// Asks the system to map it in huge pages, which suits a model that is read all over.
    pub fn prefer_huge_pages(&self) {
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = self.map.advise(memmap2::Advice::HugePage);
    }

    /// Where it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name of its kind.
    pub fn kind(&self) -> String {
        unpadded(&self.header.kind)
    }

    /// Its format version.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// The checksum of its whole content, as recorded when it was written.
    pub fn checksum(&self) -> u64 {
        self.header.checksum
    }

    /// All its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Whether it has this section.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A section as an array, in place.
    pub fn array<T: Pod>(&self, name: &str) -> Result<Shared<T>, Error> {
        let array = self.find(name).and_then(|range| Shared::from_bytes(self.map.clone(), range));
        array.ok_or_else(|| self.damaged(format!("section `{name}` is missing or malformed")))
    }

    /// A section that holds exactly one value.
    pub fn value<T: Pod>(&self, name: &str) -> Result<T, Error> {
        match *self.array(name)? {
            [value] => Ok(value),
            _ => Err(self.damaged(format!("section `{name}` is not one value"))),
        }
    }

    /// A vocabulary, in place.
    pub fn vocabulary(&self, name: &str) -> Result<Vocabulary, Error> {
        let parts = VocabularyParts {
            text: self.array(&format!("{name}.text"))?,
            bounds: self.array(&format!("{name}.bounds"))?,
            slots: self.array(&format!("{name}.slots"))?,
        };
        Vocabulary::from_parts(parts)
            .ok_or_else(|| self.damaged(format!("vocabulary `{name}` is malformed")))
    }

    /// The error for content that is inconsistent in the way that `detail` says.
    pub fn damaged(&self, detail: impl Into<String>) -> Error {
        self.fault(ModelFault::Damaged(detail.into()))
    }

    fn fault(&self, fault: ModelFault) -> Error {
        Error::Model { path: self.path.clone(), fault }
    }

    fn find(&self, name: &str) -> Option<Range<usize>> {
        self.sections.iter().find(|section| unpadded(&section.name) == name).map(range_of)
    }

    /// Reads bytes once. A long run of a file's pages is mapped in one call, which is sooner than by
    /// faults, and unmapped again, so that the process holds only the pages that its work needs.
    fn visit(&self, range: Range<usize>, read: impl FnOnce(&[u8])) {
        #[cfg(target_os = "linux")]
        if self.is_file && range.len() >= super::HUGE_PAGE {
            let (start, len) = (range.start, range.len());
            let _ = self.map.advise_range(memmap2::Advice::PopulateRead, start, len);
            read(&self.map[range]);
            // SAFETY: these pages are those of a file that never changes, so whoever reads them next
            // finds the same bytes.
            let _ = unsafe {
                self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, len)
            };
            return;
        }
        read(&self.map[range]);
    }

    fn check(&self, section: &Section) -> Result<(), Error> {
        let (mut hasher, range) = (Xxh3Default::new(), range_of(section));
        for start in range.clone().step_by(CHECKED_AT_ONCE) {
            self.visit(start..range.end.min(start + CHECKED_AT_ONCE), |bytes| hasher.update(bytes));
        }
        match hasher.digest() == section.checksum {
            true => Ok(()),
            false => Err(self.damaged(format!("wrong checksum in `{}`", unpadded(&section.name)))),
        }
    }
}

/// The first bytes of a regular file, as a header.
pub(super) fn start_of(path: &Path) -> Option<Header> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(size_of::<Header>() as u64).read_to_end(&mut bytes).ok()?;
    bytes.resize(size_of::<Header>(), 0);
    Some(bytemuck::pod_read_unaligned(&bytes))
}

fn range_of(section: &Section) -> Range<usize> {
    section.offset as usize..(section.offset + section.len) as usize
}

fn read_layout(bytes: &[u8]) -> Result<(Header, Vec<Section>), ModelFault> {
    let damaged = || ModelFault::Damaged("its header and its table of sections disagree".into());
    let found = bytes.len() as u64;
    if !bytes.starts_with(&MAGIC) {
        return Err(ModelFault::Foreign);
    }
    let Some(header) = bytes.get(..size_of::<Header>()) else {
        return Err(ModelFault::Truncated { found, expected: size_of::<Header>() as u64 });
    };
    let header: Header = bytemuck::pod_read_unaligned(header);
    if found < header.file_len {
        return Err(ModelFault::Truncated { found, expected: header.file_len });
    }
    let table = bytes.get(header.table_offset as usize..).ok_or_else(damaged)?;
    let table: &[Section] = bytemuck::try_cast_slice(table).map_err(|_| damaged())?;
    let is_inside = |section: &Section| section.offset.saturating_add(section.len) <= found;
    if table.len() != header.section_count as usize
        || header.expected_checksum(table) != header.checksum
        || !table.iter().all(is_inside)
    {
        return Err(damaged());
    }
    Ok((header, table.to_vec()))
}
