//! Tuning on another decoder's lists, from the weights that ranked them.

use mynah_vocab::{Candidate, Metric};

use crate::{
    Error, NbestLists, Optimum, Options, Strategy,
    evidence::Scored,
    nbest::Entry,
    optimize,
    tune::winners,
    tuner::Tuner,
    vector::{add_scaled, dot},
};

/// The candidates of each list whose totals are fitted.
const FITTED: usize = 30;
const ROUNDS: usize = 10;
/// Totals are written with few digits.
const ROUNDING: f64 = 0.02;
/// Weights that explain this share of a run are taken for those that made it.
const EXPLAINED: f64 = 0.9;

/// One pass of the decoder: for each sentence its candidates and their totals, best first.
type Run<'a> = Vec<Vec<(&'a Candidate, Option<f32>)>>;

impl NbestLists {
    /// One step of tuning, which never ends below the ranking that the lists came in. Of several
    /// runs of the decoder, that is the ranking of the best.
    ///
    /// The step starts from the weights that made that run, which its totals or its order reveal,
    /// and it returns those if there is [doubt](Optimum::doubt) that new ones are better. The weights
    /// have an absolute sum of 1.
    ///
    /// # Errors
    /// If `metric` has another number of sentences, or if the lists were ranked by something that is
    /// not among their features, and no weights do as well.
    pub fn tune(&self, metric: &dyn Metric, options: &Options) -> Result<Optimum, Error> {
        let (lists, width) = (self.lists(), self.value_count());
        if lists.len() != metric.sentence_count() {
            return Err(Error::ListCount {
                lists: lists.len(),
                references: metric.sentence_count(),
            });
        }
        let runs = self.runs.iter().map(|entries| self.run(entries));
        let runs = runs.map(|run| (Scored::new(metric, &firsts(&run)).score(), run));
        let (initial_score, run) =
            runs.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or(Error::NoSentences)?;
        let old = fit_totals(&run, width).or_else(|| fit_order(&run, width, options));

        let start = old.clone().unwrap_or_else(|| vec![0.0; width]);
        let mut tuner = Tuner::new(&start, metric, options)?;
        tuner.add(lists)?;
        let (new, _) = tuner.step(&start, tuner.standard_error(&start), true);
        let score_of = |weights: &[f32]| Scored::new(metric, &winners(lists, weights)).score();
        let doubt = tuner.doubt(&start, &firsts(&run), score_of(&new) - initial_score);
        let (start, doubt) = match old {
            Some(old) if doubt.is_some() => (old, doubt),
            _ => (new, None),
        };
        // Weights that were only inferred may miss a close call or two. They then move as little as
        // will do towards the nearest peak.
        let mut choices = vec![start.clone()];
        if score_of(&start) < initial_score {
            let climb = Options { strategy: Strategy::Classic, restarts: 0, ..options.clone() };
            let peak = optimize(&start, metric, &climb, lists)?.weights;
            let towards = |share: f32| {
                start.iter().zip(&peak).map(|(from, to)| from + share * (to - from)).collect()
            };
            choices.extend((0..8).rev().map(|halvings| towards(0.5_f32.powi(halvings))));
        }
        let mut scored = choices.into_iter().map(|weights| (score_of(&weights), weights));
        let (score, weights) =
            scored.find(|(score, _)| *score >= initial_score).ok_or(Error::BelowRanking)?;
        Ok(Optimum { weights, score, initial_score, doubt })
    }

    fn run(&self, entries: &[Entry]) -> Run<'_> {
        let mut run: Run<'_> = vec![Vec::new(); self.lists().len()];
        for &Entry { sentence, index, total } in entries {
            run[sentence].push((&self.lists()[sentence][index], total));
        }
        for list in run.iter_mut().filter(|list| list.iter().all(|(_, total)| total.is_some())) {
            list.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("totals are finite"));
        }
        run
    }
}

