//! A movable folder of model files with one readable manifest.

#[cfg(feature = "model")]
mod steps;
#[cfg(feature = "model")]
mod write;

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    marker::PhantomData,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use crate::{Error, ModelFault, ModelFile, ModelFolder, Stored, TextOptions, TextReader};
#[cfg(feature = "model")]
pub use {
    steps::{StepKey, Steps},
    write::{FolderWriter, SystemWriter},
};

const EXTENSION: &str = ".mynah";

/// A kind of folder, by its manifest: a TOML file whose parts belong to the crates that use them.
pub trait Manifest {
    /// The manifest's name within the folder.
    const FILE_NAME: &'static str;
    /// The format version that this release writes, and the latest that it reads.
    const VERSION: u32;
    /// The keys that it may have at its top.
    const KEYS: &'static [&'static str];
    /// The keys, at any depth, whose values name model files.
    const FILE_KEYS: &'static [&'static str];
}

/// `system.toml`. Its `text` is `mynah-text`'s, and the rest is `mynah-decoder`'s.
#[derive(Clone, Copy, Debug)]
pub struct SystemManifest;

impl Manifest for SystemManifest {
    const FILE_NAME: &'static str = "system.toml";
    const VERSION: u32 = 1;
    const KEYS: &'static [&'static str] = &["text", "search", "feature"];
    const FILE_KEYS: &'static [&'static str] = &["file", "casing-file"];
}

/// An open translation system: [`System::open`] maps a folder that training wrote.
pub type System = Folder<SystemManifest>;

/// An open folder. Its files are mapped, so it stays whole when the folder is replaced.
#[derive(Clone, Debug)]
pub struct Folder<M> {
    path: PathBuf,
    /// As it was read, so that a mistake is reported with its line.
    manifest: String,
    files: BTreeMap<String, ModelFile>,
    kind: PhantomData<M>,
}

impl<M: Manifest> Folder<M> {
    /// Reads the manifest, maps its files, and [verifies](Self::verify) them.
    ///
    /// # Errors
    /// If the manifest is missing, malformed or from a later release, or a file is damaged.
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
            let error = match Self::with_manifest(path, text.clone()) {
                Ok(folder) => return Ok(folder),
                Err(error) => error,
            };
            // A writer may have replaced the folder between the manifest and its files.
            if std::mem::replace(&mut text, read_manifest::<M>(path)?) == text {
                return Err(error);
            }
        }
    }

    fn with_manifest(path: &Path, manifest: String) -> Result<Self, Error> {
        let open =
            |name: String| ModelFile::open_unverified(path.join(&name)).map(|file| (name, file));
        let names = file_names::<M>(&parse_manifest::<M>(path, &manifest)?);
        let files = names.into_iter().map(open).collect::<Result<_, _>>()?;
        Ok(Self { path: path.to_owned(), manifest, files, kind: PhantomData })
    }

    /// Where it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same open files, as if the manifest had these settings in place of its own.
    pub fn with(&self, settings: &impl Serialize) -> Result<Self, Error> {
        let manifest = merged::<M>(&self.path, &self.manifest, settings)?;
        Ok(Self { path: self.path.clone(), manifest, files: self.files.clone(), kind: PhantomData })
    }

    /// Reads every file and compares it with its checksums.
    pub fn verify(&self) -> Result<(), Error> {
        ModelFile::verify_all(self.files.values())
    }
}

impl<M: Manifest> ModelFolder for Folder<M> {
    fn settings<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.manifest).map_err(invalid::<M, _>(&self.path))
    }

    fn load<T: Stored>(&self, file: &str) -> Result<T, Error> {
        self.files.get(file).ok_or_else(|| self.error(format!("does not list `{file}`")))?.load()
    }

    fn error(&self, message: impl Into<String>) -> Error {
        invalid::<M, _>(&self.path)(message.into())
    }
}

fn invalid<M: Manifest, E: ToString>(folder: &Path) -> impl Fn(E) -> Error {
    let path = folder.join(M::FILE_NAME);
    move |cause| Error::Model { path: path.clone(), fault: ModelFault::Manifest(cause.to_string()) }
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

fn parse_manifest<M: Manifest>(folder: &Path, text: &str) -> Result<Table, Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let found = toml::from_str::<Versioned>(text).map_err(invalid::<M, _>(folder))?.format;
    if found > M::VERSION {
        let fault = ModelFault::Newer { found, supported: M::VERSION };
        return Err(Error::Model { path: folder.join(M::FILE_NAME), fault });
    }
    let table: Table = text.parse().map_err(invalid::<M, _>(folder))?;
    match table.keys().find(|key| *key != "format" && !M::KEYS.contains(&key.as_str())) {
        Some(key) => Err(invalid::<M, _>(folder)(format!(
            "unknown field `{key}`, expected one of `{}`",
            M::KEYS.join("`, `")
        ))),
        None => Ok(table),
    }
}

/// `manifest` with the top-level parts that `settings` has replaced.
fn merged<M: Manifest>(
    folder: &Path,
    manifest: &str,
    settings: &impl Serialize,
) -> Result<String, Error> {
    // By way of text, which keeps an `f32` short.
    let part = toml::to_string(settings).map_err(invalid::<M, _>(folder))?;
    let mut table = parse_manifest::<M>(folder, manifest)?;
    table.extend(part.parse::<Table>().map_err(invalid::<M, _>(folder))?);
    Ok(table.to_string())
}

fn file_names<M: Manifest>(table: &Table) -> Vec<String> {
    fn names_in<M: Manifest>(key: &str, value: &Value) -> Vec<String> {
        match value {
            Value::String(name) if M::FILE_KEYS.contains(&key) => vec![name.clone()],
            Value::Array(items) => items.iter().flat_map(|item| names_in::<M>(key, item)).collect(),
            Value::Table(table) => file_names::<M>(table),
            _ => Vec::new(),
        }
    }
    table.iter().flat_map(|(key, value)| names_in::<M>(key, value)).collect()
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

fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}
