//! Expectation maximisation: Model 1, then the HMM. They work on prefixes, if there are any, and
//! the last iteration also counts whole words.
//!
//! A large text is read once, by incremental EM (Neal and Hinton 1998). The iterations run on a
//! sample; then ever larger batches are each aligned by the model so far, and added to its counts.

use std::ops::Range;

use fearless_simd::Level;
use mynah_vocab::{Corpus, OnProgress, Progress, hash::spread};
use rayon::prelude::*;

use crate::counts::Budget;
use crate::error::check_lengths;
use crate::expect::{Step, count_jumps, count_links};
use crate::jumps::Jumps;
use crate::lattice::Parameters;
use crate::lexicon::{Lexicon, Smoothing};
use crate::pieces::{is_long, pieces};
use crate::seed::seed;
use crate::spelling::Units;
use crate::text::{Piece, Text};
use crate::{Aligner, Error, SIDES, SOURCE, TARGET, TrainOptions};

/// The source words of a large text's first batch. Unit tests reach it with little text.
const SAMPLE: usize = if cfg!(test) { 2000 } else { 500_000 };
/// There are few jump parameters, and about this many words are enough to estimate them.
const JUMP_SAMPLE: usize = 120_000;
/// How many times as much text the model has seen after each batch as before it.
const GROWTH: usize = 3;
/// The iterations of Model 1 and of the HMM on a whole text, and on the sample of a large one.
const ITERATIONS: [usize; 2] = [5, 4];
const SAMPLE_ITERATIONS: [usize; 2] = [3, 2];
/// An iteration counts this many word pairs at most, and one more for every two words of the text.
/// Natural text stays well below that; text in which few words recur would need many times more.
const BASE_PAIRS: usize = 1_000_000;

/// See [`Smoothing`].
const PRIORS: Smoothing = Smoothing { strength: 4.0, leave_out: 0.98, same_spelling: 1.0 };
/// Just enough that no word is impossible.
const NO_PRIORS: Smoothing = Smoothing { strength: 1e-3, leave_out: 0.0, same_spelling: 0.0 };
/// Prefixes are a far better back-off than word frequencies, so they get more weight.
const PREFIX_STRENGTH: f32 = 4.0;

impl Aligner {
    /// Trains on parallel text, on every thread of the current Rayon pool. A notice tells how many
    /// pairs were left out for an empty side or for their length. It takes the text as it is:
    /// [`check_parallel`](crate::check_parallel) says whether that is parallel.
    ///
    /// # Errors
    /// Sides of different lengths, or an option that is out of range.
    pub fn train(
        source: &Corpus,
        target: &Corpus,
        options: &TrainOptions,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        check_lengths(source, target)?;
        options.check()?;
        Ok(train([source, target], options, Level::new(), progress))
    }

    /// A model that has learnt from more pairs, without the text that this one was trained on.
    /// Its counts are the prior of a few iterations on the new pairs, whose new words it takes in.
    ///
    /// ```
    /// # use mynah_align::{Aligner, Corpus, TrainOptions};
    /// # let [german, english] = [["das haus", "das buch"], ["the house", "the book"]].map(Corpus::from_lines);
    /// let aligner = Aligner::train(&german, &english, &TrainOptions::default(), &|_| {})?;
    /// let [german, english] = [["das boot"], ["the boat"]].map(Corpus::from_lines);
    /// let aligner = aligner.train_further(&german, &english, &|_| {})?;
    /// assert_eq!(aligner.translations("boot")[0].0, "boat");
    /// assert_eq!(aligner.translations("haus")[0].0, "house");
    /// # Ok::<_, mynah_align::Error>(())
    /// ```
    ///
    /// # Errors
    /// Sides of different lengths.
    pub fn train_further(
        &self,
        source: &Corpus,
        target: &Corpus,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        check_lengths(source, target)?;
        let corpora = [source, target];
        let extend = |units: &[Units; 2]| {
            let side = |side: usize| units[side].extended(corpora[side]);
            rayon::join(|| side(SOURCE), || side(TARGET)).into()
        };
        let has_priors = self.model.words().same_spelling > 0.0;
        let options =
            if has_priors { TrainOptions::recommended() } else { TrainOptions::textbook() };
        let units = self.units.par_iter().map(extend).collect();
        Ok(run(corpora, units, self.model.clone(), &options, progress))
    }
}

