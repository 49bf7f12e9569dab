//! The spelling corrector: finding the words that a misspelling may stand for.

use hashbrown::HashTable;
use mynah_vocab::{Words, hash::mix};
use unicode_normalization::char::decompose_canonical;

/// No longer word is corrected.
const MAX_BYTES: usize = 64;
/// First letters share this many groups of words.
const INITIALS: usize = 64;

/// What happened to a letter in typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    /// It changed places with the next.
    Swapped,
    /// It was typed, but not meant.
    Added,
    /// It was meant, but not typed.
    LeftOut,
    /// Another was typed in its place.
    Mistyped,
}

/// Finds the words of a list that are spelt nearly like a given one.
///
/// Most slips leave the first letter, so it scans the words that start with that and have about
/// the right length. It compares their sets of letters first, which rules out nearly all of them.
///
/// ```
/// let words = ["government", "schön", "don't"];
/// let (corrector, mut found) = (mynah_text::Corrector::new(words), Vec::new());
/// corrector.slips("goverment", 1, |_, word| found.push(word.to_owned()));
/// corrector.variants("schoen", |word| found.push(word.to_owned()));
/// corrector.variants("dooont", |word| found.push(word.to_owned()));
/// assert_eq!(found, words);
/// ```
#[derive(Clone, Debug)]
pub struct Corrector {
    /// By their first letter, and then by their length.
    words: Words,
    /// The [`letter_set`] of each.
    sets: Vec<u64>,
    /// Where each [`group`] starts among them.
    starts: Vec<u32>,
    /// Half a hash and a word's place: by the letters after its first, and by its skeleton.
    tables: [HashTable<[u32; 2]>; 2],
}

fn group(first: char, len: usize) -> usize {
    first as usize % INITIALS * (MAX_BYTES + 1) + len
}

/// A bit for each letter that a word has, and another for each that it has twice. A slip takes at
/// most one bit away, and adds at most one.
fn letter_set(word: &str) -> u64 {
    word.chars().map(|c| 1 << (c as u32 % 32)).fold(0, |set, bit| set | bit | (set & bit) << 32)
}

fn hash(letters: impl Iterator<Item = char>) -> u32 {
    letters.fold(0, |hash, letter| mix(hash ^ u64::from(letter))) as u32
}

/// Whether a set has no more than `count` bits.
fn is_within(set: u64, count: usize) -> bool {
    (0..count).fold(set, |set, _| set & set.wrapping_sub(1)) == 0
}

fn split_first(word: &str) -> (Option<char>, &str) {
    let mut letters = word.chars();
    (letters.next(), letters.as_str())
}

/// The first of at most `count` slips that turn `meant` into `typed`, unless the two are the same.
fn first_slip(typed: &str, meant: &str, count: usize) -> Option<Slip> {
    let same = typed.bytes().zip(meant.bytes()).take_while(|(a, b)| a == b).count();
    let same = typed.floor_char_boundary(same);
    let (typed, meant) = (&typed[same..], &meant[same..]);
    let ((wrong, after_wrong), (right, after_right)) = (split_first(typed), split_first(meant));
    let is_near = |typed, meant| {
        typed == meant || (count > 1 && first_slip(typed, meant, count - 1).is_some())
    };
    let swapped = wrong.zip(right).and_then(|(wrong, right)| {
        after_wrong.strip_prefix(right).zip(after_right.strip_prefix(wrong))
    });
    let is_letter = right.is_some_and(char::is_alphabetic);
    match () {
        _ if swapped.is_some_and(|(typed, meant)| is_near(typed, meant)) => Some(Slip::Swapped),
        _ if wrong.is_some() && is_near(after_wrong, meant) => Some(Slip::Added),
        _ if is_letter && is_near(typed, after_right) => Some(Slip::LeftOut),
        _ if is_letter && wrong.is_some() && is_near(after_wrong, after_right) => {
            Some(Slip::Mistyped)
        }
        _ => None,
    }
}

