//! Finds the words of the lexicon that are written, or sound, nearly like a given one.

use rayon::prelude::*;

use super::{
    MAX_WORD_BYTES, Rewrite,
    letters::{is_vowel, without_accent},
};
use crate::{
    lexicon::{Entry, Lexicon},
    postings::{Key, Postings},
};

/// Only words this frequent are found by their first letters.
const CLIPPED_FROM: f32 = 4.0;

fn hash(kind: u8, letters: impl Iterator<Item = char>) -> Key {
    letters.fold(Key::of(kind), |key, letter| key.number(letter.into()))
}

fn without_repeats(letters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let mut last = None;
    letters.filter(move |&letter| last.replace(letter) != Some(letter))
}

/// The same for words that differ in accents, apostrophes, hyphens and repeated letters.
pub(super) fn plain_key(word: &str) -> Key {
    hash(1, without_repeats(word.chars().filter(|c| !matches!(c, '\'' | '-')).map(without_accent)))
}

/// The same for words whose consonants sound alike.
pub(super) fn sound_key(word: &str, alike: &[Rewrite], buffer: &mut String) -> Key {
    buffer.clear();
    let mut at = 0;
    while let Some(letter) = word[at..].chars().next() {
        let starts_here =
            |rule: &&Rewrite| rule.from.as_bytes().first() == Some(&word.as_bytes()[at]);
        match alike.iter().filter(starts_here).find(|rule| rule.fits(word, at)) {
            Some(rule) => (buffer.push_str(&rule.to), at += rule.from.len()),
            None => (buffer.push(without_accent(letter)), at += letter.len_utf8()),
        };
    }
    let start = buffer.starts_with(is_vowel).then_some('a');
    let consonants = buffer.chars().filter(|&c| c.is_alphanumeric() && !is_vowel(c));
    hash(2, start.into_iter().chain(without_repeats(consonants)))
}

/// Keys of the word, and of the word less each letter. Words one edit apart share one.
pub(super) fn edit_keys(word: &str) -> impl Iterator<Item = Key> {
    let cuts = word.char_indices().map(|(at, letter)| (at, at + letter.len_utf8())).chain([(0, 0)]);
    cuts.map(|(start, end)| hash(3, word[..start].chars().chain(word[end..].chars())))
}

/// Finds the longer words that start with `word`.
pub(super) fn start_key(word: &str) -> Key {
    Key::of(4).text(word)
}

/// Indexes the words that `is_target` accepts. Each key lists its most frequent words first.
pub(crate) fn build_index(
    lexicon: &Lexicon,
    alike: &[Rewrite],
    is_target: impl Fn(Entry) -> bool,
) -> Postings {
    let is_word =
        |word: &str| word.len() <= MAX_WORD_BYTES && word.starts_with(char::is_alphabetic);
    let mut words: Vec<_> =
        lexicon.iter().filter(|&(_, word, entry)| is_target(entry) && is_word(word)).collect();
    words.sort_by(|a, b| b.2.frequency().total_cmp(&a.2.frequency()));
    let keys_of = |words: &[(mynah_vocab::WordId, &str, Entry)]| {
        let (mut pairs, mut buffer) = (Vec::with_capacity(words.len() * 12), String::new());
        for &(id, word, entry) in words {
            let starts = word.char_indices().skip(3).take(if entry.frequency() >= CLIPPED_FROM {
                5
            } else {
                0
            });
            let starts = starts.map(|(at, _)| start_key(&word[..at]));
            let keys = [plain_key(word), sound_key(word, alike, &mut buffer)].into_iter();
            pairs.extend(keys.chain(edit_keys(word)).chain(starts).map(|key| (key, id.get())));
        }
        pairs
    };
    Postings::new(&words.par_chunks(4096).map(keys_of).collect::<Vec<_>>().concat())
}
