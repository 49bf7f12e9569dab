//! Writing the tables as they come out of training, in the byte order of their lines.

use std::{f64::consts::LN_10, io::Write, ops::Range};

use mynah_io::Error;
use mynah_vocab::{PairObserver, Rows, Vocabulary, WordId, escape_for_moses};

use super::SEPARATOR;
use crate::train::{Output, ScoredPair};
use crate::{PhraseTrainer, TrainError};

/// How many of a phrase's first words decide its partition.
const KEY_WORDS: usize = 3;
const SAMPLES_PER_PARTITION: usize = 32;
const DIGITS: usize = 6;

impl PhraseTrainer<'_> {
    /// Trains, and writes Moses' text tables instead of a model: the phrase table, with links and
    /// counts, and the same pairs with the observer's scores. Both are sorted as by `LC_ALL=C sort`.
    /// Returns the number of pairs.
    pub fn write_moses(
        &self,
        mut phrase_table: impl Write + Send,
        mut observer_table: impl Write + Send,
        observer: &mut impl PairObserver,
    ) -> Result<usize, TrainError> {
        let in_first = Error::at("the phrase table".as_ref());
        let in_second = Error::at("the table beside the phrase table".as_ref());
        let mut pairs = 0;
        self.run(observer, &Text::new(self), |_, [first, second], observed| {
            pairs += observed.len();
            phrase_table.write_all(&first).map_err(&in_first)?;
            observer_table.write_all(&second).map_err(&in_second)
        })?;
        phrase_table.flush().map_err(in_first)?;
        observer_table.flush().map_err(in_second)?;
        Ok(pairs)
    }
}

/// The output that is text.
struct Text {
    /// Each source and target word as it is written, with a space after it.
    spellings: [Rows<u8>; 2],
    /// Each source word's place in the order of spellings; last, that of the separator.
    ranks: Vec<u32>,
    /// The key at which each partition but the first starts.
    splitters: Vec<[u32; KEY_WORDS]>,
    indicators: usize,
}

/// The lines of both tables, in no order.
#[derive(Default)]
struct Lines {
    text: [Vec<u8>; 2],
    ranges: Vec<[Range<usize>; 2]>,
}

impl Text {
    fn new(trainer: &PhraseTrainer<'_>) -> Self {
        let spellings = [trainer.source, trainer.target].map(|side| spell(side.vocabulary()));
        let mut order: Vec<_> = (0..spellings[0].len()).collect();
        order.sort_unstable_by_key(|&word| &spellings[0][word]);
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&word, rank)| ranks[word] = rank);
        let indicators = trainer.options.indicator_count();
        let mut text = Self { spellings, ranks, splitters: Vec::new(), indicators };

        // Phrases start about equally often at every word of the corpus.
        let words = trainer.source.sentences().items();
        let step = words.len() / (trainer.partitions() * SAMPLES_PER_PARTITION) + 1;
        let starts = (0..words.len()).step_by(step);
        let mut samples: Vec<_> = starts.map(|start| text.key(&words[start..])).collect();
        samples.sort_unstable();
        let quantile = |partition| samples.get(partition * samples.len() / trainer.partitions());
        text.splitters = (1..trainer.partitions()).filter_map(quantile).copied().collect();
        text
    }

    fn key(&self, words: &[WordId]) -> [u32; KEY_WORDS] {
        let separator = self.ranks.len() - 1;
        std::array::from_fn(|at| self.ranks[words.get(at).map_or(separator, |word| word.index())])
    }
}

/// The spellings by id, and then the separator's.
fn spell(vocabulary: &Vocabulary) -> Rows<u8> {
    let words = (0..vocabulary.len() as u32).map(|id| vocabulary.word(WordId::new(id)));
    let spellings = words.map(escape_for_moses).chain([SEPARATOR.into()]);
    spellings.map(|word| format!("{word} ").into_bytes()).collect()
}

impl Output for Text {
    type Draft = Lines;
    type Piece = [Vec<u8>; 2];
    const WORKING_BYTES_PER_PAIR: usize = 3000;

