//! Writing a folder.
//!
//! Model files are named after their checksum, and the manifest is replaced last, in one step. So
//! the folder always holds a whole model, the old or the new, whenever a writer is killed.

use std::{
    fs::{self, File, TryLockError},
    marker::PhantomData,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{EXTENSION, Folder, Manifest, SystemManifest};
use super::{file_names, is_own, merged, names_in, parse_manifest, read_manifest};
use crate::{Error, ModelFile, OutputFolder, Stored, Temporary};
use crate::{output::Replacement, temporary::undisturbed};

const LOCK_FILE: &str = ".mynah-lock";

/// Writes or changes a translation system.
pub type SystemWriter = FolderWriter<SystemManifest>;

/// Writes or replaces a folder. Dropping it without [`commit`](Self::commit) leaves the folder as
/// it was.
#[derive(Debug)]
pub struct FolderWriter<M: Manifest> {
    path: PathBuf,
    manifest: String,
    // These three are dropped in this order.
    _sweep: Temporary<Sweep>,
    _folder: OutputFolder,
    lock: File,
    kind: PhantomData<M>,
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
        let manifest = format!("format = {}", M::VERSION);
        Ok(Self { path: path.to_owned(), manifest, _sweep, _folder, lock, kind: PhantomData })
    }

    /// Where it writes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stores a model, and returns its file's name for the manifest, which starts with `stem`.
    pub fn add(&self, stem: &str, model: &impl Stored) -> Result<String, Error> {
        Ok(self.add_with([stem], |[path]| model.save(path))?.0[0].clone())
    }

    /// As [`add`](Self::add), for models that `write` saves at the paths that it gets, and closes.
    /// Returns their files' names, and what `write` gives.
    pub fn add_with<const N: usize, T, E: From<Error>>(
        &self,
        stems: [&str; N],
        write: impl FnOnce(&[PathBuf; N]) -> Result<T, E>,
    ) -> Result<([String; N], T), E> {
        let staged = stems.map(|stem| self.path.join(file_name(stem, 0)));
        let (mut names, value) = (stems.map(str::to_owned), write(&staged)?);
        for (name, staged) in names.iter_mut().zip(&staged) {
            *name = file_name(name, ModelFile::open_unverified(staged)?.checksum());
            undisturbed(|| fs::rename(staged, self.path.join(name))).map_err(Error::at(staged))?;
        }
        Ok((names, value))
    }

    /// Starts from the manifest and the files of another folder, which may be this one. The files
    /// that the committed manifest does not use go again.
    pub fn copy_from(&mut self, other: &Folder<M>) -> Result<(), Error> {
        self.manifest.clone_from(&other.manifest);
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

    /// Replaces the top-level parts of the manifest that `settings` has.
    pub fn set(&mut self, settings: &impl Serialize) -> Result<(), Error> {
        self.manifest = merged::<M>(&self.path, &self.manifest, settings)?;
        Ok(())
    }

    /// The folder as it would be with these [settings](Self::set), for checking or tuning it.
    pub fn preview(&self, settings: &impl Serialize) -> Result<Folder<M>, Error> {
        let manifest = merged::<M>(&self.path, &self.manifest, settings)?;
        let folder = Folder::with_manifest(&self.path, manifest)?;
        folder.verify().map(|()| folder)
    }

    /// [Sets](Self::set) the last settings, and makes the manifest and its files the folder's content.
    pub fn commit(mut self, settings: &impl Serialize) -> Result<(), Error> {
        self.set(settings)?;
        // Staging it under one of our names lets the next writer clear up after a kill.
        let (staged, path) =
            (self.path.join(file_name("manifest", 0)), self.path.join(M::FILE_NAME));
        Replacement::create(&staged, "a manifest", || true)?
            .commit_bytes(self.manifest.as_bytes())?;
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
    let used = manifest.as_ref().map(file_names::<M>).unwrap_or_default();
    // What cannot be removed now, the next writer removes.
    for name in names_in(folder).filter(|name| is_own(name) && !used.contains(name)) {
        let _ = fs::remove_file(folder.join(name));
    }
}

/// Keeps other writers out of a folder until the file is closed.
pub(super) fn lock_folder(path: &Path) -> Result<File, Error> {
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
