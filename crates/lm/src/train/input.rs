//! Text and word lists as other toolkits have them.

use mynah_io::{Error, TextReader};
use mynah_vocab::{Corpus, CorpusBuilder, OnProgress, Vocabulary, split_words};

use super::text::{notice_wrapped, refuse_arpa};
use crate::{Classes, Options, TrainError, Trainer, unwrap_sentence};

impl Trainer {
    /// A trainer with these texts. With a number of `classes`, it reads them into memory, clusters
    /// their words, and models [those classes](Self::of_classes).
    ///
    /// # Errors
    /// If the options are unsound, or a text cannot be read or is an ARPA file.
    pub fn of_texts<'a>(
        texts: impl IntoIterator<Item = Result<TextReader<'a>, Error>>,
        classes: Option<usize>,
        options: &Options,
        progress: OnProgress<'_>,
    ) -> Result<Self, TrainError> {
        let (mut trainer, mut corpus) = (Self::new(options)?, CorpusBuilder::default());
        let Some(count) = classes else {
            texts.into_iter().try_for_each(|text| trainer.add_text(text?, progress))?;
            return Ok(trainer);
        };
        for text in texts {
            let more = Self::read_corpus(text?, progress)?;
            corpus.extend_from(&more, 0..more.len());
        }
        let corpus = corpus.finish();
        Self::of_classes(&corpus, &Classes::cluster(&corpus, count, progress)?, options)
    }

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
