//! How much a spelling looks like a word.

/// What a letter costs in an ordinary word.
const LETTER: f32 = 1.0;
/// Letters share this many symbols, of which the first is the edge of a word.
const SYMBOLS: usize = 32;
/// The weight, in counts, of the shorter context.
const BACK_OFF: f32 = 4.0;

/// A trigram model of the letters of words.
#[derive(Clone, Debug)]
pub(crate) struct LetterModel {
    /// Row `SYMBOLS * a + b` counts what follows `a b`, and the last `SYMBOLS` rows what follows `b`.
    /// Each row ends in its sum.
    counts: Vec<[u32; SYMBOLS + 1]>,
}

/// For each letter of a word and for its end: the rows of its two contexts, and its symbol.
fn trigrams(word: &str) -> impl Iterator<Item = ([usize; 2], usize)> {
    let symbols = word.chars().map(|letter| 1 + letter as usize % (SYMBOLS - 1)).chain([0]);
    symbols.scan((0, 0), |(first, second), symbol| {
        let rows = [SYMBOLS * SYMBOLS + *second, SYMBOLS * *first + *second];
        (*first, *second) = (*second, symbol);
        Some((rows, symbol))
    })
}

impl LetterModel {
    pub(crate) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = vec![[0; SYMBOLS + 1]; SYMBOLS * (SYMBOLS + 1)];
        for (rows, symbol) in words.flat_map(trigrams) {
            for row in rows {
                counts[row][symbol] += 1;
                counts[row][SYMBOLS] += 1;
            }
        }
        Self { counts }
    }

    /// How much likelier its letters are than those of an ordinary word of its length.
    pub(crate) fn ordinariness(&self, word: &str) -> f32 {
        let probability = |(rows, symbol): ([usize; 2], usize)| {
            rows.iter().fold(1.0 / SYMBOLS as f32, |shorter, &row| {
                let counts = &self.counts[row];
                (counts[symbol] as f32 + BACK_OFF * shorter) / (counts[SYMBOLS] as f32 + BACK_OFF)
            })
        };
        trigrams(word).map(probability).map(f64::from).product::<f64>().log10() as f32
            + LETTER * (word.chars().count() + 1) as f32
    }
}
