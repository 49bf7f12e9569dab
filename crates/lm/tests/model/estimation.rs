//! Estimation against its definition, and on awkward text.

use std::fs;

use fastrand::Rng;
use mynah_lm::{MAX_ORDER, Model, Options, Stored, TrainError, Trainer};
use mynah_vocab::{Corpus, LanguageModel, Markup, Placeholder, WordId};

use crate::{oracle::kneser_ney, support::*};

fn check_against_the_definition(cases: u64, options_of: impl Fn(usize, &mut Rng) -> Options) {
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let (options, words) = (options_of(seed as usize % MAX_ORDER + 1, &mut random), 1 + seed);
        let lines = text(random.usize(1..60), words as u32, seed);
        let (model, expected) = (train(&lines, &options), kneser_ney(&lines, &options));
        listing(&model).assert_close(&expected);
        for (&count, len) in model.counts().iter().zip(1..) {
            assert_eq!(count, expected.0.keys().filter(|ngram| ngram.len() == len).count() as u64);
        }
        assert_contexts_sum_to_one(&model);
        assert_scores_as(&model, &expected, &lines);
        assert_scores_as(&model, &expected, &text(20, words as u32 + 2, !seed));
    }
}

#[test]
fn every_order_follows_the_definition() {
    check_against_the_definition(48, |order, _| Options::of_order(order));
}

#[test]
fn pruning_follows_the_definition() {
    check_against_the_definition(48, |order, random| {
        let mut prune: Vec<_> = (0..random.usize(1..=order)).map(|_| random.u64(..4)).collect();
        prune.sort_unstable();
        Options { prune, ..Options::of_order(order) }
    });
}

#[test]
fn a_limited_vocabulary_follows_the_definition() {
    check_against_the_definition(32, |order, random| {
        let words = (0..40).filter(|_| random.u8(..4) > 0).map(|word| format!("w{word}"));
        let vocabulary = Some(words.collect());
        Options { vocabulary, prune: vec![random.u64(..2)], ..Options::of_order(order) }
    });
}

/// Enough words and n-grams for several partitions, ranges, and limbs in a record.
#[test]
fn a_larger_text_follows_the_definition() {
    let lines = text(5000, 200_000, 1);
    let options = Options::of_order(6);
    listing(&train(&lines, &options)).assert_close(&kneser_ney(&lines, &options));
}

#[test]
fn threads_memory_and_the_way_in_and_out_change_no_byte() {
    let lines = text(20_000, 3000, 2);
    let expected = bytes_of(&on_threads(1, || train(&lines, &Options::of_order(4))));
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (threads, memory) in [(3, 1 << 30), (1, 1), (4, 17 << 20)] {
        let ((), notices) = with_notices(|progress| {
            let mut trainer = Trainer::new(&Options { memory, ..Options::of_order(4) }).unwrap();
            on_threads(threads, || {
                trainer.add_text(reader(&lines[..15_000].join("\n")), progress).unwrap();
                trainer.add_corpus(&Corpus::from_lines(&lines[15_000..])).unwrap();
                trainer.save(&path, progress).unwrap();
            })
        });
        assert_eq!(notices.contains("need more memory"), memory == 1, "{notices}");
        let found = Model::open(&path).unwrap();
        assert!(bytes_of(&found) == fs::read(&path).unwrap());
        assert!(bytes_of(&found) == expected, "{threads} threads, {memory} bytes");
    }
}

#[test]
fn tiny_or_repetitive_text_gets_fallback_discounts_and_a_notice() {
    for lines in [vec!["a cat sat", "a dog sat"], vec!["no word is alone"; 7], vec!["a"]] {
        let corpus = Corpus::from_lines(lines);
        let (model, notices) =
            with_notices(|progress| Model::train(&corpus, &Options::default(), progress));
        assert!(notices.contains("fallback discounts"), "{notices}");
        assert_contexts_sum_to_one(&model.unwrap());
    }
}

#[test]
fn empty_lines_are_skipped_and_counted() {
    let corpus = Corpus::from_lines(["", "a b", " \t", "b c"]);
    let (model, notices) =
        with_notices(|progress| Model::train(&corpus, &Options::default(), progress));
    assert!(notices.contains("skipped 2 empty lines"), "{notices}");
    assert_eq!(to_arpa(&model.unwrap()), to_arpa(&train(&["a b", "b c"], &Options::default())));
}

