//! Och's exact line search.
//!
//! Along a line through weight space, each candidate's model score is linear in the step. A
//! sentence's best candidate changes only at the corners of the upper envelope of those lines, so
//! one sweep over all sentences' corners gives the metric at every step.

use mynah_vocab::Metric;

use crate::{
    matrix::{self, Lanes},
    pool::List,
};

/// A narrower stretch may be an effect of rounding, and would not survive the next one.
const MIN_WIDTH: f32 = 1e-5;
/// How far a step goes into a wide stretch.
const MAX_DEPTH: f32 = 0.5;
/// Smaller relative gains are rounding in the running sums.
const MIN_GAIN: f64 = 1e-10;

/// The step at which a sentence's best row changes.
#[derive(Clone, Copy)]
struct Corner {
    step: f32,
    list: u32,
    from: u32,
    to: u32,
}

/// Line searches over some of the sentences.
pub(crate) struct LineSearch<'a> {
    metric: &'a dyn Metric,
    lists: Vec<&'a List>,
    /// What each sentence counts, so that the sums are those of a whole tuning set.
    share: f64,
    /// Each list's model scores at the current point.
    intercepts: Vec<Vec<Lanes>>,
    slopes: Vec<Lanes>,
    corners: Vec<Corner>,
    envelope: Envelope,
}

impl<'a> LineSearch<'a> {
    pub(crate) fn new(metric: &'a dyn Metric, lists: Vec<&'a List>) -> Self {
        Self {
            metric,
            share: metric.sentence_count() as f64 / lists.len() as f64,
            intercepts: vec![Vec::new(); lists.len()],
            lists,
            slopes: Vec::new(),
            corners: Vec::new(),
            envelope: Envelope::default(),
        }
    }

    /// Sets the point that lines go through.
    pub(crate) fn move_to(&mut self, weights: &[f32]) {
        let lists = self.lists.iter().zip(&mut self.intercepts);
        lists.for_each(|(list, intercepts)| list.values.multiply(weights, intercepts));
    }

    /// The best step within `reach` either way, and the score there. Of equally good steps it
    /// takes the nearest, and 0 if staying is one of them.
    pub(crate) fn best_step(&mut self, direction: &[f32], reach: f32) -> (f32, f64) {
        let mut sums = self.find_corners(direction, reach);
        let (mut best_step, mut best_score) = (0.0_f32, f64::NEG_INFINITY);
        let mut start = -reach;
        for corner in self.corners.iter().map(Some).chain([None]) {
            let end = corner.map_or(reach, |corner| corner.step);
            if end - start >= MIN_WIDTH {
                let (step, score) = (step_within(start, end), self.metric.score(&sums));
                let (gain, noise) = (score - best_score, MIN_GAIN * score.abs());
                if gain > noise || (gain >= -noise && step.abs() < best_step.abs()) {
                    (best_step, best_score) = (step, score);
                }
            }
            if let Some(corner) = corner {
                let list = self.lists[corner.list as usize];
                list.add_statistics(corner.from as usize, -self.share, &mut sums);
                list.add_statistics(corner.to as usize, self.share, &mut sums);
            }
            start = end;
        }
        (best_step, best_score)
    }

    /// Lists the corners in order, and returns the summed statistics before the first.
    fn find_corners(&mut self, direction: &[f32], reach: f32) -> Vec<f64> {
        let mut sums = vec![0.0; self.metric.statistic_count()];
        self.corners.clear();
        for ((list, intercepts), index) in self.lists.iter().zip(&self.intercepts).zip(0..) {
            list.values.multiply(direction, &mut self.slopes);
            let pieces = self.envelope.trace(intercepts, &self.slopes, reach);
            list.add_statistics(pieces[0].row, self.share, &mut sums);
            self.corners.extend(pieces.windows(2).map(|pair| Corner {
                step: pair[1].start,
                list: index,
                from: pair[0].row as u32,
                to: pair[1].row as u32,
            }));
        }
        self.corners.sort_by(|a, b| a.step.total_cmp(&b.step));
        sums
    }
}

/// A step that is safely inside a stretch of constant score.
fn step_within(start: f32, end: f32) -> f32 {
    let depth = ((end - start) / 2.0).min(MAX_DEPTH);
    let margin = MIN_WIDTH / 2.0;
    match (start > -margin, end < margin) {
        (true, _) => start + depth,
        (_, true) => end - depth,
        _ => 0.0,
    }
}

/// A row, and the step from which it is the best.
#[derive(Clone, Copy)]
struct Piece {
    row: usize,
    start: f32,
}

