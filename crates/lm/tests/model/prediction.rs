//! The vocabulary, matched n-grams and next words, against scoring every word.

use std::collections::BTreeMap;

use fastrand::Rng;
use mynah_lm::*;

use crate::support::*;

/// Models of every order, pruned and not, with their text.
fn models() -> impl Iterator<Item = (Model, Vec<String>)> {
    (0..2 * MAX_ORDER as u64).map(|seed| {
        let (order, lines) = (seed as usize / 2 + 1, text(60, 25, seed));
        let prune = vec![seed % 2];
        (train(&lines, &Options { prune, ..Options::of_order(order) }), lines)
    })
}

fn all_ids(model: &Model) -> impl Iterator<Item = WordId> {
    model.words().map(|(id, _)| id).chain([WordId::UNKNOWN, WordId::END])
}

#[test]
fn next_words_are_all_words_in_falling_order() {
    for (model, lines) in models() {
        let predictor = Predictor::new(&model);
        let starts = lines
            .iter()
            .take(20)
            .flat_map(|line| line.match_indices('w').map(|(at, _)| &line[..at]));
        for state in starts
            .chain(["w1 new"])
            .map(|words| model.state_after(words))
            .chain([model.empty_state()])
        {
            let found: Vec<_> = predictor.next_words(&state).collect();
            assert!(found.is_sorted_by(|a, b| a.1 > b.1 - 1e-5), "{found:?}");
            let expected: BTreeMap<_, _> =
                all_ids(&model).map(|id| (id, model.score(&state, id).0)).collect();
            assert_eq!((found.len(), BTreeMap::from_iter(found)), (expected.len(), expected));
        }
    }
}

#[test]
fn words_are_sampled_as_often_as_they_are_likely() {
    const DRAWS: f64 = 20_000.0;
    // Nearly every draw from the unigrams is `a`, which the bigram rejects.
    let skewed = "\\data\\\nngram 1=5\nngram 2=1\n\\1-grams:\n-99 <unk>\n0 <s> 3\n-3.60206 </s>\n\
        -0.000217 a\n-3.60206 b\n\\2-grams:\n-0.30103 <s> a\n\\end\\";
    let mut random = Rng::with_seed(1);
    let trained = models().step_by(3).map(|(model, lines)| (model.state_after(&lines[0]), model));
    let skewed = from_arpa(skewed).unwrap();
    for (state, model) in trained.chain([(skewed.start_state(), skewed)]) {
        let (predictor, mut counts) = (Predictor::new(&model), BTreeMap::new());
        for _ in 0..DRAWS as usize {
            *counts.entry(predictor.sample(&state, || random.f64())).or_insert(0.0) += 1.0;
        }
        for id in all_ids(&model) {
            let expected = DRAWS * 10f64.powf(model.score(&state, id).0.into());
            let found: f64 = counts.remove(&id).unwrap_or(0.0);
            assert!((found - expected).abs() < 4.0 * expected.sqrt() + 1.0, "{found}, {expected}");
        }
        assert_eq!(counts, BTreeMap::new());
    }
}

#[test]
fn written_samples_end_even_if_the_model_never_does() {
    let endless = "\\data\\\nngram 1=4\n\\1-grams:\n-99 <unk>\n-99 <s>\n-99 </s>\n0 a\n\\end\\";
    let mut text = Vec::new();
    Predictor::new(&from_arpa(endless).unwrap()).write_samples(2, 1, &mut text).unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), (["a"; 1000].join(" ") + "\n").repeat(2));
}

#[test]
fn the_matched_ngram_is_the_longest_that_the_model_has() {
    for (model, lines) in models() {
        let listed = listing(&model).0;
        for line in lines.iter().take(10).chain(&text(10, 30, 99)) {
            let (mut history, mut state) = (vec!["<s>".to_owned()], model.start_state());
            for id in line.split(' ').map(|word| model.id(word)) {
                history.push(model.word(id).unwrap_or("<unk>").to_owned());
                let start = (0..).find(|&at| listed.contains_key(&history[at..])).unwrap();
                let score = model.score_word(&state, id);
                assert_eq!(score.ngram_len, history.len() - start, "{history:?}");
                state = score.state;
            }
        }
    }
}

#[test]
fn words_are_listed_and_found_by_prefix() {
    let corpus = Corpus::from_lines(text(200, 300, 1));
    let (classes, options) = (Classes::cluster(&corpus, 5, &|_| {}).unwrap(), Options::of_order(2));
    let of_classes = Model::train_on_classes(&corpus, &classes, &options, &|_| {}).unwrap();
    for model in [Model::train(&corpus, &options, &|_| {}).unwrap(), of_classes] {
        let mut all: Vec<_> =
            corpus.vocabulary().words().map(|(_, word)| (model.id(word), word)).collect();
        let mut listed: Vec<_> = model.words().collect();
        [&mut all, &mut listed].into_iter().for_each(|words| words.sort_by_key(|&(_, word)| word));
        assert_eq!(listed, all);
        for prefix in ["", "w", "w1", "w10", "w99x", "a", "x"] {
            let expected = all.iter().copied().filter(|(_, word)| word.starts_with(prefix));
            assert!(model.words_with_prefix(prefix).eq(expected), "{prefix}");
        }
    }
}
