//! Trains a translation system from parallel text, and tunes it if given a tuning set.

mod shared;
mod system;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{ArgGroup, Parser};
use shared::{Common, Memory, ParallelText, tell};
use system::{Draft, Material, Reading, Recipe, TuningSet};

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
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn run(arguments: Arguments) -> Result<()> {
    let seed = arguments.seed;
    // Whatever can be refused is refused before the long work.
    let mut draft = Draft::new(&arguments.out, arguments.memory.bytes())?;
    let tuning_set = arguments.tuning_set().transpose()?;
    let languages = arguments.recipe.manifest().text;
    tuning_set.iter().try_for_each(|set| set.check_languages(&languages))?;

    draft.train(&arguments.recipe, arguments.material()?)?;
    if let Some(set) = tuning_set {
        draft.tune(&set, &set.bleu()?, &mynah_mert::Options { seed, ..Default::default() })?;
    }
    draft.commit()?;
    tell(format_args!("wrote the system to {}", arguments.out.display()));
    Ok(())
}

impl Arguments {
    fn languages(&self) -> [&str; 2] {
        [&self.recipe.source_lang, &self.recipe.target_lang]
    }

    fn tuning_set(&self) -> Option<Result<TuningSet>> {
        let Self { common, tokenized, .. } = *self;
        let sides = |source| TuningSet::read(common, source, &self.tune_target, tokenized);
        let pairs = |path| TuningSet::read_pairs(common, path, self.languages(), tokenized);
        self.tune_source.as_deref().map(sides).or_else(|| self.tune_input.as_deref().map(pairs))
    }

    fn material(&self) -> Result<Material> {
        let Self { common, tokenized, .. } = *self;
        let reading = Reading { tokenized, unchecked: self.text.unchecked };
        let open = |files: &Vec<PathBuf>| common.open_parallel(files, Some(self.languages()));
        let general = open(&self.text.files())?;
        let mut material = match &self.links {
            Some(links) => Material::read_linked(reading, general, common.open(links)?)?,
            None => {
                let in_domain = self.in_domain.as_ref().map(open).transpose()?;
                Material::read(&self.recipe, reading, general, in_domain)?
            }
        };
        for path in &self.lm_text {
            material.add_lm_text(reading, common.open(path)?)?;
        }
        Ok(material)
    }
}
