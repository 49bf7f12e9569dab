//! What can go wrong with a file. Every message names the file, the cause and the remedy.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// A failure to read or write.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    Io {
        /// The file, or the name of the stream.
        path: PathBuf,
        /// What it said.
        error: io::Error,
    },
    /// A line's bytes are not text in the expected encoding.
    Encoding {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
        /// The encoding that was assumed.
        expected: &'static str,
    },
    /// A line has a NUL byte, which no text has.
    Nul {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
    },
    /// A file with both sides of its pairs was given where one side is expected.
    PairsAsOneSide {
        /// The file.
        path: PathBuf,
        /// What it holds.
        format: &'static str,
    },
    /// The input is an archive, or is compressed by a method that this build does not read.
    Packed {
        /// The file.
        path: PathBuf,
        /// The name of its format.
        format: &'static str,
    },
    /// A line is longer than [`TextOptions::max_line_bytes`](crate::TextOptions).
    LineTooLong {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
        /// The limit in bytes.
        limit: usize,
    },
    /// A line does not follow the file's format.
    Format {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
        /// What was found and what was expected.
        message: String,
    },
    /// Files that should match line by line do not.
    DifferentLengths {
        /// One file.
        first: PathBuf,
        /// Its number of lines.
        first_lines: usize,
        /// The other file.
        second: PathBuf,
        /// Its number of lines.
        second_lines: usize,
    },
    /// A stored model cannot be used.
    Model {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        fault: ModelFault,
    },
    /// An output path holds something that this output would not replace.
    Occupied {
        /// The path.
        path: PathBuf,
        /// What may be replaced there.
        expected: String,
    },
    /// Another process is writing to the same folder.
    Busy {
        /// The folder.
        path: PathBuf,
    },
}

/// Why a stored model cannot be used.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelFault {
    /// It was not written by mynah.
    Foreign,
    /// It was given in place of text, or packed, or through a pipe.
    ReadAsText,
    /// It is another kind of model.
    WrongKind {
        /// The kind that it is.
        found: String,
        /// The kind that was asked for.
        expected: &'static str,
    },
    /// A later release wrote it.
    Newer {
        /// Its version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// Its end is missing.
    Truncated {
        /// Its size.
        found: u64,
        /// The size that it was written with.
        expected: u64,
    },
    /// Its content is inconsistent.
    Damaged(String),
    /// A folder's manifest is missing or wrong.
    Manifest(String),
}

impl Error {
    /// For `map_err`: attaches `path` to an error of the operating system.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |error| Self::Io { path: path.to_owned(), error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io { path, error } => write!(f, "{}: {error}", path.display()),
            Self::Encoding { path, line, expected } => write!(
                f,
                "{}, line {line}: not {expected} text; name the file's encoding \
                 (such as windows-1252 or utf-16le)",
                path.display()
            ),
            Self::Nul { path, line } => write!(
                f,
                "{}, line {line}: has a NUL byte, so it is damaged or no text; remove the byte, \
                 or if the file is UTF-16 without a byte order mark, name that encoding",
                path.display()
            ),
            Self::PairsAsOneSide { path, format } => write!(
                f,
                "{} holds {format}, where the text of one language is expected",
                path.display()
            ),
            Self::Packed { path, format } => {
                write!(f, "{}: packed with {format}; unpack it first", path.display())
            }
            Self::LineTooLong { path, line, limit } => write!(
                f,
                "{}, line {line}: longer than the limit of {limit} bytes; put one sentence on each \
                 line, or raise the limit on a line",
                path.display()
            ),
            Self::Format { path, line, message } => {
                write!(f, "{}, line {line}: {message}", path.display())
            }
            Self::DifferentLengths { first, first_lines, second, second_lines } => write!(
                f,
                "{} has {first_lines} lines but {} has {second_lines}; they must match line by line",
                first.display(),
                second.display()
            ),
            Self::Model { path, fault } => write!(f, "{}: {fault}", path.display()),
            Self::Occupied { path, expected } => write!(
                f,
                "{} already holds something that is not {expected}; choose a new path",
                path.display()
            ),
            Self::Busy { path } => write!(
                f,
                "{} is being written by another process; wait for it or choose another folder",
                path.display()
            ),
        }
    }
}

impl fmt::Display for ModelFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("not a mynah model; check the path"),
            Self::ReadAsText => write!(
                f,
                "a binary mynah model, which is not text and cannot be packed or piped; \
                 name the plain file where a model is expected"
            ),
            Self::WrongKind { found, expected } => write!(
                f,
                "holds a model of kind `{found}`, but `{expected}` is needed; check the path"
            ),
            Self::Newer { found, supported } => write!(
                f,
                "has format version {found}, but this release reads up to {supported}; upgrade mynah"
            ),
            Self::Truncated { found, expected } => {
                write!(f, "truncated to {found} of {expected} bytes; copy or build it again")
            }
            Self::Damaged(detail) => write!(f, "damaged ({detail}); copy or build it again"),
            Self::Manifest(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io { error, .. } => Some(error),
            Self::Model { fault, .. } => Some(fault),
            _ => None,
        }
    }
}

impl std::error::Error for ModelFault {}
