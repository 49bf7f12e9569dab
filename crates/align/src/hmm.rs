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
    /// Row j + 1 is that of step j, and in the end it is over p(f | e).
    backward: Matrix,
    /// The factors that kept each step's numbers in range, forward and backward.
    scales: [Vec<f32>; 2],
    /// p(f | e), times all the forward scales.
    scaled_likelihood: f32,
    transposed: Matrix,
    row: Matrix,
}

impl Hmm {
    /// Sets the posteriors.
    #[inline(always)]
    pub(crate) fn forward_backward<S: Simd>(&mut self, simd: S) {
        let (steps, states) = self.start();
        self.posteriors.reshape(steps, states);
        self.backward.reshape(steps + 1, states);
        self.row.reshape(1, states);
        self.scales.iter_mut().for_each(|scales| scales.resize(steps, 0.0));
        self.transposed.transpose_from(simd, &self.transitions, states, states);
        // The usual widths get code of their own.
        match self.transitions.width() {
            1 => self.recurse(simd, 1),
            2 => self.recurse(simd, 2),
            3 => self.recurse(simd, 3),
            4 => self.recurse(simd, 4),
            width => self.recurse(simd, width),
        }
    }

    /// ln p(f | e), after [`forward_backward`](Self::forward_backward).
    pub(crate) fn log_likelihood(&self) -> f32 {
        let steps = self.scales[0].iter().map(|scale| (scale * (1.0 + NULL_ODDS)).ln());
        self.scaled_likelihood.ln() - steps.sum::<f32>()
    }

    /// A step must wait for the one before it, so the two recursions take turns. Any scales are
    /// right, and these are known early.
    #[inline(always)]
    fn recurse<S: Simd>(&mut self, simd: S, width: usize) {
        let (steps, nulls, emissions) = (self.null.len(), &self.null[..], self.emissions.blocks());
        let (to_each, from_each) = (self.transitions.blocks(), self.transposed.blocks());
        let [forward_scales, backward_scales] = self.scales.each_mut().map(|all| &mut all[..steps]);
        let emitted = &mut self.row[0][..width];
        let (mut forwards, mut backwards) =
            (self.forward.each_row(width), self.backward.each_row(width));
        let (Some(mut forward), Some(mut backward)) = (forwards.next(), backwards.next_back())
        else {
            return;
        };
        let ends = &from_each[from_each.len() - width..];
        backward.copy_from_slice(ends);

        let rows = self.posteriors.each_row(width).zip(forwards).zip(backwards.rev());
        for (j, ((linked, next), earlier)) in rows.enumerate() {
            let (t, null) = (&emissions[j * width..][..width], nulls[j] * NULL_ODDS);
            let scale = 1.0 / matrix::sum(simd, forward);
            matrix::weigh_rows(simd, to_each, forward, linked);
            for i in 0..width {
                let mass = linked[i].load(simd) * t[i].load(simd);
                linked[i].store(mass);
                next[i].store((mass + forward[i].load(simd) * null) * scale);
            }
            (forward, forward_scales[j]) = (next, scale);

            let j = steps - 1 - j;
            let (t, null) = (&emissions[j * width..][..width], nulls[j] * NULL_ODDS);
            let scale = 1.0 / matrix::sum(simd, backward);
            for i in 0..width {
                emitted[i].store(backward[i].load(simd) * t[i].load(simd));
            }
            matrix::weigh_rows(simd, from_each, emitted, earlier);
            for i in 0..width {
                earlier[i].store((earlier[i].load(simd) + backward[i].load(simd) * null) * scale);
            }
            (backward, backward_scales[j]) = (earlier, scale);
        }

        for i in 0..width {
            emitted[i].store(forward[i].load(simd) * ends[i].load(simd));
        }
        self.scaled_likelihood = matrix::sum(simd, emitted);
        let mut factor = 1.0 / self.scaled_likelihood;
        let rows = self.posteriors.each_row(width).rev().zip(self.backward.each_row(width).rev());
        for (j, (posteriors, backward)) in (0..steps).rev().zip(rows) {
            factor *= forward_scales[j];
            for i in 0..width {
                backward[i].store(backward[i].load(simd) * factor);
                posteriors[i].store(posteriors[i].load(simd) * backward[i].load(simd));
            }
            factor *= 1.0 / backward_scales[j];
        }
    }

    /// Adds the expected jumps, after [`forward_backward`](Self::forward_backward).
    #[inline(always)]
    pub(crate) fn count_jumps<S: Simd>(&mut self, simd: S, ids: &[u32], counts: &mut JumpCounts) {
        let (steps, states) = (self.null.len(), self.transitions.rows());
        for j in 0..steps {
            for i in 0..self.backward.width() {
                let emitted = self.backward[j + 1][i].load(simd) * self.emissions[j][i].load(simd);
                self.backward[j][i].store(emitted);
            }
        }
        self.backward.values_mut(steps).fill(0.0);
        self.backward.values_mut(steps)[states - 1] = 1.0 / self.scaled_likelihood;
        self.transposed.transpose_from(simd, &self.forward, states, steps + 1);
        let jumps = &mut self.row[0];
        for state in 0..states {
            matrix::weigh_rows(simd, self.backward.blocks(), &self.transposed[state], jumps);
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
