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

/// `metric` less one point for each percent of the translations that are unfit, such as too long.
pub fn penalized_by_percent(
    metric: impl Metric,
    is_unfit: impl Fn(&str) -> bool + Sync,
) -> impl Metric {
    Penalized::new(metric, move |text| 100.0 * f64::from(is_unfit(text)))
}

impl<M: Metric, C: Fn(&str) -> f64 + Sync> Metric for Penalized<M, C> {
    fn sentence_count(&self) -> usize {
        self.metric.sentence_count()
    }

    fn statistic_count(&self) -> usize {
        1 + self.metric.statistic_count()
    }

    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        let (inner, own) = statistics.split_at_mut(self.metric.statistic_count());
        self.metric.statistics(sentence, hypothesis, inner);
        own[0] = (self.cost)(hypothesis);
    }

    fn score(&self, sums: &[f64]) -> f64 {
        let (inner, own) = sums.split_at(self.metric.statistic_count());
        self.metric.score(inner) - own[0] / self.sentence_count().max(1) as f64
    }
}
