//! A translation system with its concrete types named: how the commands open, train and tune one.

#![allow(dead_code, unused_imports, reason = "each command uses a part of this module")]

mod adapt;
mod draft;
mod language;
mod material;
mod recipe;
mod train;
pub mod tune;

use anyhow::Result;
use mynah_decoder::{Decoder, SearchSettings, UnknownWords};
use mynah_io::System;
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;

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
    let decoder = Decoder::open::<PhraseTable, mynah_lm::Model, ReorderingTable>(system)?;
    Ok((decoder, Pipeline::open(system)?.tokenized(tokenized)))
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
