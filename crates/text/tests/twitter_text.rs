//! The conformance suite of twitter-text.

use std::{env, fs, path::Path};

use mynah_text::{Count, Language, TokenKind, Tokenizer};
use mynah_vocab::Markup;
use yaml_rust2::{Yaml, YamlLoader};

fn suite(file: &str) -> Yaml {
    let root = env::var_os("MYNAH_DATA").expect("MYNAH_DATA names the data folder");
    let text = fs::read_to_string(Path::new(&root).join("data/twitter-text").join(file)).unwrap();
    YamlLoader::load_from_str(&text).unwrap().remove(0)["tests"].clone()
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn extracts_every_entity() {
    let groups = [
        (Markup::Mention, "mentions mentions_with_indices mentions_or_lists_with_indices"),
        (Markup::Url, "urls urls_with_indices urls_with_directional_markers tco_urls_with_params"),
        (Markup::Hashtag, "hashtags hashtags_from_astral hashtags_with_indices"),
        (Markup::Cashtag, "cashtags cashtags_with_indices"),
    ];
    let (suite, mut failures, mut count) = (suite("extract.yml"), Vec::new(), 0);
    for (markup, names) in groups {
        for case in names.split(' ').flat_map(|name| suite[name].as_vec().unwrap()) {
            let text = case["text"].as_str().unwrap();
            let expected = case["expected"].as_vec().unwrap().iter().map(|entity| {
                entity.as_str().map(str::to_owned).unwrap_or_else(|| {
                    let [start, end] = [0, 1].map(|at| entity["indices"][at].as_i64().unwrap());
                    format!("{start}..{end}")
                })
            });
            let has_indices = case["expected"][0].as_hash().is_some();
            let tokens = Tokenizer::new(Language::English).tokens(text);
            let found =
                tokens.filter(|token| token.kind == TokenKind::Markup(markup)).map(|token| {
                    let [start, end] =
                        [token.start, token.range().end].map(|at| text[..at].chars().count());
                    match has_indices {
                        true => format!("{start}..{end}"),
                        false => {
                            token.raw.chars().skip(usize::from(markup != Markup::Url)).collect()
                        }
                    }
                });
            let (found, expected): (Vec<_>, Vec<_>) = (found.collect(), expected.collect());
            if found != expected {
                failures.push(format!("{text}: {found:?}, not {expected:?}"));
            }
            count += 1;
        }
    }
    assert!(count > 200 && failures.is_empty(), "of {count}:\n{}", failures.join("\n"));
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn counts_as_the_service_does() {
    let suite = suite("validate.yml");
    let groups =
        ["WeightedTweetsWithDiscountedEmojiCounterTest", "UnicodeDirectionalMarkerCounterTest"];
    let cases: Vec<_> = groups.iter().flat_map(|&name| suite[name].as_vec().unwrap()).collect();
    assert!(cases.len() > 20);
    for case in cases {
        let length = Count::Twitter.of(case["text"].as_str().unwrap());
        assert_eq!(
            Some(length as i64),
            case["expected"]["weightedLength"].as_i64(),
            "{:?}",
            case["description"]
        );
    }
}
