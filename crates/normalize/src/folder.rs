//! `normalizer.toml`: what a trained normaliser's folder consists of.

use mynah_io::{Error, Folder, FolderWriter, Manifest, Stored};
use mynah_vocab::LanguageModel;
use serde::{Deserialize, Serialize};

use crate::{LanguageModels, Model, Normalizer, Trained};

/// An open folder of a trained normaliser, for [`Normalizer::open`].
pub type NormalizerFolder = Folder<NormalizerManifest>;

/// The content of `normalizer.toml`: the names of the folder's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct NormalizerManifest {
    /// The [`Model`].
    pub model: String,
    /// The language model of standard text in lower case.
    pub standard_lm: String,
    /// The language model of noisy text in lower case.
    pub noisy_lm: String,
    /// The language model of standard text with its capitals.
    pub cased_lm: String,
    /// The phrase-based translator, which the caller trains and opens.
    pub translation: Option<TranslationEntry>,
}

/// The parts of a translator from noisy to standard text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TranslationEntry {
    /// The phrase table.
    pub phrases: String,
    /// Its language models.
    pub language_models: Vec<String>,
    /// The tuned weights of all its features.
    pub weights: Vec<f32>,
}

impl Manifest for NormalizerManifest {
    const FILE_NAME: &'static str = "normalizer.toml";
    const VERSION: u32 = 1;

    fn files(&self) -> Vec<&str> {
        let translation = self
            .translation
            .iter()
            .flat_map(|entry| entry.language_models.iter().chain([&entry.phrases]));
        let own = [&self.model, &self.standard_lm, &self.noisy_lm, &self.cased_lm];
        own.into_iter().chain(translation).map(String::as_str).collect()
    }
}

impl<L: Stored> Trained<L> {
    /// Stores the models, and returns their manifest for the caller to complete and commit.
    pub fn add_to(
        &self,
        folder: &FolderWriter<NormalizerManifest>,
    ) -> Result<NormalizerManifest, Error> {
        Ok(NormalizerManifest {
            model: folder.add("model", &self.model)?,
            standard_lm: folder.add("standard", &self.language_models.standard)?,
            noisy_lm: folder.add("noisy", &self.language_models.noisy)?,
            cased_lm: folder.add("cased", &self.language_models.cased)?,
            translation: None,
        })
    }
}

impl Normalizer {
    /// The normaliser in a folder, without its translator. `L` reads its language models.
    pub fn open<L: LanguageModel + Stored + 'static>(
        folder: &NormalizerFolder,
    ) -> Result<Self, Error> {
        let manifest = folder.manifest();
        let language_models = LanguageModels::<L> {
            standard: folder.load(&manifest.standard_lm)?,
            noisy: folder.load(&manifest.noisy_lm)?,
            cased: folder.load(&manifest.cased_lm)?,
        };
        Ok(Self::new(folder.load::<Model>(&manifest.model)?, language_models))
    }
}
