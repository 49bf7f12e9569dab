//! Training on awkward corpora, on any threads and memory, and with an observer.

mod shared;

use std::{fs, sync::Mutex};

use mynah_io::Stored;
use mynah_phrase::{InDomain, PhraseOptions, PhraseTrainer, Pruning, Smoothing, TrainError};
use mynah_vocab::{
    AlignedSentence, Corpus, Link, Markup, Meaning, Occurrence, PairObserver, PhraseSource,
    Placeholder, Progress, WordClass, WordId,
};
use shared::{Aligned, names, pairs_of};

#[test]
fn threads_and_memory_do_not_change_the_bytes() {
    let (corpus, folder) = (Aligned::random(1, 4000, 12), tempfile::tempdir().unwrap());
    let path = folder.path().join("table");
    let options = |memory| PhraseOptions {
        smoothing: Smoothing::KneserNey,
        in_domain: Some(InDomain { weight: 3, ..InDomain::new(0..700) }),
        memory,
        ..PhraseOptions::default()
    };
    corpus.table(options(1 << 30)).save(&path).unwrap();
    let expected = (fs::read(&path).unwrap(), corpus.moses_text(options(1 << 30)));
    assert!(expected.1.lines().is_sorted());
    for (threads, memory) in [(1, 1 << 30), (5, 1 << 30), (3, 0), (3, 24 << 20)] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            corpus.trainer(options(memory)).train_to(&path, &mut ()).unwrap();
            let found = (fs::read(&path).unwrap(), corpus.moses_text(options(memory)));
            assert!(found == expected, "{threads} threads, {memory} bytes");
        });
    }
}

#[test]
fn an_unlinked_word_joins_either_neighbour() {
    let pairs = pairs_of(&Aligned::new(&[["a b", "x y z", "0-0 1-2"]]).table(Default::default()));
    assert_eq!(names(&pairs), ["a = x", "a = x y", "a b = x y z", "b = y z", "b = z"]);
    assert_eq!(pairs[&("b".into(), "y z".into())].1, [Link::new(0, 1)]);
    assert_eq!(pairs[&("b".into(), "z".into())].1, [Link::new(0, 0)]);
}

#[test]
fn sides_must_agree_on_placeholders() {
    let [first, second] = [0, 1].map(|index| Placeholder::new(Markup::Mention, index).as_word());
    let corpus = Aligned {
        source: Corpus::from_sentences([[first, second], ["a", first], [first, first]]),
        target: Corpus::from_sentences([[second, first], ["x", "y"], [first, "z"]]),
        links: (0..3).map(|_| [Link::new(0, 0), Link::new(1, 1)]).collect(),
    };
    let expected = [
        format!("{first} = {first}"),
        format!("{first} {second} = {second} {first}"),
        "a = x".into(),
    ];
    assert_eq!(names(&pairs_of(&corpus.table(Default::default()))), expected);
}

#[test]
fn numbers_can_be_made_to_keep_their_digits() {
    let corpus = Aligned::new(&[
        ["um 14", "at 2", "0-0 1-1"],
        ["seit 2009", "since", "0-0"],
        ["2:1", "2-1", "0-0"],
        ["1.", "first", "0-0"],
        ["zwei", "2", "0-0"],
        ["5 6", "6th 5", "0-0 1-1"],
    ]);
    let all = names(&pairs_of(&corpus.table(Default::default())));
    assert!(all.contains(&"14 = 2".into()) && all.contains(&"seit 2009 = since".into()));
    let table = corpus.table(PhraseOptions { keep_numbers: true, ..Default::default() });
    let kept = ["1. = first", "2:1 = 2-1", "5 6 = 6th 5", "seit = since", "um = at", "zwei = 2"];
    assert_eq!(names(&pairs_of(&table)), kept);
}

#[test]
fn useless_pairs_are_left_out() {
    let twice = ["a b", "x y", "0-0 1-1"];
    let corpus = Aligned::new(&[twice, twice, ["a c", "z w", "0-0 1-1"]]);
    let pruning = Some(Pruning { threshold: f64::INFINITY, ..Pruning::default() });
    let options = PhraseOptions { pruning, ..Default::default() };
    let pairs = pairs_of(&corpus.table(options));
    assert_eq!(names(&pairs), ["a = x", "a = z", "a b = x y", "b = y", "c = w"]);
}

