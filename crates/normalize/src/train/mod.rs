//! Training a model from annotated and plain text.

mod align;
mod error;
mod learn;
mod pairs;
mod parallel;
mod plain;
#[cfg(all(feature = "folder", feature = "write"))]
mod save;
mod sentences;

use hashbrown::HashSet;
use mynah_io::{Error, ParallelReader, TextReader};
use mynah_text::{Language, Tokenizer};
use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress};

use crate::{
    LanguageModels, Model,
    classifier::MAX_LABELS,
    columns::{self, Column, Tagged},
    piece::key_of,
    usage::Usage,
};
pub use error::TrainError;
use pairs::PairFile;
pub use parallel::ParallelText;
use plain::PlainText;

/// What training gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained<L> {
    /// For [`Normalizer::new`](crate::Normalizer::new).
    pub model: Model,
    /// For the same call.
    pub language_models: LanguageModels<L>,
    /// What to train a translator on, if there were pairs.
    pub parallel: Option<ParallelText>,
}

/// Collects what a model is trained on. Every kind of text is optional, and all of it is raw.
#[derive(Debug)]
pub struct TrainingText {
    language_code: String,
    standard: PlainText,
    noisy: PlainText,
    /// The first has the pairs that were added one by one.
    pairs: Vec<PairFile>,
    annotated: Vec<Tagged>,
    tagged: Vec<Tagged>,
}

impl TrainingText {
    /// No text yet, in the language of a code such as `en`. English starts from the built-in data.
    pub fn new(language_code: &str) -> Self {
        let tokenizer = Tokenizer::new(Language::from_code(language_code)).keep_contractions();
        Self {
            language_code: language_code.to_owned(),
            standard: PlainText::new(tokenizer),
            noisy: PlainText::new(tokenizer),
            pairs: vec![PairFile { name: "the pairs".to_owned(), pairs: Vec::new() }],
            annotated: Vec::new(),
            tagged: Vec::new(),
        }
    }

    /// Adds a noisy message with its standard form.
    pub fn add_pair(&mut self, noisy: &str, standard: &str) {
        self.pairs[0].pairs.push((noisy.to_owned(), standard.to_owned()));
    }

    /// Adds the tokens of a tweet, each with its normal form, which may be empty or several words.
    pub fn add_annotated<S: AsRef<str>>(&mut self, tokens: impl IntoIterator<Item = (S, S)>) {
        self.annotated.push(columns::tidy(tokens));
    }

    /// Adds the tokens of a tweet, each with its part of speech.
    pub fn add_tagged<S: AsRef<str>>(&mut self, tokens: impl IntoIterator<Item = (S, S)>) {
        self.tagged.push(columns::tidy(tokens));
    }

