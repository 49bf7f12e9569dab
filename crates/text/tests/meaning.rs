//! What a translation keeps: quantities, names, code, inline markup and the terms of a glossary.

mod shared;

use mynah_io::{TextOptions, TextReader};
use mynah_text::{Glossary, Input, Language, LengthLimit, Preparation};
use mynah_vocab::WordClass;
use shared::*;

const REVERSING: Dictionary = Dictionary { drops_unknown: true, reverses: true };

fn check(cases: &[(&str, &str)]) {
    let pipeline = pipeline();
    for (source, expected) in cases {
        assert_eq!(translate(&pipeline, source).text, *expected);
    }
}

#[test]
fn words_share_a_concept_only_with_their_translations() {
    let model = corpora(german_to_english()).model.unwrap();
    let agree = |german, english| {
        let (source, target) = (model.source_meaning(german), model.target_meaning(english));
        source.concept.is_some() && source.concept == target.concept
    };
    for (german, right, wrong) in [
        ("keinen", "'t", "without"),
        ("billionen", "trillion", "billion"),
        ("milliarden", "billion", "million"),
        ("km", "kilometres", "miles"),
        ("zweihundertzwölf", "212", "twelve"),
        ("einundzwanzig", "twenty-one", "twenty"),
        ("1500", "1,500", "1.5"),
        ("3.", "third", "3m"),
        ("-5", "-5", "5"),
        ("&", "&", "and"),
    ] {
        assert!(agree(german, right) && !agree(german, wrong), "{german}");
    }
}

#[test]
fn without_lists_frequent_words_are_function_words() {
    let mut text =
        mynah_text::TrainingText::raw(Preparation::new(Language::Generic, Language::English));
    text.add_pairs(
        (0..2000).map(|n| (format!("le mot{} ?", char::from(b'a' + n as u8 % 26)), "a word ?")),
    );
    text.add_pairs([("le chat", "a cat")]);
    let model = text.finish(&|_| {}).model.unwrap();
    let classes = ["le", "chat", "?"].map(|word| model.source_meaning(word).class);
    assert_eq!(classes, [WordClass::Function, WordClass::Content, WordClass::Fence]);
}

#[test]
fn quantities_keep_their_value() {
    check(&[
        ("ja halb 8 und halb eins", "yes 7:30 and 12:30"),
        ("ja 9-17 Uhr, 8 Uhr, 14-16 Uhr", "yes 9 a.m.-5 p.m., 8 o'clock, 2-4 p.m."),
        ("ja 1,85m und 3mrd", "yes 1.85m and 3 billion"),
        ("ja siebenundachtzig", "yes 87"),
        ("ja 192.168.178.100 und 1.200.000.000", "yes 192.168.178.100 and 1,200,000,000"),
        ("ja Version 2.100 und 2.100", "yes Version 2.100 and 2,100"),
    ]);
    let reverse = pipeline_for(Preparation::new(Language::English, Language::German));
    let output = translate(&reverse, "12/25/2025, half past seven, 5bn, Zorb 3.11, 3.11 km");
    assert_eq!(output.text, "12/25/2025, 7:30 Uhr, 5 Mrd., Zorb 3.11, 3,11 km");
}

#[test]
fn a_negation_that_the_table_lacks_is_not_dropped() {
    let dropping = Dictionary { drops_unknown: true, reverses: false };
    let output = pipeline().translate(&dropping, "nee, das ist keinesfalls neu", &mut ());
    assert_eq!(output.text, "no, the is not new");
}

#[test]
fn names_after_a_title_are_copied() {
    check(&[
        ("Frau Trainerin Tor und Herr Jahr", "Frau Trainerin Tor and Mr Jahr"),
        ("ja Frau Spiel sagt", "yes Ms Spiel says"),
        ("die Frau Spiel", "the Frau game"),
    ]);
}

#[test]
fn a_noun_for_every_gender_is_one_word() {
    check(&[("ja Trainer*innen, Trainer:in, Trainer/-innen", "yes coach, coach, coach")]);
}

#[test]
fn a_capital_after_an_emoji_or_in_quotation_marks_stays() {
    check(&[("ja ☀️ Ist super", "yes ☀️ Is great"), ("ja \"Show\" und", "yes \"Show\" and")]);
}

