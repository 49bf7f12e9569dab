//! Expectation maximisation: Model 1 and the HMM on prefixes, then the HMM on words as well.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch, prelude::*};
use mynah_vocab::{Corpus, OnProgress, Progress, Rows, WordId};
use rayon::prelude::*;

use crate::counts::{PairCounter, PairCounts, add_up, to_fixed};
use crate::jumps::{JumpCounts, Jumps};
use crate::lattice::{Lattice, LikelyLink};
use crate::lexicon::{Evidence, Lexicon, Smoothing};
use crate::seed::seed;
use crate::spelling::{Unit, Units};
use crate::{Aligner, SIDES, SOURCE, TARGET, TrainOptions};

/// How many pairs a thread takes at once.
pub(crate) const RUN: usize = 512;
/// A less probable link is not counted.
const MIN_POSTERIOR: f32 = 0.002;
/// How many of the last iterations estimate the lexicon of words, if it has one of prefixes.
const WORD_ITERATIONS: usize = 2;

const STRENGTH: f32 = 1.0;
const WORD_STRENGTH: f32 = 5.0;
const LEAVE_OUT: f32 = 0.8;
const MODEL1_LEAVE_OUT: f32 = 0.8;
const SAME_SPELLING: f32 = 1.0;

pub(crate) fn train(
    corpora: [&Corpus; 2],
    options: &TrainOptions,
    simd: Level,
    progress: OnProgress<'_>,
) -> Aligner {
    let sentences = corpora.map(Corpus::sentences);
    let pairs = usable_pairs(sentences, options.max_length, progress);
    let units: Vec<_> = Units::prefix_lengths(options.prefix_length)
        .par_iter()
        .map(|&length| corpora.map(|corpus| Units::of(corpus, length)))
        .collect();
    let views = units.par_iter().map(|units| View::new(corpora, &pairs, units)).collect();
    let mut trainer = Trainer {
        sentences,
        pairs,
        views,
        options,
        simd,
        lexicons: Vec::new(),
        jumps: [Jumps::initial(), Jumps::initial()],
    };
    trainer.run(progress);
    Aligner {
        units,
        lexicons: trainer.lexicons,
        jumps: trainer.jumps,
        max_length: options.max_length,
        linking: options.linking,
        simd,
    }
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
             over {max_length} words; they are aligned in windows, unless you raise --max-length",
            long.len()
        )));
    }
    usable
}

/// The corpus as one lexicon sees it.
struct View {
    /// By word id.
    units: [Vec<Unit>; 2],
    /// By unit id, in the pairs that are trained on.
    frequencies: [Vec<u64>; 2],
}

impl View {
    fn new(corpora: [&Corpus; 2], pairs: &[u32], units: &[Units; 2]) -> Self {
        let by_id = SIDES.map(|side| units[side].by_id(corpora[side].vocabulary()));
        let frequencies = SIDES.map(|side| {
            let mut counts = vec![0; units[side].vocabulary.len()];
            let words = pairs.iter().flat_map(|&pair| &corpora[side].sentences()[pair as usize]);
            words.for_each(|word| counts[by_id[side][word.index()].id as usize] += 1);
            counts
        });
        Self { units: by_id, frequencies }
    }
}

struct Trainer<'a> {
    sentences: [&'a Rows<WordId>; 2],
    pairs: Vec<u32>,
    views: Vec<View>,
    options: &'a TrainOptions,
    simd: Level,
    lexicons: Vec<Lexicon>,
    jumps: [Jumps; 2],
}

