//! Finding the word that a misspelt or stretched one stands for.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, Vocabulary, VocabularyBuilder, WordId};

use super::MAX_WORD_BYTES;
use crate::learn::{Entry, Lexicon};

/// A rarer word may be a misspelling itself.
const MIN_COUNT: u32 = 2;

/// The most frequent source word for each [`skeleton`].
#[derive(Clone, Debug)]
pub(crate) struct Skeletons {
    keys: Vocabulary,
    /// Ids in the lexicon.
    words: Shared<WordId>,
}

impl Skeletons {
    pub(crate) fn learn(lexicon: &Lexicon) -> Self {
        let mut keys = VocabularyBuilder::new();
        let mut words = vec![WordId::UNKNOWN; keys.len()];
        for (word, entry) in lexicon.iter() {
            if entry.count >= MIN_COUNT
                && word.len() <= MAX_WORD_BYTES
                && word.chars().all(char::is_alphabetic)
            {
                match words.get_mut(keys.intern(&skeleton(word)).index()) {
                    Some(best) if lexicon.entry(*best).count < entry.count => *best = entry.id,
                    Some(_) => {}
                    None => words.push(entry.id),
                }
            }
        }
        Self { keys: keys.finish(), words: words.into() }
    }

    /// The word that differs from `word` only in doubled letters and the spelling of umlauts.
    pub(super) fn find(&self, lexicon: &Lexicon, word: &str) -> Option<Entry> {
        Some(lexicon.entry(*self.words.get(self.keys.id(&skeleton(word))?.index())?))
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        Ok(Self { keys: file.vocabulary("skeletons")?, words: file.array("skeletons.words")? })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.vocabulary("skeletons", &self.keys)?;
        file.array("skeletons.words", &self.words)
    }
}

/// A lower-case word without repeated letters, and with `ä`, `ae` and `a` alike, as are `ß` and `s`.
fn skeleton(word: &str) -> String {
    let mut skeleton = String::with_capacity(word.len());
    for letter in word.chars() {
        let letter = match letter {
            'ä' => 'a',
            'ö' => 'o',
            'ü' => 'u',
            'ß' => 's',
            'e' if skeleton.ends_with(['a', 'o', 'u']) => continue,
            other => other,
        };
        if !skeleton.ends_with(letter) {
            skeleton.push(letter);
        }
    }
    skeleton
}

/// A letter that is repeated for emphasis, as in `suuuper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stretch {
    letter: char,
    times: usize,
    is_last: bool,
}

impl Stretch {
    /// The longest run of three or more in a lower-case word.
    pub(super) fn of(word: &str) -> Option<Self> {
        let mut end = 0;
        let stretches = runs(word).map(|(letter, times)| {
            end += letter.len_utf8() * times;
            Self { letter, times, is_last: end == word.len() }
        });
        stretches
            .filter(|run| run.times >= 3 && run.letter.is_alphabetic())
            .max_by_key(|run| run.times)
    }

    /// `word` with every run cut to `times` letters at most.
    pub(super) fn undo(word: &str, times: usize) -> String {
        let cut = |run: usize| if run >= 3 { times } else { run };
        runs(word).flat_map(|(letter, run)| std::iter::repeat_n(letter, cut(run))).collect()
    }

    /// Appends `word` with one letter stretched alike: the last if the source's was, else the
    /// same letter, else the first vowel.
    pub(crate) fn write(self, word: &str, out: &mut String) {
        let find = |is_wanted: &dyn Fn(char) -> bool| {
            word.char_indices().find(|(_, letter)| letter.to_lowercase().any(is_wanted))
        };
        let last = word.char_indices().next_back();
        let inner = || find(&|c| c == self.letter).or_else(|| find(&|c| "aeiouäöü".contains(c)));
        let Some((at, letter)) = (if self.is_last { last } else { inner().or(last) }) else {
            return;
        };
        let (before, after) = word.split_at(at + letter.len_utf8());
        let repeated = match word.contains(char::is_lowercase) {
            true => letter.to_lowercase().next().unwrap_or(letter),
            false => letter,
        };
        let present = 1 + after.chars().take_while(|&next| next == repeated).count();
        out.push_str(before);
        out.extend(std::iter::repeat_n(repeated, self.times.saturating_sub(present)));
        out.push_str(after);
    }
}

/// Each run of one character, with its length.
fn runs(word: &str) -> impl Iterator<Item = (char, usize)> {
    let mut letters = word.chars().peekable();
    std::iter::from_fn(move || {
        let letter = letters.next()?;
        Some((letter, 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count()))
    })
}
