//! A movable folder of model files with one readable manifest.
//!
//! Model files are named after their checksum, and the manifest is replaced last, in one step. So
//! the folder always holds a whole model, the old or the new, whenever a writer is killed.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::ErrorKind,
    marker::PhantomData,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, ModelFault, ModelFile, OutputFolder, Stored, Temporary, TextOptions, TextReader,
    output::Replacement, temporary::undisturbed,
};

const EXTENSION: &str = ".mynah";
const LOCK_FILE: &str = ".mynah-lock";

/// The settings of a folder, stored as TOML.
pub trait Manifest: Serialize + DeserializeOwned {
    /// The manifest's name within the folder.
    const FILE_NAME: &'static str;
    /// The format version that this release writes, and the latest that it reads.
    const VERSION: u32;

    /// The model files that it refers to.
    fn files(&self) -> Vec<&str>;
}

/// An open folder. Its files are mapped, so it stays whole when the folder is replaced.
#[derive(Clone, Debug)]
pub struct Folder<M> {
    path: PathBuf,
    manifest: M,
    files: BTreeMap<String, ModelFile>,
}

impl<M: Manifest> Folder<M> {
    /// Reads the manifest, maps its files, and [verifies](Self::verify) them.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = Self::open_unverified(path)?;
        folder.verify().map(|()| folder)
    }

    /// Opens it in the same short time whatever its size. A damaged model then gives wrong answers,
    /// so call [`verify`](Self::verify) on a clone in another thread, beside the work.
    pub fn open_unverified(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut text = read_manifest::<M>(path)?;
        loop {
            let error = match Self::with_manifest(path, parse_manifest(path, &text)?) {
                Ok(folder) => return Ok(folder),
                Err(error) => error,
            };
            // A writer may have replaced the folder between the manifest and its files.
            if std::mem::replace(&mut text, read_manifest::<M>(path)?) == text {
                return Err(error);
            }
        }
    }

    fn with_manifest(path: &Path, manifest: M) -> Result<Self, Error> {
        let open = |name: &str| Ok((name.to_owned(), ModelFile::open_unverified(path.join(name))?));
        let files = manifest.files().into_iter().map(open).collect::<Result<_, Error>>()?;
        Ok(Self { path: path.to_owned(), manifest, files })
    }

    /// Where it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its settings.
    pub fn manifest(&self) -> &M {
        &self.manifest
    }

    /// The model in one of the manifest's files.
    pub fn load<T: Stored>(&self, file: &str) -> Result<T, Error> {
        self.files.get(file).ok_or_else(|| self.error(format!("does not list `{file}`")))?.load()
    }

    /// The same open files under another manifest, for a folder that holds a model of another kind.
    pub fn view<N: Manifest>(&self, manifest: N) -> Folder<N> {
        Folder { path: self.path.clone(), manifest, files: self.files.clone() }
    }

    /// Reads every file and compares it with its checksums.
    pub fn verify(&self) -> Result<(), Error> {
        ModelFile::verify_all(self.files.values())
    }

    /// The error for a manifest that is wrong in the way that `message` says.
    pub fn error(&self, message: impl Into<String>) -> Error {
        manifest_error::<M>(&self.path, ModelFault::Manifest(message.into()))
    }
}

fn manifest_error<M: Manifest>(folder: &Path, fault: ModelFault) -> Error {
    Error::Model { path: folder.join(M::FILE_NAME), fault }
}

fn read_manifest<M: Manifest>(folder: &Path) -> Result<String, Error> {
    match TextReader::open(folder.join(M::FILE_NAME), TextOptions::default()) {
        Err(Error::Io { error, .. })
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
        {
            let wanted = M::FILE_NAME;
            let other = names_in(folder).filter(|name| name.ends_with(".toml")).min();
            let message = match other.filter(|_| names_in(folder).any(|name| is_own(&name))) {
                Some(other) => format!("another kind of model, with {other} and not {wanted}"),
                None if folder.is_dir() => format!("no {wanted} in it"),
                None if folder.exists() => "a file".into(),
                None => "not found".into(),
            };
            let message = format!("{message}; name a folder where training has written {wanted}");
            Err(Error::Model { path: folder.to_owned(), fault: ModelFault::Manifest(message) })
        }
        reader => Ok(reader?.read_lines()?.join("\n")),
    }
}

fn parse_manifest<M: Manifest>(folder: &Path, text: &str) -> Result<M, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: toml::Spanned<u32>,
    }
    let invalid = |error: toml::de::Error| {
        manifest_error::<M>(folder, ModelFault::Manifest(error.to_string()))
    };
    let version = toml::from_str::<Versioned>(text).map_err(invalid)?.format;
    if *version.get_ref() > M::VERSION {
        let fault = ModelFault::Newer { found: version.into_inner(), supported: M::VERSION };
        return Err(manifest_error::<M>(folder, fault));
    }
    // The manifest's type does not know the version's line. Blanking it keeps the line numbers.
    let line_start = text[..version.span().start].rfind('\n').map_or(0, |end| end + 1);
    toml::from_str(&[&text[..line_start], &text[version.span().end..]].concat()).map_err(invalid)
}

/// Writes or replaces a folder. Dropping it without [`commit`](Self::commit) leaves the folder as
/// it was.
#[derive(Debug)]
pub struct FolderWriter<M: Manifest> {
    path: PathBuf,
    // These three are dropped in this order.
    _sweep: Temporary<Sweep>,
    _folder: OutputFolder,
    lock: File,
    manifest: PhantomData<M>,
}

