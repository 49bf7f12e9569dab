//! What a system is tuned on.

use std::io::Cursor;

use mynah_io::{ParallelReader, TextOptions, TextReader};
use mynah_vocab::{Corpus, LanguageModel, OnProgress};

use super::CorpusError;
use super::recognize::{check_language, check_tokens, is_of_other};
use crate::{Language, Pipeline, chars::composed};

/// Source lines with one or more translations of each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuningSet {
    /// The lines to translate.
    pub source: Vec<String>,
    /// One list of lines for each reference. Raw ones have composed accents, as a system writes them.
    pub references: Vec<Vec<String>>,
    /// Whether all of it is split on spaces already.
    pub tokenized: bool,
}

impl TuningSet {
    /// Reads raw pairs.
    ///
    /// # Errors
    /// If there are none, or they cannot be read.
    pub fn read(pairs: ParallelReader<'_>) -> Result<Self, CorpusError> {
        let name = pairs.name().to_owned();
        Self::new(&name, pairs.read_lines()?.into(), false, &|_| {})
    }

    /// A set of `texts`: the source, then each reference. Messages call it `name`.
    ///
    /// # Errors
    /// If it has no lines.
    pub fn new(
        name: &str,
        mut texts: Vec<Vec<String>>,
        tokenized: bool,
        progress: OnProgress<'_>,
    ) -> Result<Self, CorpusError> {
        if texts.len() < 2 || texts[0].is_empty() {
            return Err(CorpusError::Empty(name.into(), "lines"));
        }
        let source = texts.remove(0);
        match tokenized {
            true => check_tokens(name, source.iter().map(String::as_str), progress),
            false => texts.iter_mut().flatten().for_each(Self::compose),
        }
        Ok(Self { source, references: texts, tokenized })
    }

    /// Composes the accents of a raw line.
    pub fn compose(line: &mut String) {
        *line = composed(line).into_owned();
    }

    /// Refuses a raw set that is the wrong way round for a system of these languages.
    pub fn check_languages(
        &self,
        codes: [&str; 2],
        progress: OnProgress<'_>,
    ) -> Result<(), CorpusError> {
        let [source, target] = codes.map(Language::from_code);
        let references = self.references.iter().map(|lines| ("a reference", target, lines));
        let sides = std::iter::once(("the source", source, &self.source)).chain(references);
        sides.filter(|_| !self.tokenized).try_for_each(|(what, language, lines)| {
            let (what, lines) =
                (format!("{what} of the tuning set"), lines.iter().map(String::as_str));
            check_language(
                &what,
                language,
                lines,
                "check the files against the system's languages",
                progress,
            )
        })
    }

    /// The first reference as a language model of this pipeline's system sees it.
    pub fn target<L: LanguageModel>(&self, pipeline: &Pipeline<L>) -> Result<Corpus, CorpusError> {
        as_target(pipeline, &self.references[0])
    }

    /// Prepares text to adapt a language model with.
    ///
    /// # Errors
    /// If it has both sides, or is in the language of the set's source.
    pub fn read_domain_text<L: LanguageModel>(
        &self,
        pipeline: &Pipeline<L>,
        file: TextReader<'_>,
    ) -> Result<Corpus, CorpusError> {
        let name = file.path().display().to_string();
        let text = pipeline.read_target(file.check_one_side()?)?;
        match is_of_other([&text, &self.target(pipeline)?, &as_target(pipeline, &self.source)?]) {
            true => Err(CorpusError::SourceLanguage(name)),
            false => Ok(text),
        }
    }
}

fn as_target<L: LanguageModel>(
    pipeline: &Pipeline<L>,
    lines: &[String],
) -> Result<Corpus, CorpusError> {
    let text = Cursor::new(lines.join("\n"));
    Ok(pipeline.read_target(TextReader::new("the tuning set", text, TextOptions::default())?)?)
}
