//! Training: each component in turn, into a draft.

use anyhow::{Result, ensure};
use mynah_align::Aligner;
use mynah_decoder::JointModel;
use mynah_io::FeatureKind;
use mynah_lm::{Classes, Trainer};
use mynah_phrase::PhraseTrainer;
use mynah_reorder::ReorderingTrainer;
use mynah_text::{Language, TrainingCorpora};
use mynah_vocab::PhraseSource;

use super::{Draft, Extra, Material, Recipe};
use crate::shared::progress;

/// The code that ISO 639 has for an unknown language.
pub const UNDETERMINED: &str = "und";
const CASING_LM_ORDER: usize = 3;
const WORD_CLASSES: usize = 200;
const CLASS_LM_ORDER: usize = 7;

impl Draft {
    /// Trains every model of the recipe. The weights are Moses' starting ones.
    pub fn train(&mut self, recipe: &Recipe, material: Material) -> Result<()> {
        let Material { corpora, in_domain, wrong, lm_texts, links } = material;
        let TrainingCorpora { mut source, target, cased, model, .. } = corpora;
        ensure!(
            !source.sentences().items().is_empty(),
            "there is no sentence pair to train on; check the paths"
        );
        self.manifest = recipe.manifest();
        if let Some(preparation) = model.as_ref().map(|model| model.preparation()) {
            let text = &mut self.manifest.text;
            for (code, language) in [
                (&mut text.source_lang, preparation.source),
                (&mut text.target_lang, preparation.target),
            ] {
                if Language::from_code(code) != language {
                    *code = UNDETERMINED.into();
                }
            }
        }
        self.manifest.text.file =
            model.as_ref().map(|model| self.folder.add("text", model)).transpose()?;
        self.manifest.text.casing_file =
            cased.map(|cased| self.train_lm("casing", &[cased], CASING_LM_ORDER)).transpose()?;

        // A wrong pair's target is still good text for the language models.
        let right = || (0..target.len()).filter(|pair| wrong.binary_search(pair).is_err());
        let filtered = (!wrong.is_empty()).then(|| {
            source = source.subset(right());
            target.subset(right())
        });
        let translations = filtered.as_ref().unwrap_or(&target);
        let moved = |pair: usize| pair - wrong.partition_point(|&other| other < pair);
        let align = || {
            Aligner::train(&source, translations, &recipe.alignment(), &progress)?.align_corpus(
                &source,
                translations,
                &progress,
            )
        };
        let links = links.map_or_else(align, Ok)?;
        ensure!(!links.items().is_empty(), "no words are linked, so there is no phrase pair");
        let weighted = in_domain.as_ref().map(|pairs| moved(pairs.start)..moved(pairs.end));
        let options = recipe.tables(weighted, self.memory);
        let mut trainer = PhraseTrainer::new(&source, translations, &links, options)?;
        if let Some(text) = model.filter(|text| text.preparation().meaning) {
            trainer = trainer.conserving(|w| text.source_meaning(w), |w| text.target_meaning(w));
        }
        let joint = (recipe.has(Extra::JointModel))
            .then(|| JointModel::train(&source, &target, trainer.links(), &progress));
        self.train_tables(trainer.on_progress(&progress))?;
        drop((source, filtered, links));

        let texts: Vec<_> = std::iter::once(target).chain(lm_texts).collect();
        let (target, order) = (&texts[0], recipe.lm_order.into());
        self.manifest.add_language_model(self.train_lm("lm", &texts, order)?, 0.5);
        if let Some(sentences) = in_domain {
            let text = target.subset(sentences);
            self.manifest.add_language_model(self.train_lm("lm", &[text], order)?, 0.2);
        }
        if recipe.has(Extra::WordClasses) {
            let classes = Classes::cluster(target, WORD_CLASSES, &progress)?;
            let trainer = Trainer::of_classes(target, &classes, &self.lm_options(CLASS_LM_ORDER))?;
            self.manifest.add_language_model(self.store_lm("classes", trainer)?, 0.1);
        }
        if let Some(joint) = joint {
            let file = self.folder.add("joint", &joint)?;
            self.manifest.add_feature(
                FeatureKind::JointModel,
                Some(file),
                JointModel::WEIGHTS.into(),
            );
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