impl Trainer<'_> {
    fn run(&mut self, progress: OnProgress<'_>) {
        let model1 = self.options.model1_iterations;
        let iterations = model1.saturating_add(self.options.hmm_iterations);
        let pairs = self.pairs.len() as u64;
        let advance = |iteration: usize, done: usize| {
            progress(Progress::Advance {
                stage: "training the aligner",
                done: iteration as u64 * pairs + done as u64,
                total: pairs.saturating_mul(iterations as u64),
            });
        };
        for iteration in 0..iterations {
            let with_words = iterations - iteration <= WORD_ITERATIONS;
            let views = &self.views[..if with_words { self.views.len() } else { 1 }];
            let is_hmm = iteration >= model1;
            let evidence: Vec<_> = if iteration == 0 {
                advance(0, 0);
                let seed =
                    |view: &View| seed(self.sentences, &self.pairs, &view.units, &view.frequencies);
                views.iter().map(seed).collect()
            } else {
                let (evidence, jumps) =
                    self.expect(views, is_hmm, &|done| advance(iteration, done));
                if is_hmm {
                    self.jumps =
                        jumps.map(|counts| Jumps::estimate(&counts, self.options.word_jumps));
                }
                evidence
            };
            self.lexicons.clear();
            for (level, (evidence, view)) in evidence.into_iter().zip(views).enumerate() {
                let smoothing = self.smoothing(level, is_hmm);
                self.lexicons.push(Lexicon::estimate(evidence, &view.frequencies, smoothing));
            }
        }
        advance(iterations, 0);
    }

    fn smoothing(&self, level: usize, is_hmm: bool) -> Smoothing {
        let strength = if level > 0 { WORD_STRENGTH } else { STRENGTH };
        let leave_out = if is_hmm { LEAVE_OUT } else { MODEL1_LEAVE_OUT };
        match self.options.priors {
            true => Smoothing { strength, leave_out, same_spelling: SAME_SPELLING },
            // Just enough that no word is impossible.
            false if level == 0 => Smoothing { strength: 1e-3, leave_out: 0.0, same_spelling: 0.0 },
            false => Smoothing { strength, leave_out: 0.0, same_spelling: 0.0 },
        }
    }

    /// The E step: evidence for each of `views`, and each direction's jumps.
    fn expect(
        &self,
        views: &[View],
        is_hmm: bool,
        advance: &(dyn Fn(usize) + Sync),
    ) -> (Vec<Evidence>, [Vec<u64>; 2]) {
        let counts: Vec<_> = views.iter().map(|_| PairCounts::new()).collect();
        let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = |_| {
            let mut worker = Worker::new(views, &counts);
            while let Some(run) = self.pairs.chunks(RUN).nth(taken.fetch_add(1, Relaxed)) {
                dispatch!(self.simd, simd => worker.count_run(simd, self, run, is_hmm));
                advance(done.fetch_add(run.len(), Relaxed) + run.len());
            }
            (worker.unlinked, worker.jumps.map(|jumps| jumps.totals))
        };
        let threads = rayon::current_num_threads().min(self.pairs.len() / RUN + 1);
        let sums = (0..threads).into_par_iter().map(work).reduce_with(|mut sums, more| {
            let own = sums.0.iter_mut().flatten().chain(&mut sums.1);
            own.zip(more.0.iter().flatten().chain(&more.1))
                .for_each(|(own, more)| add_up(own, more));
            sums
        });
        let (unlinked, jumps) = sums.unwrap_or_default();
        let evidence = counts.into_iter().zip(unlinked);
        let evidence =
            evidence.map(|(counts, unlinked)| Evidence { pairs: counts.finish(), unlinked });
        (evidence.collect(), jumps)
    }
}

/// One thread's part of an E step.
struct Worker<'a> {
    views: &'a [View],
    pairs: Vec<PairCounter<'a>>,
    unlinked: Vec<[Vec<u64>; 2]>,
    jumps: [JumpCounts; 2],
    lattice: Lattice,
    links: Vec<LikelyLink>,
    /// The probability that each word of the pair has no link.
    free: [Vec<f32>; 2],
}

impl<'a> Worker<'a> {
    fn new(views: &'a [View], counts: &'a [PairCounts]) -> Self {
        let zeros = |view: &View| view.frequencies.each_ref().map(|side| vec![0; side.len()]);
        let mut lattice = Lattice::default();
        lattice.sentences.resize_with(views.len(), Default::default);
        Self {
            views,
            pairs: counts.iter().map(PairCounter::new).collect(),
            unlinked: views.iter().map(zeros).collect(),
            jumps: [JumpCounts::new(), JumpCounts::new()],
            lattice,
            links: Vec::new(),
            free: Default::default(),
        }
    }

    #[inline(always)]
    fn count_run<S: Simd>(&mut self, simd: S, trainer: &Trainer<'_>, run: &[u32], is_hmm: bool) {
        for &pair in run {
            let lattice = &mut self.lattice;
            for (view, sentences) in self.views.iter().zip(&mut lattice.sentences) {
                for side in SIDES {
                    let words = trainer.sentences[side][pair as usize].iter();
                    sentences[side].set(words.map(|word| view.units[side][word.index()]));
                }
            }
            lattice.set_emissions(simd, &trainer.lexicons);
            if is_hmm {
                lattice.set_transitions(simd, &trainer.jumps);
            }
            for (side, direction) in lattice.directions.iter_mut().enumerate() {
                if is_hmm {
                    direction.forward_backward(simd);
                    direction.count_jumps(
                        simd,
                        &lattice.sentences[0][side].ids,
                        &mut self.jumps[side],
                    );
                } else {
                    direction.model1(simd);
                }
            }
            lattice.likely_links(simd, trainer.options.agreement, MIN_POSTERIOR, &mut self.links);
            self.count_links(trainer.options.agreement);
        }
        self.jumps.iter_mut().for_each(JumpCounts::settle);
    }

    fn count_links(&mut self, agreement: bool) {
        for (free, length) in self.free.iter_mut().zip(self.lattice.lengths()) {
            free.clear();
            free.resize(length, 1.0);
        }
        for LikelyLink { positions, posteriors } in &mut self.links {
            if agreement {
                *posteriors = [posteriors[SOURCE] * posteriors[TARGET]; 2];
            }
            self.free[TARGET][positions[TARGET]] -= posteriors[SOURCE];
            self.free[SOURCE][positions[SOURCE]] -= posteriors[TARGET];
        }
        for (level, sentences) in self.lattice.sentences.iter().enumerate() {
            for link in &self.links {
                let ids = SIDES.map(|side| sentences[side].ids[link.positions[side]]);
                self.pairs[level].add(ids, link.posteriors);
            }
            for side in SIDES {
                for (&id, free) in sentences[side].ids.iter().zip(&self.free[side]) {
                    self.unlinked[level][side][id as usize] += to_fixed(free.max(0.0));
                }
            }
        }
    }
}
