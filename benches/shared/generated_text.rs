//! Seeded text of any length whose vocabulary and n-gram counts grow as those of real text do.
//!
//! Each context of up to four words has its own heavy-tailed list of continuations, and each entry
//! of that list is a draw from the next shorter context, down to a Zipf law over words. Hashing
//! stands in for the lists, so the generator has no memory. All seeds speak the same language:
//! one gives training text and another held-out text.

#![allow(dead_code, reason = "each benchmark uses a part of this module")]

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

/// From the longest context to the shortest: the chance that a continuation's rank has no bits at
/// all, and else the factor by which each further bit is less likely.
const CONTEXTS: [(f64, f64); 4] = [(0.10, 0.90), (0.10, 0.90), (0.10, 0.88), (0.03, 0.86)];
/// Word ranks follow Zipf's law up to this many bits; each further bit is less likely by a factor.
const COMMON_BITS: i32 = 11;
const RARE_FACTOR: f64 = 0.62;
const MAX_WORDS: u64 = 80;

/// An endless source of sentences. A word is its rank by frequency, roughly, from 1.
pub struct Generator {
    state: u64,
    contexts: [Law; 4],
    words: Law,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let context = |(first, factor): (f64, f64)| {
            Law::new(|bits| {
                if bits == 0 {
                    first / (1.0 - first)
                } else {
                    factor.powi(bits - 1) * (1.0 - factor)
                }
            })
        };
        let words = Law::new(|bits| RARE_FACTOR.powi((bits - COMMON_BITS).max(0)));
        Self { state: mix(seed), contexts: CONTEXTS.map(context), words }
    }

    /// Sets `words` to the next sentence, which has 1 to 80 words, and about 20 on average.
    pub fn sentence(&mut self, words: &mut Vec<u32>) {
        let len = (1 + self.random() % 12 + self.random() % 8 * (self.random() % 9)).min(MAX_WORDS);
        let mut histories = [0u64; 4];
        words.clear();
        for _ in 0..len {
            let mut draw = self.random();
            for (law, history) in self.contexts.iter().zip(histories) {
                draw = mix(history.wrapping_add(law.rank(draw).into()));
            }
            let word = self.words.rank(draw);
            let [_, three, two, one] = histories;
            histories = [(three, 4), (two, 3), (one, 2), (0, 1)]
                .map(|(older, len): (u64, u64)| mix(older ^ u64::from(word) ^ len << 32));
            words.push(word);
        }
    }

    fn random(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.state)
    }
}

/// Appends the words as lower-case syllables with spaces between them. Frequent words are short.
pub fn spell(words: &[u32], line: &mut String) {
    for (at, &word) in words.iter().enumerate() {
        if at > 0 {
            line.push(' ');
        }
        let mut rest = word as usize;
        while rest > 0 {
            line.push(b"tnsrldmkbpgf"[rest % 12].into());
            line.push(b"eaio"[rest / 12 % 4].into());
            rest /= 48;
        }
    }
}

/// Lines of tokenised text, without end.
pub fn lines(seed: u64) -> impl Iterator<Item = String> {
    let (mut generator, mut words) = (Generator::new(seed), Vec::new());
    std::iter::repeat_with(move || {
        let mut line = String::with_capacity(128);
        generator.sentence(&mut words);
        spell(&words, &mut line);
        line
    })
}

/// Writes whole lines until the file has at least `tokens` words.
pub fn write(path: &Path, tokens: usize, seed: u64) {
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path).expect("a scratch file"));
    let (mut lines, mut written) = (lines(seed), 0);
    while written < tokens
        && let Some(line) = lines.next()
    {
        written += line.bytes().filter(|&byte| byte == b' ').count() + 1;
        writeln!(file, "{line}").expect("room for the text");
    }
    file.flush().expect("room for the text");
}

/// A distribution over ranks: the number of bits by a table, and the bits themselves evenly.
struct Law(Vec<u8>);

impl Law {
    const CELLS: usize = 1 << 13;
    const MAX_BITS: i32 = 30;

    fn new(weight_of_bits: impl Fn(i32) -> f64) -> Self {
        let total: f64 = (0..=Self::MAX_BITS).map(&weight_of_bits).sum();
        let (mut cells, mut sum) = (Vec::new(), 0.0);
        for bits in 0..=Self::MAX_BITS {
            sum += weight_of_bits(bits);
            cells.resize((sum / total * Self::CELLS as f64).round() as usize, bits as u8);
        }
        Self(cells)
    }

    fn rank(&self, draw: u64) -> u32 {
        let bits = self.0[draw as usize % Self::CELLS];
        ((draw >> 32 | 1 << 32) >> (32 - bits)) as u32
    }
}

fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ 0x2545_f491_4f6c_dd1d) * 0xd6e8_feb8_6659_fd93;
    (product >> 64) as u64 ^ product as u64
}
