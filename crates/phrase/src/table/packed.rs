//! The byte codes of a table: variable-length numbers, lists of numbers, and scores.

/// A list's items are read four bytes at a time, so this many bytes must follow the last one.
pub(super) const PADDING: usize = 3;
pub(super) const SCORE_BYTES: usize = 3;

/// The floor of a logarithm, as in Moses.
pub(crate) const MIN_SCORE: f32 = -100.0;
/// Scores are 24-bit fixed-point numbers with this many steps in a unit, from [`MIN_SCORE`] up.
const SCORE_STEPS: i32 = 1 << 17;
const SCORE_OF_ZERO: i32 = -(MIN_SCORE as i32) * SCORE_STEPS;
/// The largest probability, or other score, whose logarithm fits.
pub(crate) const MAX_PROBABILITY: f64 = 1e12;

/// Seven bits to a byte, lowest first; the top bit says that more follow.
#[inline]
pub(super) fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The number `4 * length + width - 1`, then each item in `width` bytes.
#[inline]
pub(super) fn put_list(bytes: &mut Vec<u8>, items: impl ExactSizeIterator<Item = u32> + Clone) {
    let width = items.clone().fold(1, |all, item| all | item).ilog2() as usize / 8 + 1;
    put_number(bytes, 4 * items.len() + width - 1);
    items.for_each(|item| put_low_bytes(bytes, item, width));
}

#[inline]
pub(super) fn put_score(bytes: &mut Vec<u8>, score: f64) {
    let steps = score * f64::from(SCORE_STEPS) + (f64::from(SCORE_OF_ZERO) + 0.5);
    // The cast takes what is below the floor to 0.
    put_low_bytes(bytes, steps as u32, SCORE_BYTES);
}

#[inline]
fn put_low_bytes(bytes: &mut Vec<u8>, item: u32, width: usize) {
    let len = bytes.len() + width;
    bytes.extend_from_slice(&item.to_le_bytes());
    bytes.truncate(len);
}

/// Reads codes from bytes that may be damaged: whatever runs past their end is `None`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline]
    pub(super) fn skip(&mut self, bytes: usize) -> Option<()> {
        self.0.split_off(..bytes).map(drop)
    }

    #[inline]
    pub(super) fn list(&mut self) -> Option<impl ExactSizeIterator<Item = u32> + use<'a>> {
        let header = self.number()?;
        self.items(header / 4, header % 4 + 1)
    }

    #[inline]
    pub(super) fn scores(&mut self, count: usize) -> Option<impl Iterator<Item = f32> + use<'a>> {
        let score = |steps| (steps as i32 - SCORE_OF_ZERO) as f32 / SCORE_STEPS as f32;
        Some(self.items(count, SCORE_BYTES)?.map(score))
    }

    #[inline]
    fn items(
        &mut self,
        count: usize,
        width: usize,
    ) -> Option<impl ExactSizeIterator<Item = u32> + use<'a>> {
        let bytes = self.0.get(..count.checked_mul(width)?.checked_add(PADDING)?)?;
        self.skip(count * width)?;
        let mask = u32::MAX >> (32 - 8 * width);
        Some((0..count).map(move |index| {
            // SAFETY: `index < count` and `width >= 1`, so these four bytes end at or before
            // `count * width + PADDING`, which is the length of `bytes`.
            let item = unsafe { bytes.as_ptr().add(index * width).cast::<u32>().read_unaligned() };
            item & mask
        }))
    }
}
