//! The compact coding of a trained pair.
//!
//! Four bytes hold four scores of 7 bits and four indicators. One byte holds the number of target
//! words and the bits of the largest id. Then each word has those bits, above one bit for each source
//! word that it may be linked to.

use mynah_vocab::{Translations, WordId};

use super::packed::Cursor;
use crate::link_grid::LinkGrid;

pub(super) const SCORES: u32 = 4;
pub(super) const MAX_LEN: usize = 8;
const SCORE_BITS: u32 = 7;
const LAST_LEVEL: u32 = (1 << SCORE_BITS) - 1;
/// A logarithm is this times the square of its level, so likely pairs are told apart best.
const UNIT: f32 = -64.0 / (LAST_LEVEL * LAST_LEVEL) as f32;
const HEAD_BYTES: usize = 5;

/// Appends a pair of up to [`MAX_LEN`] words on each side.
#[cfg(feature = "write")]
#[inline]
pub(crate) fn put(
    bytes: &mut Vec<u8>,
    source_len: usize,
    target: &[WordId],
    scores: [f64; SCORES as usize],
    indicators: u8,
    links: LinkGrid,
) {
    let level = |score: f64| (((score as f32 / UNIT).sqrt() + 0.5) as u32).min(LAST_LEVEL);
    let levels = scores
        .into_iter()
        .zip(0..)
        .map(|(score, at)| level(score) << (SCORE_BITS * at))
        .sum::<u32>();
    bytes.extend((levels | u32::from(indicators) << (SCORE_BITS * SCORES)).to_le_bytes());
    let width = target.iter().fold(1, |all, word| all | word.get()).ilog2() as usize + 1;
    bytes.push(((width - 1) * MAX_LEN + target.len() - 1) as u8);

    let (mut pending, mut bits) = (0u64, 0);
    for (word, linked) in target.iter().zip(links.0.to_le_bytes()) {
        pending |= (u64::from(word.get()) << source_len | u64::from(linked)) << bits;
        bits += width + source_len;
        bytes.extend_from_slice(&pending.to_le_bytes()[..bits / 8]);
        (pending, bits) = (pending >> (bits / 8 * 8), bits % 8);
    }
    bytes.extend((bits > 0).then_some(pending as u8));
}

/// Appends the scores, words and links of the next pair. Seven bytes must follow it.
#[inline]
pub(super) fn read(
    cursor: &mut Cursor<'_>,
    source_len: usize,
    indicators: u32,
    last_word: u32,
    translations: &mut Translations,
) -> Option<()> {
    let (&[a, b, c, d, header], fields) = cursor.0.split_first_chunk::<HEAD_BYTES>()?;
    let (len, source_len) = (usize::from(header) % MAX_LEN + 1, source_len.min(MAX_LEN));
    let width = usize::from(header) / MAX_LEN + 1 + source_len;
    let fields = fields.get(..(len * width).div_ceil(8) + 7)?;
    cursor.skip(HEAD_BYTES + fields.len() - 7)?;

    // All eight are made, and the last cut off, which takes no loop.
    let head = u32::from_le_bytes([a, b, c, d]);
    let levels = [0, 1, 2, 3].map(|at| (head >> (SCORE_BITS * at) & LAST_LEVEL) as i32 as f32);
    let marks = [0, 1, 2, 3].map(|at| (head >> (SCORE_BITS * SCORES + at) & 1) as i32 as f32);
    let end = translations.scores.len() + (SCORES + indicators) as usize;
    let scores = [levels.map(|level| UNIT * level * level), marks];
    translations.scores.extend_from_slice(scores.as_flattened());
    translations.scores.truncate(end);

    let mut grid = 0u64;
    translations.words.push((0..len).map(|at| {
        let bytes = fields[at * width / 8..].first_chunk().copied().unwrap_or_default();
        let field = u64::from_le_bytes(bytes) >> (at * width % 8) & ((1 << width) - 1);
        grid |= (field & ((1 << source_len) - 1)) << (8 * at);
        WordId::new(((field >> source_len) as u32).min(last_word))
    }));
    translations.links.push(LinkGrid(grid).links());
    Some(())
}
