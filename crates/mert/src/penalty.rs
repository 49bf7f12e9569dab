//! A metric with a price on unwanted output.

use mynah_vocab::Metric;

/// A metric less the mean of a cost that each translation incurs.
///
/// This one loses a BLEU point for each percent of the output that is too long for a tweet:
///
/// ```
/// # use mynah_mert::Penalized;
/// # fn overlong(bleu: impl mynah_vocab::Metric) -> impl mynah_vocab::Metric {
/// Penalized::new(bleu, |text| if text.chars().count() > 140 { 100.0 } else { 0.0 })
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Penalized<M, C> {
    metric: M,
    cost: C,
}

impl<M: Metric, C: Fn(&str) -> f64 + Sync> Penalized<M, C> {
    /// `cost` gets a candidate's text, and answers in the units of `metric`.
    pub fn new(metric: M, cost: C) -> Self {
        Self { metric, cost }
    }
}

impl<M: Metric, C: Fn(&str) -> f64 + Sync> Metric for Penalized<M, C> {
    fn sentence_count(&self) -> usize {
        self.metric.sentence_count()
    }

    fn statistic_count(&self) -> usize {
        1 + self.metric.statistic_count()
    }

    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        statistics[0] = (self.cost)(hypothesis);
        self.metric.statistics(sentence, hypothesis, &mut statistics[1..]);
    }

    fn score(&self, sums: &[f64]) -> f64 {
        self.metric.score(&sums[1..]) - sums[0] / self.sentence_count().max(1) as f64
    }
}
