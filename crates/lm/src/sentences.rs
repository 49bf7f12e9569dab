//! Scoring whole sentences. All their words are known beforehand, so none waits for the last.

use std::{iter::Sum, ops::AddAssign};

use mynah_vocab::{LanguageModel, WordId, split_words};

use crate::{
    MAX_ORDER, Model,
    table::{NO_SLOT, Name, Slot, slot_of_word},
};

/// The words that are scored together, the history that they repeat included.
const WINDOW: usize = 128;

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
    backoff: f32,
    home: usize,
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
            let len = history + free.map(|(ending, word)| ending.word = word).count();
            self.score_window(&mut window[..len]);
            window[history..len].iter().for_each(|ending| take(ending.word, ending.log10));
            if len < WINDOW {
                return;
            }
            history = MAX_ORDER - 1;
            window.copy_within(WINDOW - history.., 0);
        }
    }

    fn score_window(&self, window: &mut [Ending]) {
        // The words at which an n-gram of the current order ends that a longer one continues.
        let (mut contexts, mut open) = ([0u8; WINDOW], 0);
        let last = window.len() - 1;
        for (at, ending) in window.iter_mut().enumerate() {
            let (word, weights) = self.unigram(ending.word);
            let (slot, name) = (slot_of_word(word), Name::EMPTY.after(word));
            *ending = Ending {
                word,
                log10: weights.log10,
                slot,
                name,
                backoff: weights.backoff,
                home: 0,
            };
            contexts[open % WINDOW] = at as u8;
            open += usize::from(!weights.is_dead_end() & (at < last));
        }
        for (table, back) in self.tables.iter().zip(0..) {
            for &context in &contexts[..open] {
                let context = usize::from(context);
                let first = window[context - back].word;
                let ending = &mut window[context + 1];
                ending.name = ending.name.after(first);
                ending.home = table.home(ending.name);
            }
            // A word's back-off is replaced only after the next word has read it.
            let mut pending = (0, window[0].backoff);
            for index in 0..std::mem::take(&mut open) {
                let context = usize::from(contexts[index % WINDOW]);
                let (first, backoff) = (window[context - back].word, window[context].backoff);
                window[pending.0].backoff = pending.1;
                let ending = &mut window[context + 1];
                let found = (ending.slot != NO_SLOT)
                    .then(|| table.find(ending.home, ending.name, first, ending.slot));
                let Some((slot, weights)) = found.flatten() else {
                    (ending.slot, ending.log10) = (NO_SLOT, ending.log10 + backoff);
                    continue;
                };
                (ending.slot, ending.log10) = (slot, weights.log10);
                pending = (context + 1, weights.backoff);
                contexts[open % WINDOW] = context as u8 + 1;
                open += usize::from(!weights.is_dead_end() & (context + 1 < last));
            }
            window[pending.0].backoff = pending.1;
        }
    }
}
