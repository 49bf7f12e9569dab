//! Orientations against their definition.

use mynah_reorder::ReorderingTrainer;
use mynah_vocab::{AlignedSentence, Link, Occurrence, PairObserver, Span, WordId};

const MONOTONE: usize = 0;
const SWAP: usize = 1;
const DISCONTINUOUS: usize = 2;

/// Every pair of spans of up to `max_len` words that no link leaves, those without links too.
fn blocks(lens: [u32; 2], links: &[Link], max_len: u32) -> Vec<Occurrence> {
    let spans = |len: u32| {
        (0..=len).flat_map(move |a| (a..=len.min(a + max_len)).map(move |b| Span::new(a, b)))
    };
    let all = spans(lens[0])
        .flat_map(|source| spans(lens[1]).map(move |target| Occurrence { source, target }));
    all.filter(|at| links.iter().all(|l| has(at.source, l.source) == has(at.target, l.target)))
        .collect()
}

fn has(span: Span, position: u32) -> bool {
    (span.start..span.end).contains(&position)
}

fn is_linked(at: &Occurrence, links: &[Link]) -> bool {
    links.iter().any(|link| has(at.source, link.source))
}

fn orientation(is_monotone: bool, is_swap: bool) -> usize {
    match (is_monotone, is_swap) {
        (true, false) => MONOTONE,
        (false, true) => SWAP,
        _ => DISCONTINUOUS,
    }
}

/// Compares the orientations of random sentences' phrase pairs with `expected`.
fn check(
    (rounds, sentence_lens, block_len): (usize, std::ops::Range<u32>, u32),
    expected: impl Fn(Occurrence, [u32; 2], &[Link]) -> [usize; 2],
) {
    let trainer = ReorderingTrainer::new();
    let (mut random, mut scratch) = (fastrand::Rng::with_seed(1), Default::default());
    let mut seen = [[0; 3]; 2];
    for _ in 0..rounds {
        let lens = [(); 2].map(|()| random.u32(sentence_lens.clone()));
        let link = |_| Link::new(random.u32(..lens[0]), random.u32(..lens[1]));
        let mut links: Vec<_> = (0..lens[0].min(lens[1])).map(link).collect();
        links.sort();
        links.dedup();
        let blocks = blocks(lens, &links, block_len);
        let pairs: Vec<_> = blocks.iter().copied().filter(|at| is_linked(at, &links)).collect();
        let [source, target] = lens.map(|len| vec![WordId::UNKNOWN; len as usize]);
        let sentence = AlignedSentence { source: &source, target: &target, links: &links };
        let mut labels = vec![0; pairs.len()];
        trainer.label(&mut scratch, sentence, &pairs, &mut labels);
        for (&at, label) in pairs.iter().zip(labels) {
            let expected = expected(at, lens, &links);
            let scores = trainer.score(&source, &target, &[(label, 1)]);
            for (index, score) in scores.into_iter().enumerate() {
                let probability = if expected[index / 3] == index % 3 { 0.6 } else { 0.2 };
                assert!((score.exp() - probability).abs() < 1e-6, "{at:?} in {lens:?}, {links:?}");
            }
            (0..2).for_each(|side| seen[side][expected[side]] += 1);
        }
    }
    assert!(seen.as_flattened().iter().all(|&count| count > 0), "{seen:?}");
}

#[test]
fn orientations_follow_the_definition() {
    for sizes in [(300, 1..8, 8), (30, 62..90, 2)] {
        check(sizes, |at, lens, links| {
            let corners = [(-1, -1), (lens[0] as i32, lens[1] as i32)];
            let points = links.iter().map(|l| (l.source as i32, l.target as i32)).chain(corners);
            let linked = |source, target| points.clone().any(|point| point == (source, target));
            let (left, right) = (at.source.start as i32 - 1, at.source.end as i32);
            let (before, after) = (at.target.start as i32 - 1, at.target.end as i32);
            [
                orientation(linked(left, before), linked(right, before)),
                orientation(linked(right, after), linked(left, after)),
            ]
        });
    }
}
