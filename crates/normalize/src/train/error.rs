use crate::classifier::MAX_LABELS;

/// Why there is no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// Nothing was given to learn from.
    #[error(
        "there is no text to train on; give pairs, annotated tokens, or standard or noisy text"
    )]
    NoText,
    /// A language without built-in data needs some standard text.
    #[error(
        "there is no standard text of language `{0}`; give standard text, pairs or annotated tokens"
    )]
    NoStandardText(String),
    /// The tagged text has too many distinct tags.
    #[error(
        "the tagged text has {0} distinct tags, but the limit is {MAX_LABELS}; check that each line is a token, a tab and its tag"
    )]
    TooManyTags(usize),
    /// The two sides of some pairs get out of step.
    #[error(
        "{name}: the messages and their standard forms part at line {line}, and are {lines} apart from there on; look for a line that is missing, broken or added"
    )]
    Slipped {
        /// The files.
        name: String,
        /// The first line that is out of step.
        line: usize,
        /// By how many lines.
        lines: usize,
    },
    /// Many pairs in a row are no pairs.
    #[error(
        "{name}: the messages and their standard forms part at line {line}; check that both sides have the same messages in the same order"
    )]
    Unrelated {
        /// The files.
        name: String,
        /// The first line of those pairs.
        line: usize,
    },
}
