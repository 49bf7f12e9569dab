//! The E steps: expected links and expected jumps, on every thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{dispatch, prelude::*};
use mynah_vocab::{prefetch, workers};

use crate::counts::{Budget, PairCounter, PairCounts, to_fixed};
use crate::jumps::{JumpCounts, WIDTH};
use crate::lattice::{Lattice, LikelyLink, Parameters};
use crate::lexicon::Evidence;
use crate::text::{Piece, Text};
use crate::{SIDES, SOURCE, TARGET, model1};

/// How many pairs a thread takes at once. Jumps are settled after each run, so theirs are longer.
pub(crate) const RUN: usize = 32;
const JUMP_RUN: usize = 256;
/// A less probable link is not counted.
const MIN_POSTERIOR: f32 = 0.002;
/// Model 1 spreads its belief thinly, so it needs a lower bar for the product of two posteriors.
const MIN_MODEL1_PRODUCT: f32 = 0.0002;

/// What kind of iteration to run.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) is_hmm: bool,
    pub(crate) agreement: bool,
    /// How many lexicons to count for.
    pub(crate) lexicons: usize,
}

/// The evidence of `pieces` for each lexicon. `advance` is told how many are done.
pub(crate) fn count_links(
    model: &Parameters,
    text: &Text<'_>,
    pieces: &[Piece],
    step: Step,
    budget: &Budget,
    advance: &(dyn Fn(usize) + Sync),
) -> Vec<Evidence> {
    let counts: Vec<_> = (0..step.lexicons).map(|_| PairCounts::new(budget)).collect();
    let (done, lexicons) = (AtomicUsize::new(0), step.lexicons.max(model.lexicons.len()));
    let new = || (LinkCounter::new(&text.sizes, &counts), Lattice::default(), Vec::new());
    let counters = share_runs(pieces.chunks(RUN), new, |(counter, lattice, links), run| {
        for (at, piece) in run.iter().enumerate().take_while(|_| !budget.is_spent()) {
            text.load(piece, lexicons, &mut lattice.sentences);
            run.get(at + 1).inspect(|next| text.prefetch(next, lexicons));
            counter.prefetch(lattice);
            dispatch!(model.simd, simd => expected_links(simd, model, step, budget.bar, lattice, links));
            counter.add(lattice, links);
        }
        advance(done.fetch_add(run.len(), Relaxed) + run.len());
    });
    let units = total(counters.map(|(counter, ..)| counter.units));
    let evidence = counts.into_iter().zip(units);
    evidence.map(|(counts, units)| Evidence { pairs: counts.finish(), units }).collect()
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
pub(crate) fn count_jumps(
    model: &Parameters,
    text: &Text<'_>,
    pieces: &[Piece],
) -> [Vec<[u64; WIDTH]>; 2] {
    let new = || (Lattice::default(), SIDES.map(|_| JumpCounts::new()));
    let workers = share_runs(pieces.chunks(JUMP_RUN), new, |(lattice, counts), run| {
        for piece in run {
            text.load(piece, model.lexicons.len(), &mut lattice.sentences);
            lattice.hmm_posteriors(model);
            for side in SIDES {
                let (hmm, ids) = (&mut lattice.directions[side], &lattice.sentences[0][side].ids);
                dispatch!(model.simd, simd => hmm.count_jumps(simd, ids, &mut counts[side]));
            }
        }
        counts.iter_mut().for_each(JumpCounts::settle);
    });
    let totals = workers.map(|(_, counts)| vec![counts.map(|counts| counts.totals)]);
    total(totals).remove(0)
}

/// Arrays of fixed-point counts, in pairs.
type Sums<const N: usize> = Vec<[Vec<[u64; N]>; 2]>;

/// Shares runs among workers, and gives those back.
fn share_runs<S: Send>(
    runs: std::slice::Chunks<'_, Piece>,
    new: impl Fn() -> S,
    work: impl Fn(&mut S, &[Piece]) + Sync,
) -> std::vec::IntoIter<S> {
    let threads = rayon::current_num_threads().min(runs.len() / 4 + 1);
    let mut workers = Vec::from_iter(std::iter::repeat_with(new).take(threads));
    let Ok(()) = workers::share(&mut workers, runs, |worker, run| {
        work(worker, run);
        Ok::<_, std::convert::Infallible>(())
    });
    workers.into_iter()
}

fn total<const N: usize>(all: impl Iterator<Item = Sums<N>>) -> Sums<N> {
    let add = |mut sums: Sums<N>, more: Sums<N>| {
        for (sums, more) in sums.iter_mut().flatten().zip(more.iter().flatten()) {
            sums.as_flattened_mut()
                .iter_mut()
                .zip(more.as_flattened())
                .for_each(|(sum, more)| *sum += more);
        }
        sums
    };
    all.reduce(add).unwrap_or_default()
}

/// One thread's counts for each lexicon.
struct LinkCounter<'a> {
    pairs: Vec<PairCounter<'a>>,
    /// See [`Evidence`].
    units: Sums<2>,
    /// The probability that each word of the pair has no link.
    free: [Vec<f32>; 2],
}

impl<'a> LinkCounter<'a> {
    fn new(sizes: &[[usize; 2]], counts: &'a [PairCounts<'a>]) -> Self {
        let zeros = |sizes: &[usize; 2]| sizes.map(|size| vec![[0; 2]; size]);
        Self {
            pairs: counts.iter().map(PairCounter::new).collect(),
            units: sizes[..counts.len()].iter().map(zeros).collect(),
            free: Default::default(),
        }
    }

    fn prefetch(&self, lattice: &Lattice) {
        for (sentence, units) in lattice.sentences.iter().flatten().zip(self.units.iter().flatten())
        {
            sentence.ids.iter().for_each(|&id| prefetch(units, id as usize));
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
        for ((sentences, pairs), units) in
            lattice.sentences.iter().zip(&mut self.pairs).zip(&mut self.units)
        {
            for link in links {
                let ids = SIDES.map(|side| sentences[side].ids[link.positions[side]]);
                pairs.add(ids, link.posteriors);
            }
            for side in SIDES {
                for (&id, &free) in sentences[side].ids.iter().zip(&self.free[side]) {
                    let [frequency, unlinked] = &mut units[side][id as usize];
                    (*frequency, *unlinked) = (*frequency + 1, *unlinked + to_fixed(free));
                }
            }
        }
    }
}
