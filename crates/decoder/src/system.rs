//! A decoder from a folder.

use std::sync::Arc;

use mynah_io::{Error, ModelFolder, Stored};
use mynah_vocab::{Feature, LanguageModel, PhraseSource};

use crate::{Configuration, Decoder, FeatureEntry, FeatureKind, SettingsError};

impl Decoder {
    /// The decoder of a system, or of a normaliser's folder. The caller names the types that read
    /// its files: the phrase table `P`, the language models `L` and the reordering tables `R`.
    ///
    /// # Errors
    /// If a file is of another kind, or the manifest's settings or weights do not fit.
    pub fn open<P, L, R>(system: &impl ModelFolder) -> Result<Self, Error>
    where
        P: PhraseSource + Stored + 'static,
        L: LanguageModel + Stored + 'static,
        R: Feature + Stored,
    {
        Self::open_with::<P, L, R, _>(system, |_, FeatureEntry { name, .. }| {
            Err(system.error(format!("only the program that added feature `{name}` can open it")))
        })
    }

    /// As [`open`](Self::open). For each feature of kind [`Own`](FeatureKind::Own), `add_own` loads
    /// it and adds it with [`with_feature`](Self::with_feature).
    pub fn open_with<P, L, R, E>(
        system: &impl ModelFolder,
        mut add_own: impl FnMut(Self, &FeatureEntry) -> Result<Self, E>,
    ) -> Result<Self, E>
    where
        P: PhraseSource + Stored + 'static,
        L: LanguageModel + Stored + 'static,
        R: Feature + Stored,
        E: From<Error>,
    {
        let Configuration { search, features } = system.settings()?;
        let invalid = |error: SettingsError| system.error(error.to_string());
        let table = features.iter().find(|entry| entry.kind == FeatureKind::PhraseTable);
        let table = table.ok_or_else(|| system.error("lists no feature of kind `phrase-table`"))?;
        let mut decoder = Self::without_features(Arc::new(table.load::<P>(system)?));
        for entry @ FeatureEntry { name, kind, weights, .. } in &features {
            let added = match kind {
                FeatureKind::Own => Ok(add_own(decoder, entry)?),
                FeatureKind::Reordering => {
                    decoder.with_feature(name, entry.load::<R>(system)?, weights)
                }
                FeatureKind::LanguageModel => {
                    decoder.check_feature(name, weights, 1).map_err(invalid)?;
                    Ok(decoder.with_language_model(name, entry.load::<L>(system)?, weights[0]))
                }
                FeatureKind::JointModel => {
                    decoder.with_joint_model(name, entry.load(system)?, weights)
                }
                _ if features.iter().filter(|other| other.kind == *kind).count() > 1 => {
                    let message = format!("feature `{name}` is of a kind that may stand only once");
                    return Err(system.error(message).into());
                }
                _ => decoder.with_built_in(entry),
            };
            decoder = added.map_err(invalid)?;
        }
        Ok(decoder.with_settings(search).map_err(invalid)?)
    }
}

impl FeatureEntry {
    /// The model in its file.
    pub fn load<T: Stored>(&self, system: &impl ModelFolder) -> Result<T, Error> {
        let missing = || system.error(format!("feature `{}` needs a `file`", self.name));
        system.load(self.file.as_deref().ok_or_else(missing)?)
    }
}
