//! A variant's steps, each keyed by what it depends on, so that variants share what they can.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::Result;
use mynah_decoder::Decoder;
use mynah_io::{StepKey, Steps, System};
use mynah_mert::Penalized;
use mynah_text::{Fit, Output, TrainingText};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    plan::{Plan, Variant},
    shared::{Common, tell},
    system::{
        self, SearchOptions,
        train::{Material, Recipe, SystemWriter},
        tune::{self, Adaptation, TuningSet},
    },
};

/// Beside a step's other files: its JSON result.
const RESULT: &str = "result.json";
/// One point of BLEU for each percent of the output that is too long.
const OVERLONG_COST: f64 = 100.0;

pub struct Runner<'a> {
    pub plan: &'a Plan,
    pub steps: Steps,
    pub common: Common,
    pub memory: usize,
}

impl Runner<'_> {
    /// The folder of the variant's system, and its scores during tuning.
    pub fn system(&self, variant: &Variant) -> Result<(PathBuf, Vec<f64>)> {
        let mut system = self.train(variant)?;
        let Some(corpus) = &variant.tune else { return Ok((system, Vec::new())) };
        let files = self.plan.pair(corpus)?;
        for (&adaptation, corpora) in &variant.lm {
            system = self.adapt(variant, &system, adaptation, corpora, files[1])?;
        }
        self.tune(variant, &system, files)
    }

    pub fn translate(
        &self,
        variant: &Variant,
        path: &Path,
        source: &[String],
    ) -> Result<Vec<Output>> {
        let limit = variant.fit.and_then(|fit| self.plan.limit(fit));
        let search = SearchOptions { unknown: variant.unknown, ..search_of(variant) };
        let key = StepKey::new("translate").after(path).setting((limit, search, source));
        let (_, outputs) = self.step(variant, key, |_| {
            let system = System::open(path)?;
            let (decoder, pipeline) = system::open(&system, false)?;
            let (decoder, pipeline) = (
                decoder.with_settings(search.over(system.manifest().search))?,
                pipeline.with_limit(limit),
            );
            Ok(Decoder::map_with_scratch(source, |line, scratch| {
                pipeline.translate(&decoder, line.as_str(), scratch)
            }))
        })?;
        Ok(outputs)
    }

    fn train(&self, variant: &Variant) -> Result<PathBuf> {
        let recipe = Recipe {
            source_lang: self.plan.source_lang.clone(),
            target_lang: self.plan.target_lang.clone(),
            textbook: variant.textbook,
            without: variant.without.clone(),
            ..Recipe::default()
        };
        let general = self.plan.pair(&variant.train)?;
        let in_domain =
            variant.in_domain.as_ref().map(|corpus| self.plan.pair(corpus)).transpose()?;
        let key = StepKey::new("train")
            .setting(&recipe)
            .files(general)?
            .files(in_domain.into_iter().flatten())?;
        let (path, ()) = self.step(variant, key, |out| {
            let folder = SystemWriter::create(out)?;
            let material = Material::read(
                self.common,
                TrainingText::raw(recipe.preparation()),
                general,
                in_domain,
            )?;
            let manifest = recipe.train(material, self.memory, &folder)?;
            Ok(folder.commit(&manifest)?)
        })?;
        Ok(path)
    }

    fn adapt(
        &self,
        variant: &Variant,
        path: &Path,
        how: Adaptation,
        corpora: &[String],
        held_out: &Path,
    ) -> Result<PathBuf> {
        let files = corpora
            .iter()
            .map(|corpus| self.plan.file(corpus, &self.plan.target_lang))
            .collect::<Result<Vec<_>>>()?;
        let key = StepKey::new("adapt").after(path).setting(how).files(&files)?;
        let (path, ()) =
            self.step(variant, key.files((how == Adaptation::Mix).then_some(held_out))?, |out| {
                let (system, folder) = (System::open(path)?, SystemWriter::create(out)?);
                let (mut manifest, (_, pipeline)) =
                    (system.manifest().clone(), system::open(&system, false)?);
                let read = |path| Ok(pipeline.read_target(self.common.open(path)?)?);
                let texts = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
                how.apply(
                    (&system, &folder, &mut manifest),
                    &texts,
                    &read(held_out)?,
                    self.memory,
                )?;
                folder.copy_from(&system, &manifest)?;
                Ok(folder.commit(&manifest)?)
            })?;
        Ok(path)
    }

    fn tune(
        &self,
        variant: &Variant,
        path: &Path,
        files: [&Path; 2],
    ) -> Result<(PathBuf, Vec<f64>)> {
        let mut options = mynah_mert::Options::default();
        options.seed = variant.seed.unwrap_or(options.seed);
        let penalty = self.plan.limit(Fit::default()).filter(|_| variant.penalize_overlong);
        let key = StepKey::new("tune")
            .after(path)
            .setting((&options, penalty, search_of(variant)))
            .files(files)?;
        self.step(variant, key, |out| {
            let (system, folder) = (System::open(path)?, SystemWriter::create(out)?);
            let mut manifest = system.manifest().clone();
            manifest.search = search_of(variant).over(manifest.search);
            folder.copy_from(&system, &manifest)?;
            let TuningSet { source, references } =
                TuningSet::read(self.common, files[0], &[files[1].to_owned()])?;
            let bleu = tune::bleu(&references, false)?;
            let is_overlong = |text: &str| penalty.is_some_and(|limit| !limit.fits(text));
            let metric = Penalized::new(bleu, |text| OVERLONG_COST * f64::from(is_overlong(text)));
            let tuned = tune::tune(&folder, &mut manifest, (&source, false), &metric, &options)?;
            folder.commit(&manifest)?;
            Ok(tuned.history.iter().map(|iteration| iteration.score).collect())
        })
    }

    /// A step's folder and the value that its work gave, now or in an earlier run.
    fn step<T: Serialize + DeserializeOwned>(
        &self,
        variant: &Variant,
        key: StepKey,
        work: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<(PathBuf, T)> {
        let (name, start) = (key.name(), Instant::now());
        let path = self.steps.run(key, |out| -> Result<()> {
            fs::write(out.join(RESULT), serde_json::to_vec(&work(out)?)?)?;
            tell(format_args!(
                "{}: {name} took {:.1} s",
                variant.name,
                start.elapsed().as_secs_f64()
            ));
            Ok(())
        })?;
        let value = serde_json::from_slice(&fs::read(path.join(RESULT))?)?;
        Ok((path, value))
    }
}

/// The search settings that tuning sees.
fn search_of(variant: &Variant) -> SearchOptions {
    SearchOptions {
        pop_limit: variant.pop_limit,
        distortion_limit: variant.distortion_limit,
        ..SearchOptions::default()
    }
}
