//! Tuning keeps the old weights unless the set shows that new ones are better.

use fastrand::Rng;
use mynah_io::{TextOptions, TextReader};
use mynah_mert::{Comparison, Doubt, Error, NbestLists, Optimum, Options, tune_translator};
use mynah_vocab::{Metric, Request, Translation, Translator, WeightCountError};

const TRUTH: [f32; 6] = [0.3, -0.2, 0.1, 0.25, -0.15, 0.0];
const POOR: [f32; 6] = [0.2, 0.2, 0.2, 0.2, 0.1, 0.1];

/// A text is a sentence's number and a quality, which counts only against that sentence's reference.
struct Quality(Vec<usize>);

impl Metric for Quality {
    fn sentence_count(&self) -> usize {
        self.0.len()
    }
    fn statistic_count(&self) -> usize {
        1
    }
    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        let (own, quality) = hypothesis.split_once(' ').unwrap();
        let (reference, quality) = (self.0[sentence], quality.parse::<f64>().unwrap());
        let by_chance = Rng::with_seed(quality.to_bits() ^ reference as u64).f64();
        statistics[0] = if own.parse() == Ok(reference) { 10.0 + quality } else { by_chance };
    }
    fn score(&self, sums: &[f64]) -> f64 {
        sums[0] / self.0.len() as f64
    }
}

