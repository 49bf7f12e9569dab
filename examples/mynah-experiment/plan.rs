//! The experiment's TOML file.

use std::{
    collections::BTreeMap,
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use mynah_decoder::UnknownWords;
use mynah_io::{ParallelReader, TextReader};
use mynah_lm::Adaptation;
use mynah_text::{Count, Fit, LengthLimit, TuningSet};
use serde::Deserialize;

use crate::{
    score::MetricName,
    shared::Common,
    system::{Extra, MAX_LINE_BYTES, Recipe, SearchOptions},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Plan {
    pub title: String,
    #[serde(default)]
    pub description: String,
    pub source_lang: String,
    pub target_lang: String,
    /// The corpora to score on.
    pub tests: Vec<String>,
    /// The report draws the first.
    #[serde(default = "MetricName::usual")]
    pub metrics: Vec<MetricName>,
    /// The limit that the report counts overlong output against, and that variants may fit.
    pub max_chars: Option<usize>,
    #[serde(default)]
    pub count: Count,
    /// By name, then by language, or by two, as in `de-en`, for a file of pairs.
    corpora: BTreeMap<String, BTreeMap<String, PathBuf>>,
    /// The first is the baseline.
    pub variants: Vec<Variant>,
}

/// One system. Its corpora are named as in the plan.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Variant {
    pub name: String,
    pub train: String,
    pub in_domain: Option<String>,
    #[serde(default)]
    pub textbook: bool,
    #[serde(default)]
    pub without: Vec<Extra>,
    /// The corpora whose target sides, together, make a language model.
    #[serde(default)]
    pub lm: BTreeMap<Adaptation, Vec<String>>,
    pub tune: Option<String>,
    pub seed: Option<u64>,
    /// Tune on a BLEU that penalises overlong output.
    #[serde(default)]
    pub penalize_overlong: bool,
    pub pop_limit: Option<usize>,
    pub distortion_limit: Option<usize>,
    pub unknown: Option<UnknownWords>,
    pub fit: Option<Fit>,
}

impl Variant {
    /// The search settings that tuning sees.
    pub fn search(&self) -> SearchOptions {
        let &Self { pop_limit, distortion_limit, .. } = self;
        SearchOptions { pop_limit, distortion_limit, ..SearchOptions::default() }
    }
}

impl Plan {
    /// Reads a plan, and checks that every file that it uses is there.
    pub fn read(common: Common, path: &Path, data: Option<&Path>, reverse: bool) -> Result<Self> {
        let mut plan: Self = toml::from_str(&common.open(path)?.read_lines()?.join("\n"))?;
        if reverse {
            std::mem::swap(&mut plan.source_lang, &mut plan.target_lang);
        }
        let root = data.or(path.parent()).unwrap_or(Path::new(""));
        plan.corpora
            .values_mut()
            .flat_map(BTreeMap::values_mut)
            .for_each(|file| *file = root.join(&file));

        ensure!(
            !plan.tests.is_empty() && !plan.metrics.is_empty() && !plan.variants.is_empty(),
            "`tests`, `metrics` and `variants` need an entry each"
        );
        plan.tests.iter().try_for_each(|corpus| plan.pair(corpus).map(drop))?;
        for variant @ Variant { name, train, in_domain, tune, lm, .. } in &plan.variants {
            let namesakes = plan.variants.iter().filter(|other| other.name == *name).count();
            ensure!(namesakes == 1, "{namesakes} variants are named `{name}`; rename them");
            std::iter::once(train)
                .chain(in_domain)
                .chain(tune)
                .try_for_each(|corpus| plan.pair(corpus).map(drop))?;
            lm.values().flatten().try_for_each(|corpus| plan.target_file(corpus).map(drop))?;
            ensure!(
                lm.is_empty() || tune.is_some(),
                "variant `{name}` changes a language model, so it needs `tune`"
            );
            let needs_limit = variant.fit.is_some() || variant.penalize_overlong;
            ensure!(
                !needs_limit || plan.max_chars.is_some(),
                "variant `{name}` needs the plan's `max-chars`"
            );
        }
        Ok(plan)
    }

    fn file(&self, corpus: &str, language: &str) -> Result<&Path> {
        let files =
            self.corpora.get(corpus).with_context(|| format!("`{corpus}` is not in [corpora]"))?;
        let file = files
            .get(language)
            .with_context(|| format!("corpus `{corpus}` has no `{language}` file"))?;
        ensure!(
            file.is_file(),
            "{} of corpus `{corpus}` is not a file, which each step can read anew; --data says where \
             paths start",
            file.display()
        );
        Ok(file)
    }

    /// A corpus' one file of pairs, if it has one, and whether that has the target first.
    fn pairs_file(&self, corpus: &str) -> Option<(Result<&Path>, bool)> {
        let (source, target) = (&self.source_lang, &self.target_lang);
        let keys = [(format!("{source}-{target}"), false), (format!("{target}-{source}"), true)];
        let files = self.corpora.get(corpus)?;
        let (key, is_reversed) = keys.into_iter().find(|(key, _)| files.contains_key(key))?;
        Some((self.file(corpus, &key), is_reversed))
    }

    /// A corpus' source and target file, or its one file of pairs.
    pub fn pair(&self, corpus: &str) -> Result<Vec<&Path>> {
        Ok(match self.pairs_file(corpus) {
            Some((file, _)) => vec![file?],
            None => {
                vec![self.file(corpus, &self.source_lang)?, self.file(corpus, &self.target_lang)?]
            }
        })
    }

    /// The file that has a corpus' target side.
    pub fn target_file(&self, corpus: &str) -> Result<&Path> {
        self.pairs_file(corpus)
            .map_or_else(|| self.file(corpus, &self.target_lang), |(file, _)| file)
    }

    /// Whether a corpus is one file with the target first. Its bytes do not tell.
    pub fn is_reversed(&self, corpus: &str) -> bool {
        self.pairs_file(corpus).is_some_and(|(_, is_reversed)| is_reversed)
    }

    pub fn open_pair(&self, common: Common, corpus: &str) -> Result<ParallelReader<'static>> {
        let (files, source, target) = (self.pair(corpus)?, &*self.source_lang, &*self.target_lang);
        Ok(match self.is_reversed(corpus) {
            true => common.open_parallel(&files, Some([target, source]))?.reversed(),
            false => common.open_parallel(&files, Some([source, target]))?,
        })
    }

    pub fn open_target(&self, common: Common, corpus: &str) -> Result<TextReader<'static>> {
        if self.pairs_file(corpus).is_none() {
            return Ok(common.open(self.target_file(corpus)?)?);
        }
        let [_, lines] = self.open_pair(common, corpus)?.read_lines()?;
        Ok(TextReader::new(
            self.target_file(corpus)?,
            Cursor::new(lines.join("\n")),
            Default::default(),
        )?)
    }

    pub fn read_set(&self, common: Common, corpus: &str) -> Result<TuningSet> {
        Ok(TuningSet::read(self.open_pair(common.or_line_limit(MAX_LINE_BYTES), corpus)?)?)
    }

    pub fn recipe(&self, variant: &Variant) -> Recipe {
        Recipe {
            source_lang: self.source_lang.clone(),
            target_lang: self.target_lang.clone(),
            textbook: variant.textbook,
            without: variant.without.clone(),
            ..clap::Parser::parse_from([""])
        }
    }

    pub fn limit(&self, fit: Fit) -> Option<LengthLimit> {
        self.max_chars.map(|max| LengthLimit { max, count: self.count, fit })
    }
}
