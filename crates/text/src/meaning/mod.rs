//! What a translation must keep of each word: negations, values, units and marks.

mod lists;
mod number_words;

use std::sync::LazyLock;

use hashbrown::HashMap;
use mynah_vocab::{Meaning, WordClass};

use number_words::value_of;

use crate::Language;
use crate::chars::{is_alphanumeric, is_punctuation};
use crate::detokenize::JOINER;

/// The meaning of a lower-case word, as far as its spelling and the lists of its language tell.
/// Any other word is a content word.
pub(crate) fn of(language: Language, word: &str) -> Meaning {
    static GERMAN: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| listed(Language::German));
    static ENGLISH: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| listed(Language::English));
    let listed = match language {
        Language::German => GERMAN.get(word),
        Language::English => ENGLISH.get(word),
        Language::Generic => None,
    };
    let spelled_out = || Meaning::of_digits(&value_of(language, word)?.to_string());
    let mark = |class| Meaning::new(class).with_concept(word);
    listed.copied().or_else(spelled_out).or_else(|| Meaning::of_digits(word)).unwrap_or_else(|| {
        match word {
            _ if word.contains(is_alphanumeric) => Meaning::default(),
            _ if is_fence(language, word) => mark(WordClass::Fence),
            _ if word == JOINER || word.starts_with(is_punctuation) => {
                Meaning::new(WordClass::Punctuation)
            }
            _ => mark(WordClass::Punctuation),
        }
    })
}

/// Whether a word is a number, a unit or a currency.
#[expect(dead_code)]
pub(crate) fn is_quantity(language: Language, word: &str) -> bool {
    let meaning = of(language, word);
    meaning.class == WordClass::Content && meaning.concept.is_some() && !meaning.is_ambiguous
}

/// Quotation marks have one form on both sides only where the language has conventions.
fn is_fence(language: Language, word: &str) -> bool {
    matches!(word, "(" | ")" | "[" | "]" | "{" | "}" | "?" | "!")
        || (word == "\"" && language != Language::Generic)
}

fn listed(language: Language) -> HashMap<&'static str, Meaning> {
    let side = usize::from(language == Language::English);
    let function = lists::FUNCTION_WORDS[side].split(' ');
    let mut meanings: HashMap<_, _> =
        function.map(|word| (word, Meaning::new(WordClass::Function))).collect();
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
