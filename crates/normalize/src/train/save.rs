//! Writing a trained normaliser's folder, with a translator that is tuned on held-out pairs.

use mynah_io::{Error, FolderWriter, Stored};
use mynah_vocab::{OnProgress, Progress, Request};
use serde::Serialize;

use crate::{NormalizerFolder, NormalizerManifest, ParallelText, Trained};

/// With fewer pairs to tune on, a translator would do more harm than good.
const MIN_TUNING_PAIRS: usize = 25;

type Writer = FolderWriter<NormalizerManifest>;

impl<L: Stored> Trained<L> {
    /// Stores the models without a translator, and returns their manifest for the caller to commit.
    pub fn add_to(&self, folder: &Writer) -> Result<NormalizerManifest, Error> {
        Ok(NormalizerManifest {
            model: folder.add("model", &self.model)?,
            standard_lm: folder.add("standard", &self.language_models.standard)?,
            noisy_lm: folder.add("noisy", &self.language_models.noisy)?,
            cased_lm: folder.add("cased", &self.language_models.cased)?,
        })
    }

    /// Writes the whole folder. If there are enough pairs, a translator is trained on three quarters
    /// of them, tuned on the rest, and trained again on all.
    ///
    /// `train` adds a translator's models to the folder, and returns the decoder's configuration. It
    /// gets the pairs, the file of the language model of noisy text, and the weights once they are
    /// tuned. `tune` finds those for a folder, with the held-out requests and their references.
    ///
    /// # Errors
    /// Those of the two closures, and of writing. The folder then keeps what it had.
    pub fn save<C: Serialize, E: From<Error>>(
        &self,
        mut folder: Writer,
        train: impl Fn(&Writer, &ParallelText, &str, Option<&[f32]>) -> Result<C, E>,
        tune: impl FnOnce(&NormalizerFolder, &[Request], Vec<String>) -> Result<Vec<f32>, E>,
        progress: OnProgress<'_>,
    ) -> Result<(), E> {
        let manifest = self.add_to(&folder)?;
        folder.set(&manifest)?;
        if let Some(all) = &self.parallel {
            let (rest, held_out) = all.hold_out();
            if held_out.len() >= MIN_TUNING_PAIRS {
                let (requests, references): (Vec<_>, _) = held_out
                    .into_iter()
                    .map(|(noisy, standard)| (noisy.into(), standard.to_string()))
                    .unzip();
                let untuned = folder.preview(&train(&folder, &rest, &manifest.noisy_lm, None)?)?;
                let weights = tune(&{ untuned }, &requests, references)?;
                let tuned = train(&folder, all, &manifest.noisy_lm, Some(&weights))?;
                return Ok(folder.commit(&tuned)?);
            }
            progress(Progress::Notice(
                "there are too few pairs to tune a translator on, so the model has none",
            ));
        }
        Ok(folder.commit(&manifest)?)
    }
}
