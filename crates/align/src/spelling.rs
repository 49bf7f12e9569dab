//! Words as a lexicon sees them: whole, or cut to a prefix.

use std::cmp::Reverse;

use mynah_vocab::{Corpus, Vocabulary, VocabularyBuilder, WordId, is_reserved};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

/// What sentences end with.
const STOPS: &str = ".!?…。！？؟।॥။።";

/// A word or a prefix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    pub(crate) id: u32,
    /// A hash of its text, which is the same in both languages and for unknown words too. It is
    /// odd if the unit can end a sentence.
    pub(crate) spelling: u32,
}

/// The units of one language.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    /// 0 for whole words.
    pub(crate) prefix_length: usize,
    /// Frequent units have low ids.
    pub(crate) vocabulary: Vocabulary,
}

impl Units {
    /// The prefix length of each lexicon of a model that backs off to prefixes of `length`.
    pub(crate) fn prefix_lengths(length: usize) -> Vec<usize> {
        if length == 0 { vec![0] } else { vec![length, 0] }
    }

    pub(crate) fn of(corpus: &Corpus, prefix_length: usize) -> Self {
        if prefix_length == 0 {
            return Self { prefix_length, vocabulary: corpus.vocabulary().clone() };
        }
        let (mut prefixes, mut buffer) = (VocabularyBuilder::new(), String::new());
        let word_counts = corpus.counts();
        let mut counts = vec![0; word_counts.len()];
        for (id, word) in corpus.vocabulary().words() {
            let prefix = prefixes.intern(cut(word, prefix_length, &mut buffer));
            counts[prefix.index()] += word_counts[id.index()];
        }
        let prefixes = prefixes.finish();
        let mut sorted: Vec<_> = prefixes.words().collect();
        sorted.sort_by_key(|(id, _)| Reverse(counts[id.index()]));
        Self { prefix_length, vocabulary: sorted.into_iter().map(|(_, prefix)| prefix).collect() }
    }

    /// The same units with the same ids, and after them those that are new in `corpus`.
    pub(crate) fn extended(&self, corpus: &Corpus) -> Self {
        let more = Self::of(corpus, self.prefix_length);
        let mut all = VocabularyBuilder::from(&self.vocabulary);
        more.vocabulary.words().for_each(|(_, unit)| _ = all.intern(unit));
        Self { vocabulary: all.finish(), ..more }
    }

    pub(crate) fn unit(&self, word: &str, buffer: &mut String) -> Unit {
        let text = cut(word, self.prefix_length, buffer);
        let id = self.vocabulary.id(text).unwrap_or(WordId::UNKNOWN).get();
        let is_stop = text
            .chars()
            .all(|character| !character.is_ascii_alphanumeric() && STOPS.contains(character));
        Unit { id, spelling: (xxh3_64(text.as_bytes()) as u32) << 1 | u32::from(is_stop) }
    }

    /// The unit of each of `words`, by its id.
    pub(crate) fn by_id(&self, words: &Vocabulary) -> Vec<Unit> {
        let mut buffer = String::new();
        let ids = (0..words.len() as u32).map(WordId::new);
        ids.map(|id| self.unit(words.word(id), &mut buffer)).collect()
    }
}

/// The first characters of `word` in lower case and without accents, so that `Président` and
/// `presidents` meet. The vowel signs of other scripts stay.
fn cut<'a>(word: &'a str, length: usize, buffer: &'a mut String) -> &'a str {
    if length == 0 || is_reserved(word) {
        return word;
    }
    let is_accent = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
    buffer.clear();
    match word.get(..length.min(word.len())).filter(|start| start.is_ascii()) {
        Some(start) => buffer.extend(start.chars().map(|letter| letter.to_ascii_lowercase())),
        None => {
            let plain = word.nfd().filter(|character| !is_accent(character)).nfc();
            buffer.extend(plain.flat_map(char::to_lowercase).take(length));
        }
    }
    buffer
}
