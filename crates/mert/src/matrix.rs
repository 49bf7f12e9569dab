//! Candidates as rows of `f32`, and the vector kernels over them.
//!
//! Every kernel works on 16 lanes in a fixed order and fuses no operations, so all processors
//! give the same bits.

use std::array;

use multiversion::multiversion;

pub(crate) const LANES: usize = 16;

/// One number for each of 16 consecutive rows.
pub(crate) type Lanes = [f32; LANES];

/// Rows in blocks of 16, each block stored column by column and filled up with rows of zeros.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    width: usize,
    rows: usize,
    blocks: Vec<Lanes>,
}

impl Matrix {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, rows: 0, blocks: Vec::new() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = f32>) {
        let (start, lane) = (self.rows / LANES * self.width, self.rows % LANES);
        self.blocks.resize(start + self.width, [0.0; LANES]);
        self.blocks[start..].iter_mut().zip(row).for_each(|(column, value)| column[lane] = value);
        self.rows += 1;
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let block = &self.blocks[row / LANES * self.width..][..self.width];
        block.iter().map(move |column| column[row % LANES])
    }

    /// Sets `products` to each row's weighted sum.
    pub(crate) fn multiply(&self, weights: &[f32], products: &mut Vec<Lanes>) {
        products.resize(self.rows.div_ceil(LANES), [0.0; LANES]);
        multiply(&self.blocks, &weights[..self.width], products);
    }

    /// Each column's sum, with the rows weighted by `shares`.
    pub(crate) fn column_sums(&self, shares: &[Lanes]) -> Vec<f64> {
        let mut sums = vec![[0.0; LANES]; self.width];
        add_rows(&self.blocks, shares, &mut sums);
        sums.iter().map(|lanes| f64::from(fold(*lanes, |a, b| a + b))).collect()
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn multiply(blocks: &[Lanes], weights: &[f32], products: &mut [Lanes]) {
    for (index, product) in products.iter_mut().enumerate() {
        let mut sum = [0.0; LANES];
        for (column, &weight) in blocks[index * weights.len()..].iter().zip(weights) {
            // Axis directions are all zeros but one. The test also keeps the compiler from
            // vectorising across columns.
            if weight != 0.0 {
                sum = array::from_fn(|lane| sum[lane] + weight * column[lane]);
            }
        }
        *product = sum;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_rows(blocks: &[Lanes], shares: &[Lanes], sums: &mut [Lanes]) {
    // A few blocks at a time stay in the cache while each column's sum stays in a register.
    const GROUP: usize = 8;
    let width = sums.len();
    for (group, shares) in shares.chunks(GROUP).enumerate() {
        let is_zero = |lanes: &Lanes| lanes.iter().fold(true, |all, &share| all & (share == 0.0));
        if shares.iter().all(is_zero) {
            continue;
        }
        for (column, total) in sums.iter_mut().enumerate() {
            let mut sum = *total;
            for (index, share) in shares.iter().enumerate() {
                let values = &blocks[(group * GROUP + index) * width + column];
                sum = array::from_fn(|lane| sum[lane] + share[lane] * values[lane]);
            }
            *total = sum;
        }
    }
}

#[inline(always)]
fn fold(lanes: Lanes, join: impl Fn(f32, f32) -> f32) -> f32 {
    let eight: [f32; 8] = array::from_fn(|lane| join(lanes[lane], lanes[lane + 8]));
    let four: [f32; 4] = array::from_fn(|lane| join(eight[lane], eight[lane + 4]));
    join(join(four[0], four[2]), join(four[1], four[3]))
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn maximum(blocks: impl Iterator<Item = Lanes>) -> f32 {
    let join = |top: Lanes, block: Lanes| array::from_fn(|lane| greater(block[lane], top[lane]));
    fold(blocks.fold([f32::NEG_INFINITY; LANES], join), greater)
}

/// The heights of the lines `intercepts + step * slopes`.
#[inline(always)]
fn heights(intercepts: &[Lanes], slopes: &[Lanes], step: f32) -> impl Iterator<Item = Lanes> {
    let blocks = intercepts.iter().zip(slopes);
    blocks.map(move |(a, b)| array::from_fn(|lane| a[lane] + step * b[lane]))
}

#[inline(always)]
fn lanes_where(block: Lanes, test: impl Fn(f32) -> bool) -> u32 {
    (0..LANES).fold(0, |mask, lane| mask | u32::from(test(block[lane])) << lane)
}

/// The first of the lines that are highest at `step`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn highest(intercepts: &[Lanes], slopes: &[Lanes], step: f32) -> usize {
    let top = maximum(heights(intercepts, slopes, step));
    for (index, block) in heights(intercepts, slopes, step).enumerate() {
        let mask = lanes_where(block, |height| height == top);
        if mask != 0 {
            return index * LANES + mask.trailing_zeros() as usize;
        }
    }
    0
}

/// Appends the lines that are above `floor` at `step`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn above(
    intercepts: &[Lanes],
    slopes: &[Lanes],
    step: f32,
    floor: f32,
    rows: &mut Vec<usize>,
) {
    for (index, block) in heights(intercepts, slopes, step).enumerate() {
        let mut mask = lanes_where(block, |height| height > floor);
        while mask != 0 {
            rows.push(index * LANES + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
    }
}

/// Turns the scores of the first `rows` rows into probabilities, and the rest into zeros.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn softmax(scores: &mut [Lanes], rows: usize) {
    scores.as_flattened_mut()[rows..].fill(f32::NEG_INFINITY);
    let top = maximum(scores.iter().copied());
    scores.as_flattened_mut().iter_mut().for_each(|score| *score = decay(*score - top));
    let mut total = [0.0; LANES];
    for block in scores.iter() {
        total = array::from_fn(|lane| total[lane] + block[lane]);
    }
    let factor = 1.0 / fold(total, |a, b| a + b);
    scores.as_flattened_mut().iter_mut().for_each(|score| *score *= factor);
}

/// `exp(x)` for `x <= 0`, and 0 where that is negligible.
#[inline(always)]
fn decay(x: f32) -> f32 {
    const NEGLIGIBLE: f32 = -16.0;
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let bounded = greater(x, NEGLIGIBLE);
    let twos = bounded * std::f32::consts::LOG2_E + ROUNDER;
    let rest = bounded - (twos - ROUNDER) * std::f32::consts::LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let near = series.iter().fold(1.0 / 720.0, |sum: f32, term| sum * rest + term);
    let power = f32::from_bits(near.to_bits().wrapping_add(twos.to_bits() << 23));
    if x > NEGLIGIBLE { power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_is_the_exponential() {
        for step in 0..1600 {
            let x = step as f32 / -100.0;
            assert!((decay(x) / x.exp() - 1.0).abs() < 2e-6, "{x}");
        }
        assert_eq!(decay(f32::NEG_INFINITY), 0.0);
    }

    #[test]
    fn vector_products_have_the_bits_of_scalar_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut row = || -> Vec<f32> { (0..7).map(|_| random.f32() - 0.5).collect() };
        let (weights, rows): (_, Vec<_>) = (row(), (0..37).map(|_| row()).collect());
        let (mut matrix, mut products) = (Matrix::new(7), Vec::new());
        rows.iter().for_each(|row| matrix.push(row.iter().copied()));
        matrix.multiply(&weights, &mut products);
        for (row, product) in rows.iter().zip(products.as_flattened()) {
            assert_eq!(*product, row.iter().zip(&weights).map(|(a, b)| a * b).sum::<f32>());
        }
    }
}
