//! Layers whose input is a few rows that are added up, and the arithmetic on their vectors.
//!
//! Sums have a fixed order and lane width, so every processor gives the same bits.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{LargeArray, Shared, prefetch};

const LANES: usize = 16;
/// The energy that every row starts with, which keeps a rare word's steps short.
const INERTIA: f32 = 30.0;
/// The greatest size of a first weight.
const SPREAD: f32 = 0.04;

/// `value` cut to a size of at most `limit`. A damaged model may give any bits, and a search cannot
/// order scores that are not numbers.
#[inline(always)]
pub(super) fn within(value: f32, limit: f32) -> f32 {
    if value.abs() <= limit { value } else { limit.copysign(value) }
}

#[inline(always)]
fn sum_lanes(lanes: [f32; LANES]) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

#[inline(always)]
pub(super) fn add_scaled<const N: usize>(sum: &mut [f32; N], other: &[f32; N], scale: f32) {
    sum.iter_mut().zip(other).for_each(|(sum, value)| *sum += scale * value);
}

#[inline(always)]
pub(super) fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sum_lanes(sums)
}

/// The rectified linear unit. Here and in [`gate`], an `if` would compile to slow masked stores.
#[inline(always)]
pub(super) fn rectify<const N: usize>(vector: &mut [f32; N]) {
    vector.iter_mut().for_each(|value| *value = value.max(0.0));
}

/// Takes a gradient back through [`rectify`], given what that gave.
#[inline(always)]
pub(super) fn gate<const N: usize>(gradient: &mut [f32; N], rectified: &[f32; N]) {
    gradient.iter_mut().zip(rectified).for_each(|(value, &unit)| *value *= f32::from(unit > 0.0));
}

/// About the exponential, to a thousandth near 0, in arithmetic that vectorises.
#[inline(always)]
pub(super) fn rough_exp(value: f32) -> f32 {
    let small = within(value, 16.0) / 32.0;
    (0..5).fold(1.0 + small * (1.0 + small * (0.5 + small / 6.0)), |power, _| power * power)
}

/// Turns scores into probabilities, and returns the logarithm of what their exponentials add up to.
#[inline(always)]
pub(super) fn softmax(scores: &mut [f32]) -> f32 {
    let best = scores.iter().fold(f32::MIN, |best, &score| if score > best { score } else { best });
    // Most are far below the best.
    let odds = |gap: f32| if gap > -12.0 { libm::expf(gap) } else { 0.0 };
    scores.iter_mut().for_each(|score| *score = odds(*score - best));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    best + libm::logf(total)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Vector<const N: usize>(pub(super) [f32; N]);

/// A layer in training, by AdaGrad with one rate for each row.
pub(super) struct Learner<const N: usize> {
    weights: LargeArray<f32>,
    /// By row, the sum of its gradients' squared lengths.
    energy: Vec<f32>,
}

impl<const N: usize> Learner<N> {
    pub(super) fn new(rows: u32, random: &mut fastrand::Rng) -> Self {
        let mut weights = LargeArray::zeroed(rows as usize * N);
        weights.fill_with(|| SPREAD * (2.0 * random.f32() - 1.0));
        Self { weights, energy: vec![INERTIA; rows as usize] }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> &[f32; N] {
        &self.weights.as_chunks().0[row as usize]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, row: u32) {
        (0..N).step_by(LANES).for_each(|at| prefetch(self.row(row), at));
        prefetch(&self.energy, row as usize);
    }

    #[inline(always)]
    pub(super) fn add_to(&self, sum: &mut [f32; N], rows: &[u32], scale: f32) {
        rows.iter().for_each(|&row| add_scaled(sum, self.row(row), scale));
    }

    /// Moves each of `rows` along its gradient.
    #[inline(always)]
    pub(super) fn learn(&mut self, rows: &[u32], gradient: &[f32; N], rate: f32) {
        self.climb(rows, gradient, dot(gradient, gradient), 1.0, rate);
    }

    /// Moves each of `rows` along `scale` times `direction`, whose squared length is `energy`.
    #[inline(always)]
    pub(super) fn climb(
        &mut self,
        rows: &[u32],
        direction: &[f32; N],
        energy: f32,
        scale: f32,
        rate: f32,
    ) {
        let weights = self.weights.as_chunks_mut().0;
        for rows in rows.chunks(8) {
            // The roots are taken together, so that no row waits for its own.
            let mut steps = [1.0; 8];
            for (step, &row) in steps.iter_mut().zip(rows) {
                self.energy[row as usize] += scale * scale * energy;
                *step = self.energy[row as usize];
            }
            steps.iter_mut().for_each(|step| *step = rate * scale / step.sqrt());
            for (&step, &row) in steps.iter().zip(rows) {
                add_scaled(&mut weights[row as usize], direction, step);
            }
        }
    }
}

/// A trained layer, with a byte for each weight and a scale for each row.
pub(super) struct Layer<const N: usize> {
    rows: Shared<[i8; N]>,
    scales: Shared<f32>,
}

impl<const N: usize> Layer<N> {
    /// The trained `members` side by side, with each weight times `factor`.
    pub(super) fn of<const M: usize>(members: &[&Learner<M>], factor: f32) -> Self {
        let quantize = |row: usize| {
            let row: [f32; N] = std::array::from_fn(|at| members[at / M].row(row as u32)[at % M]);
            let largest = row.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
            let scale = largest / f32::from(i8::MAX);
            (row.map(|value| (value / scale + 0.5f32.copysign(value)) as i8), scale * factor)
        };
        let (rows, scales): (Vec<_>, Vec<_>) = (0..members[0].energy.len()).map(quantize).unzip();
        Self { rows: rows.into(), scales: scales.into() }
    }

    #[inline(always)]
    pub(super) fn add_to(&self, sum: &mut [f32; N], rows: &[u32], scale: f32) {
        for &row in rows {
            let scale = scale * self.scales[row as usize];
            sum.iter_mut()
                .zip(&self.rows[row as usize])
                .for_each(|(sum, &value)| *sum += scale * f32::from(value));
        }
    }

    #[inline(always)]
    pub(super) fn dot(&self, row: u32, vector: &[f32; N]) -> f32 {
        let mut weights = [0.0; N];
        weights
            .iter_mut()
            .zip(&self.rows[row as usize])
            .for_each(|(weight, &value)| *weight = value.into());
        self.scales[row as usize] * dot(&weights, vector)
    }

    pub(super) fn read(file: &ModelFile, name: &str, rows: u32) -> Result<Self, Error> {
        let layer =
            Self { rows: file.array(name)?, scales: file.array(&format!("{name}.scales"))? };
        match [layer.rows.len(), layer.scales.len()] == [rows as usize; 2] {
            true => Ok(layer),
            false => Err(file.damaged(format!("the layer `{name}` does not fit the vocabulary"))),
        }
    }

    pub(super) fn write(&self, file: &mut ModelWriter, name: &str) -> Result<(), Error> {
        file.array(name, &self.rows)?;
        file.array(&format!("{name}.scales"), &self.scales)
    }
}
