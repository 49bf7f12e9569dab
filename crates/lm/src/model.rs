//! The model and its file.

use std::path::Path;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored, TextOptions, TextReader};
use mynah_vocab::{OnProgress, Shared, Vocabulary, WordId};

use crate::{
    MAX_ORDER,
    table::{Shape, Table, Weights},
};

/// A back-off n-gram model, in memory or mapped from a file. Cloning is cheap.
///
/// Queries go through [`LanguageModel`](mynah_vocab::LanguageModel), and files through [`Stored`].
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
    /// Opens a model file, or else reads an ARPA file; the content decides.
    pub fn load(
        path: impl AsRef<Path>,
        options: TextOptions,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        match ModelFile::is_at(&path) {
            true => Self::open(path),
            false => Self::read_arpa(TextReader::open(path, options)?, progress),
        }
    }

    /// Saves ARPA text if the name ends in `.arpa` or `.arpa.gz`, and a model file otherwise.
    pub fn store(&self, path: impl AsRef<Path>, progress: OnProgress<'_>) -> Result<(), Error> {
        match crate::arpa::create_if_named(path.as_ref())? {
            Some(file) => self.save_arpa(file, path.as_ref(), progress),
            None => self.save(path),
        }
    }

    /// Refuses before the work a path that [`store`](Self::store) would refuse after it.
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

    fn read(file: &ModelFile) -> Result<Self, Error> {
        file.prefer_huge_pages();
        let counts = file.array::<u64>("counts")?;
        let (vocabulary, unigrams) =
            (file.vocabulary("words")?, file.array::<Weights>("unigrams")?);
        if !(1..=MAX_ORDER).contains(&counts.len()) || unigrams.len() != vocabulary.len() {
            return Err(file.damaged("its order or its number of words is wrong"));
        }
        let mut tables: Vec<Table> = Vec::new();
        for order in 2..=counts.len() {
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
        Ok(Self { vocabulary, unigrams, tables, counts: counts.to_vec(), members })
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
