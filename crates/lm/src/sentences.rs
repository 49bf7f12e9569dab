//! Scoring whole sentences. All their words are known beforehand, so none waits for the last.

use std::{iter::Sum, ops::AddAssign};

use mynah_io::prefetch;
use mynah_vocab::{LanguageModel, WordId, split_words};

use crate::{
    MAX_ORDER, Model,
    search::Probe,
    table::{DEAD_END, NO_SLOT, Name, Slot, Weights, slot_of_word},
};

/// The words of one sentence that are scored together, the history that they repeat included.
const SHORT_WINDOW: usize = 64;
/// The same for many sentences, which repay clearing more scratch space.
pub(crate) const LONG_WINDOW: usize = 256;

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
    #[inline]
    fn count(&mut self, token: &Token) {
        let is_unknown = token.word == WordId::UNKNOWN;
        self.log10 += f64::from(token.log10);
        self.tokens += 1;
        self.unknown += u64::from(is_unknown);
        // Masked, since a branch would often be guessed wrong.
        let own = token.log10.to_bits() & u32::from(is_unknown).wrapping_neg();
        self.unknown_log10 += f64::from(f32::from_bits(own));
    }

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

/// A word of a sentence, or its start or end, and the longest n-gram so far that ends there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Token {
    pub(crate) word: WordId,
    pub(crate) log10: f32,
    is_first: bool,
    is_last: bool,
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
        self.score_words::<SHORT_WINDOW, _>([words], |token| score.count(token));
        score
    }

    /// Scores each of many sentences, which is faster still.
    pub fn score_sentences<S: IntoIterator<Item = WordId>>(
        &self,
        sentences: impl IntoIterator<Item = S>,
    ) -> Vec<Score> {
        let (mut scores, mut score) = (Vec::new(), Score::default());
        self.score_words::<LONG_WINDOW, _>(sentences, |token| {
            score.count(token);
            if token.is_last {
                scores.push(std::mem::take(&mut score));
            }
        });
        scores
    }

    /// Visits each word of each sentence, and its end.
    pub(crate) fn score_words<const WINDOW: usize, S: IntoIterator<Item = WordId>>(
        &self,
        sentences: impl IntoIterator<Item = S>,
        mut visit: impl FnMut(&Token),
    ) {
        let mut flush = |window: &mut [Token], history: usize| {
            self.score_window::<WINDOW>(window);
            window[history..].iter().filter(|token| !token.is_first).for_each(&mut visit);
        };
        let (mut window, mut len, mut history) = ([Token::default(); WINDOW], 0, 0);
        let mut push = |word: WordId, is_first, is_last| {
            if len == WINDOW {
                flush(&mut window, history);
                (len, history) = (MAX_ORDER - 1, MAX_ORDER - 1);
                window.copy_within(WINDOW - history.., 0);
            }
            prefetch(&self.unigrams, word.index());
            let token = &mut window[len % WINDOW];
            (token.word, token.is_first, token.is_last) = (word, is_first, is_last);
            len += 1;
        };
        for words in sentences {
            push(WordId::START, true, false);
            words.into_iter().for_each(|word| push(word, false, false));
            push(WordId::END, false, true);
        }
        flush(&mut window[..len], history);
    }

    /// Goes order by order, so that the buckets of one order are on their way together.
    fn score_window<const WINDOW: usize>(&self, window: &mut [Token]) {
        // The words that follow a context of the current order, each with that context's back-off.
        let (mut waiting, mut open) = ([(0, 0.0); WINDOW], 0);
        let mut before = (WordId::UNKNOWN, Weights::ABSENT);
        for (at, token) in window.iter_mut().enumerate() {
            let (word, weights) = self.unigram(token.word);
            (token.word, token.log10, token.slot) = (word, weights.log10, slot_of_word(word));
            let (first, context) = std::mem::replace(&mut before, (word, weights));
            if let Some(table) =
                self.tables.first().filter(|_| !context.is_dead_end() & !token.is_first)
            {
                token.name = Name::EMPTY.after(word).after(first);
                token.probe = table.probe(token.name);
                table.fetch_far(token.probe);
                waiting[open % WINDOW] = (at, context.backoff);
                open += 1;
            }
        }
        for (table, back) in self.tables.iter().zip(1..) {
            // Where the n-gram found last ends, and its back-off, unless it is a dead end.
            let mut context = None;
            for index in 0..std::mem::take(&mut open) {
                let (at, backoff) = waiting[index % WINDOW];
                let (earlier, [token, ..]) = window.split_at_mut(at) else { continue };
                let found = match token.slot {
                    NO_SLOT => None,
                    suffix => table.find(token.probe, earlier[at - back].word, suffix),
                };
                let failed = Weights { log10: token.log10 + backoff, backoff: DEAD_END };
                let (slot, weights) = found.unwrap_or((NO_SLOT, failed));
                (token.slot, token.log10) = (slot, weights.log10);
                if let Some((_, backoff)) = context.filter(|&(end, _)| end + 1 == at) {
                    if let Some(longer) = self.tables.get(back).filter(|_| slot != NO_SLOT) {
                        token.name = token.name.after(earlier[at - back - 1].word);
                        token.probe = longer.probe(token.name);
                        longer.fetch_far(token.probe);
                    }
                    waiting[open % WINDOW] = (at, backoff);
                    open += 1;
                }
                context = (!weights.is_dead_end()).then_some((at, weights.backoff));
            }
        }
    }
}