pub(crate) fn train(
    corpora: [&Corpus; 2],
    options: &TrainOptions,
    simd: Level,
    progress: OnProgress<'_>,
) -> Aligner {
    let units = Units::prefix_lengths(options.prefix_length)
        .par_iter()
        .map(|&length| corpora.map(|corpus| Units::of(corpus, length)))
        .collect();
    let jumps = [Jumps::initial(), Jumps::initial()];
    let TrainOptions { max_length, linking, .. } = *options;
    let model = Parameters { lexicons: Vec::new(), jumps, max_length, linking, simd };
    run(corpora, units, model, options, progress)
}

/// Trains from `model`, to whose counts, if it has any, every iteration adds its own.
fn run(
    corpora: [&Corpus; 2],
    units: Vec<[Units; 2]>,
    model: Parameters,
    options: &TrainOptions,
    progress: OnProgress<'_>,
) -> Aligner {
    let text = Text::new(corpora, &units);
    let has_words =
        |&pair: &u32| corpora.iter().all(|side| !side.sentences()[pair as usize].is_empty());
    let all = corpora[SOURCE].len();
    let pairs = Vec::from_iter((0..all as u32).filter(has_words));
    if let empty @ 1.. = all - pairs.len() {
        progress(Progress::Notice(&format!(
            "the aligner skipped {empty} of {all} pairs: a side is empty"
        )));
    }
    let mut trainer = Trainer { text, pairs, options, model };
    trainer.run(progress);
    Aligner { units, model: trainer.model }
}

/// Some of the pairs, and how many iterations of Model 1 and of the HMM they get.
struct Batch {
    pairs: Vec<u32>,
    model1: usize,
    hmm: usize,
}

struct Trainer<'a> {
    text: Text<'a>,
    /// The numbers of the pairs that have two sides.
    pairs: Vec<u32>,
    options: &'a TrainOptions,
    model: Parameters,
}

