//! The ids of short words, without a branch on their length.

use mynah_vocab::{
    WordId,
    hash::{mix, spread},
    prefetch_far,
};

/// The bytes of a word of up to 15, as a little-endian number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedWord(pub u128);

impl PackedWord {
    /// Stands for every word that could not be packed, and has no id.
    pub const NONE: Self = Self(0);

    /// What `text` has before its first space or control character, and the length of that. It is
    /// [`NONE`](Self::NONE) and 0 unless the text has 16 bytes, and one of them ends the word.
    #[inline(always)]
    pub fn at_start(text: &[u8]) -> (Self, usize) {
        const ONES: u128 = u128::MAX / 0xff;
        let head = text.first_chunk().map_or(0, |head| u128::from_le_bytes(*head));
        // The lowest bit that is set is in the first byte up to a space. A loop over the bytes
        // would be mispredicted at the end of most words.
        let stops = head.wrapping_sub(ONES * 0x21) & !head & (ONES * 0x80);
        if stops == 0 {
            return (Self::NONE, 0);
        }
        (Self(head & ((stops ^ (stops - 1)) >> 8)), stops.trailing_zeros() as usize / 8)
    }

    pub(crate) fn of(word: &str) -> Self {
        let padded: [u8; 16] = std::array::from_fn(|at| *word.as_bytes().get(at).unwrap_or(&0));
        let (packed, len) = Self::at_start(&padded);
        if len == word.len() { packed } else { Self::NONE }
    }
}

/// The ids of [packed words](PackedWord), for readers of much text. A look-up reads one place,
/// where a vocabulary reads three.
#[derive(Debug)]
pub struct ShortWords {
    /// A word's 16 bytes and its id. A cell is free while those bytes are 0.
    cells: Vec<[u32; 5]>,
    room: usize,
}

impl ShortWords {
    /// A table that takes this many words, and leaves out any more.
    pub fn with_capacity(words: usize) -> Self {
        Self { cells: vec![[0; 5]; 3 * words + 1], room: words }
    }

    /// Sets the id of a word.
    pub fn insert(&mut self, word: PackedWord, id: WordId) {
        let Some(room) = self.room.checked_sub(1) else { return };
        let ([a, b, c, d], at) = (bytemuck::cast(word.0), self.find(word, self.home(word)));
        (self.cells[at], self.room) = ([a, b, c, d, id.get()], room);
    }

    /// The cell where the search for a word starts, which is also prefetched.
    #[inline(always)]
    pub fn home(&self, PackedWord(bytes): PackedWord) -> usize {
        let hash = spread(mix(bytes as u64) ^ (bytes >> 64) as u64);
        let home = ((u128::from(hash) * self.cells.len() as u128) >> 64) as usize;
        prefetch_far(self.cells.as_flattened(), home * 5);
        prefetch_far(self.cells.as_flattened(), home * 5 + 4);
        home
    }

    /// The id of a word with this [`home`](Self::home).
    #[inline(always)]
    pub fn get(&self, word: PackedWord, home: usize) -> Option<WordId> {
        let [key @ .., id] = self.cells[self.find(word, home)];
        (key != [0; 4]).then_some(WordId::new(id))
    }

    /// The cell that has the word, or else a free one.
    #[inline(always)]
    fn find(&self, word: PackedWord, mut at: usize) -> usize {
        loop {
            let [key @ .., _] = self.cells[at];
            if [word.0, 0].contains(&bytemuck::cast(key)) {
                return at;
            }
            at = if at + 1 == self.cells.len() { 0 } else { at + 1 };
        }
    }
}
