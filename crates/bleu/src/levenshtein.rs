//! The Levenshtein distance within TER, over a band around the diagonal as in sacreBLEU.

use std::ops::Range;

use crate::matching::Token;

/// How far from the diagonal a path may go.
const BEAM: usize = 25;
/// The distance of a cell outside the band. Adding to it does not overflow.
const FAR: u32 = u32::MAX / 2;

/// The table of one alignment, with a row for each prefix of the hypothesis.
#[derive(Default)]
pub(crate) struct Levenshtein {
    /// For each word of the hypothesis, whether it is replaced or deleted.
    pub(crate) is_wrong: Vec<bool>,
    /// For each word of the reference, whether it is put in.
    pub(crate) is_missed: Vec<bool>,
    /// For each prefix of the reference, the words of the hypothesis up to its last word's.
    pub(crate) places: Vec<usize>,
    /// For each row, the prefixes of the reference that it has cells for, and where those start.
    rows: Vec<(Range<usize>, usize)>,
    cells: Vec<u32>,
    /// Two rows as long as the reference, with a cell before the first.
    current: Vec<u32>,
    previous: Vec<u32>,
}

impl Levenshtein {
    /// Fills the table and the alignment, and returns the distance.
    pub(crate) fn align(&mut self, words: &[Token], reference: &[Token]) -> u32 {
        let slope = reference.len() as f64 / words.len().max(1) as f64;
        // The bands of two rows must meet, however steep the diagonal.
        let beam = BEAM + if slope > 2.0 * BEAM as f64 { (slope / 2.0).ceil() as usize } else { 0 };
        self.cells.clear();
        self.cells.extend(0..=reference.len() as u32);
        self.rows.clear();
        self.rows.push((0..reference.len() + 1, 0));
        self.resume(0, reference);
        for (row, &word) in (1..).zip(words) {
            let diagonal = (row as f64 * slope) as usize;
            let band = diagonal.saturating_sub(beam)..(diagonal + beam).min(reference.len() + 1);
            self.rows.push((band.clone(), self.cells.len()));
            self.advance(row, word, reference);
            self.cells.extend(&self.current[band.start + 1..=band.end]);
        }
        self.trace_back(words, reference);
        self.cell(words.len(), reference.len())
    }

    /// The distance of other words, whose first `same` are those that were aligned.
    pub(crate) fn distance_after(
        &mut self,
        same: usize,
        words: &[Token],
        reference: &[Token],
    ) -> u32 {
        self.resume(same, reference);
        (same..words.len()).for_each(|at| self.advance(at + 1, words[at], reference));
        self.current[reference.len() + 1]
    }

    /// Makes a row of the table the current one.
    fn resume(&mut self, row: usize, reference: &[Token]) {
        let (band, start) = self.rows[row].clone();
        self.previous.resize(reference.len() + 2, FAR);
        self.current.resize(reference.len() + 2, FAR);
        self.current[band.start] = FAR;
        self.current[band.start + 1..=band.end].copy_from_slice(&self.cells[start..][..band.len()]);
    }

    /// Computes a row from the current one.
    fn advance(&mut self, row: usize, word: Token, reference: &[Token]) {
        std::mem::swap(&mut self.current, &mut self.previous);
        let (before, band) = (&self.rows[row - 1].0, &self.rows[row].0);
        if before.end < band.end {
            self.previous[before.end + 1..=band.end].fill(FAR);
        }
        let mut left = if band.start == 0 { self.previous[1] + 1 } else { FAR };
        self.current[band.start] = FAR;
        let first = band.start.max(1);
        self.current[first] = left;
        let sources = self.previous[first..].windows(2).zip(&reference[first - 1..]);
        for (cell, (above, &wanted)) in
            self.current[first + 1..band.end + 1].iter_mut().zip(sources)
        {
            left = (above[0] + u32::from(word != wanted)).min(above[1] + 1).min(left + 1);
            *cell = left;
        }
    }

    fn cell(&self, row: usize, column: usize) -> u32 {
        let (band, start) = &self.rows[row];
        if band.contains(&column) { self.cells[start + column - band.start] } else { FAR }
    }

    /// Of equally short paths, tercom's pairs two words if it can, and else deletes one.
    fn trace_back(&mut self, words: &[Token], reference: &[Token]) {
        let (mut row, mut column) = (words.len(), reference.len());
        for (flags, length) in [(&mut self.is_wrong, row), (&mut self.is_missed, column)] {
            flags.clear();
            flags.resize(length, true);
        }
        self.places.clear();
        self.places.resize(column + 1, 0);
        while row > 0 && column > 0 {
            let (here, differ) = (self.cell(row, column), words[row - 1] != reference[column - 1]);
            self.places[column] = row;
            if self.cell(row - 1, column - 1) + u32::from(differ) == here {
                (row, column) = (row - 1, column - 1);
                (self.is_wrong[row], self.is_missed[column]) = (differ, differ);
            } else if self.cell(row - 1, column) + 1 == here {
                row -= 1;
            } else {
                column -= 1;
            }
        }
    }
}
