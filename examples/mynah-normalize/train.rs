//! The `train` subcommand.

use std::path::PathBuf;

use anyhow::Result;
use mynah_io::{FolderWriter, ParallelReader};
use mynah_normalize::TrainingText;

use crate::shared::{Common, Memory};
use crate::system;

#[derive(clap::Args)]
pub struct Training {
    /// The folder to write the model to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the text
    #[arg(long, value_name = "CODE", default_value = "en")]
    lang: String,
    /// Noisy messages and their standard forms, line by line
    #[arg(long, num_args = 2, value_names = ["RAW", "STD"])]
    pairs: Vec<PathBuf>,
    /// The same in one file, as lines of raw<TAB>standard or `raw ||| standard`
    #[arg(short, long, value_name = "FILE")]
    input: Vec<PathBuf>,
    /// Lines of token<TAB>normal form, with a blank line between tweets
    #[arg(long, value_name = "TSV")]
    lexnorm: Vec<PathBuf>,
    /// Standard text, one sentence a line
    #[arg(long, value_name = "FILE")]
    standard: Vec<PathBuf>,
    /// Noisy text, one message a line
    #[arg(long, value_name = "FILE")]
    noisy: Vec<PathBuf>,
    /// Lines of token<TAB>part of speech, with a blank line between tweets
    #[arg(long, value_name = "TSV")]
    pos: Vec<PathBuf>,
    #[command(flatten)]
    memory: Memory,
}

pub fn run(training: &Training, common: Common) -> Result<()> {
    let (folder, mut text) =
        (FolderWriter::create(&training.out)?, TrainingText::new(&training.lang));
    for [raw, standard] in training.pairs.as_chunks().0 {
        text.read_pairs(common.open(raw)?, common.open(standard)?)?;
    }
    for path in &training.input {
        text.read_parallel(ParallelReader::from_file(common.open(path)?, None)?)?;
    }
    training.lexnorm.iter().try_for_each(|path| text.read_annotated(common.open(path)?))?;
    training.pos.iter().try_for_each(|path| text.read_tagged(common.open(path)?))?;
    training.standard.iter().try_for_each(|path| text.read_standard(common.open(path)?))?;
    training.noisy.iter().try_for_each(|path| text.read_noisy(common.open(path)?))?;
    system::train(text, training.memory.bytes(), folder)
}
