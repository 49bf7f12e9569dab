//! Trains a translation system from parallel text, and tunes it if given a tuning set.

mod shared;
mod system;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{ArgGroup, Parser};
use mynah_io::SystemWriter;
use shared::{Common, Memory, ParallelText, progress, tell};
use system::{NormalizerOptions, Recipe};

fn main() -> ExitCode {
    shared::main(run)
}

/// Trains a translation system from parallel text, and tunes it if given a tuning set.
///
/// Wherever one file holds both sides, it may be a translation memory in TMX.
#[derive(Parser)]
#[command(name = "mynah-train", version)]
#[command(group(ArgGroup::new("text").required(true).args(["source", "input"])))]
struct Arguments {
    #[command(flatten)]
    text: ParallelText,
    /// The folder of the system: new, empty, or a system to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// All text is split on spaces already, and is used as it is
    #[arg(long)]
    tokenized: bool,
    /// More target text for the language model
    #[arg(long, value_name = "FILE", num_args = 1..)]
    lm_text: Vec<PathBuf>,
    /// A small parallel corpus like the text to be translated, which gets more weight: two
    /// files, or one of pairs
    #[arg(long, num_args = 1..=2, value_names = ["SOURCE", "TARGET"], action = clap::ArgAction::Set)]
    in_domain: Option<Vec<PathBuf>>,
    /// Use these word links and not the aligner; no pair is skipped then
    #[arg(long, value_name = "FILE", requires = "tokenized", conflicts_with = "in_domain")]
    links: Option<PathBuf>,
    /// Source sentences to tune on
    #[arg(long, value_name = "FILE", requires = "tune_target")]
    tune_source: Option<PathBuf>,
    /// Their translations: one file for each reference
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "tune_source")]
    tune_target: Vec<PathBuf>,
    /// Both in one file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tune_source", "tune_target"])]
    tune_input: Option<PathBuf>,
    /// Fixes the random choices of tuning
    #[arg(long, value_name = "N", default_value_t = mynah_mert::Options::default().seed)]
    seed: u64,
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn run(arguments: Arguments) -> Result<()> {
    let Arguments { common, tokenized, seed, ref recipe, .. } = arguments;
    // Whatever can be refused is refused before the long work.
    let mut folder = SystemWriter::create(&arguments.out)?;
    let files =
        arguments.tune_source.iter().chain(&arguments.tune_target).chain(&arguments.tune_input);
    let files = Some(Vec::from_iter(files)).filter(|files| !files.is_empty());
    let set =
        files.map(|files| common.tuning_set(&files, recipe.languages(), tokenized)).transpose()?;
    set.iter().try_for_each(|set| set.check_languages(recipe.languages(), &progress))?;

    let reading = recipe.reading(tokenized, arguments.text.unchecked);
    let open = |files: &Vec<PathBuf>| common.open_parallel(files, Some(recipe.languages()));
    let general = open(&arguments.text.files())?;
    let mut text = match &arguments.links {
        Some(links) => reading.read_linked(general, common.open(links)?)?,
        None => reading.read(general, arguments.in_domain.as_ref().map(open).transpose()?)?,
    };
    for path in &arguments.lm_text {
        reading.add_monolingual(&mut text, mynah_lm::Trainer::check_text(common.open(path)?)?)?;
    }

    let mut system = recipe.train(&mut folder, text, arguments.memory.bytes())?;
    if let Some(set) = set {
        let open = NormalizerOptions::default().open(&folder.preview(&system)?, tokenized)?;
        system::tune(
            &mut system,
            open,
            &set,
            None,
            &mynah_mert::Options { seed, ..Default::default() },
        )?;
    }
    folder.commit(&system)?;
    tell(format_args!("wrote the system to {}", arguments.out.display()));
    Ok(())
}
