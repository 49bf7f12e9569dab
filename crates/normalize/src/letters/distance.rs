//! How near two spellings are.

use mynah_text::without_accent;
use smallvec::{SmallVec, smallvec};

pub(crate) type Letters = SmallVec<[char; 24]>;

/// In the Latin, Cyrillic and Greek scripts.
pub(crate) fn is_vowel(letter: char) -> bool {
    match without_accent(letter) {
        'a' | 'e' | 'i' | 'o' | 'u' | 'y' => true,
        other => !other.is_ascii() && "æøœıаеиоуыэюяіαεηιουω".contains(other),
    }
}

pub(crate) fn longest_run(word: &str) -> usize {
    let runs = word.chars().scan((' ', 0), |(last, run), letter| {
        *run = if std::mem::replace(last, letter) == letter && letter.is_alphabetic() {
            *run + 1
        } else {
            1
        };
        Some(*run)
    });
    runs.max().unwrap_or(0)
}

/// An edit distance in which the habits of informal writing are cheap: repeating a letter, and
/// leaving out apostrophes, accents, vowels and one of a double letter.
pub(crate) fn distance(written: &[char], meant: &[char]) -> f32 {
    let vowels: SmallVec<[bool; 24]> = meant.iter().map(|&letter| is_vowel(letter)).collect();
    let omission = |at: usize| match meant[at] {
        '\'' | '-' | ' ' => 0.2,
        letter if at > 0 && meant[at - 1] == letter => 0.4,
        _ if vowels[at] && at > 0 => 0.5,
        _ => 1.0,
    };
    let omissions: SmallVec<[f32; 24]> = (0..meant.len()).map(omission).collect();
    let mut cells: SmallVec<[f32; 64]> = smallvec![0.0; 3 * (meant.len() + 1)];
    let (mut older, rest) = cells.split_at_mut(meant.len() + 1);
    let (mut last, mut row) = rest.split_at_mut(meant.len() + 1);
    (0..meant.len()).for_each(|j| row[j + 1] = row[j] + omissions[j]);
    for (i, &letter) in written.iter().enumerate() {
        (older, last, row) = (last, row, older);
        let surplus = if i > 0 && written[i - 1] == letter { 0.2 } else { 1.0 };
        let (vowel, base) = (is_vowel(letter), without_accent(letter));
        row[0] = last[0] + surplus;
        for (j, &other) in meant.iter().enumerate() {
            let exchange = match letter == other {
                true => 0.0,
                false if base == without_accent(other) => 0.2,
                false if vowel && vowels[j] => 0.8,
                false => 1.0,
            };
            row[j + 1] = (last[j] + exchange).min(last[j + 1] + surplus).min(row[j] + omissions[j]);
            if i > 0 && j > 0 && letter == meant[j - 1] && written[i - 1] == other {
                row[j + 1] = row[j + 1].min(older[j - 1] + 0.6);
            }
        }
    }
    row[meant.len()]
}

/// The length of the longest common subsequence, of the first 64 letters of `first`, by the
/// bit-parallel method of Allison and Dix.
pub(crate) fn common_letters(first: &[char], second: &[char]) -> usize {
    let places = |letter: char| {
        first
            .iter()
            .take(64)
            .enumerate()
            .fold(0u64, |bits, (at, &c)| bits | u64::from(c == letter) << at)
    };
    let unmatched = second.iter().fold(u64::MAX, |row, &letter| {
        let matches = row & places(letter);
        row.wrapping_add(matches) | (row - matches)
    });
    unmatched.count_zeros() as usize
}

/// From 0 to 1: how well `written` could be a short or sloppy form of `meant`.
pub(crate) fn likeness(written: &str, meant: &str) -> f32 {
    let (mut written, meant): (Letters, Letters) =
        (written.chars().map(without_accent).collect(), meant.chars().collect());
    written.dedup();
    let common = common_letters(&written, &meant) as f32;
    let start = if written.first() == meant.first() { 0.2 } else { 0.0 };
    start + 0.55 * common / written.len().max(1) as f32 + 0.25 * common / meant.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_recursion(first: &[char], second: &[char]) -> usize {
        match (first, second) {
            ([a, rest @ ..], [b, others @ ..]) if a == b => 1 + by_recursion(rest, others),
            ([_, rest @ ..], [_, others @ ..]) => {
                by_recursion(rest, second).max(by_recursion(first, others))
            }
            _ => 0,
        }
    }

    #[test]
    fn common_letters_agree_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [first, second]: [Letters; 2] =
                [(); 2].map(|()| (0..random.usize(..8)).map(|_| random.char('a'..='d')).collect());
            assert_eq!(common_letters(&first, &second), by_recursion(&first, &second));
        }
    }

    #[test]
    fn informal_habits_cost_less_than_other_edits() {
        let cost = |a: &str, b: &str| {
            distance(&a.chars().collect::<Letters>(), &b.chars().collect::<Letters>())
        };
        for (written, meant) in
            [("sooo", "so"), ("dont", "don't"), ("wrk", "work"), ("teh", "the"), ("fur", "für")]
        {
            assert!(
                cost(written, meant) > 0.0 && cost(written, meant) < cost("cat", "hat"),
                "{written}"
            );
        }
    }
}
