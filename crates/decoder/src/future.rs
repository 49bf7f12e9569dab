//! Future costs: what the untranslated words will probably add to a score.
//!
//! Beside the phrases themselves, they count the jumps and the non-monotone joins that a coverage
//! makes unavoidable. Without those, hypotheses that skip a word look better than they are, and
//! crowd out the rest.

use mynah_vocab::{Coverage, Orientation, Rows, Span};

use crate::{chart::Cell, model::Model, options::Options};

/// The best sum of cell values over any stretch that can be left untranslated: a short one, or one
/// that reaches the end of the sentence. So it grows linearly with the sentence.
#[derive(Default)]
pub(crate) struct GapTable {
    /// By start and length.
    short: Vec<f32>,
    lengths: usize,
    /// By start.
    to_end: Vec<f32>,
}

impl GapTable {
    /// Fills the table for gaps of up to `longest` words. `value` gets a cell's place among all.
    pub(crate) fn fill(
        &mut self,
        cells: &Rows<Cell>,
        longest: usize,
        value: impl Fn(usize) -> f32,
    ) {
        let len = cells.len();
        self.lengths = longest + 1;
        self.short.clear();
        self.short.resize((len + 1) * self.lengths, f32::NEG_INFINITY);
        self.short.iter_mut().step_by(self.lengths).for_each(|empty| *empty = 0.0);
        self.to_end.clear();
        self.to_end.resize(len, f32::NEG_INFINITY);
        self.to_end.push(0.0);
        for start in (0..len).rev() {
            for (index, cell) in cells.range(start).zip(&cells[start]) {
                let (value, end) = (value(index), cell.end as usize);
                self.to_end[start] = self.to_end[start].max(value + self.to_end[end]);
                for length in end - start..self.lengths {
                    let rest = self.short[end * self.lengths + length - (end - start)];
                    let best = &mut self.short[start * self.lengths + length];
                    *best = best.max(value + rest);
                }
            }
        }
    }

    #[inline]
    pub(crate) fn get(&self, start: u32, end: u32) -> f32 {
        match end as usize + 1 == self.to_end.len() {
            true => self.to_end[start as usize],
            false => self.short[start as usize * self.lengths + (end - start) as usize],
        }
    }
}

/// The untranslated stretches of a sentence of `len` words, from left to right.
#[inline]
pub(crate) fn gaps(coverage: Coverage, len: u32) -> impl Iterator<Item = Span> + Clone {
    let (mut start, mut window) = (coverage.first_gap(), coverage.window());
    std::iter::from_fn(move || {
        let free = window.trailing_zeros();
        let gap = Span::new(start, if window == 0 { len } else { start + free });
        let done = window.unbounded_shr(free).trailing_ones();
        (start, window) = (gap.end + done, window.unbounded_shr(free + done));
        (!gap.is_empty()).then_some(gap)
    })
}

#[derive(Default)]
pub(crate) struct Future {
    phrases: GapTable,
    /// By position: what jumping to the word there costs beyond reaching it monotonically.
    jump_to: Vec<f32>,
    /// By position: the same for jumping away from the word before it.
    jump_from: Vec<f32>,
    distortion_weight: f32,
    len: u32,
}

impl Future {
    pub(crate) fn fill(&mut self, model: &Model, cells: &Rows<Cell>, options: &Options) {
        let len = cells.len();
        self.len = len as u32;
        self.distortion_weight = model.weight(model.distortion);
        let monotone = |cell: &Cell| cell.best[Orientation::Monotone as usize];
        self.phrases
            .fill(cells, model.settings.distortion_limit, |index| monotone(&cells.items()[index]));

        self.jump_to.clear();
        self.jump_from.clear();
        self.jump_from.push(0.0);
        for cells in cells.iter() {
            let (to, from) = cells.first().map_or((0.0, 0.0), |cell| {
                let leaving = options.forecast(options.ranked(cell.group, 0)[0].option).leaving;
                (
                    cell.best[1].max(cell.best[2]) - cell.best[0],
                    leaving[1].max(leaving[2]) - leaving[0],
                )
            });
            self.jump_to.push(to);
            self.jump_from.push(from);
        }
        self.jump_to.push(0.0);
    }

    /// The cost of a gap that has to be jumped into and, unless it ends the sentence, out of.
    #[inline]
    pub(crate) fn gap(&self, start: u32, end: u32) -> f32 {
        if start == end {
            return 0.0;
        }
        let leaving = if end == self.len { 0.0 } else { self.jump_from[end as usize] };
        self.jump_to[start as usize] + self.phrases.get(start, end) + leaving
    }

    /// The cost of what follows a phrase that ends at `end`, within a gap that ends at `gap_end`,
    /// apart from all other gaps. Afterwards `done` words are translated, with this coverage.
    #[inline]
    pub(crate) fn after(&self, end: u32, gap_end: u32, coverage: Coverage, done: u32) -> f32 {
        let first_gap = coverage.first_gap();
        if done == self.len {
            return 0.0;
        }
        let can_go_on = end < gap_end && (first_gap == end || gap_end < self.len);
        let join =
            if can_go_on { -self.jump_to[end as usize] } else { self.jump_from[end as usize] };
        // To the first gap, then over the translated words beyond it.
        let jumps = end.abs_diff(first_gap) + (done - first_gap);
        self.gap(end, gap_end) + join - self.distortion_weight * jumps as f32
    }
}
