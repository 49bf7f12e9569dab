//! From a finished stack to the edges that leave it.

use std::ops::Range;

use mynah_vocab::{Coverage, Orientation, Span};

use super::{Member, NONE, Search};
use crate::{
    chart::Chart,
    future::{gaps, jumps_left},
    model::{Model, hash_of},
    moves::Edge,
    options::Options,
};

/// Hypotheses for which every span has the same jump, orientation and future cost.
#[derive(Clone, Copy)]
pub(super) struct Bundle {
    coverage: Coverage,
    /// The last phrase of one of them.
    previous: Span,
    members: (u32, u32),
    /// The best of the members' `leaving`.
    best: [f32; 3],
}

impl Search {
    /// Adds the edges from a stack of hypotheses that have translated `done` words.
    pub(super) fn add_edges(
        &mut self,
        model: &Model,
        chart: &Chart,
        options: &Options,
        stack: Range<usize>,
        done: usize,
    ) {
        self.make_bundles(options, stack);
        let len = chart.cells.len() as u32;
        let limit = model.settings.distortion_limit as u32;
        let distortion_weight = model.weight(model.distortion);
        let (future, ring_mask) = (&chart.future, self.incoming.len() - 1);

        for &Bundle { coverage, previous, members, best } in &self.bundles {
            let first_gap = coverage.first_gap();
            // A phrase that leaves the first gap open must be able to jump back to it.
            let horizon = (first_gap + limit).min(chart.next_wall[first_gap as usize]);
            let all_gaps = gaps(coverage, len);
            let all_costs: f32 = all_gaps.clone().map(|gap| future.get(gap.start, gap.end)).sum();
            for gap in all_gaps.clone() {
                let other_costs = all_costs - future.get(gap.start, gap.end);
                for start in gap.start..gap.end.min(horizon.max(first_gap + 1)) {
                    let jump = start.abs_diff(previous.end);
                    let cells = &chart.cells[start as usize];
                    if jump > limit || cells.is_empty() {
                        continue;
                    }
                    let distortion = -distortion_weight * jump as f32;
                    let before = distortion + other_costs + future.get(gap.start, start);
                    let last_end = if start == first_gap { gap.end } else { gap.end.min(horizon) };
                    for cell in cells.iter().take_while(|cell| cell.end <= last_end) {
                        let span = Span::new(start, cell.end);
                        if !chart.zones.allow(coverage, previous, span, horizon) {
                            continue;
                        }
                        let stack = done + span.len();
                        let jumps = jumps_left(coverage.with(span), span.end, stack as u32, len);
                        let outlook = before + future.get(span.end, gap.end)
                            - distortion_weight * jumps as f32;
                        let mut room = u32::MAX;
                        if let Some(budget) = &chart.budget {
                            let mut least = gaps(coverage.with(span), len)
                                .map(|gap| budget.least_width(gap.start, gap.end));
                            let Some(left) = least.try_fold(budget.limit, u32::checked_sub) else {
                                continue;
                            };
                            room = left;
                        }
                        let orientation = Orientation::between(previous, span) as usize;
                        let incoming = &mut self.incoming[stack & ring_mask];
                        incoming.best.push(best[orientation] + outlook + cell.best[orientation]);
                        incoming.edges.push(Edge {
                            coverage,
                            span,
                            members,
                            group: cell.group,
                            orientation: orientation as u32,
                            score: distortion + cell.bonus,
                            outlook: outlook + cell.bonus,
                            room,
                        });
                    }
                }
            }
        }
    }

    /// Sorts a stack into `bundles`, and appends their members bundle by bundle.
    fn make_bundles(&mut self, options: &Options, stack: Range<usize>) {
        self.table.clear();
        self.bundles.clear();
        self.slots.clear();
        for hypothesis in &self.hypotheses[stack.clone()] {
            let (coverage, previous) =
                (hypothesis.coverage, self.arcs[hypothesis.best as usize].span);
            let can_swap = previous.start > 0
                && !coverage.covers(Span::new(previous.start - 1, previous.start));
            let swap_end = if can_swap { previous.start } else { NONE };
            let ends = u64::from(previous.end) << 32 | u64::from(swap_end);
            let index = self.table.index_of(hash_of([
                coverage.first_gap().into(),
                coverage.window(),
                ends,
            ]));
            if index == self.bundles.len() {
                self.bundles.push(Bundle {
                    coverage,
                    previous,
                    members: (0, 0),
                    best: [f32::NEG_INFINITY; 3],
                });
            }
            self.bundles[index].members.1 += 1;
            self.slots.push(index as u32);
        }

        let mut end = self.members.len() as u32;
        for bundle in &mut self.bundles {
            let size = std::mem::replace(&mut bundle.members, (end, end)).1;
            end += size;
        }
        self.members.resize(end as usize, Member::default());
        for (index, &bundle) in stack.zip(&self.slots) {
            let hypothesis = &self.hypotheses[index];
            let arc = &self.arcs[hypothesis.best as usize];
            let leaving =
                if arc.option == NONE { [0.0; 3] } else { options.forecast(arc.option).leaving };
            let leaving = leaving.map(|forecast| forecast + arc.score);
            let bundle = &mut self.bundles[bundle as usize];
            self.members[bundle.members.1 as usize] = Member {
                hypothesis: index as u32,
                score: arc.score,
                leaving,
                span: arc.span,
                width: hypothesis.width,
            };
            bundle.members.1 += 1;
            bundle.best = std::array::from_fn(|at| {
                if leaving[at] > bundle.best[at] { leaving[at] } else { bundle.best[at] }
            });
        }
    }
}
