//! The model and its file.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored, TextOptions, TextReader};
use mynah_vocab::{OnProgress, Shared, Vocabulary, WordId};

use crate::{
    MAX_ORDER, Options,
    probing::Probing,
    table::{Shape, Table, Weights},
};

/// A back-off n-gram model, in memory or mapped from a file. Cloning is cheap.
///
/// Queries go through [`LanguageModel`](mynah_vocab::LanguageModel), and files through [`Stored`],
/// whose `open` and `save` also take other toolkits' formats.
#[derive(Clone, Debug)]
pub struct Model {
    /// The words of the n-grams.
    pub(crate) vocabulary: Vocabulary,
    /// By word id.
    pub(crate) unigrams: Shared<Weights>,
    /// From the bigrams up. Every n-gram's suffix and context are in the model too.
    pub(crate) tables: Vec<Table>,
    /// The number of n-grams of each order.
    pub(crate) counts: Vec<u64>,
    pub(crate) members: Option<Members>,
    /// KenLM's tables, which then stand in for `tables`.
    pub(crate) probing: Option<Probing>,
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
        let (members, probing, has_hashed_words, sorted_words) = Default::default();
        Self {
            vocabulary,
            unigrams,
            tables,
            counts,
            members,
            probing,
            has_hashed_words,
            sorted_words,
        }
    }

    /// As [`open`](Self::open), with the encoding of ARPA text, and with progress and notices.
    ///
    /// # Errors
    /// If the file cannot be read, is of no known format, or is damaged.
    pub fn open_with(
        path: impl AsRef<Path>,
        options: TextOptions,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        #[cfg(feature = "kenlm")]
        if let Some(model) = crate::kenlm::open(path.as_ref(), progress)? {
            return Ok(model);
        }
        match ModelFile::is_at(&path) {
            true => ModelFile::open(path)?.load(),
            false => Self::read_arpa(TextReader::open(path, options)?, progress),
        }
    }

    /// As [`save`](Self::save), with progress.
    ///
    /// # Errors
    /// If the path holds another kind of file, or cannot be written.
    pub fn save_with(&self, path: impl AsRef<Path>, progress: OnProgress<'_>) -> Result<(), Error> {
        if let Some(mut file) = crate::arpa::create_if_named(path.as_ref())? {
            self.export(&mut file, path.as_ref(), Options::default().memory, progress)?;
            return file.commit();
        }
        let mut file = ModelWriter::create(path, Self::KIND)?;
        self.write(&mut file)?;
        file.finish()
    }

    #[doc(hidden)]
    #[deprecated = "call `open` or `open_with`"]
    pub fn load(
        path: impl AsRef<Path>,
        text: TextOptions,
        on: OnProgress<'_>,
    ) -> Result<Self, Error> {
        Self::open_with(path, text, on)
    }

    #[doc(hidden)]
    #[deprecated = "call `save` or `save_with`"]
    pub fn store(&self, path: impl AsRef<Path>, progress: OnProgress<'_>) -> Result<(), Error> {
        self.save_with(path, progress)
    }

    /// Refuses before the work a path that [`save`](Self::save) would refuse after it.
    pub fn check_destination(path: impl AsRef<Path>) -> Result<(), Error> {
        match crate::arpa::create_if_named(path.as_ref())? {
            Some(_) => Ok(()),
            None => ModelWriter::create(path, Self::KIND).map(drop),
        }
    }

    /// How many n-grams it has of each order, from the unigrams up.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Whether its n-grams cannot be spelled.
    pub(crate) fn is_hashed(&self) -> bool {
        self.probing.is_some() || self.has_hashed_words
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
        self.probing.iter().try_for_each(|probing| probing.write(file))?;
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

impl Stored for Model {
    const KIND: ModelKind = ModelKind { name: "language-model", version: 1 };

    /// Maps a model file, or else reads ARPA text or, with the feature `kenlm`, a KenLM binary.
    /// The content decides.
    fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, TextOptions::default(), &|_| {})
    }

    /// Saves ARPA text if the name ends in `.arpa` or `.arpa.gz`, and a model file otherwise.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path, &|_| {})
    }

    fn read(file: &ModelFile) -> Result<Self, Error> {
        file.prefer_huge_pages();
        let counts = file.array::<u64>("counts")?;
        let (vocabulary, unigrams) =
            (file.vocabulary("words")?, file.array::<Weights>("unigrams")?);
        if !(1..=MAX_ORDER).contains(&counts.len()) || unigrams.len() != vocabulary.len() {
            return Err(file.damaged("its order or its number of words is wrong"));
        }
        let mut tables: Vec<Table> = Vec::new();
        let probing = Probing::read(file, counts.len())?;
        for order in (2..=counts.len()).filter(|_| probing.is_none()) {
            let starts = file.array::<u32>(&format!("ranges.{order}"))?;
            let buckets = file.array(&format!("buckets.{order}"))?;
            let ranges = starts.len().saturating_sub(1);
            if !ranges.is_power_of_two() || starts[ranges] as usize != buckets.len() {
                return Err(file.damaged(format!("the ranges of its {order}-grams are wrong")));
            }
            let last_suffix = tables.last().map_or(unigrams.len(), Table::last_slot);
            let shape = Shape::new(ranges.ilog2(), last_suffix, order == counts.len());
            tables.push(Table { shape, starts, buckets });
        }
        let members = match file.has("classes") {
            true => Some(Members {
                words: file.vocabulary("members")?,
                classes: file.array("classes")?,
            }),
            false => None,
        };
        let model = Self::new(vocabulary, unigrams, tables, counts.to_vec());
        Ok(Self { members, probing, has_hashed_words: file.has("kenlm.hashed"), ..model })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.write_head(file)?;
        for (table, order) in self.tables.iter().zip(2..) {
            begin_table(file, order, &table.starts)?;
            file.append(&table.buckets)?;
        }
        Ok(())
    }
}