    fn partition<'w>(&self, _: u64, words: impl FnOnce() -> &'w [WordId]) -> usize {
        let key = self.key(words());
        self.splitters.partition_point(|splitter| *splitter <= key)
    }

    fn start(&self, most_pairs: usize) -> Lines {
        const USUAL_LINE_BYTES: usize = 128;
        let text = [(); 2].map(|()| Vec::with_capacity(most_pairs * USUAL_LINE_BYTES));
        Lines { text, ranges: Vec::with_capacity(most_pairs) }
    }

    fn add_pair(
        &self,
        lines: &mut Lines,
        source: &[WordId],
        pair: &ScoredPair<'_>,
        observed: &[f32],
    ) {
        let [first, second] = &mut lines.text;
        let starts = [first.len(), second.len()];
        for (spellings, phrase) in self.spellings.iter().zip([source, pair.target]) {
            phrase.iter().for_each(|word| first.extend_from_slice(&spellings[word.index()]));
            first.extend_from_slice(b"||| ");
        }
        second.extend_from_slice(&first[starts[0]..]);
        observed.iter().for_each(|&score| put_probability(second, score.into()));
        second.pop();
        second.push(b'\n');

        let indicators = (0..self.indicators).map(|bit| f64::from(pair.indicators >> bit & 1));
        pair.scores.into_iter().chain(indicators).for_each(|score| put_probability(first, score));
        first.extend_from_slice(b"||| ");
        for link in pair.links.links() {
            first.extend([b'0' + link.source as u8, b'-', b'0' + link.target as u8, b' ']);
        }
        first.extend_from_slice(b"||| ");
        for count in pair.counts {
            put_digits(first, count, 1);
            first.push(b' ');
        }
        first.extend_from_slice(b"||| |||\n");
        lines.ranges.push([starts[0]..first.len(), starts[1]..second.len()]);
    }

    fn finish(&self, Lines { text, mut ranges }: Lines) -> [Vec<u8>; 2] {
        ranges.sort_unstable_by_key(|[line, _]| &text[0][line.clone()]);
        [0, 1].map(|table| {
            let mut sorted = Vec::with_capacity(text[table].len());
            ranges
                .iter()
                .for_each(|line| sorted.extend_from_slice(&text[table][line[table].clone()]));
            sorted
        })
    }
}

/// Writes the number that has this natural logarithm as C's `%g` does, and a space. The number
/// must be below 10. The standard formatter would take most of an export's time.
fn put_probability(text: &mut Vec<u8>, logarithm: f64) {
    const FIRST_DIGIT: u64 = 10u64.pow(DIGITS as u32 - 1);
    if logarithm == 0.0 {
        return text.extend_from_slice(b"1 ");
    }
    // The zeros before the first digit, the one before the point included.
    let mut zeros = (1.0 - logarithm / LN_10) as u64;
    let mut digits =
        (libm::exp(logarithm + zeros as f64 * LN_10) * FIRST_DIGIT as f64 + 0.5) as u64;
    if digits >= 10 * FIRST_DIGIT {
        (digits, zeros) = (digits / 10, zeros.saturating_sub(1));
    }
    let is_scientific = zeros > 4;
    let start = text.len();
    put_digits(text, digits, if is_scientific { DIGITS } else { DIGITS + zeros as usize });
    text.insert(start + 1, b'.');
    while text.pop_if(|digit| *digit == b'0').is_some() {}
    text.pop_if(|point| *point == b'.');
    if is_scientific {
        text.extend_from_slice(b"e-");
        put_digits(text, zeros, 2);
    }
    text.push(b' ');
}

/// Writes a number, with zeros before it up to `width`.
fn put_digits(text: &mut Vec<u8>, mut number: u64, width: usize) {
    let mut digits = [b'0'; 20];
    let mut start = digits.len();
    while number > 0 {
        start -= 1;
        digits[start] += (number % 10) as u8;
        number /= 10;
    }
    text.extend_from_slice(&digits[start.min(digits.len() - width)..]);
}

#[cfg(test)]
mod tests {
    #[test]
    fn probabilities_are_written_as_in_c() {
        let cases = [
            (1.0, "1"),
            (0.999_999_9, "1"),
            (0.1, "0.1"),
            (2.0 / 3.0, "0.666667"),
            (0.000_476_195, "0.000476195"),
            (1e-4, "0.0001"),
            (7.532_05e-5, "7.53205e-05"),
            (1e-49, "1e-49"),
            (std::f64::consts::E, "2.71828"),
        ];
        for (probability, expected) in cases {
            let mut text = Vec::new();
            super::put_probability(&mut text, f64::ln(probability));
            assert_eq!(String::from_utf8(text).unwrap(), format!("{expected} "));
        }
    }
}
