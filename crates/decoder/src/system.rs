//! A decoder from a system folder.

use std::sync::Arc;

use mynah_io::{Error, FeatureEntry, FeatureKind, Stored, System};
use mynah_vocab::{Feature, LanguageModel, PhraseSource};

use crate::{Decoder, JointModel, SettingsError, model::Model};

impl Decoder {
    /// The decoder that a system's manifest describes. The caller names the types that read its
    /// files: the phrase table `P`, the language models `L` and the reordering tables `R`.
    pub fn open<P, L, R>(system: &System) -> Result<Self, Error>
    where
        P: PhraseSource + Stored + 'static,
        L: LanguageModel + Stored + 'static,
        R: Feature + Stored,
    {
        let manifest = system.manifest();
        let invalid = |error: SettingsError| system.error(error.to_string());
        let of_kind = |kind| manifest.features.iter().filter(move |entry| entry.kind == kind);
        let Some(table) = of_kind(FeatureKind::PhraseTable).next() else {
            return Err(system.error("lists no feature of kind `phrase-table`"));
        };
        let table: Arc<dyn PhraseSource> = Arc::new(load::<P>(system, table)?);

        let mut decoder = Self::over(Model::new(table.clone()));
        for entry @ FeatureEntry { name, kind, weights, .. } in &manifest.features {
            if *kind == FeatureKind::Reordering {
                decoder = decoder
                    .with_feature(name, load::<R>(system, entry)?, weights)
                    .map_err(invalid)?;
                continue;
            }
            let value_count = match kind {
                FeatureKind::PhraseTable => table.score_count(),
                FeatureKind::JointModel => JointModel::VALUES,
                _ => 1,
            };
            decoder.check_feature(name, weights, value_count).map_err(invalid)?;
            if *kind == FeatureKind::LanguageModel {
                decoder = decoder.with_language_model(name, load::<L>(system, entry)?, weights[0]);
                continue;
            }
            if *kind == FeatureKind::JointModel {
                decoder = decoder.with_joint_model(
                    name,
                    load(system, entry)?,
                    [weights[0], weights[1], weights[2]],
                );
                continue;
            }
            if of_kind(*kind).count() > 1 {
                return Err(
                    system.error(format!("feature `{name}` is of a kind that may stand only once"))
                );
            }
            let model = &mut decoder.model;
            let values = model.add_weights(name, weights);
            match kind {
                FeatureKind::WordPenalty => model.word_penalty = Some(values.start),
                FeatureKind::PhrasePenalty => model.phrase_penalty = Some(values.start),
                FeatureKind::Distortion => model.distortion = Some(values.start),
                _ => model.table_values = values,
            }
        }
        decoder.with_settings(manifest.search).map_err(invalid)
    }
}

fn load<T: Stored>(system: &System, entry: &FeatureEntry) -> Result<T, Error> {
    let missing = || system.error(format!("feature `{}` needs a `file`", entry.name));
    system.load(entry.file.as_deref().ok_or_else(missing)?)
}
