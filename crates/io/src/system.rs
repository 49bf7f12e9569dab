//! `system.toml`: what a translation system consists of.

use mynah_vocab::WeightCountError;
use serde::{Deserialize, Serialize};

use crate::{Folder, Manifest};

/// An open translation system: [`System::open`] maps a folder that training wrote.
pub type System = Folder<SystemManifest>;

/// The content of `system.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemManifest {
    /// How text is prepared and finished.
    pub text: TextSettings,
    /// How the decoder searches.
    #[serde(default)]
    pub search: SearchSettings,
    /// The features, in the order of their values.
    #[serde(rename = "feature")]
    pub features: Vec<FeatureEntry>,
}

impl SystemManifest {
    /// Adds the features that every trained system starts with, under Moses' starting weights: the
    /// two penalties, a phrase table with this many scores, its reordering table, and distortion.
    /// Scores past the usual four start at 0.
    pub fn add_tables(&mut self, phrases: String, score_count: usize, reordering: String) {
        let weights = (0..score_count).map(|score| if score < 4 { 0.2 } else { 0.0 }).collect();
        self.add_feature(FeatureKind::WordPenalty, None, vec![-1.0]);
        self.add_feature(FeatureKind::PhrasePenalty, None, vec![0.2]);
        self.add_feature(FeatureKind::PhraseTable, Some(phrases), weights);
        self.add_feature(FeatureKind::Reordering, Some(reordering), vec![0.3; 6]);
        self.add_feature(FeatureKind::Distortion, None, vec![0.3]);
    }

    /// Adds a language model, unless it has that file already. Says whether it did.
    pub fn add_language_model(&mut self, file: String, weight: f32) -> bool {
        let is_new = self.features.iter().all(|feature| feature.file.as_ref() != Some(&file));
        if is_new {
            self.add_feature(FeatureKind::LanguageModel, Some(file), vec![weight]);
        }
        is_new
    }

    /// Adds a feature under the name that Moses would give it, such as `LM1`.
    pub fn add_feature(&mut self, kind: FeatureKind, file: Option<String>, weights: Vec<f32>) {
        let stem = match kind {
            FeatureKind::WordPenalty => "WordPenalty",
            FeatureKind::PhrasePenalty => "PhrasePenalty",
            FeatureKind::PhraseTable => "TranslationModel",
            FeatureKind::Reordering => "LexicalReordering",
            FeatureKind::Distortion => "Distortion",
            FeatureKind::LanguageModel => "LM",
            FeatureKind::JointModel => "JointModel",
        };
        let mut names = (0..=self.features.len()).map(|number| format!("{stem}{number}"));
        let name = names.find(|name| self.features.iter().all(|feature| feature.name != *name));
        self.features.push(FeatureEntry { name: name.unwrap_or_default(), kind, file, weights });
    }

    /// The first feature of a kind.
    pub fn feature_mut(&mut self, kind: FeatureKind) -> Option<&mut FeatureEntry> {
        self.features.iter_mut().find(|feature| feature.kind == kind)
    }

    /// Replaces the weights of all features, in order. With too many or too few, the old ones stay.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), WeightCountError> {
        let expected = self.features.iter().map(|feature| feature.weights.len()).sum();
        WeightCountError::check(weights, expected)?;
        let own = self.features.iter_mut().flat_map(|feature| &mut feature.weights);
        own.zip(weights).for_each(|(own, &new)| *own = new);
        Ok(())
    }
}

impl Manifest for SystemManifest {
    const FILE_NAME: &'static str = "system.toml";
    const VERSION: u32 = 1;

    fn files(&self) -> Vec<&str> {
        let features = self.features.iter().map(|feature| &feature.file);
        features
            .chain([&self.text.file, &self.text.casing_file])
            .filter_map(Option::as_deref)
            .collect()
    }
}

/// How a system's text is prepared and finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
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
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            pop_limit: 50,
            table_limit: 20,
            shortlist: 0,
            distortion_limit: 6,
            unknown: UnknownWords::Pass,
        }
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

/// One feature of a system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FeatureEntry {
    /// Its name in n-best lists.
    pub name: String,
    /// What computes it.
    pub kind: FeatureKind,
    /// Its model file, if its kind has one.
    pub file: Option<String>,
    /// One weight for each of its values.
    pub weights: Vec<f32>,
}

/// What computes a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureKind {
    /// Minus the number of target words.
    WordPenalty,
    /// The number of phrases.
    PhrasePenalty,
    /// The phrase table's scores. A system has exactly one.
    PhraseTable,
    /// A lexicalised reordering table.
    Reordering,
    /// Minus the sum of the jumps in the source.
    Distortion,
    /// A language model's natural log probability.
    LanguageModel,
    /// A neural joint model's scores for the words and for their order.
    JointModel,
}
