//! Choosing a stack's moves by their estimates.

use super::{Incoming, Move, Search};
use crate::options::Options;

impl Search {
    /// Leaves the `wanted` best moves of the incoming edges in `moves`, or all if there are fewer.
    pub(super) fn gather_moves(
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
    pub(super) fn keep_best_moves(&mut self, count: usize) -> Option<f32> {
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