impl Corrector {
    /// A corrector towards these words, which are in lower case.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let words = words.into_iter().filter(|word| word.len() <= MAX_BYTES);
        let grouped =
            |word: &'a str| Some((group(word.chars().next()?, word.chars().count()), word));
        let words: Vec<_> = words.filter_map(grouped).collect();
        let mut starts = vec![0; INITIALS * (MAX_BYTES + 1) + 1];
        words.iter().for_each(|&(group, _)| starts[group] += 1);
        (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut sorted = vec![""; words.len()];
        for &(group, word) in words.iter().rev() {
            starts[group] -= 1;
            sorted[starts[group] as usize] = word;
        }
        let mut tables = [(); 2].map(|()| HashTable::with_capacity(sorted.len()));
        for (word, place) in sorted.iter().zip(0..) {
            let hashes = [hash(word.chars().skip(1)), hash(skeleton(word))];
            for (table, hash) in tables.iter_mut().zip(hashes) {
                table.insert_unique(mix(hash.into()), [hash, place], |&[hash, _]| mix(hash.into()));
            }
        }
        let sets = sorted.iter().map(|word| letter_set(word)).collect();
        Self { words: sorted.into_iter().collect(), sets, starts, tables }
    }

    /// The words that one of the tables has under any of these hashes, in the order of `words`.
    fn look_up(&self, table: usize, hashes: &[u32]) -> impl Iterator<Item = &str> + use<'_> {
        let mut places = Vec::new();
        for &hash in hashes {
            let found = self.tables[table].iter_hash(mix(hash.into()));
            places.extend(found.filter(|item| item[0] == hash).map(|item| item[1]));
        }
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|place| &self.words[place as usize])
    }

    /// Calls `visit` once with each other word that at most `count` slips turn into `word`, and with
    /// the first of those slips. The first letter is taken to be right, unless `count` is 1.
    pub fn slips(&self, word: &str, count: usize, mut visit: impl FnMut(Slip, &str)) {
        let ((Some(first), rest), 1.., ..=MAX_BYTES) = (split_first(word), count, word.len())
        else {
            return;
        };
        let mut check = |meant: &str, starts_alike: bool| {
            if meant.starts_with(first) == starts_alike && meant != word {
                first_slip(word, meant, count).inspect(|&slip| visit(slip, meant));
            }
        };
        let (len, set) = (word.chars().count(), letter_set(word));
        for other in len.saturating_sub(count)..=len.saturating_add(count).min(MAX_BYTES) {
            // The slips that make up for the difference in length change the set in one way only.
            let lost = count - other.saturating_sub(len);
            let gained = count - len.saturating_sub(other);
            let group = group(first, other);
            let places = self.starts[group] as usize..self.starts[group + 1] as usize;
            for (place, &other) in places.clone().zip(&self.sets[places]) {
                let (missing, surplus) = (set & !other, other & !set);
                let is_near = match (lost, gained) {
                    (0, _) => missing == 0 && is_within(surplus, gained),
                    (_, 0) => surplus == 0 && is_within(missing, lost),
                    (1, _) => is_within(missing, 1) && is_within(surplus, gained),
                    (_, 1) => is_within(surplus, 1) && is_within(missing, lost),
                    (2, 2) => is_within(missing, 2) & is_within(surplus, 2),
                    _ => true,
                };
                if is_near {
                    check(&self.words[place], true);
                }
            }
        }
        if count == 1 {
            // What follows the first letter that was meant, after each kind of slip.
            let third = || rest.chars().skip(1);
            let swapped = [first].into_iter().chain(third());
            let tails = [hash(swapped), hash(third()), hash(word.chars()), hash(rest.chars())];
            self.look_up(0, &tails).for_each(|meant| check(meant, false));
        }
    }

    /// Calls `visit` with each word that differs from `word` only in repeated letters, accents,
    /// apostrophes and hyphens. `ä`, `ae` and `a` are alike, as are `ß` and `s`.
    pub fn variants(&self, word: &str, visit: impl FnMut(&str)) {
        let found = self.look_up(1, &[hash(skeleton(word))]);
        found.filter(|other| skeleton(other).eq(skeleton(word))).for_each(visit);
    }
}

