//! A translation system with its concrete types named. Each step is a crate's call and preset.

#![allow(dead_code, unused_imports, reason = "each command uses a part of this module")]

mod options;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mynah_align::{Aligner, TrainOptions, check_parallel};
use mynah_bleu::Objective;
use mynah_decoder::{Configuration, Decoder, JointModel, LmRole, SearchSettings, Translator};
use mynah_io::{ModelFolder, System, SystemWriter, TextReader};
use mynah_lm::{Adaptation, Classes, Model, Options, Trainer};
use mynah_mert::{Strategy, Tuned, penalized_by_percent, tune_translator};
use mynah_normalize::{Normalizer, NormalizerFolder};
use mynah_phrase::{InDomain, PhraseOptions, PhraseTable, PhraseTrainer};
use mynah_reorder::{ReorderingTable, ReorderingTrainer};
use mynah_text::{LengthLimit, Material, Preparation, Reading, TuningSet};
use mynah_vocab::{Corpus, PhraseSource};

use crate::shared::{progress, tell};
pub use options::{Extra, Recipe, SearchOptions};

/// The search takes memory for each word, so a file without line ends is refused early.
pub const MAX_LINE_BYTES: usize = 128 << 10;

pub type Pipeline = mynah_text::Pipeline<Model>;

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
        let pipeline = Pipeline::open(system)?.tokenized(tokenized);
        let pipeline = match &self.normalizer {
            Some(path) => {
                Normalizer::open::<Model>(&NormalizerFolder::open(path)?)?.before(pipeline)?
            }
            None if self.no_normalizer => pipeline,
            None => Normalizer::built_in_before(pipeline),
        };
        Ok((Decoder::open::<PhraseTable, Model, ReorderingTable>(system)?, pipeline))
    }
}

impl Recipe {
    pub fn reading(&self, tokenized: bool, unchecked: bool) -> Reading<'static> {
        let mut reading = Reading::new(self.languages(), check_parallel, &progress);
        reading.preparation = reading.preparation.filter(|_| !tokenized).map(|all| Preparation {
            placeholders: self.has(Extra::Placeholders),
            compounds: self.has(Extra::Compounds),
            hyphens: self.has(Extra::Hyphens),
            conventions: self.has(Extra::Conventions),
            repair: self.has(Extra::Repair),
            clauses: self.has(Extra::Clauses),
            meaning: self.has(Extra::Meaning),
            ..all
        });
        reading.unchecked = unchecked;
        reading
    }

    /// Trains every model into `folder`. The weights are those that tuning starts from.
    pub fn train(
        &self,
        folder: &mut SystemWriter,
        mut text: Material,
        memory: usize,
    ) -> Result<Configuration> {
        text.add_to(folder, |cased, path| {
            Trainer::of([cased], &Options { memory, ..Options::for_casing() })?
                .save(path, &progress)
        })?;
        let (source, target) = (text.source(), text.target());
        let options = if self.has(Extra::Agreement) {
            TrainOptions::recommended()
        } else {
            TrainOptions::textbook()
        };
        let align = || {
            Aligner::train(source, target, &options, &progress)?
                .align_corpus(source, target, &progress)
        };
        let links = text.links().cloned().map_or_else(align, Ok)?;

        let preset = |extra| {
            if self.has(extra) { PhraseOptions::recommended() } else { PhraseOptions::textbook() }
        };
        let options = PhraseOptions {
            keep_numbers: preset(Extra::Conventions).keep_numbers,
            in_domain: text.in_domain().map(InDomain::new),
            memory,
            ..preset(Extra::Pruning)
        };
        let mut trainer =
            PhraseTrainer::new(source, target, &links, options)?.on_progress(&progress);
        if let Some(words) = text.meanings() {
            trainer = trainer.conserving(|w| words.source_meaning(w), |w| words.target_meaning(w));
        }
        let ([phrases, reordering], scores) =
            folder.add_with(["phrases", "reordering"], |paths| {
                let mut reordering = ReorderingTrainer::to_file(&paths[1])?;
                let phrases = trainer.train_to(&paths[0], &mut reordering)?;
                anyhow::Ok(reordering.finish(phrases.identity()).map(|_| phrases.score_count())?)
            })?;
        let search =
            if self.textbook { SearchSettings::textbook() } else { SearchSettings::recommended() };
        let mut system = Configuration::new(search, phrases, scores, reordering);

        let held = source.sentences().bytes() + target.sentences().bytes() + links.bytes();
        let memory = memory.saturating_sub(held).max(memory / 4);
        let lm = |options| Options { memory, ..options };
        let mut add = |stem, trainer: Trainer, role| {
            let ([file], _) = folder.add_with([stem], |[path]| trainer.save(path, &progress))?;
            system.add_language_model(file, role);
            anyhow::Ok(())
        };
        let options = if self.textbook { Options::textbook() } else { Options::recommended() };
        let (options, all) =
            (lm(Options { order: self.lm_order.into(), ..options }), text.monolingual());
        add("lm", Trainer::of(all, &options)?, LmRole::Main)?;
        if let Some(text) = text.in_domain_target() {
            add("lm", Trainer::of([&text], &options)?, LmRole::InDomain)?;
        }
        if self.has(Extra::WordClasses) || self.has(Extra::JointModel) {
            let cluster = |text| Classes::cluster(text, Classes::RECOMMENDED, &progress);
            let classes = [cluster(source)?, cluster(&all[0])?];
            if self.has(Extra::WordClasses) {
                add(
                    "classes",
                    Trainer::of_classes(&all[0], &classes[1], &lm(Options::for_classes()))?,
                    LmRole::Classes,
                )?;
            }
            if self.has(Extra::JointModel) {
                let class_of = |side: usize, word: &str| classes[side].of(word);
                let joint = JointModel::train(
                    [source, target],
                    trainer.links(),
                    text.in_domain(),
                    class_of,
                    &progress,
                );
                system.add_joint_model(folder.add("joint", &joint)?);
            }
        }
        Ok(system)
    }
}

