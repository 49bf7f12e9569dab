//! Tuning a system, and adapting its language models first.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use mynah_bleu::{Bleu, Scorer, Tokenizer};
use mynah_decoder::{Decoder, Translator};
use mynah_io::{FeatureKind, System, SystemManifest, TextOptions, TextReader, check_same_length};
use mynah_lm::Model;
use mynah_mert::Tuned;
use mynah_vocab::{Candidate, Corpus, LanguageModel, Metric};
use unicode_normalization::UnicodeNormalization;

use super::train::{SystemWriter, add_language_model, language_model_trainer};
use crate::shared::{Common, progress, tell};

const LIST_LENGTH: usize = 100;
const ADDED_LM_ORDER: usize = 5;
/// Each language model makes a hypothesis dearer, and with an in-domain one a narrower search
/// scores as well.
const ADDED_LM_POP_LIMIT: usize = 30;

/// Source lines with one or more translations of each.
pub struct TuningSet {
    pub source: Vec<String>,
    pub references: Vec<Vec<String>>,
}

impl TuningSet {
    pub fn read(common: Common, source: &Path, references: &[PathBuf]) -> Result<Self> {
        let lines = common.open(source)?.read_lines()?;
        ensure!(!lines.is_empty(), "{} has no lines", source.display());
        Ok(Self {
            references: read_references(common, references, Some((source, lines.len())))?,
            source: lines,
        })
    }
}

/// Reads files that must have as many lines as `like`, or else as the first of them.
pub fn read_references(
    common: Common,
    paths: &[PathBuf],
    like: Option<(&Path, usize)>,
) -> Result<Vec<Vec<String>>> {
    let texts =
        paths.iter().map(|path| common.open(path)?.read_lines()).collect::<Result<Vec<_>, _>>()?;
    for (path, lines) in paths.iter().zip(&texts) {
        check_same_length(like.unwrap_or((&paths[0], texts[0].len())), (path, lines.len()))?;
    }
    Ok(texts)
}

/// [`plain_bleu`] for a system's output. That has composed accents unless it is tokenised.
pub fn bleu(references: &[Vec<String>], tokenized: bool) -> Result<Scorer> {
    let like_output = |line: &String| if tokenized { line.clone() } else { line.nfc().collect() };
    let references = references.iter().map(|lines| lines.iter().map(like_output).collect());
    plain_bleu(&references.collect::<Vec<_>>(), tokenized)
}

/// BLEU of tokenised text as it is, or of raw text as `sacrebleu -lc` scores it.
pub fn plain_bleu(references: &[Vec<String>], tokenized: bool) -> Result<Scorer> {
    let tokenizer = if tokenized { Tokenizer::None } else { Tokenizer::default() };
    Ok(Scorer::new(Bleu { tokenizer, lowercase: !tokenized, ..Bleu::default() }, references)?)
}

/// Tunes the weights of `manifest`, whose files are in `folder`.
pub fn tune(
    folder: &SystemWriter,
    manifest: &mut SystemManifest,
    (source, tokenized): (&[String], bool),
    metric: &dyn Metric,
    options: &mynah_mert::Options,
) -> Result<Tuned> {
    let (mut decoder, pipeline) = super::open(&folder.preview(manifest.clone())?, tokenized)?;
    let prepare = |line: &String| pipeline.prepare(line.as_str(), |word| decoder.knows(word));
    let (prepared, initial): (Vec<_>, _) =
        (source.iter().map(prepare).collect(), decoder.weights().to_vec());
    let decode = |weights: &[f32]| {
        decoder.set_weights(weights);
        Decoder::map_with_scratch(&prepared, |sentence, scratch| {
            let list = decoder.n_best(sentence.request(), LIST_LENGTH, scratch).into_iter();
            list.map(|entry| Candidate {
                text: pipeline.finish_uncased(sentence, &entry),
                values: entry.values,
            })
            .collect()
        })
    };
    let tuned = mynah_mert::tune(&initial, metric, options, decode, &progress)?;
    tell(format_args!("tuned from BLEU {:.2} to {:.2}", tuned.history[0].score, tuned.score));
    manifest.set_weights(&tuned.weights);
    Ok(tuned)
}

/// A way to bring a language model of in-domain text into a system.
#[derive(
    serde::Deserialize, serde::Serialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord,
)]
#[serde(rename_all = "kebab-case")]
pub enum Adaptation {
    /// As a feature of its own.
    Add,
    /// In place of the first language model.
    Replace,
    /// Interpolated with the first, with weights fitted to the references.
    Mix,
}

impl Adaptation {
    /// Changes `manifest`, a copy of that of `system`. `held_out` is needed only for mixing.
    pub fn apply(
        self,
        (system, folder, manifest): (&System, &SystemWriter, &mut SystemManifest),
        texts: &[Corpus],
        held_out: &Corpus,
        memory: usize,
    ) -> Result<()> {
        if self == Self::Add {
            let file = Some(add_language_model(folder, "lm", texts, ADDED_LM_ORDER, memory)?);
            // Running the same command again must not add the same model again.
            if manifest.features.iter().all(|feature| feature.file != file) {
                manifest.add_feature(FeatureKind::LanguageModel, file, vec![0.0]);
                manifest.search.pop_limit = manifest.search.pop_limit.min(ADDED_LM_POP_LIMIT);
            }
            return Ok(());
        }
        let first = manifest
            .feature_mut(FeatureKind::LanguageModel)
            .and_then(|feature| feature.file.as_mut());
        let file = first.context("the system has no language model; use --add-lm")?;
        let old: Model = system.load(file)?;
        *file = if self == Self::Replace {
            add_language_model(folder, "lm", texts, old.order(), memory)?
        } else {
            let new = language_model_trainer(texts, old.order(), memory)?.build(&progress)?;
            let weights = Model::fit_mix(&[&old, &new], held_out)?;
            tell(format_args!("the new text has a share of {:.2} in the mixture", weights[1]));
            folder.add("lm", &Model::mix(&[&old, &new], &weights, &progress)?)?
        };
        Ok(())
    }
}

/// Lines that were read already, as a text to read again: their file may have been a pipe.
pub fn as_reader(lines: &[String]) -> Result<TextReader<'static>> {
    Ok(TextReader::new("the references", Cursor::new(lines.join("\n")), TextOptions::default())?)
}
