//! A system that is being written.

use std::path::Path;

use anyhow::Result;
use mynah_io::{FolderWriter, System, SystemManifest};
use mynah_lm::{Options, Trainer};
use mynah_vocab::Corpus;

use crate::shared::progress;

/// Until [`commit`](Self::commit), its folder keeps what it had.
pub struct Draft {
    pub folder: FolderWriter<SystemManifest>,
    pub manifest: SystemManifest,
    /// The bytes past which training spills.
    pub memory: usize,
    /// What tuning reads noisy words through.
    pub normalizer: super::NormalizerOptions,
}

impl Draft {
    pub fn new(out: &Path, memory: usize) -> Result<Self> {
        let (manifest, normalizer) = Default::default();
        Ok(Self { folder: FolderWriter::create(out)?, manifest, memory, normalizer })
    }

    /// Starts from the system in `path`, which may be `out` too.
    pub fn copy_of(path: &Path, out: &Path, memory: usize) -> Result<Self> {
        let (system, draft) = (System::open(path)?, Self::new(out, memory)?);
        draft.folder.copy_from(&system)?;
        Ok(Self { manifest: system.manifest().clone(), ..draft })
    }

    /// The system as it stands.
    pub fn preview(&self) -> Result<System> {
        Ok(self.folder.preview(self.manifest.clone())?)
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.folder.commit(&self.manifest)?)
    }

    /// Trains one model of all `texts` into the folder, and returns its file's name.
    pub(super) fn train_lm(&self, stem: &str, texts: &[Corpus], order: usize) -> Result<String> {
        self.store_lm(stem, self.lm_trainer(texts, order)?)
    }

    pub(super) fn store_lm(&self, stem: &str, trainer: Trainer) -> Result<String> {
        trainer.save(self.folder.staging_path(stem), &progress)?;
        Ok(self.folder.adopt(stem)?)
    }

    pub(super) fn lm_trainer(&self, texts: &[Corpus], order: usize) -> Result<Trainer> {
        let mut trainer = Trainer::new(&self.lm_options(order))?;
        texts.iter().try_for_each(|text| trainer.add_corpus(text))?;
        Ok(trainer)
    }

    pub(super) fn lm_options(&self, order: usize) -> Options {
        Options { memory: self.memory, ..Options::of_order(order) }
    }
}
