//! The HMM alignment model (Vogel, Ney and Tillmann 1996), with the empty word of Och and Ney
//! (2003), in one direction of one sentence pair.
//!
//! ```text
//! p(f | e) = Σ_a Π_j p(a_j | a_j-1) · t(f_j | e_a_j)
//! ```
//!
//! Step j predicts the word f_j, either after a [jump](crate::jumps) to a state i, or from the
//! empty word e_0, which has the odds p_0 and leaves the state as it is. The E step is the
//! forward-backward algorithm:
//!
//! ```text
//! linked_j(i)     = t(f_j | e_i) · Σ_k forward_j(k) · p(i | k)
//! forward_j+1(i)  = linked_j(i) + p_0 · t(f_j | e_0) · forward_j(i)
//! backward_j-1(k) = Σ_i p(i | k) · t(f_j | e_i) · backward_j(i) + p_0 · t(f_j | e_0) · backward_j(k)
//! p(a_j = i | f, e) = linked_j(i) · backward_j(i) / p(f | e)
//! ```

use fearless_simd::prelude::*;

use crate::jumps::JumpCounts;
use crate::matrix::{self, Matrix};

/// p_0: the odds of the empty word against a jump.
pub(crate) const NULL_ODDS: f32 = 0.15;

/// Matrices have a row for each step and a column for each state, unless they say otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hmm {
    /// t(f_j | e_i). Zero at the boundary state and past it.
    pub(crate) emissions: Matrix,
    /// t(f_j | e_0).
    pub(crate) null: Vec<f32>,
    /// p(i | k), state by state.
    pub(crate) transitions: Matrix,
    /// The result: the probability of each link.
    pub(crate) posteriors: Matrix,
    /// It has one more row, before the last jump to the boundary.
    forward: Matrix,
    /// Times the emission, and over p(f | e).
    backward: Matrix,
    /// The factor that kept each step's numbers in range.
    scales: Vec<f32>,
    /// p(f | e), times all the scales.
    scaled_likelihood: f32,
    transposed: Matrix,
    rows: [Matrix; 2],
}

impl Hmm {
    /// Sets the posteriors.
    #[inline(always)]
    pub(crate) fn forward_backward<S: Simd>(&mut self, simd: S) {
        self.forward_pass(simd);
        self.backward_pass(simd);
    }

    /// ln p(f | e), after [`forward_backward`](Self::forward_backward).
    pub(crate) fn log_likelihood(&self) -> f32 {
        let steps = self.scales.iter().map(|scale| (scale * (1.0 + NULL_ODDS)).ln());
        self.scaled_likelihood.ln() - steps.sum::<f32>()
    }

    #[inline(always)]
    fn forward_pass<S: Simd>(&mut self, simd: S) {
        let (steps, states) = self.start();
        self.posteriors.reshape(steps, states);
        self.scales.clear();
        for step in 0..steps {
            let (linked, (forward, next)) =
                (&mut self.posteriors[step], self.forward.row_and_next(step));
            // Any scale is right. This one is known early, so the next step need not wait for it.
            let scale = 1.0 / matrix::sum(simd, forward);
            self.transitions.weigh_rows(simd, bytemuck::cast_slice(forward), linked);
            let null = self.null[step] * NULL_ODDS;
            let inputs = self.emissions[step].iter().zip(forward);
            for ((linked, next), (emission, forward)) in linked.iter_mut().zip(next).zip(inputs) {
                let mass = linked.load(simd) * emission.load(simd);
                linked.store(mass);
                next.store((mass + forward.load(simd) * null) * scale);
            }
            self.scales.push(scale);
        }
    }

