//! Finds the words of the lexicon that are written, or sound, nearly like a given one.

use rayon::prelude::*;
use smallvec::SmallVec;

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

/// The rules for spellings that sound alike, by the first byte of what they replace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sounds(Vec<Vec<Rewrite>>);

impl Sounds {
    pub(crate) fn push(&mut self, rule: Rewrite) {
        if let Some(first) = rule.from.bytes().next().map(usize::from) {
            self.0.resize(self.0.len().max(first + 1), Vec::new());
            self.0[first].push(rule);
        }
    }

    /// The same for words whose consonants sound alike.
    pub(super) fn key(&self, word: &str, buffer: &mut String) -> Key {
        buffer.clear();
        let mut at = 0;
        while let Some(letter) = word[at..].chars().next() {
            let mut rules = self.0.get(usize::from(word.as_bytes()[at])).into_iter().flatten();
            match rules.find(|rule| rule.fits(word, at)) {
                Some(rule) => (buffer.push_str(&rule.to), at += rule.from.len()),
                None => (buffer.push(without_accent(letter)), at += letter.len_utf8()),
            };
        }
        let start = buffer.starts_with(is_vowel).then_some('a');
        let consonants = buffer.chars().filter(|&c| c.is_alphanumeric() && !is_vowel(c));
        hash(2, start.into_iter().chain(without_repeats(consonants)))
    }
}

/// Keys of the word less each letter, and of the word. Words one edit apart share one.
pub(super) fn edit_keys(word: &str) -> SmallVec<[Key; 24]> {
    let (mut keys, mut whole) = (SmallVec::<[Key; 24]>::new(), Key::of(3));
    for letter in word.chars().map(u64::from) {
        keys.iter_mut().for_each(|key| *key = key.number(letter));
        keys.push(whole);
        whole = whole.number(letter);
    }
    keys.push(whole);
    keys
}

/// Finds the longer words that start with `word`.
pub(super) fn start_key(word: &str) -> Key {
    Key::of(4).text(word)
}

/// Indexes the words that `is_target` accepts. Each key lists its most frequent words first.
pub(crate) fn build_index(
    lexicon: &Lexicon,
    sounds: &Sounds,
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
            let pair = |key| (key, id.get());
            pairs.extend([plain_key(word), sounds.key(word, &mut buffer)].map(pair));
            pairs.extend(edit_keys(word).iter().copied().map(pair));
            pairs.extend(starts.map(pair));
        }
        pairs
    };
    Postings::new(words.par_chunks(4096).map(keys_of).collect::<Vec<_>>().iter().flatten())
}
