//! Writing the tables as they come out of training, in the byte order of their lines.

use std::{io::Write, ops::Range};

use mynah_io::Error;
use mynah_vocab::{PairObserver, Rows, Vocabulary, WordId, escape_for_moses};

use super::{
    SEPARATOR,
    numbers::{Probabilities, put_digits},
};
use crate::train::output::{Output, ScoredPair};
use crate::{PhraseTrainer, TrainError};

/// How many of a phrase's first words decide its partition.
const KEY_WORDS: usize = 3;
const SAMPLES_PER_PARTITION: usize = 32;

impl PhraseTrainer<'_> {
    /// Trains, and writes Moses' text tables instead of a model: the phrase table, with links and
    /// counts, and the same pairs with the observer's scores. Both are sorted as by `LC_ALL=C sort`.
    /// Returns the number of pairs. The writers are called in turn, and must not use the thread pool.
    ///
    /// # Errors
    /// If a writer fails, or a temporary file cannot be written.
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
struct Lines {
    text: [Vec<u8>; 2],
    ranges: Vec<[Range<usize>; 2]>,
    probabilities: Probabilities,
}

impl Text {
    fn new(trainer: &PhraseTrainer<'_>) -> Self {
        let spellings = [trainer.source, trainer.target].map(|side| spell(side.vocabulary()));
        let mut order: Vec<_> = (0..spellings[0].len()).collect();
        order.sort_unstable_by_key(|&word| &spellings[0][word]);
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&word, rank)| ranks[word] = rank);
        let indicators = usize::from(trainer.options.has_provenance());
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
        Lines { text, ranges: Vec::with_capacity(most_pairs), probabilities: Probabilities::new() }
    }

    fn add_pair(
        &self,
        lines: &mut Lines,
        source: &[WordId],
        pair: &ScoredPair<'_>,
        observed: &[f32],
    ) {
        let Lines { text: [first, second], ranges, probabilities } = lines;
        let starts = [first.len(), second.len()];
        for (spellings, phrase) in self.spellings.iter().zip([source, pair.target]) {
            phrase.iter().for_each(|word| first.extend_from_slice(&spellings[word.index()]));
            first.extend_from_slice(b"||| ");
        }
        second.extend_from_slice(&first[starts[0]..]);
        observed.iter().for_each(|&score| probabilities.put(second, score.into()));
        second.pop();
        second.push(b'\n');

        let indicators = (0..self.indicators).map(|bit| f64::from(pair.indicators >> bit & 1));
        pair.scores.into_iter().chain(indicators).for_each(|score| probabilities.put(first, score));
        first.extend_from_slice(b"||| ");
        for link in pair.links.links() {
            first.extend([b'0' + link.source as u8, b'-', b'0' + link.target as u8, b' ']);
        }
        first.extend_from_slice(b"||| ");
        for count in pair.counts {
            put_digits(first, count);
            first.push(b' ');
        }
        first.extend_from_slice(b"||| |||\n");
        ranges.push([starts[0]..first.len(), starts[1]..second.len()]);
    }

    fn finish(&self, Lines { text, mut ranges, .. }: Lines) -> [Vec<u8>; 2] {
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
