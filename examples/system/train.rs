//! Training: each component in turn, into a draft.

use std::{ops::Range, path::Path};

use anyhow::{Result, ensure};
use mynah_align::Aligner;
use mynah_lm::{Classes, Trainer};
use mynah_phrase::PhraseTrainer;
use mynah_reorder::ReorderingTrainer;
use mynah_text::{TrainingCorpora, TrainingText};
use mynah_vocab::{Corpus, CorpusBuilder, Link, PhraseSource, Rows};

use super::{Draft, Extra, Recipe, language::check_language};
use crate::shared::{Common, progress};

const CASING_LM_ORDER: usize = 3;
const WORD_CLASSES: usize = 200;
const CLASS_LM_ORDER: usize = 7;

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
        let has_pairs = in_domain.iter().all(|pairs| !pairs.is_empty());
        ensure!(has_pairs, "the in-domain corpus has no pair to train on; check its paths");
        Ok(Self { in_domain, ..text.finish(&progress).into() })
    }
}

impl From<TrainingCorpora> for Material {
    fn from(corpora: TrainingCorpora) -> Self {
        Self { corpora, in_domain: None, lm_texts: Vec::new(), links: None }
    }
}

impl Draft {
    /// Trains every model of the recipe. The weights are Moses' starting ones.
    pub fn train(&mut self, recipe: &Recipe, material: Material) -> Result<()> {
        let Material { corpora, in_domain, lm_texts, links } = material;
        let TrainingCorpora { source, target, cased, model, .. } = corpora;
        ensure!(
            !source.sentences().items().is_empty(),
            "there is no sentence pair to train on; give two files with one sentence on each line"
        );
        if model.is_some() {
            let remedy =
                "check the files, or name the languages with --source-lang and --target-lang";
            for (what, code, side) in [
                ("the source text", &recipe.source_lang, &source),
                ("the target text", &recipe.target_lang, &target),
            ] {
                check_language(what, code, (0..side.len()).flat_map(|i| side.words(i)), remedy)?;
            }
        }
        self.manifest = recipe.manifest();
        self.manifest.text.file =
            model.as_ref().map(|model| self.folder.add("text", model)).transpose()?;
        self.manifest.text.casing_file =
            cased.map(|cased| self.train_lm("casing", &[cased], CASING_LM_ORDER)).transpose()?;

        let align = || {
            Aligner::train(&source, &target, &recipe.alignment(), &progress)?
                .align_corpus(&source, &target, &progress)
        };
        let links = links.map_or_else(align, Ok)?;
        ensure!(!links.items().is_empty(), "no words are linked, so there is no phrase pair");
        let options = recipe.tables(in_domain.clone(), self.memory);
        let mut trainer = PhraseTrainer::new(&source, &target, &links, options)?;
        if let Some(text) = model.filter(|text| text.preparation().meaning) {
            trainer = trainer.conserving(|w| text.source_meaning(w), |w| text.target_meaning(w));
        }
        self.train_tables(trainer.on_progress(&progress))?;
        drop((source, links));

        let texts: Vec<_> = std::iter::once(target).chain(lm_texts).collect();
        let (target, order) = (&texts[0], recipe.lm_order.into());
        self.manifest.add_language_model(self.train_lm("lm", &texts, order)?, 0.5);
        if let Some(sentences) = in_domain {
            let mut text = CorpusBuilder::default();
            text.extend_from(target, sentences);
            self.manifest.add_language_model(self.train_lm("lm", &[text.finish()], order)?, 0.2);
        }
        if recipe.has(Extra::WordClasses) {
            let classes = Classes::cluster(target, WORD_CLASSES, &progress)?;
            let trainer = Trainer::of_classes(target, &classes, &self.lm_options(CLASS_LM_ORDER))?;
            self.manifest.add_language_model(self.store_lm("classes", trainer)?, 0.1);
        }
        Ok(())
    }

    fn train_tables(&mut self, trainer: PhraseTrainer<'_>) -> Result<()> {
        let folder = &self.folder;
        let mut reordering = ReorderingTrainer::to_file(folder.staging_path("reordering"))?;
        let phrases = trainer.train_to(folder.staging_path("phrases"), &mut reordering)?;
        let score_count = phrases.score_count();
        reordering.finish(phrases.identity())?;
        // Windows renames no file that is mapped.
        drop(phrases);
        self.manifest.add_tables(
            folder.adopt("phrases")?,
            score_count,
            folder.adopt("reordering")?,
        );
        Ok(())
    }
}
