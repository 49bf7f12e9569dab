//! Confidence intervals and paired significance tests: the bootstrap (Koehn 2004), and
//! approximate randomisation (Riezler and Maxwell 2005).

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{Error, Interval, Score, Scorer, random::Random};

/// The samples that share one pass over the statistics.
const GROUP: usize = 8;
/// sacreBLEU counts no trial that ties with the observed gap. Where systems differ in fewer sentences
/// than this, ties are common, and leaving them out would make any difference significant.
const FEW_DIFFERENCES: usize = 20;

/// The settings of bootstrap resampling. With the same ones, sacreBLEU draws the same samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bootstrap {
    /// The number of resampled test sets, up to a million. The default is 1,000.
    pub samples: usize,
    /// The default is 12345.
    pub seed: u64,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { samples: 1000, seed: 12345, _non_exhaustive: () }
    }
}

/// The settings of approximate randomisation. With the same ones, sacreBLEU runs the same trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Randomization {
    /// The number of trials, up to a million. The default is 10,000.
    pub trials: usize,
    /// The default is 12345.
    pub seed: u64,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Randomization {
    fn default() -> Self {
        Self { trials: 10_000, seed: Bootstrap::default().seed, _non_exhaustive: () }
    }
}

impl Scorer {
    /// Each system's score with its confidence interval. The first system is the baseline, and
    /// each other one gets a p-value from paired bootstrap resampling against it.
    ///
    /// # Errors
    /// If a system has another number of lines than the references, or the samples are out of range.
    pub fn compare<S: AsRef<str> + Sync>(
        &self,
        systems: &[impl AsRef<[S]>],
        Bootstrap { samples, seed, .. }: Bootstrap,
    ) -> Result<Vec<Score>, Error> {
        let (statistics, mut scores) = self.score_each(systems, "bs", samples, seed)?;
        let mut random = Random::new(seed);
        let draw = |counts: &mut [[u32; GROUP]], sample: usize| {
            let sentences = counts.len() as u32;
            (0..sentences).for_each(|_| counts[random.below(sentences) as usize][sample] += 1);
        };
        let samples = resample(self, samples, &statistics, draw, |_, sums| self.value(sums))?;
        for (at, own) in samples.iter().enumerate() {
            let gap = scores[at].value - scores[0].value;
            scores[at].p_value = (at > 0).then(|| p_value(&samples[0], own, gap));
            scores[at].interval = Some(interval(own));
        }
        Ok(scores)
    }

    /// Each system's score. The first system is the baseline, and each other one gets a p-value from
    /// paired approximate randomisation: how often exchanging each sentence with the first one's, on
    /// the toss of a coin, widens the gap between their scores.
    ///
    /// # Errors
    /// If a system has another number of lines than the references, or the trials are out of range.
    pub fn randomization_test<S: AsRef<str> + Sync>(
        &self,
        systems: &[impl AsRef<[S]>],
        Randomization { trials, seed, .. }: Randomization,
    ) -> Result<Vec<Score>, Error> {
        let (systems, mut scores) = self.score_each(systems, "ar", trials, seed)?;
        let Some((baseline, others)) = systems.split_first() else { return Ok(scores) };
        let moved = |from: &[f64], sign: f64, by: &[f64]| -> Vec<f64> {
            from.iter().zip(by).map(|(from, by)| from + sign * by).collect()
        };
        let differences: Vec<_> = others.iter().map(|other| moved(baseline, -1.0, other)).collect();
        let sums = Vec::from_iter(systems.iter().map(|system| self.sum(system)));
        let gap = |other: usize, exchanged: &[f64]| {
            let (first, other) =
                (moved(&sums[0], -1.0, exchanged), moved(&sums[other + 1], 1.0, exchanged));
            (self.value(&first) - self.value(&other)).abs()
        };
        let bar = |(other, differences): (usize, &Vec<f64>)| {
            let sentences = differences.chunks(self.statistic_count());
            let differing = sentences.filter(|own| own.iter().any(|&difference| difference != 0.0));
            let slack = if differing.count() < FEW_DIFFERENCES { 1e-9 } else { 0.0 };
            gap(other, &vec![0.0; sums[0].len()]) - slack
        };
        let bars = Vec::from_iter(differences.iter().enumerate().map(bar));
        let is_as_wide = |other: usize, exchanged: &[f64]| gap(other, exchanged) > bars[other];
        let mut coins = Random::new(seed).coins();
        let draw = |counts: &mut [[u32; GROUP]], trial: usize| {
            counts.iter_mut().zip(&mut coins).for_each(|(counts, coin)| counts[trial] = coin);
        };
        let trials = resample(self, trials, &differences, draw, is_as_wide)?;
        for (score, trials) in scores[1..].iter_mut().zip(trials) {
            score.p_value = Some(share(trials.into_iter()));
        }
        Ok(scores)
    }

