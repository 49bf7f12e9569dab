//! Future costs: what the untranslated words will probably add to a score.

use mynah_vocab::{Coverage, Rows, Span};

use crate::options::Cell;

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

/// The least distance still to be jumped after a phrase that ends at `end`, with `done` words
/// translated: to the first gap, then over the translated words beyond it. Without this, hypotheses
/// that skip a word look better than they are, and crowd out the rest (Moore and Quirk 2007).
#[inline]
pub(crate) fn jumps_left(coverage: Coverage, end: u32, done: u32, len: u32) -> u32 {
    let first_gap = coverage.first_gap();
    if done == len { 0 } else { end.abs_diff(first_gap) + (done - first_gap) }
}
