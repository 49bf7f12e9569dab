//! The foundation's types against plain, independent implementations.

use std::collections::{BTreeSet, HashMap};

use mynah_vocab::*;
use proptest::{prelude::*, test_runner::RngSeed};

fn awkward_word() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "<s>", "</s>", "<unk>", "<UNK>", "<url1>", "[X]", "|", "\\", "x7c", "x5c", "&amp;", "ü",
        "\t",
    ]);
    prop::collection::vec(piece, 1..4).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn splitting_follows_the_separator_rule(text in "[a ü\t\r\u{a0}\u{a9}\u{2028}\u{2014}\u{3000}\u{feff}]{0,20}") {
        let expected: Vec<_> = text.split([' ', '\t', '\r', '\u{2028}', '\u{feff}']).filter(|word| !word.is_empty()).collect();
        prop_assert_eq!(split_words(&text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn projected_spans_nest_as_their_sources_do(
        spans in prop::collection::vec((0..10u32, 1..5u32), 0..6),
        links in prop::collection::vec((0..12u32, 0..12u32), 0..14),
    ) {
        let spans: Vec<_> = spans.iter().map(|&(start, len)| Span::new(start, start + len)).collect();
        let links: Vec<_> = links.iter().map(|&(source, target)| Link::new(source, target)).collect();
        let projected = project_spans(&spans, &links, 10);
        let holds = |a: Span, b: Span| a.start <= b.start && b.end <= a.end;
        let apart = |a: Span, b: Span| a.end <= b.start || b.end <= a.start;
        let nest = |a, b| holds(a, b) || holds(b, a) || apart(a, b);
        let is_nested = spans.iter().all(|&a| spans.iter().all(|&b| nest(a, b)));
        for (&a, &x) in spans.iter().zip(&projected) {
            prop_assert!(x.start <= x.end && x.end <= 10);
            for (&b, &y) in spans.iter().zip(&projected) {
                prop_assert!(nest(x, y));
                prop_assert!(!is_nested || a == b || !holds(a, b) || holds(x, y));
                prop_assert!(!is_nested || !apart(a, b) || apart(x, y));
            }
        }
    }

    #[test]
    fn a_span_follows_words_that_are_turned_around(start in 0..9u32, len in 1..4u32) {
        let links: Vec<_> = (0..12).map(|at| Link::new(at, 11 - at)).collect();
        let projected = project_spans(&[Span::new(start, start + len)], &links, 12);
        prop_assert_eq!(projected, [Span::new(12 - start - len, 12 - start)]);
    }

    #[test]
    fn escapes_are_reversible_and_safe(word in awkward_word()) {
        let (arpa, moses) = (escape(&word), escape_for_moses(&word));
        prop_assert_eq!(&unescape(&arpa), &word);
        prop_assert_eq!(&unescape(&moses), &word);
        prop_assert!(!["<s>", "</s>", "<unk>", "<UNK>"].contains(&&*arpa) && !arpa.contains('\t'));
        prop_assert!(!moses.contains('|'));
        prop_assert!(!(moses.starts_with('[') && moses.ends_with(']')));
    }

    #[test]
    fn a_corpus_keeps_its_words_and_numbers_them_by_frequency(
        sentences in prop::collection::vec(prop::collection::vec("[a-h]{1,3}", 0..40), 0..30),
    ) {
        let corpus = Corpus::from_sentences(&sentences);
        let mut counts = HashMap::new();
        for (index, sentence) in sentences.iter().enumerate() {
            prop_assert_eq!(&corpus.words(index).collect::<Vec<_>>(), sentence);
            sentence.iter().for_each(|word| *counts.entry(word.as_str()).or_insert(0) += 1);
        }
        let by_id: Vec<_> = corpus.vocabulary().words().map(|(_, word)| counts[word]).collect();
        prop_assert_eq!(by_id.len(), counts.len());
        prop_assert!(by_id.is_sorted_by(|a, b| a >= b));
        prop_assert_eq!(corpus.vocabulary().id("z"), None);
    }

    #[test]
    fn coverage_is_a_set(order in Just((0..21u32).collect::<Vec<_>>()).prop_shuffle()) {
        let (mut coverage, mut set) = (Coverage::default(), BTreeSet::new());
        for third in order {
            coverage = coverage.with(Span::new(3 * third, 3 * third + 3));
            set.extend(3 * third..3 * third + 3);
            prop_assert_eq!(Some(coverage.first_gap()), (0..).find(|at| !set.contains(at)));
            for start in 0..70 {
                let expected = (start..start + 4).all(|at| set.contains(&at));
                prop_assert_eq!(coverage.covers(Span::new(start, start + 4)), expected);
            }
        }
    }
}

#[test]
fn placeholders_have_fixed_ids_that_text_cannot_reach() {
    let placeholder = Placeholder::new(Markup::Url, 1);
    let vocabulary: Vocabulary = ["<url2>"].into_iter().collect();
    assert_eq!(vocabulary.id(placeholder.as_word()), Some(placeholder.id()));
    assert_eq!(vocabulary.id("<url2>"), Some(WordId::new(WordId::RESERVED as u32)));
    assert_eq!(escape("<url2>"), "<url2>");
    assert_eq!(Placeholder::from_word(&unescape("<url2>")), None);
    assert_eq!(unescape(&escape(placeholder.as_word())), placeholder.as_word());
    assert_eq!(Placeholder::new(Markup::Url, 500).kind(), Markup::Url);
}
