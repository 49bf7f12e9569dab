//! The regular forms of English words.

use crate::class::Classes;

/// Calls `add` with each form of a word list's item, its classes, and how much rarer it is.
pub(super) fn forms(item: &str, class: Classes, mut add: impl FnMut(&str, Classes, f32)) {
    let mut parts = item.split('/');
    let marked = parts.next().unwrap_or(item);
    let (word, irregular) = (marked.trim_end_matches('+'), parts);
    let doubles = marked.ends_with('+') || is_short_and_closed(word);
    let is_regular = !item.contains('/');
    match class {
        Classes::NOUN => {
            add(word, class, 0.0);
            let plurals = irregular.filter(|plural| !plural.is_empty());
            plurals.for_each(|plural| add(plural, Classes::PLURAL, 0.3));
            if is_regular {
                add(&with_s(word), Classes::PLURAL, 0.3);
            }
        }
        Classes::VERB | Classes::INTRANSITIVE => {
            let kind = if class == Classes::VERB { Classes::default() } else { class };
            add(word, Classes::VERB | kind, 0.0);
            let present = if word.ends_with('o') { [word, "es"].concat() } else { with_s(word) };
            add(&present, Classes::PRESENT | kind, 0.6);
            add(&with_ing(word, doubles), Classes::GERUND | kind, 0.3);
            irregular.for_each(|past| add(past, Classes::PAST | kind, 0.2));
            if is_regular {
                add(&with_e(word, "ed", doubles), Classes::PAST | kind, 0.2);
            }
        }
        Classes::ADJECTIVE => {
            add(word, class, 0.0);
            add(&adverb(word), Classes::ADVERB, 1.0);
            if syllables(word) == 1 || word.len() <= 5 || (word.len() <= 7 && word.ends_with('y')) {
                add(&with_e(word, "er", doubles), class, 1.5);
                add(&with_e(word, "est", doubles), class, 1.5);
            }
        }
        _ => add(word, class, 0.0),
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

fn syllables(word: &str) -> usize {
    word.trim_end_matches('e').split(|c| !is_vowel(c)).filter(|vowels| !vowels.is_empty()).count()
}

/// One vowel and then one consonant, as in `stop` and `quit`.
fn is_short_and_closed(word: &str) -> bool {
    let rhyme = word.rsplit("qu").next().unwrap_or(word).trim_start_matches(|c| !is_vowel(c));
    let has_one_syllable = !word[..word.len() - rhyme.len()].contains(['a', 'e', 'i', 'o']);
    has_one_syllable && rhyme.len() == 2 && !rhyme.ends_with(|c| is_vowel(c) || "wxy".contains(c))
}

/// What stands before a final `y` that follows a consonant.
fn before_y(word: &str) -> Option<&str> {
    word.strip_suffix('y').filter(|stem| !stem.ends_with(is_vowel))
}

fn with_s(word: &str) -> String {
    let hisses = ["s", "x", "z", "ch", "sh"].iter().any(|end| word.ends_with(end));
    match before_y(word) {
        Some(stem) => [stem, "ies"].concat(),
        None => [word, if hisses { "es" } else { "s" }].concat(),
    }
}

fn with_ending(word: &str, ending: &str, doubles: bool) -> String {
    [word, if doubles { &word[word.len() - 1..] } else { "" }, ending].concat()
}

/// With an ending that starts with `e`.
fn with_e(word: &str, ending: &str, doubles: bool) -> String {
    match before_y(word) {
        Some(stem) => [stem, "i", ending].concat(),
        None => with_ending(word.strip_suffix('e').unwrap_or(word), ending, doubles),
    }
}

fn with_ing(word: &str, doubles: bool) -> String {
    let silent_e = word.strip_suffix('e').filter(|stem| !stem.ends_with(['e', 'o', 'y']));
    match word.strip_suffix("ie") {
        Some(stem) => [stem, "ying"].concat(),
        None => with_ending(silent_e.unwrap_or(word), "ing", doubles),
    }
}

fn adverb(word: &str) -> String {
    let before_le = word.strip_suffix("le").filter(|stem| !stem.ends_with(is_vowel));
    match (before_y(word), before_le.or(word.strip_suffix('l').filter(|s| s.ends_with('l')))) {
        (Some(stem), _) => [stem, "ily"].concat(),
        (_, Some(stem)) => [stem, "ly"].concat(),
        _ => [word, if word.ends_with("ic") { "ally" } else { "ly" }].concat(),
    }
}
