//! What separates words, and a compact list of words.

use std::{
    fmt,
    ops::{Index, Range},
};

use crate::reserved::is_reserved;

/// Whether `character` separates words of raw text: Unicode white space, or a stray byte order mark.
#[inline]
pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The words of tokenised text. As in Moses, KenLM and fast_align, ASCII white space separates them
/// and a no-break space does not. U+2028, U+2029 and a stray byte order mark do too.
#[inline]
pub fn split_words(text: &str) -> SplitWords<'_> {
    SplitWords { text, at: 0 }
}

/// The iterator of [`split_words`].
#[derive(Clone, Debug)]
pub struct SplitWords<'a> {
    text: &'a str,
    at: usize,
}

/// The bytes with which a separator can start, so that most text is never decoded.
const MAY_SEPARATE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte, 0x09..=0x0d | 0x20 | 0xe2 | 0xef);
        byte += 1;
    }
    table
};

impl<'a> Iterator for SplitWords<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let (mut start, mut at) = (self.at, self.at);
        while let Some(&byte) = bytes.get(at) {
            if !MAY_SEPARATE[usize::from(byte)] {
                at += 1;
                continue;
            }
            let character = if byte == b' ' { ' ' } else { self.text[at..].chars().next()? };
            let end = at;
            at += character.len_utf8();
            if matches!(character, '\t'..='\r' | ' ' | '\u{2028}' | '\u{2029}' | '\u{feff}') {
                if start < end {
                    self.at = at;
                    return Some(&self.text[start..end]);
                }
                start = at;
            }
        }
        self.at = at;
        (start < at).then(|| &self.text[start..])
    }
}

/// A list of words in two allocations. It displays as the words with spaces between them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Words {
    text: String,
    ends: Vec<usize>,
}

impl Words {
    /// No words.
    pub fn new() -> Self {
        Self::default()
    }

    /// No words, with room for `words` of `bytes` in all.
    pub fn with_capacity(words: usize, bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(words) }
    }

    /// The number of words.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Adds a word.
    #[inline]
    pub fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.ends.push(self.text.len());
    }

    /// Adds the words of `other` at these positions.
    #[inline]
    pub fn extend_from(&mut self, other: &Self, positions: Range<usize>) {
        let (start, offset) = (other.start(positions.start), self.text.len());
        self.text.push_str(&other.text[start..other.start(positions.end)]);
        self.ends.extend(other.ends[positions].iter().map(|end| end - start + offset));
    }

    /// Removes every word and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// The words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    #[inline]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }
}

impl Index<usize> for Words {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        &self.text[self.start(index)..self.ends[index]]
    }
}

impl<S: AsRef<str>> Extend<S> for Words {
    fn extend<I: IntoIterator<Item = S>>(&mut self, words: I) {
        words.into_iter().for_each(|word| self.push(word.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Words {
    fn from_iter<I: IntoIterator<Item = S>>(words: I) -> Self {
        let mut all = Self::new();
        all.extend(words);
        all
    }
}

/// Splits tokenised text with [`split_words`].
impl From<&str> for Words {
    fn from(text: &str) -> Self {
        split_words(text).collect()
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, word) in self.iter().enumerate() {
            if index > 0 {
                f.write_str(" ")?;
            }
            f.write_str(if is_reserved(word) { &word[1..] } else { word })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