#[derive(Default)]
struct Envelope {
    rows: Vec<usize>,
    pieces: Vec<Piece>,
}

impl Envelope {
    /// The upper envelope from `-reach` to `reach`, left to right.
    fn trace(&mut self, intercepts: &[Lanes], slopes: &[Lanes], reach: f32) -> &[Piece] {
        let (a, b) = (intercepts.as_flattened(), slopes.as_flattened());
        let crossing = |left: usize, right: usize| (a[left] - a[right]) / (b[right] - b[left]);
        let first = matrix::highest(intercepts, slopes, -reach);
        let last = matrix::highest(intercepts, slopes, reach);
        self.pieces.clear();
        self.pieces.push(Piece { row: first, start: -reach });
        if b[last] <= b[first] {
            return &self.pieces;
        }

        // Only a line above the crossing of the outer two can come between them. Few are.
        let middle = crossing(first, last);
        let floor = (a[first] + middle * b[first]).max(a[last] + middle * b[last]);
        self.rows.clear();
        matrix::above(intercepts, slopes, middle, floor, &mut self.rows);
        self.rows.retain(|&row| b[first] < b[row] && b[row] < b[last]);
        self.rows.sort_by(|&x, &y| b[x].total_cmp(&b[y]).then(a[y].total_cmp(&a[x])));
        self.rows.dedup_by_key(|row| b[*row]);

        for &row in self.rows.iter().chain([&last]) {
            while let [_, .., top] = self.pieces[..]
                && crossing(top.row, row) <= top.start
            {
                self.pieces.pop();
            }
            let start = crossing(self.pieces[self.pieces.len() - 1].row, row);
            self.pieces.push(Piece { row, start: start.clamp(-reach, reach) });
        }
        &self.pieces
    }
}

#[cfg(test)]
mod tests {
    use mynah_vocab::Candidate;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::pool::Pool;

    /// A ratio of sums, so that no sentence can be optimised alone. Texts are `hits tries`.
    struct Precision(usize);

    impl Metric for Precision {
        fn sentence_count(&self) -> usize {
            self.0
        }
        fn statistic_count(&self) -> usize {
            2
        }
        fn statistics(&self, _: usize, hypothesis: &str, statistics: &mut [f64]) {
            let numbers = hypothesis.split(' ').map(|number| number.parse::<f64>().unwrap());
            statistics.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
        }
        fn score(&self, sums: &[f64]) -> f64 {
            sums[0] / sums[1]
        }
    }

    /// Small whole numbers make ties, parallel lines and shared corners common.
    fn numbers() -> impl Strategy<Value = Vec<f32>> {
        prop::collection::vec((-4..=4_i8).prop_map(f32::from), 3)
    }

    fn candidate() -> impl Strategy<Value = Candidate> {
        let candidate =
            |(hits, tries, values)| Candidate { text: format!("{hits} {tries}"), values };
        (0..9, 1..9, numbers()).prop_map(candidate)
    }

    fn score_at(lists: &[Vec<Candidate>], point: &[f32], direction: &[f32], step: f64) -> f64 {
        let dot =
            |a: &[f32], b: &[f32]| f64::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>());
        let height = |c: &Candidate| dot(&c.values, point) + step * dot(&c.values, direction);
        let (mut sums, mut statistics) = ([0.0; 2], [0.0; 2]);
        for list in lists {
            let best = list.iter().reduce(|a, b| if height(b) > height(a) { b } else { a });
            Precision(0).statistics(0, &best.unwrap().text, &mut statistics);
            sums = [sums[0] + statistics[0], sums[1] + statistics[1]];
        }
        Precision(0).score(&sums)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn finds_what_a_fine_grid_finds(
            lists in prop::collection::vec(prop::collection::vec(candidate(), 1..40), 1..6),
            point in numbers(),
            direction in numbers(),
        ) {
            let metric = Precision(lists.len());
            let mut pool = Pool::new(&metric, 3).unwrap();
            pool.merge(&lists).unwrap();
            let mut search = LineSearch::new(&metric, pool.lists.iter().collect());
            search.move_to(&point);
            let (step, score) = search.best_step(&direction, 2.0);

            // The offset keeps the grid off the corners, which are fractions.
            let grid = (-2000..2000).map(|at| (f64::from(at) + std::f64::consts::FRAC_1_PI) / 1000.0);
            let scores = grid.map(|step| score_at(&lists, &point, &direction, step));
            prop_assert_eq!(score, scores.fold(f64::MIN, f64::max));
            prop_assert_eq!(score, score_at(&lists, &point, &direction, step.into()));
        }
    }
}
