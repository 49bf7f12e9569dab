//! The spelling corrector: finding the words that a misspelling may stand for.

use unicode_normalization::char::decompose_canonical;

/// Letters share this many bits. One more says that a word ends.
const LETTER_BITS: usize = 63;
const END: u64 = 1 << LETTER_BITS;
/// No longer word is corrected, which bounds the depth of a search.
const MAX_BYTES: usize = 64;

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

/// A hash of the start of a word.
#[derive(Clone, Copy, Default)]
struct Start(u64);

impl Start {
    fn then(self, letter: char) -> Self {
        Self(mynah_vocab::hash::spread(self.0.rotate_left(26) ^ u64::from(letter)))
    }
}

/// Finds the words of a list that are spelt nearly like a given one.
///
/// It is a hashed trie that does not tell colliding nodes apart, so it is made in one pass. It never
/// misses a word, but also offers a few spellings that are none: look each one up.
///
/// ```
/// let words = ["government", "schön", "don't"];
/// let (corrector, mut found) = (mynah_text::Corrector::new(words), Vec::new());
/// corrector.slips("goverment", 1, |_, word| found.push(word.to_owned()));
/// corrector.variants("schoen", |word| found.push(word.to_owned()));
/// corrector.variants("dooont", |word| found.push(word.to_owned()));
/// found.retain(|word| words.contains(&word.as_str()));
/// assert_eq!(found, words);
/// ```
#[derive(Clone, Debug)]
pub struct Corrector {
    /// For each start of a word, the bits of the letters that follow it.
    nodes: Vec<u64>,
    /// The letters that have each bit.
    alphabet: Vec<Vec<char>>,
}

fn bit(letter: char) -> usize {
    letter as usize % LETTER_BITS
}

impl Corrector {
    /// A corrector towards these words, which are in lower case.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let words: Vec<_> = words.into_iter().filter(|word| word.len() <= MAX_BYTES).collect();
        let (nodes, alphabet) = (vec![0; 4 * words.len() + 1], vec![Vec::new(); LETTER_BITS]);
        let mut corrector = Self { nodes, alphabet };
        for word in words {
            let mut start = Start::default();
            for letter in word.chars() {
                let (node, letters) = (corrector.node(start), &mut corrector.alphabet[bit(letter)]);
                corrector.nodes[node] |= 1 << bit(letter);
                if !letters.contains(&letter) {
                    letters.push(letter);
                }
                start = start.then(letter);
            }
            let node = corrector.node(start);
            corrector.nodes[node] |= END;
        }
        corrector
    }

    fn node(&self, start: Start) -> usize {
        (((start.0 >> 32) * self.nodes.len() as u64) >> 32) as usize
    }

    fn has(&self, start: Start, bits: u64) -> bool {
        self.nodes[self.node(start)] & bits != 0
    }

    fn letters_after(&self, start: Start) -> impl Iterator<Item = char> {
        let bits = self.nodes[self.node(start)] & !END;
        let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
        let bits = rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros);
        bits.flat_map(|bit| self.alphabet[bit as usize].iter().copied())
    }

    /// Calls `visit` with each word that `count` slips turn into `word`, and with the last of those
    /// slips. A word that is reached in several ways comes several times. The first letter is taken
    /// to be right, unless there is only one slip.
    pub fn slips(&self, word: &str, count: usize, mut visit: impl FnMut(Slip, &str)) {
        if word.len() <= MAX_BYTES && count > 0 {
            let meant = &mut String::with_capacity(word.len() + 8);
            self.slip(Start::default(), word, count, meant, &mut visit);
        }
    }

    /// Follows `rest` from the node of `meant`, and tries each slip at each letter.
    fn slip(
        &self,
        mut start: Start,
        mut rest: &str,
        count: usize,
        meant: &mut String,
        visit: &mut dyn FnMut(Slip, &str),
    ) {
        loop {
            let mut typed = rest.chars();
            let (first, after_first) = (typed.next(), typed.as_str());
            let (second, after_second) = (typed.next(), typed.as_str());
            let (len, may_slip) = (meant.len(), count == 1 || !meant.is_empty());
            let mut go_on = |slip, letters: &[char], rest: &str| {
                let Some(start) = self.walk(start, letters.iter().copied()) else { return };
                if count > 1 {
                    meant.extend(letters);
                    self.slip(start, rest, count - 1, meant, visit);
                } else if self.walk(start, rest.chars()).is_some_and(|end| self.has(end, END)) {
                    meant.extend(letters);
                    meant.push_str(rest);
                    visit(slip, meant);
                }
                meant.truncate(len);
            };
            if may_slip {
                if let Some((first, second)) = first.zip(second).filter(|(a, b)| a != b) {
                    go_on(Slip::Swapped, &[second, first], after_second);
                }
                first.inspect(|_| go_on(Slip::Added, &[], after_first));
                for letter in self.letters_after(start).filter(|letter| letter.is_alphabetic()) {
                    go_on(Slip::LeftOut, &[letter], rest);
                    if first.is_some_and(|first| first != letter) {
                        go_on(Slip::Mistyped, &[letter], after_first);
                    }
                }
            }
            let Some(longer) = first.and_then(|first| self.walk(start, [first])) else { return };
            meant.extend(first);
            (start, rest) = (longer, after_first);
        }
    }

    fn walk(&self, start: Start, letters: impl IntoIterator<Item = char>) -> Option<Start> {
        let step = |at: Start, letter| self.has(at, 1 << bit(letter)).then(|| at.then(letter));
        letters.into_iter().try_fold(start, step)
    }

    /// Calls `visit` with each word that differs from `word` only in repeated letters, accents,
    /// apostrophes and hyphens. `ä`, `ae` and `a` are alike, as are `ß` and `s`.
    pub fn variants(&self, word: &str, mut visit: impl FnMut(&str)) {
        let skeleton = skeleton(word);
        if skeleton.len() <= MAX_BYTES {
            self.vary(Start::default(), None, &skeleton, &mut String::new(), &mut visit);
        }
    }

    /// Goes on from the node of `meant`, whose skeleton ends in `last` and lacks `rest`.
    fn vary(
        &self,
        start: Start,
        last: Option<char>,
        rest: &str,
        meant: &mut String,
        visit: &mut dyn FnMut(&str),
    ) {
        if rest.is_empty() && self.has(start, END) {
            visit(meant);
        }
        // A letter that adds nothing to the skeleton is tried twice in a row at most.
        let idle = meant.chars().rev().take(3).filter(|&c| in_skeleton(last, c).is_none()).count();
        for letter in self.letters_after(start) {
            let (last, rest) = match in_skeleton(last, letter) {
                None if idle < 3 => (last, rest),
                Some(plain) if rest.starts_with(plain) => (Some(plain), &rest[plain.len_utf8()..]),
                _ => continue,
            };
            meant.push(letter);
            self.vary(start.then(letter), last, rest, meant, visit);
            meant.pop();
        }
    }
}

