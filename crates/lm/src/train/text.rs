//! The training text as word ids, in memory or spilled.

use std::cmp::Reverse;

use mynah_io::{Error, Sorted, Sorter, TextReader};
use mynah_vocab::{OnProgress, Progress, Rows, Vocabulary, VocabularyBuilder, WordId};

use super::Options;
use crate::TrainError;

/// The tokens in a chunk of text, unless one sentence has more.
const CHUNK_TOKENS: usize = 1 << 14;

/// Text that still grows.
pub(crate) struct TextBuilder {
    words: VocabularyBuilder,
    tokens: Tokens,
}

struct Tokens {
    /// One partition, of whole sentences with their boundaries.
    chunks: Sorter<WordId>,
    chunk_count: usize,
    open: Vec<WordId>,
    frequencies: Vec<u64>,
    empty_sentences: u64,
}

/// The whole text. Its words are numbered by falling frequency, with those that are left out of
/// the model behind all others.
pub(super) struct Text {
    chunks: Sorted<WordId>,
    pub(super) chunk_count: usize,
    pub(super) tokens: usize,
    /// The new number for each that the chunks use.
    renumbered: Vec<WordId>,
    pub(super) frequencies: Vec<u64>,
    /// The number of ids that the model has.
    pub(super) kept_words: usize,
}

impl Text {
    /// Sets `tokens` to some sentences, each from its start to its end.
    pub(super) fn read_chunk(&self, index: usize, tokens: &mut Vec<WordId>) -> Result<(), Error> {
        self.chunks.read_chunk(0, index, tokens)?;
        tokens.iter_mut().for_each(|word| *word = self.renumbered[word.index()]);
        Ok(())
    }
}

impl TextBuilder {
    pub(super) fn new(budget: usize) -> Self {
        let tokens = Tokens {
            chunks: Sorter::new(1, budget),
            chunk_count: 0,
            open: Vec::new(),
            frequencies: vec![0; WordId::RESERVED],
            empty_sentences: 0,
        };
        Self { words: VocabularyBuilder::new(), tokens }
    }

    pub(crate) fn add_sentences(
        &mut self,
        words: &Vocabulary,
        sentences: &Rows<WordId>,
    ) -> Result<(), Error> {
        let mut own_ids = vec![None; words.len()];
        sentences.iter().try_for_each(|sentence| {
            self.tokens.push(sentence.iter().map(|&id| {
                *own_ids[id.index()].get_or_insert_with(|| self.words.intern(words.word(id)))
            }))
        })
    }

    pub(super) fn add_text(
        &mut self,
        mut reader: TextReader<'_>,
        progress: OnProgress<'_>,
    ) -> Result<(), Error> {
        reader.read_ids(&mut self.words, |sentences| {
            let done = self.tokens.frequencies[WordId::END.index()];
            progress(Progress::Advance { stage: "reading text", done, total: 0 });
            sentences.iter().try_for_each(|sentence| self.tokens.push(sentence.iter().copied()))
        })
    }

    /// The vocabulary of the model, and the text.
    pub(super) fn finish(
        self,
        options: &Options,
        progress: OnProgress<'_>,
    ) -> Result<(Vocabulary, Text), TrainError> {
        let (words, mut tokens) = (self.words.finish(), self.tokens);
        tokens.end_chunk()?;
        if tokens.frequencies[WordId::END.index()] == 0 {
            return Err(TrainError::NoText);
        }
        TrainError::check_size(1, words.len())?;
        if tokens.empty_sentences > 0 {
            let notice =
                format!("skipped {} empty lines of language model text", tokens.empty_sentences);
            progress(Progress::Notice(&notice));
        }

        let mut ranked = Vec::with_capacity(words.len());
        for (id, word) in words.words() {
            let frequency = tokens.frequencies[id.index()];
            let is_allowed = options.vocabulary.as_ref().is_none_or(|only| only.id(word).is_some());
            ranked.push((!is_allowed || frequency <= options.threshold(1), Reverse(frequency), id));
        }
        ranked.sort_unstable();
        let mut kept = VocabularyBuilder::new();
        let mut renumbered: Vec<_> = (0..words.len() as u32).map(WordId::new).collect();
        tokens.frequencies.truncate(WordId::RESERVED);
        for (is_left_out, Reverse(frequency), id) in ranked {
            renumbered[id.index()] = WordId::new(tokens.frequencies.len() as u32);
            tokens.frequencies.push(frequency);
            if !is_left_out {
                kept.intern(words.word(id));
            }
        }
        let text = Text {
            tokens: tokens.frequencies.iter().sum::<u64>() as usize,
            chunks: tokens.chunks.finish(),
            chunk_count: tokens.chunk_count,
            renumbered,
            frequencies: tokens.frequencies,
            kept_words: kept.len(),
        };
        Ok((kept.finish(), text))
    }
}

impl Tokens {
    #[inline]
    fn push(&mut self, sentence: impl Iterator<Item = WordId>) -> Result<(), Error> {
        let start = self.open.len();
        self.open.push(WordId::START);
        // A caller may have marked the boundaries already.
        self.open.extend(sentence.filter(|&word| word != WordId::START && word != WordId::END));
        if self.open.len() == start + 1 {
            self.open.pop();
            self.empty_sentences += 1;
            return Ok(());
        }
        self.open.push(WordId::END);
        if self.open.len() >= CHUNK_TOKENS { self.end_chunk() } else { Ok(()) }
    }

    fn end_chunk(&mut self) -> Result<(), Error> {
        let Some(last) = self.open.iter().max() else { return Ok(()) };
        self.frequencies.resize(self.frequencies.len().max(last.index() + 1), 0);
        self.open.iter().for_each(|word| self.frequencies[word.index()] += 1);
        self.chunks.append(0, &self.open)?;
        self.chunk_count += 1;
        self.open.clear();
        Ok(())
    }
}