/// A writer at `out` with the system in `path`, which may be `out` too.
pub fn copy(path: &Path, out: &Path) -> Result<(SystemWriter, Configuration)> {
    let (old, mut folder) = (System::open(path)?, SystemWriter::create(out)?);
    folder.copy_from(&old)?;
    Ok((folder, old.settings()?))
}

/// Gives `system` one language model of all `files`, which are raw or tokenised as `set` is.
pub fn adapt(
    (folder, system): (&SystemWriter, &mut Configuration),
    how: Adaptation,
    files: Vec<TextReader<'_>>,
    set: &TuningSet,
    memory: usize,
) -> Result<()> {
    let old = folder.preview(system)?;
    let pipeline = Pipeline::open(&old)?.tokenized(set.tokenized);
    let (references, mut texts) = (set.target(&pipeline)?, Vec::new());
    for file in files {
        let name = file.path().display().to_string();
        texts.push(set.read_domain_text(&pipeline, Trainer::check_text(file)?)?);
        Adaptation::check_held_out(&texts[texts.len() - 1], &references).context(name)?;
    }
    let main = system.main_language_model().map(|file| old.load(file)).transpose()?;
    let save = |[path]: &[PathBuf; 1]| {
        anyhow::Ok(how.save(main.as_ref(), &texts, &references, memory, path, &progress)?)
    };
    let ([file], ()) = folder.add_with(["lm"], save)?;
    match system.main_language_model().filter(|_| how != Adaptation::Add) {
        Some(main) => *main = file,
        None => system.add_language_model(file, LmRole::Added),
    }
    Ok(())
}

/// Sets the weights of `system`, which is open as `decoder` and `pipeline`, if `set` shows that new
/// ones are better. Output that is over the `limit` costs a penalty.
pub fn tune(
    system: &mut Configuration,
    (mut decoder, pipeline): (Decoder, Pipeline),
    set: &TuningSet,
    limit: Option<LengthLimit>,
    options: &mynah_mert::Options,
) -> Result<Tuned> {
    let objective = match set.tokenized
        || !pipeline.preparation().meaning
        || options.strategy == Strategy::Classic
    {
        true => Objective::textbook(&set.references, set.tokenized)?,
        false => Objective::recommended(&set.references)?,
    };
    let options = &mynah_mert::Options { guess: system.guess_weights(), ..options.clone() };
    let source = pipeline.prepare_all(&set.source, &decoder);
    let text = |at: usize, entry: &_| pipeline.finish_uncased(&source[at], entry);
    let mut tune = |metric: &dyn mynah_vocab::Metric| {
        tune_translator(&mut decoder, &source, text, metric, options, &progress)
    };
    let tuned = match limit {
        Some(limit) => tune(&penalized_by_percent(objective.clone(), |text| !limit.fits(text)))?,
        None => tune(&objective)?,
    };
    tell_outcome(tuned.scores_by(objective.bleu()).unwrap_or_default(), tuned.doubt);
    system.set_weights(decoder.weights())?;
    Ok(tuned)
}

pub fn tell_outcome([old, new]: [f64; 2], doubt: Option<mynah_mert::Doubt>) {
    tell(match doubt {
        Some(doubt) => format!("kept the old weights, at BLEU {old:.2}, because {doubt}"),
        None => format!("tuned from BLEU {old:.2} to {new:.2}"),
    });
}

impl crate::shared::Common {
    /// Reads a source with its references, or one file of pairs. A TMX file needs the `languages`.
    pub fn tuning_set(
        self,
        files: &[&PathBuf],
        languages: [&str; 2],
        tokenized: bool,
    ) -> Result<TuningSet> {
        let common = self.or_line_limit(MAX_LINE_BYTES);
        let texts = match files {
            [_] => common.open_parallel(files, Some(languages))?.read_lines()?.into(),
            _ => mynah_io::read_parallel_lines(
                files.iter().map(|path| common.open(path)?.check_one_side()),
            )?,
        };
        Ok(TuningSet::new(&files[0].display().to_string(), texts, tokenized, &progress)?)
    }
}
