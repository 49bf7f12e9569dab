//! Small matrices whose rows are whole vectors. The lane width is the same on every processor,
//! and nothing is fused, so sums come out the same everywhere.
//!
//! The vectors are explicit, since compilers do not find the shuffles and masks: the same code on
//! plain arrays under `multiversion` takes 1.5 times as long to train and to align.

use std::ops::{Index, IndexMut};
use std::slice::ChunksExactMut;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

pub(crate) const LANES: usize = 16;

/// An array of the expression for each lane. A loop would take the vectors out of their registers.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => { each_lane!($lane => $value; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($lane:ident => $value:expr; $($number:literal)*) => { [$({ let $lane: usize = $number; $value }),*] };
}

/// One vector's worth of a row.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub(crate) [f32; LANES]);

impl Block {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// Indexing gives a row as blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    blocks: Vec<Block>,
    rows: usize,
    width: usize,
}

impl Matrix {
    /// Changes the shape and leaves the content arbitrary.
    #[inline(always)]
    pub(crate) fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.width) = (rows, columns.div_ceil(LANES));
        // Transposing reads and writes whole tiles, and may add a boundary to the rows.
        let blocks = (rows + 1).next_multiple_of(LANES) * self.width;
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, Block::default());
        }
    }

    /// Changes the shape and sets every value.
    #[inline(always)]
    pub(crate) fn fill(&mut self, rows: usize, columns: usize, value: f32) {
        self.reshape(rows, columns);
        // As numbers, since the compiler fills blocks with slow scatter instructions.
        bytemuck::cast_slice_mut(&mut self.blocks[..rows * self.width]).fill(value);
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// The number of blocks in a row.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Its rows, end to end.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks[..self.rows * self.width]
    }

    /// Its rows. A loop over them keeps in registers what indexing would fetch each time, and with
    /// a `width` that is a constant, the loops over their blocks are unrolled.
    #[inline(always)]
    pub(crate) fn each_row(&mut self, width: usize) -> ChunksExactMut<'_, Block> {
        self.blocks[..self.rows * width].chunks_exact_mut(width)
    }

    /// A row as numbers, with its padding.
    #[inline(always)]
    pub(crate) fn values(&self, row: usize) -> &[f32] {
        bytemuck::cast_slice(&self[row])
    }

    #[inline(always)]
    pub(crate) fn values_mut(&mut self, row: usize) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self[row])
    }

    /// Its numbers, and how many of them a row has.
    #[inline(always)]
    pub(crate) fn all_values(&mut self) -> (&mut [f32], usize) {
        (bytemuck::cast_slice_mut(&mut self.blocks), self.width * LANES)
    }

    /// Becomes the first `rows` columns of `other`, as rows. Its padding is zero.
    #[inline(always)]
    pub(crate) fn transpose_from<S: Simd>(
        &mut self,
        simd: S,
        other: &Self,
        rows: usize,
        columns: usize,
    ) {
        self.reshape(rows, columns);
        let zero = f32x16::splat(simd, 0.0);
        let (blocks, width, others, other_width) =
            (&mut self.blocks[..], self.width, &other.blocks[..], other.width);
        for own_block in 0..width {
            let is_inside = self::columns(simd, own_block).simd_lt(other.rows as f32);
            for other_block in 0..rows.div_ceil(LANES) {
                let from = &others[own_block * LANES * other_width + other_block..];
                let tile = each_lane!(lane => from[lane * other_width].load(simd));
                let tile = shuffled(shuffled(shuffled(shuffled(tile))));
                let to = &mut blocks[other_block * LANES * width + own_block..];
                each_lane!(lane => to[lane * width].store(is_inside.select(tile[lane], zero)));
            }
        }
    }
}

/// Sets `sum` to the sum of `rows`, which are as wide as it is, each times its weight.
#[inline(always)]
pub(crate) fn weigh_rows<S: Simd>(simd: S, rows: &[Block], weights: &[Block], sum: &mut [Block]) {
    let (width, weights) = (sum.len(), bytemuck::cast_slice(weights));
    for (group, sum) in sum.chunks_mut(4).enumerate() {
        let columns = (group * 4, width);
        match sum.len() {
            1 => weigh_blocks::<S, 1, 4>(simd, rows, columns, weights, sum),
            2 => weigh_blocks::<S, 2, 2>(simd, rows, columns, weights, sum),
            3 => weigh_blocks::<S, 3, 1>(simd, rows, columns, weights, sum),
            _ => weigh_blocks::<S, 4, 1>(simd, rows, columns, weights, sum),
        }
    }
}

/// [`weigh_rows`] for as many blocks as fit in registers. Rows go into `SUMS` separate sums in
/// turn, so that an addition need not wait for the last.
#[inline(always)]
fn weigh_blocks<S: Simd, const N: usize, const SUMS: usize>(
    simd: S,
    rows: &[Block],
    (first, width): (usize, usize),
    weights: &[f32],
    sum: &mut [Block],
) {
    let mut totals = [[f32x16::splat(simd, 0.0); N]; SUMS];
    let (groups, last_weights) = weights[..rows.len() / width].as_chunks::<SUMS>();
    for (weights, rows) in groups.iter().zip(rows.chunks_exact(SUMS * width)) {
        for (row, totals) in totals.iter_mut().enumerate() {
            add_weighted(simd, totals, &rows[row * width + first..], weights[row]);
        }
    }
    for (&weight, row) in last_weights.iter().zip(rows[groups.len() * SUMS * width..].chunks(width))
    {
        add_weighted(simd, &mut totals[0], &row[first..], weight);
    }
    for (index, block) in sum[..N].iter_mut().enumerate() {
        let mut total = totals[SUMS - 1][index];
        for totals in totals[..SUMS - 1].iter().rev() {
            total += totals[index];
        }
        block.store(total);
    }
}

#[inline(always)]
fn add_weighted<S: Simd, const N: usize>(
    simd: S,
    totals: &mut [f32x16<S>; N],
    row: &[Block],
    weight: f32,
) {
    for (total, block) in totals.iter_mut().zip(&row[..N]) {
        *total += block.load(simd) * weight;
    }
}

/// A perfect shuffle of the tile's values. Four of them transpose it.
#[inline(always)]
fn shuffled<S: Simd>(tile: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    each_lane!(lane => match lane % 2 {
        0 => tile[lane / 2].zip_low(tile[lane / 2 + LANES / 2]),
        _ => tile[lane / 2].zip_high(tile[lane / 2 + LANES / 2]),
    })
}

impl Index<usize> for Matrix {
    type Output = [Block];

    #[inline(always)]
    fn index(&self, row: usize) -> &[Block] {
        &self.blocks[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[row * self.width..][..self.width]
    }
}

#[inline(always)]
pub(crate) fn sum<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut total = f32x16::splat(simd, 0.0);
    for block in row {
        total += block.load(simd);
    }
    total.reduce_sum()
}

#[inline(always)]
pub(crate) fn scale<S: Simd>(simd: S, row: &mut [Block], factor: f32) {
    for block in row {
        block.store(block.load(simd) * factor);
    }
}

/// The column numbers of a block.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, block: usize) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| lane as f32) + (block * LANES) as f32
}
