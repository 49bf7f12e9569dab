//! The steps that can be switched off.

use std::str::FromStr;

/// A step of normalising, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Leaves a line alone if under 40% of its words are of the language.
    LanguageFilter,
    /// Removes emoticons and emoji.
    Emoticons,
    /// Removes `RT @user:`, and mentions that are no part of the sentence.
    Mentions,
    /// Removes hashtags, or turns them into words.
    Hashtags,
    /// Respells words. Alone, it knows short forms, repeated letters and swapped letters.
    Spelling,
    /// Gives `Spelling` all its other candidates, and ranks them in context.
    Candidates,
    /// Collapses repeated marks and ends sentences.
    Punctuation,
    /// Translates phrases, if there is a translator.
    Translation,
    /// Restores capitals and lowers shouted words.
    Casing,
}

const NAMES: [(&str, Stage); 9] = [
    ("language-filter", Stage::LanguageFilter),
    ("emoticons", Stage::Emoticons),
    ("mentions", Stage::Mentions),
    ("hashtags", Stage::Hashtags),
    ("spelling", Stage::Spelling),
    ("candidates", Stage::Candidates),
    ("punctuation", Stage::Punctuation),
    ("translation", Stage::Translation),
    ("casing", Stage::Casing),
];

impl Stage {
    /// The stages that remove or rewrite markup and emoticons.
    pub const MARKUP: [Self; 3] = [Self::Emoticons, Self::Mentions, Self::Hashtags];
}

impl FromStr for Stage {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|(known, _)| *known == name).map(|&(_, stage)| stage);
        found.ok_or_else(|| format!("choose from {}", NAMES.map(|(name, _)| name).join(", ")))
    }
}

/// The stages that run. The default is all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stages {
    off: u16,
}

impl Stages {
    pub(crate) fn without(self, stage: Stage) -> Self {
        Self { off: self.off | 1 << stage as u16 }
    }

    pub(crate) fn has(self, stage: Stage) -> bool {
        self.off & 1 << stage as u16 == 0
    }
}
