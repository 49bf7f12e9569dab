//! `normalizer.toml`: what a trained normaliser's folder consists of.

use mynah_io::{Error, Folder, Manifest, ModelFolder, Stored};
use mynah_vocab::{LanguageModel, Translator};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{LanguageModels, Model, Normalizer};

/// An open folder of a trained normaliser, for [`Normalizer::open_with`].
pub type NormalizerFolder = Folder<NormalizerManifest>;

/// The names of the normaliser's files. If it has a translator, the manifest also has the
/// decoder's search settings and features, as a system's has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct NormalizerManifest {
    /// The [`Model`].
    pub model: String,
    /// The language model of standard text in lower case.
    pub standard_lm: String,
    /// The language model of noisy text in lower case.
    pub noisy_lm: String,
    /// The language model of standard text with its capitals.
    pub cased_lm: String,
}

impl Manifest for NormalizerManifest {
    const FILE_NAME: &'static str = "normalizer.toml";
    const VERSION: u32 = 2;
    const KEYS: &'static [&'static str] =
        &["model", "standard-lm", "noisy-lm", "cased-lm", "search", "feature", "translation"];
    const FILE_KEYS: &'static [&'static str] =
        &["model", "standard-lm", "noisy-lm", "cased-lm", "file", "phrases", "language-models"];
}

/// What a normaliser needs to know of the decoder's part.
#[derive(Deserialize)]
struct TranslatorPart {
    search: Option<Search>,
    feature: Option<IgnoredAny>,
    translation: Option<Version1>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Search {
    distortion_limit: usize,
    pop_limit: Option<usize>,
    table_limit: Option<usize>,
}

/// The translator as version 1 lists it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Version1 {
    phrases: String,
    language_models: Vec<String>,
    weights: Vec<f32>,
}

impl Version1 {
    /// The same folder with the features that it stands for.
    fn upgrade(self, folder: &NormalizerFolder) -> Result<NormalizerFolder, Error> {
        #[derive(Serialize)]
        struct Feature {
            name: String,
            kind: &'static str,
            file: Option<String>,
            weights: Vec<f32>,
        }
        #[derive(Serialize)]
        struct Version2 {
            search: Search,
            feature: Vec<Feature>,
        }
        let (found, expected) = (self.weights.len(), 7 + self.language_models.len());
        if found != expected {
            return Err(
                folder.error(format!("has {found} weights, but the translator needs {expected}"))
            );
        }
        let table = ("phrase-table", Some(self.phrases), 4);
        let fixed = [
            ("word-penalty", None, 1),
            ("phrase-penalty", None, 1),
            table,
            ("distortion", None, 1),
        ];
        let models = self.language_models.into_iter().map(|file| ("language-model", Some(file), 1));
        let mut weights = self.weights.into_iter();
        let feature =
            fixed.into_iter().chain(models).enumerate().map(|(at, (kind, file, count))| Feature {
                name: format!("{kind}{at}"),
                kind,
                file,
                weights: weights.by_ref().take(count).collect(),
            });
        let search = Search { distortion_limit: 0, pop_limit: Some(4), table_limit: Some(5) };
        folder.with(&Version2 { search, feature: feature.collect() })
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
        translator: impl FnOnce(&NormalizerFolder) -> Result<T, Error>,
    ) -> Result<Self, Error>
    where
        L: LanguageModel + Stored + 'static,
        T: Translator<Scratch: 'static> + Send + 'static,
    {
        let translator = match folder.settings()? {
            TranslatorPart { translation: Some(old), .. } => translator(&old.upgrade(folder)?)?,
            TranslatorPart { feature: None, .. } => return Self::open::<L>(folder),
            TranslatorPart { search: Some(Search { distortion_limit: 0, .. }), .. } => {
                translator(folder)?
            }
            _ => {
                return Err(
                    folder.error("needs a distortion limit of 0, since normalising never reorders")
                );
            }
        };
        Ok(Self::open::<L>(folder)?.with_translator(translator))
    }

    /// The normaliser in a folder without its translator, which only [`normalize`](Self::normalize)
    /// uses. `L` reads its language models.
    ///
    /// # Errors
    /// If a file is damaged or of another kind.
    pub fn open<L: LanguageModel + Stored + 'static>(
        folder: &NormalizerFolder,
    ) -> Result<Self, Error> {
        let manifest: NormalizerManifest = folder.settings()?;
        let language_models = LanguageModels::<L> {
            standard: folder.load(&manifest.standard_lm)?,
            noisy: folder.load(&manifest.noisy_lm)?,
            cased: folder.load(&manifest.cased_lm)?,
        };
        Ok(Self::new(folder.load::<Model>(&manifest.model)?, language_models))
    }
}
