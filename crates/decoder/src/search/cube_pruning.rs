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

use std::ops::Range;

use super::{Incoming, Member, Search};
use crate::scorer::{Batch, Context, Scorers};
use crate::{chart::Chart, moves::Move, options::Options};

/// How many further moves the first language model scores for each that is kept.
const SURPLUS_MOVES: usize = 2;
/// Under a length budget, hypotheses of different widths do not recombine, so more are needed.
const BUDGET_WIDENING: usize = 4;
/// The cells of a row that are tried at once. Most rows have fewer in the band.
const ROW_STEP: usize = 4;

/// A hypothesis of an edge, with one of its span's options.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    edge: u32,
    member: u32,
    option: u32,
    estimate: f32,
}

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
            move_best_to_front(
                &mut self.moves,
                |own| own.estimate,
                wanted(index + 1),
                &mut self.keys,
            );
            self.moves.truncate(wanted(index + 1));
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
        let (lanes, rest) = incoming.best.as_chunks::<8>();
        let greater = |a: f32, b: f32| if b > a { b } else { a };
        let tops = lanes
            .iter()
            .fold([f32::MIN; 8], |tops, own| std::array::from_fn(|at| greater(tops[at], own[at])));
        let best = tops.iter().chain(rest).copied().fold(f32::MIN, greater);
        // Neighbouring stacks need much the same beam, so one band of estimates is mostly enough.
        let (mut floor, mut ceiling) = (best - self.beam, f32::INFINITY);
        self.cell_count = 0;
        loop {
            let is_all = self.gather_band(options, incoming, has_budget, floor..ceiling);
            if self.cell_count >= wanted || is_all || floor == f32::NEG_INFINITY {
                break;
            }
            let shortfall = 1.0 - self.cell_count as f32 / wanted as f32;
            // Far below the beam, what is left is too little to be worth further bands.
            let lower = floor - (best - floor) * (0.1 + 0.5 * shortfall);
            let is_near = lower < floor && best - lower < 8.0 * self.beam;
            (floor, ceiling) = (if is_near { lower } else { f32::NEG_INFINITY }, floor);
        }
        let cells = &mut self.cells[..self.cell_count];
        if let Some(lowest) =
            move_best_to_front(cells, |cell| cell.estimate, wanted, &mut self.keys)
        {
            self.beam = (best - lowest).clamp(self.beam / 2.0, self.beam * 2.0);
        }
        self.moves.clear();
        self.moves.extend((0..).zip(&cells[..wanted.min(cells.len())]).map(
            |(slot, &Cell { edge, member, option, estimate })| {
                let Member { hypothesis, span: previous, score, .. } =
                    self.members[member as usize];
                let score = score + incoming.edges[edge as usize].score + options.get(option).score;
                Move { signature: 0, hypothesis, option, edge, slot, previous, score, estimate }
            },
        ));
    }

    /// Adds the cells whose estimates are in a band, and tells whether none lies below it. Whether a
    /// cell is inside is a toss-up, so each is written, and counted only if it is.
    #[inline(never)]
    fn gather_band(
        &mut self,
        options: &Options,
        incoming: &Incoming,
        has_budget: bool,
        band: Range<f32>,
    ) -> bool {
        let Self { slots: edges, rows, cells, members, .. } = self;
        let (edges, members, mut count) = (room(edges, 0, incoming.best.len()), &members[..], 0);
        for (edge, &best) in (0..).zip(&incoming.best) {
            edges[count] = edge;
            count += usize::from(best >= band.start);
        }
        let (mut is_all, mut row_count) = (count == incoming.best.len(), 0);
        for &at in &edges[..count] {
            let edge = &incoming.edges[at as usize];
            let (own, orientation) = (edge.members.0..edge.members.1, edge.orientation as usize);
            let gain = options.ranked(edge.group, orientation)[0].gain;
            let (new, mut count) = (room(rows, row_count, own.len()), 0);
            for member in own {
                let estimate = members[member as usize].leaving[orientation] + edge.outlook;
                new[count] = Cell { edge: at, member, option: 0, estimate };
                count += usize::from(estimate + gain >= band.start);
            }
            (is_all, row_count) = (is_all & (count == new.len()), row_count + count);
        }
        let mut cell_count = self.cell_count;
        for row in &rows[..row_count] {
            let edge = &incoming.edges[row.edge as usize];
            let ranked = options.ranked(edge.group, edge.orientation as usize);
            let (new, mut count) = (room(cells, cell_count, ranked.len() + ROW_STEP), 0);
            for first in (0..ranked.len()).step_by(ROW_STEP) {
                let mut is_above = true;
                for at in first..first + ROW_STEP {
                    let choice = ranked[at.min(ranked.len() - 1)];
                    let estimate = row.estimate + choice.gain;
                    let fits = || {
                        let width = members[row.member as usize].width;
                        width.saturating_add(options.get(choice.option).width) <= edge.room
                    };
                    is_above = estimate >= band.start;
                    new[count] = Cell { option: choice.option, estimate, ..*row };
                    let is_inside = is_above & (estimate < band.end) & (at < ranked.len());
                    count += usize::from(is_inside & (!has_budget || fits()));
                }
                if !is_above {
                    is_all = false;
                    break;
                }
            }
            cell_count += count;
        }
        self.cell_count = cell_count;
        is_all
    }
}

/// The `len` items from `start` on, to be overwritten. The list grows to have them.
#[inline(always)]
fn room<T: Copy + Default>(items: &mut Vec<T>, start: usize, len: usize) -> &mut [T] {
    if items.len() < start + len {
        items.resize(2 * (start + len), T::default());
    }
    &mut items[start..start + len]
}

/// Starts `items` with the `count` that have the best estimates, in their order. If there are more,
/// returns the lowest estimate among those.
fn move_best_to_front<T: Copy>(
    items: &mut [T],
    estimate: impl Fn(&T) -> f32,
    count: usize,
    keys: &mut Vec<i32>,
) -> Option<f32> {
    let dropped = items.len().checked_sub(count).filter(|&dropped| dropped > 0)?;
    let key = |item: &T| ordered(estimate(item).to_bits() as i32);
    keys.clear();
    keys.extend(items.iter().map(key));
    let (_, &mut lowest, better) = keys.select_nth_unstable(dropped);
    let (mut ties, mut kept) = (1 + better.iter().filter(|&&key| key == lowest).count(), 0);
    for index in 0..items.len() {
        let (item, key) = (items[index], key(&items[index]));
        let is_kept_tie = (key == lowest) & (ties > 0);
        ties -= usize::from(is_kept_tie);
        items[kept] = item;
        kept += usize::from((key > lowest) | is_kept_tie);
    }
    Some(f32::from_bits(ordered(lowest) as u32))
}

/// Maps the bits of a float to an integer of the same order, and back.
#[inline]
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
