//! What a pipeline is set up with.

use std::{fmt, sync::Arc};

use super::edits::Edit;
use crate::{Glossary, Preparation, TextModel};

type Respell = dyn Fn(&str) -> Vec<Edit> + Send + Sync;

/// Gives the standard spelling of the noisy words of a line.
#[derive(Clone)]
pub(crate) struct Normalizer(pub(crate) Arc<Respell>);

impl fmt::Debug for Normalizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Normalizer")
    }
}

/// All that decides how an input is prepared.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) preparation: Preparation,
    pub(crate) model: Option<TextModel>,
    pub(crate) is_tokenized: bool,
    pub(crate) glossary: Option<Arc<Glossary>>,
    pub(crate) normalizer: Option<Normalizer>,
}

impl Settings {
    pub(crate) fn keeps_meaning(&self) -> bool {
        self.preparation.meaning && !self.is_tokenized
    }

    pub(crate) fn fits_articles(&self) -> bool {
        self.preparation.meaning || self.glossary.is_some()
    }

    /// A system without a text model has no placeholders, so its markup is copied by force.
    pub(super) fn protects_markup(&self) -> bool {
        self.preparation.placeholders || self.model.is_none()
    }
}
