//! What training and aligning can refuse.

use mynah_vocab::Corpus;

/// Why the aligner refused its arguments. Faults of files are [`mynah_io::Error`]s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The two sides do not have the same number of sentences.
    #[error(
        "the source has {sources} sentences but the target has {targets}; they must match line \
         by line"
    )]
    DifferentLengths {
        /// The number of source sentences.
        sources: usize,
        /// The number of target sentences.
        targets: usize,
    },
    /// An option is out of its range.
    #[error("{option} must be {expected}")]
    Option {
        /// The option.
        option: &'static str,
        /// The values that it may have.
        expected: &'static str,
    },
}

pub(crate) fn check_parallel(source: &Corpus, target: &Corpus) -> Result<(), Error> {
    let (sources, targets) = (source.len(), target.len());
    if sources == targets { Ok(()) } else { Err(Error::DifferentLengths { sources, targets }) }
}
