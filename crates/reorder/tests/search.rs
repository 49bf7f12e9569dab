//! The table as a feature, against the rules of search computed the slow way.

use std::collections::HashMap;

use mynah_reorder::ReorderingTable;
use mynah_vocab::Orientation::{Discontinuous, Monotone, Swap};
use mynah_vocab::{
    Coverage, Feature, Join, Orientation, PairId, Phrase, Sentence, Span, Step, Vocabulary, Words,
};

const LEN: u32 = 7;

/// Pairs 0 and 1 share their scores towards the next phrase. `None` is a copied word.
fn scores(pair: Option<u32>) -> [f32; 6] {
    let scores = |pair: i32| [0i32, 1, 2, 3, 4, 5].map(|i| -(1 + i + 6 * (pair >> (i / 3))) as f32);
    pair.map_or([0.0; 6], |pair| scores(pair as i32))
}

fn phrase(pair: Option<u32>) -> Phrase<'static> {
    Phrase { pair: pair.map(PairId::new), target: &[], links: &[] }
}

fn random_derivation(random: &mut fastrand::Rng) -> Vec<(Span, Option<u32>)> {
    let cuts: Vec<_> = (0..=LEN).filter(|&at| at % LEN == 0 || random.bool()).collect();
    let mut pair = || Some(random.u32(..4)).filter(|&pair| pair < 3);
    let mut steps: Vec<_> =
        cuts.windows(2).map(|cut| (Span::new(cut[0], cut[1]), pair())).collect();
    random.shuffle(&mut steps);
    steps
}

fn orientation(previous: Span, span: Span) -> Orientation {
    match (span.start == previous.end, span.end == previous.start) {
        (true, _) => Monotone,
        (_, true) => Swap,
        _ => Discontinuous,
    }
}

#[test]
fn steps_score_by_the_rules_and_states_are_sufficient_and_minimal() {
    let (source, vocabulary) = (Words::new(), Vocabulary::default());
    let sentence = Sentence { source: &source, vocabulary: &vocabulary, local_words: &source };
    let mut random = fastrand::Rng::with_seed(1);
    let table = ReorderingTable::from_scores((0..3).map(|pair| scores(Some(pair))), None);
    let (mut future_of, mut state_of) = (HashMap::new(), HashMap::new());
    for _ in 0..3000 {
        let (mut state, mut coverage, mut done) = (0, Coverage::default(), [false; LEN as usize]);
        let (mut previous, mut previous_pair) = (Span::default(), None);
        for (span, pair) in random_derivation(&mut random) {
            let at = orientation(previous, span) as usize;
            let mut expected = [0.0; 6];
            expected[at] = scores(pair)[at];
            expected[3 + at] = scores(previous_pair)[3 + at];

            done[span.range()].fill(true);
            let is_last = !done.contains(&false);
            let step = Step { sentence, phrase: phrase(pair), span, previous, coverage, is_last };
            let mut values = [0.0; 6];
            table.extend(&mut state, &step, &mut values);
            assert_eq!(values, expected, "{step:?}");
            (previous, previous_pair, coverage) = (span, pair, coverage.with(span));

            // All that later steps can tell apart.
            let swap_at = span.start.checked_sub(1).filter(|&at| !done[at as usize]);
            let future = (!is_last).then_some((swap_at, scores(pair)[3].to_bits()));
            assert_eq!(*future_of.entry((coverage, span.end, state)).or_insert(future), future);
            assert_eq!(*state_of.entry((coverage, span.end, future)).or_insert(state), state);
        }
    }
}

#[test]
fn estimates_are_the_scores_of_each_join() {
    let table = ReorderingTable::from_scores([scores(Some(0))], None);
    let joins = [Orientation::ALL.map(Join::Entering), Orientation::ALL.map(Join::Leaving)];
    for pair in [Some(0), None] {
        for (index, &join) in joins.as_flattened().iter().enumerate() {
            let (mut values, mut expected) = ([0.0; 6], [0.0; 6]);
            table.estimate(phrase(pair), join, &mut values);
            expected[index] = scores(pair)[index];
            assert_eq!(values, expected);
        }
    }
}
