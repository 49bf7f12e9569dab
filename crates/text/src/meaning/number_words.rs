//! The values of numbers that are spelled out.

use crate::Language;

#[rustfmt::skip]
const GERMAN_SMALL: &[&str] = &[
    "null", "eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben",
    "acht", "neun", "zehn", "elf", "zwölf", "dreizehn", "vierzehn", "fünfzehn",
    "sechzehn", "siebzehn", "achtzehn", "neunzehn",
];
const GERMAN_TENS: &[&str] =
    &["zwanzig", "dreißig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"];
#[rustfmt::skip]
const ENGLISH_SMALL: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven",
    "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen",
    "sixteen", "seventeen", "eighteen", "nineteen",
];
const ENGLISH_TENS: &[&str] =
    &["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// The value of a lower-case cardinal in one word: `zweihundertzwölf`, `twenty-five`.
pub(crate) fn value_of(language: Language, word: &str) -> Option<u32> {
    match language {
        Language::German if word.len() <= 64 => {
            german(word, &[("tausend", 1000), ("hundert", 100)])
        }
        Language::English => match word.split_once('-') {
            Some((tens, ones)) => Some(tens_of(ENGLISH_TENS, tens)? + digit(ENGLISH_SMALL, ones)?),
            None => place(ENGLISH_SMALL, word).or_else(|| tens_of(ENGLISH_TENS, word)),
        },
        _ => None,
    }
}

fn german(word: &str, scales: &[(&str, u32)]) -> Option<u32> {
    let Some((&(name, scale), smaller)) = scales.split_first() else {
        return match word.split_once("und") {
            Some(("ein", tens)) => Some(1 + tens_of(GERMAN_TENS, tens)?),
            Some((ones, tens)) => Some(digit(GERMAN_SMALL, ones)? + tens_of(GERMAN_TENS, tens)?),
            None => place(GERMAN_SMALL, word).or_else(|| tens_of(GERMAN_TENS, word)),
        };
    };
    let Some((times, rest)) = word.split_once(name) else { return german(word, smaller) };
    let times = if matches!(times, "" | "ein") { 1 } else { german(times, smaller)? };
    let rest = if rest.is_empty() { 0 } else { german(rest.trim_start_matches("und"), smaller)? };
    Some(times * scale + rest)
}

fn place(names: &[&str], word: &str) -> Option<u32> {
    names.iter().position(|&name| name == word).map(|place| place as u32)
}

fn digit(names: &[&str], word: &str) -> Option<u32> {
    place(names, word).filter(|value| (1..10).contains(value))
}

fn tens_of(names: &[&str], word: &str) -> Option<u32> {
    Some(20 + 10 * place(names, word)?)
}
