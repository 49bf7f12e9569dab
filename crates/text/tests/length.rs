//! Limits on the length of the final text.

mod shared;

use mynah_text::{Count, Fit, LengthLimit, Output};
use shared::*;

fn within(max: usize, fit: Fit, text: &str) -> Output {
    translate(&pipeline().with_limit(LengthLimit { fit, ..LengthLimit::new(max) }), text)
}

#[test]
fn counts_code_points_or_as_twitter_does() {
    let text = "U\u{308}ber 日本 👩\u{200d}🚀 example.org/a-very-long-path-indeed";
    assert_eq!(Count::Chars.of(text), 48);
    assert_eq!(Count::Twitter.of(text), 4 + 1 + 4 + 1 + 2 + 1 + 23);
}

#[test]
fn output_that_fits_is_unchanged() {
    let text = "Das Tor ist schön #a";
    assert_eq!(within(24, Fit::Search, text), translate(&pipeline(), text));
}

#[test]
fn a_shorter_translation_comes_before_leaving_text_out() {
    let output = within(23, Fit::Search, "Das Tor ist schön #a");
    assert_eq!(output.text, "The goal is nice #a");
    assert!(output.searched_again && output.left_out.is_empty());
    assert_eq!(within(12, Fit::Search, "Tooooooooor #a").text, "Goal #a");
}

#[test]
fn frequent_words_go_first_then_markup_and_negations_last() {
    let text = "@kim das Fußball-Spiel ist nicht super, Zorblax #a x.org";
    let shortened = |max| within(max, Fit::Search, text);
    assert_eq!(shortened(46).text, "@kim football game not great Zorblax #a x.org");
    assert_eq!(shortened(46).left_out, ["the", "is", ","]);
    assert_eq!(shortened(25).text, "@kim not Zorblax #a x.org");
    assert_eq!(shortened(17).text, "@kim not #a x.org");
    assert_eq!(shortened(8).text, "@kim not");
    assert_eq!(shortened(0).text, "");
}

#[test]
fn baselines_cut_or_pick_from_a_list() {
    let text = "Das Tor ist schön";
    let cut = within(16, Fit::Truncate, text);
    assert_eq!((&*cut.text, &*cut.left_out[0]), ("The goal is beau", "tiful"));
    assert_eq!(within(16, Fit::NBest(2), text).text, "The goal is nice");
    assert_eq!(within(15, Fit::NBest(2), text).text, "The goal is beautiful");
}

#[test]
fn twitter_counts_what_is_no_part_of_an_emoji() {
    let counts = ["x 😀\u{fe0f}", "x ★\u{fe0f}", "x 🐶🏽", "x 👍🏽", "x ❤\u{fe0f}", "x 👩\u{200d}🚀"];
    assert_eq!(counts.map(|text| mynah_text::Count::Twitter.of(text)), [6, 6, 6, 4, 4, 4]);
}
