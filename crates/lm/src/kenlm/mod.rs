//! Reading KenLM's binary files: a header, hashes of the words, the n-grams, and the words.

mod trie;

use std::{fs::File, io, ops::Range, path::Path, sync::Arc};

use bytemuck::{Pod, pod_read_unaligned};
use memmap2::Mmap;
use mynah_io::{Error, ModelFault};
use mynah_vocab::{OnProgress, Shared, Vocabulary, VocabularyBuilder, WordId};

use crate::{
    MAX_ORDER, Model,
    arpa::word_of,
    probing::{Probing, TOP_WIDTH, word_hash},
    table::{MAX_NGRAMS, Weights},
    tables::Tables,
};

const MARK: &[u8] = b"mmap lm http://kheafield.com/code ";
const VERSION: &[u8] = b"format version 5\n\0\0\0\0\0";
/// Values by which KenLM tells a file from a machine with other numbers.
const TEST_VALUES: [u32; 8] = [0, 1f32.to_bits(), (-0.5f32).to_bits(), 1, u32::MAX, 0, 1, 0];

/// The model at `path`, if that is a KenLM binary.
pub(crate) fn open(path: &Path, progress: OnProgress<'_>) -> Result<Option<Model>, Error> {
    if !path.is_file() {
        return Ok(None);
    }
    let file = File::open(path).map_err(Error::at(path))?;
    let mut start = [0; MARK.len()];
    if io::Read::read_exact(&mut &file, &mut start).is_err() || start != MARK {
        return Ok(None);
    }
    // SAFETY: the mapping is read-only, and a finished model is not changed in place; KenLM maps
    // it on the same terms.
    let map = Arc::new(unsafe { Mmap::map(&file) }.map_err(Error::at(path))?);
    let mut file = Cursor { map: &map, path, at: MARK.len() };
    if file.bytes(VERSION.len())? != VERSION || file.value::<[u32; 8]>()? != TEST_VALUES {
        return Err(file.unsupported("it is unfinished, or not of version 5 and little-endian"));
    }
    let (order, multiplier) = (usize::from(file.value::<[u8; 4]>()?[0]), file.value::<f32>()?);
    let [kind, flags, version] = file.value::<[u32; 3]>()?;
    let counts = (0..order).map(|_| file.value()).collect::<Result<Vec<u64>, _>>()?;
    file.at = file.at.next_multiple_of(8);
    if !(2..=MAX_ORDER).contains(&order) || counts.iter().any(|&count| count >= MAX_NGRAMS as u64) {
        return Err(file.unsupported(&format!(
            "a model has at most {MAX_ORDER} orders, of under {MAX_NGRAMS} n-grams each"
        )));
    }
    let header = Header { counts, has_words: flags & 0xff != 0 };
    let model = match (kind, version) {
        (0 | 1, 0) => read_probing(file, &header, multiplier, 4 + kind as usize)?,
        (2..=5, 1) => trie::read(file, &header, kind % 2 == 1, kind >= 4, progress)?,
        _ => return Err(file.unsupported("it is of a kind or version that is not known here")),
    };
    Ok(Some(Model { has_hashed_words: !header.has_words, ..model }))
}

struct Header {
    counts: Vec<u64>,
    has_words: bool,
}

fn read_probing(
    mut file: Cursor<'_>,
    header: &Header,
    multiplier: f32,
    middle_width: usize,
) -> Result<Model, Error> {
    let (counts, entries) = (&header.counts, |count: u64| {
        (count + 1).max((multiplier * count as f32) as u64).min(u32::MAX.into()) as usize
    });
    let [version, len] = file.value::<[u32; 2]>()?;
    if version != 0 || !(1..=counts[0] + 1).contains(&len.into()) {
        return Err(file.damaged("its number of words is wrong"));
    }
    let words = file.array(entries(counts[0]) * 3)?;
    let unigrams = file.array((counts[0] as usize + 1) * (middle_width - 2))?;
    let table = |order: usize| {
        let len = entries(counts[order - 1]);
        Ok((file.array(len * if order == counts.len() { TOP_WIDTH } else { middle_width })?, len))
    };
    let tables = (2..=counts.len()).map(table).collect::<Result<_, Error>>()?;

    let mut hashes = vec![0; len as usize];
    for &[low, high, number] in words.as_chunks().0 {
        hashes.get_mut(number as usize).into_iter().for_each(|hash| {
            *hash = u64::from(low) | u64::from(high) << 32;
        });
    }
    let words = Words::read(&file, header, &hashes, |number| {
        let [log10, backoff] = [0, 1].map(|at| unigrams[number * (middle_width - 2) + at]);
        Weights { log10: -f32::from_bits(log10).abs(), backoff: f32::from_bits(backoff) }
    })?;
    let mut numbers = vec![0; words.unigrams.len()];
    words.ids.iter().zip(0..).for_each(|(id, number)| numbers[id.index()] = number);
    let counts = [&[len.into()], &counts[1..]].concat();
    let model = Model::new(words.vocabulary, words.unigrams.into(), Vec::new(), counts);
    Ok(Model {
        tables: Tables::Probing(Probing { numbers: numbers.into(), middle_width, tables }),
        ..model
    })
}

