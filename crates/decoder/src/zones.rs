//! Reordering zones: spans that move as a block (Koehn and Haddow, 2009).

use std::{cmp::Reverse, collections::BTreeSet, iter::successors};

use mynah_vocab::{Coverage, Forced, Request, Span};

use crate::future::gaps;

struct Zone {
    span: Span,
    /// The zone around it.
    outer: Option<usize>,
    /// Those inside it, and inside no smaller one.
    walls: BTreeSet<u32>,
}

/// The zones of a sentence, as a forest.
#[derive(Default)]
pub(crate) struct Zones {
    zones: Vec<Zone>,
    /// By position, the smallest zone around it. Empty without zones.
    innermost: Vec<Option<usize>>,
}

impl Zones {
    /// Takes the request's zones. `forced` is in order and has no overlaps.
    pub(crate) fn fill(&mut self, request: &Request, forced: &[&Forced]) {
        self.zones.clear();
        self.innermost.clear();
        let cuts_forced = |at: u32| {
            let next = forced.get(forced.partition_point(|forced| forced.span.end <= at));
            next.is_some_and(|forced| forced.span.start < at)
        };
        let (mut spans, len) = (request.zones.clone(), request.words.len());
        spans.retain(|span| span.start < span.end && span.end as usize <= len);
        spans.retain(|span| !cuts_forced(span.start) && !cuts_forced(span.end));
        spans.sort_unstable_by_key(|span| (span.start, Reverse(span.end)));
        spans.dedup();
        for span in spans {
            self.innermost.resize(len, None);
            let outer = self.innermost[span.start as usize];
            if outer.is_none_or(|outer| span.end <= self.zones[outer].span.end) {
                self.innermost[span.range()].fill(Some(self.zones.len()));
                self.zones.push(Zone { span, outer, walls: BTreeSet::new() });
            }
        }
    }

    /// Gives a wall to the smallest zone that it is inside, and says whether there is one.
    pub(crate) fn take_wall(&mut self, wall: u32) -> bool {
        let zone = self.around(wall).find(|&zone| self.zones[zone].span.start < wall);
        zone.map(|zone| self.zones[zone].walls.insert(wall)).is_some()
    }

    /// Whether `span` may follow `previous`. No phrase that leaves the first gap open can end past
    /// `horizon`, so a zone that does is never begun before that gap is filled.
    #[inline]
    pub(crate) fn allow(
        &self,
        coverage: Coverage,
        previous: Span,
        span: Span,
        horizon: u32,
    ) -> bool {
        self.zones.is_empty() || self.check(coverage, previous, span, horizon)
    }

    fn check(&self, coverage: Coverage, previous: Span, span: Span, horizon: u32) -> bool {
        let around = |at: u32| self.around(at).map(|zone| &self.zones[zone]);
        let len = self.innermost.len() as u32;
        let first_gap = |coverage, zone: &Zone| {
            let gap = gaps(coverage, len).find(|gap| gap.end > zone.span.start);
            gap.map(|gap| gap.start.max(zone.span.start)).filter(|&at| at < zone.span.end)
        };
        let after = coverage.with(span);
        // Every zone that is begun and not finished holds the last word translated.
        let leaves = |zone: &Zone| {
            (span.end <= zone.span.start || span.start >= zone.span.end)
                && first_gap(coverage, zone).is_some()
        };
        let skips = |zone: &Zone| {
            first_gap(after, zone).filter(|&gap| gap < span.start).is_some_and(|gap| {
                span.end > zone.span.end || zone.walls.range(gap + 1..span.end).next().is_some()
            })
        };
        let strands = |zone: &Zone| after.first_gap() < zone.span.start && zone.span.end > horizon;
        !(around(previous.end.wrapping_sub(1)).any(leaves)
            || around(span.start).any(skips)
            || around(span.end - 1).any(strands))
    }

    /// The zones that hold a position, from the smallest up.
    fn around(&self, at: u32) -> impl Iterator<Item = usize> {
        let innermost = self.innermost.get(at as usize).copied().flatten();
        successors(innermost, |&zone| self.zones[zone].outer)
    }
}
