//! Linear interpolation of several models into one.
//!
//! The mixture has every n-gram of its parts, with the weighted sum of their probabilities. Its
//! back-offs are then set so that each context sums to 1.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress, Vocabulary, WordId, prefetch_far};
use rayon::prelude::*;

use crate::{
    Layout, MixError, Model,
    draft::{Addition, Draft, Refusal, Tagged},
    listing::Batch,
    table::{DEAD_END, MAX_NGRAMS, NO_SLOT, Name, Weights},
    window::LONG_WINDOW,
};

const MAX_ITERATIONS: usize = 1000;
/// Fitting ends when no weight moves by more.
const SETTLED: f64 = 1e-6;
/// Keeps a part's own words possible even if the held-out text has no use for it.
const LEAST_WEIGHT: f64 = 1e-6;
/// Probabilities are summed as integers in these units, so that the order does not matter.
const ONE: f64 = (1u64 << 60) as f64;

/// What rounding may have hidden of the probability that a context leaves over.
fn least_left_over(layout: Layout) -> f64 {
    match layout {
        Layout::Exact => 1e-8,
        Layout::Compact { probability_bits, .. } => 1.0 / (1u64 << probability_bits) as f64,
    }
}

impl Model {
    /// The weights for [`mix`](Self::mix) under which `held_out` is likeliest.
    ///
    /// # Errors
    /// If there is no model, one is over classes, or the text has no words.
    pub fn fit_mix(models: &[&Self], held_out: &Corpus) -> Result<Vec<f64>, MixError> {
        check_parts(models)?;
        let columns: Vec<_> =
            models.par_iter().map(|model| model.probabilities(held_out)).collect();
        // One row for each token. A word that only some models have has no chance in the others.
        let mut rows = Vec::new();
        for token in 0..columns[0].len() {
            let is_known = columns.iter().any(|column| column[token].0);
            let cells = columns.iter().map(|column| column[token]);
            rows.extend(cells.map(|(has_word, p)| if has_word == is_known { p } else { 0.0 }));
        }
        if rows.is_empty() {
            return Err(MixError::NoText);
        }
        let mut weights = vec![1.0 / models.len() as f64; models.len()];
        for _ in 0..MAX_ITERATIONS {
            let previous = weights.clone();
            weights = refit(&previous, &rows);
            if weights.iter().zip(previous).all(|(new, old)| (new - old).abs() < SETTLED) {
                break;
            }
        }
        Ok(weights)
    }

    /// One model that interpolates `models` linearly, in proportion to their `weights`. It is
    /// built in memory, in the exact layout, and has the highest of their orders and all their words.
    ///
    /// ```
    /// # use mynah_lm::*;
    /// let train = |line| Model::train(&Corpus::from_lines([line]), &Options::of_order(2), &|_| {});
    /// let mixed = Model::mix(&[&train("a cat")?, &train("a dog")?], &[0.7, 0.3], &|_| {})?;
    /// assert!(mixed.score_line("a cat").log10 > mixed.score_line("a dog").log10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a model is over classes or cannot list its n-grams, or the weights do not fit the models.
    pub fn mix(
        models: &[&Self],
        weights: &[f64],
        progress: OnProgress<'_>,
    ) -> Result<Self, MixError> {
        check_parts(models)?;
        if let Some(index) = models.iter().position(|model| model.is_hashed()) {
            return Err(MixError::Hashed(index));
        }
        let total: f64 = weights.iter().sum();
        if weights.len() != models.len()
            || !total.is_finite()
            || weights.iter().any(|&weight| weight <= 0.0)
        {
            return Err(MixError::Weights { weights: weights.to_vec(), models: models.len() });
        }
        let words = models.iter().flat_map(|model| model.vocabulary.words());
        let vocabulary: Vocabulary = words.map(|(_, word)| word).collect();
        let part = |(&model, weight): (_, &f64)| Part::new(model, weight / total, &vocabulary);
        let parts: Vec<_> = models.iter().zip(weights).map(part).collect();

        let top_order = models.iter().map(|model| model.order()).max().unwrap_or(1);
        let mut draft = Draft::new(top_order, vocabulary.clone(), mix_unigrams(&parts));
        for order in 2..=top_order {
            let (done, total) = (order as u64 - 2, top_order as u64 - 1);
            progress(Progress::Advance { stage: "mixing n-grams", done, total });
            add_order(&mut draft, &parts, order)?;
        }
        progress(Progress::Advance { stage: "mixing n-grams", done: 1, total: 1 });
        Ok(draft.finish()?)
    }

