//! The decoder as its callers see it.

use std::{
    fmt,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use mynah_vocab::{
    Feature, LanguageModel, PhraseSource, Request, Translation, Translator, WeightCountError,
};

use crate::{
    Configuration, FeatureEntry, FeatureKind, SearchSettings,
    chart::Chart,
    derivations::Derivations,
    joint::{JointModel, JointScorer},
    model::Model,
    options::Options,
    scorer::{NewScorer, Scorers, Stateful, feature, language_model},
    search::Search,
    translation::Assembler,
};

/// Why a decoder cannot be set up as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The pop limit is 0 or above [`Decoder::MAX_POP_LIMIT`].
    #[error("a pop limit of {0} is not possible; choose 1 to {max}", max = Decoder::MAX_POP_LIMIT)]
    PopLimit(usize),
    /// The distortion limit is above [`Decoder::MAX_DISTORTION_LIMIT`].
    #[error(
        "a distortion limit of {0} is not possible; choose 0 to {max}",
        max = Decoder::MAX_DISTORTION_LIMIT
    )]
    DistortionLimit(usize),
    /// A feature is indexed by the pairs of another phrase table.
    #[error(
        "feature `{0}` was made with another phrase table; use the two that were trained together"
    )]
    ForeignTable(String),
    /// A feature's name stands twice, or is not one word, so n-best lists could not be read.
    #[error("`{0}` cannot name a feature; give each its own name, without spaces, `=` or `|`")]
    Name(String),
    /// A feature's weights are not one number within [`Decoder::MAX_WEIGHT`] for each of its values.
    #[error("feature `{name}` needs {expected} weights, each from -{max} to {max}", max = Decoder::MAX_WEIGHT)]
    Weights {
        /// The feature's name.
        name: String,
        /// Its number of values.
        expected: usize,
    },
}

/// A phrase table, further features, their weights and the search settings. Threads share one
/// decoder, each with its own [`Scratch`]. Cloning shares the models.
#[derive(Clone)]
pub struct Decoder {
    model: Model,
    /// The language models first.
    stateful: Vec<Stateful>,
    /// Changes with the model, which tells a scratch that its caches are stale.
    revision: u64,
}

/// One thread's working memory and its bounded cache of scored phrases. It adapts to whichever
/// decoder it is used with, and never changes a result.
#[derive(Default)]
pub struct Scratch {
    revision: u64,
    scorers: Scorers,
    options: Options,
    chart: Chart,
    search: Search,
    derivations: Derivations,
    assembler: Assembler,
}

impl Decoder {
    /// The greatest pop limit.
    pub const MAX_POP_LIMIT: usize = 1_000_000;
    /// The greatest distortion limit.
    pub const MAX_DISTORTION_LIMIT: usize = 64;
    /// The greatest size of a weight. Sums under far greater ones overflow.
    pub const MAX_WEIGHT: f32 = 1e9;

    /// A decoder over `table`, with Moses' starting weights for the features that need no other
    /// model: word penalty, phrase penalty, the table's scores and distortion, in that order.
    pub fn new(table: impl PhraseSource + 'static) -> Self {
        let Configuration { features, .. } =
            Configuration::new(SearchSettings::default(), String::new(), table.score_count(), None);
        let decoder =
            features.iter().try_fold(Self::without_features(Arc::new(table)), Self::with_built_in);
        decoder.expect("the starting weights fit")
    }

    pub(crate) fn without_features(table: Arc<dyn PhraseSource>) -> Self {
        Self { model: Model::new(table), stateful: Vec::new(), revision: new_revision() }
    }

    /// Adds a feature that needs no model but the phrase table.
    pub(crate) fn with_built_in(mut self, entry: &FeatureEntry) -> Result<Self, SettingsError> {
        let is_table = entry.kind == FeatureKind::PhraseTable;
        let count = if is_table { self.model.table.score_count() } else { 1 };
        self.check_feature(&entry.name, &entry.weights, count)?;
        let values = self.model.add_weights(&entry.name, &entry.weights);
        match entry.kind {
            FeatureKind::WordPenalty => self.model.word_penalty = Some(values.start),
            FeatureKind::PhrasePenalty => self.model.phrase_penalty = Some(values.start),
            FeatureKind::Distortion => self.model.distortion = Some(values.start),
            _ => self.model.table_values = values,
        }
        Ok(self)
    }

    /// Adds a language model, whose value is its natural log probability.
    pub fn with_language_model(
        self,
        name: &str,
        model: impl LanguageModel + 'static,
        weight: f32,
    ) -> Self {
        self.with_pruning(name, &[weight], language_model::scorer_of(model))
    }

    /// Adds a joint model, with weights such as [`JointModel::WEIGHTS`].
    pub fn with_joint_model(
        self,
        name: &str,
        model: JointModel,
        weights: &[f32],
    ) -> Result<Self, SettingsError> {
        self.check_feature(name, weights, JointModel::VALUES)?;
        let new_scorer: NewScorer =
            Arc::new(move |weights| Box::new(JointScorer::new(model.clone(), weights)));
        Ok(self.with_pruning(name, weights, new_scorer))
    }