struct Words {
    vocabulary: Vocabulary,
    /// By KenLM's number.
    ids: Vec<WordId>,
    /// By id.
    unigrams: Vec<Weights>,
}

impl Words {
    /// From the end of the file if it has them, or else from their `hashes`. The unknown word comes
    /// first, and has no hash.
    fn read(
        file: &Cursor<'_>,
        header: &Header,
        hashes: &[u64],
        weights: impl Fn(usize) -> Weights,
    ) -> Result<Self, Error> {
        let mut spellings = file.map[file.at..].split_inclusive(|&byte| byte == 0);
        let mut vocabulary = VocabularyBuilder::new();
        let (mut ids, mut unigrams) = (Vec::new(), Vec::new());
        let markers = ["<s>", "</s>"].map(|marker| (word_hash(marker), marker));
        for (number, &hash) in hashes.iter().enumerate() {
            let name = match markers.iter().find(|marker| marker.0 == hash) {
                _ if header.has_words => {
                    let bytes = spellings.next().and_then(|word| word.strip_suffix(&[0]));
                    let bytes = bytes.ok_or_else(|| file.damaged("it ends within its words"))?;
                    match str::from_utf8(bytes) {
                        Ok(word) if number == 0 || word_hash(word) == hash => word.to_owned(),
                        Ok(_) => return Err(file.damaged("a word does not have its hash")),
                        Err(_) => bytes.escape_ascii().to_string(),
                    }
                }
                _ if number == 0 => "<unk>".to_owned(),
                Some((_, marker)) => (*marker).to_owned(),
                None => format!("{hash:x}"),
            };
            let (id, weights) = (vocabulary.intern(&word_of(&name, true)), weights(number));
            unigrams.resize(vocabulary.len(), Weights::ABSENT);
            let is_new = std::mem::replace(&mut unigrams[id.index()], weights).is_absent();
            if !is_new || weights.is_absent() || (number == 0) != (id == WordId::UNKNOWN) {
                return Err(file.damaged("its words are wrong"));
            }
            ids.push(id);
        }
        Ok(Self { vocabulary: vocabulary.finish(), ids, unigrams })
    }
}

/// A place in the file.
struct Cursor<'a> {
    map: &'a Arc<Mmap>,
    path: &'a Path,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn advance(&mut self, len: usize) -> Result<Range<usize>, Error> {
        let (found, end) = (self.map.len(), self.at.saturating_add(len));
        if end > found {
            let fault = ModelFault::Truncated { found: found as u64, expected: end as u64 };
            return Err(Error::Model { path: self.path.to_owned(), fault });
        }
        Ok(std::mem::replace(&mut self.at, end)..end)
    }

    fn bytes(&mut self, len: usize) -> Result<&'a [u8], Error> {
        let map = self.map;
        Ok(&map[self.advance(len)?])
    }

    fn value<T: Pod>(&mut self) -> Result<T, Error> {
        self.bytes(size_of::<T>()).map(pod_read_unaligned)
    }

    fn array(&mut self, len: usize) -> Result<Shared<u32>, Error> {
        let range = self.advance(len.saturating_mul(4))?;
        Shared::from_bytes(self.map.clone(), range).ok_or_else(|| self.damaged("it is misaligned"))
    }

    fn damaged(&self, detail: &str) -> Error {
        Error::Model { path: self.path.to_owned(), fault: ModelFault::Damaged(detail.into()) }
    }

    fn unsupported(&self, why: &str) -> Error {
        let message = format!("cannot read this KenLM binary: {why}; use its ARPA file");
        Error::at(self.path)(io::Error::new(io::ErrorKind::InvalidData, message))
    }
}
