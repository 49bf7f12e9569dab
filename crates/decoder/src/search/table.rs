//! Numbers distinct hashes in the order in which they first come.

#[derive(Default)]
pub(super) struct HashTable(hashbrown::HashTable<(u64, usize)>);

impl HashTable {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn index_of(&mut self, hash: u64) -> usize {
        let next = self.0.len();
        self.0.entry(hash, |own| own.0 == hash, |own| own.0).or_insert((hash, next)).get().1
    }
}
