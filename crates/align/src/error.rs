//! What training and aligning can refuse.

use std::fmt;

use mynah_vocab::Corpus;

/// Why the aligner refused its arguments. Faults of files are [`mynah_io::Error`]s.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The two sides do not have the same number of sentences.
    DifferentLengths {
        /// The number of source sentences.
        sources: usize,
        /// The number of target sentences.
        targets: usize,
    },
    /// An option is out of its range.
    Option {
        /// The option.
        option: &'static str,
        /// The values that it may have.
        expected: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DifferentLengths { sources, targets } => write!(
                f,
                "the source has {sources} sentences but the target has {targets}; they must match \
                 line by line"
            ),
            Self::Option { option, expected } => write!(f, "{option} must be {expected}"),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) fn check_parallel(source: &Corpus, target: &Corpus) -> Result<(), Error> {
    let (sources, targets) = (source.len(), target.len());
    if sources == targets { Ok(()) } else { Err(Error::DifferentLengths { sources, targets }) }
}