    /// Adds standard sentences.
    pub fn add_standard<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        self.standard.add(lines);
    }

    /// Adds noisy messages.
    pub fn add_noisy<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        self.noisy.add(lines);
    }

    /// Reads pairs from two texts that match line by line.
    pub fn read_pairs<'a>(
        &mut self,
        noisy: TextReader<'a>,
        standard: TextReader<'a>,
    ) -> Result<(), Error> {
        self.read_parallel(ParallelReader::from_files(noisy, standard)?)
    }

    /// Reads pairs whose source is the noisy side, from one file or two.
    pub fn read_parallel(&mut self, text: ParallelReader<'_>) -> Result<(), Error> {
        let name = text.name().to_owned();
        let [noisy, standard] = text.read_lines()?;
        self.pairs.push(PairFile { name, pairs: noisy.into_iter().zip(standard).collect() });
        Ok(())
    }

    /// Reads lines of a token, a tab and its normal form, with a blank line after each tweet.
    pub fn read_annotated(&mut self, text: TextReader<'_>) -> Result<(), Error> {
        self.annotated.extend(columns::read(text, Column::NormalForm)?);
        Ok(())
    }

    /// Reads lines of a token, a tab and its tag, with a blank line after each tweet.
    pub fn read_tagged(&mut self, text: TextReader<'_>) -> Result<(), Error> {
        self.tagged.extend(columns::read(text, Column::Tag)?);
        Ok(())
    }

    /// Reads standard sentences, one a line.
    pub fn read_standard(&mut self, text: TextReader<'_>) -> Result<(), Error> {
        self.standard.read(text)
    }

    /// Reads noisy messages, one a line.
    pub fn read_noisy(&mut self, text: TextReader<'_>) -> Result<(), Error> {
        self.noisy.read(text)
    }

    /// Trains a model. `estimate` makes a language model of a corpus; order 3 is enough. The same
    /// text gives the same model on any number of threads.
    ///
    /// # Errors
    /// A [`TrainError`] if there is no text, or pairs are shuffled or out of step; and those of
    /// `estimate`. Single pairs that do not match are left out, with a notice.
    pub fn train<L: LanguageModel, E: From<TrainError>>(
        mut self,
        mut estimate: impl FnMut(&Corpus) -> Result<L, E>,
        progress: OnProgress<'_>,
    ) -> Result<Trained<L>, E> {
        let (pairs, skipped) = pairs::usable(std::mem::take(&mut self.pairs))?;
        for (count, cause) in skipped.iter().filter(|(count, _)| *count > 0) {
            progress(Progress::Notice(&format!("skipped {count} of the pairs for {cause}")));
        }
        self.check(&pairs)?;

        let stage = |stage| progress(Progress::Advance { stage, done: 0, total: 0 });
        stage("counting words");
        let is_english = Language::from_code(&self.language_code) == Language::English;
        if self.standard.is_empty() && !is_english {
            if self.annotated.is_empty() && pairs.is_empty() {
                return Err(TrainError::NoStandardText(self.language_code).into());
            }
            self.stand_in_for_standard_text(&pairs);
        }
        let texts = plain::digest(
            self.standard,
            self.noisy,
            pairs.iter().map(|(_, standard)| standard.as_str()),
            is_english,
        );
        let language_models = LanguageModels {
            standard: estimate(&texts.standard)?,
            noisy: estimate(&texts.noisy)?,
            cased: estimate(&texts.cased)?,
        };
        stage("indexing words");
        let mut model = Model::new(&self.language_code, texts.lexicon, texts.mixed_forms);
        model.usage = Usage::learn(&texts.noisy, &model.lexicon);
        stage("learning from the annotations");
        model.tagger = model.train_tagger(&self.tagged).or_else(|| model.tagger().cloned()).into();
        let parallel = learn::learn(&mut model, &language_models, &self.annotated, &pairs);
        Ok(Trained { model, language_models, parallel })
    }

    fn check(&self, pairs: &[(String, String)]) -> Result<(), TrainError> {
        let tags: HashSet<_> = self.tagged.iter().flatten().map(|(_, tag)| tag).collect();
        let has_annotations =
            !(pairs.is_empty() && tags.is_empty() && self.annotated.iter().all(Vec::is_empty));
        match tags.len() {
            count if count > MAX_LABELS => Err(TrainError::TooManyTags(count)),
            _ if !has_annotations && self.standard.is_empty() && self.noisy.is_empty() => {
                Err(TrainError::NoText)
            }
            _ => Ok(()),
        }
    }

    /// Where there is no standard text, the annotation's words stand in for it. Each is taken without
    /// its context and its first occurrence, or the ranker would learn that a right form is always known.
    fn stand_in_for_standard_text(&mut self, pairs: &[(String, String)]) {
        let forms =
            self.annotated.iter().flat_map(|tweet| tweet.iter().skip(1)).map(|(_, form)| form);
        let lines = forms.chain(pairs.iter().map(|(_, standard)| standard));
        let tokens = lines.flat_map(|line| self.standard.tokenizer.tokens(line));
        let mut seen = HashSet::new();
        let repeated = tokens.filter(|token| !seen.insert(key_of(token.raw)));
        // The comma keeps a word from being the start of a sentence.
        let lines: Vec<_> =
            repeated.map(|token| format!(", {}", token.raw)).chain([",".to_owned()]).collect();
        self.standard.add(lines.iter().map(String::as_str));
    }
}
