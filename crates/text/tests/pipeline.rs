//! Raw text in, raw text out.

mod shared;

use mynah_text::{InlineMarkupError, Input, Language, Pipeline, Preparation, Recaser};
use mynah_vocab::{Corpus, Translation};
use shared::*;

fn check(cases: &[(&str, &str)]) {
    let pipeline = pipeline();
    for (source, expected) in cases {
        assert_eq!(translate(&pipeline, source).text, *expected);
    }
}

#[test]
fn restores_case() {
    check(&[
        (
            "Das Jahr ist neu. Die WM ist in New York!",
            "The year is new. The World Cup is in New York!",
        ),
        ("das handy ist ein Iphone", "the phone is an iPhone"),
        ("das handy ist in new york", "the phone is in new york"),
        ("\" Das Spiel", "\"The game"),
        ("NASA sagt ja", "NASA says yes"),
        ("Ja, ich sage DANKE", "Yes, I say THANKS"),
        ("DIE WM IST SUPER", "THE WORLD CUP IS GREAT"),
        ("", ""),
    ]);
}

#[test]
fn recaser_works_alone() {
    let model =
        Bigrams::new(&Corpus::from_lines(["the bus left New York", "NASA said so", "a new bus"]));
    let recase = |text: &str| Recaser::new(&model).recase(text.split(' ')).to_string();
    assert_eq!(
        recase("\" the BUS left new york . a new Zorblax"),
        "\" The bus left New York . A new Zorblax"
    );
    assert_eq!(recase("NASA said so"), "NASA said so");
}

#[test]
fn finds_known_words_in_unknown_ones() {
    check(&[
        ("das Fußballspiel", "the football game"),
        ("der Mannschaftstrainer", "the team coach"),
        ("das Fußball-Jahr", "the football year"),
        ("des Trainers", "des coach"),
        ("schönes Spiel", "beautiful game"),
        ("suuuper Fussbal", "greeeat football"),
        ("TOOOOR!!!", "GOOOOAL!!!"),
        ("dankeee, schoen", "thanksss, beautiful"),
        ("die Mannschfat", "the team"),
        ("der Tranr", "the Tranr"),
        ("Yorks Spiel", "Yorks game"),
        ("scho\u{308}n", "beautiful"),
    ]);
}

#[test]
fn follows_the_targets_conventions() {
    check(&[
        ("„Ja“, sagt 1.234,5 und 30 000", "\"Yes\", says 1,234.5 and 30,000"),
        ("ja 19.30 Uhr und 16.10.2012", "yes 7:30 p.m. and 16 October 2012"),
        ("das 23. Spiel, die 1960er, 11 %", "the 23rd game, the 1960s, 11%"),
    ]);
    let reverse = pipeline_for(Preparation::new(Language::English, Language::German));
    assert_eq!(
        translate(&reverse, "“1,000.5” 7.30pm 12 a.m. 3rd").text,
        "„1.000,5“ 19:30 Uhr 0 Uhr 3."
    );
}

#[test]
fn typed_marks_keep_their_meaning() {
    check(&[
        ("super,,, danke ,, ja", "great,,, thanks,, yes"),
        ("ich sage ,,danke'' und ja", "I say \"thanks\" and yes"),
        ("5,- für das Tor, 1,-2", "5 for the goal, 1,-2"),
        (
            "ja 0800 100 200, +49 30 100 200 und 100 200",
            "yes 0800 100 200, +49 30 100 200 and 100,200",
        ),
        ("-5 % ist super", "-5% is great"),
    ]);
    let reversing = Dictionary { drops_unknown: true, reverses: true };
    let output = pipeline().translate(&reversing, "ja -1.200,5 und −3 für +2", &mut ());
    assert_eq!(output.text, "+2 for −3 and -1,200.5 yes");
    let output = pipeline().translate(&reversing, "ja 0800 12 34 danke", &mut ());
    assert_eq!(output.text, "yes 0800 12 34 thanks");
}

#[test]
fn awkward_words_are_ordinary_text() {
    let text = "<s> </s> <unk> [X] | ||| &amp; <url1> <b> @-@ a/b *x*";
    check(&[(text, text)]);
}

#[test]
fn markup_comes_back_and_the_ends_stay_in_place() {
    let translator = Dictionary { drops_unknown: true, reverses: true };
    let tags: String = (0..20).map(|number| format!(" #Tag{number}")).collect();
    let source = format!("RT @Kim_9: RT @jo: super #Mu\u{308}de Spiel 👍🏽 http://t.co/AbC{tags}");
    let expected = format!("RT @Kim_9: RT @jo: game #Mu\u{308}de great 👍🏽 http://t.co/AbC{tags}");
    assert_eq!(pipeline().translate(&translator, &source, &mut ()).text, expected);
    check(&[(".@kim ja😍 (#a/#b), :-) x.org !", ".@kim yes😍 (#a/#b), :-) x.org !")]);
}

