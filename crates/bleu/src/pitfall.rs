//! Text that makes a score mislead.

use std::fmt;

use crate::{Measure, Tokenizer};

/// Only this many lines are looked at.
const SAMPLE: usize = 1000;

/// Why a measure's score of a text would mislead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pitfall {
    /// The text is still tokenised, or in subwords.
    Tokenized,
    /// The text is in a script without spaces, such as Chinese, and the measure splits at spaces.
    Unspaced,
}

impl fmt::Display for Pitfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tokenized => "is still tokenised, so its score compares with no published one",
            Self::Unspaced => "has no spaces between its words, so whole clauses count as one word",
        })
    }
}

impl Measure {
    /// What is wrong with scoring these lines, of a system or a reference, by this measure. Splitting
    /// at white space alone is taken to mean that the text is tokenised on purpose.
    pub fn pitfall(&self, lines: &[impl AsRef<str>]) -> Option<Pitfall> {
        let by_words = |tokenizer| !matches!(tokenizer, Tokenizer::Char | Tokenizer::Zh);
        let (splits_at_spaces, wants_raw) = match *self {
            Self::Bleu(crate::Bleu { tokenizer, .. })
            | Self::Nist(crate::Nist { tokenizer, .. }) => {
                (by_words(tokenizer), !matches!(tokenizer, Tokenizer::None | Tokenizer::Char))
            }
            Self::Chrf(chrf) => (chrf.word_order > 0, chrf.word_order > 0 || chrf.whitespace),
            Self::Ter(ter) => (!(ter.normalized && ter.asian_support), true),
        };
        let lines = || lines.iter().take(SAMPLE).map(|line| line.as_ref().trim_end());
        let is_usual = |test: fn(&str) -> bool| {
            2 * lines().filter(|line| test(line)).count()
                > lines().filter(|line| !line.is_empty()).count()
        };
        if splits_at_spaces && is_usual(is_unspaced) {
            Some(Pitfall::Unspaced)
        } else {
            (wants_raw && is_usual(is_tokenized)).then_some(Pitfall::Tokenized)
        }
    }
}

/// The first sentence, from 0, for which some references are blank and others are not.
pub fn first_partly_blank(references: &[Vec<String>]) -> Option<usize> {
    let is_blank =
        |text: &Vec<String>, at: usize| text.get(at).is_none_or(|it| it.trim().is_empty());
    let (first, others) = references.split_first()?;
    (0..first.len()).find(|&at| others.iter().any(|text| is_blank(text, at) != is_blank(first, at)))
}

/// French puts a space before `!` and `?`, so those prove nothing.
fn is_tokenized(line: &str) -> bool {
    line.ends_with(" .")
        || [" , ", " . ", "@@ ", "\u{2581}", " &apos;"].iter().any(|mark| line.contains(mark))
}

/// Whether it has a run of such letters that is longer than nearly any word.
fn is_unspaced(line: &str) -> bool {
    let run_of = |length, is_letter: fn(char) -> bool| {
        line.split(|c| !is_letter(c)).any(|run| run.chars().count() >= length)
    };
    // Kana and Chinese characters; Thai, Lao, Burmese and Khmer, whose words have more letters.
    !line.is_ascii()
        && (run_of(5, |c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'))
            || run_of(
                16,
                |c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'),
            ))
}
