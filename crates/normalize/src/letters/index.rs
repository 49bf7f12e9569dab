//! Finds the words of the lexicon that sound like a given one, or start with it.

use mynah_text::without_accent;

use super::{Rewrite, is_vowel};
use crate::{
    lexicon::Lexicon,
    postings::{Key, Postings},
    thresholds::*,
};

fn hash(kind: u8, letters: impl Iterator<Item = char>) -> Key {
    letters.fold(Key::of(kind), |key, letter| key.number(letter.into()))
}

fn without_repeats(letters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let mut last = None;
    letters.filter(move |&letter| last.replace(letter) != Some(letter))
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
    pub(crate) fn key(&self, word: &str, buffer: &mut String) -> Key {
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

/// Finds the longer words that start with `word`.
pub(crate) fn start_key(word: &str) -> Key {
    Key::of(4).text(word)
}

/// Each key lists its most frequent words first.
pub(crate) fn build_index(lexicon: &Lexicon, sounds: &Sounds) -> Postings {
    let targets = lexicon.spellings().filter(|(_, word, _)| word.len() <= MAX_WORD_BYTES);
    let mut words: Vec<_> = targets.collect();
    words.sort_by(|a, b| b.2.frequency().total_cmp(&a.2.frequency()));
    let (mut pairs, mut buffer) = (Vec::with_capacity(words.len() * 2), String::new());
    for (id, word, entry) in words {
        pairs.push((sounds.key(word, &mut buffer), id.get()));
        // Only a trained ranker can tell what a clipped word stands for.
        if entry.frequency() >= CLIPPED_FROM && entry.standard + entry.noisy > 0.0 {
            let starts = word.char_indices().skip(3).take(5);
            pairs.extend(starts.map(|(at, _)| (start_key(&word[..at]), id.get())));
        }
    }
    Postings::new(pairs.iter())
}
