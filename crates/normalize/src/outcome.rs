//! What normalising a line gives.

use std::ops::Range;

/// A line in standard form, and how it got there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Normalized {
    /// The standard text.
    pub text: String,
    /// Whether the language filter left the line as it was.
    pub foreign: bool,
    /// Every change but those to white space, in order and without overlaps.
    pub changes: Vec<Change>,
}

/// One change to a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Change {
    /// The bytes of the original that were replaced. It is empty for an insertion.
    pub span: Range<usize>,
    /// What stood there.
    pub original: String,
    /// What stands there now. It is empty for a removal.
    pub replacement: String,
    /// Why. If several stages changed the span, this is the first one's reason.
    pub reason: Reason,
}

/// Why something was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Reason {
    /// It is in a table of short forms: `2moro`.
    ShortForm,
    /// Its neighbours decided between several readings: `ur`.
    Context,
    /// Letters were repeated: `sooo`.
    Repetition,
    /// An apostrophe, a hyphen or an accent was missing: `couldve`.
    Apostrophe,
    /// Two letters were swapped: `freind`.
    Swap,
    /// Digits stood for sounds: `sk8`.
    Digits,
    /// The ending was dropped or respelt: `blowz`.
    Ending,
    /// Vowels were dropped: `wrkng`.
    Vowels,
    /// The annotated text has this replacement.
    Learnt,
    /// It was spelt as it sounds: `brite`.
    Sound,
    /// A letter or two were wrong.
    Typo,
    /// Words were run together.
    Split,
    /// A word was written as two.
    Join,
    /// An emoticon or emoji.
    Emoticon,
    /// `RT` and the name after it.
    Retweet,
    /// A mention outside the sentence.
    Mention,
    /// A hashtag, which was removed or turned into words.
    Hashtag,
    /// Sentence punctuation.
    Punctuation,
    /// Phrase-based translation.
    Translation,
    /// Capitals.
    Case,
    /// The initials of a phrase: `idk`.
    Initials,
    /// An HTML entity: `&amp;`.
    Entity,
}