/// Long phrases over 12 words are mostly unique, and short ones repeat.
#[test]
fn pruning_keeps_what_it_must_with_the_scores_of_the_whole_table() {
    let corpus = Aligned::random(2, 1500, 12);
    let options = |pruning, memory| PhraseOptions {
        in_domain: Some(InDomain { weight: 1, ..InDomain::new(0..50) }),
        pruning,
        quantize: false,
        memory,
        ..PhraseOptions::recommended()
    };
    let whole = pairs_of(&corpus.table(options(None, 1 << 30)));
    let strict = Some(Pruning { threshold: 6.0, translations: 5, ..Pruning::default() });
    let mut pruned = pairs_of(&corpus.table(options(strict, 1 << 30)));
    assert!((whole.len() / 10..whole.len() / 2).contains(&pruned.len()), "{}", pruned.len());
    assert!(pruned.iter().all(|(pair, scores)| whole[pair] == *scores));
    assert_eq!(pairs_of(&corpus.table(options(strict, 0))), pruned);

    assert!(whole.iter().all(|(pair, own)| own.0[4] == 0.0 || pruned.contains_key(pair)));
    pruned.retain(|_, own| own.0[4] == 0.0);
    for word in (0..12).map(|number| format!("w{number}")) {
        assert!(pruned.keys().filter(|pair| pair.0 == word).count() <= 5);
    }
    // A corpus this small loses nothing but the worst translations of frequent phrases.
    let lenient = Some(Pruning { translations: usize::MAX, ..Pruning::default() });
    assert!(corpus.table(options(lenient, 1 << 30)).pair_count() > whole.len() * 99 / 100);
}

#[test]
fn a_quantised_table_has_the_same_pairs_and_nearly_the_same_scores() {
    for words in [5, 3000] {
        let corpus = Aligned::random(3, 300, words);
        let [exact, quantized] = [false, true].map(|quantize| {
            let in_domain = Some(InDomain::new(0..50));
            let rest = PhraseOptions::recommended();
            pairs_of(&corpus.table(PhraseOptions { quantize, in_domain, max_len: 8, ..rest }))
        });
        assert_eq!(names(&quantized), names(&exact));
        for (found, expected) in quantized.values().zip(exact.values()) {
            assert_eq!((&found.0[4..], &found.1), (&expected.0[4..], &expected.1));
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 0.001 + 0.063 * b.abs().sqrt();
            assert!(found.0.iter().zip(&expected.0).all(is_near), "{found:?} {expected:?}");
        }
    }
}

/// Capitals are function words, `!` negates, `(` is a fence, and digits are themselves.
fn meaning(word: &str) -> Meaning {
    match word {
        "!" => Meaning::new(WordClass::Negation).with_concept("not"),
        "(" => Meaning::new(WordClass::Fence).with_concept("("),
        _ if word.contains(char::is_uppercase) => Meaning::new(WordClass::Function),
        _ => Meaning::of_digits(word).unwrap_or_default(),
    }
}

fn conserved(lines: &[[&str; 3]]) -> Vec<String> {
    let corpus = Aligned::new(lines);
    let trainer = corpus.trainer(Default::default()).conserving(meaning, meaning);
    names(&pairs_of(&trainer.train(&mut ()).unwrap()))
}

#[test]
fn a_conserving_table_loses_and_adds_nothing() {
    assert_eq!(conserved(&[["a b C", "x y", "0-0"]]), ["a = x"]);
    assert_eq!(conserved(&[["a C", "x", "0-0"]]), ["a = x", "a C = x"]);
    assert_eq!(conserved(&[["a b", "x Y", "0-0 1-1"]]), ["a = x"]);
    assert_eq!(conserved(&[["a ! 5", "x z 6", "0-0 1-1 2-2"]]), ["a = x"]);
    assert_eq!(conserved(&[["( a", "x (", "0-1 1-0"]]), ["( = (", "a = x"]);
    // `b` holds the negation, so `y` alone is its opposite.
    assert_eq!(conserved(&[["a b", "x ! y", "0-0 1-2"]]), ["a = x"]);
}

#[test]
fn a_conserving_table_finds_the_links_that_were_missed() {
    let far = conserved(&[["a b", "y x", "0-1"], ["b", "y", "0-0"]]);
    assert_eq!(far, ["a = x", "a b = y x", "b = y"]);
    let minister = ["minister", "minister", "0-0"];
    let part = conserved(&[["finanzminister", "finance minister", "0-0"], minister, minister]);
    assert_eq!(part, ["finanzminister = finance minister", "minister = minister"]);
}

#[test]
fn empty_and_unlinked_pairs_are_skipped_and_reported() {
    let corpus = Aligned::new(&[["", "x", ""], ["a", "x", "0-0"], ["a", "", ""], ["b", "y", ""]]);
    let notices = Mutex::new(Vec::new());
    let on_progress = |news: Progress<'_>| {
        if let Progress::Notice(notice) = news {
            notices.lock().unwrap().push(notice.to_owned());
        }
    };
    let trainer = corpus.trainer(Default::default()).on_progress(&on_progress);
    let pairs = pairs_of(&trainer.train(&mut ()).unwrap());
    assert_eq!(pairs.into_values().collect::<Vec<_>>(), [(vec![0.0; 4], vec![Link::new(0, 0)])]);
    assert_eq!(
        *notices.lock().unwrap(),
        ["skipped 2 of 4 sentence pairs: an empty side", "skipped 1 of 4 sentence pairs: no links"]
    );
}

