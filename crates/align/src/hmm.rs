//! Inference in one direction of one sentence pair: Model 1, forward-backward and Viterbi.
//!
//! Each step predicts a word, either from the word at a new state or from the empty word, which
//! leaves the state as it is.

use fearless_simd::prelude::*;

use crate::jumps::JumpCounts;
use crate::matrix::{self, Matrix};

/// The odds of the empty word against a jump.
pub(crate) const NULL_ODDS: f32 = 0.15;

/// Matrices have a row for each step and a column for each state, unless they say otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hmm {
    /// Zero at the boundary state and past it.
    pub(crate) emissions: Matrix,
    /// The emission of the empty word at each step.
    pub(crate) null: Vec<f32>,
    /// State by state.
    pub(crate) transitions: Matrix,
    /// The result: the probability of each link.
    pub(crate) posteriors: Matrix,
    /// The weight of each state before each step, and before the jump to the boundary.
    before: Matrix,
    /// What arriving at each state in each step is worth from then on.
    after: Matrix,
    /// The factor that kept each step's numbers in range.
    scales: Vec<f32>,
    transposed: Matrix,
    rows: [Matrix; 2],
}

impl Hmm {
    /// Sets the posteriors under Model 1, in which all positions are alike.
    #[inline(always)]
    pub(crate) fn model1<S: Simd>(&mut self, simd: S) {
        std::mem::swap(&mut self.emissions, &mut self.posteriors);
        for (step, null) in self.null.iter().enumerate() {
            let row = &mut self.posteriors[step];
            matrix::scale(simd, row, 1.0 / (matrix::sum(simd, row) + null));
        }
    }

    /// Sets the posteriors under the HMM.
    #[inline(always)]
    pub(crate) fn forward_backward<S: Simd>(&mut self, simd: S) {
        self.forward(simd);
        self.backward(simd);
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S) {
        let (steps, states) = (self.null.len(), self.transitions.rows());
        self.start();
        self.posteriors.reshape(steps, states);
        self.scales.clear();
        for step in 0..steps {
            let (linked, (before, next)) =
                (&mut self.posteriors[step], self.before.row_and_next(step));
            // Any scale is right. This one is known early, so the next step need not wait for it.
            let scale = 1.0 / matrix::sum(simd, before);
            self.transitions.weigh_rows(simd, bytemuck::cast_slice(before), linked);
            let null = self.null[step] * NULL_ODDS;
            let inputs = self.emissions[step].iter().zip(before);
            for ((linked, next), (emission, before)) in linked.iter_mut().zip(next).zip(inputs) {
                let mass = linked.load(simd) * emission.load(simd);
                linked.store(mass);
                next.store((mass + before.load(simd) * null) * scale);
            }
            self.scales.push(scale);
        }
    }

    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S) {
        let (steps, states) = (self.null.len(), self.transitions.rows());
        self.transposed.transpose_from(simd, &self.transitions, states, states);
        let ends = self.before.values(steps).iter().zip(self.transposed.values(states - 1));
        let likelihood: f32 = ends.take(states).map(|(mass, jump)| mass * jump).sum();
        self.after.fill(steps + 1, states, 0.0);
        self.after.values_mut(steps)[states - 1] = 1.0 / likelihood;

        let [by_jump, by_null] = &mut self.rows;
        by_jump.reshape(1, states);
        by_null.fill(1, states, 0.0);
        for step in (0..steps).rev() {
            self.transposed.weigh_rows(simd, self.after.values(step + 1), &mut by_jump[0]);
            let null = self.null[step] * NULL_ODDS;
            let inputs = by_jump[0].iter().zip(&mut by_null[0]).zip(&self.emissions[step]);
            let outputs = self.posteriors[step].iter_mut().zip(&mut self.after[step]);
            for (((by_jump, by_null), emission), (posterior, after)) in inputs.zip(outputs) {
                let worth = (by_jump.load(simd) + by_null.load(simd)) * self.scales[step];
                posterior.store(posterior.load(simd) * worth);
                after.store(emission.load(simd) * worth);
                by_null.store(worth * null);
            }
        }
    }

    /// Adds the expected jumps, after [`forward_backward`](Self::forward_backward).
    #[inline(always)]
    pub(crate) fn count_jumps<S: Simd>(&mut self, simd: S, ids: &[u32], counts: &mut JumpCounts) {
        let states = self.transitions.rows();
        self.transposed.transpose_from(simd, &self.before, states, self.before.rows());
        let jumps = &mut self.rows[0][0];
        for state in 0..states {
            self.after.weigh_rows(simd, self.transposed.values(state), jumps);
            for (jump, transition) in jumps.iter_mut().zip(&self.transitions[state]) {
                jump.store(jump.load(simd) * transition.load(simd));
            }
            counts.add(simd, ids, state, jumps);
        }
    }

    /// Gives `link` the step and the state of each link on the best path, last first.
    #[inline(always)]
    pub(crate) fn viterbi<S: Simd>(&mut self, simd: S, mut link: impl FnMut(usize, usize)) {
        let (steps, states) = (self.null.len(), self.transitions.rows());
        self.start();
        let linked = &mut self.after;
        linked.fill(steps, states, 0.0);
        for step in 0..steps {
            let null = self.null[step] * NULL_ODDS;
            let mut top = 0.0f32;
            for index in 0..linked.width() {
                let mut best = linked[step][index].load(simd);
                for (from, &mass) in self.before.values(step)[..states].iter().enumerate() {
                    best = best.max(self.transitions[from][index].load(simd) * mass);
                }
                best *= self.emissions[step][index].load(simd);
                linked[step][index].store(best);
                best = best.max(self.before[step][index].load(simd) * null);
                self.before[step + 1][index].store(best);
                top = top.max(best.reduce_max());
            }
            matrix::scale(simd, &mut self.before[step + 1], 1.0 / top);
        }

        let best_origin = |step: usize, to: usize| {
            let score =
                |from: usize| self.before.values(step)[from] * self.transitions.values(from)[to];
            (1..states).fold(0, |best, from| if score(from) > score(best) { from } else { best })
        };
        let mut state = best_origin(steps, states - 1);
        for step in (0..steps).rev() {
            let unlinked = self.before.values(step)[state] * (self.null[step] * NULL_ODDS);
            if state < states - 1 && linked.values(step)[state] > unlinked {
                link(step, state);
                state = best_origin(step, state);
            }
        }
    }

    #[inline(always)]
    fn start(&mut self) {
        let states = self.transitions.rows();
        self.before.reshape(self.null.len() + 1, states);
        let first = self.before.values_mut(0);
        first.fill(0.0);
        first[states - 1] = 1.0;
    }
}
