//! The HMM's transitions: how far the next word's link lies from the last one.
//!
//! A sentence of `n` words has `n + 1` states. The last is the boundary: paths start there, as if
//! before the first word, and end there, as if after the last.

use fearless_simd::{f32x16, prelude::*};
use mynah_vocab::{Shared, WordId};

use crate::counts::{from_fixed, to_fixed};
use crate::matrix::{self, Block, LANES, Matrix};

/// Longer jumps share one probability to the left and one to the right.
const REACH: usize = 10;
/// A distribution has a block of far jumps at each end, so that any block of a sentence's row
/// can be read from it in one piece.
pub(crate) const WIDTH: usize = 2 * (LANES + REACH) + 1;
const STAY: usize = LANES + REACH;
/// Ids below this, which are the most frequent, can have a distribution of their own.
const CLASSES: usize = WordId::RESERVED + 256;
/// How many jumps from a word weigh as much as the distribution of all words.
const STRENGTH: f32 = 50.0;

/// Probabilities by jump; each end's block repeats the probability of all far jumps together.
pub(crate) type Distribution = [f32; WIDTH];

/// One direction's distributions, by the id of the word that the jump leaves.
#[derive(Clone, Debug)]
pub(crate) struct Jumps(pub(crate) Shared<Distribution>);

impl Jumps {
    /// A mild liking for the next word.
    pub(crate) fn initial() -> Self {
        let weight = |at: usize| 1.0 / (1 + at.abs_diff(STAY + 1)) as f32;
        Self(vec![normalized(std::array::from_fn(weight)); 2].into())
    }

    /// The M step, from the totals of [`JumpCounts`].
    pub(crate) fn estimate(counts: &[[u64; WIDTH]], by_word: bool) -> Self {
        let total = |at: usize| from_fixed(counts.iter().map(|class| class[at]).sum());
        let initial = Self::initial().0[0];
        let overall = smoothed(std::array::from_fn(total), &initial);
        let last_used = counts.iter().rposition(|class| by_word && *class != [0; WIDTH]);
        let classes = &counts[..=last_used.unwrap_or(0).max(WordId::START.index())];
        let own = classes.iter().map(|class| smoothed(class.map(from_fixed), &overall));
        Self(own.collect::<Vec<_>>().into())
    }

    /// Fills `matrix` with the probability of each state after each state.
    #[inline(always)]
    pub(crate) fn transitions<S: Simd>(&self, simd: S, ids: &[u32], matrix: &mut Matrix) {
        let (states, zero) = (ids.len() + 1, f32x16::splat(simd, 0.0));
        matrix.reshape(states, states);
        let (distributions, width) = (&*self.0, matrix.width());
        for (state, row) in matrix.each_row(width).enumerate() {
            let (class, from) = origin(ids, state, distributions.len());
            let distribution = &distributions[class];
            let (first_near, last_near) = (from - REACH as isize, from + REACH as isize);
            let left = f32x16::splat(simd, 1.0 / first_near.max(1) as f32);
            let right = f32x16::splat(simd, 1.0 / (ids.len() as isize - last_near).max(1) as f32);
            for (index, block) in row.iter_mut().enumerate() {
                let to = matrix::columns(simd, index);
                let share = to.simd_gt(last_near as f32).select(right, zero + 1.0);
                let share = to.simd_lt(first_near as f32).select(left, share);
                let share = to.simd_lt(states as f32).select(share, zero);
                let at = offset(from, index);
                block.store(f32x16::from_slice(simd, &distribution[at..at + LANES]) * share);
            }
            matrix::scale(simd, row, 1.0 / matrix::sum(simd, row));
        }
    }
}

/// One thread's expected jumps in one direction.
pub(crate) struct JumpCounts {
    recent: Vec<Distribution>,
    /// In fixed point.
    pub(crate) totals: Vec<[u64; WIDTH]>,
}

impl JumpCounts {
    pub(crate) fn new() -> Self {
        Self { recent: vec![[0.0; WIDTH]; CLASSES], totals: vec![[0; WIDTH]; CLASSES] }
    }

    /// Adds the expected number of jumps from `state` to each state.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, simd: S, ids: &[u32], state: usize, jumps: &[Block]) {
        let (class, from) = origin(ids, state, CLASSES);
        for (index, block) in jumps.iter().enumerate() {
            let sums = &mut self.recent[class][offset(from, index)..][..LANES];
            (f32x16::from_slice(simd, sums) + block.load(simd)).store_slice(sums);
        }
    }

    /// Moves the recent sums to the totals. Calling it after fixed runs of sentences makes the
    /// totals independent of which thread had which run.
    pub(crate) fn settle(&mut self) {
        for (total, recent) in
            self.totals.as_flattened_mut().iter_mut().zip(self.recent.as_flattened_mut())
        {
            *total += to_fixed(std::mem::take(recent));
        }
    }
}

/// A state's class, and the position that its jumps are measured from.
#[inline(always)]
fn origin(ids: &[u32], state: usize, classes: usize) -> (usize, isize) {
    match ids.get(state) {
        Some(&id) if (id as usize) < classes => (id as usize, state as isize),
        Some(_) => (WordId::UNKNOWN.index(), state as isize),
        None => (WordId::START.index(), -1),
    }
}

/// Where in a distribution the jumps from `from` into a block of states begin.
#[inline(always)]
fn offset(from: isize, block: usize) -> usize {
    ((STAY + block * LANES) as isize - from).clamp(0, (WIDTH - LANES) as isize) as usize
}

fn smoothed(mut counts: Distribution, prior: &Distribution) -> Distribution {
    for far in [0..LANES, WIDTH - LANES..WIDTH] {
        let total = counts[far.clone()].iter().sum();
        counts[far].fill(total);
    }
    normalized(std::array::from_fn(|at| counts[at] + STRENGTH * prior[at]))
}

fn normalized(weights: Distribution) -> Distribution {
    let total: f32 = weights[LANES - 1..=WIDTH - LANES].iter().sum();
    weights.map(|weight| weight / total)
}
