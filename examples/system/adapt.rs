//! Bringing a language model of in-domain text into a system.

use std::{collections::HashSet, io::Cursor, path::Path};

use anyhow::{Context, Result, ensure};
use mynah_io::{FeatureKind, System, SystemManifest, TextOptions, TextReader};
use mynah_lm::{Model, Score, Trainer};
use mynah_text::belongs_to_other;
use mynah_vocab::{Corpus, LanguageModel};

use super::{Draft, Pipeline, TuningSet};
use crate::shared::{progress, tell};

const ADDED_LM_ORDER: usize = 5;
/// Each language model makes a hypothesis dearer, and with an in-domain one a narrower search
/// scores as well.
const ADDED_LM_POP_LIMIT: usize = 30;

/// With fewer, all of the references may be stock phrases that any text has.
const MIN_LEAKED_REFERENCES: usize = 20;
/// A word that a model lacks is taken for one of this many, as in IRSTLM. Otherwise the model with
/// the fewest words would have the lowest perplexity.
const POSSIBLE_WORDS: f64 = 1e7;
/// How many times the old model's perplexity a replacement may have, if the old one is deleted.
const MAX_PERPLEXITY_RATIO: f64 = 2.0;
/// The same if it is kept. A sound model of another domain than the references' stays below this.
const MAX_PERPLEXITY_RATIO_OF_COPY: f64 = 30.0;
/// Any model that does this well will serve, even beside one that has seen the references.
const LOW_PERPLEXITY: f64 = 100.0;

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
        files: Vec<TextReader<'_>>,
        set: &TuningSet,
    ) -> Result<()> {
        let system = self.preview()?;
        let pipeline = Pipeline::open(&system)?.tokenized(set.tokenized);
        let (source, references) =
            (prepare(&pipeline, &set.source)?, prepare(&pipeline, &set.references[0])?);
        let read = |file: TextReader<'_>| {
            let name = file.path().display().to_string();
            let text = pipeline.read_target(Trainer::check_text(file.check_one_side()?)?)?;
            let [own, target, source] = [&text, &references, &source]
                .map(|text| (0..text.len()).flat_map(|at| text.words(at)));
            ensure!(
                !belongs_to_other(own, target, source),
                "{name} is in the source language; give text in the target language"
            );
            check_held_out(&references, &text, &name).map(|()| text)
        };
        let texts = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        if how == Adaptation::Add {
            if self.manifest.add_language_model(self.train_lm("lm", &texts, ADDED_LM_ORDER)?, 0.0) {
                let search = &mut self.manifest.search;
                search.pop_limit = search.pop_limit.min(ADDED_LM_POP_LIMIT);
            }
            return Ok(());
        }
        let old: Model = system.load(first_lm(&mut self.manifest)?)?;
        *first_lm(&mut self.manifest)? = if how == Adaptation::Replace {
            self.train_lm("lm", &texts, old.order())?
        } else {
            let new = self.lm_trainer(&texts, old.order())?.build(&progress)?;
            let weights = Model::fit_mix(&[&old, &new], &references)?;
            tell(format_args!("the new text has a share of {:.2} in the mixture", weights[1]));
            self.folder.add("lm", &Model::mix(&[&old, &new], &weights, &progress)?)?
        };
        Ok(())
    }

    /// Refuses a first language model that predicts the references far worse than that of `old`.
    pub fn check_replacement(
        &self,
        old: &System,
        path: &Path,
        set: &TuningSet,
        is_in_place: bool,
    ) -> Result<()> {
        let references =
            prepare(&Pipeline::open(old)?.tokenized(set.tokenized), &set.references[0])?;
        let perplexity = |system: &System| -> Result<f64> {
            let model: Model = system.load(first_lm(&mut system.manifest().clone())?)?;
            let ids = |line| references.words(line).map(|word| model.id(word));
            // Sentence by sentence, so that one long line does not decide.
            let scores = model.score_sentences((0..references.len()).map(ids));
            let log10 = |score: &Score| {
                (score.log10 - score.unknown as f64 * POSSIBLE_WORDS.log10()) / score.tokens as f64
            };
            Ok(10_f64.powf(-scores.iter().map(log10).sum::<f64>() / scores.len() as f64))
        };
        let (old, new) = (perplexity(old)?, perplexity(&self.preview()?)?);
        let ratio = if is_in_place { MAX_PERPLEXITY_RATIO } else { MAX_PERPLEXITY_RATIO_OF_COPY };
        ensure!(
            new <= LOW_PERPLEXITY.max(ratio * old),
            "a model of {} is far worse than the one that it would replace, with a perplexity of \
             {new:.0} on the references against {old:.0}; check the file, or use --add-lm",
            path.display()
        );
        Ok(())
    }
}

fn first_lm(manifest: &mut SystemManifest) -> Result<&mut String> {
    let first = manifest.feature_mut(FeatureKind::LanguageModel);
    first.and_then(|lm| lm.file.as_mut()).context("the system has no language model; use --add-lm")
}

/// A side of the tuning set, as a language model would see it.
fn prepare(pipeline: &Pipeline, lines: &[String]) -> Result<Corpus> {
    let text = Cursor::new(lines.join("\n"));
    Ok(pipeline.read_target(TextReader::new("the tuning set", text, TextOptions::default())?)?)
}

/// A model that has seen the references looks far better on them than it is on other text.
fn check_held_out(references: &Corpus, text: &Corpus, name: &str) -> Result<()> {
    let line = |corpus: &Corpus, at| corpus.words(at).collect::<Vec<_>>().join(" ");
    let mut unseen: HashSet<_> = (0..references.len()).map(|at| line(references, at)).collect();
    let all = unseen.len();
    (0..text.len()).for_each(|at| _ = unseen.remove(&line(text, at)));
    let leaked = all - unseen.len();
    ensure!(
        leaked < MIN_LEAKED_REFERENCES || 2 * leaked <= all,
        "{name} has {leaked} of the tuning set's {all} references, so tuning would trust it too \
         much; take them out of it, or tune on other sentences"
    );
    Ok(())
}
