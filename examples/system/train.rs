//! Which components make up a system, and with which options.

use std::{ops::Range, path::Path};

use anyhow::{Result, ensure};
use mynah_align::{Aligner, TrainOptions};
use mynah_io::{FeatureKind, FolderWriter, SystemManifest};
use mynah_lm::{Classes, Trainer};
use mynah_phrase::{InDomain, PhraseOptions, PhraseTrainer, Smoothing};
use mynah_reorder::ReorderingTrainer;
use mynah_text::{Language, Preparation, TrainingCorpora, TrainingText};
use mynah_vocab::{Corpus, CorpusBuilder, Link, PhraseSource, Rows};

use crate::shared::{Common, progress};

/// How many times an in-domain pair counts.
const IN_DOMAIN_WEIGHT: u16 = 12;
/// See `SearchSettings::shortlist`.
const SHORTLIST: usize = 4;
/// It finds better translations than Moses2 does at its usual 400.
const TEXTBOOK_POP_LIMIT: usize = 100;
const WORD_CLASSES: usize = 200;
const CLASS_LM_ORDER: usize = 7;

pub type SystemWriter = FolderWriter<SystemManifest>;

/// What the default system has beyond the textbook one, and placeholders, which both have.
#[derive(
    clap::ValueEnum, serde::Deserialize, serde::Serialize, Clone, Copy, Debug, PartialEq, Eq,
)]
#[serde(rename_all = "kebab-case")]
pub enum Extra {
    /// Markup as numbered placeholders
    Placeholders,
    /// Splitting German compounds
    Compounds,
    /// Splitting at hyphens
    Hyphens,
    /// Numbers, dates and quotation marks in the target's convention
    Conventions,
    /// Reading an unknown word as a known form
    Repair,
    /// Moving German verbs to where English has them
    Clauses,
    /// The aligner's agreement training and priors
    Agreement,
    /// Kneser-Ney smoothing of phrase probabilities
    Smoothing,
    /// A language model over word classes
    WordClasses,
}

/// How to train a system.
#[derive(clap::Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Recipe {
    /// The language of the source, such as de
    #[arg(long, value_name = "CODE", default_value_t = Recipe::default().source_lang)]
    pub source_lang: String,
    /// The language of the target
    #[arg(long, value_name = "CODE", default_value_t = Recipe::default().target_lang)]
    pub target_lang: String,
    /// Train the textbook model, as Moses does
    #[arg(long)]
    pub textbook: bool,
    /// Leave these parts out of the default system
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    pub without: Vec<Extra>,
    /// The order of the language model
    #[arg(long, value_name = "N", default_value_t = Recipe::default().lm_order, value_parser = clap::value_parser!(u8).range(1..=mynah_lm::MAX_ORDER as i64))]
    pub lm_order: u8,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            source_lang: "de".into(),
            target_lang: "en".into(),
            textbook: false,
            without: Vec::new(),
            lm_order: 5,
        }
    }
}

/// What a system is trained on.
pub struct Material {
    pub corpora: TrainingCorpora,
    /// The pairs that are like the text to be translated.
    pub in_domain: Option<Range<usize>>,
    /// More target text for the language model.
    pub lm_texts: Vec<Corpus>,
    /// Word links to use in place of the aligner's.
    pub links: Option<Rows<Link>>,
}

impl Material {
    /// Prepares a source and a target file, and those of an in-domain corpus.
    pub fn read(
        common: Common,
        mut text: TrainingText,
        general: [&Path; 2],
        in_domain: Option<[&Path; 2]>,
    ) -> Result<Self> {
        let mut add = |[source, target]: [&Path; 2]| {
            text.add_files(common.open(source)?, common.open(target)?, &progress)
        };
        add(general)?;
        let in_domain = in_domain.map(add).transpose()?;
        Ok(Self { in_domain, ..text.finish(&progress).into() })
    }
}

impl From<TrainingCorpora> for Material {
    fn from(corpora: TrainingCorpora) -> Self {
        Self { corpora, in_domain: None, lm_texts: Vec::new(), links: None }
    }
}

impl Recipe {
    fn has(&self, extra: Extra) -> bool {
        (!self.textbook || extra == Extra::Placeholders) && !self.without.contains(&extra)
    }

    pub fn preparation(&self) -> Preparation {
        Preparation {
            source: Language::from_code(&self.source_lang),
            target: Language::from_code(&self.target_lang),
            placeholders: self.has(Extra::Placeholders),
            compounds: self.has(Extra::Compounds),
            hyphens: self.has(Extra::Hyphens),
            conventions: self.has(Extra::Conventions),
            repair: self.has(Extra::Repair),
            clauses: self.has(Extra::Clauses),
        }
    }

