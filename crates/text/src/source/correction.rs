//! Finding the words that are one slip of the keyboard away.

use crate::learn::Lexicon;

/// Only a word that is more frequent than this is a correction.
pub(super) const LEAST_COUNT: u32 = 4;

/// The letters that may have been left out or mistyped.
const LETTERS: [char; 30] = [
    'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's',
    't', 'u', 'v', 'w', 'x', 'y', 'z', 'ä', 'ö', 'ü', 'ß',
];

/// What happened to a letter in typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slip {
    Swapped,
    Added,
    LeftOut,
    Mistyped,
}

/// A hash of the start of a word.
#[derive(Clone, Copy, Default)]
struct Start(u64);

impl Start {
    fn then(self, letter: char) -> Self {
        Self((self.0.rotate_left(26) ^ u64::from(letter)).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

/// A Bloom filter of how the words that can be corrections start. It rules out nearly all of the
/// hundreds of spellings around a word, each after a letter or two.
#[derive(Clone, Debug)]
pub(crate) struct Corrector {
    bits: Vec<u64>,
}

impl Corrector {
    pub(super) fn new(lexicon: &Lexicon) -> Self {
        let frequent = || lexicon.entries().filter(|entry| entry.count > LEAST_COUNT);
        let mut corrector = Self { bits: vec![0; frequent().count() + 1] };
        for entry in frequent() {
            let mut start = Start::default();
            for letter in lexicon.word(entry).chars() {
                start = start.then(letter);
                let (at, bit) = corrector.place(start);
                corrector.bits[at] |= bit;
            }
        }
        corrector
    }

    fn place(&self, start: Start) -> (usize, u64) {
        ((((start.0 >> 32) * self.bits.len() as u64) >> 32) as usize, 1 << (start.0 >> 26 & 63))
    }

    /// `start` with one more letter, if a word may start so.
    fn step(&self, start: Start, letter: char) -> Option<Start> {
        let (at, bit) = self.place(start.then(letter));
        (self.bits[at] & bit != 0).then_some(start.then(letter))
    }

    /// Calls `visit` with each frequent word that one slip turns into `word`, and with a few other
    /// spellings that one does. The first letter is taken to be right.
    pub(super) fn for_each(&self, word: &str, mut visit: impl FnMut(Slip, &str)) {
        let walk = |start, text: &str| text.chars().try_fold(start, |at, c| self.step(at, c));
        let (mut start, mut buffer) = (Start::default(), String::new());
        for ((at, _), previous) in word.char_indices().skip(1).zip(word.chars()) {
            let Some(longer) = self.step(start, previous) else { return };
            start = longer;
            let (before, rest) = word.split_at(at);
            let (first, after_first) = rest.split_at(rest.ceil_char_boundary(1));
            let (second, after_second) = after_first.split_at(after_first.ceil_char_boundary(1));
            let mut offer = |slip, parts: [&str; 3]| {
                if parts.into_iter().try_fold(start, walk).is_some() {
                    buffer.clear();
                    buffer.extend([before].into_iter().chain(parts));
                    visit(slip, &buffer);
                }
            };
            offer(Slip::Swapped, [second, first, after_second]);
            offer(Slip::Added, [after_first, "", ""]);
            for letter in LETTERS.into_iter().filter(|&c| self.step(start, c).is_some()) {
                let bytes = &mut [0; 4];
                let letter = letter.encode_utf8(bytes);
                offer(Slip::LeftOut, [letter, rest, ""]);
                offer(Slip::Mistyped, [letter, after_first, ""]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Language, Preparation, TrainingText};

    #[test]
    fn the_filter_loses_no_frequent_word() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || -> String {
            (0..random.usize(2..7)).filter_map(|_| random.choice(['a', 'n', 't', 'ü'])).collect()
        };
        let mut text = TrainingText::raw(Preparation::new(Language::German, Language::English));
        text.add_pairs((0..3000).map(|_| (word(), "x")));
        let lexicon = text.finish(&|_| {}).model.unwrap().lexicon;
        let found = |corrector: &Corrector, word: &str| {
            let mut found = Vec::new();
            corrector.for_each(word, |slip, correction| {
                if lexicon.get(correction).count > LEAST_COUNT {
                    found.push((slip, correction.to_owned()));
                }
            });
            found
        };
        let (filtered, unfiltered) = (Corrector::new(&lexicon), Corrector { bits: vec![!0] });
        let mut total = 0;
        for word in (0..300).map(|_| word()) {
            assert_eq!(found(&filtered, &word), found(&unfiltered, &word));
            total += found(&filtered, &word).len();
        }
        assert!(total > 300);
    }
}
