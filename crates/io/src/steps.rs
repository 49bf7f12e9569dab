//! Steps of a long job that are done once: shared, resumed, and redone when their input changes.

use std::{
    fmt::{self, Debug},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::Xxh3Default;

use crate::{Error, folder::lock_folder};

const SUBFOLDER: &str = "steps";

/// A hash of all that a step's result depends on.
#[derive(Clone)]
pub struct StepKey {
    name: &'static str,
    hasher: Xxh3Default,
}

/// The name of the step's folder.
impl Debug for StepKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:016x}", self.name, self.hasher.digest())
    }
}

impl StepKey {
    /// The key of a step of this name, which depends on the release alone so far.
    pub fn new(name: &'static str) -> Self {
        Self { name, hasher: Xxh3Default::new() }.setting(env!("CARGO_PKG_VERSION"))
    }

    /// The step's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Also depends on a value, by its debug text.
    pub fn setting(mut self, value: impl Debug) -> Self {
        self.hasher.update(format!("{value:?}\n").as_bytes());
        self
    }

    /// Also depends on the result of an earlier step, wherever its folder has moved.
    pub fn after(self, result: &Path) -> Self {
        self.setting(result.file_name())
    }

    /// Also depends on the content of these files, whatever their names and dates.
    pub fn files(self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, Error> {
        paths.into_iter().try_fold(self, |mut key, path| {
            let hashed =
                File::open(&path).and_then(|mut file| io::copy(&mut file, &mut key.hasher));
            Ok(key.setting(hashed.map_err(Error::at(path.as_ref()))?))
        })
    }
}

/// The results of steps, each a folder under `steps` in an output folder.
#[derive(Debug)]
pub struct Steps {
    path: PathBuf,
    _lock: File,
}

impl Steps {
    /// Claims an output folder that is new, empty, or from an earlier run.
    pub fn open(out: impl AsRef<Path>) -> Result<Self, Error> {
        let (out, path) = (out.as_ref(), out.as_ref().join(SUBFOLDER));
        if out.exists()
            && !path.is_dir()
            && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(Error::Occupied {
                path: out.to_owned(),
                expected: "an earlier run's output".into(),
            });
        }
        Ok(Self { _lock: lock_folder(&path)?, path })
    }

    /// The folder with the step's result. If there is none yet, `work` fills an empty one, which
    /// counts only once `work` has succeeded.
    pub fn run<E: From<Error>>(
        &self,
        key: StepKey,
        work: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        let result = self.path.join(format!("{key:?}"));
        if !result.exists() {
            let unfinished = self.path.join(format!("{}-unfinished", key.name));
            let cleared =
                if unfinished.exists() { fs::remove_dir_all(&unfinished) } else { Ok(()) };
            cleared.and_then(|()| fs::create_dir(&unfinished)).map_err(Error::at(&unfinished))?;
            work(&unfinished)?;
            fs::rename(&unfinished, &result).map_err(Error::at(&result))?;
        }
        Ok(result)
    }
}
