//! Tuning a simulated decoder whose best weights are known.

use fastrand::Rng;
use mynah_mert::{Error, Options, Penalized, Stop, Strategy, Tuned, optimize, tune};
use mynah_vocab::{Candidate, Metric};

/// The features differ in scale, and the last never varies.
const SCALES: [f32; 5] = [1.0, 30.0, 0.2, 1.0, 0.0];
const TRUTH: [f32; 5] = [0.6, -0.02, 2.0, 0.0, 0.0];
const INITIAL: [f32; 5] = [0.2, 0.2, 0.2, 0.2, 0.3];

/// The mean quality, which each text spells out.
struct Quality(usize);

impl Metric for Quality {
    fn sentence_count(&self) -> usize {
        self.0
    }
    fn statistic_count(&self) -> usize {
        1
    }
    fn statistics(&self, _: usize, hypothesis: &str, statistics: &mut [f64]) {
        statistics[0] = hypothesis.parse().unwrap_or(0.0);
    }
    fn score(&self, sums: &[f64]) -> f64 {
        sums[0] / self.0 as f64
    }
}

fn model_score(weights: &[f32], values: &[f32]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// Every translation that the decoder knows. Quality is the true model score, plus noise.
struct Decoder(Vec<Vec<Candidate>>);

impl Decoder {
    fn new(sentences: usize, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut candidate = || {
            let values = SCALES.map(|scale| scale * (random.f32() - 0.5) - 3.0).to_vec();
            let quality = 100.0 * model_score(&TRUTH, &values) + 30.0 * random.f32() + 800.0;
            Candidate { text: quality.round().to_string(), values }
        };
        Self((0..sentences).map(|_| (0..60).map(|_| candidate()).collect()).collect())
    }

    fn decode(&self, weights: &[f32]) -> Vec<Vec<Candidate>> {
        let mut lists = self.0.clone();
        for list in &mut lists {
            let score = |candidate: &Candidate| model_score(weights, &candidate.values);
            list.sort_by(|a, b| score(b).total_cmp(&score(a)));
            list.truncate(15);
        }
        lists
    }

    fn score(&self, weights: &[f32]) -> f64 {
        let quality = |list: &Vec<Candidate>| list[0].text.parse::<f64>().unwrap();
        self.decode(weights).iter().map(quality).sum::<f64>() / self.0.len() as f64
    }

    fn tune(&self, initial: &[f32], options: &Options) -> Tuned {
        tune(initial, &Quality(self.0.len()), options, |w| self.decode(w), &|_| {}).unwrap()
    }
}

fn options(strategy: Strategy, seed: u64) -> Options {
    Options { strategy, seed, restarts: 4, random_directions: 2, ..Options::default() }
}

#[test]
fn tuned_weights_do_nearly_as_well_as_the_true_ones_on_other_text() {
    let (dev, test) = (Decoder::new(200, 1), Decoder::new(500, 2));
    assert!(test.score(&INITIAL) < test.score(&TRUTH) - 50.0);
    for strategy in [Strategy::Stable, Strategy::Classic] {
        let tuned = dev.tune(&INITIAL, &options(strategy, 1));
        assert!(test.score(&tuned.weights) > test.score(&TRUTH) - 1.5, "{tuned:?}");
        assert_ne!(tuned.stop, Stop::IterationLimit);
    }
}

#[test]
fn a_constant_feature_keeps_its_weight_and_the_weights_give_the_score() {
    let dev = Decoder::new(40, 1);
    for seed in 0..20 {
        for strategy in [Strategy::Stable, Strategy::Classic] {
            let tuned = dev.tune(&INITIAL, &options(strategy, seed));
            assert_eq!(tuned.weights[4], INITIAL[4]);
            let size: f32 = tuned.weights[..4].iter().map(|weight| weight.abs()).sum();
            assert!((size - 0.8).abs() < 1e-5, "{tuned:?}");
            assert_eq!(tuned.score, dev.score(&tuned.weights));
            assert!(tuned.history.iter().all(|iteration| iteration.score <= tuned.score));
        }
    }
}

#[test]
fn a_feature_that_varies_by_rounding_or_rarely_does_not_swamp_the_rest() {
    let mut dev = Decoder::new(100, 1);
    dev.0.iter_mut().flatten().step_by(3).for_each(|c| c.values[4] = c.values[4].next_up());
    assert_eq!(dev.tune(&INITIAL, &Options::default()).weights[4], INITIAL[4]);
    dev.0[0].iter_mut().step_by(2).for_each(|candidate| candidate.values[4] += 1.0);
    let weights = dev.tune(&INITIAL, &Options::default()).weights;
    assert!(weights[4].abs() < weights[2].abs(), "{weights:?}");
}

#[test]
fn the_seed_alone_decides_the_weights() {
    let dev = Decoder::new(60, 1);
    for strategy in [Strategy::Stable, Strategy::Classic] {
        let [one, three, other] = [(1, 7), (3, 7), (3, 8)].map(|(threads, seed)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| dev.tune(&INITIAL, &options(strategy, seed)))
        });
        assert_eq!(one, three);
        assert_ne!(one.weights, other.weights);
    }
}

