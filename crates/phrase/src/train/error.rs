//! Why training fails.

use mynah_vocab::Link;

/// A failure to train a phrase table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The two sides and the links do not have the same number of sentences.
    #[error(
        "there are {sources} source sentences, {targets} target sentences and {links} rows of \
         links; they must match one by one"
    )]
    DifferentLengths {
        /// The number of source sentences.
        sources: usize,
        /// The number of target sentences.
        targets: usize,
        /// The number of rows of links.
        links: usize,
    },
    /// A link points past the end of its sentence.
    #[error(
        "line {line}: link {link} is past the end of its sentence; links are source-target, \
         counted from 0"
    )]
    LinkOutside {
        /// The sentence pair, from 1.
        line: usize,
        /// The link.
        link: Link,
    },
    /// An option is out of its range.
    #[error("{0}")]
    InvalidOption(String),
    /// One side of the corpus has 2³² words or more.
    #[error("the corpus has {0} words on one side, and the limit is 4294967295; use a part of it")]
    TooManyWords(usize),
    /// A model file, an export or a temporary file could not be written.
    #[error(transparent)]
    Io(#[from] mynah_io::Error),
}
