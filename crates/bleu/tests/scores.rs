//! Scores against values worked out from the definitions, and against the peers' own.

use mynah_bleu::{Bleu, Bootstrap, Chrf, Error, Measure, Nist, Scorer, Smoothing};
use mynah_vocab::Metric;

fn score(measure: impl Into<Measure>, references: &[&str], hypothesis: &str) -> f64 {
    let references: Vec<_> = references.iter().map(|&reference| [reference]).collect();
    Scorer::new(measure, &references).unwrap().corpus_score(&[hypothesis]).unwrap().value
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn a_short_sentence_has_corpus_bleu_0_and_sentence_bleu_100() {
    let bleu = Scorer::new(Bleu::default(), &[["good night"]]).unwrap();
    let corpus = bleu.corpus_score(&["good night"]).unwrap();
    assert_eq!(corpus.value, 0.0);
    assert!(corpus.to_string().contains("= 0.00 100.0/100.0/0.0/0.0"), "{corpus}");
    assert_eq!(corpus.counts.unwrap().totals, [2, 1, 0, 0]);
    let sentence = &bleu.sentence_scores(&["good night"]).unwrap()[0];
    assert_eq!(sentence.value, 100.0);
    assert!(sentence.signature.contains("eff:yes"));
}

#[test]
fn each_smoothing_fills_the_orders_without_matches() {
    // Matches 3, 1, 0, 0 of 5, 4, 3, 2.
    for (smoothing, product) in [
        ("exp", 0.6 * 0.25 * (0.5 / 3.0) * (0.25 / 2.0)),
        ("floor", 0.6 * 0.25 * (0.1 / 3.0) * (0.1 / 2.0)),
        ("floor[0.5]", 0.6 * 0.25 * (0.5 / 3.0) * (0.5 / 2.0)),
        ("add-k", 0.6 * 0.4 * 0.25 / 3.0),
        ("none", 0.0_f64),
    ] {
        let bleu = Bleu { smoothing: smoothing.parse().unwrap(), ..Bleu::default() };
        assert_near(score(bleu, &["a b c d e"], "a b x d y"), 100.0 * product.powf(0.25));
        assert_eq!(score(bleu, &["a b c d e"], "v w x y z"), 0.0);
    }
}

#[test]
fn brevity_is_measured_against_the_nearest_reference() {
    let bleu = Bleu { order: 1, ..Bleu::default() };
    assert_near(score(bleu, &["a", "a b c d"], "a b c"), 100.0 * (1.0 - 4.0 / 3.0_f64).exp());
    assert_near(score(bleu, &["a b c d", "a b"], "a b c"), 100.0);
    assert_near(score(bleu, &["a a b", "a c c"], "a a a"), 200.0 / 3.0);
}

#[test]
fn chrf_weights_recall_and_takes_the_best_reference() {
    let chrf = Chrf { char_order: 2, ..Chrf::default() };
    // Precisions 1 and 1, recalls 1/2 and 1/3.
    let recall = 5.0 / 12.0;
    assert_near(score(chrf, &["xy", "ab cd"], "a b"), 500.0 * recall / (4.0 + recall));
    assert_near(score(Chrf { lowercase: true, word_order: 2, ..chrf }, &["Ä, b"], "ä , B"), 100.0);
}

#[test]
fn nist_adds_information_and_halves_at_two_thirds_of_the_length() {
    // `a` has log2(3/2) bits, `b` log2(3), and `b` after `a` one.
    let unigrams = (1.5_f64.log2() + 3_f64.log2()) / 2.0;
    assert_near(score(Nist::default(), &["a b a"], "a b"), (unigrams + 1.0) / 2.0);
    // As in mteval-v13a, `0` is no context, so the bigram is one of three words.
    assert_near(score(Nist::default(), &["0 b 0"], "0 b"), (unigrams + 3_f64.log2()) / 2.0);
}

#[test]
fn empty_lines_score_zero() {
    for measure in [Bleu::default().into(), Chrf::default().into(), Measure::Nist(Nist::default())]
    {
        for (reference, hypothesis) in [("", ""), ("a b", ""), ("", "a b")] {
            assert_eq!(score(measure, &[reference], hypothesis), 0.0, "{measure:?}");
        }
    }
}

#[test]
fn huge_lines_and_words_are_scored() {
    let (line, word) = ("la di da ".repeat(10_000), "ab".repeat(500_000));
    assert_eq!(score(Bleu::default(), &[&line], &line), 100.0);
    assert_eq!(score(Chrf { char_order: 2, ..Chrf::default() }, &[&word], &word), 100.0);
}

#[test]
fn bad_requests_are_refused() {
    let bleu = Scorer::new(Bleu::default(), &[["a", "b"]]).unwrap();
    let mismatch = Error::DifferentLengths { expected: 2, found: 1 };
    assert_eq!(bleu.corpus_score(&["a"]).unwrap_err(), mismatch);
    assert_eq!(Scorer::new(Bleu::default(), &[&["a", "b"][..], &["a"]]).unwrap_err(), mismatch);
    assert_eq!(Scorer::new(Bleu::default(), &[[""; 0]]).unwrap_err(), Error::NoReferences);
    let (order, smoothing) = (17, Smoothing::AddK(f64::NAN));
    for settings in [Bleu { order, ..Bleu::default() }, Bleu { smoothing, ..Bleu::default() }] {
        assert!(matches!(Scorer::new(settings, &[["a"]]), Err(Error::Setting(_))));
    }
    assert!(bleu.compare(&[["a", "b"]], Bootstrap { samples: 0, ..Bootstrap::default() }).is_err());
}

/// 300 lines of counting, with every `gap`-th word wrong.
fn lines(gap: usize) -> Vec<String> {
    let word = |at: usize| if at % gap == 1 { "x".into() } else { (at % 50).to_string() };
    let line = |at: usize| (at * at..at * at + 5 + at % 9).map(word).collect::<Vec<_>>().join(" ");
    (0..300).map(line).collect()
}

#[test]
fn statistics_add_up_to_the_corpus_score() {
    for measure in [Bleu::default().into(), Chrf::default().into(), Measure::Nist(Nist::default())]
    {
        let (scorer, system) = (Scorer::new(measure, &[lines(1), lines(5)]).unwrap(), lines(7));
        let mut sums = vec![0.0; scorer.statistic_count()];
        for (sentence, hypothesis) in system.iter().enumerate() {
            let mut statistics = vec![9.0; sums.len()];
            scorer.statistics(sentence, hypothesis, &mut statistics);
            sums.iter_mut().zip(statistics).for_each(|(sum, term)| *sum += term);
        }
        assert_eq!(scorer.score(&sums), scorer.corpus_score(&system).unwrap().value);
    }
}

#[test]
fn the_bootstrap_gives_sacrebleus_numbers_on_any_number_of_threads() {
    let bleu = Scorer::new(Bleu::default(), &[lines(1)]).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bleu.compare(&[lines(13), lines(14), lines(13)], Bootstrap::default()))
    });
    assert_eq!(one, three);
    let scores = one.unwrap();
    // From sacreBLEU 2.6.0 with --paired-bs.
    assert!(
        scores[1].to_string().contains("= 83.15 (μ = 83.13 ± 1.53) (p = 0.0030)"),
        "{}",
        scores[1]
    );
    assert_eq!((scores[0].p_value, scores[2].p_value), (None, Some(1.0)));
}
