//! The exchange algorithm.
//!
//! With f(n) = n log n, the log likelihood of a class bigram model is, up to a constant, the sum
//! of f over the counts of class pairs, less twice its sum over the counts of classes. A word's
//! gain in every class is a sum of rows, one for each class beside it, which vectorises.

use std::cmp::Reverse;

use multiversion::multiversion;
use mynah_vocab::{Corpus, OnProgress, Progress, WordId};

use super::bigrams::{BOUNDARY, Neighbours, neighbours};

const MAX_PASSES: u64 = 16;
/// Clustering ends with a pass that moves no more than one token in this many.
const SETTLED: u64 = 500;

/// The class of each word id, if the word occurs.
pub(super) fn cluster(
    corpus: &Corpus,
    count: usize,
    progress: OnProgress<'_>,
) -> impl Iterator<Item = Option<usize>> {
    let sides = neighbours(corpus);
    let frequency = |word: usize| sides[0][word].iter().map(|&(_, count)| count).sum::<u32>();
    let words = (0..corpus.vocabulary().len()).map(|word| (word, frequency(word)));
    let is_clustered = |word| word != BOUNDARY.index() && word != WordId::UNKNOWN.index();
    let mut words: Vec<_> =
        words.filter(|&(word, frequency)| frequency > 0 && is_clustered(word)).collect();
    words.sort_by_key(|&(_, frequency)| Reverse(frequency));
    let tokens: u64 = words.iter().map(|&(_, frequency)| u64::from(frequency)).sum();

    // The commonest words found a class each, and all others start in the last.
    let mut class_of = vec![count as u16; corpus.vocabulary().len()];
    for (rank, &(word, _)) in words.iter().enumerate() {
        class_of[word] = rank.min(count - 1) as u16;
    }
    let mut exchange = Exchange::new(count, class_of, &sides);
    let stage = "clustering words";
    for done in 0..MAX_PASSES {
        progress(Progress::Advance { stage, done, total: MAX_PASSES });
        let moved = words.iter().filter(|&&(word, frequency)| exchange.reassign(word, frequency));
        if moved.map(|&(_, frequency)| u64::from(frequency)).sum::<u64>() <= tokens / SETTLED {
            break;
        }
    }
    progress(Progress::Advance { stage, done: MAX_PASSES, total: MAX_PASSES });
    exchange
        .class_of
        .into_iter()
        .map(move |class| Some(class.into()).filter(|&class| class < count))
}

struct Exchange<'a> {
    /// The number of classes. One more holds the boundary and the unknown word, which never move.
    count: usize,
    class_of: Vec<u16>,
    /// The tokens in each class.
    sizes: Vec<i32>,
    /// Before and after the word.
    sides: [Side<'a>; 2],
    gains: Vec<f32>,
}

struct Side<'a> {
    neighbours: &'a Neighbours,
    /// A row for each class: how often it stands on this side of each class.
    pairs: Vec<i32>,
    /// The classes on this side of the current word, and by class how often.
    present: Vec<usize>,
    counts: Vec<i32>,
}

impl<'a> Exchange<'a> {
    fn new(count: usize, class_of: Vec<u16>, sides: &'a [Neighbours; 2]) -> Self {
        let width = count + 1;
        let sides = sides.each_ref().map(|neighbours| {
            let mut pairs = vec![0; width * width];
            for (row, &class) in neighbours.iter().zip(&class_of) {
                for &(other, count) in row {
                    pairs[usize::from(class_of[other.index()]) * width + usize::from(class)] +=
                        count as i32;
                }
            }
            Side { neighbours, pairs, present: Vec::new(), counts: vec![0; width] }
        });
        let sizes = sides[1].pairs.chunks(width).map(|row| row.iter().sum()).collect();
        Self { count, class_of, sizes, sides, gains: vec![0.0; count] }
    }

