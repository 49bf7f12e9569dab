//! The ids of words that were read lately. A table repeats a few words over and over, and finding
//! them here spares the search for escapes, the hash and the comparison of spellings.

use mynah_vocab::{WordId, hash, unescape};

use crate::fingerprint;

const SLOTS: usize = 1 << 13;

/// A word's first and last bytes, which are all of it, then its length and its id.
pub(super) struct RecentWords(Vec<([u64; 2], u32, WordId)>);

impl Default for RecentWords {
    fn default() -> Self {
        Self(vec![Default::default(); SLOTS])
    }
}

impl RecentWords {
    /// The id of a word as a table writes it. `find` gets the unescaped word, if it is not at hand.
    #[inline]
    pub(super) fn id(
        &mut self,
        field: &str,
        find: impl FnOnce(&str) -> Option<WordId>,
    ) -> Option<WordId> {
        let (bytes, len) = (field.as_bytes(), field.len());
        let ends = match len {
            1..4 => [u16::from_le_bytes([bytes[0], bytes[len / 2]]).into(), bytes[len - 1].into()],
            4..8 => [bytes.first_chunk()?, bytes.last_chunk()?]
                .map(|&end| u32::from_le_bytes(end).into()),
            8..=16 => {
                [bytes.first_chunk()?, bytes.last_chunk()?].map(|&end| u64::from_le_bytes(end))
            }
            _ => return find(&unescape(field)),
        };
        let hash = hash::spread(hash::spread(ends[0]) ^ ends[1]);
        let slot = &mut self.0[fingerprint::split(hash, SLOTS).0];
        if (slot.0, slot.1) != (ends, len as u32) {
            *slot = (ends, len as u32, find(&unescape(field))?);
        }
        Some(slot.2)
    }
}
