//! The search against one that tries every derivation.

mod toy;

use std::collections::BTreeSet;

use mynah_decoder::*;
use mynah_vocab::{Forced, LanguageModel, LengthBudget, Link, Markup, Placeholder, Span, WordId};
use proptest::{prelude::*, test_runner::RngSeed};

fn random_request(rng: &mut fastrand::Rng, len: u32) -> Request {
    let words = (0..len).map(|_| ["a", "b", "c", "d", "a", "b", "new", "b52"][rng.usize(..8)]);
    let mut request = Request::from(words.collect::<mynah_vocab::Words>());
    if rng.u8(..3) == 0 {
        let start = rng.u32(..len);
        let span = Span::new(start, rng.u32(start + 1..=len.min(start + 3)));
        let choice = |words: &str| Forced { span, words: words.into(), probability: rng.f32() };
        let choices = ["given x", "new"].map(choice).into();
        *(if rng.bool() { &mut request.forced } else { &mut request.suggested }) = choices;
    }
    // Nested or apart, and cutting no forced span.
    for _ in 0..rng.u32(..=len) / 2 {
        let start = rng.u32(..len);
        let zone = Span::new(start, rng.u32(start + 1..=len.min(start + 8)));
        let is_cut = |span: Span| [zone.start, zone.end].map(|at| span.start < at && at < span.end);
        let crosses = |&other: &Span| {
            (is_cut(other)[0] && other.end < zone.end)
                || (is_cut(other)[1] && zone.start < other.start)
        };
        if !request.zones.iter().any(crosses)
            && request.forced.iter().all(|forced| is_cut(forced.span) == [false; 2])
        {
            request.zones.push(zone);
        }
    }
    request.walls.extend((0..len).filter(|_| rng.u8(..8) == 0));
    request.keep.extend((0..len).filter(|_| rng.bool()));
    if rng.u8(..3) == 0 {
        request.budget = Some(LengthBudget {
            limit: rng.u32(len..len * 6),
            width: |word| word.len() as u32 + 1,
        });
    }
    request
}

fn random_settings(rng: &mut fastrand::Rng, pop_limit: usize) -> SearchSettings {
    let unknown = if rng.bool() { UnknownWords::Pass } else { UnknownWords::Drop };
    SearchSettings {
        pop_limit,
        table_limit: 0,
        shortlist: 0,
        distortion_limit: rng.usize(..5),
        unknown,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_wide_search_finds_the_best_distinct_strings(seed: u64, len in 1..6u32) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (table, settings, request) = (toy::Table::random(rng), random_settings(rng, 100_000), random_request(rng, len));
        let mut decoder = toy::decoder(&table, settings);
        let weights: Vec<_> = decoder.weights().iter().map(|weight| weight * (rng.f32() * 2.0 - 0.3)).collect();
        decoder.set_weights(&weights).unwrap();

        let best = toy::exhaustive(&table, settings, &weights, &request);
        let mut expected: Vec<_> = best.values().copied().collect();
        expected.sort_by(|a, b| b.total_cmp(a));
        let mut scratch = Scratch::default();
        for n in [1, 30] {
            let list = decoder.n_best(&request, n, &mut scratch);
            prop_assert_eq!(list.len(), n.min(best.len()));
            for (entry, expected) in list.iter().zip(&expected) {
                prop_assert!((entry.score - expected).abs() < 1e-3, "{entry:?} against {expected}");
                prop_assert!((entry.score - best[&entry.words.to_string()]).abs() < 1e-3);
                prop_assert_eq!(list.iter().filter(|other| other.words == entry.words).count(), 1);
            }
        }
    }

    #[test]
    fn a_narrow_search_completes_and_ignores_what_came_before(seed: u64, pop_limit in 1..20usize) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let decoder = toy::decoder(&toy::Table::random(rng), random_settings(rng, pop_limit));
        let mut used = Scratch::default();
        for len in [40, 7, 90] {
            let request = random_request(rng, len);
            let list = decoder.n_best(&request, 5, &mut used);
            prop_assert_eq!(&list, &decoder.n_best(&request, 5, &mut Scratch::default()));
            prop_assert!(!list.is_empty() || request.budget.is_some());
            for entry in list {
                let mut sources: Vec<_> = entry.segments.iter().flat_map(|segment| segment.source.range()).collect();
                sources.sort();
                prop_assert!(sources.into_iter().eq(0..len as usize));
                if let Some(budget) = request.budget {
                    prop_assert!(entry.words.iter().map(budget.width).sum::<u32>() <= budget.limit);
                }
            }
        }
    }
}

fn any_decoder(unknown: UnknownWords) -> Decoder {
    let table = toy::Table::random(&mut fastrand::Rng::with_seed(1));
    toy::decoder(&table, SearchSettings { unknown, pop_limit: 10, ..SearchSettings::default() })
}

