//! A stored multimap from hashed keys to numbers, behind every look-up table of the crate.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, hash::spread, prefetch};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hash that is the same in every release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(u64);

impl Key {
    /// A key that differs from those of other kinds.
    pub(crate) fn of(kind: u8) -> Self {
        Self(0).number(kind.into())
    }

    pub(crate) fn text(self, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    pub(crate) fn number(self, number: u64) -> Self {
        let mixed = spread(self.0.rotate_left(23) ^ number ^ 0x2545_f491);
        Self(mixed ^ mixed >> 29)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        self.number(other.0)
    }

    fn bucket(self, buckets: usize) -> usize {
        (((self.0 >> 32) * buckets as u64) >> 32) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Postings {
    /// Where each bucket starts in `items`, and where the last ends.
    bounds: Shared<u32>,
    /// The lower half of a key, and a value.
    items: Shared<[u32; 2]>,
}

impl Postings {
    /// The values of a key keep their order.
    pub(crate) fn new<'a>(pairs: impl DoubleEndedIterator<Item = &'a (Key, u32)> + Clone) -> Self {
        let count = pairs.clone().count();
        let buckets = count / 2 + 1;
        let mut bounds = vec![0u32; buckets + 1];
        pairs.clone().for_each(|(key, _)| bounds[key.bucket(buckets)] += 1);
        (1..=buckets).for_each(|bucket| bounds[bucket] += bounds[bucket - 1]);
        let mut items = vec![[0; 2]; count];
        for &(key, value) in pairs.rev() {
            let end = &mut bounds[key.bucket(buckets)];
            *end -= 1;
            items[*end as usize] = [key.0 as u32, value];
        }
        Self { bounds: bounds.into(), items: items.into() }
    }

    /// Starts to fetch what `get` reads first.
    pub(crate) fn prefetch(&self, key: Key) {
        prefetch(&self.bounds, key.bucket(self.bounds.len().saturating_sub(1)));
    }

    pub(crate) fn get(&self, key: Key) -> impl Iterator<Item = u32> + '_ {
        let bucket = key.bucket(self.bounds.len().saturating_sub(1));
        let items = match self.bounds.get(bucket..bucket + 2) {
            Some(&[start, end]) => self.items.get(start as usize..end as usize),
            _ => None,
        };
        let items = items.unwrap_or_default();
        prefetch(items, 0);
        items.iter().filter(move |item| item[0] == key.0 as u32).map(|item| item[1])
    }

    pub(crate) fn read(file: &ModelFile, name: &str) -> Result<Self, Error> {
        Ok(Self {
            bounds: file.array(&format!("{name}.bounds"))?,
            items: file.array(&format!("{name}.items"))?,
        })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter, name: &str) -> Result<(), Error> {
        file.array(&format!("{name}.bounds"), &self.bounds)?;
        file.array(&format!("{name}.items"), &self.items)
    }
}

pub(crate) fn read_text(file: &ModelFile, name: &str) -> Result<String, Error> {
    String::from_utf8(file.array::<u8>(name)?.to_vec())
        .map_err(|_| file.damaged(format!("section `{name}` is not text")))
}
