//! What the fields that were read lately stand for. A table repeats a few words and scores over and
//! over, and finding them here spares unescaping and hashing a word, or taking a logarithm.

use mynah_vocab::hash;

use crate::fingerprint;

const SLOTS: usize = 1 << 13;

/// A field's first and last bytes, which are all of it, then its length and its value.
pub(super) struct RecentFields<T>(Vec<([u64; 2], u32, T)>);

impl<T: Copy + Default> Default for RecentFields<T> {
    fn default() -> Self {
        Self(vec![Default::default(); SLOTS])
    }
}

impl<T: Copy> RecentFields<T> {
    /// The value of a field, from `find` if it is not at hand.
    #[inline]
    pub(super) fn get(&mut self, field: &str, find: impl FnOnce() -> Option<T>) -> Option<T> {
        let (bytes, len) = (field.as_bytes(), field.len());
        let ends = match len {
            1..4 => [u16::from_le_bytes([bytes[0], bytes[len / 2]]).into(), bytes[len - 1].into()],
            4..8 => [bytes.first_chunk()?, bytes.last_chunk()?]
                .map(|&end| u32::from_le_bytes(end).into()),
            8..=16 => {
                [bytes.first_chunk()?, bytes.last_chunk()?].map(|&end| u64::from_le_bytes(end))
            }
            _ => return find(),
        };
        let hash = hash::spread(hash::spread(ends[0]) ^ ends[1]);
        let slot = &mut self.0[fingerprint::split(hash, SLOTS).0];
        if (slot.0, slot.1) != (ends, len as u32) {
            *slot = (ends, len as u32, find()?);
        }
        Some(slot.2)
    }
}