    fn with_pruning(mut self, name: &str, weights: &[f32], new_scorer: NewScorer) -> Self {
        let (place, values) =
            (self.model.language_models.len(), self.model.add_weights(name, weights));
        self.model.language_models.push(values.start);
        self.stateful.insert(place, Stateful { new_scorer, values });
        self.revised()
    }

    /// Adds a feature, with one weight for each of its values.
    pub fn with_feature(
        mut self,
        name: &str,
        feature: impl Feature,
        weights: &[f32],
    ) -> Result<Self, SettingsError> {
        self.check_feature(name, weights, feature.value_count())?;
        if feature.phrase_table().is_some_and(|own| Some(own) != self.model.table.identity()) {
            return Err(SettingsError::ForeignTable(name.to_owned()));
        }
        let values = self.model.add_weights(name, weights);
        self.stateful.push(Stateful { new_scorer: feature::scorer_of(feature), values });
        Ok(self.revised())
    }

    /// Replaces the search settings.
    pub fn with_settings(mut self, settings: SearchSettings) -> Result<Self, SettingsError> {
        if !(1..=Self::MAX_POP_LIMIT).contains(&settings.pop_limit) {
            return Err(SettingsError::PopLimit(settings.pop_limit));
        }
        if settings.distortion_limit > Self::MAX_DISTORTION_LIMIT {
            return Err(SettingsError::DistortionLimit(settings.distortion_limit));
        }
        self.model.settings = settings;
        Ok(self.revised())
    }

    /// The search settings.
    pub fn settings(&self) -> SearchSettings {
        self.model.settings
    }

    /// Each feature's name, and its place among the weights and values.
    pub fn features(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.model.names.iter().map(|(name, values)| (name.as_str(), values.clone()))
    }

    /// The best translation of a line of tokenised text. [`Translator::n_best`] takes constraints
    /// and gives alternatives.
    pub fn translate(&self, tokenized: &str, scratch: &mut Scratch) -> Translation {
        self.n_best(&tokenized.into(), 1, scratch).pop().unwrap_or_default()
    }

    /// Calls `work` for each item on every thread of the current rayon pool, with one scratch for
    /// each thread, and lists the results in order.
    pub fn map_with_scratch<I: Sync, T: Send>(
        items: &[I],
        work: impl Fn(&I, &mut Scratch) -> T + Sync,
    ) -> Vec<T> {
        mynah_vocab::workers::map(items, |_, item, scratch| work(item, scratch))
    }

    /// Refuses a further feature of `expected` values with this name and these weights.
    pub(crate) fn check_feature(
        &self,
        name: &str,
        weights: &[f32],
        expected: usize,
    ) -> Result<(), SettingsError> {
        let is_unfit = |character: char| character.is_whitespace() || "=|".contains(character);
        if name.is_empty() || name.contains(is_unfit) || self.features().any(|(own, _)| own == name)
        {
            return Err(SettingsError::Name(name.to_owned()));
        }
        match weights.len() == expected && weights.iter().all(|w| w.abs() <= Self::MAX_WEIGHT) {
            true => Ok(()),
            false => Err(SettingsError::Weights { name: name.to_owned(), expected }),
        }
    }

    fn revised(self) -> Self {
        Self { revision: new_revision(), ..self }
    }
}

impl Translator for Decoder {
    type Scratch = Scratch;

    fn knows(&self, word: &str) -> bool {
        let table = &self.model.table;
        table.source_vocabulary().id(word).and_then(|id| table.find(&[id])).is_some()
    }

    fn n_best(&self, request: &Request, n: usize, scratch: &mut Scratch) -> Vec<Translation> {
        let model = &self.model;
        if scratch.revision != self.revision {
            *scratch = Scratch {
                revision: self.revision,
                scorers: Scorers::new(model, &self.stateful),
                ..Scratch::default()
            };
        }
        let Scratch { scorers, options, chart, search, derivations, assembler, .. } = scratch;
        if n == 0 || !chart.fill(model, request, options, scorers) {
            return Vec::new();
        }
        search.run(model, request, chart, options, scorers, n > 1);
        let context = search.context(model, request, options);
        derivations.reset(search);
        assembler.reset(search);

        let mut list = Vec::with_capacity(n.min(search.arcs.len()));
        while list.len() < n
            && let Some(path) = derivations.next_path(search, options)
        {
            list.push(assembler.assemble(&context, scorers, search, path));
        }
        // The search sums in another order, so near-ties can come out swapped.
        if !list.is_sorted_by(|a, b| a.score >= b.score) {
            list.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        list
    }

    fn weights(&self) -> &[f32] {
        &self.model.weights
    }

    fn set_weights(&mut self, weights: &[f32]) -> Result<(), WeightCountError> {
        WeightCountError::check(weights, self.model.weights.len())?;
        self.model.weights.copy_from_slice(weights);
        self.revision = new_revision();
        Ok(())
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let weights = self.features().map(|(name, values)| (name, &self.model.weights[values]));
        let weights: Vec<_> = weights.collect();
        f.debug_struct("Decoder")
            .field("weights", &weights)
            .field("settings", &self.settings())
            .finish()
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}

fn new_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
