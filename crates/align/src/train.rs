//! Expectation maximisation: Model 1, then the HMM. They work on prefixes, if there are any, and
//! the last iteration also counts whole words.

use fearless_simd::Level;
use mynah_vocab::{Corpus, OnProgress, Progress, Rows, WordId};
use rayon::prelude::*;

use crate::counts::Budget;
use crate::error::check_lengths;
use crate::expect::{Step, Text, count_jumps, count_links};
use crate::jumps::Jumps;
use crate::lattice::Parameters;
use crate::lexicon::{Lexicon, Smoothing};
use crate::seed::seed;
use crate::spelling::{Units, View};
use crate::{Aligner, Error, SOURCE, TARGET, TrainOptions};

/// The number of source words from which fewer iterations are the default.
const LARGE_CORPUS: usize = 1_000_000;
/// There are few jump parameters, and about this many words are enough to estimate them.
const JUMP_SAMPLE: usize = 120_000;
/// An iteration counts this many word pairs at most, and one more for every two words of the text.
/// Natural text stays well below that; text in which few words recur would need many times more.
const BASE_PAIRS: usize = 1_000_000;
/// Iterations of the HMM on text that is added to a larger one.
const FURTHER_ITERATIONS: usize = 2;

/// See [`Smoothing`].
const PRIORS: Smoothing = Smoothing { strength: 1.0, leave_out: 0.9, same_spelling: 1.0 };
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
    let sentences = corpora.map(Corpus::sentences);
    let pairs = usable_pairs(sentences, model.max_length, progress);
    let views: Vec<_> = units.par_iter().map(|units| View::new(corpora, &pairs, units)).collect();
    let stride = sentences[SOURCE].items().len() / JUMP_SAMPLE;
    let mut trainer = Trainer {
        text: Text { sentences, views: &views },
        jump_sample: pairs.iter().copied().step_by(stride.max(1)).collect(),
        pairs,
        options,
        priors: model.lexicons.clone(),
        model,
    };
    // Whole words wait for the last iteration.
    trainer.model.lexicons.truncate(1);
    trainer.run(progress);
    Aligner { units, model: trainer.model }
}

/// The numbers of the pairs to train on. The others are reported.
fn usable_pairs(
    sentences: [&Rows<WordId>; 2],
    max_length: usize,
    progress: OnProgress<'_>,
) -> Vec<u32> {
    let (mut usable, mut empty, mut long) = (Vec::new(), 0, Vec::new());
    for (pair, (source, target)) in
        sentences[SOURCE].iter().zip(sentences[TARGET].iter()).enumerate()
    {
        if source.is_empty() || target.is_empty() {
            empty += 1;
        } else if source.len().max(target.len()) > max_length {
            long.push(pair + 1);
        } else {
            usable.push(pair as u32);
        }
    }
    let all = sentences[SOURCE].len();
    if empty > 0 {
        progress(Progress::Notice(&format!(
            "the aligner skipped {empty} of {all} pairs: a side is empty"
        )));
    }
    if let Some(first) = long.first() {
        progress(Progress::Notice(&format!(
            "the aligner did not train on {} of {all} pairs (the first is line {first}): a side has \
             over {max_length} words; they are aligned in windows, unless you raise the maximum length",
            long.len()
        )));
    }
    usable
}

struct Trainer<'a> {
    text: Text<'a>,
    pairs: Vec<u32>,
    /// Some of the pairs, spread evenly.
    jump_sample: Vec<u32>,
    options: &'a TrainOptions,
    /// The lexicons of the model that is trained further, or none.
    priors: Vec<Lexicon>,
    model: Parameters,
}

impl Trainer<'_> {
    fn run(&mut self, progress: OnProgress<'_>) {
        let (model1, hmm) = self.iterations();
        let iterations = model1.saturating_add(hmm);
        let pairs = self.pairs.len() as u64;
        let advance = |iteration: usize, done: usize| {
            progress(Progress::Advance {
                stage: "training the aligner",
                done: iteration as u64 * pairs + done as u64,
                total: pairs.saturating_mul(iterations as u64),
            });
        };
        for iteration in 0..iterations {
            advance(iteration, 0);
            let is_hmm = iteration >= model1;
            if is_hmm {
                self.estimate_jumps();
            }
            let with_words = iteration + 1 == iterations;
            let views = &self.text.views[..if with_words { self.text.views.len() } else { 1 }];
            let (text, pairs) = (Text { views, ..self.text }, &self.pairs);
            let evidence = Budget::keep_within(self.most_pairs(), |budget| {
                if self.model.lexicons.is_empty() {
                    return views
                        .iter()
                        .map(|view| seed(text.sentences, pairs, view, budget))
                        .collect();
                }
                let step = Step { is_hmm, agreement: self.options.agreement };
                count_links(&self.model, text, pairs, step, budget, &|done| {
                    advance(iteration, done)
                })
            });
            self.model.lexicons.clear();
            for (level, (evidence, view)) in evidence.into_iter().zip(views).enumerate() {
                let prior = self.priors.get(level).cloned().unwrap_or_default();
                let lexicon = prior.plus(evidence, &view.frequencies, self.smoothing(level));
                self.model.lexicons.push(lexicon);
            }
        }
        if hmm > 0 {
            self.estimate_jumps();
        }
        advance(iterations, 0);
    }

    fn most_pairs(&self) -> usize {
        let words: usize = self.text.sentences.iter().map(|side| side.items().len()).sum();
        // Without agreement, far more links are likely enough to be counted.
        (BASE_PAIRS + words / 2) * if self.options.agreement { 1 } else { 4 }
    }

    /// How many times as much text as it gets now the model has seen before.
    fn prior_weight(&self) -> f32 {
        let words = self.text.sentences[SOURCE].items().len() as f32;
        self.priors.first().map_or(0.0, |prior| prior.tokens(SOURCE) / words)
    }

    /// Of Model 1 and of the HMM. The more text there is, the fewer it takes to converge.
    fn iterations(&self) -> (usize, usize) {
        if self.prior_weight() > 1.0 {
            // Model 1 finds new words wherever they stand, but only blurs a model that has seen much.
            return (usize::from(self.prior_weight() < 10.0), FURTHER_ITERATIONS);
        }
        let is_large = self.text.sentences[SOURCE].items().len() > LARGE_CORPUS;
        let (model1, hmm) = if is_large { (2, 3) } else { (5, 4) };
        (
            self.options.model1_iterations.unwrap_or(model1),
            self.options.hmm_iterations.unwrap_or(hmm),
        )
    }

    fn estimate_jumps(&mut self) {
        // A model keeps no counts of its jumps, so those of the larger text stand.
        if self.prior_weight() > 1.0 {
            return;
        }
        let counts = count_jumps(&self.model, self.text, &self.jump_sample);
        self.model.jumps = counts.map(|counts| Jumps::estimate(&counts, self.options.word_jumps));
    }

    fn smoothing(&self, level: usize) -> Smoothing {
        let smoothing = if self.options.priors { PRIORS } else { NO_PRIORS };
        if level == 0 { smoothing } else { Smoothing { strength: PREFIX_STRENGTH, ..smoothing } }
    }
}
