//! A variant's steps, each keyed by what it depends on, so that variants share what they can.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::Result;
use mynah_decoder::Decoder;
use mynah_io::{StepKey, Steps, System, SystemWriter};
use mynah_lm::Adaptation;
use mynah_text::{Fit, Output};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    plan::{Plan, Variant},
    shared::{Common, tell},
    system::{self, NormalizerOptions, SearchOptions},
};

/// Beside a step's other files: its JSON result.
const RESULT: &str = "result.json";

pub struct Runner<'a> {
    pub plan: &'a Plan,
    pub steps: Steps,
    pub common: Common,
    pub memory: usize,
    pub unchecked: bool,
}

impl Runner<'_> {
    /// The folder of the variant's system, and its scores during tuning.
    pub fn system(&self, variant: &Variant) -> Result<(PathBuf, Vec<f64>)> {
        let system = self.train(variant)?;
        match &variant.tune {
            Some(corpus) => self.tune(variant, &self.adapt(variant, system, corpus)?, corpus),
            None => Ok((system, Vec::new())),
        }
    }

    pub fn translate(
        &self,
        variant: &Variant,
        path: &Path,
        source: &[String],
    ) -> Result<Vec<Output>> {
        let limit = variant.fit.and_then(|fit| self.plan.limit(fit));
        let search = SearchOptions { unknown: variant.unknown, ..variant.search() };
        let key = StepKey::new("translate").after(path).setting((limit, search, source));
        let (_, outputs) = self.step(variant, key, |_| {
            let (decoder, pipeline) =
                NormalizerOptions::default().open(&System::open(path)?, false)?;
            let search = search.over(decoder.settings());
            let (decoder, pipeline) = (decoder.with_settings(search)?, pipeline.with_limit(limit));
            Ok(Decoder::map_with_scratch(source, |line, scratch| {
                pipeline.translate(&decoder, line.as_str(), scratch)
            }))
        })?;
        Ok(outputs)
    }

    fn train(&self, variant: &Variant) -> Result<PathBuf> {
        let (recipe, unchecked) = (self.plan.recipe(variant), self.unchecked);
        let key = StepKey::new("train").setting((&recipe, unchecked));
        let key = self.with_pair(key, &variant.train)?;
        let key =
            variant.in_domain.iter().try_fold(key, |key, corpus| self.with_pair(key, corpus))?;
        let step = self.step(variant, key, |out| {
            let mut folder = SystemWriter::create(out)?;
            let open = |corpus: &String| self.plan.open_pair(self.common, corpus);
            let (general, in_domain) =
                (open(&variant.train)?, variant.in_domain.as_ref().map(open).transpose()?);
            let text = recipe.reading(false, unchecked).read(general, in_domain)?;
            let system = recipe.train(&mut folder, text, self.memory)?;
            Ok(folder.commit(&system)?)
        });
        Ok(step?.0)
    }

    fn adapt(&self, variant: &Variant, mut system: PathBuf, tuning_set: &str) -> Result<PathBuf> {
        for (&how, corpora) in &variant.lm {
            let held_out = (how == Adaptation::Mix).then_some(tuning_set);
            let mut key = StepKey::new("adapt").after(&system).setting(how);
            for corpus in corpora.iter().map(String::as_str).chain(held_out) {
                key = key
                    .setting(self.plan.is_reversed(corpus))
                    .files([self.plan.target_file(corpus)?])?;
            }
            (system, ()) = self.step(variant, key, |out| {
                let (folder, mut system) = system::copy(&system, out)?;
                let files = corpora.iter().map(|corpus| self.plan.open_target(self.common, corpus));
                let set = self.plan.read_set(self.common, tuning_set)?;
                let files = files.collect::<Result<_>>()?;
                system::adapt((&folder, &mut system), how, files, &set, self.memory)?;
                Ok(folder.commit(&system)?)
            })?;
        }
        Ok(system)
    }

    fn tune(&self, variant: &Variant, system: &Path, corpus: &str) -> Result<(PathBuf, Vec<f64>)> {
        let mut options = mynah_mert::Options::default();
        options.seed = variant.seed.unwrap_or(options.seed);
        let penalty = self.plan.limit(Fit::default()).filter(|_| variant.penalize_overlong);
        let key = StepKey::new("tune").after(system).setting((&options, penalty, variant.search()));
        self.step(variant, self.with_pair(key, corpus)?, |out| {
            let (folder, mut system) = system::copy(system, out)?;
            system.search = variant.search().over(system.search);
            let set = self.plan.read_set(self.common, corpus)?;
            let open = NormalizerOptions::default().open(&folder.preview(&system)?, false)?;
            let tuned = system::tune(&mut system, open, &set, penalty, &options)?;
            folder.commit(&system)?;
            Ok(tuned.history.iter().map(|iteration| iteration.score).collect())
        })
    }

    fn with_pair(&self, key: StepKey, corpus: &str) -> Result<StepKey> {
        Ok(key.setting(self.plan.is_reversed(corpus)).files(self.plan.pair(corpus)?)?)
    }

    /// A step's folder and the value that its work gave, now or in an earlier run.
    fn step<T: Serialize + DeserializeOwned>(
        &self,
        variant: &Variant,
        key: StepKey,
        work: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<(PathBuf, T)> {
        let (name, start) = (key.name(), Instant::now());
        // The same bytes are another text in another encoding.
        let key = key.setting(self.common.text_options().encoding);
        let path = self.steps.run(key, |out| -> Result<()> {
            let result = serde_json::to_string(&work(out)?)?;
            crate::write(&out.join(RESULT), &result)?.commit()?;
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
