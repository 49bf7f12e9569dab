//! Confidence intervals and paired significance tests by resampling sentences (Koehn 2004).

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{Error, Interval, random::Random};

/// The samples that share one pass over the statistics.
const GROUP: usize = 8;

/// The settings of bootstrap resampling. With the same ones, sacreBLEU draws the same samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bootstrap {
    /// The number of resampled test sets, up to a million. The default is 1,000.
    pub samples: usize,
    /// The default is 12345.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { samples: 1000, seed: 12345 }
    }
}

impl Bootstrap {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_range("the number of samples", self.samples, 1..=1_000_000)
    }

    /// Each system's score on each sample, given its sentences' statistics end to end.
    pub(crate) fn scores(&self, metric: &impl Metric, systems: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let sentences = metric.sentence_count();
        let mut random = Random::new(self.seed);
        // For each sentence, how often each sample of a group has it.
        let groups = (0..self.samples.div_ceil(GROUP)).map(|_| {
            let mut counts = vec![[0_u32; GROUP]; sentences];
            let mut draw =
                |sample: usize| counts[random.below(sentences as u32) as usize][sample] += 1;
            (0..GROUP).for_each(|sample| (0..sentences).for_each(|_| draw(sample)));
            counts
        });
        // The generator is sequential, so threads take turns at it and sum side by side.
        let mut groups: Vec<(usize, Vec<_>)> = (groups.enumerate().par_bridge())
            .map(|(index, counts)| {
                (
                    index,
                    systems.iter().map(|system| group_scores(metric, system, &counts)).collect(),
                )
            })
            .collect();
        groups.sort_unstable_by_key(|&(index, _)| index);
        let of_system = |system: usize| {
            groups.iter().flat_map(|(_, scores)| scores[system]).take(self.samples).collect()
        };
        (0..systems.len()).map(of_system).collect()
    }
}

fn group_scores(metric: &impl Metric, statistics: &[f64], counts: &[[u32; GROUP]]) -> [f64; GROUP] {
    let width = metric.statistic_count();
    let mut sums = vec![[0.0; GROUP]; width];
    for (statistics, counts) in statistics.chunks_exact(width).zip(counts) {
        let counts = counts.map(f64::from);
        for (sums, statistic) in sums.iter_mut().zip(statistics) {
            *sums = std::array::from_fn(|sample| sums[sample] + counts[sample] * statistic);
        }
    }
    std::array::from_fn(|sample| {
        metric.score(&sums.iter().map(|sums| sums[sample]).collect::<Vec<_>>())
    })
}

pub(crate) fn interval(scores: &[f64]) -> Interval {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let tail = sorted.len() / 40;
    Interval { mean: mean(scores), low: sorted[tail], high: sorted[sorted.len() - 1 - tail] }
}

/// How often chance alone gives a gap of `observed` between two systems' scores on the samples.
pub(crate) fn p_value(baseline: &[f64], system: &[f64], observed: f64) -> f64 {
    let gaps: Vec<_> = baseline.iter().zip(system).map(|(a, b)| (a - b).abs()).collect();
    let centre = mean(&gaps);
    // Counting ties gives identical systems a p-value of 1.
    let as_large = gaps.iter().filter(|&gap| gap - centre >= observed.abs()).count();
    (as_large + 1) as f64 / (gaps.len() + 1) as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