impl<M: Manifest> FolderWriter<M> {
    /// Claims a folder that is new, empty, or of the same kind.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let is_same_kind =
            || read_manifest::<M>(path).is_ok_and(|text| parse_manifest::<M>(path, &text).is_ok());
        let is_unused =
            || path.is_dir() && names_in(path).all(|name| is_own(&name) || name == LOCK_FILE);
        if path.exists() && !is_same_kind() && !is_unused() {
            let expected = format!("a folder with a valid {}", M::FILE_NAME);
            return Err(Error::Occupied { path: path.to_owned(), expected });
        }
        let (_folder, lock) = (OutputFolder::create(path)?, lock_folder(path)?);
        // What a killed writer left may be what fills the disk.
        sweep::<M>(path);
        let _sweep = Temporary::new(|| Ok::<_, Error>(Sweep(path.to_owned(), sweep::<M>)))?;
        Ok(Self { path: path.to_owned(), _sweep, _folder, lock, manifest: PhantomData })
    }

    /// Where it writes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stores a model, and returns its file's name for the manifest, which starts with `stem`.
    pub fn add(&self, stem: &str, model: &impl Stored) -> Result<String, Error> {
        model.save(self.staging_path(stem))?;
        self.adopt(stem)
    }

    /// Where to write a model file that [`adopt`](Self::adopt) then takes into the folder.
    pub fn staging_path(&self, stem: &str) -> PathBuf {
        self.path.join(file_name(stem, 0))
    }

    /// Takes in the file at [`staging_path`](Self::staging_path), and returns its name.
    pub fn adopt(&self, stem: &str) -> Result<String, Error> {
        let staged = self.staging_path(stem);
        let name = file_name(stem, ModelFile::open_unverified(&staged)?.checksum());
        undisturbed(|| fs::rename(&staged, self.path.join(&name))).map_err(Error::at(&staged))?;
        Ok(name)
    }

    /// Brings in the files of another folder, under the same names. Those that the committed
    /// manifest does not use go again.
    pub fn copy_from(&self, other: &Folder<M>) -> Result<(), Error> {
        for (name, file) in &other.files {
            let path = self.path.join(name);
            let is_here = || {
                ModelFile::open_unverified(&path)
                    .is_ok_and(|here| here.checksum() == file.checksum() && here.verify().is_ok())
            };
            // Model files never change in place, so two folders can share one.
            let is_linked =
                || undisturbed(|| fs::hard_link(file.path(), &path)).is_ok() && is_here();
            if !is_here() && !is_linked() {
                let copy = Replacement::create(&path, "a copy of this model", || is_own(name))?;
                copy.read_only().commit_bytes(file.bytes())?;
            }
        }
        Ok(())
    }

    /// The folder as it would be with this manifest, for checking or tuning it before the commit.
    pub fn preview(&self, manifest: M) -> Result<Folder<M>, Error> {
        let folder = Folder::with_manifest(&self.path, manifest)?;
        folder.verify().map(|()| folder)
    }

    /// Makes `manifest` and its files the folder's content.
    pub fn commit(self, manifest: &M) -> Result<(), Error> {
        let settings = toml::to_string(manifest).map_err(|error| {
            manifest_error::<M>(&self.path, ModelFault::Manifest(error.to_string()))
        })?;
        // Staging it under one of our names lets the next writer clear up after a kill.
        let (staged, path) = (self.staging_path("manifest"), self.path.join(M::FILE_NAME));
        Replacement::create(&staged, "a manifest", || true)?
            .commit_bytes(format!("format = {}\n\n{settings}", M::VERSION).as_bytes())?;
        undisturbed(|| fs::rename(&staged, &path)).map_err(Error::at(&path))?;
        // The new manifest should be on the disk before the old one's files go. Not every file
        // system can do that for a folder.
        let _ = self.lock.sync_all();
        Ok(())
    }
}

/// Sweeps a folder when it is dropped.
struct Sweep(PathBuf, fn(&Path));

impl Drop for Sweep {
    fn drop(&mut self) {
        self.1(&self.0);
    }
}

/// Removes the files that the manifest, old or new, does not use: also those of a killed writer.
fn sweep<M: Manifest>(folder: &Path) {
    let manifest = read_manifest::<M>(folder).and_then(|text| parse_manifest::<M>(folder, &text));
    if manifest.is_err() && folder.join(M::FILE_NAME).exists() {
        return;
    }
    let used = manifest.as_ref().map(M::files).unwrap_or_default();
    // What cannot be removed now, the next writer removes.
    for name in names_in(folder).filter(|name| is_own(name) && !used.contains(&&**name)) {
        let _ = fs::remove_file(folder.join(name));
    }
}

/// Keeps other writers out of a folder until the file is closed.
pub(crate) fn lock_folder(path: &Path) -> Result<File, Error> {
    let lock = if cfg!(unix) { File::open(path) } else { File::create(path.join(LOCK_FILE)) };
    let lock = lock.map_err(Error::at(path))?;
    // A file system without locks is still usable by one writer.
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        return Err(Error::Busy { path: path.to_owned() });
    }
    Ok(lock)
}

fn file_name(stem: &str, checksum: u64) -> String {
    format!("{stem}-{checksum:016x}{EXTENSION}")
}

/// Whether a writer made this name. Users' own files in the folder are never touched.
fn is_own(name: &str) -> bool {
    // On its way to `name`, a file is `.name.XXXXXX` for a moment.
    let passing = name.strip_prefix('.').and_then(|name| name.rsplit_once('.'));
    let name = passing.map_or(name, |(name, _)| name);
    let checksum = name.strip_suffix(EXTENSION).and_then(|name| name.rsplit_once('-'));
    checksum
        .is_some_and(|(_, digits)| digits.len() == 16 && u64::from_str_radix(digits, 16).is_ok())
}

pub(crate) fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}
