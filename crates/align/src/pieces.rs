//! Cutting a long pair into pieces that translate each other, since the HMM's time grows with the
//! cube of the length.
//!
//! A source word is *anchored* to the target words that are its likeliest translation or are spelled
//! like it. A cut is good if the words around it have their anchors on their own side of it. It
//! goes after the end of a sentence on both sides, or in text without those between two anchors.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use mynah_vocab::WordId;

use crate::lexicon::Lexicon;
use crate::matrix::LANES;
use crate::text::{Piece, Sentence};
use crate::{SIDES, SOURCE, TARGET};

/// A pair with no more words on a side stays whole.
const LONG: usize = 64;
/// The least limit on a piece that leaves room to look for a cut.
const MIN_LIMIT: usize = 16;
/// The fewest source words in a piece.
const SHORT: usize = 2;
/// How many source words on each side of a cut judge it, and how many target words they look at.
const WITNESSES: usize = 12;
const SIGHT: usize = 16;
/// The most frequent units have anchors everywhere, so they are witnesses only beside the cut.
const COMMON: usize = WordId::RESERVED + 16;
/// The target words whose anchors are found at once, and the cuts that they can judge.
const WINDOW: usize = u64::BITS as usize;
const CUTS: usize = WINDOW - 2 * SIGHT;
/// A cut inside a sentence is looked for after this many words, if no end is near, or after three
/// times as many.
const PATIENCE: usize = 32;
/// The least score of a cut. Only one between sentences that follows a sure one may be doubtful,
/// since lengths alone would go on cutting at wrong places once the sides have slipped.
const SURE: f32 = 4.0;
const DOUBTFUL: f32 = -3.0;
/// The most that a cut loses for lengths that do not fit.
const MAX_SURPRISE: f32 = 8.0;

/// Whether a pair with these lengths is worth cutting, or must be cut.
pub(crate) fn is_long(lengths: [usize; 2], limit: usize) -> bool {
    lengths[SOURCE].max(lengths[TARGET]) > LONG.min(limit.max(MIN_LIMIT))
}

/// The pieces of a pair, in order, with from 1 to `limit` words on each side. They leave out only
/// what one side has left when the other has ended. The time is linear in the length.
pub(crate) fn pieces<'a>(
    pair: &'a [Sentence; 2],
    lexicon: &'a Lexicon,
    limit: usize,
    simd: Level,
) -> impl Iterator<Item = Piece> {
    let (mut cutter, mut start) = (Cutter { pair, lexicon, simd, least: DOUBTFUL }, [0; 2]);
    let (lengths, limit) = (pair.each_ref().map(|side| side.ids.len()), limit.max(MIN_LIMIT));
    std::iter::from_fn(move || {
        let rest = SIDES.map(|side| lengths[side] - start[side]);
        let longer = rest[SOURCE].max(rest[TARGET]);
        if rest.contains(&0) {
            return None;
        }
        let size = if longer <= limit { longer } else { limit / 2 };
        let blind = || SIDES.map(|side| start[side] + (rest[side] * size).div_ceil(longer));
        let end = cutter.next(start, rest, limit).unwrap_or_else(blind);
        Some(SIDES.map(|side| std::mem::replace(&mut start[side], end[side])..end[side]))
    })
}

struct Cutter<'a> {
    pair: &'a [Sentence; 2],
    lexicon: &'a Lexicon,
    simd: Level,
    /// The least score of the next cut between sentences.
    least: f32,
}

