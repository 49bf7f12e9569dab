//! Scores, the check for parallel text, translations and further training, on a made-up language
//! pair in which the source word `sN` translates as `tN`.

use mynah_align::{
    Aligner, Corpus, Decoding, Error, Linking, Scratch, Stored, TrainOptions, check_parallel,
};

type Sentence = Vec<u32>;

/// Low numbers are frequent, as in real text.
fn sentences(count: usize, words: std::ops::Range<u32>) -> Vec<Sentence> {
    let mut random = fastrand::Rng::with_seed(words.end.into());
    let mut sentence = |_| {
        let length = random.usize(4..16);
        (0..length)
            .map(|_| words.start + (random.f32().powi(3) * words.len() as f32) as u32)
            .collect()
    };
    (0..count).map(&mut sentence).collect()
}

fn spell(side: &str, sentence: &[u32]) -> Vec<String> {
    sentence.iter().map(|word| format!("{side}{word}")).collect()
}

fn corpus<'a>(side: &str, sentences: impl IntoIterator<Item = &'a Sentence>) -> Corpus {
    Corpus::from_sentences(sentences.into_iter().map(|sentence| spell(side, sentence)))
}

fn train(text: &[Sentence]) -> Aligner {
    Aligner::train(&corpus("s", text), &corpus("t", text), &TrainOptions::default(), &|_| {})
        .unwrap()
}

#[test]
fn translations_score_above_zero_and_each_kind_of_fault_below() {
    let (text, scratch) = (sentences(2100, 0..300), &mut Scratch::default());
    let aligner = train(&text[100..]);
    let mut errors = 0;
    for (own, other) in text[..100].iter().zip(&text[100..]) {
        let unrelated: Vec<_> = other.iter().cycle().take(own.len()).copied().collect();
        let mut score = |target: Vec<String>| aligner.score(spell("s", own), target, scratch).score;
        assert!(score(spell("t", own)) > 0.0);
        assert_eq!(score(Vec::new()), -99.0);
        let faults = [spell("t", &unrelated), spell("s", own), spell("t", &own[..own.len() / 2])];
        errors += faults.into_iter().map(score).filter(|&score| score > 0.0).count();
    }
    assert!(errors < 10, "{errors}");

    // Far longer than a window.
    let long = text[..100].concat();
    let score = aligner.score(spell("s", &long), spell("t", &long), scratch).score;
    assert!((2.0..6.0).contains(&score), "{score}");
}

#[test]
fn scoring_gives_the_same_links_with_their_probabilities() {
    let mut text = sentences(600, 0..200);
    text.extend([Vec::new(), text[..60].concat()]);
    let (source, target, trained) = (corpus("s", &text), corpus("t", &text), train(&text));
    for decoding in [Linking::default().decoding, Decoding::Viterbi] {
        let aligner =
            trained.clone().with_linking(Linking { decoding, ..Linking::default() }).unwrap();
        let links = aligner.align_corpus(&source, &target, &|_| {}).unwrap();
        let scored = aligner.score_corpus(&source, &target, &|_| {}).unwrap();
        assert!(scored.iter().map(|pair| &pair.links[..]).eq(links.iter()));
        assert!(
            scored.iter().flat_map(|pair| &pair.probabilities).all(|p| (0.8..=1.0).contains(p))
        );

        // One word has two equal candidates, which share the belief of one direction.
        let doubt = aligner.score(["s7", "s7"], ["t7"], &mut Scratch::default());
        assert!(!doubt.links.is_empty() && doubt.probabilities.iter().sum::<f32>() < 1.6);
    }
}

