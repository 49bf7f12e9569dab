//! A length budget as a constraint inside the search.
//!
//! A hypothesis is made only if its shortest completion fits. That alone would spend freely at the
//! start and squeeze the end, so every unit of width also has a price: the lowest at which the best
//! phrases, judged alone, fit. The price is refunded before the winner is chosen.

use mynah_vocab::{LengthBudget, Request, Rows};

use crate::{
    future::GapTable,
    model::Model,
    options::{Cell, Options},
};

const PRICE_HALVINGS: usize = 12;

pub(crate) struct Budget {
    pub(crate) limit: u32,
    pub(crate) price: f32,
    /// Minus the least width of a gap.
    shortest: GapTable,
}

impl Budget {
    /// Replaces the cells' options with priced ones, or gives `None` if no translation fits.
    pub(crate) fn impose(
        model: &Model,
        request: &Request,
        budget: LengthBudget,
        cells: &mut Rows<Cell>,
        options: &mut Options,
    ) -> Option<Self> {
        let sentence = options.sentence(model, &request.words);
        let width = |option| {
            let widths = options
                .phrase(option)
                .target
                .iter()
                .map(|&word| (budget.width)(sentence.target_word(word)));
            widths.fold(0, u32::saturating_add)
        };
        let widths: Rows<u32> =
            cells.items().iter().map(|cell| cell.group.options().map(width)).collect();
        let mut shortest = GapTable::default();
        let least = |cell: usize| -(widths[cell].iter().copied().min().unwrap_or(0) as f32);
        shortest.fill(cells, model.settings.distortion_limit, least);
        let mut imposed = Self { limit: budget.limit, price: 0.0, shortest };
        if imposed.least_width(0, cells.len() as u32) > budget.limit {
            return None;
        }

        let fits = |price| width_at(price, cells, &widths, options) <= u64::from(budget.limit);
        if !fits(0.0) {
            // A unit of width is never worth more than all the weights together.
            let (mut low, mut high) =
                (0.0, model.weights.iter().map(|weight| weight.abs()).sum::<f32>());
            for _ in 0..PRICE_HALVINGS {
                let middle = (low + high) / 2.0;
                *(if fits(middle) { &mut high } else { &mut low }) = middle;
            }
            imposed.price = high;
        }
        for (cell, widths) in cells.items_mut().iter_mut().zip(widths.iter()) {
            cell.group = options.add_priced(model, cell.group, widths, imposed.price);
        }
        Some(imposed)
    }

    /// The least width of any translation of a gap.
    #[inline]
    pub(crate) fn least_width(&self, start: u32, end: u32) -> u32 {
        -self.shortest.get(start, end) as u32
    }
}

/// The width of the best monotone translation by the options' forecasts, at this price.
fn width_at(price: f32, cells: &Rows<Cell>, widths: &Rows<u32>, options: &Options) -> u64 {
    let mut best_from = vec![(f32::NEG_INFINITY, 0); cells.len()];
    best_from.push((0.0, 0));
    for start in (0..cells.len()).rev() {
        for (index, cell) in cells.range(start).zip(&cells[start]) {
            let (rest_score, rest_width) = best_from[cell.end as usize];
            for (option, &width) in cell.group.options().zip(&widths[index]) {
                let score =
                    options.forecast(option).alone + cell.bonus - price * width as f32 + rest_score;
                if score > best_from[start].0 {
                    best_from[start] = (score, rest_width + u64::from(width));
                }
            }
        }
    }
    best_from[0].1
}
