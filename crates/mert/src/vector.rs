//! Arithmetic on short vectors: weights, gradients and summed statistics.

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

pub(crate) fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|value| value * factor).collect()
}

/// `start + factor * direction`
pub(crate) fn moved(start: &[f64], factor: f64, direction: &[f64]) -> Vec<f64> {
    start.iter().zip(direction).map(|(start, direction)| start + factor * direction).collect()
}

/// The vector of length 1 that points the same way. Zero stays zero.
pub(crate) fn unit(vector: &[f64]) -> Vec<f64> {
    let length = length(vector);
    scaled(vector, if length > 0.0 { 1.0 / length } else { 0.0 })
}

/// Adds vectors of this width in order, so that the sum does not depend on threads.
pub(crate) fn sum(width: usize, terms: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Vec<f64> {
    let mut sum = vec![0.0; width];
    terms.into_iter().for_each(|term| add_scaled(&mut sum, 1.0, term.as_ref()));
    sum
}
