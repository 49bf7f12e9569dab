//! Why a text is not used.

use crate::Language;

/// Why a system is not trained or tuned on a text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CorpusError {
    /// A check that [`Reading::unchecked`](crate::Reading::unchecked) skips has failed.
    #[error("{name}: {cause}; mend that, or skip the checks to train on the text as it is")]
    Suspect {
        /// The files.
        name: String,
        /// What is wrong with them.
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A text is plainly in another language than the system's.
    #[error("{what} is {found:?}, but should be {expected:?}; {remedy}")]
    Language {
        /// Which text.
        what: String,
        /// Its language.
        found: Language,
        /// The system's.
        expected: Language,
        /// What to do.
        remedy: &'static str,
    },
    /// The text in this file should be in the target language.
    #[error("{0} is in the source language; give text in the target language")]
    SourceLanguage(String),
    /// The text of this name has none of what is named second.
    #[error("{0} has no {1}; check the path")]
    Empty(String, &'static str),
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] mynah_io::Error),
}