    /// Each system's statistics, and its score with the test in the signature.
    fn score_each<S: AsRef<str> + Sync>(
        &self,
        systems: &[impl AsRef<[S]>],
        test: &str,
        samples: usize,
        seed: u64,
    ) -> Result<(Vec<Vec<f64>>, Vec<Score>), Error> {
        let test = format!("{test}:{samples}|seed:{seed}|");
        let score = |statistics: Vec<_>| {
            let score = self.describe(&self.sum(&statistics), false, &test);
            (statistics, score)
        };
        systems.iter().map(|system| self.all_statistics(system.as_ref()).map(score)).collect()
    }
}

/// For each of `tables`, which have the statistics of all sentences end to end, what `judge` makes
/// of its number and its sums on each sample. `draw` sets how often a sample has each sentence.
fn resample<T: Copy + Send>(
    scorer: &Scorer,
    samples: usize,
    tables: &[Vec<f64>],
    mut draw: impl FnMut(&mut [[u32; GROUP]], usize) + Send,
    judge: impl Fn(usize, &[f64]) -> T + Sync,
) -> Result<Vec<Vec<T>>, Error> {
    Error::check_range("the number of samples", samples, 1..=1_000_000)?;
    let groups = (0..samples.div_ceil(GROUP)).map(|_| {
        let mut counts = vec![[0_u32; GROUP]; scorer.sentence_count()];
        (0..GROUP).for_each(|sample| draw(&mut counts, sample));
        counts
    });
    let judge_group = |table: usize, counts: &[[u32; GROUP]]| -> [T; GROUP] {
        let sums = group_sums(scorer.statistic_count(), &tables[table], counts);
        std::array::from_fn(|sample| {
            judge(table, &Vec::from_iter(sums.iter().map(|sums| sums[sample])))
        })
    };
    // The generator is sequential, so threads take turns at it and sum side by side.
    let mut groups: Vec<(usize, Vec<_>)> = (groups.enumerate().par_bridge())
        .map(|(index, counts)| {
            (index, (0..tables.len()).map(|table| judge_group(table, &counts)).collect())
        })
        .collect();
    groups.sort_unstable_by_key(|&(index, _)| index);
    let of_table =
        |table: usize| groups.iter().flat_map(|(_, all)| all[table]).take(samples).collect();
    Ok((0..tables.len()).map(of_table).collect())
}

fn group_sums(width: usize, statistics: &[f64], counts: &[[u32; GROUP]]) -> Vec<[f64; GROUP]> {
    let mut sums = vec![[0.0; GROUP]; width];
    for (statistics, counts) in statistics.chunks_exact(width).zip(counts) {
        let counts = counts.map(f64::from);
        for (sums, statistic) in sums.iter_mut().zip(statistics) {
            *sums = std::array::from_fn(|sample| sums[sample] + counts[sample] * statistic);
        }
    }
    sums
}

fn interval(scores: &[f64]) -> Interval {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let tail = sorted.len() / 40;
    Interval { mean: mean(scores), low: sorted[tail], high: sorted[sorted.len() - 1 - tail] }
}

/// How often chance alone gives a gap of `observed` between two systems' scores on the samples.
fn p_value(baseline: &[f64], system: &[f64], observed: f64) -> f64 {
    let gaps: Vec<_> = baseline.iter().zip(system).map(|(a, b)| (a - b).abs()).collect();
    let centre = mean(&gaps);
    // Counting ties gives identical systems a p-value of 1.
    share(gaps.iter().map(|gap| gap - centre >= observed.abs()))
}

/// The share of samples that are as extreme as the observation, which counts as one of them.
fn share(are_as_extreme: impl ExactSizeIterator<Item = bool>) -> f64 {
    let samples = are_as_extreme.len();
    (are_as_extreme.filter(|&is| is).count() + 1) as f64 / (samples + 1) as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
