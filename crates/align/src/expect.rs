//! The E steps: expected links and expected jumps, on every thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{dispatch, prelude::*};
use mynah_vocab::{Rows, WordId, workers};

use crate::counts::{Budget, PairCounter, PairCounts, to_fixed};
use crate::jumps::JumpCounts;
use crate::lattice::{Lattice, LikelyLink, Parameters};
use crate::lexicon::Evidence;
use crate::spelling::View;
use crate::{SIDES, SOURCE, TARGET, model1};

/// How many pairs a thread takes at once.
pub(crate) const RUN: usize = 256;
/// A less probable link is not counted.
const MIN_POSTERIOR: f32 = 0.002;
/// Model 1 spreads its belief thinly, so it needs a lower bar for the product of two posteriors.
const MIN_MODEL1_PRODUCT: f32 = 0.0002;

/// The training corpus, and how each lexicon sees it.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub(crate) sentences: [&'a Rows<WordId>; 2],
    pub(crate) views: &'a [View],
}

impl Text<'_> {
    fn load(&self, pair: u32, lattice: &mut Lattice) {
        lattice.sentences.resize_with(self.views.len(), Default::default);
        for (view, sentences) in self.views.iter().zip(&mut lattice.sentences) {
            for side in SIDES {
                sentences[side].set(view.units(side, &self.sentences[side][pair as usize]));
                if pair as usize + 1 < self.sentences[side].len() {
                    view.prefetch(side, &self.sentences[side][pair as usize + 1]);
                }
            }
        }
    }
}

/// What kind of iteration to run.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) is_hmm: bool,
    pub(crate) agreement: bool,
}

/// The evidence of `pairs` for each of the text's views. `advance` is told how many are done.
pub(crate) fn count_links(
    model: &Parameters,
    text: Text<'_>,
    pairs: &[u32],
    step: Step,
    budget: &Budget,
    advance: &(dyn Fn(usize) + Sync),
) -> Vec<Evidence> {
    let counts: Vec<_> = text.views.iter().map(|_| PairCounts::new(budget)).collect();
    let done = AtomicUsize::new(0);
    let new = || (LinkCounter::new(text.views, &counts), Lattice::default(), Vec::new());
    let counters = share_runs(pairs, new, |(counter, lattice, links), run| {
        for &pair in run.iter().take_while(|_| !budget.is_spent()) {
            text.load(pair, lattice);
            dispatch!(model.simd, simd => expected_links(simd, model, step, budget.bar, lattice, links));
            counter.add(lattice, links);
        }
        advance(done.fetch_add(run.len(), Relaxed) + run.len());
    });
    let unlinked = total(counters.map(|(counter, ..)| counter.unlinked));
    let evidence = counts.into_iter().zip(unlinked);
    evidence.map(|(counts, unlinked)| Evidence { pairs: counts.finish(), unlinked }).collect()
}

#[inline(always)]
fn expected_links<S: Simd>(
    simd: S,
    model: &Parameters,
    step: Step,
    bar: f32,
    lattice: &mut Lattice,
    links: &mut Vec<LikelyLink>,
) {
    if step.is_hmm {
        lattice.hmm_posteriors(model);
    } else {
        lattice.set_emissions(model);
        for direction in &mut lattice.directions {
            model1::set_posteriors(simd, direction);
        }
    }
    let least = if step.agreement && !step.is_hmm { MIN_MODEL1_PRODUCT } else { MIN_POSTERIOR };
    lattice.likely_links(simd, step.agreement, least * bar, links);
    // Under Model 1, agreement only prunes: products would settle choices that need positions.
    if step.agreement && step.is_hmm {
        for LikelyLink { posteriors, .. } in links {
            *posteriors = [posteriors[SOURCE] * posteriors[TARGET]; 2];
        }
    }
}

/// The totals of each direction's [`JumpCounts`].
pub(crate) fn count_jumps(model: &Parameters, text: Text<'_>, pairs: &[u32]) -> [Vec<u64>; 2] {
    let new = || (Lattice::default(), SIDES.map(|_| JumpCounts::new()));
    let workers = share_runs(pairs, new, |(lattice, counts), run| {
        for &pair in run {
            text.load(pair, lattice);
            lattice.hmm_posteriors(model);
            for side in SIDES {
                let (hmm, ids) = (&mut lattice.directions[side], &lattice.sentences[0][side].ids);
                dispatch!(model.simd, simd => hmm.count_jumps(simd, ids, &mut counts[side]));
            }
        }
        counts.iter_mut().for_each(JumpCounts::settle);
    });
    total(workers.map(|(_, counts)| vec![counts.map(|counts| counts.totals)])).remove(0)
}

/// Arrays of fixed-point counts, in pairs.
type Sums = Vec<[Vec<u64>; 2]>;

/// Shares runs of `pairs` among workers, and gives those back.
fn share_runs<S: Send>(
    pairs: &[u32],
    new: impl Fn() -> S,
    work: impl Fn(&mut S, &[u32]) + Sync,
) -> std::vec::IntoIter<S> {
    let threads = rayon::current_num_threads().min(pairs.len() / RUN + 1);
    let mut workers = Vec::from_iter(std::iter::repeat_with(new).take(threads));
    let Ok(()) = workers::share(&mut workers, pairs.chunks(RUN), |worker, run| {
        work(worker, run);
        Ok::<_, std::convert::Infallible>(())
    });
    workers.into_iter()
}

fn total(all: impl Iterator<Item = Sums>) -> Sums {
    let add = |mut sums: Sums, more: Sums| {
        let items = sums.iter_mut().flatten().flatten().zip(more.iter().flatten().flatten());
        items.for_each(|(sum, more)| *sum += more);
        sums
    };
    all.reduce(add).unwrap_or_default()
}

/// One thread's counts for each view.
struct LinkCounter<'a> {
    pairs: Vec<PairCounter<'a>>,
    unlinked: Sums,
    /// The probability that each word of the pair has no link.
    free: [Vec<f32>; 2],
}

impl<'a> LinkCounter<'a> {
    fn new(views: &[View], counts: &'a [PairCounts<'a>]) -> Self {
        let zeros = |view: &View| view.frequencies.each_ref().map(|side| vec![0; side.len()]);
        Self {
            pairs: counts.iter().map(PairCounter::new).collect(),
            unlinked: views.iter().map(zeros).collect(),
            free: Default::default(),
        }
    }

    fn add(&mut self, lattice: &Lattice, links: &[LikelyLink]) {
        for (free, length) in self.free.iter_mut().zip(lattice.lengths()) {
            free.clear();
            free.resize(length, 1.0);
        }
        for LikelyLink { positions, posteriors } in links {
            self.free[TARGET][positions[TARGET]] -= posteriors[SOURCE];
            self.free[SOURCE][positions[SOURCE]] -= posteriors[TARGET];
        }
        for (level, sentences) in lattice.sentences.iter().enumerate() {
            for link in links {
                let ids = SIDES.map(|side| sentences[side].ids[link.positions[side]]);
                self.pairs[level].add(ids, link.posteriors);
            }
            for side in SIDES {
                for (&id, &free) in sentences[side].ids.iter().zip(&self.free[side]) {
                    self.unlinked[level][side][id as usize] += to_fixed(free);
                }
            }
        }
    }
}
