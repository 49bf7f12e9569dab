//! How libraries report on long work without printing.

/// News from a long job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<'a> {
    /// `done` of the `total` units of a stage are finished.
    Advance {
        /// What is being done, such as "counting n-grams".
        stage: &'a str,
        /// The units finished.
        done: u64,
        /// All units, or 0 if that is not known.
        total: u64,
    },
    /// Something that the user should read, such as how many lines were skipped and why.
    Notice(&'a str),
}

/// A progress callback. Any thread may call it; `&|_| {}` ignores it.
pub type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);
