//! The languages that have rules of their own.

use std::sync::LazyLock;

use hashbrown::HashSet;

use crate::chars::run_len;
use crate::without_accent;

/// Whose rules apply to a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// German.
    German,
    /// English.
    English,
    /// Any other language. Elisions are split, capitals follow its own rules, scripts without spaces
    /// are segmented, and abbreviations are learnt in training.
    Other(LanguageCode),
    /// No language: words are what stands between spaces and marks, with their apostrophes.
    #[default]
    Generic,
}

/// The two or three letters of ISO 639 that name a language. [`Language::from_code`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LanguageCode(pub(crate) [u8; 3]);

/// A longer word before a full stop is not guessed to be an abbreviation.
const MAX_GUESSED_LETTERS: usize = 5;

/// Abbreviations that are no word without their full stop. One that is listed in lower case may
/// also have a capital.
const GERMAN_ABBREVIATIONS: &str = "Abb Abk Abs Abt Anm Aufl Aug Bd Bhf Bsp Chr Co Corp Dez Dipl \
    Dr Feb Fr Hbf Hr Hrsg Inc Ing Jh Jhd Jr Kap Ltd Mill Min Mio Mr Mrd Mrs Ms Nov Nr Okt Pkt Prof \
    Sek Sep Sept St Std Str Tel Tsd allg bspw bzgl bzw ca dt ebd ehem eigtl einschl engl etc evtl \
    exkl geb gegr gem ggf ggü inkl insb jun max mind sog usf usw vgl vllt vs zzgl";
const ENGLISH_ABBREVIATIONS: &str = "Adm Apr Aug Ave Blvd Bros Capt Cmdr Co Col Corp Cpl Dec Dept \
    Dr Drs Feb Ft Gen Gov Hon Inc Insp Jan Jr Lt Ltd Maj Messrs Mlle Mme Mr Mrs Ms Mt Nov Oct Prof \
    Rd Rep Rev Sen Sep Sept Sgt Sr St Supt approx cf etc mr mrs dr v vs";
/// English words that are abbreviations only before a number.
const ENGLISH_BEFORE_NUMBERS: [&str; 8] = ["No", "no", "Nos", "Art", "Fig", "Vol", "p", "pp"];

impl Language {
    /// The language of a code such as `de`, `en-GB` or `deu`.
    pub fn from_code(code: &str) -> Self {
        match code.split(['-', '_']).next().unwrap_or(code).to_ascii_lowercase().as_str() {
            "de" | "deu" | "ger" | "german" => Self::German,
            "en" | "eng" | "english" => Self::English,
            code => match *code.as_bytes() {
                _ if !code.bytes().all(|byte| byte.is_ascii_lowercase()) => Self::Generic,
                [first, second] => Self::Other(LanguageCode([first, second, 0])),
                [first, second, third] => Self::Other(LanguageCode([first, second, third])),
                _ => Self::Generic,
            },
        }
    }

    /// Whether it has word lists.
    pub(crate) fn has_lists(self) -> bool {
        matches!(self, Self::German | Self::English)
    }

    pub(crate) fn is_other(self) -> bool {
        matches!(self, Self::Other(_))
    }

    /// Without a list or training text, only a word that starts no sentence shows an abbreviation.
    pub(crate) fn seems_to_abbreviate(self, word: &str, after: &str) -> bool {
        self.is_other()
            && word.chars().nth(MAX_GUESSED_LETTERS).is_none()
            && word.chars().all(char::is_alphabetic)
            && (after.starts_with(',')
                || after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_lowercase)))
    }

    /// Whether an apostrophe between `word` and the text `after` it stands for the word's last vowel,
    /// as in `l'arbre`. After a long name, a few letters are its ending: `İstanbul'a`.
    pub(crate) fn elides(self, word: &str, after: &str) -> bool {
        let first = after.chars().next().and_then(|first| first.to_lowercase().next());
        let is_ending = word.starts_with(char::is_uppercase)
            && word.chars().nth(4).is_some()
            && !word.ends_with("qu")
            && after.chars().take(4).take_while(|c| c.is_lowercase()).count() < 4;
        self.is_other()
            && word.ends_with(char::is_alphabetic)
            && first.is_some_and(|first| "aeiouyhœæ".contains(without_accent(first)))
            && !is_ending
    }

    /// Whether a full stop after `word` belongs to it, given the text that follows the stop.
    pub(crate) fn abbreviates(self, word: &str, after: &str) -> bool {
        static GERMAN: LazyLock<HashSet<String>> = LazyLock::new(|| forms(GERMAN_ABBREVIATIONS));
        static ENGLISH: LazyLock<HashSet<String>> = LazyLock::new(|| forms(ENGLISH_ABBREVIATIONS));
        let next = after.strip_prefix(' ').unwrap_or(after).chars().next();
        let goes_on = next.is_some_and(char::is_alphanumeric);
        let is_initial = matches!(word.as_bytes(), [b'A'..=b'Z']) && goes_on;
        match self {
            _ if word.len() > 7 => false,
            Self::German => {
                let is_ordinal = word.len() <= 2 && word.bytes().all(|b| b.is_ascii_digit());
                let is_letter = matches!(word.as_bytes(), [b'a'..=b'z']);
                is_initial || ((is_ordinal || is_letter) && goes_on) || GERMAN.contains(word)
            }
            Self::English => {
                (is_initial && word != "I")
                    || ENGLISH.contains(word)
                    || (next.is_some_and(|next| next.is_ascii_digit())
                        && ENGLISH_BEFORE_NUMBERS.contains(&word))
            }
            Self::Other(_) | Self::Generic => is_initial,
        }
    }

    /// Whether `rest` starts with a hyphen that ends the word before it: `Ein- und Ausgang`.
    pub(crate) fn ends_with_hyphen(self, rest: &str) -> bool {
        let sequels = ["-,", "-)", "- und ", "- oder ", "- bzw", "- sowie "];
        self == Self::German
            && rest.starts_with('-')
            && sequels.iter().any(|sequel| rest.starts_with(sequel))
    }

    /// The length of the ending at the start of `rest` that makes a German `word` name every
    /// gender, as in `Kund*innen`, `Lehrer:in` and `jede/-r`; or 0.
    pub(crate) fn gender_ending_len(self, word: &str, rest: &str) -> usize {
        let marks = ["*", ":", "/-", "/", "_", "·"].iter().filter(|_| self == Self::German);
        let Some(after) = marks.into_iter().find_map(|mark| rest.strip_prefix(mark)) else {
            return 0;
        };
        let ending = &after[..run_len(after, char::is_alphanumeric)];
        let is_gendered = match ending {
            "in" | "innen" | "Innen" => word.starts_with(char::is_uppercase) && word.len() >= 3,
            "e" | "r" | "n" | "en" => word.ends_with(['e', 'n']) && word.len() >= 3,
            _ => false,
        };
        if is_gendered { rest.len() - after.len() + ending.len() } else { 0 }
    }

    /// Whether these letters, after an apostrophe, are a word of their own, as in `it's`.
    pub(crate) fn is_clitic(self, letters: &str) -> bool {
        let clitics: &[&str] = match self {
            Self::German => &["s"],
            Self::English => &["s", "t", "m", "d", "re", "ll", "ve"],
            Self::Other(_) | Self::Generic => &[],
        };
        clitics.iter().any(|clitic| clitic.eq_ignore_ascii_case(letters))
    }
}

fn forms(list: &str) -> HashSet<String> {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    list.split(' ').flat_map(|word| [word.to_owned(), capitalized(word)]).collect()
}
