//! The case of a word, and where sentences start.

use crate::Language;
use crate::chars::SIGNS;
use crate::chars::ends_sentence;

/// How a word is capitalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    /// No capitals, or no letters.
    Lower,
    /// Only the first character is a capital: `Berlin`, `I`.
    Title,
    /// Several capitals and no small letters: `NASA`.
    Upper,
    /// Anything else: `iPhone`.
    Mixed,
}

impl Case {
    /// The case of `word`.
    pub fn of(word: &str) -> Self {
        if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            return Self::Lower;
        }
        match word.chars().filter(|c| c.is_uppercase()).count() {
            0 => Self::Lower,
            1 if word.starts_with(char::is_uppercase) => Self::Title,
            2.. if !word.contains(|c: char| c.is_lowercase() && c != 'ß') => Self::Upper,
            _ => Self::Mixed,
        }
    }

    /// Appends `word` in this case. [`Mixed`](Self::Mixed) leaves it as it is.
    pub fn write(self, word: &str, out: &mut String) {
        let start = out.len();
        match self {
            Self::Mixed => out.push_str(word),
            Self::Lower if word.is_ascii() => {
                out.push_str(word);
                out[start..].make_ascii_lowercase();
            }
            Self::Lower if word.contains('Σ') => out.push_str(&word.to_lowercase()),
            Self::Lower => out.extend(word.chars().flat_map(char::to_lowercase)),
            Self::Upper => out.extend(word.chars().flat_map(char::to_uppercase)),
            Self::Title => {
                let (first, rest) = word.split_at(word.ceil_char_boundary(1));
                Self::Upper.write(first, out);
                Self::Lower.write(rest, out);
            }
        }
    }

    /// As [`write`](Self::write), by the rules of a language: in Turkish, `I` is the capital of `ı`.
    pub fn write_in(self, language: Language, word: &str, out: &mut String) {
        match language {
            #[cfg(feature = "icu")]
            Language::Other(code) => {
                let (mapper, language) = crate::unicode::casing(code.0);
                out.push_str(&match self {
                    Self::Lower => mapper.lowercase_to_string(word, &language),
                    Self::Upper => mapper.uppercase_to_string(word, &language),
                    Self::Title => mapper.titlecase_segment_with_only_case_data_to_string(
                        word,
                        &language,
                        Default::default(),
                    ),
                    Self::Mixed => word.into(),
                });
            }
            _ => self.write(word, out),
        }
    }

    /// `word` in this case, by the rules of a language.
    pub fn apply_in(self, language: Language, word: &str) -> String {
        let mut out = String::with_capacity(word.len());
        self.write_in(language, word, &mut out);
        out
    }

    /// `word` in this case.
    pub fn apply(self, word: &str) -> String {
        self.apply_in(Language::Generic, word)
    }
}

/// Follows the words of a text, to tell which of them start a sentence. Quotation marks, brackets,
/// `RT` and markup before the first word do not count.
///
/// ```
/// let mut starts = mynah_text::SentenceStarts::default();
/// assert_eq!(["\"", "The", "bus"].map(|word| starts.next(word)), [false, true, false]);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SentenceStarts {
    is_inside: bool,
    after_colon: bool,
}

impl SentenceStarts {
    /// Whether `word`, the next token, is the first word of a sentence.
    #[inline]
    pub fn next(&mut self, word: &str) -> bool {
        let after_colon = std::mem::replace(&mut self.after_colon, word == ":");
        if word.strip_prefix(SIGNS).unwrap_or(word).starts_with(char::is_alphanumeric) {
            return word != "RT"
                && !word.contains("://")
                && !std::mem::replace(&mut self.is_inside, true);
        }
        if ends_sentence(word) || (after_colon && matches!(word, "\"" | "„" | "“")) {
            self.is_inside = false;
        }
        false
    }
}
