//! Cube pruning (Chiang 2007; Huang and Chiang 2007), a batch at a time.
//!
//! An edge is a grid of hypotheses `h` by the translations `o` of one span, with the best `o` first.
//! Each cell is a move, whose score is estimated without asking the language models about the join:
//!
//! ```text
//! estimate(h, o) = score(h) + score(o alone) + distortion + orientation + future cost
//! ```
//!
//! The original pops one best cell after another through a heap. Here all cells above a threshold
//! are taken at once, the language models score them as one batch, and the best `pop_limit` stay.

use super::{Incoming, Search};
use crate::scorer::{Batch, Context, Scorers};
use crate::{chart::Chart, moves::Move, options::Options};

/// How many further moves the first language model scores for each that is kept.
const SURPLUS_MOVES: usize = 2;
/// Under a length budget, hypotheses of different widths do not recombine, so more are needed.
const BUDGET_WIDENING: usize = 4;

impl Search {
    /// Leaves the stack's best moves in `moves`, fully scored.
    pub(super) fn score_moves(
        &mut self,
        context: &Context<'_>,
        chart: &Chart,
        scorers: &mut Scorers,
        incoming: &Incoming,
        is_last: bool,
    ) {
        let widening = if chart.budget.is_some() { BUDGET_WIDENING } else { 1 };
        let pop_limit = context.model.settings.pop_limit * widening;
        let language_models = context.model.language_models.len();
        // Most of the surplus goes after the first language model, which tells the most.
        let wanted = |models_done: usize| {
            let left = language_models.saturating_sub(models_done);
            pop_limit + SURPLUS_MOVES * pop_limit * left.pow(2) / language_models.max(1).pow(2)
        };
        self.gather_moves(context.options, incoming, chart.budget.is_some(), wanted(0));
        let slots = self.moves.len();
        for (index, scorer) in scorers.iter_mut().enumerate() {
            scorer.extend(
                context,
                Batch { moves: &mut self.moves, edges: &incoming.edges, slots, is_last },
            );
            self.keep_best_moves(wanted(index + 1));
        }
    }

    /// Leaves the `wanted` best moves of the incoming edges in `moves`, or all if there are fewer.
    fn gather_moves(
        &mut self,
        options: &Options,
        incoming: &Incoming,
        has_budget: bool,
        wanted: usize,
    ) {
        self.moves.clear();
        let best = incoming.best.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        // Neighbouring stacks need much the same beam, so one band of estimates is mostly enough.
        let (mut floor, mut ceiling) = (best - self.beam, f32::INFINITY);
        loop {
            let best_left = self.gather_band(options, incoming, has_budget, floor, ceiling);
            if self.moves.len() >= wanted || !(best_left > f32::NEG_INFINITY && best_left < floor) {
                break;
            }
            let shortfall = 1.0 - self.moves.len() as f32 / wanted as f32;
            (floor, ceiling) =
                (best_left.min(floor - (best - floor) * (0.05 + 0.3 * shortfall)), floor);
        }
        if let Some(lowest) = self.keep_best_moves(wanted) {
            self.beam = (best - lowest).clamp(self.beam / 2.0, self.beam * 2.0);
        }
        (0..).zip(&mut self.moves).for_each(|(slot, candidate)| candidate.slot = slot);
    }

    /// Adds the moves with an estimate from `floor` up to `ceiling`. Returns the best below.
    fn gather_band(
        &mut self,
        options: &Options,
        incoming: &Incoming,
        has_budget: bool,
        floor: f32,
        ceiling: f32,
    ) -> f32 {
        let mut best_left = f32::NEG_INFINITY;
        let mut leave =
            |estimate: f32| best_left = if estimate > best_left { estimate } else { best_left };
        for (index, (&best, edge)) in (0..).zip(incoming.best.iter().zip(&incoming.edges)) {
            if best < floor {
                leave(best);
                continue;
            }
            let orientation = edge.orientation as usize;
            let ranked = options.ranked(edge.group, orientation);
            for member in &self.members[edge.members.0 as usize..edge.members.1 as usize] {
                let base = member.leaving[orientation] + edge.outlook;
                for choice in ranked {
                    let estimate = base + choice.gain;
                    if estimate < floor {
                        leave(estimate);
                        break;
                    }
                    let option = options.get(choice.option);
                    if estimate >= ceiling
                        || (has_budget && member.width.saturating_add(option.width) > edge.room)
                    {
                        continue;
                    }
                    self.moves.push(Move {
                        signature: 0,
                        hypothesis: member.hypothesis,
                        option: choice.option,
                        edge: index,
                        slot: 0,
                        previous: member.span,
                        score: member.score + edge.score + option.score,
                        estimate,
                    });
                }
            }
        }
        best_left
    }

    /// Keeps the `count` moves with the best estimates, in their order. If that drops any, returns
    /// the lowest estimate kept.
    fn keep_best_moves(&mut self, count: usize) -> Option<f32> {
        let dropped = self.moves.len().checked_sub(count).filter(|&dropped| dropped > 0)?;
        self.keys.clear();
        self.keys.extend(
            self.moves.iter().map(|candidate| ordered(candidate.estimate.to_bits() as i32)),
        );
        let (_, &mut lowest, better) = self.keys.select_nth_unstable(dropped);
        let mut ties = 1 + better.iter().filter(|&&key| key == lowest).count();
        let mut kept = 0;
        for index in 0..self.moves.len() {
            let candidate = self.moves[index];
            let key = ordered(candidate.estimate.to_bits() as i32);
            let is_kept_tie = (key == lowest) & (ties > 0);
            ties -= usize::from(is_kept_tie);
            self.moves[kept] = candidate;
            kept += usize::from((key > lowest) | is_kept_tie);
        }
        self.moves.truncate(kept);
        Some(f32::from_bits(ordered(lowest) as u32))
    }
}

/// Maps the bits of a float to an integer of the same order, and back.
#[inline]
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
