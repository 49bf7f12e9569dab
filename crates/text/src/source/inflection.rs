//! Backing off from an unknown inflected word to a known form of it.

use crate::Language;
use crate::chars::without_ending;

const MIN_STEM: usize = 4;

/// The endings that are taken off, shortest first, and those that are put on in their place.
struct Endings(&'static [&'static str], &'static [&'static str]);

const GERMAN_NOUNS: Endings = Endings(
    &["", "s", "n", "e", "es", "en", "er", "in", "ern", "nen", "innen"],
    &["", "e", "n", "en", "s", "es", "er"],
);
const GERMAN_OTHERS: Endings = Endings(
    &[
        "", "e", "n", "t", "s", "en", "em", "er", "es", "te", "st", "et", "ten", "end", "ere",
        "ste", "ende", "eren", "sten", "enden", "ender", "endes",
    ],
    &["", "e", "en", "er", "es", "em", "t", "te", "ten", "n"],
);
const ENGLISH: Endings =
    Endings(&["", "s", "d", "es", "ed", "ly", "ing"], &["", "s", "e", "es", "ed", "d", "ing"]);

/// Among the forms that share the longest stem with `word`, the one that `rank` puts highest.
pub(super) fn other_form<T: Copy>(
    language: Language,
    word: &str,
    is_noun: bool,
    rank: impl Fn(&str) -> Option<(u32, T)>,
) -> Option<T> {
    let Endings(removed, added) = match language {
        Language::German if is_noun => GERMAN_NOUNS,
        Language::German => GERMAN_OTHERS,
        Language::English => ENGLISH,
        _ => return None,
    };
    let mut form = String::new();
    let mut best_of = |stem: &str| {
        let ranked = added.iter().filter_map(|ending| {
            form.clear();
            form.extend([stem, ending]);
            rank(&form)
        });
        ranked.max_by_key(|ranked| ranked.0).map(|ranked| ranked.1)
    };
    // `Kundinnen` are several, which `Kundin` is not.
    if let Some(stem) =
        without_ending(word, "innen").filter(|stem| is_noun && stem.len() >= MIN_STEM)
        && let Some((_, plural)) =
            ["en", "e", ""].iter().find_map(|ending| rank(&[stem, ending].concat()))
    {
        return Some(plural);
    }
    // The `zu` of an infinitive such as `aufzubauen`.
    let plain = word.split_once("zu").filter(|(prefix, verb)| {
        language == Language::German && !is_noun && prefix.len() >= 2 && verb.len() >= MIN_STEM
    });
    let stems = removed.iter().filter_map(|ending| without_ending(word, ending));
    let found = stems.filter(|stem| stem.len() >= MIN_STEM).find_map(&mut best_of);
    found.or_else(|| plain.and_then(|(prefix, verb)| best_of(&[prefix, verb].concat())))
}