    #[inline(always)]
    fn backward_pass<S: Simd>(&mut self, simd: S) {
        let (steps, states) = (self.null.len(), self.transitions.rows());
        self.transposed.transpose_from(simd, &self.transitions, states, states);
        let ends = self.forward.values(steps).iter().zip(self.transposed.values(states - 1));
        self.scaled_likelihood = ends.take(states).map(|(mass, jump)| mass * jump).sum();
        self.backward.fill(steps + 1, states, 0.0);
        self.backward.values_mut(steps)[states - 1] = 1.0 / self.scaled_likelihood;

        let [by_jump, by_null] = &mut self.rows;
        by_jump.reshape(1, states);
        by_null.fill(1, states, 0.0);
        for step in (0..steps).rev() {
            self.transposed.weigh_rows(simd, self.backward.values(step + 1), &mut by_jump[0]);
            let null = self.null[step] * NULL_ODDS;
            let inputs = by_jump[0].iter().zip(&mut by_null[0]).zip(&self.emissions[step]);
            let outputs = self.posteriors[step].iter_mut().zip(&mut self.backward[step]);
            for (((by_jump, by_null), emission), (posterior, emitted)) in inputs.zip(outputs) {
                let backward = (by_jump.load(simd) + by_null.load(simd)) * self.scales[step];
                posterior.store(posterior.load(simd) * backward);
                emitted.store(emission.load(simd) * backward);
                by_null.store(backward * null);
            }
        }
    }

    /// Adds the expected jumps, after [`forward_backward`](Self::forward_backward).
    #[inline(always)]
    pub(crate) fn count_jumps<S: Simd>(&mut self, simd: S, ids: &[u32], counts: &mut JumpCounts) {
        let states = self.transitions.rows();
        self.transposed.transpose_from(simd, &self.forward, states, self.forward.rows());
        let jumps = &mut self.rows[0][0];
        for state in 0..states {
            self.backward.weigh_rows(simd, self.transposed.values(state), jumps);
            for (jump, transition) in jumps.iter_mut().zip(&self.transitions[state]) {
                jump.store(jump.load(simd) * transition.load(simd));
            }
            counts.add(simd, ids, state, jumps);
        }
    }

    /// Gives `link` the step and the state of each link on the best path, last first.
    #[inline(always)]
    pub(crate) fn viterbi<S: Simd>(&mut self, simd: S, mut link: impl FnMut(usize, usize)) {
        let (steps, states) = self.start();
        let linked = &mut self.backward;
        linked.fill(steps, states, 0.0);
        for step in 0..steps {
            let null = self.null[step] * NULL_ODDS;
            let mut top = 0.0f32;
            for index in 0..linked.width() {
                let mut best = linked[step][index].load(simd);
                for (from, &mass) in self.forward.values(step)[..states].iter().enumerate() {
                    best = best.max(self.transitions[from][index].load(simd) * mass);
                }
                best *= self.emissions[step][index].load(simd);
                linked[step][index].store(best);
                best = best.max(self.forward[step][index].load(simd) * null);
                self.forward[step + 1][index].store(best);
                top = top.max(best.reduce_max());
            }
            matrix::scale(simd, &mut self.forward[step + 1], 1.0 / top);
        }

        let best_origin = |step: usize, to: usize| {
            let score =
                |from: usize| self.forward.values(step)[from] * self.transitions.values(from)[to];
            (1..states).fold(0, |best, from| if score(from) > score(best) { from } else { best })
        };
        let mut state = best_origin(steps, states - 1);
        for step in (0..steps).rev() {
            let unlinked = self.forward.values(step)[state] * (self.null[step] * NULL_ODDS);
            if state < states - 1 && linked.values(step)[state] > unlinked {
                link(step, state);
                state = best_origin(step, state);
            }
        }
    }

    /// Puts all mass on the boundary, and returns the numbers of steps and states.
    #[inline(always)]
    fn start(&mut self) -> (usize, usize) {
        let states = self.transitions.rows();
        self.forward.reshape(self.null.len() + 1, states);
        let first = self.forward.values_mut(0);
        first.fill(0.0);
        first[states - 1] = 1.0;
        (self.null.len(), states)
    }
}