#[test]
fn entities_are_read_as_their_characters() {
    check(&[
        ("das Fu&szlig;ballspiel&nbsp;ist sch&#246;n", "the football game is beautiful"),
        ("ja &amp; danke &lt;3 x.org/a?b&amp;c", "yes &amp; thanks &lt;3 x.org/a?b&amp;c"),
        ("&lt;b&gt; ja", "&lt;b&gt; yes"),
    ]);
}

const CODE: [&str; 22] = [
    "@anna.spiel@mastodon.social",
    "@anna-b.bsky.social",
    "192.168.178.100",
    "fe80::1",
    "2.4.1-beta",
    "{spiel}",
    "{{ das }}",
    "${tor}",
    "%d",
    "%1$s",
    "%(jahr)s",
    "%-5.2f",
    "%SPIEL%",
    r"C:\Das\Spiel\tor.txt",
    "/das/spiel",
    "~/tor",
    "das/spiel.rs",
    "das-spiel.txt",
    "das_spiel",
    "`das  Spiel`",
    ":tor:",
    "--das-spiel",
];

#[test]
fn every_copied_item_comes_out_once() {
    let (pipeline, mut random) = (pipeline(), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        let items = random.choose_multiple(CODE, 3);
        let mut words = [&items[..], &["das", "Spiel", "ist", "nicht", "xyzzy"]].concat();
        random.shuffle(&mut words);
        let source = words.join(random.choice([" ", ", "]).unwrap()) + ".";
        let translator = Dictionary { drops_unknown: random.bool(), reverses: random.bool() };
        let text = pipeline.translate(&translator, &source, &mut ()).text;
        assert!(items.iter().all(|item| text.matches(item).count() == 1), "{source}\n{text}");
    }
}

#[test]
fn markup_goes_around_the_translation_of_its_words() {
    for (source, expected) in [
        ("ja <b>das Spiel</b> danke", "thanks <b>game the</b> yes"),
        (
            "<p>ja <a href=\"/das > spiel\">Tor</a></p>",
            "<p><a href=\"/das > spiel\">goal</a> yes</p>",
        ),
        ("ja **sehr** _neu_ [Tor](x.org/a_(b))", "[goal](x.org/a_(b)) _new_ **very** yes"),
        ("ja ‚das Tor‘ neu", "new 'goal the' yes"),
        ("ja neu (das Tor) ich sage", "new yes (goal the) say I"),
        ("ja \"das Tor\" neu", "yes \"goal the\" new"),
        ("<li>ja neu</li><li>das Tor</li>", "<li>new yes</li><li>goal the</li>"),
        ("ja neu<br>das Tor", "new yes<br>goal the"),
        ("ja <b>T</b>or", "<b>goal</b> yes"),
        ("ja @<span>kim</span> neu", "new <span>@kim</span> yes"),
    ] {
        assert_eq!(pipeline().translate(&REVERSING, source, &mut ()).text, expected);
    }
}

/// The text without its tags, and whether those are well nested.
fn without_tags(text: &str) -> (String, bool) {
    let mut parts = text.split('<');
    let (mut plain, mut open, mut is_nested) = (parts.next().unwrap().to_owned(), Vec::new(), true);
    for (tag, rest) in parts.map(|part| part.split_once('>').unwrap()) {
        match tag.strip_prefix('/') {
            Some(name) => is_nested &= open.pop() == Some(name),
            None => open.extend(tag.split(' ').next()),
        }
        plain += rest;
    }
    (plain.split_whitespace().collect::<Vec<_>>().join(" "), is_nested && open.is_empty())
}

fn with_random_tags(words: &[&str], random: &mut fastrand::Rng, tags: &mut Vec<String>) -> String {
    let mut text = match words {
        [word] => (*word).to_owned(),
        _ => {
            let (left, right) = words.split_at(random.usize(1..words.len()));
            [left, right].map(|words| with_random_tags(words, random, tags)).join(" ")
        }
    };
    while random.u8(..4) == 0 {
        let name = random.choice(["b", "span", "x-1"]).unwrap();
        tags.push(format!("<{name} id='das {}'>", tags.len()));
        text = format!("{}{text}</{name}>", tags.last().unwrap());
    }
    text
}