impl Cutter<'_> {
    /// The first good cut after `start`.
    fn next(&mut self, start: [usize; 2], rest: [usize; 2], limit: usize) -> Option<[usize; 2]> {
        let (spellings, patience) = (&self.pair[SOURCE].spellings, PATIENCE.min(limit / 2));
        let columns = start[TARGET] + 1..start[TARGET] + rest[TARGET].min(limit + 1);
        for length in SHORT..=rest[SOURCE].saturating_sub(SHORT).min(limit) {
            let i = start[SOURCE] + length;
            let at_stop = is_stop(&spellings[i - 1]) && !is_stop(&spellings[i]);
            let is_endless = || {
                let ahead = spellings.get(i..i + patience * 3 / 2);
                ahead.is_some_and(|ahead| length >= 3 * patience || !ahead.iter().any(is_stop))
            };
            if !(at_stop || length >= patience && is_endless()) {
                continue;
            }
            // If one side has words that the other lacks, the cut is far from where it is expected.
            let expected = start[TARGET] + length * rest[TARGET] / rest[SOURCE];
            let (reach, mut best) = (CUTS / 2 + length / LONG * CUTS, None);
            let columns = expected.saturating_sub(reach).max(columns.start)
                ..(expected + reach).min(columns.end);
            for first in columns.clone().step_by(CUTS) {
                let origin = first.saturating_sub(SIGHT);
                let anchors = dispatch!(self.simd, simd => self.anchors(simd, i, origin));
                for j in first..columns.end.min(first + CUTS) {
                    let (targets, bit) = (&self.pair[TARGET].spellings, j - origin);
                    let (is_candidate, least) = match at_stop {
                        true => (is_stop(&targets[j - 1]) && !is_stop(&targets[j]), self.least),
                        false => {
                            (anchors[WITNESSES - 1] << 1 & anchors[WITNESSES] & 1 << bit != 0, SURE)
                        }
                    };
                    if is_candidate {
                        // As in Gale and Church (1993), lengths vary with their square root.
                        let surprise = j.abs_diff(expected).pow(2) as f32 / length as f32;
                        let score = support(&anchors, bit) - surprise.min(MAX_SURPRISE);
                        if score > best.map_or(least, |(score, _)| score) {
                            best = Some((score, j));
                        }
                    }
                }
            }
            if let Some((score, j)) = best {
                self.least = if score > SURE { DOUBTFUL } else { SURE };
                return Some([i, j]);
            }
        }
        None
    }

    /// For each witness of a cut before source word `i`, a bit for each target word from `origin` on.
    #[inline(always)]
    fn anchors<S: Simd>(&self, simd: S, i: usize, origin: usize) -> [u64; 2 * WITNESSES] {
        let [source, target] = self.pair;
        let (mut ids, mut spellings) = ([0; WINDOW], [0; WINDOW]);
        let seen = (target.ids.len() - origin).min(WINDOW);
        ids[..seen].copy_from_slice(&target.ids[origin..][..seen]);
        spellings[..seen].copy_from_slice(&target.spellings[origin..][..seen]);
        let mut anchors = [0; 2 * WITNESSES];
        let near = i.saturating_sub(WITNESSES)..source.ids.len().min(i + WITNESSES);
        for k in near.filter(|&k| source.ids[k] as usize >= COMMON || k + 1 == i || k == i) {
            let translation = self.lexicon.likeliest(source.ids[k]);
            for at in (0..WINDOW).step_by(LANES) {
                let translates = u32x16::from_slice(simd, &ids[at..][..LANES]).simd_eq(translation);
                let is_same = u32x16::from_slice(simd, &spellings[at..][..LANES])
                    .simd_eq(source.spellings[k]);
                anchors[k + WITNESSES - i] |= (translates | is_same).to_bitmask() << at;
            }
        }
        anchors
    }
}

fn is_stop(spelling: &u32) -> bool {
    spelling & 1 == 1
}

/// The witnesses that are anchored on their own side of a cut before the target word `bit`, less
/// twice those that are anchored only across it.
fn support(anchors: &[u64; 2 * WITNESSES], bit: usize) -> f32 {
    let sight = (1 << SIGHT) - 1;
    let sides = [(sight << bit) >> SIGHT, sight << bit];
    let vote = |(witness, anchors): (usize, &u64)| {
        let own = witness / WITNESSES;
        if anchors & sides[own] != 0 { 1 } else { -2 * i32::from(anchors & sides[1 - own] != 0) }
    };
    anchors.iter().enumerate().map(vote).sum::<i32>() as f32
}
