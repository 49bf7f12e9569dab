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
    /// The target sentences do not translate the source sentences that they stand beside.
    NotParallel {
        /// About where that begins: the number of a pair, from 0.
        first: usize,
        /// How many lines further on a translation stands from there, if the sides have only slipped.
        slip: Option<isize>,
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
            Self::NotParallel { first, slip } => {
                write!(f, "the text is not parallel from about line {} on: ", first + 1)?;
                let Some(slip) = slip else {
                    return f.write_str(
                        "its sides do not match, as if one were shuffled or another text",
                    );
                };
                let (lines, way) = (slip.abs(), if *slip > 0 { "later" } else { "earlier" });
                let plural = if lines == 1 { "" } else { "s" };
                write!(f, "each translation stands {lines} line{plural} {way} than its source")
            }
            Self::Option { option, expected } => write!(f, "{option} must be {expected}"),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) fn check_lengths(source: &Corpus, target: &Corpus) -> Result<(), Error> {
    let (sources, targets) = (source.len(), target.len());
    if sources == targets { Ok(()) } else { Err(Error::DifferentLengths { sources, targets }) }
}
