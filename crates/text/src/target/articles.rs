//! `a` or `an`, where no language model has seen the word that follows.

use super::draft::Draft;
use crate::Case;

/// Starts that sound otherwise than their first letter suggests.
const SILENT_H: [&str; 5] = ["hour", "honest", "honor", "honour", "heir"];
const GLIDES: [&str; 5] = ["eu", "ew", "uni", "once", "ukr"];
const NO_GLIDES: [&str; 4] = ["unim", "unin", "unid", "upo"];

impl Draft<'_> {
    /// Fits each English indefinite article to the word after it, unless one phrase holds both.
    pub(crate) fn agree_articles(&mut self) {
        for at in 1..self.pieces.len() {
            let (article, rest) = (&self.pieces[at - 1], &self.pieces[at..]);
            let is_letter = || {
                let unit = self.unit(article).filter(|unit| !unit.starts_sentence);
                unit.is_some_and(|unit| self.prepared.raw(unit).eq_ignore_ascii_case("a"))
            };
            if !matches!(article.word, "a" | "an") || article.is_fixed || is_letter() {
                continue;
            }
            let next = rest
                .iter()
                .take(2)
                .find(|piece| !matches!(piece.word, "\"" | "(" | "$" | "€" | "£"));
            let Some(next) = next.filter(|next| next.is_fixed || !self.continues_phrase(next))
            else {
                continue;
            };
            let word = next.text.trim_start_matches(['#', '@']);
            if word.starts_with(char::is_alphanumeric) {
                let wanted = if starts_with_vowel_sound(word) { "an" } else { "a" };
                self.pieces[at - 1].text = Case::of(&article.text).apply(wanted).into();
            }
        }
    }
}

fn starts_with_vowel_sound(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let lower = word.to_lowercase();
    let is_vowel = |letter: char| "aeiouäöüéèáà".contains(letter);
    let starts = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
    let digits = lower.bytes().take_while(u8::is_ascii_digit).count();
    // `FBI`, `X-ray` and `MP3` are spelled out; `NATO` is a word.
    let capitals = word.chars().take_while(char::is_ascii_uppercase).count();
    let has_early_vowel = lower.chars().take(capitals).skip(1).take(2).any(is_vowel);
    match lower.as_bytes() {
        [b'8', ..] => true,
        [b'1', b'1' | b'8', ..] => digits % 3 == 2 || digits == 4,
        [first, ..]
            if word.len() == 1
                || (2..=3).contains(&capitals)
                || (capitals > 3 && !has_early_vowel) =>
        {
            b"aefhilmnorsx".contains(first)
        }
        _ if starts(&NO_GLIDES) || starts(&SILENT_H) => true,
        _ if starts(&GLIDES) || lower == "one" => false,
        // A `u` before one consonant and a vowel is long: `user`, but `umbrella` and `unable`.
        [b'u', consonant, vowel, ..] if *consonant != b'n' => !is_vowel(char::from(*vowel)),
        _ => lower.starts_with(is_vowel),
    }
}
