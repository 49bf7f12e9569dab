//! The `[text]` part of a system's manifest.

use mynah_io::{Error, ModelFolder};
use serde::{Deserialize, Serialize};

/// How a system's text is prepared and finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct TextSettings {
    /// The language of the input, such as `de`.
    pub source_lang: String,
    /// The language of the output.
    pub target_lang: String,
    /// What was learnt about raw text, such as the parts of compounds. A system that was trained
    /// on tokenised text, or imported, has none.
    pub file: Option<String>,
    /// The language model of cased text that restores capitals.
    pub casing_file: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Part {
    text: TextSettings,
}

impl TextSettings {
    /// Those of a system between these languages that has learnt nothing about raw text.
    pub fn new([source, target]: [&str; 2]) -> Self {
        Self { source_lang: source.into(), target_lang: target.into(), ..Self::default() }
    }

    /// Those of an open system.
    pub fn of(system: &impl ModelFolder) -> Result<Self, Error> {
        Ok(system.settings::<Part>()?.text)
    }

    /// The codes of the source's and the target's language.
    pub fn languages(&self) -> [&str; 2] {
        [&self.source_lang, &self.target_lang]
    }

    /// Them as a folder's writer takes them.
    pub fn into_manifest(self) -> impl Serialize {
        Part { text: self }
    }
}
