//! A normaliser in front of a translation system.

use std::sync::{Mutex, PoisonError};

use mynah_text::{Language, Pipeline};
use mynah_vocab::LanguageModel;

use crate::{Normalizer, Scratch};

/// Why a pipeline cannot read its input through a normaliser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The normaliser is of another language.
    #[error("the normaliser is not for the system's source language")]
    Language,
    /// The pipeline takes tokenised text.
    #[error("a normaliser cannot read tokenised text; read it as raw text")]
    Tokenized,
}

impl Normalizer {
    /// `pipeline` as the commands have it by default: if it repairs English words, it reads noisy
    /// ones through the built-in normaliser.
    pub fn built_in_before<L: LanguageModel>(pipeline: Pipeline<L>) -> Pipeline<L> {
        let preparation = pipeline.preparation();
        match preparation.repair && preparation.source == Language::English {
            true => Self::english().attach(pipeline),
            false => pipeline,
        }
    }

    /// `pipeline`, reading noisy words through this normaliser.
    ///
    /// # Errors
    /// If its source language is another, or it takes tokenised text.
    pub fn before<L: LanguageModel>(
        self,
        pipeline: Pipeline<L>,
    ) -> Result<Pipeline<L>, PipelineError> {
        if Language::from_code(self.language_code()) != pipeline.preparation().source {
            Err(PipelineError::Language)
        } else if pipeline.is_tokenized() {
            Err(PipelineError::Tokenized)
        } else {
            Ok(self.attach(pipeline))
        }
    }

    fn attach<L: LanguageModel>(self, pipeline: Pipeline<L>) -> Pipeline<L> {
        // A scratch holds the analyses of the words so far, so each is handed on to a later line.
        let spare = Mutex::new(Vec::<Box<Scratch>>::new());
        pipeline.with_normalizer(move |line| {
            let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
            let mut scratch = spare().pop().unwrap_or_default();
            let edits = self.edits_for_translation(line, &mut scratch);
            spare().push(scratch);
            edits
        })
    }
}
