//! Unfinished output, which a program can clear away when a signal is about to end it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};

use mynah_vocab::workers::lock;

use crate::Error;

/// Every [`Temporary`], oldest first. Whoever gives a file a name holds this lock.
static LIVING: Mutex<Vec<Weak<dyn Discard>>> = Mutex::new(Vec::new());

trait Discard: Send + Sync {
    fn discard(&self);
}

impl<T: Send> Discard for Mutex<Option<T>> {
    fn discard(&self) {
        *lock(self) = None;
    }
}

/// Owns a value that removes files when it is dropped, such as a temporary folder. A signal runs
/// no destructor, so [`abandon_writes`] drops the value too.
pub struct Temporary<T: Send>(Arc<Mutex<Option<T>>>);

impl<T: Send + 'static> Temporary<T> {
    /// The value that `create` makes. `create` must not use this crate's writers.
    pub fn new<E>(create: impl FnOnce() -> Result<T, E>) -> Result<Self, E> {
        let mut living = lock(&LIVING);
        let value = Arc::new(Mutex::new(Some(create()?)));
        living.retain(|other| other.strong_count() > 0);
        living.push(Arc::downgrade(&value) as _);
        Ok(Self(value))
    }

    /// Call it within [`undisturbed`], where the value cannot have been abandoned.
    pub(crate) fn into_inner(self) -> T {
        lock(&self.0).take().expect("abandoning keeps its lock")
    }
}

impl<T: Send> Drop for Temporary<T> {
    fn drop(&mut self) {
        // Under its lock, so that `abandon_writes` waits for a removal that has begun.
        self.0.discard();
    }
}

impl<T: Send> fmt::Debug for Temporary<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Temporary")
    }
}

/// Removes what every unfinished writer of this process has written. Finished results stay.
///
/// Call it when the process is about to end, as after Ctrl-C, on an ordinary thread and not within
/// a signal handler. From then on, a thread that starts or finishes a file waits for ever.
pub fn abandon_writes() {
    let living = lock(&LIVING);
    living.iter().rev().filter_map(Weak::upgrade).for_each(|value| value.discard());
    std::mem::forget(living);
}

/// Lets Ctrl-C, `kill` and a closed terminal end the process only after [`abandon_writes`]. It
/// starts a thread, and does nothing outside Unix.
#[cfg(feature = "signals")]
pub fn abandon_writes_on_signals() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        // `nohup` and a shell's `&` ask that some be ignored.
        let is_heeded = |&signal: &i32| {
            // SAFETY: zeros are a valid `sigaction`, and with a null action the call only fills it in.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                action.sa_sigaction != libc::SIG_IGN
            }
        };
        let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_heeded);
        let mut signals = signal_hook::iterator::Signals::new(signals)?;
        std::thread::Builder::new().spawn(move || {
            for signal in &mut signals {
                abandon_writes();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
    }
    Ok(())
}

/// Runs `work` wholly before [`abandon_writes`], or never. Calls must not nest.
pub(crate) fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
    let _living = lock(&LIVING);
    work()
}

/// A folder for results. If it had to be made and is still empty when this is dropped, it goes again.
#[derive(Debug)]
pub struct OutputFolder {
    _made: Temporary<Made>,
}

impl OutputFolder {
    /// Makes the folder and those above it, where they are missing.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let make = || {
            let made = Made(missing.map(Path::to_owned).collect());
            fs::create_dir_all(path).map(|()| made)
        };
        Ok(Self { _made: Temporary::new(make).map_err(Error::at(path))? })
    }
}

/// Folders, innermost first.
struct Made(Vec<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        // This fails, as it should, for a folder that holds something.
        let _ = self.0.iter().try_for_each(fs::remove_dir);
    }
}
