//! What tuning needs from a metric and from a decoder.

/// A corpus score that is computed from the sum of per-sentence statistics. It holds the
/// references. Higher is better.
pub trait Metric: Sync {
    /// The number of sentences that it has references for.
    fn sentence_count(&self) -> usize;

    /// The number of statistics of one sentence.
    fn statistic_count(&self) -> usize;

    /// Overwrites `statistics` with those of `hypothesis` as a translation of `sentence`.
    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]);

    /// The score for summed statistics.
    fn score(&self, sums: &[f64]) -> f64;
}

/// An entry of an n-best list, as tuning sees it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidate {
    /// The text that the metric scores.
    pub text: String,
    /// The unweighted feature values, one for each weight.
    pub values: Vec<f32>,
}