#[test]
fn text_that_is_not_parallel_is_refused_with_the_place() {
    // Enough for the first look to be a sample.
    let text = sentences(13_001, 0..500);
    let check = |pairs: usize, line: &dyn Fn(usize) -> usize| {
        check_parallel(
            &corpus("s", &text[..pairs]),
            &corpus("t", (0..pairs).map(|n| &text[line(n)])),
        )
    };
    let refusal = |pairs, line: &dyn Fn(usize) -> usize| match check(pairs, line) {
        Err(Error::NotParallel { first, slip }) => (first, slip),
        other => panic!("{other:?}"),
    };
    for pairs in [60, 13_000] {
        assert_eq!(check(pairs, &|n| n), Ok(vec![]));
        assert_eq!(refusal(pairs, &|n| n * 7919 % pairs), (0, None));
    }
    for (pairs, at) in [(1000, 0), (1000, 40), (1000, 500), (13_000, 12_970)] {
        let (first, slip) = refusal(pairs, &|n| n + usize::from(n >= at));
        assert!(first.abs_diff(at) < 3 && slip == Some(-1), "{at}: {first} {slip:?}");
    }
    let (first, slip) = refusal(1000, &|n| if (300..400).contains(&n) { n - 3 } else { n });
    assert!(first.abs_diff(300) < 3 && slip == Some(3), "{first} {slip:?}");
    let (first, slip) = refusal(1000, &|n| if n < 600 { n } else { n * 11 });
    assert!(first.abs_diff(600) < 3 && slip.is_none(), "{first} {slip:?}");

    // A fifth is wrong, scattered or in one block.
    for is_wrong in [|n| n % 5 == 4, |n| (1000..1400).contains(&n)] {
        let found = check(2000, &|n| if is_wrong(n) { n * 5 } else { n }).unwrap();
        let right = found.iter().filter(|&&n| is_wrong(n)).count();
        assert!(right > 340 && found.len() - right < 20, "{right} of {}", found.len());
    }
}

#[test]
fn text_that_can_show_nothing_passes() {
    let terms: Vec<_> = (0..500).map(|word| vec![word]).collect();
    let few = sentences(7, 0..1000);
    for text in [terms, few.iter().cycle().take(700).cloned().collect(), few, Vec::new()] {
        assert_eq!(check_parallel(&corpus("s", &text), &corpus("t", &text)), Ok(vec![]));
    }
    let unsegmented =
        sentences(500, 0..300).iter().map(|words| spell("s", words).concat()).collect::<Vec<_>>();
    let target = corpus("t", &sentences(500, 0..300));
    assert_eq!(check_parallel(&Corpus::from_lines(unsegmented), &target), Ok(vec![]));
}

#[test]
fn translations_are_the_relative_frequencies_of_the_true_ones() {
    // The word 0 is `t0` three times in four, and otherwise `t1000`.
    let text = sentences(2000, 0..300);
    let mut rendered = text.clone();
    rendered
        .iter_mut()
        .flatten()
        .filter(|word| **word == 0)
        .step_by(4)
        .for_each(|word| *word = 1000);
    let aligner =
        Aligner::train(&corpus("s", &text), &corpus("t", &rendered), &Default::default(), &|_| {})
            .unwrap();
    let [("t0", usual), ("t1000", rare), ..] = aligner.translations("s0")[..] else { panic!() };
    assert!((usual - 0.75).abs() < 0.02 && (rare - 0.25).abs() < 0.02, "{usual} {rare}");
    assert!(aligner.translations("unseen").is_empty());

    let dictionary = aligner.dictionary();
    let wrong: Vec<_> = dictionary.iter().filter(|entry| entry.0[1..] != entry.1[1..]).collect();
    assert_eq!((dictionary.len(), wrong), (301, vec![&("s0", "t1000", rare)]));
    let mut table = Vec::new();
    aligner.write_lexical_table(&mut table).unwrap();
    assert!(table.starts_with(format!("t0 s0 {usual:.7}\nt1000 s0 ").as_bytes()));
}

#[test]
fn further_training_learns_new_words_and_keeps_the_old() {
    let folder = tempfile::tempdir().unwrap();
    for (old, new) in [(1500, 300), (30, 1500)] {
        let (old, new) = (sentences(old, 0..100), sentences(new, 50..150));
        let (source, target) = (corpus("s", &new), corpus("t", &new));
        let files = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let further = pool.install(|| train(&old).train_further(&source, &target, &|_| {}));
            further.unwrap().save(folder.path().join("model")).unwrap();
            std::fs::read(folder.path().join("model")).unwrap()
        });
        assert!(files[0] == files[1]);

        let further = Aligner::open(folder.path().join("model")).unwrap();
        let retrained = train(&[old, new].concat());
        for word in [0, 1, 50, 60, 101, 110] {
            let (source, target) = (format!("s{word}"), format!("t{word}"));
            assert_eq!(further.translations(&source)[0].0, target);
            // A score rests on the counts and the frequencies of both texts together.
            let [found, expected] = [&further, &retrained].map(|model| {
                model.score([&source; 3], [&target; 3], &mut Scratch::default()).score
            });
            assert!((found - expected).abs() < 0.3, "{word}: {found}, not {expected}");
        }
    }
}
