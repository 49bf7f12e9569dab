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
use mynah_io::read_parallel_lines;
use mynah_mert::{NbestLists, Options};
use shared::{Common, Memory, tell};
use system::{Adaptation, Draft, SearchOptions, TuningSet, tune};

fn main() -> ExitCode {
    shared::main(run)
}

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

fn run(arguments: Arguments) -> Result<()> {
    let options = Options {
        seed: arguments.seed,
        max_iterations: arguments.iterations,
        ..Options::default()
    };
    match (&arguments.system, &arguments.source) {
        (Some(system), Some(source)) => tune_system(&arguments, system, source, &options),
        _ => tune_lists(&arguments, &options),
    }
}

fn tune_system(arguments: &Arguments, path: &Path, source: &Path, options: &Options) -> Result<()> {
    let &Arguments { common, tokenized, .. } = arguments;
    let out = arguments.out.as_deref().unwrap_or(path);
    let mut draft = Draft::copy_of(path, out, arguments.memory.bytes())?;
    let set = TuningSet::read(common, source, &arguments.reference, tokenized)?;
    // Only a system that was trained on raw text is sure of its languages.
    if draft.manifest.text.file.is_some() {
        set.check_languages(&draft.manifest.text)?;
    }
    // Here a wrong option is refused before the long work, and is not blamed on the manifest.
    let (decoder, _) = system::open(&draft.preview()?, tokenized)?;
    decoder.with_settings(arguments.search.over(draft.manifest.search))?;
    for (how, texts) in [
        (Adaptation::Replace, arguments.replace_lm.as_slice()),
        (Adaptation::Mix, arguments.mix_lm.as_slice()),
        (Adaptation::Add, &arguments.add_lm),
    ] {
        texts.iter().try_for_each(|text| draft.adapt(how, common, &[text], &set))?;
    }
    draft.manifest.search = arguments.search.over(draft.manifest.search);
    draft.tune(&set, &set.bleu()?, options)?;
    draft.commit()?;
    tell(format_args!("wrote the system to {}", out.display()));
    Ok(())
}

fn tune_lists(arguments: &Arguments, options: &Options) -> Result<()> {
    let open = |path| arguments.common.open(path);
    let mut references = read_parallel_lines(arguments.reference.iter().map(open))?;
    let files = arguments.nbest.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let mut lists = NbestLists::read(files, references[0].len())?;
    if !arguments.tokenized {
        references.iter_mut().flatten().chain(lists.texts_mut()).for_each(tune::compose);
    }
    let metric = tune::bleu(&references, arguments.tokenized)?;
    let best =
        mynah_mert::optimize(&vec![0.0; lists.value_count()], &metric, options, lists.lists())?;
    tell(format_args!("tuned from BLEU {:.2} to {:.2}", best.initial_score, best.score));
    Ok(io::stdout().write_all(lists.format_weights(&best.weights).as_bytes())?)
}
