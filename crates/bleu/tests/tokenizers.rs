//! The one-pass tokenisers against their definitions as successive substitutions.

use mynah_bleu::Tokenizer;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

type Class<'a> = &'a dyn Fn(char) -> bool;

/// Replaces each pair of a `first` and a `second`, left to right and without overlaps.
fn substitute(text: &str, first: Class, second: Class, with: fn(char, char) -> String) -> String {
    let (mut out, mut characters) = (String::new(), text.chars().peekable());
    while let Some(a) = characters.next() {
        match characters.next_if(|&b| first(a) && second(b)) {
            Some(b) => out += &with(a, b),
            None => out.push(a),
        }
    }
    out
}

fn pad(text: &str, class: Class) -> String {
    text.chars().map(|c| if class(c) { format!(" {c} ") } else { c.into() }).collect()
}

fn pad_stops(text: &str, stop: Class, digit: Class) -> String {
    let text = substitute(text, &|c| !digit(c), stop, |a, b| format!("{a} {b} "));
    substitute(&text, stop, &|c| !digit(c), |a, b| format!(" {a} {b}"))
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn text() -> impl Strategy<Value = String> {
    let characters: Vec<_> = "..,--' \u{a0}aé17²$€(„".chars().collect();
    prop::collection::vec(select(characters), 0..12).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn v13a_follows_its_definition(text in text()) {
        let digit = |c: char| c.is_ascii_digit();
        let padded = pad(&format!(" {text} "), &|c| "$(".contains(c));
        let padded = pad_stops(&padded, &|c| ".,".contains(c), &digit);
        let padded = substitute(&padded, &digit, &|c| c == '-', |a, b| format!("{a} {b} "));
        prop_assert_eq!(Tokenizer::V13a.tokenize(&text), words(&padded));
    }

    #[test]
    fn intl_follows_its_definition(text in text()) {
        let padded = pad_stops(text.trim_end(), &|c| ".,-'(„".contains(c), &char::is_numeric);
        let padded = pad(&padded, &|c| "$€".contains(c));
        prop_assert_eq!(Tokenizer::Intl.tokenize(&text), words(&padded));
    }

    #[test]
    fn no_character_is_lost(text in "[^<&\\s\\x1c-\\x1f]{0,12}") {
        for tokenizer in [Tokenizer::V13a, Tokenizer::Intl, Tokenizer::Char, Tokenizer::None] {
            prop_assert_eq!(&tokenizer.tokenize(&text).concat(), &text);
        }
    }
}

#[test]
fn v13a_undoes_sgml() {
    let tokens = Tokenizer::V13a.tokenize("a<skipped>b &amp;lt; &quot;co-\nop <s> |||");
    assert_eq!(tokens.join(" "), "ab < \" coop < s > | | |");
}

#[test]
fn white_space_is_pythons() {
    let tokens = Tokenizer::None.tokenize("a\tb\rc\u{2028}d\u{3000}e\x1cf  g\u{feff}h\u{200b}");
    assert_eq!(tokens.join(" "), "a b c d e f g\u{feff}h\u{200b}");
}