    /// For each token of a corpus, whether the model has the word, and its probability.
    fn probabilities(&self, corpus: &Corpus) -> Vec<(bool, f64)> {
        let mut tokens = Vec::new();
        let sentences = (0..corpus.len()).filter(|&index| !corpus.sentences()[index].is_empty());
        let ids = |sentence| corpus.words(sentence).map(|word| self.id(word));
        self.score_words::<LONG_WINDOW, _>(sentences.map(ids), |token| {
            tokens.push((token.word != WordId::UNKNOWN, libm::exp10(token.log10.into())));
        });
        tokens
    }
}

fn check_parts(models: &[&Model]) -> Result<(), MixError> {
    match models.iter().position(|model| model.members.is_some()) {
        Some(index) => Err(MixError::OverClasses(index)),
        None if models.is_empty() => Err(MixError::NoModels),
        None => Ok(()),
    }
}

/// One step of expectation maximisation.
fn refit(weights: &[f64], rows: &[f64]) -> Vec<f64> {
    let mut shares = vec![0.0; weights.len()];
    for row in rows.chunks_exact(weights.len()) {
        let total: f64 = row.iter().zip(weights).map(|(p, weight)| p * weight).sum();
        if total.is_normal() {
            shares.iter_mut().zip(row).for_each(|(share, p)| *share += p / total);
        }
    }
    let tokens = (rows.len() / weights.len()) as f64;
    shares
        .iter_mut()
        .zip(weights)
        .for_each(|(share, weight)| *share = (*share * weight / tokens).max(LEAST_WEIGHT));
    let total: f64 = shares.iter().sum();
    shares.iter().map(|share| share / total).collect()
}

/// A model within a mixture.
struct Part<'a> {
    model: &'a Model,
    weight: f64,
    /// The mixture's id for each of its own.
    mixed_ids: Vec<WordId>,
    /// Its own id for each of the mixture's, if it has the word.
    own_ids: Vec<Option<WordId>>,
}

/// What a part says about an n-gram.
struct Opinion {
    /// Weighted.
    probability: f64,
    has_ngram: bool,
}

impl<'a> Part<'a> {
    fn new(model: &'a Model, weight: f64, vocabulary: &Vocabulary) -> Self {
        let (mut mixed_ids, mut own_ids) = (Vec::new(), vec![None; vocabulary.len()]);
        for (weights, id) in model.unigrams.iter().zip((0..).map(WordId::new)) {
            let mixed = vocabulary.id(model.vocabulary.word(id)).unwrap_or(WordId::UNKNOWN);
            mixed_ids.push(mixed);
            own_ids[mixed.index()] = (!weights.is_absent()).then_some(id);
        }
        Self { model, weight, mixed_ids, own_ids }
    }

    /// Scores n-grams of the mixture's ids. A word that the part lacks is unknown in a history,
    /// and impossible as the predicted word.
    fn opinions(&self, order: usize, words: &[WordId]) -> impl Iterator<Item = Opinion> {
        let (model, len) = (self.model, order.min(self.model.order()));
        let own = |word: &WordId| self.own_ids[word.index()];
        let own_words: Vec<_> =
            words.iter().map(|word| own(word).unwrap_or(WordId::UNKNOWN)).collect();
        let ngram = |index: usize| &own_words[(index + 1) * order - len..][..len];
        let indices = 0..words.len() / order;
        let mut found = vec![(NO_SLOT, Name::EMPTY); indices.len()];

        let unigram = |index, at: usize| model.unigram(ngram(index)[at]).1;
        let mut longest: Vec<_> = indices.map(|index| (1, unigram(index, len - 1).log10)).collect();
        model.tables.locate(len, ngram, &mut found, |index, matched, weights| {
            longest[index] = (matched, weights.log10);
        });
        if len > 1 {
            for (index, (_, log10)) in
                longest.iter_mut().enumerate().filter(|(_, longest)| longest.0 == 1)
            {
                *log10 += unigram(index, len - 2).backoff;
            }
            model.tables.locate(len - 1, ngram, &mut found, |index, context, weights| {
                let (matched, log10) = &mut longest[index];
                *log10 += if context >= *matched { weights.backoff } else { 0.0 };
            });
        }
        longest.into_iter().zip(words.chunks_exact(order)).map(move |((matched, log10), words)| {
            Opinion {
                probability: own(&words[order - 1]).map_or(0.0, |_| self.weight * exp10(log10)),
                has_ngram: matched == order && words.iter().all(|word| own(word).is_some()),
            }
        })
    }
}

