//! Tunes a system's weights for BLEU, or finds weights for any decoder's n-best lists.

mod shared;
mod system;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;
use mynah_io::System;
use mynah_mert::{NbestLists, Options};
use shared::{Common, Memory, tell};
use system::{
    SearchOptions,
    train::SystemWriter,
    tune::{self, Adaptation, TuningSet},
};

/// Tunes a system's weights for BLEU, or finds weights for any decoder's n-best lists.
///
/// Search settings that are given here are saved with the system.
#[derive(Parser)]
#[command(name = "mynah-tune", version)]
struct Arguments {
    /// The folder of the system
    #[arg(long, value_name = "DIR", required_unless_present = "nbest", requires = "source")]
    system: Option<PathBuf>,
    /// Source sentences, one to a line
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Their translations: one file for each reference
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    reference: Vec<PathBuf>,
    /// Write the tuned system here, and leave the first as it is
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// All text is split on spaces already, and is used as it is
    #[arg(long)]
    tokenized: bool,
    /// Add a language model of this target text as a feature of its own; lowers the pop limit to 30
    #[arg(long, value_name = "TEXT", num_args = 1..)]
    add_lm: Vec<PathBuf>,
    /// Replace the language model with one of this text
    #[arg(long, value_name = "TEXT", conflicts_with = "mix_lm")]
    replace_lm: Option<PathBuf>,
    /// Interpolate the language model with one of this text
    #[arg(long, value_name = "TEXT")]
    mix_lm: Option<PathBuf>,
    /// Lists in Moses' format, in place of a system; the weights go to standard output
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["system", "source", "out", "add_lm", "replace_lm", "mix_lm", "SearchOptions"])]
    nbest: Vec<PathBuf>,
    /// Fixes the random choices
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most times to decode
    #[arg(long, value_name = "N", default_value_t = Options::default().max_iterations)]
    iterations: usize,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let options = Options {
        seed: arguments.seed,
        max_iterations: arguments.iterations,
        ..Options::default()
    };
    arguments.common.run(|| match (&arguments.system, &arguments.source) {
        (Some(system), Some(source)) => tune_system(&arguments, system, source, &options),
        _ => tune_lists(&arguments, &options),
    })
}

fn tune_system(arguments: &Arguments, path: &Path, source: &Path, options: &Options) -> Result<()> {
    let &Arguments { common, tokenized, .. } = arguments;
    let (system, out) = (System::open(path)?, arguments.out.as_deref().unwrap_or(path));
    let TuningSet { source, references } = TuningSet::read(common, source, &arguments.reference)?;
    let folder = SystemWriter::create(out)?;
    let mut manifest = system.manifest().clone();

    let (_, pipeline) = system::open(&system, tokenized)?;
    let held_out = pipeline.read_target(tune::as_reader(&references[0])?)?;
    let adaptations = (arguments.replace_lm.iter().map(|text| (Adaptation::Replace, text)))
        .chain(arguments.mix_lm.iter().map(|text| (Adaptation::Mix, text)))
        .chain(arguments.add_lm.iter().map(|text| (Adaptation::Add, text)));
    for (adaptation, text) in adaptations {
        let text = pipeline.read_target(common.open(text)?)?;
        adaptation.apply(
            (&system, &folder, &mut manifest),
            &[text],
            &held_out,
            arguments.memory.bytes(),
        )?;
    }
    manifest.search = arguments.search.over(manifest.search);
    folder.copy_from(&system, &manifest)?;

    tune::tune(
        &folder,
        &mut manifest,
        (&source, tokenized),
        &tune::bleu(&references, tokenized)?,
        options,
    )?;
    folder.commit(&manifest)?;
    tell(format_args!("wrote the system to {}", out.display()));
    Ok(())
}

fn tune_lists(arguments: &Arguments, options: &Options) -> Result<()> {
    let references = tune::read_references(arguments.common, &arguments.reference, None)?;
    let files: Result<Vec<_>, _> =
        arguments.nbest.iter().map(|path| arguments.common.open(path)).collect();
    let lists = NbestLists::read(files?, references[0].len())?;
    let metric = tune::plain_bleu(&references, arguments.tokenized)?;
    let best =
        mynah_mert::optimize(&vec![0.0; lists.value_count()], &metric, options, lists.lists())?;
    tell(format_args!("tuned from BLEU {:.2} to {:.2}", best.initial_score, best.score));
    Ok(io::stdout().write_all(lists.format_weights(&best.weights).as_bytes())?)
}
