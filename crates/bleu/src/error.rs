//! What can be wrong with a request to score.

use std::{fmt, ops::RangeInclusive};

/// A failure to score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no sentence, or one has no reference.
    NoReferences,
    /// A reference or a system's output has another number of lines than the first reference.
    DifferentLengths {
        /// The lines of the first reference.
        expected: usize,
        /// The lines of the other text.
        found: usize,
    },
    /// A line has too few fields between tabs.
    Columns {
        /// Its number, from 1.
        line: usize,
        /// The number of texts in the file.
        expected: usize,
        /// Its fields.
        found: usize,
    },
    /// A setting is unknown or out of range. The message says what is allowed.
    Setting(String),
}

impl Error {
    pub(crate) fn check_length(expected: usize, found: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::DifferentLengths { expected, found }) }
    }

    pub(crate) fn check_range<T: PartialOrd + fmt::Display>(
        name: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        let (low, high) = range.into_inner();
        Err(Self::Setting(format!("{name} is {value}, but must be from {low} to {high}")))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoReferences => f.write_str(
                "nothing to score against; give at least one sentence, and a reference for each",
            ),
            Self::DifferentLengths { expected, found } => write!(
                f,
                "a text has {found} lines but the first reference has {expected}; \
                 they must match line by line"
            ),
            Self::Columns { line, expected, found } => {
                write!(f, "line {line}: has {found} fields between tabs, not {expected}")
            }
            Self::Setting(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
