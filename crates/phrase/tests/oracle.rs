//! Extraction and scoring against their definitions, computed the slow way.

mod shared;

use std::collections::{BTreeMap, BTreeSet};

use mynah_phrase::{InDomain, PhraseOptions, Smoothing, extract};
use mynah_vocab::{Link, Span};
use proptest::{prelude::*, test_runner::RngSeed};
use shared::{Aligned, Pairs, assert_same, pairs_of};

/// The source and target spans that have a link between them and none leaving them.
fn consistent(lens: [usize; 2], links: &BTreeSet<Link>, max_len: usize) -> Vec<(Span, Span)> {
    let spans = |len: usize| {
        let ends = move |start: usize| start + 1..=len.min(start + max_len);
        (0..len).flat_map(move |start| ends(start).map(move |end| Span::from(start..end)))
    };
    let has = |span: Span, position: u32| span.range().contains(&(position as usize));
    let all = spans(lens[0]).flat_map(|source| spans(lens[1]).map(move |target| (source, target)));
    all.filter(|&(source, target)| {
        links.iter().any(|link| has(source, link.source))
            && links.iter().all(|link| has(source, link.source) == has(target, link.target))
    })
    .collect()
}

/// A phrase on each side, or a word on each side, where the empty string is no word.
type Both = [String; 2];

/// All that is counted of a pair.
#[derive(Default)]
struct Counts {
    occurrences: f64,
    weighted: f64,
    is_in_domain: bool,
    alignments: BTreeMap<Vec<[usize; 2]>, usize>,
}

fn count(
    corpus: &Aligned,
    options: &PhraseOptions,
) -> (BTreeMap<Both, f64>, BTreeMap<Both, Counts>) {
    let (mut lexicon, mut pairs) = (BTreeMap::new(), BTreeMap::<_, Counts>::new());
    for number in 0..corpus.links.len() {
        let domain = options.in_domain.as_ref().filter(|part| part.sentences.contains(&number));
        let weight = domain.map_or(1.0, |part| part.weight.into());
        let words =
            [&corpus.source, &corpus.target].map(|side| side.words(number).collect::<Vec<_>>());
        let set: BTreeSet<_> = corpus.links[number].iter().copied().collect();
        let links: Vec<_> = set.iter().map(|l| [l.source as usize, l.target as usize]).collect();

        let mut add =
            |both: [&str; 2]| *lexicon.entry(both.map(String::from)).or_default() += weight;
        links.iter().for_each(|link| add([words[0][link[0]], words[1][link[1]]]));
        for side in 0..2 {
            for at in (0..words[side].len()).filter(|&at| links.iter().all(|link| link[side] != at))
            {
                add([0, 1].map(|own| if own == side { words[side][at] } else { "" }));
            }
        }
        for (source, target) in consistent([words[0].len(), words[1].len()], &set, options.max_len)
        {
            let (source, target) = (source.range(), target.range());
            let inside = links.iter().filter(|link| source.contains(&link[0]));
            let alignment =
                inside.map(|link| [link[0] - source.start, link[1] - target.start]).collect();
            let pair =
                pairs.entry([words[0][source].join(" "), words[1][target].join(" ")]).or_default();
            pair.occurrences += 1.0;
            pair.weighted += weight;
            pair.is_in_domain |= domain.is_some();
            *pair.alignments.entry(alignment).or_default() += 1;
        }
    }
    (lexicon, pairs)
}