    /// Writes the models into `folder`, and returns their manifest with Moses' starting weights.
    pub fn train(
        &self,
        material: Material,
        memory: usize,
        folder: &SystemWriter,
    ) -> Result<SystemManifest> {
        let Material {
            corpora: TrainingCorpora { source, target, cased, model, .. },
            in_domain,
            lm_texts,
            links,
        } = material;
        ensure!(!source.sentences().items().is_empty(), "there is no sentence pair to train on");
        let mut manifest = SystemManifest::default();
        match self.textbook {
            true => manifest.search.pop_limit = TEXTBOOK_POP_LIMIT,
            false => manifest.search.shortlist = SHORTLIST,
        }
        (manifest.text.source_lang, manifest.text.target_lang) =
            (self.source_lang.clone(), self.target_lang.clone());
        manifest.text.file = model.map(|model| folder.add("text", &model)).transpose()?;
        manifest.text.casing_file = cased
            .map(|cased| add_language_model(folder, "casing", &[cased], 3, memory))
            .transpose()?;

        let links = links.map_or_else(|| self.align(&source, &target), Ok)?;
        let phrases = self.table_options(in_domain.clone(), memory);
        let mut reordering = ReorderingTrainer::to_file(folder.staging_path("reordering"))?;
        let trainer = PhraseTrainer::new(&source, &target, &links, phrases)?.on_progress(&progress);
        let score_count =
            trainer.train_to(folder.staging_path("phrases"), &mut reordering)?.score_count();
        reordering.finish()?;
        let table_weights =
            (0..score_count).map(|score| if score < 4 { 0.2 } else { 0.0 }).collect();
        manifest.add_feature(FeatureKind::WordPenalty, None, vec![-1.0]);
        manifest.add_feature(FeatureKind::PhrasePenalty, None, vec![0.2]);
        manifest.add_feature(
            FeatureKind::PhraseTable,
            Some(folder.adopt("phrases")?),
            table_weights,
        );
        manifest.add_feature(
            FeatureKind::Reordering,
            Some(folder.adopt("reordering")?),
            vec![0.3; 6],
        );
        manifest.add_feature(FeatureKind::Distortion, None, vec![0.3]);

        let texts: Vec<_> = std::iter::once(target).chain(lm_texts).collect();
        let target = &texts[0];
        let words = add_language_model(folder, "lm", &texts, self.lm_order.into(), memory)?;
        manifest.add_feature(FeatureKind::LanguageModel, Some(words), vec![0.5]);
        if let Some(sentences) = in_domain.filter(|sentences| !sentences.is_empty()) {
            let mut text = CorpusBuilder::default();
            text.extend_from(target, sentences);
            let file =
                add_language_model(folder, "lm", &[text.finish()], self.lm_order.into(), memory)?;
            manifest.add_feature(FeatureKind::LanguageModel, Some(file), vec![0.2]);
        }
        if self.has(Extra::WordClasses) {
            let classes = Classes::cluster(target, WORD_CLASSES, &progress)?;
            let options =
                mynah_lm::Options { memory, ..mynah_lm::Options::of_order(CLASS_LM_ORDER) };
            Trainer::of_classes(target, &classes, &options)?
                .save(folder.staging_path("classes"), &progress)?;
            manifest.add_feature(
                FeatureKind::LanguageModel,
                Some(folder.adopt("classes")?),
                vec![0.1],
            );
        }
        Ok(manifest)
    }

    fn align(&self, source: &Corpus, target: &Corpus) -> Result<Rows<Link>> {
        let options = if self.has(Extra::Agreement) {
            TrainOptions::default()
        } else {
            TrainOptions::textbook()
        };
        Ok(Aligner::train(source, target, &options, &progress)?
            .align_corpus(source, target, &progress)?)
    }

    fn table_options(&self, in_domain: Option<Range<usize>>, memory: usize) -> PhraseOptions {
        let in_domain = in_domain.map(|sentences| InDomain {
            sentences,
            weight: IN_DOMAIN_WEIGHT,
            provenance: true,
        });
        let smoothing =
            if self.has(Extra::Smoothing) { Smoothing::KneserNey } else { Smoothing::None };
        PhraseOptions { smoothing, in_domain, memory, ..PhraseOptions::default() }
    }
}

pub fn language_model_trainer(texts: &[Corpus], order: usize, memory: usize) -> Result<Trainer> {
    let mut trainer =
        Trainer::new(&mynah_lm::Options { memory, ..mynah_lm::Options::of_order(order) })?;
    texts.iter().try_for_each(|text| trainer.add_corpus(text))?;
    Ok(trainer)
}

/// Trains one model of all `texts` into the folder, and returns its file's name.
pub fn add_language_model(
    folder: &SystemWriter,
    stem: &str,
    texts: &[Corpus],
    order: usize,
    memory: usize,
) -> Result<String> {
    language_model_trainer(texts, order, memory)?.save(folder.staging_path(stem), &progress)?;
    Ok(folder.adopt(stem)?)
}
