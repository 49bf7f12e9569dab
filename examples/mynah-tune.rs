//! Tunes a system's weights for BLEU, or finds weights for any decoder's n-best lists.

mod shared;
mod system;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail};
use clap::Parser;
use mynah_bleu::Objective;
use mynah_decoder::{Configuration, Decoder};
use mynah_io::{ModelFolder, System, read_parallel_lines};
use mynah_lm::{AdaptError, Adaptation, Model};
use mynah_mert::{Comparison, NbestLists, Options, Strategy};
use mynah_text::{TextSettings, TuningSet};
use shared::{Common, Memory, progress, tell};
use system::{NormalizerOptions, SearchOptions};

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
    #[arg(long, value_name = "DIR", required_unless_present = "nbest", requires = "sentences")]
    system: Option<PathBuf>,
    /// Source sentences, one to a line
    #[arg(long, value_name = "FILE", group = "sentences")]
    source: Option<PathBuf>,
    /// Their translations: one file for each reference
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "input")]
    reference: Vec<PathBuf>,
    /// Both in one file: `source<TAB>target` or `source ||| target` lines, or TMX
    #[arg(long, value_name = "FILE", group = "sentences", conflicts_with = "reference")]
    input: Option<PathBuf>,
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
    #[arg(conflicts_with_all = ["system", "sentences", "out", "add_lm", "replace_lm", "mix_lm", "SearchOptions", "NormalizerOptions"])]
    nbest: Vec<PathBuf>,
    /// `expected` climbs expected BLEU, and polishes with Och's search; `och` is Och's search alone
    #[arg(long, value_name = "expected|och", default_value = "expected")]
    method: Strategy,
    /// Fixes the random choices
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most times to decode
    #[arg(long, value_name = "N", default_value_t = Options::default().max_iterations)]
    iterations: usize,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    normalizer: NormalizerOptions,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn run(arguments: Arguments) -> Result<()> {
    let options = Options {
        seed: arguments.seed,
        max_iterations: arguments.iterations,
        strategy: arguments.method,
        ..Options::default()
    };
    match &arguments.system {
        Some(system) => tune_system(&arguments, system, &options),
        None => tune_lists(&arguments, &options),
    }
}

fn tune_system(arguments: &Arguments, path: &Path, options: &Options) -> Result<()> {
    let &Arguments { common, tokenized, .. } = arguments;
    let out = arguments.out.as_deref().unwrap_or(path);
    let ((folder, mut system), memory) = (system::copy(path, out)?, arguments.memory.bytes());
    let (old, old_search) = (folder.preview(&system)?, system.search);
    let is_in_place = fs::canonicalize(out)? == fs::canonicalize(path)?;
    let text = TextSettings::of(&old)?;
    let files = arguments.input.iter().chain(&arguments.source).chain(&arguments.reference);
    let set = common.tuning_set(&Vec::from_iter(files), text.languages(), tokenized)?;
    // Only a system that was trained on raw text is sure of its languages.
    if text.file.is_some() {
        set.check_languages(text.languages(), &progress)?;
    }
    let open = |system: &System| arguments.normalizer.open(system, tokenized);
    // Here a wrong option is refused before the long work, and is not blamed on the manifest.
    open(&old)?.0.with_settings(arguments.search.over(old_search))?;
    for (how, texts) in [
        (Adaptation::Replace, arguments.replace_lm.as_slice()),
        (Adaptation::Mix, arguments.mix_lm.as_slice()),
        (Adaptation::Add, &arguments.add_lm),
    ] {
        for text in texts {
            system::adapt((&folder, &mut system), how, vec![common.open(text)?], &set, memory)?;
            if how == Adaptation::Replace {
                let models = [&main_model(&old)?, &main_model(&folder.preview(&system)?)?];
                Adaptation::check_replacement(models, &set.target(&open(&old)?.1)?, is_in_place)
                    .with_context(|| text.display().to_string())?;
            }
        }
    }
    system.search = arguments.search.over(system.search);
    let new = open(&folder.preview(&system)?)?;
    let doubt = system::tune(&mut system, new, &set, None, options)?.doubt;
    if doubt.is_some() && !arguments.add_lm.is_empty() {
        tell("so the added language model has no weight");
        system.search = arguments.search.over(old_search);
    }
    if is_in_place && (arguments.replace_lm.is_some() || arguments.mix_lm.is_some()) {
        let [old, new] =
            [open(&old)?, open(&folder.preview(&system)?)?].map(|(decoder, pipeline)| {
                Decoder::map_with_scratch(&set.source, |line, scratch| {
                    pipeline.translate(&decoder, line, scratch).text
                })
            });
        let bleu = Objective::textbook(&set.references, tokenized)?;
        if let Some(reason) = Comparison::new(&bleu, &old, &new)?.objection("BLEU") {
            bail!(
                "the old language model stays, because {reason}; --out writes the new system beside it"
            );
        }
    }
    // Windows removes no file that is mapped.
    drop(old);
    folder.commit(&system)?;
    tell(format_args!("wrote the system to {}", out.display()));
    Ok(())
}

fn main_model(system: &System) -> Result<Model> {
    let mut configuration: Configuration = system.settings()?;
    Ok(system.load(configuration.main_language_model().ok_or(AdaptError::NoModel)?)?)
}

fn tune_lists(arguments: &Arguments, options: &Options) -> Result<()> {
    let open = |path| arguments.common.open(path);
    let mut references = read_parallel_lines(arguments.reference.iter().map(open))?;
    let files = arguments.nbest.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let mut lists = NbestLists::read(files, references[0].len())?;
    if !arguments.tokenized {
        references.iter_mut().flatten().chain(lists.texts_mut()).for_each(TuningSet::compose);
    }
    let metric = Objective::textbook(&references, arguments.tokenized)?;
    let best = lists.tune(&metric, options)?;
    system::tell_outcome([best.initial_score, best.score], best.doubt);
    Ok(io::stdout().write_all(lists.format_weights(&best.weights).as_bytes())?)
}
