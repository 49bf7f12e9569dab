//! The compact layout, against the exact one.

use mynah_lm::*;

use crate::support::*;

fn compact(model: &Model, probability_bits: u8, backoff_bits: u8) -> Model {
    let layout = Layout::Compact { probability_bits, backoff_bits };
    Model::from_bytes(&bytes_of(&model.to_layout(layout, 1 << 30, &|_| {}).unwrap())).unwrap()
}

fn perplexity(model: &Model, lines: &[String]) -> f64 {
    lines.iter().map(|line| model.score_line(line)).sum::<Score>().perplexity()
}

#[test]
fn enough_bits_lose_nothing() {
    // Three words fill every bucket that they can; thousands take several bands.
    for (order, words, lines) in [(1, 20, 50), (2, 3000, 900), (5, 300, 400), (8, 3, 700)] {
        let exact = train(&text(lines, words, 1), &Options::of_order(order));
        let model = compact(&exact, 16, 16);
        assert_eq!(to_arpa(&model), to_arpa(&exact));
        assert_scores_as(&model, &listing(&exact), &text(60, words + 5, 2));
        let back = model.to_layout(Layout::Exact, 0, &|_| {}).unwrap();
        assert_eq!((back.layout(), to_arpa(&back)), (Layout::Exact, to_arpa(&exact)));
    }
}

#[test]
fn every_way_of_asking_gives_what_the_model_lists() {
    let (lines, others) = (text(1500, 400, 1), text(100, 420, 2));
    let exact = train(&lines, &Options { prune: vec![0, 0, 0, 1], ..Options::of_order(4) });
    for (bits, tolerance) in [((8, 8), 0.002), ((5, 3), 0.03), ((1, 1), 0.6)] {
        let model = compact(&exact, bits.0, bits.1);
        let listed = listing(&model);
        assert!(listed.0.keys().eq(listing(&exact).0.keys()));
        assert_scores_as(&model, &listed, &others);
        let ratio = perplexity(&model, &others) / perplexity(&exact, &others);
        assert!((ratio - 1.0).abs() < tolerance, "{bits:?}: {ratio}");

        let ids = |line: &String| line.split(' ').map(|word| model.id(word)).collect::<Vec<_>>();
        let alone: Vec<_> = others.iter().map(|line| model.score_line(line)).collect();
        assert_eq!(model.score_sentences(others.iter().map(ids)), alone);
        let (mut queries, mut expected) = (Vec::new(), Vec::new());
        for line in others.iter().chain(&lines[..100]) {
            ids(line).into_iter().fold(model.start_state(), |state, word| {
                queries.push(Query { state, word, log10: 0.0 });
                expected.push(model.score(&state, word));
                model.score(&state, word).1
            });
        }
        let (state, predictor) = (queries[queries.len() - 1].state, Predictor::new(&model));
        model.score_batch(&mut queries);
        assert!(queries.iter().map(|query| (query.log10, query.state)).eq(expected));
        let next: Vec<_> = predictor.next_words(&state).collect();
        assert_eq!(next.len() as u64, model.counts()[0] - 1);
        assert!(next.is_sorted_by(|a, b| a.1 >= b.1 - 1e-5));
    }
}

#[test]
fn the_bytes_depend_on_no_thread_budget_or_route() {
    let (lines, folder) = (text(14_000, 900, 3), tempfile::tempdir().unwrap());
    let options = Options { order: 4, ..Options::recommended() };
    let expected = bytes_of(&on_threads(1, || train(&lines, &options)));
    let trainer = Trainer::of([&Corpus::from_lines(&lines)], &Options { memory: 0, ..options });
    on_threads(3, || trainer.unwrap().save(folder.path().join("lm"), &|_| {}).unwrap());
    assert!(std::fs::read(folder.path().join("lm")).unwrap() == expected);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    let exact = train(&lines, &Options::of_order(4));
    assert!(bytes_of(&compact(&from_arpa(&to_arpa(&exact)).unwrap(), 8, 8)) == expected);
    assert!(3 * expected.len() < bytes_of(&exact).len());
}

#[test]
fn a_mixture_is_as_good_as_that_of_the_exact_models() {
    let parts =
        [1, 2].map(|seed| train(&text(800, 100 * seed, seed.into()), &Options::of_order(4)));
    let mix = |main| Model::mix(&[main, &parts[1]], &[0.8, 0.2], &|_| {}).unwrap();
    let (rounded, lines) = (compact(&parts[0], 8, 8), text(300, 150, 3));
    let (found, expected) = (mix(&rounded), mix(&parts[0]));
    assert_eq!(found.counts(), expected.counts());
    assert!((perplexity(&found, &lines) / perplexity(&expected, &lines) - 1.0).abs() < 0.005);
}

#[test]
fn words_keep_their_classes() {
    let lines = text(200, 60, 1);
    let corpus = Corpus::from_lines(&lines);
    let classes = Classes::cluster(&corpus, 8, &|_| {}).unwrap();
    let exact = Model::train_on_classes(&corpus, &classes, &Options::of_order(4), &|_| {}).unwrap();
    assert_eq!(perplexity(&compact(&exact, 16, 16), &lines), perplexity(&exact, &lines));
}

#[test]
fn impossible_bits_are_refused() {
    for (probability_bits, backoff_bits) in [(0, 8), (8, 0), (17, 8), (8, 17)] {
        let layout = Layout::Compact { probability_bits, backoff_bits };
        let refusal = Trainer::new(&Options { layout, ..Options::default() });
        assert!(matches!(refusal, Err(TrainError::Bits)));
    }
}

/// A name would stay behind after `kill -9`. Making or removing one changes the folder's time.
#[cfg(target_os = "linux")]
#[test]
fn the_exact_model_on_the_way_never_has_a_name() {
    use std::{fs, sync::Mutex, time::UNIX_EPOCH};

    let (folder, times) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    fs::File::open(folder.path()).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let note_time = |_: Progress<'_>| {
        times.lock().unwrap().push(fs::metadata(folder.path()).unwrap().modified().unwrap())
    };
    let options = Options { layout: Layout::COMPACT, ..Options::of_order(3) };
    let trainer = Trainer::of([&Corpus::from_lines(text(200, 300, 1))], &options).unwrap();
    trainer.save(folder.path().join("model"), &note_time).unwrap();
    assert_eq!(times.into_inner().unwrap().last(), Some(&UNIX_EPOCH));
}