fn firsts<'a>(run: &Run<'a>) -> Vec<&'a str> {
    run.iter().map(|list| list.first().map_or("", |(candidate, _)| &candidate.text)).collect()
}

/// The weights of which the totals are the weighted sums, if there are any. It fits differences
/// within a list, and reweights the least squares, because a total may have terms that are not
/// listed, such as a penalty for unknown words.
fn fit_totals(run: &Run<'_>, width: usize) -> Option<Vec<f32>> {
    // Each row is the difference of the values, and then that of the totals.
    let mut rows = Vec::<Vec<f64>>::new();
    for pair in run.iter().flat_map(|list| list.windows(2).take(FITTED)) {
        let values = pair[0].0.values.iter().zip(&pair[1].0.values);
        rows.push(
            values.chain([(&pair[0].1?, &pair[1].1?)]).map(|(a, b)| f64::from(a - b)).collect(),
        );
    }
    let mut weights = vec![0.0; width];
    let residual = |row: &[f64], weights: &[f64]| row[width] - dot(row, weights);
    for _ in 0..ROUNDS {
        let mut equations = vec![vec![0.0; width + 1]; width];
        for row in &rows {
            let trust = 1.0 / residual(row, &weights).abs().max(ROUNDING);
            for (equation, &value) in
                equations.iter_mut().zip(row).filter(|(_, value)| **value != 0.0)
            {
                add_scaled(equation, trust * value, row);
            }
        }
        weights = solve(equations);
    }
    let explained = rows.iter().filter(|row| residual(row, &weights).abs() <= ROUNDING).count();
    let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
    (size.is_normal() && explained as f64 >= EXPLAINED * rows.len() as f64)
        .then(|| weights.iter().map(|weight| (weight / size) as f32).collect())
}

/// Solves normal equations, each with its right side last, by Gauss-Jordan elimination. An unknown
/// that the earlier ones make redundant is 0.
fn solve(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    let (width, sizes): (_, Vec<_>) =
        (equations.len(), equations.iter().zip(0..).map(|(equation, at)| equation[at]).collect());
    for at in 0..width {
        let pivot = std::mem::take(&mut equations[at]);
        let scale = if pivot[at] > 1e-9 * sizes[at] { 1.0 / pivot[at] } else { 0.0 };
        let pivot = crate::vector::scaled(&pivot, scale);
        for equation in equations.iter_mut().filter(|equation| !equation.is_empty()) {
            let factor = -equation[at];
            add_scaled(equation, factor, &pivot);
        }
        equations[at] = pivot;
    }
    equations.iter().map(|equation| equation[width]).collect()
}

/// The share of sentences whose winner has a text, which only a list's first candidate is given.
struct Agreement(usize);

impl Metric for Agreement {
    fn sentence_count(&self) -> usize {
        self.0
    }

    fn statistic_count(&self) -> usize {
        1
    }

    fn statistics(&self, _: usize, hypothesis: &str, statistics: &mut [f64]) {
        statistics[0] = f64::from(!hypothesis.is_empty());
    }

    fn score(&self, sums: &[f64]) -> f64 {
        sums[0] / self.0 as f64
    }
}

/// Weights that put nearly every list's first candidate first, if there are any.
fn fit_order(run: &Run<'_>, width: usize, options: &Options) -> Option<Vec<f32>> {
    let marked = |(rank, (candidate, _)): (usize, &(&Candidate, _))| Candidate {
        text: if rank == 0 { "first".into() } else { String::new() },
        values: candidate.values.clone(),
    };
    let lists: Vec<_> =
        run.iter().map(|list| list.iter().enumerate().map(marked).collect()).collect();
    let best = optimize(&vec![0.0; width], &Agreement(run.len()), options, &lists).ok()?;
    (best.score >= EXPLAINED && best.weights.iter().any(|&weight| weight != 0.0))
        .then_some(best.weights)
}
