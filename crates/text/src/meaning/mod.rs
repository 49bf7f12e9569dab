//! What a translation must keep of each word: negations, values, units and marks.

mod lists;
mod number_words;

use std::sync::LazyLock;

use hashbrown::HashMap;
use mynah_vocab::{Meaning, WordClass};

pub(crate) use number_words::value_of;

use crate::Language;
use crate::chars::JOINER;
use crate::chars::{is_alphanumeric, is_punctuation};

/// The meaning of a lower-case word, as far as its spelling and the lists of its language tell.
/// Any other word is a content word.
pub(crate) fn of(language: Language, word: &str) -> Meaning {
    static GERMAN: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| listed(Language::German));
    static ENGLISH: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| listed(Language::English));
    let listed = match language {
        Language::German => GERMAN.get(word),
        Language::English => ENGLISH.get(word),
        _ => None,
    };
    let spelled_out = || Meaning::of_digits(&value_of(language, word)?.to_string());
    // Letters or a sign make it another quantity, unless they make it an ordinal or a decade.
    let digits = || {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:-/".contains(c));
        let is_plain = !word.starts_with('-')
            && ["", "st", "nd", "rd", "th", "s", "er", "ern"].contains(&rest);
        Meaning::of_digits(word).map(|own| if is_plain { own } else { own.with_concept(word) })
    };
    let mark = |class| Meaning::new(class).with_concept(word);
    listed.copied().or_else(spelled_out).or_else(digits).unwrap_or_else(|| match word {
        _ if word.contains(is_alphanumeric) => Meaning::default(),
        _ if is_fence(language, word) => mark(WordClass::Fence),
        _ if word == JOINER || word.starts_with(is_punctuation) => {
            Meaning::new(WordClass::Punctuation)
        }
        _ => mark(WordClass::Punctuation),
    })
}

/// The plainest translation of a German or English negation, for one that a table lacks.
pub(crate) fn plain_negation(language: Language, word: &str) -> Option<&'static str> {
    let (own, side) = (of(language, word), usize::from(language == Language::English));
    let is_answer = matches!(word, "nein" | "nee" | "nö" | "nope" | "nah");
    (own.class == WordClass::Negation && own.concept == of(Language::English, "not").concept)
        .then_some(if is_answer { ["no", "nein"] } else { ["not", "nicht"] }[side])
}

pub(crate) fn is_particle(language: Language, word: &str) -> bool {
    language == Language::German && lists::PARTICLES.split(' ').any(|particle| particle == word)
}

/// Whether a word is a number, a unit or a currency.
pub(crate) fn is_quantity(language: Language, word: &str) -> bool {
    let meaning = of(language, word);
    meaning.class == WordClass::Content && meaning.concept.is_some() && !meaning.is_ambiguous
}

/// Quotation marks have one form on both sides only where the language has conventions.
fn is_fence(language: Language, word: &str) -> bool {
    matches!(word, "(" | ")" | "[" | "]" | "{" | "}" | "?" | "!")
        || (word == "\"" && language.has_lists())
}

fn listed(language: Language) -> HashMap<&'static str, Meaning> {
    let side = usize::from(language == Language::English);
    let classes = [
        (WordClass::Function, lists::FUNCTION_WORDS[side]),
        (WordClass::Function, [lists::PARTICLES, ""][side]),
        (WordClass::Auxiliary, lists::AUXILIARIES[side]),
    ];
    let words = classes.into_iter().flat_map(|(class, words)| {
        words.split_whitespace().map(move |word| (word, Meaning::new(class)))
    });
    let mut meanings: HashMap<_, _> = words.collect();
    for (class, concepts) in
        [(WordClass::Negation, &lists::NEGATIONS[..]), (WordClass::Content, &lists::QUANTITIES)]
    {
        for &(name, german, english) in concepts {
            for entry in [german, english][side].split(' ') {
                let word = entry.trim_end_matches('?');
                let known = meanings.get(word).map(|known| known.class);
                let is_ambiguous = word != entry;
                let class = if is_ambiguous { known.unwrap_or_default() } else { class };
                let mut meaning = Meaning::new(class).with_concept(name);
                (meaning.is_ambiguous, meaning.is_clitic) = (is_ambiguous, word == "'t");
                meanings.insert(word, meaning);
            }
        }
    }
    meanings
}
