//! Which features a system has, with their files and weights.

use mynah_vocab::WeightCountError;
use serde::{Deserialize, Serialize};

use crate::{JointModel, SearchSettings};

/// Each language model makes a hypothesis dearer, and with an in-domain one a narrower search
/// scores as well.
const ADDED_LM_POP_LIMIT: usize = 30;
const IN_DOMAIN_LM_WEIGHT: f32 = 0.2;

/// The decoder's part of a folder's manifest. [`Decoder::open`](crate::Decoder::open) reads it,
/// and a folder's writer takes it as settings. New features get Moses' starting weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Configuration {
    /// How the decoder searches.
    #[serde(default)]
    pub search: SearchSettings,
    /// The features, in the order of their values.
    #[serde(rename = "feature")]
    pub features: Vec<FeatureEntry>,
}

/// What a language model is for, which decides the weight that tuning starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LmRole {
    /// The model of all target text.
    Main,
    /// A model of the in-domain part of that text.
    InDomain,
    /// A model over word classes.
    Classes,
    /// A model that a tuned system gets later. It has no weight until the system is tuned again,
    /// and lowers the pop limit to 30.
    Added,
    /// One of a normaliser's models, whose phrase table should mostly decide.
    Normalizing,
}

impl Configuration {
    /// The features that every system starts with: the two penalties, the phrase table in this file
    /// with its number of scores, its reordering table if it has one, and distortion.
    pub fn new(
        search: SearchSettings,
        phrases: String,
        score_count: usize,
        reordering: impl Into<Option<String>>,
    ) -> Self {
        let mut own = Self { search, features: Vec::new() };
        // Scores past the usual four mark kinds of pairs, of which nothing is known before tuning.
        let weights = (0..score_count).map(|score| if score < 4 { 0.2 } else { 0.0 }).collect();
        own.add_feature(FeatureKind::WordPenalty, None, vec![-1.0]);
        own.add_feature(FeatureKind::PhrasePenalty, None, vec![0.2]);
        own.add_feature(FeatureKind::PhraseTable, Some(phrases), weights);
        if let Some(file) = reordering.into() {
            own.add_feature(FeatureKind::Reordering, Some(file), vec![0.3; 6]);
        }
        own.add_feature(FeatureKind::Distortion, None, vec![0.3]);
        own
    }

    /// Adds the language model in this file, unless it has that one already.
    pub fn add_language_model(&mut self, file: String, role: LmRole) {
        if self.features.iter().any(|feature| feature.file.as_ref() == Some(&file)) {
            return;
        }
        let weight = match role {
            LmRole::Main => 0.5,
            LmRole::InDomain => IN_DOMAIN_LM_WEIGHT,
            LmRole::Classes => 0.1,
            LmRole::Normalizing => 0.05,
            LmRole::Added => {
                self.search.pop_limit = self.search.pop_limit.min(ADDED_LM_POP_LIMIT);
                0.0
            }
        };
        self.add_feature(FeatureKind::LanguageModel, Some(file), vec![weight]);
    }

    /// Adds the joint model in this file.
    pub fn add_joint_model(&mut self, file: String) {
        self.add_feature(FeatureKind::JointModel, Some(file), JointModel::WEIGHTS.into());
    }

    /// Adds a feature of your own, with its model file if it has one.
    /// [`Decoder::open_with`](crate::Decoder::open_with) opens such a system.
    pub fn add_own(&mut self, name: &str, file: Option<String>, weights: &[f32]) {
        let (name, weights) = (name.to_owned(), weights.to_vec());
        self.features.push(FeatureEntry { name, kind: FeatureKind::Own, file, weights });
    }

    /// The file of the first language model.
    pub fn main_language_model(&mut self) -> Option<&mut String> {
        let is_model = |feature: &&mut FeatureEntry| feature.kind == FeatureKind::LanguageModel;
        self.features.iter_mut().find(is_model)?.file.as_mut()
    }

    /// If a language model has no weight yet, all weights with a likely one for it. Tuning that
    /// tries those ends higher than tuning that only climbs from nothing.
    pub fn guess_weights(&self) -> Option<Vec<f32>> {
        let is_new = |feature: &FeatureEntry| {
            feature.kind == FeatureKind::LanguageModel && feature.weights == [0.0]
        };
        let guess = |feature: &FeatureEntry| {
            if is_new(feature) { vec![IN_DOMAIN_LM_WEIGHT] } else { feature.weights.clone() }
        };
        self.features.iter().any(is_new).then(|| self.features.iter().flat_map(guess).collect())
    }

    /// Replaces the weights of all features, in order.
    ///
    /// # Errors
    /// If there are too many or too few. The old ones then stay.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), WeightCountError> {
        let expected = self.features.iter().map(|feature| feature.weights.len()).sum();
        WeightCountError::check(weights, expected)?;
        let own = self.features.iter_mut().flat_map(|feature| &mut feature.weights);
        own.zip(weights).for_each(|(own, &new)| *own = new);
        Ok(())
    }

    /// Adds a feature under the name that Moses would give it, such as `LM1`.
    fn add_feature(&mut self, kind: FeatureKind, file: Option<String>, weights: Vec<f32>) {
        let stem = match kind {
            FeatureKind::PhraseTable => "TranslationModel".into(),
            FeatureKind::Reordering => "LexicalReordering".into(),
            FeatureKind::LanguageModel => "LM".into(),
            _ => format!("{kind:?}"),
        };
        let mut names = (0..=self.features.len()).map(|number| format!("{stem}{number}"));
        let name = names.find(|name| self.features.iter().all(|feature| feature.name != *name));
        self.features.push(FeatureEntry { name: name.unwrap_or_default(), kind, file, weights });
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
#[non_exhaustive]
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
    /// A program's own feature, which it knows by its name.
    Own,
}
