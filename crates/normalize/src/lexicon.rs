//! What is known about each word, by its lower-case form.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashTable;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, Vocabulary, VocabularyBuilder, WordId};
use xxhash_rust::xxh3::xxh3_64;

use crate::{class::Classes, thresholds::*};

/// The frequency of a word that has probability 1.
pub(crate) const CERTAIN: f32 = 9.0;

/// Frequencies are the log10 of the occurrences in a billion words, or 0 for none.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// Its frequency by the built-in word list.
    pub(crate) listed: f32,
    pub(crate) standard: f32,
    pub(crate) noisy: f32,
    /// How often it has a capital inside a sentence, from 0 to 1.
    pub(crate) standard_capitals: f32,
    pub(crate) noisy_capitals: f32,
    /// The classes that it usually has.
    pub(crate) classes: Classes,
    /// Those, and the ones that it has now and then.
    pub(crate) all_classes: Classes,
}

impl Entry {
    pub(crate) fn frequency(self) -> f32 {
        self.listed.max(self.standard)
    }

    /// Whether the word is spelt as it should be.
    pub(crate) fn is_known(self) -> bool {
        self.listed > 0.0 || self.standard >= STANDARD_FROM
    }

    /// Whether another word may be respelt as this one.
    pub(crate) fn is_target(self) -> bool {
        self.is_known() || self.noisy >= NOISY_TARGET_FROM
    }

    /// Whether the built-in lists have it only with a capital.
    pub(crate) fn needs_capital(self) -> bool {
        self.all_classes == Classes::NAME || self.all_classes.meets(Classes::CAPITALISED)
    }

    /// Whether it is an everyday word, which no rule should take for a name or an acronym.
    pub(crate) fn is_plain(self) -> bool {
        let is_name = self.classes.meets(Classes::NAME | Classes::FOREIGN);
        self.is_known() && !is_name && (self.listed > 0.0 || self.standard_capitals < 0.5)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lexicon {
    words: Vocabulary,
    entries: Shared<Entry>,
    known_words: u64,
    /// Half the hash of each target, and its id. It is small enough to stay in the processor's cache.
    targets: OnceLock<HashTable<(u32, WordId)>>,
}

impl Lexicon {
    pub(crate) fn known_words(&self) -> u64 {
        self.known_words
    }

    /// Whether it tells the classes of its words, as only one with built-in data does.
    pub(crate) fn has_classes(&self) -> bool {
        self.entry(WordId::new(WordId::RESERVED as u32)).listed > 0.0
    }

    pub(crate) fn id(&self, word: &str) -> Option<WordId> {
        self.words.id(word)
    }

    pub(crate) fn word(&self, id: WordId) -> &str {
        self.words.word(id)
    }

    pub(crate) fn entry(&self, id: WordId) -> Entry {
        self.entries.get(id.index()).copied().unwrap_or_default()
    }

    /// The entry of `word`, which is all zeros if there is none.
    pub(crate) fn get(&self, word: &str) -> Entry {
        self.id(word).map(|id| self.entry(id)).unwrap_or_default()
    }

    /// The id of `word` if it is a target. Most spellings that a search tries are none.
    pub(crate) fn target_id(&self, word: &str) -> Option<WordId> {
        let targets = self.targets.get_or_init(|| {
            let hash = |&(_, id): &(u32, WordId)| xxh3_64(self.word(id).as_bytes());
            let mut table = HashTable::with_capacity(
                self.entries.iter().filter(|entry| entry.is_target()).count(),
            );
            for (id, word, _) in self.targets() {
                let own = xxh3_64(word.as_bytes());
                table.insert_unique(own, ((own >> 24) as u32, id), hash);
            }
            table
        });
        let hash = xxh3_64(word.as_bytes());
        targets.find(hash, |&(half, _)| half == (hash >> 24) as u32).map(|&(_, id)| id)
    }

    /// The entry of `word`, which is all zeros unless it is a target.
    pub(crate) fn target(&self, word: &str) -> Entry {
        self.target_id(word).map(|id| self.entry(id)).unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (WordId, &str, Entry)> {
        self.words.words().map(|(id, word)| (id, word, self.entry(id)))
    }

    /// The words that another may be respelt as.
    pub(crate) fn targets(&self) -> impl Iterator<Item = (WordId, &str, Entry)> {
        let entries = self.entries.iter().zip(0..).filter(|(entry, _)| entry.is_target());
        entries.map(|(&entry, id)| (WordId::new(id), self.word(WordId::new(id)), entry))
    }

    /// Those of them that a search by letters or sound may find.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = (WordId, &str, Entry)> {
        self.targets().filter(|(_, word, _)| word.starts_with(char::is_alphabetic))
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        Ok(Self {
            words: file.vocabulary("lexicon")?,
            entries: file.array("lexicon.entries")?,
            known_words: file.value("lexicon.known")?,
            targets: OnceLock::new(),
        })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.vocabulary("lexicon", &self.words)?;
        file.value("lexicon.known", self.known_words)?;
        file.array("lexicon.entries", &self.entries)
    }
}

#[derive(Default)]
pub(crate) struct LexiconBuilder {
    words: VocabularyBuilder,
    entries: Vec<Entry>,
}

impl LexiconBuilder {
    pub(crate) fn entry(&mut self, word: &str) -> &mut Entry {
        let id = self.words.intern(word);
        self.entries.resize(self.words.len(), Entry::default());
        &mut self.entries[id.index()]
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.id(word).is_some()
    }

    pub(crate) fn finish(self) -> Lexicon {
        let known_words = self.entries.iter().filter(|entry| entry.is_known()).count() as u64;
        let (words, entries) = (self.words.finish(), self.entries.into());
        Lexicon { words, entries, known_words, targets: OnceLock::new() }
    }
}
