//! Orientations against their definitions, and the smoothing of their counts.

use mynah_reorder::{OrientationSmoothing, ReorderingModel, ReorderingOptions, ReorderingTrainer};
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
    model: ReorderingModel,
    (rounds, sentence_lens, block_len): (usize, std::ops::Range<u32>, u32),
    expected: impl Fn(Occurrence, [u32; 2], &[Link], &[Occurrence]) -> [usize; 2],
) {
    let trainer = ReorderingTrainer::new(ReorderingOptions { model, ..Default::default() });
    let (mut random, mut notes) = (fastrand::Rng::with_seed(1), Default::default());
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
        trainer.label(&mut notes, sentence, &pairs, &mut labels);
        for (&at, label) in pairs.iter().zip(labels) {
            let expected = expected(at, lens, &links, &blocks);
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
fn word_based_orientations_follow_the_definition() {
    for sizes in [(300, 1..8, 8), (30, 62..90, 2)] {
        check(ReorderingModel::WordBased, sizes, |at, lens, links, _| {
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

#[test]
fn hierarchical_orientations_follow_the_definition() {
    check(ReorderingModel::Hierarchical, (300, 1..9, 9), |at, lens, links, blocks| {
        let any = |fits: &dyn Fn(&Occurrence) -> bool| blocks.iter().any(fits);
        let is_left = |block: &Occurrence| block.source.end == at.source.start;
        let is_right = |block: &Occurrence| block.source.start == at.source.end;
        let is_before = |block: &Occurrence| block.target.end == at.target.start;
        let is_after = |block: &Occurrence| block.target.start == at.target.end;
        let is_first = |block: &Occurrence| [block.source.start, block.target.start] == [0, 0];
        let is_last = |block: &Occurrence| [block.source.end, block.target.end] == lens;
        [
            orientation(
                any(&|b| is_before(b) && is_left(b) && (is_linked(b, links) || is_first(b))),
                any(&|b| is_before(b) && is_right(b) && is_linked(b, links)),
            ),
            orientation(
                any(&|b| is_after(b) && is_right(b) && (is_linked(b, links) || is_last(b))),
                any(&|b| is_after(b) && is_left(b) && is_linked(b, links)),
            ),
        ]
    });
}

#[test]
fn a_rare_pair_backs_off_to_its_words_and_a_frequent_one_does_not() {
    let smoothing = OrientationSmoothing::BackOff;
    let mut trainer = ReorderingTrainer::new(ReorderingOptions { smoothing, ..Default::default() });
    let [noun, adjective, verb, other] = [100, 101, 102, 103].map(WordId::new);
    let mut notes = vec![Default::default(), Default::default()];
    let mut labels = [[0], [0]];
    for _ in 0..300 {
        // An adjective swaps with the noun before it; a verb does not.
        for (index, (word, at)) in [(adjective, 0), (verb, 1)].into_iter().enumerate() {
            let links = [Link::new(0, 1 - at), Link::new(1, at)];
            let target = if at == 0 { [word, noun] } else { [noun, word] };
            let sentence =
                AlignedSentence { source: &[noun, word], target: &target, links: &links };
            let pair = Occurrence { source: Span::new(1, 2), target: Span::new(at, at + 1) };
            trainer.label(&mut notes[index], sentence, &[pair], &mut labels[index]);
        }
    }
    trainer.gather(notes);
    let next = |word, count| {
        let scores = trainer.score(&[word], &[other], &[(labels[1][0], count)]).map(f32::exp);
        assert!((scores[3..].iter().sum::<f32>() - 1.0).abs() < 0.07, "{scores:?}");
        scores[3 + SWAP]
    };
    assert!(next(adjective, 1) > 0.6 && next(verb, 1) < 0.1 && next(adjective, 100) < 0.1);
}
