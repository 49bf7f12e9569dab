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

pub(crate) fn refuse_arpa(mut reader: TextReader<'_>) -> Result<TextReader<'_>, TrainError> {
    let start = reader.peek()?.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let start: Vec<_> = start.take(100).collect();
    match start.windows(2).any(|pair| pair[0] == b"\\data\\" && pair[1] == b"ngram") {
        true => Err(TrainError::ArpaAsText(reader.path().to_owned())),
        false => Ok(reader),
    }
}

impl Trainer {
    /// Checks text that reaches a trainer by another way than [`add_text`](Self::add_text).
    ///
    /// # Errors
    /// If it is an ARPA file, or its first lines are all wrapped in `<s>` and `</s>`.
    pub fn check_text(mut reader: TextReader<'_>) -> Result<TextReader<'_>, TrainError> {
        let start = String::from_utf8_lossy(reader.peek()?).into_owned();
        let mut lines = start.lines().filter(|line| !line.trim().is_empty()).take(5).peekable();
        match lines.peek().is_some() && lines.all(|line| unwrap_sentence(line).is_some()) {
            true => Err(TrainError::Wrapped(reader.path().to_owned())),
            false => refuse_arpa(reader),
        }
    }

    /// Reads text into memory as [`add_text`](Self::add_text) takes it.
    ///
    /// # Errors
    /// If it cannot be read, or is an ARPA file.
    pub fn read_corpus(
        reader: TextReader<'_>,
        progress: OnProgress<'_>,
    ) -> Result<Corpus, TrainError> {
        let corpus = refuse_arpa(reader)?.read_corpus()?;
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
        let lines = refuse_arpa(reader)?.read_lines()?;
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