impl Trainer<'_> {
    fn run(&mut self, progress: OnProgress<'_>) {
        let batches = self.batches();
        let work = |batch: &Batch| {
            batch.model1.saturating_add(batch.hmm).saturating_mul(batch.pairs.len())
        };
        let total = batches.iter().map(work).fold(0, usize::saturating_add) as u64;
        let advance = |done: usize| {
            progress(Progress::Advance { stage: "training the aligner", done: done as u64, total });
        };
        // A model keeps no counts of its jumps, so those of the larger text stand.
        let learns_jumps = self.prior_weight() <= 1.0 && batches[0].hmm > 0;
        let jump_sample = self.sample(0..JUMP_SAMPLE);
        let mut done = 0;
        for Batch { pairs, model1, hmm } in &batches {
            let (priors, iterations) = (self.model.lexicons.clone(), model1.saturating_add(*hmm));
            self.model.lexicons.truncate(1);
            for iteration in 0..iterations {
                advance(done);
                let is_hmm = iteration >= *model1;
                if is_hmm && learns_jumps {
                    self.estimate_jumps(&jump_sample);
                }
                // Whole words wait for the last iteration.
                let lexicons = if iteration + 1 == iterations { self.text.sizes.len() } else { 1 };
                let step = Step { is_hmm, agreement: self.options.agreement, lexicons };
                self.iterate(pairs, step, &priors, &|more| advance(done + more));
                done += pairs.len();
            }
        }
        if learns_jumps {
            self.estimate_jumps(&jump_sample);
        }
        advance(done);
    }

    /// Sets the model's lexicons to `priors` plus the expected counts of `pairs`.
    fn iterate(
        &mut self,
        pairs: &[u32],
        step: Step,
        priors: &[Lexicon],
        advance: &(dyn Fn(usize) + Sync),
    ) {
        let (text, pieces) = (&self.text, self.pieces(pairs));
        let words: usize = pieces.iter().flatten().map(|side| side.len()).sum();
        // Without agreement, far more links are likely enough to be counted.
        let most_pairs = (BASE_PAIRS + words / 2) * if step.agreement { 1 } else { 4 };
        let advance = |done: usize| advance(done * pairs.len() / pieces.len());
        let evidence = Budget::keep_within(most_pairs, |budget| match self.model.lexicons[..] {
            [] => (0..step.lexicons).map(|level| seed(text, &pieces, level, budget)).collect(),
            _ => count_links(&self.model, text, &pieces, step, budget, &advance),
        });
        self.model.lexicons.clear();
        let lexicons = evidence.into_par_iter().enumerate().map(|(level, evidence)| {
            priors.get(level).cloned().unwrap_or_default().plus(evidence, self.smoothing(level))
        });
        self.model.lexicons = lexicons.collect();
    }

    /// The pairs, with the long ones cut as well as the model can by now.
    fn pieces(&self, pairs: &[u32]) -> Vec<Piece> {
        let Parameters { max_length, simd, .. } = self.model;
        let lexicon = self.model.lexicons.first().cloned().unwrap_or_default();
        let add = |(mut all, mut pair): (Vec<_>, Vec<_>), &number: &u32| {
            let whole = self.text.piece([number as usize; 2]);
            if is_long(whole.each_ref().map(|side| side.len()), max_length) {
                self.text.load(&whole, 1, &mut pair);
                let moved = |piece: Piece| {
                    SIDES.map(|side| {
                        whole[side].start + piece[side].start..whole[side].start + piece[side].end
                    })
                };
                all.extend(pieces(&pair[0], &lexicon, max_length, simd).map(moved));
            } else {
                all.push(whole);
            }
            (all, pair)
        };
        pairs.par_iter().fold(Default::default, add).map(|run| run.0).collect::<Vec<_>>().concat()
    }

    fn words(&self) -> usize {
        self.text.corpora[SOURCE].sentences().items().len()
    }

    /// The pairs that stand from about one number of source words to another, in an order that
    /// spreads any stretch of it evenly over the text.
    fn sample(&self, words: Range<usize>) -> Vec<u32> {
        let place =
            |pair: u32| ((u128::from(spread(pair.into())) * self.words() as u128) >> 64) as usize;
        self.pairs.iter().copied().filter(|&pair| words.contains(&place(pair))).collect()
    }

    /// How many times as much text as it gets now the model has seen before.
    fn prior_weight(&self) -> f32 {
        self.model.lexicons.first().map_or(0.0, |prior| prior.tokens(SOURCE) / self.words() as f32)
    }

    fn batches(&self) -> Vec<Batch> {
        let TrainOptions { model1_iterations, hmm_iterations, .. } = *self.options;
        let batch =
            |words, [model1, hmm]: [usize; 2]| Batch { pairs: self.sample(words), model1, hmm };
        let (words, [model1, hmm]) = (self.words(), ITERATIONS);
        let is_large = words > 2 * SAMPLE && model1_iterations.or(hmm_iterations).is_none();
        let iterations = match self.prior_weight() {
            // Model 1 finds new words wherever they stand, but only blurs a model that has seen much.
            10.0.. => return vec![batch(0..words, [0, 1])],
            weight if weight > 1.0 => return vec![batch(0..words, [1, 2])],
            _ if is_large => SAMPLE_ITERATIONS,
            _ => [model1_iterations.unwrap_or(model1), hmm_iterations.unwrap_or(hmm)],
        };
        let mut seen = if is_large { SAMPLE } else { words };
        let mut batches = vec![batch(0..seen, iterations)];
        while seen < words {
            // A small rest is not worth an M step of its own.
            let end = if seen * (GROWTH + 1) > words { words } else { seen * GROWTH };
            batches.push(batch(std::mem::replace(&mut seen, end)..end, [0, 1]));
        }
        batches
    }

    fn estimate_jumps(&mut self, sample: &[u32]) {
        let counts = count_jumps(&self.model, &self.text, &self.pieces(sample));
        self.model.jumps = counts.map(|counts| Jumps::estimate(&counts, self.options.word_jumps));
    }

    fn smoothing(&self, level: usize) -> Smoothing {
        let smoothing = if self.options.priors { PRIORS } else { NO_PRIORS };
        if level == 0 { smoothing } else { Smoothing { strength: PREFIX_STRENGTH, ..smoothing } }
    }
}
