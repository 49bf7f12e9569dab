//! Bringing in-domain text into a translation system's language models.

use std::{collections::HashSet, path::Path};

use mynah_io::Stored;
use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress};

use crate::{Layout, MixError, Model, Options, Score, TrainError, Trainer};

/// With fewer, all of the references may be stock phrases that any text has.
const MIN_LEAKED_REFERENCES: usize = 20;
/// A word that a model lacks is taken for one of this many, as in IRSTLM. Otherwise the model with
/// the fewest words would have the lowest perplexity.
const POSSIBLE_WORDS: f64 = 1e7;
/// How many times the old model's perplexity a replacement may have, if the old one is deleted.
const MAX_PERPLEXITY_RATIO: f64 = 2.0;
/// The same if it is kept. A sound model of another domain than the references' stays below this.
const MAX_PERPLEXITY_RATIO_OF_COPY: f64 = 30.0;
/// Any model that does this well will serve, even beside one that has seen the references.
const LOW_PERPLEXITY: f64 = 100.0;

/// Where a model of in-domain text goes.
#[derive(serde::Deserialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Adaptation {
    /// Beside the main model, as a feature of its own.
    Add,
    /// In place of the main model.
    Replace,
    /// Interpolated with the main model, with weights that are fitted to the references.
    Mix,
}

/// Why a system's language models stay as they are.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdaptError {
    /// There is no model to replace or to mix with.
    #[error("the system has no language model; add one as a feature of its own")]
    NoModel,
    /// A model that has seen the references looks far better on them than it is on other text.
    #[error(
        "it has {leaked} of the tuning set's {all} references, so tuning would trust it too much; \
         take them out of it, or tune on other sentences"
    )]
    Leaked {
        /// The references in the text.
        leaked: usize,
        /// All different references.
        all: usize,
    },
    /// The new model predicts the references far worse than the old one.
    #[error(
        "its model is far worse than the one that it would replace, with a perplexity of {new:.0} \
         on the references against {old:.0}; check the file, or add one as a feature of its own"
    )]
    Worse {
        /// The old model's perplexity.
        old: f64,
        /// The new one's.
        new: f64,
    },
    /// Estimating or saving the new model failed.
    #[error(transparent)]
    Train(#[from] TrainError),
    /// Interpolating failed.
    #[error(transparent)]
    Mix(#[from] MixError),
}

impl Adaptation {
    /// Saves the model that the system gets from `texts`. `main` is its main model, and `references`
    /// are those of its tuning set. All text is prepared as the system's target text is.
    ///
    /// # Errors
    /// [`AdaptError::NoModel`] to replace or mix without `main`, and those of training and mixing.
    pub fn save(
        self,
        main: Option<&Model>,
        texts: &[Corpus],
        references: &Corpus,
        memory: usize,
        path: &Path,
        progress: OnProgress<'_>,
    ) -> Result<(), AdaptError> {
        let mut options = Options { memory, ..Options::recommended() };
        let main = (self != Self::Add).then(|| main.ok_or(AdaptError::NoModel)).transpose()?;
        options.order = main.map_or(options.order, Model::order);
        // The mixture has the layout of the main model, and is rounded only once.
        options.layout = if self == Self::Mix {
            Layout::Exact
        } else {
            main.map_or(options.layout, Model::layout)
        };
        let trainer = Trainer::of(texts, &options)?;
        let Some(main) = main.filter(|_| self == Self::Mix) else {
            return Ok(trainer.save(path, progress).map(drop)?);
        };
        let new = trainer.build(progress)?;
        let weights = Model::fit_mix(&[main, &new], references)?;
        progress(Progress::Notice(&format!(
            "the new text has a share of {:.2} in the mixture",
            weights[1]
        )));
        let mixed = Model::mix(&[main, &new], &weights, progress)?;
        Ok(mixed
            .to_layout(main.layout(), memory, progress)?
            .save(path)
            .map_err(TrainError::from)?)
    }

    /// Refuses a text that has most of the `references`, with [`AdaptError::Leaked`].
    pub fn check_held_out(text: &Corpus, references: &Corpus) -> Result<(), AdaptError> {
        let line = |corpus: &Corpus, at| corpus.words(at).collect::<Vec<_>>().join(" ");
        let mut unseen: HashSet<_> = (0..references.len()).map(|at| line(references, at)).collect();
        let all = unseen.len();
        (0..text.len()).for_each(|at| _ = unseen.remove(&line(text, at)));
        match all - unseen.len() {
            leaked @ MIN_LEAKED_REFERENCES.. if 2 * leaked > all => {
                Err(AdaptError::Leaked { leaked, all })
            }
            _ => Ok(()),
        }
    }

    /// Refuses a `new` model that predicts the `references` far worse than the `old` one, with
    /// [`AdaptError::Worse`]. It is stricter if the old one is to be deleted.
    pub fn check_replacement(
        [old, new]: [&Model; 2],
        references: &Corpus,
        is_deleted: bool,
    ) -> Result<(), AdaptError> {
        let [old, new] = [old, new].map(|model| {
            let ids = |line| references.words(line).map(|word| model.id(word));
            // Sentence by sentence, so that one long line does not decide.
            let scores = model.score_sentences((0..references.len()).map(ids));
            let log10 = |score: &Score| {
                (score.log10 - score.unknown as f64 * POSSIBLE_WORDS.log10()) / score.tokens as f64
            };
            10_f64.powf(-scores.iter().map(log10).sum::<f64>() / scores.len() as f64)
        });
        let ratio = if is_deleted { MAX_PERPLEXITY_RATIO } else { MAX_PERPLEXITY_RATIO_OF_COPY };
        if new <= LOW_PERPLEXITY.max(ratio * old) {
            Ok(())
        } else {
            Err(AdaptError::Worse { old, new })
        }
    }
}