/// What `letter` adds to a skeleton that ends in `last`.
#[inline]
fn in_skeleton(last: Option<char>, letter: char) -> Option<char> {
    match (last, without_accent(letter)) {
        (Some(_), '\'' | '-') => None,
        (Some('a' | 'o' | 'u'), _) if letter == 'e' => None,
        (_, plain) => Some(if plain == 'ß' { 's' } else { plain }).filter(|&c| Some(c) != last),
    }
}

/// What the variants of a word have in common.
fn skeleton(word: &str) -> impl Iterator<Item = char> {
    let mut last = None;
    word.chars().filter_map(move |c| in_skeleton(last, c).inspect(|&added| last = Some(added)))
}

/// The letter that is left when its accents are taken off.
#[inline]
pub fn without_accent(letter: char) -> char {
    if letter.is_ascii() {
        return letter;
    }
    let mut base = None;
    decompose_canonical(letter, |part| base = base.or(Some(part)));
    base.unwrap_or(letter)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const LETTERS: [char; 5] = ['a', 'e', 'n', 't', 'ä'];

    /// Every spelling that is one slip away, after the first `kept` letters.
    fn neighbours(word: &str, kept: usize) -> BTreeSet<String> {
        let (letters, mut all) = (word.chars().collect::<Vec<_>>(), BTreeSet::new());
        for at in kept..=letters.len() {
            let (before, rest) = letters.split_at(at);
            let mut add = |middle: &[char], skipped: usize| {
                let after = rest.get(skipped..);
                all.extend(after.map(|after| [before, middle, after].concat().iter().collect()));
            };
            add(&[], 1);
            LETTERS.iter().for_each(|&letter| [0, 1].into_iter().for_each(|n| add(&[letter], n)));
            rest.first_chunk().into_iter().for_each(|&[first, second]| add(&[second, first], 2));
        }
        all
    }

    #[test]
    fn it_finds_what_brute_force_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || -> String {
            (0..random.usize(2..7)).filter_map(|_| random.choice(LETTERS)).collect()
        };
        let words: BTreeSet<_> = (0..1500).map(|_| word()).collect();
        let (corrector, mut total) = (Corrector::new(words.iter().map(String::as_str)), 0);
        for typed in (0..200).map(|_| word()) {
            let listed = |found: BTreeSet<String>| -> BTreeSet<_> {
                found.into_iter().filter(|word| *word != typed && words.contains(word)).collect()
            };
            let [mut one, mut two, mut variants] = [(); 3].map(|()| BTreeSet::new());
            corrector.slips(&typed, 1, |_, word| one.extend([word.to_owned()]));
            corrector.slips(&typed, 2, |_, word| two.extend([word.to_owned()]));
            corrector.variants(&typed, |word| variants.extend([word.to_owned()]));
            assert_eq!(one, listed(neighbours(&typed, 0)), "{typed}");
            let twice = neighbours(&typed, 1).into_iter().flat_map(|once| neighbours(&once, 0));
            assert!(
                two.is_subset(&listed(twice.chain(neighbours(&typed, 0)).collect())),
                "{typed}"
            );
            // Two slips at one place may be missed, but never two that are apart.
            let (start, end) = typed.split_at(typed.ceil_char_boundary(typed.len() / 2 + 1));
            let ends = neighbours(end, 0);
            let starts = neighbours(start, 1).into_iter();
            let apart =
                starts.flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
            assert!(listed(apart.collect()).is_subset(&two), "{typed}");
            let alike = words.iter().filter(|word| skeleton(word).eq(skeleton(&typed))).cloned();
            assert_eq!(variants, alike.collect(), "{typed}");
            total += variants.len();
        }
        assert!(total > 200);
    }
}
