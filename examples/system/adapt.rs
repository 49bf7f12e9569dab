//! Bringing a language model of in-domain text into a system.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result};
use mynah_io::{FeatureKind, TextOptions, TextReader};
use mynah_lm::{Model, Trainer};
use mynah_vocab::LanguageModel;

use super::{Draft, Pipeline, TuningSet};
use crate::shared::{Common, progress, tell};

const ADDED_LM_ORDER: usize = 5;
/// Each language model makes a hypothesis dearer, and with an in-domain one a narrower search
/// scores as well.
const ADDED_LM_POP_LIMIT: usize = 30;

/// Where the new model goes.
#[derive(serde::Deserialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Adaptation {
    /// As a feature of its own.
    Add,
    /// In place of the first language model.
    Replace,
    /// Interpolated with the first, with weights fitted to the references.
    Mix,
}

impl Draft {
    /// Trains one model of all `files`, which are raw or tokenised as `set` is.
    pub fn adapt(
        &mut self,
        how: Adaptation,
        common: Common,
        files: &[&Path],
        set: &TuningSet,
    ) -> Result<()> {
        let system = self.preview()?;
        let pipeline = Pipeline::open(&system)?.tokenized(set.tokenized);
        let read = |path| Ok(pipeline.read_target(Trainer::check_text(common.open(path)?)?)?);
        let texts = files.iter().map(read).collect::<Result<Vec<_>>>()?;
        if how == Adaptation::Add {
            if self.manifest.add_language_model(self.train_lm("lm", &texts, ADDED_LM_ORDER)?, 0.0) {
                let search = &mut self.manifest.search;
                search.pop_limit = search.pop_limit.min(ADDED_LM_POP_LIMIT);
            }
            return Ok(());
        }
        let old: Model = system.load(self.first_lm()?)?;
        *self.first_lm()? = if how == Adaptation::Replace {
            self.train_lm("lm", &texts, old.order())?
        } else {
            let new = self.lm_trainer(&texts, old.order())?.build(&progress)?;
            // Not from their file again, which may have been a pipe.
            let references = Cursor::new(set.references[0].join("\n"));
            let references = TextReader::new("the references", references, TextOptions::default())?;
            let weights = Model::fit_mix(&[&old, &new], &pipeline.read_target(references)?)?;
            tell(format_args!("the new text has a share of {:.2} in the mixture", weights[1]));
            self.folder.add("lm", &Model::mix(&[&old, &new], &weights, &progress)?)?
        };
        Ok(())
    }

    fn first_lm(&mut self) -> Result<&mut String> {
        let first = self.manifest.feature_mut(FeatureKind::LanguageModel);
        first
            .and_then(|lm| lm.file.as_mut())
            .context("the system has no language model; use --add-lm")
    }
}
