//! chrF and chrF++ (Popović 2015, 2017), from the mean precision P and recall R of the orders.
//!
//! ```text
//! chrF = (1 + β²) · P · R / (β² · P + R)
//! ```

use crate::{
    Error,
    matching::{MAX_ORDER, Token, match_count, ngram_count, word_token},
    score::{case_name, yes_or_no},
    scratch::Scratch,
    tokenizer::{is_space, lowercased},
};

/// The settings of chrF, from 0 to 100. The defaults are sacreBLEU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chrf {
    /// The longest character n-gram, from 1 to 16. The default is 6.
    pub char_order: usize,
    /// The longest word n-gram, up to 16. The default is 0; chrF++ has 2.
    pub word_order: usize,
    /// How many times more recall counts than precision. The default is 2.
    pub beta: u32,
    /// Whether to ignore case.
    pub lowercase: bool,
    /// Whether white space is part of the character n-grams. That at a line's end never is.
    pub whitespace: bool,
    /// Whether to average each order's F-score, as `chrF++.py`, Moses and NLTK do. Otherwise
    /// precision and recall are averaged, over the orders that occur.
    pub eps_smoothing: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Chrf {
    fn default() -> Self {
        Self {
            char_order: 6,
            word_order: 0,
            beta: 2,
            lowercase: false,
            whitespace: false,
            eps_smoothing: false,
            _non_exhaustive: (),
        }
    }
}

/// The statistics are, for each order, the n-grams of the hypothesis, those of the reference that
/// suits it best, and the matches.
impl Chrf {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_range("chrF's character order", self.char_order, 1..=MAX_ORDER)?;
        Error::check_range("chrF's word order", self.word_order, 0..=MAX_ORDER)
    }

    pub(crate) fn name(&self) -> String {
        format!("chrF{}{}", self.beta, "+".repeat(self.word_order))
    }

    pub(crate) fn signature(&self) -> String {
        let (case, effective) = (case_name(self.lowercase), yes_or_no(!self.eps_smoothing));
        let (chars, words, space) = (self.char_order, self.word_order, yes_or_no(self.whitespace));
        format!("case:{case}|eff:{effective}|nc:{chars}|nw:{words}|space:{space}")
    }

    pub(crate) fn statistics(
        &self,
        references: &[String],
        hypothesis: &str,
        Scratch { matcher, tokens, reference_tokens, .. }: &mut Scratch,
        statistics: &mut [f64],
    ) {
        let first_word = self.split(hypothesis, tokens);
        let (chars, words) = tokens.split_at(first_word);
        let (mut best, mut own) = (f64::NEG_INFINITY, Vec::with_capacity(statistics.len()));
        for reference in references {
            let first_word = self.split(reference, reference_tokens);
            let (their_chars, their_words) = reference_tokens.split_at(first_word);
            own.clear();
            for (ours, theirs, order) in
                [(chars, their_chars, self.char_order), (words, their_words, self.word_order)]
            {
                let matched = matcher.run(ours, [theirs], order);
                own.extend((1..=order).flat_map(|n| match ngram_count(theirs.len(), n) {
                    0.0 => [0.0; 3],
                    wanted => [ngram_count(ours.len(), n), wanted, match_count(matched, n)],
                }));
            }
            let score = self.score(&own);
            if score > best {
                best = score;
                statistics.copy_from_slice(&own);
            }
        }
    }

    pub(crate) fn score(&self, sums: &[f64]) -> f64 {
        const EPSILON: f64 = 1e-16;
        let (orders, _) = sums.as_chunks::<3>();
        let weight = f64::from(self.beta) * f64::from(self.beta);
        let f_score = |precision: f64, recall: f64| {
            let divisor = weight * precision + recall;
            (divisor > 0.0).then(|| (1.0 + weight) * precision * recall / divisor)
        };
        if self.eps_smoothing {
            let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { EPSILON };
            let scores = orders.iter().map(|&[given, wanted, matches]| {
                f_score(share(matches, given), share(matches, wanted)).unwrap_or(EPSILON)
            });
            return 100.0 * scores.sum::<f64>() / orders.len() as f64;
        }
        let (mut precision, mut recall, mut count) = (0.0, 0.0, 0.0);
        for [given, wanted, matches] in orders.iter().filter(|o| o[0] > 0.0 && o[1] > 0.0) {
            precision += matches / given;
            recall += matches / wanted;
            count += 1.0;
        }
        100.0 * f_score(precision / count, recall / count).unwrap_or(0.0)
    }

    /// Sets `tokens` to the characters and then the words, and returns where the words begin.
    fn split(&self, text: &str, tokens: &mut Vec<Token>) -> usize {
        let text = lowercased(text.trim_end_matches(is_space), self.lowercase);
        tokens.clear();
        tokens.resize(text.len(), 0);
        let mut chars = 0;
        for character in text.chars() {
            // Writing every character and keeping some spares a branch at each space.
            tokens[chars] = character.into();
            chars += usize::from(self.whitespace | !is_space(character));
        }
        tokens.truncate(chars);
        if self.word_order > 0 {
            let parts = text.split(is_space).flat_map(without_punctuation);
            tokens.extend(parts.filter(|part| !part.is_empty()).map(word_token));
        }
        chars
    }
}

/// Splits off one mark: the last character if it is one, or else the first.
fn without_punctuation(word: &str) -> [&str; 2] {
    let is_mark = |character: char| character.is_ascii_punctuation();
    let at =
        if word.ends_with(is_mark) { word.len() - 1 } else { word.starts_with(is_mark).into() };
    word.split_at(at).into()
}
