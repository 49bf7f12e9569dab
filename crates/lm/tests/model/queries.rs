//! States, batches and sentences.

use std::collections::HashMap;

use mynah_lm::{MAX_ORDER, Options, Score};
use mynah_vocab::{LanguageModel, Query, WordId};

use crate::support::*;

#[test]
fn a_batch_of_any_size_answers_as_single_queries_do() {
    for order in 1..=MAX_ORDER {
        let lines = text(300, 12, order as u64);
        let model = train(&lines, &Options::of_order(order));
        let (mut queries, mut expected) = (Vec::new(), Vec::new());
        for line in lines[..50].iter().chain(&text(50, 14, 0)) {
            let mut state = model.start_state();
            for word in line.split(' ').map(|word| model.id(word)).chain([WordId::END]) {
                queries.push(Query { state, word, log10: 0.0 });
                let (log10, next) = model.score(&state, word);
                expected.push((log10, next, model.score(&next, model.id("w1"))));
                state = next;
            }
        }
        for size in [1, 7, 32, 33, 256, 257, 1000] {
            let mut answers = queries.clone();
            answers.chunks_mut(size).for_each(|batch| model.score_batch(batch));
            let found = answers.iter().map(|answer| {
                (answer.log10, answer.state, model.score(&answer.state, model.id("w1")))
            });
            assert!(found.eq(expected.iter().copied()), "order {order}, batches of {size}");
        }
        model.score_batch(&mut []);
    }
}

#[test]
fn equal_states_score_every_continuation_alike() {
    let model = train(&text(200, 8, 1), &Options { prune: vec![0, 1], ..Options::of_order(4) });
    let words: Vec<_> = (0..9).map(|word| model.id(&format!("w{word}"))).collect();
    let (mut futures, mut histories) = (HashMap::new(), 0);
    for line in text(300, 9, 2) {
        let mut state = model.start_state();
        for word in line.split(' ') {
            state = model.score(&state, model.id(word)).1;
            let future: Vec<_> = words.iter().map(|&word| model.score(&state, word)).collect();
            assert_eq!(*futures.entry(state).or_insert(future.clone()), future);
            histories += 1;
        }
    }
    assert!(futures.len() < histories / 4, "states recombine");
}

#[test]
fn a_state_keeps_only_what_can_matter() {
    let model = train(&["a b c d", "x b y"], &Options::default());
    let after = |line: &str| {
        line.split(' ')
            .fold(model.start_state(), |state, word| model.score(&state, model.id(word)).1)
    };
    assert_eq!(["a b c", "x b c", "y c", "a new"].map(|line| after(line).len()), [4, 2, 1, 0]);
    assert_eq!(after("a new"), model.empty_state());
    assert!(model.score(&after("a b c d"), WordId::END).1.is_empty());
}

#[test]
fn an_id_from_elsewhere_is_an_unknown_word() {
    let model = train(&["a b"], &Options::default());
    let (start, foreign) = (model.start_state(), WordId::new(u32::MAX));
    assert_eq!(model.score(&start, foreign), model.score(&start, WordId::UNKNOWN));
    assert_eq!(model.score_sentence([foreign]), model.score_line("new"));
}

#[test]
fn sentences_of_every_length_score_as_their_words_do() {
    let line = text(60, 6, 1).join(" ");
    let model = train(&[&line], &Options::of_order(MAX_ORDER));
    let words: Vec<_> = line.split(' ').collect();
    let starts: Vec<_> =
        (0..10).chain(58..68).chain(116..126).map(|n| words[..n].join(" ")).collect();
    assert_scores_as(&model, &listing(&model), &starts);
}

#[test]
fn many_sentences_score_as_each_does_alone() {
    // Here the end of a sentence has a back-off and a continuation, which the next must not see.
    let joined = "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\\1-grams:\n-4 <unk>\n-9 <s> -1\n\
                  -1 </s> -2\n-2 w1\n\\2-grams:\n-1 </s> <s> -3\n-1 <s> w1\n\
                  \\3-grams:\n-7 </s> <s> w1\n\\end\\";
    let mut lines = text(300, 12, 1);
    lines.extend([String::new(), lines.join(" "), String::new()]);
    let trained = (1..=MAX_ORDER).map(|order| train(&lines[..200], &Options::of_order(order)));
    for model in trained.chain([from_arpa(joined).unwrap()]) {
        let ids = lines.iter().map(|line| line.split_whitespace().map(|word| model.id(word)));
        let alone: Vec<_> = lines.iter().map(|line| model.score_line(line)).collect();
        assert_eq!(model.score_sentences(ids), alone);
    }
}

#[test]
fn perplexity_counts_sentence_ends_and_sets_unknown_words_apart() {
    let arpa = "\\data\\\nngram 1=4\n\\1-grams:\n-4 <unk>\n-99 <s>\n-1 </s>\n-2 a\n\\end\\";
    let model = from_arpa(arpa).unwrap();
    let total: Score = ["a new a", ""].map(|line| model.score_line(line)).into_iter().sum();
    assert_eq!(total, Score { log10: -10.0, tokens: 5, unknown: 1, unknown_log10: -4.0 });
    assert!((total.perplexity() - 100.0).abs() < 1e-9);
    assert!((total.perplexity_without_unknown() - 1000f64.sqrt()).abs() < 1e-9);
}
