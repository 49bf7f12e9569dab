//! What a phrase pair's outermost words say about its orientations.

use mynah_vocab::{Orientation, WordId};

/// The occurrences that a word is taken to have had with the overall distribution.
const PRIOR_COUNT: f32 = 30.0;

/// For each clue, a value for each orientation, by word.
///
/// Towards the previous phrase, the clues are the first target word and the first and last source
/// words. Towards the next they are the last target word and the same source words.
#[derive(Default)]
pub(crate) struct ByWord<T>([[Vec<[T; 3]>; 3]; 2]);

#[inline]
fn clues(source: &[WordId], target: &[WordId]) -> [[usize; 3]; 2] {
    let ends =
        |words: &[WordId]| [words.first(), words.last()].map(|end| end.map_or(0, |w| w.index()));
    let [first, last] = ends(source);
    ends(target).map(|target| [target, first, last])
}

impl ByWord<u32> {
    #[inline]
    pub(crate) fn count(&mut self, source: &[WordId], target: &[WordId], seen: [Orientation; 2]) {
        for (side, words) in clues(source, target).into_iter().enumerate() {
            for (counts, word) in self.0[side].iter_mut().zip(words) {
                add(counts, word, seen[side] as usize, 1);
            }
        }
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            for (index, &count) in other.as_flattened().iter().enumerate() {
                add(own, index / 3, index % 3, count);
            }
        }
        self
    }
}

#[inline]
fn add(counts: &mut Vec<[u32; 3]>, word: usize, orientation: usize, more: u32) {
    if counts.len() <= word {
        counts.resize(word + 1, [0; 3]);
    }
    counts[word][orientation] = counts[word][orientation].saturating_add(more);
}

/// The distributions that a pair has before its own occurrences are counted.
#[derive(Default)]
pub(crate) struct BackOff {
    overall: [[f32; 3]; 2],
    /// How much likelier each word makes each orientation. Clues overlap, so this is the square
    /// root of the ratio.
    factors: ByWord<f32>,
}

impl BackOff {
    pub(crate) fn new(counts: ByWord<u32>) -> Self {
        let mut back_off = Self::default();
        for (side, clues) in counts.0.into_iter().enumerate() {
            let total = |o: usize| clues[0].iter().map(|word| u64::from(word[o])).sum::<u64>();
            let overall = normalized([0, 1, 2].map(|o| (total(o) + 1) as f32));
            let factors = |counts: [u32; 3]| {
                let own =
                    normalized([0, 1, 2].map(|o| counts[o] as f32 + PRIOR_COUNT * overall[o]));
                [0, 1, 2].map(|o| (own[o] / overall[o]).sqrt())
            };
            back_off.overall[side] = overall;
            back_off.factors.0[side] = clues.map(|words| words.into_iter().map(factors).collect());
        }
        back_off
    }

    #[inline]
    pub(crate) fn of(&self, source: &[WordId], target: &[WordId]) -> [[f32; 3]; 2] {
        let clues = clues(source, target);
        [0, 1].map(|side| {
            let factors = self.factors.0[side].iter().zip(clues[side]);
            let factors = factors.filter_map(|(factors, word)| factors.get(word));
            normalized(factors.fold(self.overall[side], |p, f| [0, 1, 2].map(|o| p[o] * f[o])))
        })
    }
}

#[inline]
pub(crate) fn normalized(weights: [f32; 3]) -> [f32; 3] {
    let scale = 1.0 / (weights[0] + weights[1] + weights[2]);
    weights.map(|weight| weight * scale)
}