fn exp10(log10: f32) -> f64 {
    libm::exp2(f64::from(log10) * std::f64::consts::LOG2_10)
}

/// Of an n-gram whose back-off is not known yet.
fn weights_of(probability: f64) -> Weights {
    Weights { log10: libm::log10(probability.clamp(1e-300, 1.0)) as f32, backoff: 0.0 }
}

fn mix_unigrams(parts: &[Part<'_>]) -> Vec<Weights> {
    let mix = |word: usize| {
        let own = |part: &Part<'_>| {
            Some(part.weight * exp10(part.model.unigram(part.own_ids[word]?).1.log10))
        };
        let probability = parts.iter().filter_map(own).reduce(|sum, more| sum + more);
        probability.map_or(Weights::ABSENT, weights_of)
    };
    (0..parts[0].own_ids.len()).map(mix).collect()
}

fn add_order(draft: &mut Draft, parts: &[Part<'_>], order: usize) -> Result<(), MixError> {
    let count: usize = parts.iter().map(|part| part.model.listed(order)).sum();
    if count > MAX_NGRAMS {
        return Err(MixError::TooLarge { order, limit: MAX_NGRAMS });
    }
    let pieces = |(source, part): (usize, &Part<'_>)| {
        part.model.pieces(order).map(move |piece| (source, piece))
    };
    let fill = |(source, piece): (usize, _), Tagged { batch, .. }: &mut Tagged| {
        let mut listed = Batch::default();
        parts[source].model.list(order, piece, &mut listed);
        mix_ngrams(parts, source, order, listed, batch);
        Ok(())
    };
    // By context, the probability of its continuations after it and after its suffix.
    let sums: Vec<[AtomicU64; 2]> = (0..=draft.last_slot()).map(|_| Default::default()).collect();
    let observe = |additions: &[Addition]| {
        // An atomic addition lets no later cache miss start, so the sums are fetched beforehand.
        for additions in additions.chunks(64) {
            additions.iter().for_each(|addition| prefetch_far(&sums, addition.context as usize));
            for &Addition { context, log10, suffix_log10 } in additions {
                for (sum, log10) in sums[context as usize].iter().zip([log10, suffix_log10]) {
                    sum.fetch_add(((exp10(log10) * ONE) as u64).max(1), Relaxed);
                }
            }
        }
    };
    draft.add_order(count, parts.iter().enumerate().flat_map(pieces), fill, observe)?;

    let least = parts.iter().map(|part| least_left_over(part.model.layout())).fold(0.0, f64::max);
    draft.set_backoffs(order - 1, |context| {
        let sums = sums[context as usize].each_ref().map(|sum| sum.load(Relaxed));
        let [own, shorter] = sums.map(|sum| (1.0 - sum as f64 / ONE).max(least));
        if sums[0] == 0 { DEAD_END } else { libm::log10f((own / shorter) as f32) }
    });
    Ok(())
}

/// Adds to `mixed` those of the n-grams of part `source` that no earlier part has.
fn mix_ngrams(
    parts: &[Part<'_>],
    source: usize,
    order: usize,
    mut listed: Batch,
    mixed: &mut Batch,
) {
    let mixed_id = |word: &WordId| parts[source].mixed_ids.get(word.index()).copied();
    listed.words.iter_mut().for_each(|word| *word = mixed_id(word).unwrap_or(WordId::UNKNOWN));
    let own = |weights: &Weights| Some(parts[source].weight * exp10(weights.log10));
    let mut sums: Vec<_> = listed.weights.iter().map(own).collect();
    for (other, part) in parts.iter().enumerate().filter(|&(other, _)| other != source) {
        for (sum, opinion) in sums.iter_mut().zip(part.opinions(order, &listed.words)) {
            let is_repeat = opinion.has_ngram && other < source;
            *sum = sum.filter(|_| !is_repeat).map(|sum| sum + opinion.probability);
        }
    }
    for ((words, _), sum) in listed.iter(order).zip(sums) {
        sum.into_iter().for_each(|probability| mixed.push(words, weights_of(probability)));
    }
}

impl From<Refusal> for MixError {
    /// Nothing is read or spilled, and sound models repeat no n-gram.
    fn from(_: Refusal) -> Self {
        Self::Damaged
    }
}
