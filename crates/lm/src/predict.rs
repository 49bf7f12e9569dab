//! The likeliest next words, and sampling.
//!
//! After a state, a word's score is that of its longest n-gram plus the back-offs of the longer
//! contexts. So each context's words are kept in falling order, the lists of a state's contexts are
//! merged, and a word counts only in the list of the longest context that has it.

use std::io::{self, Write};

use fastrand::Rng;
use mynah_vocab::{LanguageModel, Query, WordId, workers};
use rayon::prelude::*;

use crate::{
    MAX_ORDER, Model, State,
    listing::Batch,
    table::{NO_SLOT, Name},
};

/// Sampling draws at most this often before it walks through the words in order.
const DRAWS: usize = 64;
/// A written sample ends here at the latest, since a model may never draw the end.
const MAX_SAMPLE_WORDS: usize = 1000;
/// The samples that have one seed, so that any number of threads gives the same text.
const SAMPLE_BATCH: usize = 256;

/// A model with an index of the words that follow each context.
///
/// ```
/// # use mynah_lm::*;
/// let text = Corpus::from_lines(["the cat sat", "the cat ran", "the dog sat"]);
/// let model = Model::train(&text, &Options::of_order(3), &|_| {})?;
/// let predictor = Predictor::new(&model);
/// let best = predictor.next_words(&model.state_after("the")).take(2);
/// assert!(best.map(|(id, _)| model.word(id)).eq([Some("cat"), Some("dog")]));
/// # Ok::<(), TrainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictor {
    model: Model,
    /// By the length of the context.
    levels: Vec<Level>,
}

#[derive(Clone)]
struct Level {
    /// By the slot of a context, where its words start.
    starts: Vec<u32>,
    successors: Vec<Successor>,
}

#[derive(Clone, Copy)]
struct Successor {
    word: WordId,
    log10: f32,
    /// The probability of this word and the context's later ones. Summed from the least, it keeps
    /// small ones apart.
    tail: f32,
}

impl Predictor {
    /// Builds the index on every core, in 12 bytes for each n-gram and 8 more below the top order.
    /// KenLM's probing tables cannot be indexed; with them, each call scores the whole vocabulary.
    pub fn new(model: &Model) -> Self {
        let orders = if model.is_probing() { 1 } else { model.order() };
        let levels = (0..orders).map(|len| Level::new(model, len)).collect();
        Self { model: model.clone(), levels }
    }

