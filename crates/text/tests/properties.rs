//! What holds for any input.

mod shared;

use mynah_text::{Count, Input, Language, LengthLimit, TokenKind, Tokenizer};
use mynah_vocab::Markup;
use shared::*;

fn random_text(random: &mut fastrand::Rng, pieces: &str) -> String {
    let pieces: Vec<_> = pieces.split('|').collect();
    let piece =
        |_| [*random.choice(&pieces).unwrap(), if random.u8(..4) > 0 { " " } else { "" }].concat();
    (0..12).map(piece).collect()
}

const TWEET: &str = "das|Spiel|SCHÖN|suuuper|Fußball-Tor|xyzzy|Zorblax|u\u{308}|日本|7|1,5|19.30 Uhr|RT|@kim|#Tag|\
    $ABC|http://t.co/Ab1|x.org/a|jo@x.org|:-)|xD|👍🏽|.|,|!!|...|-|/|\"|„|'|'s|(|)|:|&|@|#|$|<s>|\u{a0}";

fn tags_and_links(text: &str) -> Vec<&str> {
    let is_wanted =
        |kind| matches!(kind, TokenKind::Markup(Markup::Mention | Markup::Hashtag | Markup::Url));
    let tokens = Tokenizer::new(Language::German).tokens(text);
    tokens.filter(|token| is_wanted(token.kind)).map(|token| token.raw).collect()
}

#[test]
fn every_mention_hashtag_and_link_can_be_found_again() {
    let (pipeline, mut random) = (pipeline(), fastrand::Rng::with_seed(4));
    for _ in 0..10_000 {
        let source = random_text(&mut random, TWEET);
        let translator = Dictionary { drops_unknown: random.bool(), reverses: random.bool() };
        let output = pipeline.translate(&translator, &source, &mut ());
        let mut found = tags_and_links(&output.text);
        for markup in tags_and_links(&source) {
            let at = found.iter().position(|&found| found == markup);
            found.remove(
                at.unwrap_or_else(|| panic!("{markup} of {source:?} in {:?}", output.text)),
            );
        }
        for pair in output.alignments {
            assert!(source.get(pair.source).is_some() && output.text.get(pair.target).is_some());
        }
    }
}

#[test]
fn the_limit_always_wins_and_cuts_no_word() {
    let (unlimited, mut random) = (pipeline(), fastrand::Rng::with_seed(5));
    for _ in 0..1_500 {
        let source = random_text(&mut random, TWEET);
        let count = random.choice([Count::Chars, Count::Twitter]).unwrap();
        let limit = LengthLimit { count, ..LengthLimit::new(random.usize(..80)) };
        let output = translate(&unlimited.clone().with_limit(limit), &source);
        assert!(limit.fits(&output.text), "{source:?} {limit:?} {output:?}");
        let whole = translate(&unlimited, &source).text;
        assert!(
            tags_and_links(&output.text).iter().all(|markup| whole.contains(markup)),
            "{source:?} {output:?}"
        );
    }
}

#[test]
fn any_inline_markup_is_translated_or_refused() {
    let pieces = "<keep>|</keep>|<wall/>|<n translation=\"|<n translation='x'>|\">|</n>|<|>|\"|ü|ja|@a|&amp;";
    let (pipeline, mut random, mut refused) = (pipeline(), fastrand::Rng::with_seed(6), 0);
    for _ in 0..10_000 {
        let text = random_text(&mut random, pieces);
        let text = &text[..text.floor_char_boundary(random.usize(..=text.len()))];
        match Input::parse(text) {
            Ok(input) => {
                let words = translate(&pipeline, input).alignments;
                assert!(words.into_iter().all(|word| text.get(word.source).is_some()));
            }
            Err(_) => refused += 1,
        }
    }
    assert!((1000..9000).contains(&refused));
}

/// Quadratic time would take minutes on each of these.
#[test]
fn huge_lines_take_linear_time() {
    let pipeline =
        pipeline().with_limit(LengthLimit { count: Count::Twitter, ..LengthLimit::new(140) });
    for piece in [
        "Das Fußballspiel #a. ",
        "a",
        "ab",
        "a-bc",
        "#a ",
        "\"",
        "1 000 ",
        "a.b.",
        "<b>",
        "<b>a</b> ",
        "<a x=\"",
        "(a ",
        "*a* ",
        "a/",
        "&amp;",
        "Herr A ",
    ] {
        let output = translate(&pipeline, &piece.repeat(40_000 / piece.len()));
        assert!(Count::Twitter.of(&output.text) <= 140);
    }
}
