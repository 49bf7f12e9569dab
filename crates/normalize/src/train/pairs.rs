//! Pairs of noisy and standard messages, and the check that they match line by line.
//!
//! The two sides of a pair share most of their letters. So a message should be more like the
//! standard form on its own line than like those on the lines around it.

use std::ops::Range;

use mynah_vocab::is_separator;
use unicode_normalization::UnicodeNormalization;

use super::TrainError;
use crate::entities::Decoded;

/// A pair with more words or bytes on one side is skipped, since aligning takes quadratic time.
const MAX_WORDS: usize = 200;
const MAX_BYTES: usize = 3200;
/// How many lines on each side a message is compared with.
const REACH: isize = 8;
/// So many pairs in a row that match at one other distance have slipped.
const SLIPPED: i32 = 6;
/// A stretch that does not match is refused from this many pairs on, if it is a third of them all.
const UNRELATED: usize = 12;
/// A pair that is less alike than this, and than another, is left out.
const ALIKE: f32 = 0.35;
/// Sides whose lengths correlate so well belong together, though they are in different scripts.
const CORRELATED: f32 = 0.6;

/// The pairs of one file, or those that were added one by one.
#[derive(Debug, Default)]
pub(super) struct PairFile {
    pub(super) name: String,
    pub(super) pairs: Vec<(String, String)>,
}

/// How many pairs were left out, and why.
pub(super) type Skipped = [(usize, String); 3];

fn words_of(message: &str) -> impl Iterator<Item = &str> {
    message.split(is_separator).filter(|word| !word.is_empty())
}

/// The pairs that can be learnt from.
pub(super) fn usable(files: Vec<PairFile>) -> Result<(Vec<(String, String)>, Skipped), TrainError> {
    let too_long = format!("over {MAX_WORDS} words or {MAX_BYTES} bytes on one side");
    let causes =
        ["an empty side".to_owned(), too_long, "sides that have nothing in common".to_owned()];
    let (mut usable, mut skipped) = (Vec::new(), causes.map(|cause| (0, cause)));
    for file in files {
        for (is_wrong, (noisy, standard)) in file.wrong_pairs()?.into_iter().zip(&file.pairs) {
            let words = [noisy, standard].map(|side| words_of(side).count());
            let is_long =
                words[0].max(words[1]) > MAX_WORDS || noisy.len().max(standard.len()) > MAX_BYTES;
            match [words.contains(&0), is_long, is_wrong].iter().position(|&applies| applies) {
                Some(cause) => skipped[cause].0 += 1,
                None => usable.push(
                    [noisy, standard].map(|side| Decoded::new(side).text.into_owned()).into(),
                ),
            }
        }
    }
    Ok((usable, skipped))
}

/// The pairs of letters that a message has, without accents and hashed to bits, and its length.
struct Sketch([u64; 16], f32);

impl Sketch {
    fn of(message: &str) -> Self {
        let letters = words_of(message)
            .flat_map(|word| word.nfd().filter(|c| c.is_alphanumeric()).chain([' ']));
        let (mut sketch, mut last) = (Self([0; 16], 0.0), ' ');
        for letter in letters.flat_map(char::to_lowercase) {
            let bit = (std::mem::replace(&mut last, letter) as usize * 37 + letter as usize) % 1024;
            sketch.0[bit / 64] |= 1 << (bit % 64);
            sketch.1 += 1.0;
        }
        sketch
    }

    /// Dice's coefficient, lowered by a difference in length, which alone counts for a little.
    fn likeness(&self, other: &Self) -> f32 {
        let count = |both: fn(u64, u64) -> u64| {
            self.0.iter().zip(other.0).map(|(&a, b)| both(a, b).count_ones()).sum::<u32>() as f32
        };
        let (common, either) = (count(|a, b| a & b), count(|a, b| a | b));
        let lengths = self.1.min(other.1) / self.1.max(other.1).max(1.0);
        (2.0 * common / (common + either).max(1.0) + 0.05) * lengths.sqrt()
    }
}

/// The stretch with the greatest sum, and that sum.
fn worst_stretch(scores: impl Iterator<Item = i32>) -> (Range<usize>, i32) {
    let (mut worst, mut start, mut sum) = ((0..0, 0), 0, 0);
    for (at, score) in scores.enumerate() {
        if sum <= 0 {
            (start, sum) = (at, 0);
        }
        sum += score;
        if sum > worst.1 {
            worst = (start..at + 1, sum);
        }
    }
    worst
}

/// Pearson's, of the square roots of the lengths.
fn correlation(sides: [&[Sketch]; 2]) -> f32 {
    let [first, second] = sides.map(|side| {
        let mean = side.iter().map(|sketch| sketch.1.sqrt()).sum::<f32>() / side.len() as f32;
        side.iter().map(move |sketch| sketch.1.sqrt() - mean)
    });
    let sums = first
        .zip(second)
        .fold([0.0; 3], |[ab, aa, bb], (a, b)| [ab + a * b, aa + a * a, bb + b * b]);
    sums[0] / (sums[1] * sums[2]).sqrt().max(f32::MIN_POSITIVE)
}

impl PairFile {
    /// For each pair, whether its sides do not belong together.
    fn wrong_pairs(&self) -> Result<Vec<bool>, TrainError> {
        let (noisy, standard): (Vec<_>, Vec<_>) = self
            .pairs
            .iter()
            .map(|(noisy, standard)| (Sketch::of(noisy), Sketch::of(standard)))
            .unzip();
        // For each message, how like its own line it is, and the distance to the line that it fits best.
        let best_fit = |at: usize| {
            let own = noisy[at].likeness(&standard[at]);
            let others = (-REACH..=REACH).filter_map(|by| {
                Some((noisy[at].likeness(standard.get(at.checked_add_signed(by)?)?), by))
            });
            let (best, by) =
                others.fold((own, 0), |best, other| if other.0 > best.0 { other } else { best });
            // Messages may be near copies of each other.
            (own, if own >= 0.6 && own >= 0.85 * best { 0 } else { by })
        };
        let fits: Vec<_> = (0..noisy.len()).map(best_fit).collect();
        let slip_by = |slip: isize| {
            let score =
                |&(_, by): &(f32, isize)| if by == slip { 1 } else { -1 - i32::from(by == 0) };
            let (stretch, sum) = worst_stretch(fits.iter().map(score));
            (sum >= SLIPPED).then_some((stretch.start, slip))
        };
        let name = self.name.clone();
        if let Some((start, by)) = (-REACH..=REACH).filter(|&by| by != 0).filter_map(slip_by).min()
        {
            // The line that is too many or missing comes before the first that fits another.
            let line = start.saturating_add_signed(by.min(0)) + 1;
            return Err(TrainError::Slipped { name, line, lines: by.unsigned_abs() });
        }
        let (stretch, _) = worst_stretch(fits.iter().map(|&(_, by)| if by == 0 { -1 } else { 1 }));
        if stretch.len() < UNRELATED.max(fits.len() / 3) {
            Ok(fits.iter().map(|&(own, by)| by != 0 && own < ALIKE).collect())
        } else if correlation([&noisy[stretch.clone()], &standard[stretch.clone()]]) >= CORRELATED {
            Ok(vec![false; fits.len()])
        } else {
            Err(TrainError::Unrelated { name, line: stretch.start + 1 })
        }
    }
}
