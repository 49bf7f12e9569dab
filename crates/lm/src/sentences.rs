//! The scores of whole sentences.

use std::{iter::Sum, ops::AddAssign};

use mynah_vocab::{LanguageModel, WordId, is_separator, split_words};

use crate::{
    Model, WordScore,
    window::{LONG_WINDOW, SHORT_WINDOW, Token},
};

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

/// The words between `<s>` and `</s>`, if the line starts and ends with those. Such marks are the
/// boundaries that every sentence gets anyway.
pub fn unwrap_sentence(line: &str) -> Option<&str> {
    let inner = line.trim_matches(is_separator).strip_prefix("<s>")?.strip_suffix("</s>")?;
    (inner.starts_with(is_separator) && inner.ends_with(is_separator)).then_some(inner)
}

impl Model {
    /// Scores a line of tokenised text as one sentence. `<s>` and `</s>` around it are its
    /// boundaries, unless the model was trained on them as words.
    pub fn score_line(&self, line: &str) -> Score {
        self.score_sentence(self.words_of(line).map(|word| self.id(word)))
    }

    /// Each word of a line, and `</s>` for its end, as [`score_line`](Self::score_line) scores it.
    pub fn score_tokens<'a>(&self, line: &'a str) -> impl Iterator<Item = (&'a str, WordScore)> {
        let tokens = self.words_of(line).map(|word| (word, self.id(word)));
        tokens.chain([("</s>", WordId::END)]).scan(self.start_state(), |state, (word, id)| {
            let score = self.score_word(state, id);
            *state = score.state;
            Some((word, score))
        })
    }

    fn words_of<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let inner = unwrap_sentence(line).filter(|_| self.id("<s>") == WordId::UNKNOWN);
        split_words(inner.unwrap_or(line))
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
}
