//! Tuning for two metrics at once.

use mynah_vocab::Metric;

/// The mean of two metrics of the same sentences. BLEU alone is content with the shortest output that
/// escapes its brevity penalty; beside chrF, which counts recall, it is not.
#[derive(Clone, Copy)]
pub struct Mean<'a>(pub &'a dyn Metric, pub &'a dyn Metric);

impl std::fmt::Debug for Mean<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mean").finish_non_exhaustive()
    }
}

impl Metric for Mean<'_> {
    fn sentence_count(&self) -> usize {
        self.0.sentence_count().min(self.1.sentence_count())
    }

    fn statistic_count(&self) -> usize {
        self.0.statistic_count() + self.1.statistic_count()
    }

    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        let (first, second) = statistics.split_at_mut(self.0.statistic_count());
        self.0.statistics(sentence, hypothesis, first);
        self.1.statistics(sentence, hypothesis, second);
    }

    fn score(&self, sums: &[f64]) -> f64 {
        let (first, second) = sums.split_at(self.0.statistic_count());
        self.0.score(first).midpoint(self.1.score(second))
    }
}
