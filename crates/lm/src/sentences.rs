//! Scoring whole sentences. All their words are known beforehand, so none waits for the last.

use std::{iter::Sum, ops::AddAssign};

use mynah_io::prefetch;
use mynah_vocab::{LanguageModel, WordId, split_words};

use crate::{
    MAX_ORDER, Model,
    table::{DEAD_END, NO_SLOT, Name, Probe, Slot, Weights, slot_of_word},
};

/// The words that are scored together, the history that they repeat included.
const WINDOW: usize = 64;

/// The score of a sentence, or the sum of several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// The log10 probability of the words and of the end of the sentence.
    pub log10: f64,
    /// The number of words, and one for the end of each sentence.
    pub tokens: u64,
    /// How many of them the model does not have.
    pub unknown: u64,
    /// Their share of `log10`.
    pub unknown_log10: f64,
}

impl Score {
    /// The perplexity, unknown words included.
    pub fn perplexity(&self) -> f64 {
        libm::exp10(-self.log10 / self.tokens as f64)
    }

    /// The perplexity of the other words.
    pub fn perplexity_without_unknown(&self) -> f64 {
        libm::exp10((self.unknown_log10 - self.log10) / (self.tokens - self.unknown) as f64)
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.log10 += other.log10;
        self.tokens += other.tokens;
        self.unknown += other.unknown;
        self.unknown_log10 += other.unknown_log10;
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        let mut total = Self::default();
        scores.for_each(|score| total += score);
        total
    }
}

/// The longest n-gram found so far that ends at a word.
#[derive(Clone, Copy, Default)]
struct Ending {
    word: WordId,
    log10: f32,
    /// [`NO_SLOT`] once a longer n-gram was missing.
    slot: Slot,
    name: Name,
    /// For the n-gram of one word more, which `name` then names.
    probe: Probe,
}

impl Model {
    /// Scores a line of tokenised text as one sentence.
    pub fn score_line(&self, line: &str) -> Score {
        self.score_sentence(split_words(line).map(|word| self.id(word)))
    }

    /// Scores a sentence of [ids](LanguageModel::id), from its start to its end. The numbers are
    /// those of scoring word by word, but come sooner.
    pub fn score_sentence(&self, words: impl IntoIterator<Item = WordId>) -> Score {
        let mut score = Score::default();
        self.score_words(words, |word, log10| {
            score.log10 += f64::from(log10);
            score.tokens += 1;
            if word == WordId::UNKNOWN {
                score.unknown += 1;
                score.unknown_log10 += f64::from(log10);
            }
        });
        score
    }

    /// Gives `take` the id and the log10 probability of each word of a sentence, and of its end.
    pub(crate) fn score_words(
        &self,
        words: impl IntoIterator<Item = WordId>,
        mut take: impl FnMut(WordId, f32),
    ) {
        let mut words = words.into_iter().chain([WordId::END]);
        let mut window = [Ending::default(); WINDOW];
        window[0].word = WordId::START;
        let mut history = 1;
        loop {
            let free = window[history..].iter_mut().zip(&mut words);
            let len = history
                + free
                    .map(|(ending, word)| {
                        prefetch(&self.unigrams, word.index());
                        ending.word = word
                    })
                    .count();
            self.score_window(&mut window[..len]);
            window[history..len].iter().for_each(|ending| take(ending.word, ending.log10));
            if len < WINDOW {
                return;
            }
            history = MAX_ORDER - 1;
            window.copy_within(WINDOW - history.., 0);
        }
    }

    /// Goes order by order, so that the buckets of one order are on their way together.
    fn score_window(&self, window: &mut [Ending]) {
        // The words that follow a context of the current order, each with that context's back-off.
        let (mut waiting, mut open) = ([(0, 0.0); WINDOW], 0);
        let mut before = (WordId::UNKNOWN, Weights::ABSENT);
        for (at, ending) in window.iter_mut().enumerate() {
            let (word, weights) = self.unigram(ending.word);
            (ending.word, ending.log10, ending.slot) = (word, weights.log10, slot_of_word(word));
            let (first, context) = std::mem::replace(&mut before, (word, weights));
            if let Some(table) = self.tables.first().filter(|_| !context.is_dead_end()) {
                ending.name = Name::EMPTY.after(word).after(first);
                ending.probe = table.probe(ending.name);
                table.fetch(ending.probe);
                waiting[open % WINDOW] = (at, context.backoff);
                open += 1;
            }
        }
        for (table, back) in self.tables.iter().zip(1..) {
            // Where the n-gram found last ends, and its back-off, unless it is a dead end.
            let mut context = None;
            for index in 0..std::mem::take(&mut open) {
                let (at, backoff) = waiting[index % WINDOW];
                let (earlier, [ending, ..]) = window.split_at_mut(at) else { continue };
                let found = match ending.slot {
                    NO_SLOT => None,
                    suffix => table.find(ending.probe, earlier[at - back].word, suffix),
                };
                let failed = Weights { log10: ending.log10 + backoff, backoff: DEAD_END };
                let (slot, weights) = found.unwrap_or((NO_SLOT, failed));
                (ending.slot, ending.log10) = (slot, weights.log10);
                if let Some((_, backoff)) = context.filter(|&(end, _)| end + 1 == at) {
                    if let Some(longer) = self.tables.get(back).filter(|_| slot != NO_SLOT) {
                        ending.name = ending.name.after(earlier[at - back - 1].word);
                        ending.probe = longer.probe(ending.name);
                        longer.fetch(ending.probe);
                    }
                    waiting[open % WINDOW] = (at, backoff);
                    open += 1;
                }
                context = (!weights.is_dead_end()).then_some((at, weights.backoff));
            }
        }
    }
}
