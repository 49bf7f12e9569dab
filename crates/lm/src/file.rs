//! Opening and saving a model, in whichever format.

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
#[cfg(feature = "write")]
use {
    crate::{OnProgress, Options, TextOptions, TextReader},
    std::path::Path,
};

use crate::{
    MAX_ORDER, Model,
    compact::CompactTable,
    model::{Members, begin_table},
    probing::Probing,
    table::{Shape, Table, Weights},
    tables::Tables,
};

#[cfg(feature = "write")]
impl Model {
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

    /// Refuses before the work a path that [`save`](Self::save) would refuse after it.
    pub fn check_destination(path: impl AsRef<Path>) -> Result<(), Error> {
        match crate::arpa::create_if_named(path.as_ref())? {
            Some(_) => Ok(()),
            None => ModelWriter::create(path, Self::KIND).map(drop),
        }
    }
}

impl Stored for Model {
    const KIND: ModelKind = ModelKind { name: "language-model", version: 2 };

    /// Maps a model file, or else reads ARPA text or, with the feature `kenlm`, a KenLM binary.
    /// The content decides.
    #[cfg(feature = "write")]
    fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, TextOptions::default(), &|_| {})
    }

    /// Saves ARPA text if the name ends in `.arpa` or `.arpa.gz`, and a model file otherwise.
    #[cfg(feature = "write")]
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
        let tables = read_tables(file, counts.len(), unigrams.len())?;
        let members = match file.has("classes") {
            true => Some(Members {
                words: file.vocabulary("members")?,
                classes: file.array("classes")?,
            }),
            false => None,
        };
        let model = Self::new(vocabulary, unigrams, Vec::new(), counts.to_vec());
        Ok(Self { members, tables, has_hashed_words: file.has("kenlm.hashed"), ..model })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.write_head(file)?;
        match &self.tables {
            Tables::Exact(tables) => tables.iter().zip(2..).try_for_each(|(table, order)| {
                begin_table(file, order, &table.starts)?;
                file.append(&table.buckets)
            }),
            Tables::Compact(tables) => {
                tables.iter().zip(2..).try_for_each(|(table, order)| table.write(file, order))
            }
            Tables::Probing(probing) => probing.write(file),
        }
    }
}

fn read_tables(file: &ModelFile, top_order: usize, words: usize) -> Result<Tables, Error> {
    if let Some(probing) = Probing::read(file, top_order)? {
        return Ok(Tables::Probing(probing));
    }
    if file.has("compact.buckets.2") {
        let mut tables = Vec::new();
        for order in 2..=top_order {
            tables.push(CompactTable::read(file, order, words, tables.last())?);
        }
        return Ok(Tables::Compact(tables));
    }
    let mut tables: Vec<Table> = Vec::new();
    for order in 2..=top_order {
        let starts = file.array::<u32>(&format!("ranges.{order}"))?;
        let buckets = file.array(&format!("buckets.{order}"))?;
        let ranges = starts.len().saturating_sub(1);
        if !ranges.is_power_of_two() || starts[ranges] as usize != buckets.len() {
            return Err(file.damaged(format!("the ranges of its {order}-grams are wrong")));
        }
        let last_suffix = tables.last().map_or(words, Table::last_slot);
        let shape = Shape::new(ranges.ilog2(), last_suffix, order == top_order);
        tables.push(Table { shape, starts, buckets });
    }
    Ok(Tables::Exact(tables))
}