/// What `letter` adds to a skeleton that ends in `last`.
fn in_skeleton(last: Option<char>, letter: char) -> Option<char> {
    match (last, without_accent(letter)) {
        (Some(_), '\'' | '-') => None,
        (Some('a' | 'o' | 'u'), _) if letter == 'e' => None,
        (_, plain) => Some(if plain == 'ß' { 's' } else { plain }).filter(|&c| Some(c) != last),
    }
}

/// What the variants of a word have in common.
fn skeleton(word: &str) -> String {
    let mut skeleton = String::with_capacity(word.len());
    word.chars().for_each(|c| skeleton.extend(in_skeleton(skeleton.chars().next_back(), c)));
    skeleton
}

/// The letter that is left when its accents are taken off.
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
            assert_eq!(listed(one), listed(neighbours(&typed, 0)), "{typed}");
            let twice = neighbours(&typed, 1).into_iter().flat_map(|once| neighbours(&once, 0));
            assert!(listed(two.clone()).is_subset(&twice.collect()), "{typed}");
            let clipped: String = typed.chars().take(typed.chars().count().max(3) - 2).collect();
            assert!(
                typed.chars().count() < 3 || !words.contains(&clipped) || two.contains(&clipped)
            );
            // No real word has more than three of a letter in a row.
            let is_plain = |word: &String| word.chars().count() <= skeleton(word).len() + 1;
            let alike = words.iter().filter(|word| skeleton(word) == skeleton(&typed)).cloned();
            let (found, expected) = (listed(variants), listed(alike.collect()));
            assert!(found.is_subset(&expected), "{typed}");
            assert!(expected.iter().all(|word| found.contains(word) || !is_plain(word)), "{typed}");
            total += found.len();
        }
        assert!(total > 200);
    }
}