#[test]
fn a_placeholder_survives_dropping_and_costs_no_penalty() {
    let url = Placeholder::new(Markup::Url, 0).as_word();
    let request = Request::from(["new", url].into_iter().collect::<mynah_vocab::Words>());
    let best = &any_decoder(UnknownWords::Drop).n_best(&request, 1, &mut Scratch::default())[0];
    assert_eq!(best.words.iter().collect::<Vec<_>>(), [url]);
    assert_eq!(best.links, [Link::new(1, 0)]);
    assert!((-150.0..-100.0).contains(&best.score));
}

#[test]
fn empty_and_very_long_sentences_are_translated() {
    let (decoder, mut scratch) = (any_decoder(UnknownWords::Pass), Scratch::default());
    assert!(decoder.translate("", &mut scratch).words.is_empty());
    let list = decoder.n_best(&"a new b c ".repeat(2500).as_str().into(), 2, &mut scratch);
    assert_eq!(list[1].words.iter().filter(|&word| word == "new").count(), 2500);
}

#[test]
fn zero_weights_still_give_a_translation() {
    let mut decoder = any_decoder(UnknownWords::Pass);
    assert!([6, 8].iter().all(|&count| decoder.set_weights(&vec![0.0; count]).is_err()));
    decoder.set_weights(&[0.0; 7]).unwrap();
    assert_eq!(decoder.translate("a b c d a b new", &mut Scratch::default()).score % 100.0, 0.0);
}

#[test]
fn a_language_model_that_gives_no_finite_score_loses_no_word() {
    struct Constant(f32);

    impl LanguageModel for Constant {
        type State = ();

        fn id(&self, _: &str) -> WordId {
            WordId::UNKNOWN
        }
        fn order(&self) -> usize {
            1
        }
        fn start_state(&self) {}
        fn empty_state(&self) {}
        fn score(&self, (): &(), _: WordId) -> (f32, ()) {
            (self.0, ())
        }
    }

    for log10 in [f32::NEG_INFINITY, f32::NAN, f32::MIN, f32::INFINITY] {
        for weight in [0.5, 0.0, -0.5] {
            let decoder =
                any_decoder(UnknownWords::Pass).with_language_model("LM2", Constant(log10), weight);
            let best = decoder.translate("a b new c d", &mut Scratch::default());
            let translated: usize = best.segments.iter().map(|segment| segment.source.len()).sum();
            assert!(translated == 5 && best.score.is_finite(), "{log10}, {weight}: {best:?}");
        }
    }
}

#[test]
fn an_n_best_entry_keeps_its_fields_apart() {
    let (decoder, mut line) = (any_decoder(UnknownWords::Pass), String::new());
    let entry = decoder.translate("|||", &mut Scratch::default());
    decoder.write_n_best_entry(&mut line, 3, entry.words.iter(), &entry);
    let fields: Vec<_> = line.trim_end().split(" ||| ").collect();
    assert_eq!((fields[0], &*mynah_vocab::unescape(fields[1])), ("3", "|||"));
    assert!(fields[2].starts_with(
        "WordPenalty0= -1 PhrasePenalty0= 1 TranslationModel0= 0 Distortion0= 0 LM0= -"
    ));
    assert_eq!(fields[3].parse(), Ok(entry.score));
}

#[test]
fn a_bonus_for_words_does_not_decide_the_shortlist() {
    let mut is_swayed = [false; 2];
    for (seed, shortlist) in (0..10).flat_map(|seed| [(seed, 0), (seed, 1)]) {
        let table = toy::Table::random(&mut fastrand::Rng::with_seed(seed));
        let settings = SearchSettings { table_limit: 1, shortlist, ..SearchSettings::default() };
        let mut decoder = toy::decoder(&table, settings);
        let [long, short] = [-50.0, 50.0].map(|word_penalty| {
            decoder.set_weights(&[&[word_penalty], &decoder.weights()[1..]].concat()).unwrap();
            decoder.translate("a", &mut Scratch::default()).words
        });
        is_swayed[shortlist] |= long != short;
    }
    assert_eq!(is_swayed, [true, false]);
}

#[test]
fn the_table_limit_keeps_the_best_of_many_translations() {
    for seed in 0..60 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (table, table_limit) = (toy::Table::of_a_frequent_word(rng), rng.usize(1..10));
        let mut decoder =
            toy::decoder(&table, SearchSettings { table_limit, ..Default::default() });
        let weights: Vec<_> = decoder.weights().iter().map(|_| rng.f32() * 1.3 - 0.3).collect();
        decoder.set_weights(&weights).unwrap();
        let list = decoder.n_best(&"a".into(), 100, &mut Scratch::default());
        let found: BTreeSet<_> = list.iter().map(|entry| entry.words.to_string()).collect();
        assert_eq!(found, table.ranked(&weights).into_iter().take(table_limit).collect(), "{seed}");
    }
}

#[test]
fn a_configuration_takes_only_the_right_number_of_weights() {
    let mut system = mynah_decoder::Configuration::new(Default::default(), "table".into(), 2, None);
    let before = system.clone();
    assert!([4, 6].iter().all(|&count| system.set_weights(&vec![1.0; count]).is_err()));
    assert_eq!(system, before);
    system.set_weights(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
    assert_eq!(system.features[2].weights, [3.0, 4.0]);
}
