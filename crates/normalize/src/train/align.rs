//! Aligns a noisy message with its standard form, in order and mostly by spelling.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::{habits::Habits, letters::likeness};

/// The cost of a word, and of a mark, that only one side has.
const UNMATCHED: [f32; 2] = [0.55, 0.3];
/// The shapes of a step: how many words it takes from each side.
const SHAPES: [(usize, usize); 7] = [(1, 1), (0, 1), (1, 0), (1, 2), (1, 3), (1, 4), (2, 1)];

/// Words of the noisy side, and the words of the standard side that they became.
pub(super) type Step = (Range<usize>, Range<usize>);

pub(super) struct Aligner<'a> {
    habits: &'a Habits,
    /// How often two words leave and enter the same pair, from 0 to 1.
    association: HashMap<(&'a str, &'a str), f32>,
}

fn is_word(token: &str) -> bool {
    token.contains(char::is_alphanumeric) || matches!(token, "&" | "@")
}

impl<'a> Aligner<'a> {
    pub(super) fn new(
        habits: &'a Habits,
        pairs: impl Iterator<Item = (&'a [&'a str], &'a [&'a str])>,
    ) -> Self {
        let (mut together, mut alone) =
            (HashMap::<_, f32>::new(), [HashMap::<_, f32>::new(), HashMap::new()]);
        for (noisy, standard) in pairs {
            let only = |side: &[&'a str], other: &[&str]| -> HashSet<&'a str> {
                side.iter().copied().filter(|word| is_word(word) && !other.contains(word)).collect()
            };
            let sides = [only(noisy, standard), only(standard, noisy)];
            for (words, counts) in sides.iter().zip(&mut alone) {
                words.iter().for_each(|&word| *counts.entry(word).or_default() += 1.0);
            }
            for &word in &sides[0] {
                sides[1].iter().for_each(|&form| *together.entry((word, form)).or_default() += 1.0);
            }
        }
        together.retain(|_, count| *count >= 2.0);
        for ((word, form), count) in &mut together {
            *count /= (alone[0][word] * alone[1][form]).sqrt() + 1.0;
        }
        Self { habits, association: together }
    }

    fn cost(&self, noisy: &[&str], standard: &[&str]) -> Option<f32> {
        let is_listed = |word: &str, form: &str| {
            self.habits.short_form(word) == Some(form)
                || self.habits.readings(word).iter().any(|reading| reading.text == form)
        };
        match (noisy, standard) {
            ([token], []) | ([], [token]) => Some(UNMATCHED[usize::from(!is_word(token))]),
            ([word], [form]) if word == form => Some(0.0),
            ([word], [form]) if !is_word(word) || !is_word(form) => {
                (is_word(word) == is_word(form)).then_some(0.2)
            }
            ([word], [form]) if is_listed(word, form) => Some(0.1),
            ([word], [form]) => {
                let association = self.association.get(&(*word, *form)).copied().unwrap_or(0.0);
                Some(
                    0.15 + (1.6 * (1.0 - likeness(word, form)))
                        .min(1.2 - 2.0 * association)
                        .max(0.0),
                )
            }
            ([first, second], [form]) => (form.strip_prefix(first) == Some(second)).then_some(0.2),
            ([word], words) if words.iter().all(|form| is_word(form) && form != word) => {
                let form = words.join(" ");
                if is_listed(word, &form)
                    || words.iter().filter_map(|word| word.chars().next()).eq(word.chars())
                {
                    return Some(0.1);
                }
                // Every word must account for some of the letters.
                let bare = word.replace('\'', "");
                let likeness_of = |words: &[&str]| likeness(&bare, &words.concat());
                let whole = likeness_of(words);
                let is_needed = whole > likeness_of(&words[1..])
                    && whole > likeness_of(&words[..words.len() - 1]);
                let is_contraction = word
                    .split_once('\'')
                    .is_some_and(|(stem, _)| words.len() == 2 && words[0] == stem);
                (is_contraction || (is_needed && whole > 0.75))
                    .then_some(0.25 + 1.6 * (1.0 - whole))
            }
            _ => None,
        }
    }

    /// The cheapest steps that take up both sides.
    pub(super) fn align(&self, noisy: &[&str], standard: &[&str]) -> Vec<Step> {
        let width = standard.len() + 1;
        let mut best = vec![(0.0f32, (0, 0)); (noisy.len() + 1) * width];
        for cell in 1..best.len() {
            let (i, j) = (cell / width, cell % width);
            best[cell].0 = f32::INFINITY;
            for (down, across) in
                SHAPES.into_iter().filter(|&(down, across)| down <= i && across <= j)
            {
                let before = best[cell - down * width - across].0;
                if before < best[cell].0
                    && let Some(cost) = self.cost(&noisy[i - down..i], &standard[j - across..j])
                    && before + cost < best[cell].0
                {
                    best[cell] = (before + cost, (down, across));
                }
            }
        }
        let (mut steps, mut i, mut j) = (Vec::new(), noisy.len(), standard.len());
        while i + j > 0 {
            let (down, across) = best[i * width + j].1;
            steps.push((i - down..i, j - across..j));
            (i, j) = (i - down, j - across);
        }
        steps.reverse();
        steps
    }
}