/// The lexical weight of `side` given the other, and the alignment that it is taken from.
fn lexical(
    lexicon: &BTreeMap<Both, f64>,
    pair: &Both,
    counts: &Counts,
    side: usize,
) -> (f64, Vec<Link>) {
    let words = pair.each_ref().map(|phrase| phrase.split(' ').collect::<Vec<_>>());
    let partners = |links: &[[usize; 2]]| -> Vec<Vec<usize>> {
        let of =
            |at| links.iter().filter(|link| link[side] == at).map(|link| link[1 - side]).collect();
        (0..words[side].len()).map(of).collect()
    };
    let best =
        counts.alignments.iter().max_by_key(|(links, count)| (**count, partners(links))).unwrap().0;
    let probability = |word: &str, given: &str| {
        let all = || lexicon.iter().filter(|(both, _)| both[1 - side] == given);
        let count = all().find(|(both, _)| both[side] == word).unwrap().1;
        format!("{:.7}", count / all().map(|(_, count)| count).sum::<f64>()).parse::<f64>().unwrap()
    };
    let factors =
        words[side].iter().zip(partners(best)).map(|(word, partners)| match partners.len() {
            0 => probability(word, ""),
            len => {
                partners.iter().map(|&at| probability(word, words[1 - side][at])).sum::<f64>()
                    / len as f64
            }
        });
    (factors.product(), best.iter().map(|link| Link::new(link[0] as u32, link[1] as u32)).collect())
}

fn expected_table(corpus: &Aligned, options: &PhraseOptions) -> Pairs {
    let (lexicon, pairs) = count(corpus, options);
    let seen = |times: f64| pairs.values().filter(|c| c.occurrences == times).count() as f64 + 1.0;
    let discount = match options.smoothing {
        Smoothing::None => 0.0,
        Smoothing::KneserNey => seen(1.0) / (seen(1.0) + 2.0 * seen(2.0)),
    };
    let mut by_phrase = BTreeMap::<_, Vec<&Counts>>::new();
    for (pair, counts) in &pairs {
        (0..2).for_each(|side| by_phrase.entry((side, &pair[side])).or_default().push(counts));
    }
    let scored = pairs.iter().map(|(pair, counts)| {
        let kept = |counts: &Counts| counts.weighted * (1.0 - discount / counts.occurrences);
        let probability = |side: usize| {
            let rivals = &by_phrase[&(1 - side, &pair[1 - side])];
            let total: f64 = rivals.iter().map(|rival| rival.weighted).sum();
            let left_over = 1.0 - rivals.iter().map(|rival| kept(rival)).sum::<f64>() / total;
            let share = by_phrase[&(side, &pair[side])].len() as f64 / pairs.len() as f64;
            kept(counts) / total + left_over * share
        };
        let [inverse, direct] = [0, 1].map(|side| lexical(&lexicon, pair, counts, side));
        let mut scores =
            [probability(0), inverse.0, probability(1), direct.0].map(|p| p.ln() as f32).to_vec();
        if options.in_domain.as_ref().is_some_and(|part| part.provenance) {
            scores.push(counts.is_in_domain.into());
        }
        ((pair[0].clone(), pair[1].clone()), (scores, direct.1))
    });
    scored.collect()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn extraction_follows_the_definition(
        lens in [0..13usize, 0..13usize],
        links in prop::collection::vec((0..13u32, 0..13u32), 0..12),
        max_len in 0..=8usize,
    ) {
        let links: Vec<_> = links.into_iter().map(|(source, target)| Link::new(source, target)).collect();
        let is_inside = |l: &Link| (l.source as usize) < lens[0] && (l.target as usize) < lens[1];
        let expected = consistent(lens, &links.iter().copied().filter(is_inside).collect(), max_len);
        let found = extract(lens[0], lens[1], &links, max_len);
        let mut found: Vec<_> = found.iter().map(|at| (at.source, at.target)).collect();
        found.sort();
        prop_assert_eq!(found, expected);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn scores_follow_their_definitions(
        (seed, words, max_len) in (any::<u64>(), 1..5usize, 1..=8usize),
        smoothing in prop::sample::select(vec![Smoothing::None, Smoothing::KneserNey]),
        in_domain in prop::option::of((1..6u16, any::<bool>())),
    ) {
        let in_domain = in_domain.map(|(weight, provenance)| InDomain { weight, provenance, ..InDomain::new(5..12) });
        let options = PhraseOptions { max_len, smoothing, in_domain, ..Default::default() };
        let corpus = Aligned::random(seed, 25, words);
        let expected = expected_table(&corpus, &options);
        assert_same(&pairs_of(&corpus.table(options.clone())), &expected);
        assert_same(&pairs_of(&shared::import(&corpus.moses_text(options)).unwrap()), &expected);
    }
}