#[test]
fn weights_that_decode_worse_than_promised_are_not_kept() {
    let dev = Decoder::new(50, 1);
    let decode = |weights: &[f32]| {
        let mut lists = dev.decode(weights);
        if weights != INITIAL {
            lists.iter_mut().for_each(|list| list[0].text = "-1000".into());
        }
        lists
    };
    let tuned = tune(&INITIAL, &Quality(50), &Options::default(), decode, &|_| {}).unwrap();
    assert!(tuned.history.len() > 1);
    assert_eq!((&tuned.weights[..], tuned.score), (&INITIAL[..], dev.score(&INITIAL)));
}

#[test]
fn tuning_stops_when_nothing_new_comes_or_at_the_limit() {
    let dev = Decoder::new(50, 1);
    let lists = dev.decode(&INITIAL);
    let tuned = tune(&INITIAL, &Quality(50), &Options::default(), |_| lists.clone(), &|_| {});
    let Tuned { history, stop, .. } = tuned.unwrap();
    assert_eq!((history.len(), history[2].candidates, stop), (3, 50 * 15, Stop::NothingNew));
    let tuned = dev.tune(&INITIAL, &Options { max_iterations: 2, ..Options::default() });
    assert_eq!((tuned.history.len(), tuned.stop), (2, Stop::IterationLimit));
}

#[test]
fn fixed_lists_are_optimised_from_no_weights_and_with_gaps() {
    let mut dev = Decoder::new(100, 1);
    let best = dev.score(&TRUTH) * 100.0 / 101.0;
    dev.0.push(Vec::new());
    for strategy in [Strategy::Stable, Strategy::Classic] {
        let optimum = optimize(&[0.0; 5], &Quality(101), &options(strategy, 1), &dev.0).unwrap();
        assert!(optimum.score > best - 0.5 && optimum.initial_score < best - 30.0, "{optimum:?}");
        let again = optimize(&optimum.weights, &Quality(101), &options(strategy, 2), &dev.0);
        assert!(again.unwrap().score >= optimum.score);
    }
}

#[test]
fn a_penalty_steers_away_from_overlong_output() {
    let candidate = |text: &str, length| Candidate { text: text.into(), values: vec![length] };
    let lists = [vec![candidate("100", 3.0), candidate("99", 2.0)]];
    let penalized = Penalized::new(Quality(1), |text| if text.len() > 2 { 5.0 } else { 0.0 });
    let optimum = optimize(&[1.0], &penalized, &Options::default(), &lists).unwrap();
    assert_eq!((optimum.initial_score, optimum.score, optimum.weights), (95.0, 99.0, vec![-1.0]));
}

#[test]
fn bad_lists_are_refused() {
    let error = |sentences, initial: &[f32], values: &[f32]| {
        let lists = [vec![Candidate { text: "1".into(), values: values.to_vec() }]];
        optimize(initial, &Quality(sentences), &Options::default(), &lists).unwrap_err()
    };
    assert_eq!(error(0, &[1.0], &[1.0]), Error::NoSentences);
    assert_eq!(error(2, &[1.0], &[1.0]), Error::ListCount { lists: 1, references: 2 });
    assert_eq!(error(1, &[1.0], &[]), Error::ValueCount { sentence: 0, values: 0, weights: 1 });
    assert_eq!(error(1, &[1.0], &[f32::NAN]), Error::Value { sentence: 0, feature: 0 });
    assert_eq!(error(1, &[f32::INFINITY], &[1.0]), Error::Weight(0));
}

#[test]
fn extreme_values_give_finite_weights() {
    let mut random = Rng::with_seed(1);
    for seed in 0..300 {
        let (sentences, features) = (random.usize(1..4), random.usize(0..4));
        let numbers = |random: &mut Rng| -> Vec<f32> {
            let extremes = [0.0, 1.0, -1.0, 1e-40, 1e-5, 1e30, -1e30];
            (0..features).filter_map(|_| random.choice(extremes)).collect()
        };
        let mut lists = vec![Vec::new(); sentences];
        for _ in 0..random.usize(0..12) {
            let text = random.choice(["0", "1", "-7", "1e300", "NaN"]).unwrap().into();
            let candidate = Candidate { text, values: numbers(&mut random) };
            lists[random.usize(..sentences)].push(candidate);
        }
        let options = options(random.choice([Strategy::Stable, Strategy::Classic]).unwrap(), seed);
        let optimum = optimize(&numbers(&mut random), &Quality(sentences), &options, &lists);
        assert!(optimum.unwrap().weights.iter().all(|weight| weight.is_finite()));
    }
}

#[test]
fn a_guess_is_tried_second_and_the_initial_weights_stay_the_baseline() {
    let decoder = Decoder::new(100, 1);
    let options = Options { guess: Some(TRUTH.into()), max_iterations: 2, ..Options::default() };
    let decode = |weights: &[f32]| decoder.decode(weights);
    let tuned = tune(&INITIAL, &Quality(100), &options, decode, &|_| {}).unwrap();
    assert_eq!(tuned.history[0].weights, INITIAL);
    assert!((tuned.history[1].score - decoder.score(&TRUTH)).abs() < 1e-6);
}
