//! Steps of a long job that are done once: shared, resumed, and redone when their input changes.

use std::{
    cell::RefCell,
    collections::HashSet,
    fmt::{self, Debug},
    fs::{self, File},
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::Xxh3Default;

use crate::{
    Error, OutputFolder, Temporary,
    folder::{names_in, write::lock_folder},
    output::Replacement,
    temporary::undisturbed,
};

const SUBFOLDER: &str = "steps";
/// An empty file that marks an output folder as ours.
const MARK: &str = ".mynah-steps";
/// In a finished step: a line with the checksum and the name of each file that its work wrote.
const SEAL: &str = ".checksums";
const UNFINISHED: &str = "unfinished";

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
        paths.into_iter().try_fold(self, |key, path| {
            Ok(key.setting(checksum(path.as_ref()).map_err(Error::at(path.as_ref()))?))
        })
    }
}

/// The results of steps, each a folder under `steps` in an output folder.
#[derive(Debug)]
pub struct Steps {
    path: PathBuf,
    /// The results that this run has made or checked.
    sound: RefCell<HashSet<PathBuf>>,
    // These three are dropped in this order.
    _mark: Temporary<Mark>,
    _folder: OutputFolder,
    _lock: File,
}

impl Steps {
    /// Claims an output folder that is new, empty, or has the mark of an earlier run.
    pub fn open(out: impl AsRef<Path>) -> Result<Self, Error> {
        let (out, path) = (out.as_ref(), out.as_ref().join(SUBFOLDER));
        let is_empty = || out.is_dir() && names_in(out).next().is_none();
        if out.exists() && !is_empty() && !out.join(MARK).is_file() && !is_of_version_1(&path) {
            let expected = "an earlier run's output".into();
            return Err(Error::Occupied { path: out.to_owned(), expected });
        }
        let (_folder, _lock) = (OutputFolder::create(out)?, lock_folder(out)?);
        let mark = || File::create(out.join(MARK)).map(|_| Mark(out.to_owned()));
        let _mark = Temporary::new(mark).map_err(Error::at(out))?;
        Ok(Self { path, sound: RefCell::default(), _mark, _folder, _lock })
    }

    /// The folder with the step's result. If there is none yet, `work` fills an empty one with
    /// files, and it counts only once `work` has succeeded.
    ///
    /// A result whose files are no longer as `work` left them is made again. Somebody may have
    /// edited it, so it is kept, with `-changed-N` after its name.
    pub fn run<E: From<Error>>(
        &self,
        key: StepKey,
        work: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        let result = self.path.join(format!("{key:?}"));
        if !self.sound.borrow().contains(&result) && !is_as_sealed(&result) {
            let unfinished = self.path.join(format!("{}-{UNFINISHED}", key.name));
            // A killed run may have left one.
            drop(Unfinished(unfinished.clone()));
            let create =
                || fs::create_dir_all(&unfinished).map(|()| Unfinished(unfinished.clone()));
            let _removal = Temporary::new(create).map_err(Error::at(&unfinished))?;
            work(&unfinished)?;
            seal(&unfinished)?;
            let mut asides = (1..).map(|n| self.path.join(format!("{key:?}-changed-{n}")));
            let finish = || {
                if let Some(aside) =
                    asides.find(|aside| !aside.exists()).filter(|_| result.exists())
                {
                    fs::rename(&result, aside)?;
                }
                fs::rename(&unfinished, &result)
            };
            undisturbed(finish).map_err(Error::at(&result))?;
        }
        self.sound.borrow_mut().insert(result.clone());
        Ok(result)
    }
}

/// Leaves an output folder empty again if no step was ever finished in it.
struct Mark(PathBuf);

impl Drop for Mark {
    fn drop(&mut self) {
        let _ = fs::remove_dir(self.0.join(SUBFOLDER));
        if names_in(&self.0).all(|name| name == MARK) {
            let _ = fs::remove_file(self.0.join(MARK));
        }
    }
}

/// Removes a step's folder, unless that has got its final name.
struct Unfinished(PathBuf);

impl Drop for Unfinished {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Version 1 wrote no mark, but nobody else names folders after a hash of 16 digits.
fn is_of_version_1(steps: &Path) -> bool {
    let is_step = |name: &String| {
        let ending = name.rsplit_once('-').map_or("", |(_, ending)| ending);
        let is_hash = ending.len() == 16 && ending.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash && steps.join(name).join("result.json").is_file()
    };
    let finished: Vec<_> = names_in(steps).filter(|name| !name.ends_with(UNFINISHED)).collect();
    !finished.is_empty() && finished.iter().all(is_step)
}

fn checksum(path: &Path) -> io::Result<u64> {
    let mut hasher = Xxh3Default::new();
    io::copy(&mut BufReader::with_capacity(256 << 10, File::open(path)?), &mut hasher)?;
    Ok(hasher.digest())
}

fn seal_line(folder: &Path, name: &str) -> io::Result<String> {
    Ok(format!("{:016x} {name}\n", checksum(&folder.join(name))?))
}

fn seal(folder: &Path) -> Result<(), Error> {
    let mut names: Vec<_> = names_in(folder).filter(|name| folder.join(name).is_file()).collect();
    names.sort();
    let lines = names.iter().map(|name| seal_line(folder, name));
    let text = lines.collect::<io::Result<String>>().map_err(Error::at(folder))?;
    Replacement::create(&folder.join(SEAL), "checksums", || false)?.commit_bytes(text.as_bytes())
}

/// Files that were added since do not count.
fn is_as_sealed(folder: &Path) -> bool {
    let holds = |line: &str| {
        let name = line.trim_end().split_once(' ').map_or("", |(_, name)| name);
        seal_line(folder, name).is_ok_and(|now| now == line)
    };
    fs::read_to_string(folder.join(SEAL)).is_ok_and(|text| text.split_inclusive('\n').all(holds))
}
