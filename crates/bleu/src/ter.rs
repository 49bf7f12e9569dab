//! TER, the translation edit rate (Snover et al. 2006).
//!
//! ```text
//! TER = Σ fewest edits to any reference / Σ mean length of the references
//! ```
//!
//! An edit inserts, deletes or replaces a word, or shifts a run of words. The fewest are too dear to
//! find, so the metric is defined by tercom's greedy search, here with sacreBLEU's limits on it.

use std::{cmp::Reverse, ops::Range};

use crate::{
    levenshtein::Levenshtein,
    matching::{Token, word_token},
    references::References,
    score::{case_name, yes_or_no},
    scratch::Scratch,
    tokenizer::{lowercased, tercom},
};

const MAX_SHIFT_LENGTH: usize = 10;
const MAX_SHIFT_DISTANCE: usize = 50;
/// The search ends when it has tried this many shifts for one sentence.
const MAX_TRIALS: usize = 1000;

/// The settings of TER, in percent, where lower is better. The defaults are those of sacreBLEU and
/// tercom: case is ignored, and words are what lies between white space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ter {
    /// Whether case counts.
    pub case_sensitive: bool,
    /// Whether to split off punctuation and `'s`.
    pub normalized: bool,
    /// Whether to remove `. , ? : ; ! " ( )`.
    pub no_punctuation: bool,
    /// Whether those two settings cover Chinese characters and East Asian punctuation as well.
    pub asian_support: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// The statistics are the number of edits and the references' mean length.
impl Ter {
    pub(crate) fn signature(&self) -> String {
        let [normalized, punctuation, asian] =
            [self.normalized, !self.no_punctuation, self.asian_support].map(yes_or_no);
        let case = case_name(!self.case_sensitive);
        format!("case:{case}|tok:tercom|norm:{normalized}|punct:{punctuation}|asian:{asian}")
    }

    fn words(&self, text: &str, emit: impl FnMut(&str)) {
        let settings = [self.normalized, self.no_punctuation, self.asian_support];
        tercom(settings, &lowercased(text, !self.case_sensitive), emit);
    }

    fn split(&self, text: &str, tokens: &mut Vec<Token>) {
        tokens.clear();
        self.words(text, |word| tokens.push(word_token(word)));
    }

    /// sacreBLEU tokenises a reference twice, which also splits the `'s` of `cat's.`
    pub(crate) fn split_reference(&self, text: &str, tokens: &mut Vec<Token>) {
        if !self.normalized {
            return self.split(text, tokens);
        }
        let mut once = String::new();
        self.words(text, |word| once.extend([word, " "]));
        self.split(&once, tokens);
    }

    pub(crate) fn statistics(
        &self,
        references: &References<Token>,
        sentence: usize,
        hypothesis: &str,
        Scratch { tokens, reference_tokens: shifted, levenshtein, .. }: &mut Scratch,
        statistics: &mut [f64],
    ) {
        self.split(hypothesis, tokens);
        let counts = references.of(sentence).map(|reference| {
            shifted.clone_from(tokens);
            edits(shifted, reference, levenshtein)
        });
        statistics[0] = counts.min().unwrap_or(0).into();
        statistics[1] = references.mean_length(sentence);
    }

    pub(crate) fn score(sums: &[f64]) -> f64 {
        100.0 * if sums[1] > 0.0 { sums[0] / sums[1] } else { f64::from(sums[0] > 0.0) }
    }
}

/// Makes the best shift for as long as one lowers the Levenshtein distance.
fn edits(words: &mut [Token], reference: &[Token], levenshtein: &mut Levenshtein) -> u32 {
    let (mut shifts, mut trials) = (0, 0);
    loop {
        let distance = levenshtein.align(words, reference);
        match best_shift(words, reference, levenshtein, &mut trials) {
            Some((after, shift)) if after < distance => shift.apply(words),
            _ => return shifts + distance,
        };
        shifts += 1;
    }
}

/// The shift that leaves the least distance, and that distance. It moves words of which one is wrong
/// to where the reference has just those words and one of them is missed.
fn best_shift(
    words: &mut [Token],
    reference: &[Token],
    levenshtein: &mut Levenshtein,
    trials: &mut usize,
) -> Option<(u32, Shift)> {
    let mut best = None;
    for start in 0..words.len() {
        let last = reference.len().min(start + MAX_SHIFT_DISTANCE + 1);
        for goal in start.saturating_sub(MAX_SHIFT_DISTANCE)..last {
            let pairs = words[start..].iter().zip(&reference[goal..]).take(MAX_SHIFT_LENGTH);
            for length in 1..=pairs.take_while(|(word, wanted)| word == wanted).count() {
                let Levenshtein { is_wrong, is_missed, places, .. } = &*levenshtein;
                if !is_wrong[start..start + length].contains(&true)
                    || !is_missed[goal..goal + length].contains(&true)
                    || (start + 1..=start + length).contains(&places[goal + 1])
                {
                    continue;
                }
                for at in goal..=goal + length {
                    let target = levenshtein.places[at];
                    if at > goal && target == levenshtein.places[at - 1] {
                        continue;
                    }
                    *trials += 1;
                    if *trials >= MAX_TRIALS {
                        return None;
                    }
                    let shift = Shift { length: Reverse(length), start, target };
                    let (changed, turn) = shift.apply(words);
                    let distance = levenshtein.distance_after(changed.start, words, reference);
                    words[changed].rotate_right(turn);
                    best = best.into_iter().chain([(distance, shift)]).min();
                }
            }
        }
    }
    best
}

/// The order of the fields breaks ties, as in tercom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    length: Reverse<usize>,
    start: usize,
    target: usize,
}

impl Shift {
    /// A shift is a rotation. Returns its range, and how far it turned that to the left.
    fn apply(self, words: &mut [Token]) -> (Range<usize>, usize) {
        let Self { length: Reverse(length), start, target } = self;
        let (range, turn) = if target < start {
            (target..start + length, start - target)
        } else if target > start + length {
            (start..target, length)
        } else {
            (start..words.len().min(target + length), length)
        };
        words[range.clone()].rotate_left(turn);
        (range, turn)
    }
}
