//! Tuning any [`Translator`].

use std::borrow::Borrow;

use mynah_vocab::{Candidate, Metric, OnProgress, Request, Translation, Translator, workers};

use crate::{Error, Options, Tuned, tune};

const LIST_LENGTH: usize = 100;

/// Runs [`tune`] on a translator's 100-best lists, and gives the translator the new weights, unless
/// there is [doubt](Tuned::doubt) that they are better. It then has its old ones.
///
/// `requests` has one entry for each sentence of `metric`. `text` gets a sentence's number and a
/// translation of it, and returns what the metric is to score.
///
/// ```
/// # use mynah_mert::{Error, Options, tune_translator};
/// # use mynah_vocab::{Metric, Request, Translation, Translator};
/// # fn example(mut decoder: impl Translator, source: &[&str], bleu: impl Metric) -> Result<(), Error> {
/// let requests: Vec<_> = source.iter().map(|&line| Request::from(line)).collect();
/// let text = |_, translation: &Translation| translation.words.to_string();
/// let tuned = tune_translator(&mut decoder, &requests, text, &bleu, &Options::default(), &|_| {})?;
/// if let Some(doubt) = tuned.doubt {
///     println!("the weights stay, because {doubt}");
/// }
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// If the numbers of requests and references differ, or a weight or feature value is not finite.
/// The translator then has its old weights.
pub fn tune_translator<T: Translator>(
    translator: &mut T,
    requests: &[impl Borrow<Request> + Sync],
    text: impl Fn(usize, &Translation) -> String + Sync,
    metric: &dyn Metric,
    options: &Options,
    progress: OnProgress<'_>,
) -> Result<Tuned, Error> {
    let (initial, mut accepted) = (translator.weights().to_vec(), Ok(()));
    let decode = |weights: &[f32]| {
        accepted = accepted.and(translator.set_weights(weights));
        workers::map(requests, |sentence, request, scratch| {
            let list = translator.n_best(request.borrow(), LIST_LENGTH, scratch);
            let candidate =
                |entry| Candidate { text: text(sentence, &entry), values: entry.values };
            list.into_iter().map(candidate).collect()
        })
    };
    let tuned = tune(&initial, metric, options, decode, progress);
    let sure = tuned.as_ref().ok().filter(|tuned| tuned.doubt.is_none());
    accepted.and(translator.set_weights(sure.map_or(&initial, |tuned| &tuned.weights)))?;
    tuned
}