#[test]
fn an_empty_corpus_gives_an_empty_table() {
    let table = Aligned::new(&[]).table(Default::default());
    assert_eq!(
        (table.pair_count(), table.find(&[WordId::UNKNOWN]), table.find(&[])),
        (0, None, None)
    );
    assert_eq!(Aligned::new(&[]).moses_text(Default::default()), "");
}

#[test]
fn long_sentences_and_long_words_train() {
    let mut words: Vec<_> = (1..70_000).map(|number| format!("w{number}")).collect();
    words.push("w".repeat(1 << 20));
    let side = Corpus::from_sentences([&words]);
    let links = [(0..70_000).map(|at| Link::new(at, at))].into_iter().collect();
    let corpus = Aligned { source: side.clone(), target: side, links };
    let table = corpus.table(PhraseOptions { max_len: 2, ..Default::default() });
    let pairs = pairs_of(&table);
    assert_eq!(pairs.len(), 2 * 70_000 - 1);
    assert!(pairs.keys().all(|(source, target)| source == target));
}

#[test]
fn a_limit_keeps_the_most_frequent_translations_with_their_scores() {
    let lines = ["x", "y", "z", "y", "z", "z"].map(|target| ["a", target, "0-0"]);
    let mut expected = pairs_of(&Aligned::new(&lines).table(Default::default()));
    expected.remove(&("a".into(), "x".into())).unwrap();
    let options = PhraseOptions { max_translations: 2, ..Default::default() };
    assert_eq!(pairs_of(&Aligned::new(&lines).table(options)), expected);
}

#[test]
fn faults_are_refused_before_training() {
    let error = |corpus: &Aligned, options| {
        PhraseTrainer::new(&corpus.source, &corpus.target, &corpus.links, options).unwrap_err()
    };
    let mut corpus = Aligned::new(&[["a", "x", "0-0"], ["a b", "x", "1-1"]]);
    assert!(matches!(error(&corpus, Default::default()), TrainError::LinkOutside { line: 2, .. }));
    let part = |sentences, weight| Some(InDomain { weight, ..InDomain::new(sentences) });
    for options in [
        PhraseOptions { max_len: 0, ..Default::default() },
        PhraseOptions { max_len: 9, ..Default::default() },
        PhraseOptions { in_domain: part(0..3, 1), ..Default::default() },
        PhraseOptions { in_domain: part(0..2, 0), ..Default::default() },
    ] {
        assert!(matches!(error(&corpus, options), TrainError::InvalidOption(_)));
    }
    corpus.links.push([]);
    assert!(matches!(
        error(&corpus, Default::default()),
        TrainError::DifferentLengths { sources: 2, targets: 2, links: 3 }
    ));
}

/// Counts how often each pair starts a sentence, and how often it does not.
#[derive(Default)]
struct Starts(Mutex<Vec<[f32; 2]>>);

impl PairObserver for Starts {
    type Scratch = ();
    type Scores = [f32; 2];

    fn label(&self, (): &mut (), _: AlignedSentence<'_>, all: &[Occurrence], labels: &mut [u8]) {
        all.iter().zip(labels).for_each(|(at, label)| *label = u8::from(at.source.start > 0));
    }

    fn score(&self, _: &[WordId], _: &[WordId], labels: &[(u8, u32)]) -> [f32; 2] {
        [0, 1].map(|own| labels.iter().filter(|l| l.0 == own).map(|l| l.1 as f32).sum())
    }

    fn keep(&self, scores: &[[f32; 2]]) {
        self.0.lock().unwrap().extend(scores);
    }
}

#[test]
fn an_observer_gets_the_labels_of_each_pair_by_its_id() {
    let corpus = Aligned::new(&[["a a b", "x x y", "0-0 1-1 2-2"], ["b a", "y x", "0-0 1-1"]]);
    let mut starts = Starts::default();
    let options = PhraseOptions { max_len: 1, ..Default::default() };
    let table = corpus.trainer(options).train(&mut starts).unwrap();
    let counts = starts.0.into_inner().unwrap();
    assert_eq!(counts.len(), 2);
    table.for_each(|source, translations| {
        let is_a = table.source_vocabulary().word(source[0]) == "a";
        assert_eq!(
            counts[translations.pairs[0].index()],
            if is_a { [1.0, 2.0] } else { [1.0, 1.0] }
        );
    });
}
