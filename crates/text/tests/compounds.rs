//! What the training text teaches about splitting unknown German words.

mod shared;

use mynah_text::{Pipeline, TrainingText};
use shared::*;

/// The words that `input` is read as, after training on a few nouns and `more`.
fn read_as(input: &str, more: &[(&str, &str)]) -> String {
    let mut text = TrainingText::raw(german_to_english());
    text.add_pairs([("Die Tanne, der Berg und der Beginn", "The fir, the hill and the start"); 40]);
    text.add_pairs(more.iter().copied());
    let corpora = text.finish(&|_| {});
    let pipeline = Pipeline::<Bigrams>::new(corpora.model.unwrap(), None);
    let prepared = pipeline.prepare(input, |word| corpora.source.vocabulary().id(word).is_some());
    prepared.request().words.to_string()
}

#[test]
fn a_word_that_ends_as_many_names_do_stays_whole() {
    let names = ["in Bamberg", "in Arlberg", "in Kolberg"].map(|name| (name, name));
    assert_eq!(read_as("der Tannenberg", &[]), "der tanne berg");
    assert_eq!(read_as("der Tannenberg", &names), "der tannenberg");
}

#[test]
fn only_a_verb_gives_its_stem_to_a_compound() {
    let verb = [("Wir tanzen gern.", "We like to dance."); 40];
    let adjective = [("Die ganzen Tage.", "The whole days."); 40];
    assert_eq!(read_as("der Tanzbeginn", &verb), "der tanzen beginn");
    assert_eq!(read_as("der Ganzbeginn", &adjective), "der ganzbeginn");
}
