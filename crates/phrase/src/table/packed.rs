//! The byte codes of a table: variable-length numbers, lists of numbers, and scores.

/// A list's items are read four bytes at a time, so this many bytes must follow the last one.
pub(super) const PADDING: usize = 3;
pub(super) const SCORE_BYTES: usize = 3;

/// The floor of a logarithm, as in Moses.
pub(crate) const MIN_SCORE: f32 = -100.0;
/// Scores are 24-bit fixed-point numbers with this many steps in a unit, from [`MIN_SCORE`] up.
pub(super) const SCORE_STEPS: i32 = 1 << 17;
pub(super) const SCORE_OF_ZERO: i32 = -(MIN_SCORE as i32) * SCORE_STEPS;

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
