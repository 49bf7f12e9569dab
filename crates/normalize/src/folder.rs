//! `normalizer.toml`: what a trained normaliser's folder consists of.

use mynah_io::{
    Error, FeatureKind, Folder, FolderWriter, Manifest, ModelFault, SearchSettings, Stored, System,
    SystemManifest,
};
use mynah_vocab::{LanguageModel, Translator};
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
    /// How the translator searches. Its distortion limit must be 0.
    #[serde(default = "monotone_search")]
    pub search: SearchSettings,
}

/// Wider searches find the same translations.
fn monotone_search() -> SearchSettings {
    SearchSettings { distortion_limit: 0, pop_limit: 4, table_limit: 5, ..Default::default() }
}

/// The parts of a translator from noisy to standard text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TranslationEntry {
    /// The phrase table.
    pub phrases: String,
    /// Its language models.
    pub language_models: Vec<String>,
    /// The tuned weights of the word penalty, the phrase penalty, the table's scores, distortion and
    /// the language models. Without any, it has those that tuning starts from.
    pub weights: Vec<f32>,
}

impl NormalizerManifest {
    /// The translator of a folder, if it has one. `open` opens a translation system, as
    /// `Decoder::open` of `mynah-decoder` does.
    pub fn open_translator<T>(
        folder: &NormalizerFolder,
        open: impl FnOnce(&System) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let Self { translation: Some(entry), search, .. } = folder.manifest() else {
            return Ok(None);
        };
        if search.distortion_limit != 0 {
            return Err(folder.error("has a distortion limit, but normalising never reorders"));
        }
        let mut system = SystemManifest { search: *search, ..Default::default() };
        system.add_feature(FeatureKind::WordPenalty, None, vec![-1.0]);
        system.add_feature(FeatureKind::PhrasePenalty, None, vec![0.2]);
        system.add_feature(FeatureKind::PhraseTable, Some(entry.phrases.clone()), vec![0.2; 4]);
        system.add_feature(FeatureKind::Distortion, None, vec![0.3]);
        for file in &entry.language_models {
            system.add_feature(FeatureKind::LanguageModel, Some(file.clone()), vec![0.05]);
        }
        let weights: Vec<_> = system.features.iter_mut().flat_map(|f| &mut f.weights).collect();
        let (found, expected) = (entry.weights.len(), weights.len());
        if found != 0 && found != expected {
            return Err(
                folder.error(format!("has {found} weights, but the translator needs {expected}"))
            );
        }
        weights.into_iter().zip(&entry.weights).for_each(|(weight, tuned)| *weight = *tuned);
        open(&folder.view(system)).map(Some).map_err(|error| match error {
            Error::Model { fault: ModelFault::Manifest(message), .. } => folder.error(message),
            other => other,
        })
    }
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
            search: monotone_search(),
        })
    }
}

impl Normalizer {
    /// The whole normaliser in a folder, which gives the output of `mynah-normalize --model`. `L`
    /// reads its language models, and `translator` is `Decoder::open` of `mynah-decoder`.
    ///
    /// # Errors
    /// If a file is damaged or of another kind, or the manifest's weights or settings do not fit.
    pub fn open_with<L, T>(
        folder: &NormalizerFolder,
        translator: impl FnOnce(&System) -> Result<T, Error>,
    ) -> Result<Self, Error>
    where
        L: LanguageModel + Stored + 'static,
        T: Translator<Scratch: 'static> + Send + 'static,
    {
        let translator = NormalizerManifest::open_translator(folder, translator)?;
        Ok(translator.into_iter().fold(Self::open::<L>(folder)?, Self::with_translator))
    }

    /// The normaliser in a folder without its translator, which only [`normalize`](Self::normalize)
    /// uses. `L` reads its language models.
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