    /// Moves a word to its best class, and says whether that is a new one.
    fn reassign(&mut self, word: usize, frequency: u32) -> bool {
        let [repeats, _] = self.sides.each_mut().map(|side| side.gather(word, &self.class_of));
        let old = usize::from(self.class_of[word]);
        self.add(old, frequency as i32, repeats, -1);
        self.weigh(frequency as f32, repeats);
        let best = self.gains.iter().copied().fold(f32::MIN, f32::max);
        let is_better = |&gain: &f32| gain == best && gain > self.gains[old];
        let new = self.gains.iter().position(is_better).unwrap_or(old);
        self.add(new, frequency as i32, repeats, 1);
        self.class_of[word] = new as u16;
        new != old
    }

    /// Adds the current word's counts to a class, or with a `sign` of -1 takes them away.
    fn add(&mut self, class: usize, frequency: i32, repeats: i32, sign: i32) {
        let width = self.count + 1;
        let [before, after] = &mut self.sides;
        let add = |side: &mut Side<'_>, opposite: &mut Side<'_>| {
            for &other in &side.present {
                side.pairs[other * width + class] += sign * side.counts[other];
                opposite.pairs[class * width + other] += sign * side.counts[other];
            }
            side.pairs[class * width + class] += sign * repeats;
        };
        add(before, after);
        add(after, before);
        self.sizes[class] += sign * frequency;
    }

    /// Sets `gains` for the current word, which is in no class.
    fn weigh(&mut self, frequency: f32, repeats: i32) {
        let width = self.count + 1;
        self.gains.fill(0.0);
        add_gains(&mut self.gains, &self.sizes, frequency, -2.0);
        for side in &self.sides {
            for &other in &side.present {
                add_gains(
                    &mut self.gains,
                    &side.pairs[other * width..],
                    side.counts[other] as f32,
                    1.0,
                );
            }
        }
        // The pair of a class with itself gets both sides' counts and the word's repeats at once.
        let [before, after] = &self.sides;
        let mut correct = |class: usize| {
            let pair = before.pairs[class * width + class] as f32;
            let gain = |added: i32| if added == 0 { 0.0 } else { gain(pair, added as f32) };
            let (before, after) = (before.counts[class], after.counts[class]);
            self.gains[class] += gain(before + after + repeats) - gain(before) - gain(after);
        };
        if repeats > 0 {
            (0..self.count).for_each(correct);
        } else {
            let on_both_sides = |&&class: &&usize| class < self.count && after.counts[class] > 0;
            before.present.iter().filter(on_both_sides).for_each(|&class| correct(class));
        }
    }
}

impl Side<'_> {
    /// Makes `word` the current word, and returns how often it stands beside itself.
    fn gather(&mut self, word: usize, class_of: &[u16]) -> i32 {
        self.present.drain(..).for_each(|class| self.counts[class] = 0);
        let mut repeats = 0;
        for &(other, count) in &self.neighbours[word] {
            if other.index() == word {
                repeats = count as i32;
                continue;
            }
            let class = usize::from(class_of[other.index()]);
            if self.counts[class] == 0 {
                self.present.push(class);
            }
            self.counts[class] += count as i32;
        }
        repeats
    }
}

/// Lanes are independent and nothing is fused, so every processor gives the same sums.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_gains(gains: &mut [f32], counts: &[i32], added: f32, factor: f32) {
    for (sum, &count) in gains.iter_mut().zip(counts) {
        *sum += factor * gain(count as f32, added);
    }
}

/// f(count + added) - f(count) in bits, less a term that is the same for every class. That is
/// `added` times the logarithm of the two counts' identric mean, which a blend of their
/// arithmetic and geometric means approximates with no cancellation.
#[inline(always)]
fn gain(count: f32, added: f32) -> f32 {
    const ARITHMETIC: f32 = 2.0 / std::f32::consts::E;
    let geometric = (count * (count + added)).sqrt();
    added * log2(ARITHMETIC * (count + 0.5 * added) + (1.0 - ARITHMETIC) * geometric)
}

/// To within about 2e-4, and continuous.
#[inline(always)]
fn log2(number: f32) -> f32 {
    let exponent = (number.to_bits() >> 23) as i32 - 127;
    let x = f32::from_bits(number.to_bits() & 0x7f_ffff | 1f32.to_bits()) - 1.0;
    exponent as f32 + x + x * (1.0 - x) * (0.438_07 + x * (-0.236_69 + x * 0.080_31))
}
