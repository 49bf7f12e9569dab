//! Trains a translation system from parallel text, and tunes it if given a tuning set.

mod shared;
mod system;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use clap::Parser;
use mynah_io::read_parallel_corpora;
use mynah_lm::Trainer;
use mynah_text::{TrainingCorpora, TrainingText};
use shared::{Common, Memory, tell};
use system::{Draft, Material, Recipe, TuningSet};

fn main() -> ExitCode {
    shared::main(run)
}

/// Trains a translation system from parallel text, and tunes it if given a tuning set.
#[derive(Parser)]
#[command(name = "mynah-train", version)]
struct Arguments {
    /// Source sentences, one to a line
    #[arg(long, value_name = "FILE")]
    source: PathBuf,
    /// Their translations
    #[arg(long, value_name = "FILE")]
    target: PathBuf,
    /// The folder of the system: new, empty, or a system to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// All text is split on spaces already, and is used as it is
    #[arg(long)]
    tokenized: bool,
    /// More target text for the language model
    #[arg(long, value_name = "FILE", num_args = 1..)]
    lm_text: Vec<PathBuf>,
    /// A small parallel corpus like the text to be translated, which gets more weight
    #[arg(long, num_args = 2, value_names = ["SOURCE", "TARGET"], action = clap::ArgAction::Set)]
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
    let Arguments { common, tokenized, seed, .. } = arguments;
    // Whatever can be refused is refused before the long work.
    let mut draft = Draft::new(&arguments.out, arguments.memory.bytes())?;
    let read_set = |source| TuningSet::read(common, source, &arguments.tune_target, tokenized);
    let tuning_set = arguments.tune_source.as_deref().map(read_set).transpose()?;
    let languages = arguments.recipe.manifest().text;
    tuning_set.iter().try_for_each(|set| set.check_languages(&languages))?;

    draft.train(&arguments.recipe, read(&arguments)?)?;
    if let Some(set) = tuning_set {
        draft.tune(&set, &set.bleu()?, &mynah_mert::Options { seed, ..Default::default() })?;
    }
    draft.commit()?;
    tell(format_args!("wrote the system to {}", arguments.out.display()));
    Ok(())
}

fn read(arguments: &Arguments) -> Result<Material> {
    let Arguments { source, target, common, .. } = arguments;
    let open = |path| common.open(path);
    let mut material = if let Some(links) = &arguments.links {
        let (source, target) = read_parallel_corpora(open(source)?, open(target)?)?;
        let links = Some(open(links)?.read_links(&source, &target)?);
        let corpora = TrainingCorpora {
            source,
            target,
            cased: None,
            model: None,
            skipped: Default::default(),
        };
        Material { links, ..corpora.into() }
    } else {
        let text = match arguments.tokenized {
            true => TrainingText::tokenized(),
            false => TrainingText::raw(arguments.recipe.preparation()),
        };
        let in_domain = arguments.in_domain.as_ref().map(|files| [&*files[0], &*files[1]]);
        Material::read(*common, text, [source, target], in_domain)?
    };
    for path in &arguments.lm_text {
        let reader = Trainer::check_text(open(path)?)?;
        let text = match &material.corpora.model {
            Some(model) => model.read_target(reader)?,
            None => reader.read_corpus()?,
        };
        ensure!(
            !text.sentences().items().is_empty(),
            "{} has no words; check the path",
            path.display()
        );
        material.lm_texts.push(text);
    }
    Ok(material)
}
