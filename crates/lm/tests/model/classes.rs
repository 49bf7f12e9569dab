//! Word classes, and models over them.

use fastrand::Rng;
use mynah_io::Stored;
use mynah_lm::{Classes, MixError, Model, Options, TrainError};
use mynah_vocab::{Corpus, LanguageModel, WordId};

use crate::support::*;

const GROUPS: [[&str; 3]; 3] = [["the", "a", "one"], ["cat", "dog", "hen"], ["sat", "ran", "ate"]];

fn corpus() -> Corpus {
    let mut random = Rng::with_seed(1);
    Corpus::from_sentences((0..200).map(|_| GROUPS.map(|group| group[random.usize(..3)])))
}

#[test]
fn words_with_the_same_neighbours_share_a_class() {
    let classes = Classes::cluster(&corpus(), 3, &|_| {}).unwrap();
    let mut found = GROUPS.map(|group| group.map(|word| classes.of(word).unwrap()));
    found.sort_unstable();
    assert_eq!(found, [[0; 3], [1; 3], [2; 3]]);
    assert_eq!(classes.of("new"), None);
}

#[test]
fn a_class_model_scores_words_as_their_classes_after_saving_too() {
    let (corpus, options) = (corpus(), Options::of_order(7));
    let classes = Classes::cluster(&corpus, 3, &|_| {}).unwrap();
    let trained = Model::train_on_classes(&corpus, &classes, &options, &|_| {}).unwrap();
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    trained.save(&path).unwrap();

    let name = |word| format!("class{}", classes.of(word).unwrap());
    let names = (0..corpus.len()).map(|sentence| corpus.words(sentence).map(name));
    let expected = Model::train(&Corpus::from_sentences(names), &options, &|_| {}).unwrap();
    for model in [Model::open(&path).unwrap(), trained] {
        for words in [["a", "hen", "sat"], ["ran", "the", "the"]] {
            let score = expected.score_line(&words.map(name).join(" "));
            assert_eq!(model.score_line(&words.join(" ")), score);
        }
        assert_eq!(model.id("new"), WordId::UNKNOWN);
        assert_eq!(Model::mix(&[&model], &[1.0], &|_| {}).unwrap_err(), MixError::OverClasses(0));
    }
}

#[test]
fn any_number_of_classes_gives_a_sound_model() {
    let corpus = Corpus::from_lines(text(60, 200, 1));
    for count in [1, 2, 17, 300] {
        let classes = Classes::cluster(&corpus, count, &|_| {}).unwrap();
        assert!(corpus.vocabulary().words().all(|(_, word)| classes.of(word).unwrap() < count));
        let model = Model::train_on_classes(&corpus, &classes, &Options::of_order(3), &|_| {});
        let (arpa, line) = (to_arpa(model.as_ref().unwrap()), "w0 w1 w7 new w2");
        assert_eq!(from_arpa(&arpa).unwrap().score_line(line), model.unwrap().score_line(line));
        // Without the comments, as other toolkits read it.
        assert_contexts_sum_to_one(&from_arpa(&arpa[arpa.find("\\data").unwrap()..]).unwrap());
    }
    for count in [0, Classes::MAX + 1] {
        assert!(matches!(Classes::cluster(&corpus, count, &|_| {}), Err(TrainError::Classes(_))));
    }
    let nothing = Corpus::from_lines([""]);
    let classes = Classes::cluster(&nothing, 2, &|_| {}).unwrap();
    let model = Model::train_on_classes(&nothing, &classes, &Options::default(), &|_| {});
    assert!(matches!(model, Err(TrainError::NoText)));
}