    /// Every word with its log10 probability after `state`, the likeliest first. The end of the
    /// sentence and the unknown word are among them. Each is found only when it is asked for.
    pub fn next_words(&self, state: &State) -> impl Iterator<Item = (WordId, f32)> + use<'_> {
        let (state, mut lists) = (*state, self.lists(state));
        let mut scored = Vec::new();
        if self.model.is_probing() {
            let words = std::mem::take(&mut lists[0].0).iter();
            scored.extend(words.map(|next| Query { state, word: next.word, log10: 0.0 }));
            self.model.score_batch(&mut scored);
            scored.sort_by(|a, b| b.log10.total_cmp(&a.log10));
        }
        let merged = std::iter::from_fn(move || {
            loop {
                let heads = lists.iter().enumerate();
                let heads = heads.filter_map(|(len, (list, backoff))| {
                    Some((len, list.first()?.log10 + backoff))
                });
                let (len, _) = heads.max_by(|a, b| a.1.total_cmp(&b.1))?;
                let word = lists[len].0.split_off_first()?.word;
                let score = self.model.score_word(&state, word);
                if score.ngram_len == len + 1 {
                    return Some((word, score.log10));
                }
            }
        });
        scored.into_iter().map(|query| (query.word, query.log10)).chain(merged)
    }

    /// Draws the next word by its probability. `random` gives uniform numbers from 0 up to 1.
    pub fn sample(&self, state: &State, mut random: impl FnMut() -> f64) -> WordId {
        let lists = self.lists(state);
        let mass = |(list, backoff): (&[Successor], f32)| {
            list.first().map_or(0.0, |first| f64::from(first.tail) * libm::exp10(backoff.into()))
        };
        let masses = lists.map(mass);
        // Rejection sampling: a word is drawn from any list, and stands if that list scores it.
        for _ in (0..DRAWS).filter(|_| !self.model.is_probing()) {
            let Some(len) =
                choose(masses.into_iter().enumerate(), random() * masses.iter().sum::<f64>())
            else {
                break;
            };
            let list @ [first, ..] = lists[len].0 else { continue };
            let point = (random() * f64::from(first.tail)) as f32;
            let word = list[list.partition_point(|next| next.tail > point).saturating_sub(1)].word;
            if self.model.score_word(state, word).ngram_len == len + 1 {
                return word;
            }
        }
        let words = self.next_words(state).map(|(word, log10)| (word, libm::exp10(log10.into())));
        choose(words, random()).unwrap_or(WordId::END)
    }

    /// Draws words one after another, from the start of a sentence until its end is drawn.
    pub fn sample_sentence(&self, mut random: impl FnMut() -> f64) -> impl Iterator<Item = WordId> {
        let mut state = self.model.start_state();
        let next = move || {
            let word = self.sample(&state, &mut random);
            state = self.model.score(&state, word).1;
            word
        };
        std::iter::repeat_with(next).take_while(|&word| word != WordId::END)
    }

    /// Writes `count` random sentences of at most 1,000 words, one to a line, drawn on every core.
    /// The same seed gives the same text. The unknown word is written `<unk>`.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_samples(
        &self,
        count: usize,
        seed: u64,
        mut out: impl Write + Send,
    ) -> io::Result<()> {
        let mut random = Rng::with_seed(seed);
        let batches = (0..count).step_by(SAMPLE_BATCH).map(|done| (count - done, random.fork()));
        let draw_batch = |text: &mut String, (left, mut random): (usize, Rng)| {
            text.clear();
            for _ in 0..left.min(SAMPLE_BATCH) {
                let ids = self.sample_sentence(|| random.f64()).take(MAX_SAMPLE_WORDS);
                let words: Vec<_> = ids.map(|id| self.model.word(id).unwrap_or("<unk>")).collect();
                text.extend([&words.join(" "), "\n"]);
            }
            Ok(())
        };
        let texts = &mut workers::one_per_thread(String::new);
        workers::share_in_order(texts, batches, draw_batch, |text| out.write_all(text.as_bytes()))
    }

    /// By the length of the context: its words, and the back-offs of the longer contexts.
    fn lists(&self, state: &State) -> [(&[Successor], f32); MAX_ORDER] {
        let (mut lists, (mut slot, backoffs)) = ([(&[][..], 0.0); MAX_ORDER], state.contexts());
        for (len, level) in self.levels.iter().enumerate().take(backoffs.len() + 1).rev() {
            let context = if len == 0 { NO_SLOT } else { slot } as usize;
            if let Some(&[start, end]) = level.starts.get(context..context + 2) {
                lists[len] =
                    (&level.successors[start as usize..end as usize], backoffs[len..].iter().sum());
            }
            if len > 1 {
                slot = self.model.tables.suffix_of(len, slot);
            }
        }
        lists
    }
}

/// The item whose weight takes the running sum past `point`, or else the last.
fn choose<T>(items: impl Iterator<Item = (T, f64)>, mut point: f64) -> Option<T> {
    let mut last = None;
    for (item, weight) in items {
        (last, point) = (Some(item), point - weight);
        if point < 0.0 {
            break;
        }
    }
    last
}

impl Level {
    /// For the contexts of `len` words.
    fn new(model: &Model, len: usize) -> Self {
        let list = |piece| {
            let mut batch = Batch::default();
            model.list(len + 1, piece, &mut batch);
            let mut contexts = vec![(NO_SLOT, Name::EMPTY); batch.weights.len()];
            if len > 0 {
                let context = |index: usize| &batch.words[index * (len + 1)..];
                model.tables.locate(len, context, &mut contexts, |_, _, _| {});
            }
            let ngrams = batch
                .iter(len + 1)
                .zip(contexts)
                .filter(|((words, _), _)| words[len] != WordId::START);
            ngrams
                .map(|((words, weights), (context, _))| (context, weights.log10, words[len]))
                .collect::<Vec<_>>()
        };
        let pieces: Vec<_> = model.pieces(len + 1).collect();
        let mut ngrams: Vec<_> = pieces.into_par_iter().flat_map_iter(list).collect();
        let slots = if len > 1 { model.tables.extent(len).1 } else { model.unigrams.len() };
        ngrams.retain(|ngram| ngram.0 as usize <= slots);
        ngrams.par_sort_unstable_by_key(|ngram| ngram.0);

        let mut starts = vec![0; slots + 2];
        ngrams.iter().for_each(|ngram| starts[ngram.0 as usize + 1] += 1);
        (1..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        // The slot has served, and its place takes the tail.
        ngrams.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|words| {
            words.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)));
            let mut tail = 0.0;
            for (place, log10, _) in words.iter_mut().rev() {
                tail += f64::from(libm::exp2f(*log10 * std::f32::consts::LOG2_10));
                *place = (tail as f32).to_bits();
            }
        });
        let successor = |(tail, log10, word)| Successor { word, log10, tail: f32::from_bits(tail) };
        let successors = ngrams.into_iter().map(successor).collect();
        Self { starts, successors }
    }
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Level({} n-grams)", self.successors.len())
    }
}
