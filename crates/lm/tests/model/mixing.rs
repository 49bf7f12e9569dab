//! Linear interpolation.

use std::collections::BTreeSet;

use mynah_lm::{MixError, Model, Options, Score};
use mynah_vocab::Corpus;

use crate::support::*;

fn mix(models: &[&Model], weights: &[f64]) -> Result<Model, MixError> {
    Model::mix(models, weights, &|_| {})
}

#[test]
fn a_mixture_has_every_ngram_with_its_weighted_sum() {
    for (seed, orders) in [[1, 1, 1], [3, 3, 3], [2, 5, 1], [8, 2, 4]].into_iter().enumerate() {
        let part = |at: usize| {
            let options = Options::of_order(orders[at]);
            train(&text(40, 10 + 15 * at as u32, (seed * 3 + at) as u64), &options)
        };
        let (parts, weights) = ([0, 1, 2].map(part), [5.0, 2.0, 3.0]);
        let mixture = mix(&parts.each_ref(), &weights).unwrap();
        let (listings, mixed) = (parts.each_ref().map(listing), listing(&mixture));

        let all: BTreeSet<_> = listings.iter().flat_map(|listing| listing.0.keys()).collect();
        assert!(mixed.0.keys().eq(all));
        for (ngram, [log10, _]) in &mixed.0 {
            let has_word = |at: &usize| listings[*at].0.contains_key(&ngram[ngram.len() - 1..]);
            let share = |at: usize| weights[at] / 10.0 * 10f64.powf(log10_of(&parts[at], ngram));
            let expected = (0..3).filter(has_word).map(share).sum::<f64>().log10();
            assert!((log10 - expected).abs() < 1e-4, "{ngram:?}: {log10}, {expected}");
        }
        assert_contexts_sum_to_one(&mixture);
        assert_scores_as(&mixture, &mixed, &text(50, 45, 99));
    }
}

#[test]
fn a_model_mixed_with_itself_stays_the_same() {
    let model = train(&text(100, 30, 1), &Options::of_order(4));
    listing(&mix(&[&model, &model], &[0.3, 0.7]).unwrap()).assert_close(&listing(&model));
}

#[test]
fn threads_change_no_byte() {
    let [a, b] = [1, 2].map(|seed| train(&text(3000, 500, seed), &Options::of_order(3)));
    let [one, three] = [1, 3].map(|n| on_threads(n, || mix(&[&a, &b], &[0.3, 0.7]).unwrap()));
    assert!(bytes_of(&one) == bytes_of(&three));
}

/// Mixing unigram models is exact, so the mixture itself can judge the weights.
#[test]
fn fitted_weights_beat_every_point_of_a_grid() {
    let [a, b] = [10, 60].map(|words| train(&text(200, words, 1), &Options::of_order(1)));
    let held_out = [text(70, 10, 2), text(30, 80, 3)].concat();
    let likelihood = |weights: &[f64]| {
        let mixture = mix(&[&a, &b], weights).unwrap();
        held_out.iter().map(|line| mixture.score_line(line)).sum::<Score>().log10
    };
    let fitted = Model::fit_mix(&[&a, &b], &Corpus::from_lines(&held_out)).unwrap();
    assert!((fitted[0] + fitted[1] - 1.0).abs() < 1e-9);
    for weight in (1..100).map(|percent| f64::from(percent) / 100.0) {
        assert!(likelihood(&fitted) >= likelihood(&[weight, 1.0 - weight]) - 1e-3, "{fitted:?}");
    }
}

#[test]
fn wrong_arguments_are_refused() {
    let model = train(&["a b"], &Options::default());
    assert_eq!(mix(&[], &[]).unwrap_err(), MixError::NoModels);
    for weights in [&[1.0][..], &[1.0, 0.0], &[2.0, -1.0], &[1.0, f64::NAN], &[f64::INFINITY, 1.0]]
    {
        assert!(matches!(mix(&[&model, &model], weights), Err(MixError::Weights { .. })));
    }
    assert_eq!(Model::fit_mix(&[&model], &Corpus::from_lines([""])), Err(MixError::NoText));
}
