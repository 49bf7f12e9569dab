//! The numbers that sacreBLEU 2.6.0 gives on generated lines.

use mynah_bleu::*;
use mynah_vocab::Metric;

const WORDS: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];
/// What tokenisers treat specially.
const PIECES: [&str; 18] = [
    "b", "B", "'s", " ", " ", ".", ",", "-", "7", "(", "&amp;", "茶", "の", "。", "？", "—",
    "\u{a0}", "𠀀",
];

/// Lines of up to `longest` pieces, from a generator that is as easy to write in Python.
fn lines(
    mut seed: u64,
    count: usize,
    pieces: &[&str],
    longest: usize,
    between: &str,
) -> Vec<String> {
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    let line = |_| {
        Vec::from_iter((0..below(longest + 1)).map(|_| pieces[below(pieces.len())])).join(between)
    };
    (0..count).map(line).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn ter_counts_the_same_edits() {
    // Short lines; lines past the beam; past the limit on shifts; and of very different lengths.
    for (count, words, longest, expected) in [
        (300, 4, [12, 12], 1727.0),
        (30, 12, [70, 70], 1123.0),
        (4, 2, [90, 90], 144.0),
        (30, 6, [3, 200], 2694.0),
        (30, 6, [200, 3], 3087.0),
    ] {
        let [system, reference] =
            [0, 1].map(|at| lines(at as u64 + 1, count, &WORDS[..words], longest[at], " "));
        let length = reference.iter().flat_map(|line| line.split_whitespace()).count() as f64;
        let score = Scorer::new(Ter::default(), &[reference]).unwrap().corpus_score(&system);
        assert_near(score.unwrap().value * length / 100.0, expected);
    }
}

#[test]
fn ter_tokenises_alike_under_every_setting() {
    let [system, references @ ..] = [1, 2, 3].map(|seed| lines(seed, 300, &PIECES, 14, ""));
    let scores = [
        114.2857, 114.2857, 107.7336, 108.0018, 115.4348, 115.4348, 111.4210, 111.5538, 114.2857,
        114.2857, 105.5708, 106.0523, 113.1129, 113.1129, 103.4602, 103.9216,
    ];
    for (bits, expected) in scores.into_iter().enumerate() {
        let [case_sensitive, normalized, no_punctuation, asian_support] =
            [1, 2, 4, 8].map(|bit| bits & bit != 0);
        let ter = Scorer::new(
            Ter { case_sensitive, normalized, no_punctuation, asian_support, ..Ter::default() },
            &references,
        );
        assert_near(ter.unwrap().corpus_score(&system).unwrap().value, expected);
    }
}

#[test]
fn zh_gives_the_same_counts() {
    let [system, reference] = [1, 2].map(|seed| lines(seed, 300, &PIECES, 14, ""));
    let bleu = Scorer::new(Bleu { tokenizer: Tokenizer::Zh, ..Bleu::default() }, &[reference]);
    let counts = bleu.unwrap().corpus_score(&system).unwrap().counts.unwrap();
    assert_eq!(counts.matches, [367, 88, 39, 3]);
    assert_eq!((counts.totals, counts.reference_length), (vec![1759, 1486, 1234, 1005], 1705));
}

#[test]
fn a_varying_number_of_references_and_both_tests_give_the_same_numbers() {
    let [a, b, first, second] = [1, 2, 3, 4].map(|seed| lines(seed, 200, &WORDS[..5], 14, " "));
    let of_sentence = |at: usize| [&first[at], &second[at]][..1 + (at % 3).min(1)].to_vec();
    for (measure, varying, randomization, bootstrap) in [
        (Measure::from(Bleu::default()), 11.10524, 0.61214, 0.20679),
        (Chrf::default().into(), 14.39803, 0.10469, 0.04496),
        (Ter::default().into(), 81.84615, 0.30517, 0.10490),
    ] {
        let scorer =
            Scorer::by_sentence(measure, &Vec::from_iter((0..200).map(of_sentence))).unwrap();
        let score = scorer.corpus_score(&a).unwrap();
        assert!(score.signature.starts_with("nrefs:var|"));
        assert_near(score.value, varying);
        assert_eq!(
            sentence_score(measure, &a[4], &of_sentence(4)).unwrap().value,
            scorer.sentence_scores(&a).unwrap()[4].value
        );

        let scorer = Scorer::new(measure, &[&first]).unwrap();
        let scores = scorer.randomization_test(&[&a, &b, &a], Randomization::default()).unwrap();
        assert_near(scores[1].p_value.unwrap(), randomization);
        assert_eq!((scores[0].p_value, scores[2].p_value), (None, Some(1.0)));
        assert_near(
            scorer.compare(&[&a, &b], Bootstrap::default()).unwrap()[1].p_value.unwrap(),
            bootstrap,
        );
    }
    let none: [&str; 0] = [];
    assert_eq!(sentence_score(Bleu::default(), "a", &none), Err(Error::NoReferences));
}

#[test]
fn ter_is_tuned_downwards_and_takes_linear_time() {
    let line = lines(1, 1000, &WORDS, 20, " ").join(" ");
    let ter = Scorer::new(Ter::default(), &[[&line]]).unwrap();
    let mut statistics = [0.0; 2];
    ter.statistics(0, &format!("x {line}"), &mut statistics);
    assert!(statistics[0] == 1.0 && statistics[1] > 9000.0 && ter.score(&statistics) < 0.0);
}
