//! Words to dense ids and back.

use xxhash_rust::xxh3::xxh3_64;

use crate::reserved::SPELLINGS;
use crate::{Shared, WordId};

/// The arrays behind a [`Vocabulary`], as a model file stores them.
#[derive(Clone, Debug)]
pub struct VocabularyParts {
    /// All words, end to end, in UTF-8.
    pub text: Shared<u8>,
    /// Where each word starts in `text`, and where the last one ends.
    pub bounds: Shared<u64>,
    /// A linear-probing table whose size is a power of two. An entry is the upper half of the
    /// word's XXH3 hash, then its id plus one; 0 is free.
    pub slots: Shared<u64>,
}

/// An immutable set of words with dense ids. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Vocabulary(VocabularyParts);

impl Vocabulary {
    /// The number of ids, the reserved ones included.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "the reserved words are always there")]
    pub fn len(&self) -> usize {
        self.0.bounds.len() - 1
    }

    /// The id of `word`, if it has one.
    #[inline]
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.table().find(word, xxh3_64(word.as_bytes()))
    }

    /// The word with this id, or the reserved unknown word if there is none.
    #[inline]
    pub fn word(&self, id: WordId) -> &str {
        self.table().word(id)
    }

    /// Every word that is not reserved, in the order of their ids.
    pub fn words(&self) -> impl ExactSizeIterator<Item = (WordId, &str)> {
        (WordId::RESERVED as u32..self.len() as u32)
            .map(|id| (WordId::new(id), self.word(WordId::new(id))))
    }

    /// The arrays to store.
    pub fn parts(&self) -> &VocabularyParts {
        &self.0
    }

    /// A vocabulary over stored arrays, if their sizes fit together. Their content is not read:
    /// damage there gives wrong words, never a panic.
    pub fn from_parts(parts: VocabularyParts) -> Option<Self> {
        let fits = parts.bounds.len() > WordId::RESERVED
            && parts.bounds.len() <= parts.slots.len().min(u32::MAX as usize)
            && parts.slots.len().is_power_of_two()
            && parts.bounds.last() == Some(&(parts.text.len() as u64));
        fits.then_some(Self(parts))
    }

    #[inline]
    fn table(&self) -> Table<'_> {
        Table { text: &self.0.text, bounds: &self.0.bounds, slots: &self.0.slots }
    }
}

impl Default for Vocabulary {
    fn default() -> Self {
        VocabularyBuilder::new().finish()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Vocabulary {
    fn from_iter<I: IntoIterator<Item = S>>(words: I) -> Self {
        let mut builder = VocabularyBuilder::new();
        for word in words {
            builder.intern(word.as_ref());
        }
        builder.finish()
    }
}

/// A vocabulary that still grows. Words get ids in the order in which they first come.
#[derive(Clone, Debug)]
pub struct VocabularyBuilder {
    text: Vec<u8>,
    bounds: Vec<u64>,
    slots: Vec<u64>,
}

impl Default for VocabularyBuilder {
    fn default() -> Self {
        let mut builder = Self { text: Vec::new(), bounds: vec![0], slots: vec![0; 256] };
        for word in SPELLINGS {
            builder.intern(word);
        }
        builder
    }
}

impl From<&Vocabulary> for VocabularyBuilder {
    /// Continues from a copy, in which every word keeps its id.
    fn from(Vocabulary(parts): &Vocabulary) -> Self {
        let VocabularyParts { text, bounds, slots } = parts;
        // Adding to a damaged table that has no free slot would never end.
        let mut slots = slots.to_vec();
        slots
            .iter_mut()
            .filter(|slot| **slot != 0)
            .skip(bounds.len() - 1)
            .for_each(|slot| *slot = 0);
        Self { text: text.to_vec(), bounds: bounds.to_vec(), slots }
    }
}

impl VocabularyBuilder {
    /// Only the reserved words.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of ids, the reserved ones included.
    #[expect(clippy::len_without_is_empty, reason = "the reserved words are always there")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The id of `word`, if it has one yet.
    #[inline]
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.table().find(word, xxh3_64(word.as_bytes()))
    }

    /// The word with this id, or the reserved unknown word if there is none.
    pub fn word(&self, id: WordId) -> &str {
        self.table().word(id)
    }

    /// The id of `word`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, word: &str) -> WordId {
        let hash = xxh3_64(word.as_bytes());
        self.table().find(word, hash).unwrap_or_else(|| self.add(word, hash))
    }

    /// Freezes the vocabulary.
    pub fn finish(self) -> Vocabulary {
        let Self { text, bounds, slots } = self;
        Vocabulary(VocabularyParts {
            text: text.into(),
            bounds: bounds.into(),
            slots: slots.into(),
        })
    }

    fn add(&mut self, word: &str, hash: u64) -> WordId {
        let id = self.len() as u32;
        self.text.extend_from_slice(word.as_bytes());
        self.bounds.push(self.text.len() as u64);
        if self.len() * 2 > self.slots.len() {
            let larger = vec![0; self.slots.len() * 2];
            let entries = std::mem::replace(&mut self.slots, larger);
            entries.into_iter().filter(|&entry| entry != 0).for_each(|entry| self.place(entry));
        }
        self.place(hash >> 32 << 32 | (u64::from(id) + 1));
        WordId::new(id)
    }

    fn place(&mut self, entry: u64) {
        let mask = self.slots.len() - 1;
        let mut slot = (entry >> 32) as usize & mask;
        while self.slots[slot] != 0 {
            slot = (slot + 1) & mask;
        }
        self.slots[slot] = entry;
    }

    #[inline]
    fn table(&self) -> Table<'_> {
        Table { text: &self.text, bounds: &self.bounds, slots: &self.slots }
    }
}

/// The look-up that growing and frozen vocabularies share.
struct Table<'a> {
    text: &'a [u8],
    bounds: &'a [u64],
    slots: &'a [u64],
}

impl<'a> Table<'a> {
    #[inline]
    fn bytes(&self, index: usize) -> Option<&'a [u8]> {
        self.text.get(*self.bounds.get(index)? as usize..*self.bounds.get(index + 1)? as usize)
    }

    #[inline]
    fn word(&self, id: WordId) -> &'a str {
        let bytes = self.bytes(id.index());
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or(SPELLINGS[0])
    }

    #[inline]
    fn find(&self, word: &str, hash: u64) -> Option<WordId> {
        let tag = hash >> 32;
        // Bounded, since a damaged table may have no free slot.
        for step in 0..self.slots.len() {
            let entry = self.slots[(tag as usize).wrapping_add(step) & (self.slots.len() - 1)];
            let id = (entry as u32).checked_sub(1)?;
            if entry >> 32 == tag && self.bytes(id as usize) == Some(word.as_bytes()) {
                return Some(WordId::new(id));
            }
        }
        None
    }
}