#[test]
fn words_spelled_like_reserved_ones_are_ordinary_text() {
    let odd =
        ["<s>", "</s>", "<unk>", "<UNK>", "<url1>", "[X]", "|||", "&amp;", "\\x3c", "\\end\\"];
    let plain = text(100, odd.len() as u32, 3);
    let respell = |line: &String| {
        let words = line.split(' ').map(|word| odd[word[1..].parse::<usize>().unwrap()]);
        words.collect::<Vec<_>>().join(" ")
    };
    let options = Options::of_order(3);
    let expected = train(&plain, &options);
    let trained = train(&plain.iter().map(respell).collect::<Vec<_>>(), &options);
    for model in [from_arpa(&to_arpa(&trained)).unwrap(), trained] {
        for line in &plain {
            assert_eq!(model.score_line(&respell(line)), expected.score_line(line));
        }
    }
}

#[test]
fn marks_around_a_line_are_its_boundaries() {
    let (plain, wrapped) = ("a b\nb <s> c\n", "<s> a b </s>\n<s>\tb <s> c </s> \n");
    let (options, mut trainer) =
        (Options::of_order(3), Trainer::new(&Options::of_order(3)).unwrap());
    let (corpus, notices) = with_notices(|progress| {
        trainer.add_text(reader(wrapped), progress).unwrap();
        Trainer::read_corpus(reader(wrapped), progress).unwrap()
    });
    assert_eq!(notices.matches("2 lines are wrapped").count(), 2, "{notices}");
    for model in [trainer.build(&|_| {}), Model::train(&corpus, &options, &|_| {})] {
        assert_eq!(
            to_arpa(&model.unwrap()),
            to_arpa(&train(&Vec::from_iter(plain.lines()), &options))
        );
    }
    assert!(matches!(Trainer::check_text(reader(wrapped)), Err(TrainError::Wrapped(_))));
    assert!(Trainer::check_text(reader("<s> a </s>\nb")).is_ok());
    let model = train(&["a b"], &options);
    assert_eq!(model.score_line("<s> a b </s>"), model.score_line("a b"));
}

#[test]
fn a_list_of_words_may_have_numbers_and_markers() {
    for list in ["a\nb\nnew\n", "new a\n\nb", "<s> 1\n</s> 2\n<unk> 3\na 4\nb 5\nnew\t6\n"] {
        let vocabulary = Trainer::read_vocabulary(reader(list)).ok();
        let model = train(&["a b c"], &Options { vocabulary, ..Options::of_order(2) });
        assert!(model.words_with_prefix("").map(|(_, word)| word).eq(["a", "b", "new"]), "{list}");
        assert_contexts_sum_to_one(&model);
    }
}

#[test]
fn placeholders_outlive_a_limited_vocabulary_and_an_export() {
    let [url, email] = [Markup::Url, Markup::Email].map(|kind| Placeholder::new(kind, 0));
    let corpus = Corpus::from_sentences([["see", url.as_word()], ["read", url.as_word()]]);
    let options = Options { vocabulary: Some(["see"].into_iter().collect()), ..Options::default() };
    let trained = Model::train(&corpus, &options, &|_| {}).unwrap();
    for model in [from_arpa(&to_arpa(&trained)).unwrap(), trained] {
        assert_eq!(model.id(url.as_word()), url.id());
        assert_eq!([email.as_word(), "read"].map(|word| model.id(word)), [WordId::UNKNOWN; 2]);
        assert_contexts_sum_to_one(&model);
    }
}

#[test]
fn a_long_line_and_a_long_word_are_learned() {
    let lines = [text(2000, 50, 4).join(" "), "x".repeat(1 << 20)];
    assert!(lines[0].split(' ').count() > 10_000);
    let options = Options::of_order(3);
    let model = from_arpa(&to_arpa(&train(&lines, &options))).unwrap();
    assert_scores_as(&model, &kneser_ney(&lines, &options), &lines);
}

#[test]
fn wrong_options_are_refused_before_any_text() {
    for order in [0, MAX_ORDER + 1] {
        assert!(matches!(Trainer::new(&Options::of_order(order)), Err(TrainError::Order(_))));
    }
    for prune in [vec![1, 0], vec![0, 0, 0]] {
        let options = Options { prune, ..Options::of_order(2) };
        assert!(matches!(Trainer::new(&options), Err(TrainError::Pruning(_))));
    }
    let nothing = Model::train(&Corpus::from_lines(["", " "]), &Options::default(), &|_| {});
    assert!(matches!(nothing, Err(TrainError::NoText)));
}