#[test]
fn tags_around_random_spans_come_out_nested_and_change_nothing_else() {
    let words: Vec<_> =
        "Ich habe das Fußballspiel nicht gesehen, dass xyzzy (sehr neu) ist. @kim 1,5 km \
        \"Tor\" 19.30 Uhr Frau Spiel 👍🏽 suuuper! WM"
            .split(' ')
            .collect();
    let (pipeline, mut random) = (pipeline(), fastrand::Rng::with_seed(2));
    for _ in 0..5000 {
        let first = random.usize(..words.len());
        let (words, mut tags) = (&words[first..random.usize(first + 1..=words.len())], Vec::new());
        let source = with_random_tags(words, &mut random, &mut tags);
        let translator = Dictionary { drops_unknown: random.bool(), reverses: random.bool() };
        let text = pipeline.translate(&translator, &source, &mut ()).text;
        let plain = pipeline.translate(&translator, &words.join(" "), &mut ()).text;
        assert_eq!(without_tags(&text), (plain, true), "{source}\n{text}");
        assert!(tags.iter().all(|tag| text.matches(tag).count() == 1), "{source}\n{text}");

        let limited = pipeline.clone().with_limit(LengthLimit::new(random.usize(..80)));
        assert!(without_tags(&translate(&limited, &source).text).1, "{source}");
    }
}

#[test]
fn markup_and_given_spans_leave_the_verbs_in_order() {
    let order = |text| {
        let prepared = pipeline().prepare(Input::parse(text).unwrap(), |_| true);
        prepared.request().words.to_string().to_lowercase()
    };
    for text in [
        "Er hat ein <n translation=\"car\">Auto</n> gekauft.",
        "Er hat ein <keep>Auto</keep> gekauft.",
        "Er hat <b>ein *Auto*</b> gekauft.",
    ] {
        assert_eq!(order(text), "er hat gekauft ein auto .");
    }
    assert_eq!(
        order("Er hat ein Auto (es ist neu) gekauft."),
        "er hat gekauft ein auto ( es ist neu ) ."
    );
}

#[test]
fn what_goes_under_a_limit_is_reported_and_negations_go_last() {
    let within = |max| {
        let pipeline = pipeline().with_limit(LengthLimit::new(max));
        translate(&pipeline, "@kim das Spiel ist nicht für 12 km")
    };
    assert_eq!([14, 9, 3].map(|max| within(max).text), ["@kim not 12 km", "not 12 km", "not"]);
    assert_eq!(within(14).left_out, ["the game is", "for"]);
    assert_eq!(within(14).untranslated, ["das", "Spiel", "ist", "für"]);
}

fn glossary(text: &str) -> Result<Glossary, mynah_io::Error> {
    Glossary::read(TextReader::new("terms", text.as_bytes(), TextOptions::default())?)
}

#[test]
fn terms_of_a_glossary_come_out_whole() {
    let terms = "Spiel\tmatch\n\nneues Jahr\t\"New Year\"\t\nneues\tfresh\nHandy\tiDevice\nZorb\tunit\nFussball\thour";
    let pipeline = pipeline().with_glossary(glossary(terms).unwrap());
    for (source, expected) in [
        ("SPIEL und neues  jahr", "Match and New Year"),
        (
            "Handy, ein Spiel, ein Handy, ein Zorb, ein Fußball",
            "iDevice, a match, an iDevice, a unit, an hour",
        ),
        (
            "das Mannschaftsspiel, der Zorbtrainer, das WM-Spiel",
            "the team match, the unit coach, the World Cup match",
        ),
        ("das <b>Spiel</b>", "the <b>match</b>"),
    ] {
        assert_eq!(translate(&pipeline, source).text, expected);
    }
    for faulty in ["a\tb\nc,d", "a\tb\nc\td\te"] {
        assert!(glossary(faulty).unwrap_err().to_string().contains("line 2"));
    }
}

#[test]
fn noisy_words_are_read_through_a_normaliser() {
    let respell = |line: &str| {
        line.match_indices("ds").map(|(at, _)| (at..at + 2, "das Spiel".into())).collect()
    };
    let source = "&#106;a <b>ds</b> ist";
    let output = translate(&pipeline().with_normalizer(respell), source);
    assert_eq!(output.text, "yes <b>the game</b> is");
    let sources: Vec<_> =
        output.alignments.iter().map(|pair| &source[pair.source.clone()]).collect();
    assert_eq!(sources, ["&#106;a", "ds", "ds", "ist"]);
}
