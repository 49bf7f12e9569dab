//! German verbs in English order.

mod shared;

use mynah_text::{Language, Pipeline, Preparation, TrainingText};
use mynah_vocab::Words;

fn prepared(preparation: Preparation, lines: &[String]) -> Vec<Words> {
    let mut text = TrainingText::raw(Preparation { compounds: false, ..preparation });
    text.add_pairs(lines.iter().map(|line| (line, line)));
    let source = text.finish(&|_| {}).source;
    (0..source.len()).map(|line| source.words(line).collect()).collect()
}

#[test]
fn verbs_move_to_their_subject() {
    for (german, expected) in [
        ("Er hat das Spiel nicht gesehen. #wm", "er hat nicht gesehen das spiel . <hashtag1>"),
        (
            "Gestern hat der Sohn des Trainers ein Tor geschossen",
            "gestern der sohn des trainers hat geschossen ein tor",
        ),
        ("Hast du schon den Ball gefunden?", "hast du schon gefunden den ball ?"),
        ("Ich weiß, dass sie den Ball finden wird.", "ich weiß , dass sie wird finden den ball ."),
        ("der Mann, der den Ball holte", "der mann , der holte den ball"),
        (
            "der Ball, mit dem wir oft \"Fangen\" spielen",
            "der ball , mit dem wir oft spielen \" fangen \"",
        ),
        (
            "Er kam, um Bier zu holen und Brot zu kaufen",
            "er kam , um zu holen bier und zu kaufen brot",
        ),
        ("Sie fängt das neue Spiel an.", "sie fängt an das neue spiel ."),
        ("Kim, der Trainer, hat das Tor gesehen", "kim , der trainer , hat gesehen das tor"),
        (
            "Berlin - Der neue Trainer kehrt bald zurück",
            "berlin - der neue trainer kehrt zurück bald",
        ),
        ("Das von ihm gebaute Haus ist alt", "das haus gebaute von ihm ist alt"),
        ("Der 44jährige Mann hat gewonnen", "der 44 @-@ jährige mann hat gewonnen"),
        ("Wir sind die besten", "wir sind die besten"),
    ] {
        assert_eq!(
            prepared(shared::german_to_english(), &[german.into()])[0].to_string(),
            expected
        );
    }
}

#[test]
fn english_verbs_move_to_the_end_of_their_clause() {
    let into_german = Preparation::new(Language::English, Language::German);
    for (english, expected) in [
        ("We won't raise taxes. #tax", "we will not taxes raise . <hashtag1>"),
        ("It has been sold in May", "it has in may sold been"),
        ("I know that she will find the ball, too", "i know that she the ball find will , too"),
        ("He came to fetch the ball and left", "he came the ball to fetch and left"),
        ("We will buy bread and milk", "we will bread and milk buy"),
        ("Yesterday we have sold it", "yesterday have we it sold"),
        ("In May, the club will sell it", "in may , will the club it sell"),
        ("We have a ball", "we have a ball"),
    ] {
        assert_eq!(prepared(into_german, &[english.into()])[0].to_string(), expected);
    }
    let words: Vec<_> =
        "will have be to that if who and we the not sold find Kim #a ,".split(' ').collect();
    keeps_its_words(into_german, &words);
}

#[test]
fn a_noun_keeps_its_capital_only_if_it_is_another_word_without() {
    let mut text = TrainingText::raw(shared::german_to_english());
    let pairs = [
        ("Das Essen ist im Haus.", "The food is in the house."),
        ("Wir essen gern.", "We like to eat."),
    ];
    text.add_pairs(pairs.repeat(10));
    let corpora = text.finish(&|_| {});
    let words = |line| corpora.source.words(line).collect::<Words>().to_string();
    assert_eq!([0, 1].map(words), ["das Essen ist im haus .", "wir essen gern ."]);

    let pipeline = Pipeline::<shared::Bigrams>::new(corpora.model.unwrap(), None);
    for (input, expected) in [
        ("Ich will Essen", "ich will Essen"),
        ("Ich will essen", "ich will essen"),
        ("das essen ist gut", "das Essen ist gut"),
        ("wir essen gern", "wir essen gern"),
        // `haus` is known for a noun, so it is the subject.
        ("heute ist das haus gut", "heute das haus ist gut"),
    ] {
        assert_eq!(pipeline.prepare(input, |_| true).request().words.to_string(), expected);
    }
}

#[test]
fn any_clause_keeps_its_words() {
    let words: Vec<_> = "hat werden dass was und der die ein er sich mit um an ab auch nicht zu \
        aufzubauen Haus sehen kam 7 #a , , ? \""
        .split(' ')
        .collect();
    keeps_its_words(shared::german_to_english(), &words);
}

fn keeps_its_words(preparation: Preparation, words: &[&str]) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut line =
        |_| (0..random.usize(1..10)).flat_map(|_| [*random.choice(words).unwrap(), " "]).collect();
    let lines: Vec<String> = (0..50_000).map(&mut line).collect();
    let [moved, plain] =
        [true, false].map(|clauses| prepared(Preparation { clauses, ..preparation }, &lines));
    assert!(moved != plain);
    for (moved, plain) in moved.iter().zip(&plain) {
        let [mut moved, mut plain] = [moved, plain].map(|words| words.iter().collect::<Vec<_>>());
        moved.sort_unstable();
        plain.sort_unstable();
        assert_eq!(moved, plain);
    }
}
