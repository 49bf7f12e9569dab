//! Sentence boundaries, the unknown word and placeholders.
//!
//! They have the same ids in every vocabulary. Where words travel as strings, a reserved word is
//! its name in angle brackets behind a space, which no word of any text can be.

use crate::WordId;

/// A kind of markup that translation carries over untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Markup {
    /// `@name`
    Mention,
    /// `#topic`
    Hashtag,
    /// `$TICKER`
    Cashtag,
    /// A link.
    Url,
    /// An e-mail address.
    Email,
    /// `:-)`
    Emoticon,
    /// One whole emoji.
    Emoji,
}

impl Markup {
    /// The kinds that have a series of placeholders of their own, in the order of their ids.
    pub const ALL: [Self; Placeholder::SERIES] = [
        Self::Mention,
        Self::Hashtag,
        Self::Cashtag,
        Self::Url,
        Self::Email,
        Self::Emoticon,
        Self::Emoji,
    ];

    /// Which series of placeholders stands in for it. Every model has the same series, so a new
    /// kind shares that of the kind whose place in a sentence is most like its own.
    pub const fn series(self) -> usize {
        match self {
            Self::Mention => 0,
            Self::Hashtag => 1,
            Self::Cashtag => 2,
            Self::Url => 3,
            Self::Email => 4,
            Self::Emoticon => 5,
            Self::Emoji => 6,
        }
    }
}

macro_rules! spellings {
    ($($kind:literal)*) => {
        [" <unk>", " <s>", " </s>", $(
            concat!(" <", $kind, "1>"), concat!(" <", $kind, "2>"),
            concat!(" <", $kind, "3>"), concat!(" <", $kind, "4>"),
            concat!(" <", $kind, "5>"), concat!(" <", $kind, "6>"),
            concat!(" <", $kind, "7>"), concat!(" <", $kind, "8>"),
        )*]
    };
}

/// The reserved words, by id.
pub(crate) const SPELLINGS: [&str; WordId::RESERVED] =
    spellings!("mention" "hashtag" "cashtag" "url" "email" "emoticon" "emoji");

pub(crate) const FIRST_PLACEHOLDER: usize = 3;

/// Whether `word` is a reserved word and not text.
#[inline]
pub fn is_reserved(word: &str) -> bool {
    word.starts_with(' ') && SPELLINGS.contains(&word)
}

/// A numbered stand-in for markup, such as the second mention of a tweet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placeholder(u8);

impl Placeholder {
    /// How many [series](Markup::series) there are. It is part of every model's format.
    pub const SERIES: usize = 7;
    /// How many numbers each series has. Later occurrences share the last one.
    pub const NUMBERS: usize = 8;

    /// The placeholder for occurrence `index` (from 0) of `kind`.
    pub fn new(kind: Markup, index: usize) -> Self {
        Self((kind.series() * Self::NUMBERS + index.min(Self::NUMBERS - 1)) as u8)
    }

    /// The placeholder that `id` stands for, if any.
    #[inline]
    pub fn from_id(id: WordId) -> Option<Self> {
        let is_placeholder = (FIRST_PLACEHOLDER..WordId::RESERVED).contains(&id.index());
        is_placeholder.then(|| Self((id.index() - FIRST_PLACEHOLDER) as u8))
    }

    /// The placeholder that `word` stands for, if any.
    #[inline]
    pub fn from_word(word: &str) -> Option<Self> {
        if !word.starts_with(' ') {
            return None;
        }
        let index = SPELLINGS[FIRST_PLACEHOLDER..].iter().position(|&known| known == word)?;
        Some(Self(index as u8))
    }

    /// The kind of markup that its series is named after.
    pub fn kind(self) -> Markup {
        Markup::ALL[usize::from(self.0) / Self::NUMBERS]
    }

    /// Its id in every vocabulary.
    pub fn id(self) -> WordId {
        WordId::new(FIRST_PLACEHOLDER as u32 + u32::from(self.0))
    }

    /// It as a word, for interfaces that take strings.
    pub fn as_word(self) -> &'static str {
        SPELLINGS[self.id().index()]
    }
}
