//! A translation system with its concrete types named: how the commands open, train and tune one.

#![allow(dead_code, unused_imports, reason = "each command uses a part of this module")]

mod adapt;
mod draft;
mod language;
mod material;
mod recipe;
mod train;
pub mod tune;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mynah_decoder::{Decoder, SearchSettings, UnknownWords};
use mynah_io::System;
use mynah_normalize::{Normalizer, NormalizerFolder};
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;
use mynah_text::Language;

pub use self::{
    adapt::Adaptation,
    draft::Draft,
    material::{Material, Reading},
    recipe::{Extra, Recipe},
    tune::TuningSet,
};

/// The search takes memory for each word, so a file without line ends is refused early.
pub const MAX_LINE_BYTES: usize = 128 << 10;

pub type Pipeline = mynah_text::Pipeline<mynah_lm::Model>;

pub fn open(system: &System, tokenized: bool) -> Result<(Decoder, Pipeline)> {
    NormalizerOptions::default().open(system, tokenized)
}

/// What noisy words are read through.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct NormalizerOptions {
    /// Read noisy words through this trained normaliser [default: for English, the built-in one]
    #[arg(long, value_name = "DIR")]
    pub normalizer: Option<PathBuf>,
    /// Read every word as it is spelled
    #[arg(long, conflicts_with = "normalizer")]
    pub no_normalizer: bool,
}

impl NormalizerOptions {
    pub fn open(&self, system: &System, tokenized: bool) -> Result<(Decoder, Pipeline)> {
        let decoder = Decoder::open::<PhraseTable, mynah_lm::Model, ReorderingTable>(system)?;
        let pipeline = Pipeline::open(system)?.tokenized(tokenized);
        let (preparation, language) = (pipeline.preparation(), &system.manifest().text.source_lang);
        let normalizer = match &self.normalizer {
            Some(folder) => Normalizer::open::<mynah_lm::Model>(&NormalizerFolder::open(folder)?)?,
            None if preparation.repair
                && preparation.source == Language::English
                && !self.no_normalizer =>
            {
                Normalizer::english()
            }
            None => return Ok((decoder, pipeline)),
        };
        ensure!(
            normalizer.is_for(language),
            "the normaliser is not for `{language}`, the system's source language"
        );
        ensure!(
            self.normalizer.is_none() || !tokenized,
            "a normaliser reads raw text; leave out --tokenized"
        );
        let edits =
            move |line: &str| normalizer.edits_for_translation(line, &mut Default::default());
        Ok((decoder, pipeline.with_normalizer(edits)))
    }
}

/// Search settings that replace the system's own.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct SearchOptions {
    /// Hypotheses made for each number of translated words
    #[arg(long, value_name = "N")]
    pub pop_limit: Option<usize>,
    /// Translations tried for each source phrase; 0 for all
    #[arg(long, value_name = "N")]
    pub table_limit: Option<usize>,
    /// The longest jump in the source; 0 is monotone
    #[arg(long, value_name = "N")]
    pub distortion_limit: Option<usize>,
    /// What happens to a word without a translation
    #[arg(long, value_name = "pass|drop")]
    pub unknown: Option<UnknownWords>,
}

impl SearchOptions {
    pub fn over(self, settings: SearchSettings) -> SearchSettings {
        SearchSettings {
            pop_limit: self.pop_limit.unwrap_or(settings.pop_limit),
            table_limit: self.table_limit.unwrap_or(settings.table_limit),
            distortion_limit: self.distortion_limit.unwrap_or(settings.distortion_limit),
            unknown: self.unknown.unwrap_or(settings.unknown),
            ..settings
        }
    }
}
