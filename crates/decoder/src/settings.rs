//! The limits of the search.

use serde::{Deserialize, Serialize};

/// How the decoder searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct SearchSettings {
    /// The most hypotheses that are made for each number of translated words.
    pub pop_limit: usize,
    /// The most translations that are tried for each source phrase; 0 for all.
    pub table_limit: usize,
    /// The language models help to choose those from this many times as many, the best by the
    /// other scores; 0 for all, as in Moses. Frequent words have thousands.
    pub shortlist: usize,
    /// The longest jump in the source; 0 is monotone.
    pub distortion_limit: usize,
    /// What happens to a word without a translation.
    pub unknown: UnknownWords,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            pop_limit: 50,
            table_limit: 20,
            shortlist: 0,
            distortion_limit: 6,
            unknown: UnknownWords::Pass,
            _non_exhaustive: (),
        }
    }
}

impl SearchSettings {
    /// Those of the default system.
    pub fn recommended() -> Self {
        Self { shortlist: 4, ..Self::default() }
    }

    /// Those of the textbook system, which find better translations than Moses2 does at its usual
    /// pop limit of 400.
    pub fn textbook() -> Self {
        Self { pop_limit: 100, ..Self::default() }
    }

    /// A narrow, monotone search. For a normaliser, wider ones find the same translations.
    pub fn for_normalizing() -> Self {
        Self { distortion_limit: 0, pop_limit: 4, table_limit: 5, ..Self::default() }
    }
}

/// What happens to a word without a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownWords {
    /// It is copied.
    #[default]
    Pass,
    /// It is left out.
    Drop,
}

impl std::str::FromStr for UnknownWords {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "pass" => Ok(Self::Pass),
            "drop" => Ok(Self::Drop),
            _ => Err("choose `pass` or `drop`"),
        }
    }
}