#[test]
fn a_verb_that_moves_leaves_no_space_behind() {
    check(&[("Ich habe #a gesehen.", "I habe gesehen #a.")]);
}

#[test]
fn a_slash_keeps_its_spaces_when_its_neighbours_change() {
    let reversing = Dictionary { drops_unknown: false, reverses: true };
    let translate = |text| pipeline().translate(&reversing, text, &mut ()).text;
    assert_eq!([translate("ja / danke"), translate("ja/danke")], ["thanks / yes", "thanks/yes"]);
}

#[test]
fn another_language_keeps_its_order() {
    let reversing = Dictionary { drops_unknown: true, reverses: true };
    let output = pipeline().translate(&reversing, "ja danke melhor parte do jogo", &mut ());
    assert_eq!(output.text, "thanks yes melhor parte do jogo");
}

#[test]
fn a_careless_closure_loses_no_markup() {
    let output = pipeline().translate_with("ja @a Zorblax #b ja", |request, _| {
        let words = [&request.words[2], &request.words[3], &request.words[3]].into_iter().collect();
        vec![Translation { words, ..Translation::default() }]
    });
    assert_eq!(output.text, "Zorblax #b @a");
}

#[test]
fn names_loans_and_other_languages_survive_dropping() {
    let translator = Dictionary { drops_unknown: true, reverses: false };
    let translate = |text| pipeline().translate(&translator, text, &mut ());
    let output = translate("McFly sagt xyzzyq ja, show für 7-1");
    assert_eq!(output.text, "McFly says yes, show for 7-1");
    assert_eq!(output.unknown, ["McFly", "xyzzyq", "show"]);
    assert_eq!(translate("ja, melhor parte do jogo").text, "yes, melhor parte do jogo");
    assert_eq!(translate("sage the show must go on").text, "say the show must go on");
}

#[test]
fn alignments_point_into_both_texts() {
    let source = "Das  Fußballspiel, @kim";
    let output = translate(&pipeline(), source);
    let pairs = output.alignments.iter();
    let pairs: Vec<_> = pairs
        .map(|pair| (&source[pair.source.clone()], &output.text[pair.target.clone()]))
        .collect();
    let expected = [
        ("Das", "The"),
        ("Fußballspiel", "football"),
        ("Fußballspiel", "game"),
        (",", ","),
        ("@kim", "@kim"),
    ];
    assert_eq!(pairs, expected);
}

#[test]
fn spans_can_be_forced_or_protected() {
    let pipeline = pipeline();
    let input = Input::new("Das  Spiel ist super!")
        .protect(0..10)
        .force(15..20, ["so-so", "A  Hit"])
        .protect(3..99);
    assert_eq!(translate(&pipeline, input).text, "Das  Spiel is A  Hit!");
    let inline =
        r#"<keep>Das Tor</keep> <b> ist <np translation="R&amp;D" prob="1">sehr super</np>."#;
    assert_eq!(translate(&pipeline, Input::parse(inline).unwrap()).text, "Das Tor <b> is R&D.");
    let reversing = Dictionary { drops_unknown: false, reverses: true };
    let walled = Input::parse("das tor<wall/> ist super").unwrap();
    assert_eq!(pipeline.translate(&reversing, walled, &mut ()).text, "goal the great is");
}

#[test]
fn faulty_inline_markup_is_refused() {
    let fault = |text| Input::parse(text).unwrap_err();
    assert_eq!(fault("a <keep>b"), InlineMarkupError::Unclosed { name: "keep".into(), offset: 2 });
    assert_eq!(fault("<n translation=b>a</n>"), InlineMarkupError::Malformed { offset: 0 });
    assert_eq!(fault("<keep><wall/></keep>"), InlineMarkupError::Nested { offset: 6 });
}

#[test]
fn systems_without_a_text_model_take_raw_or_tokenised_text() {
    let bare = Pipeline::<Bigrams>::without_model(Language::German, Language::English, None);
    assert_eq!(
        translate(&bare, "Ich sage „danke“, Zorblax. Ja! #Tor").text,
        "I say \"thanks\", Zorblax. Yes! #Tor"
    );
    assert_eq!(
        translate(&bare.tokenized(true), "das  Tor ist . @-@ #a").text,
        "the Tor is . @-@ #a"
    );
}

#[test]
fn the_cheap_form_differs_only_in_case() {
    use mynah_vocab::Translator;
    let (pipeline, translator) = (pipeline(), Dictionary::default());
    let prepared = pipeline
        .prepare("RT @Kim: Das Fußball-Spiel ist SUUUPER!! #WM", |word| translator.knows(word));
    let best = translator.n_best(prepared.request(), 1, &mut ()).remove(0);
    let (full, cheap) =
        (pipeline.finish(&prepared, &best).text, pipeline.finish_uncased(&prepared, &best));
    assert_eq!(full.to_lowercase(), cheap.to_lowercase());
}