fn total(weights: &[f32], values: &[f32]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// Translates a number. Quality is the total under the true weights, plus noise.
struct Decoder(Vec<f32>);

impl Translator for Decoder {
    type Scratch = ();

    fn knows(&self, _: &str) -> bool {
        true
    }
    fn n_best(&self, request: &Request, n: usize, (): &mut ()) -> Vec<Translation> {
        let sentence = request.words.to_string();
        let mut random = Rng::with_seed(sentence.parse().unwrap());
        let mut translation = |_| {
            let values = Vec::from(TRUTH.map(|_| 4.0 * random.f32()));
            let words = format!("{sentence} {}", total(&TRUTH, &values) + 2.0 * random.f32());
            Translation {
                words: (*words).into(),
                score: total(&self.0, &values),
                values,
                ..Default::default()
            }
        };
        let mut list = Vec::from_iter((0..30).map(&mut translation));
        list.sort_by(|a, b| b.score.total_cmp(&a.score));
        list.truncate(n);
        list
    }
    fn weights(&self) -> &[f32] {
        &self.0
    }
    fn set_weights(&mut self, weights: &[f32]) -> Result<(), WeightCountError> {
        WeightCountError::check(weights, self.0.len()).map(|()| self.0 = weights.to_vec())
    }
}

fn list(weights: &[f32], sentence: usize) -> Vec<Translation> {
    Decoder(weights.to_vec()).n_best(&(*sentence.to_string()).into(), 15, &mut ())
}

fn score(weights: &[f32], sentences: std::ops::Range<usize>) -> f64 {
    let texts = Vec::from_iter(sentences.clone().map(|at| list(weights, at)[0].words.to_string()));
    Comparison::new(&Quality(sentences.collect()), &texts, &texts).unwrap().old
}

/// The decoder's weights after tuning, and the doubt.
fn tuned(initial: &[f32], sources: &[usize], references: &[usize]) -> (Vec<f32>, Option<Doubt>) {
    let requests = Vec::from_iter(sources.iter().map(|at| Request::from(&*at.to_string())));
    let (mut decoder, metric) = (Decoder(initial.to_vec()), Quality(references.to_vec()));
    let text = |_, translation: &Translation| translation.words.to_string();
    let options = Options { restarts: 4, ..Options::default() };
    let result = tune_translator(&mut decoder, &requests, text, &metric, &options, &|_| {});
    (decoder.0, result.unwrap().doubt)
}

#[test]
fn a_sound_set_improves_poor_weights() {
    let set = Vec::from_iter(0..100);
    let (weights, doubt) = tuned(&POOR, &set, &set);
    assert!(doubt.is_none() && score(&weights, 1000..1500) > score(&POOR, 1000..1500) + 0.3);
}

#[test]
fn a_few_sentences_change_nothing_however_often_they_stand() {
    for repeats in [1, 100] {
        let set = [0, 1, 2, 3, 4].repeat(repeats);
        assert_eq!(tuned(&POOR, &set, &set), (POOR.into(), Some(Doubt::TooFew(5))));
    }
}

#[test]
fn references_that_slip_at_the_start_or_half_way_change_nothing() {
    for slip in [0, 100] {
        let references = Vec::from_iter((0..200).map(|at| at + 1000 * usize::from(at >= slip)));
        let (weights, doubt) = tuned(&POOR, &Vec::from_iter(0..200), &references);
        let Some(Doubt::Unrelated { share }) = doubt else { panic!("{doubt:?}") };
        assert!(weights == POOR && (share - (200 - slip) as f64 / 200.0).abs() < 0.2, "{share}");
    }
}

#[test]
fn the_best_weights_are_seldom_given_up_for_a_small_sets_chance_gain() {
    let doubts = (0..20).map(|run| {
        let set = Vec::from_iter(60 * run..60 * (run + 1));
        tuned(&TRUTH, &set, &set).1
    });
    assert!(doubts.filter(|doubt| doubt.is_some()).count() >= 18);
}

/// An n-best file. `last` makes what follows the features from a translation.
fn file(weights: &[f32], sentences: usize, last: impl Fn(&Translation) -> String) -> String {
    let line = |at, entry: &Translation| {
        let values = entry.values.iter().map(|value| format!(" {value:.4}")).collect::<String>();
        format!("{at} ||| {} ||| f={values}{}\n", entry.words, last(entry))
    };
    let lines = |at| list(weights, at).iter().map(|entry| line(at, entry)).collect::<String>();
    (0..sentences).map(lines).collect()
}

fn with_total(entry: &Translation) -> String {
    format!(" ||| {:.4}", entry.score)
}

fn step(files: &[String], sentences: usize) -> Result<Optimum, Error> {
    let open = |file| TextReader::new("list", String::as_bytes(file), TextOptions::default());
    let lists = NbestLists::read(files.iter().map(open).map(Result::unwrap), sentences).unwrap();
    lists.tune(&Quality((0..sentences).collect()), &Options { restarts: 4, ..Options::default() })
}

#[test]
fn totals_reveal_the_weights_despite_a_term_that_is_not_listed() {
    let hidden = |entry: &Translation| {
        format!(" ||| {}", entry.score - if entry.values[5] < 0.1 { 100.0 } else { 0.0 })
    };
    for file in [file(&POOR, 10, with_total), file(&POOR, 10, hidden)] {
        let Optimum { weights, doubt, .. } = step(&[file], 10).unwrap();
        assert_eq!(doubt, Some(Doubt::TooFew(10)));
        assert!(
            weights.iter().zip(POOR).all(|(found, true_)| (found - true_).abs() < 0.005),
            "{weights:?}"
        );
    }
}

#[test]
fn lists_never_end_below_the_best_ranking_that_they_came_in() {
    let given = score(&TRUTH, 0..100);
    let [good, poor] = [TRUTH, POOR].map(|weights| file(&weights, 100, with_total));
    for files in [
        vec![good.clone()],
        vec![file(&TRUTH, 100, |_| String::new())],
        vec![good.clone(), poor.clone()],
        vec![poor.clone() + &good],
    ] {
        let optimum = step(&files, 100).unwrap();
        assert!(
            (optimum.initial_score - given).abs() < 1e-9 && optimum.score >= given,
            "{optimum:?}"
        );
        assert!((score(&optimum.weights, 0..100) - optimum.score).abs() < 0.005, "{optimum:?}");
        assert!(score(&optimum.weights, 1000..1500) > score(&TRUTH, 1000..1500) - 0.05);
    }
    assert!(step(&[poor], 100).unwrap().score > score(&POOR, 0..100) + 0.1);
}

#[test]
fn a_ranking_that_no_weights_reach_is_an_error() {
    let by_quality = |entry: &Translation| format!(" ||| {}", entry.words.iter().nth(1).unwrap());
    assert_eq!(step(&[file(&TRUTH, 100, by_quality)], 100), Err(Error::BelowRanking));
}
