//! The model.

use std::sync::{Arc, OnceLock};

use mynah_io::{Error, ModelWriter};
use mynah_vocab::{Shared, Vocabulary, WordId};

use crate::{
    table::{Table, Weights},
    tables::{Layout, Tables},
};

/// A back-off n-gram model, in memory or mapped from a file. Cloning is cheap.
///
/// Queries go through [`LanguageModel`](mynah_vocab::LanguageModel), and files through [`Stored`](crate::Stored),
/// whose `open` and `save` also take other toolkits' formats.
#[derive(Clone, Debug)]
pub struct Model {
    /// The words of the n-grams.
    pub(crate) vocabulary: Vocabulary,
    /// By word id.
    pub(crate) unigrams: Shared<Weights>,
    pub(crate) tables: Tables,
    /// The number of n-grams of each order.
    pub(crate) counts: Vec<u64>,
    pub(crate) members: Option<Members>,
    /// The vocabulary holds KenLM's hashes of the words, in hexadecimal.
    pub(crate) has_hashed_words: bool,
    /// The words in the order of their bytes, once a prefix was searched for.
    pub(crate) sorted_words: Arc<OnceLock<Vec<WordId>>>,
}

/// The words of a model whose n-grams are over word classes.
#[derive(Clone, Debug)]
pub(crate) struct Members {
    pub(crate) words: Vocabulary,
    /// By word id.
    pub(crate) classes: Shared<WordId>,
}

impl Members {
    #[inline]
    pub(crate) fn class(&self, word: &str) -> WordId {
        let class = self.words.id(word).and_then(|id| self.classes.get(id.index()));
        class.copied().unwrap_or(WordId::UNKNOWN)
    }

    /// The same members, with the classes that `old` names numbered as `new` does.
    pub(crate) fn renumbered(self, old: &Vocabulary, new: &Vocabulary) -> Self {
        let renumber = |&class| new.id(old.word(class)).unwrap_or(WordId::UNKNOWN);
        Self { classes: self.classes.iter().map(renumber).collect::<Vec<_>>().into(), ..self }
    }
}

impl Model {
    pub(crate) fn new(
        vocabulary: Vocabulary,
        unigrams: Shared<Weights>,
        tables: Vec<Table>,
        counts: Vec<u64>,
    ) -> Self {
        let (members, has_hashed_words, sorted_words) = Default::default();
        let tables = Tables::Exact(tables);
        Self { vocabulary, unigrams, tables, counts, members, has_hashed_words, sorted_words }
    }

    /// How it stores its n-grams.
    pub fn layout(&self) -> Layout {
        self.tables.layout()
    }

    pub(crate) fn is_probing(&self) -> bool {
        matches!(self.tables, Tables::Probing(_))
    }

    /// How many n-grams it has of each order, from the unigrams up.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Whether its n-grams cannot be spelled.
    pub(crate) fn is_hashed(&self) -> bool {
        self.is_probing() || self.has_hashed_words
    }

    /// The id and the weights under which `word` is scored.
    #[inline]
    pub(crate) fn unigram(&self, word: WordId) -> (WordId, Weights) {
        match self.unigrams.get(word.index()) {
            Some(&weights) if !weights.is_absent() => (word, weights),
            _ => (WordId::UNKNOWN, self.unigrams[WordId::UNKNOWN.index()]),
        }
    }

    /// Writes the sections that come before the tables.
    pub(crate) fn write_head(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("counts", &self.counts)?;
        file.vocabulary("words", &self.vocabulary)?;
        if let Some(members) = &self.members {
            file.vocabulary("members", &members.words)?;
            file.array("classes", &members.classes)?;
        }
        if self.has_hashed_words {
            file.array::<u8>("kenlm.hashed", &[])?;
        }
        file.array("unigrams", &self.unigrams)
    }
}

/// Writes a table up to its buckets, which the caller appends.
pub(crate) fn begin_table(
    file: &mut ModelWriter,
    order: usize,
    starts: &[u32],
) -> Result<(), Error> {
    file.array(&format!("ranges.{order}"), starts)?;
    file.begin(&format!("buckets.{order}"))
}
