//! Text and word lists as other toolkits have them.

use mynah_io::TextReader;
use mynah_vocab::{Corpus, OnProgress, Progress, Vocabulary, is_separator, split_words};

use crate::{TrainError, Trainer};

/// The words between `<s>` and `</s>`, if the line starts and ends with those. Such marks are the
/// boundaries that every sentence gets anyway.
pub fn unwrap_sentence(line: &str) -> Option<&str> {
    let inner = line.trim_matches(is_separator).strip_prefix("<s>")?.strip_suffix("</s>")?;
    (inner.starts_with(is_separator) && inner.ends_with(is_separator)).then_some(inner)
}

pub(crate) fn notice_wrapped(lines: u64, progress: OnProgress<'_>) {
    if lines > 0 {
        progress(Progress::Notice(&format!(
            "{lines} lines are wrapped in <s> and </s>; taking those as their boundaries, not as words"
        )));
    }
}

impl Trainer {
    /// Reads text into memory as [`add_text`](Self::add_text) takes it.
    ///
    /// # Errors
    /// If it cannot be read, or is an ARPA file.
    pub fn read_corpus(
        reader: TextReader<'_>,
        progress: OnProgress<'_>,
    ) -> Result<Corpus, TrainError> {
        let corpus = Self::check_text(reader)?.read_corpus()?;
        if corpus.vocabulary().id("<s>").is_none() {
            return Ok(corpus);
        }
        let lines: Vec<_> =
            (0..corpus.len()).map(|at| corpus.words(at).collect::<Vec<_>>().join(" ")).collect();
        notice_wrapped(
            lines.iter().filter_map(|line| unwrap_sentence(line)).count() as u64,
            progress,
        );
        Ok(Corpus::from_lines(lines.iter().map(|line| unwrap_sentence(line).unwrap_or(line))))
    }

    /// Reads words for [`Options::vocabulary`](crate::Options::vocabulary): all of the text, or the
    /// first on each line if every line is a word and its number or count.
    ///
    /// # Errors
    /// If it cannot be read, or has no words.
    pub fn read_vocabulary(reader: TextReader<'_>) -> Result<Vocabulary, TrainError> {
        let path = reader.path().to_owned();
        let lines = Self::check_text(reader)?.read_lines()?;
        let is_numbered =
            lines.iter().all(|line| match split_words(line).collect::<Vec<_>>()[..] {
                [_, number] => number.parse::<u64>().is_ok(),
                ref others => others.is_empty(),
            });
        let words = |line| split_words(line).take(if is_numbered { 1 } else { usize::MAX });
        let listed: Vocabulary = lines.iter().map(String::as_str).flat_map(words).collect();
        if listed.words().len() == 0 { Err(TrainError::NoWords(path)) } else { Ok(listed) }
    }
}
