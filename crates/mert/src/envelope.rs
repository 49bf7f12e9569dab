//! The upper envelopes that [Och's search](crate::och) sweeps.

use mynah_vocab::Metric;

use crate::{
    matrix::{self, Lanes},
    pool::List,
};

/// The step at which a sentence's best row changes.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub(crate) step: f32,
    list: u32,
    from: u32,
    to: u32,
}

/// The envelopes of some of the sentences.
pub(crate) struct Envelopes<'a> {
    metric: &'a dyn Metric,
    lists: Vec<&'a List>,
    /// What each sentence counts, so that the sums are those of a whole tuning set.
    share: f64,
    /// Each list's model scores at the current point.
    intercepts: Vec<Vec<Lanes>>,
    slopes: Vec<Lanes>,
    pub(crate) thresholds: Vec<Threshold>,
    envelope: Envelope,
}

impl<'a> Envelopes<'a> {
    pub(crate) fn new(metric: &'a dyn Metric, lists: Vec<&'a List>) -> Self {
        Self {
            metric,
            share: metric.sentence_count() as f64 / lists.len() as f64,
            intercepts: vec![Vec::new(); lists.len()],
            lists,
            slopes: Vec::new(),
            thresholds: Vec::new(),
            envelope: Envelope::default(),
        }
    }

    /// Sets the point that lines go through.
    pub(crate) fn move_to(&mut self, weights: &[f32]) {
        let lists = self.lists.iter().zip(&mut self.intercepts);
        lists.for_each(|(list, intercepts)| list.values.multiply(weights, intercepts));
    }

    /// Turns the summed statistics before a threshold point into those after it.
    pub(crate) fn cross(&self, threshold: &Threshold, sums: &mut [f64]) {
        let list = self.lists[threshold.list as usize];
        list.add_statistics(threshold.from as usize, -self.share, sums);
        list.add_statistics(threshold.to as usize, self.share, sums);
    }

    /// Lists the threshold points in order, and returns the summed statistics before the first.
    pub(crate) fn trace(&mut self, direction: &[f32], reach: f32) -> Vec<f64> {
        let mut sums = vec![0.0; self.metric.statistic_count()];
        self.thresholds.clear();
        for ((list, intercepts), index) in self.lists.iter().zip(&self.intercepts).zip(0..) {
            list.values.multiply(direction, &mut self.slopes);
            let pieces = self.envelope.trace(intercepts, &self.slopes, reach);
            list.add_statistics(pieces[0].row, self.share, &mut sums);
            self.thresholds.extend(pieces.windows(2).map(|pair| Threshold {
                step: pair[1].start,
                list: index,
                from: pair[0].row as u32,
                to: pair[1].row as u32,
            }));
        }
        self.thresholds.sort_by(|a, b| a.step.total_cmp(&b.step));
        sums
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
    use crate::{och::line_search, pool::Pool};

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

    /// Small whole numbers make ties, parallel lines and shared thresholds common.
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
            let mut search = Envelopes::new(&metric, pool.lists.iter().collect());
            search.move_to(&point);
            let (step, score) = line_search(&|sums| metric.score(sums), &mut search, &direction, 2.0);

            // The offset keeps the grid off the thresholds, which are fractions.
            let grid = (-2000..2000).map(|at| (f64::from(at) + std::f64::consts::FRAC_1_PI) / 1000.0);
            let scores = grid.map(|step| score_at(&lists, &point, &direction, step));
            prop_assert_eq!(score, scores.fold(f64::MIN, f64::max));
            prop_assert_eq!(score, score_at(&lists, &point, &direction, step.into()));
        }
    }
}
