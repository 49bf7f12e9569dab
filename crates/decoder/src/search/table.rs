//! Numbers distinct hashes in the order in which they first come.

#[derive(Default)]
pub(super) struct HashTable {
    /// A hash's number plus one; 0 is free.
    slots: Vec<u32>,
    hashes: Vec<u64>,
}

impl HashTable {
    /// Empties the table, and makes room for `count` hashes.
    pub(super) fn reset(&mut self, count: usize) {
        self.slots.clear();
        self.slots.resize((count * 4).next_power_of_two(), 0);
        self.hashes.clear();
    }

    #[inline]
    pub(super) fn index_of(&mut self, hash: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while let Some(index) = self.slots[slot].checked_sub(1) {
            if self.hashes[index as usize] == hash {
                return index as usize;
            }
            slot = (slot + 1) & mask;
        }
        self.hashes.push(hash);
        self.slots[slot] = self.hashes.len() as u32;
        self.hashes.len() - 1
    }
}
