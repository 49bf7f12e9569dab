//! The training text as word ids, in memory or spilled.

use std::cmp::Reverse;

use mynah_io::{Error, Sorted, Sorter, TextReader};
use mynah_vocab::{OnProgress, Progress, Rows, Vocabulary, VocabularyBuilder, WordId};

use crate::{Options, TrainError};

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
        let (marks, mut wrapped) = (["<s>", "</s>"].map(|mark| self.words.intern(mark)), 0);
        let read = reader.read_ids(&mut self.words, |sentences| {
            let done = self.tokens.frequencies[WordId::END.index()];
            progress(Progress::Advance { stage: "reading text", done, total: 0 });
            sentences.iter().try_for_each(|sentence| {
                let inner = sentence
                    .strip_prefix(&marks[..1])
                    .and_then(|rest| rest.strip_suffix(&marks[1..]));
                wrapped += u64::from(inner.is_some());
                self.tokens.push(inner.unwrap_or(sentence).iter().copied())
            })
        });
        notice_wrapped(wrapped, progress);
        read
    }

    /// The vocabulary of the model, and the text.
    pub(super) fn finish(
        mut self,
        options: &Options,
        progress: OnProgress<'_>,
    ) -> Result<(Vocabulary, Text), TrainError> {
        for (_, word) in options.vocabulary.iter().flat_map(Vocabulary::words) {
            self.words.intern(word);
        }
        let (words, mut tokens) = (self.words.finish(), self.tokens);
        tokens.end_chunk()?;
        tokens.frequencies.resize(words.len(), 0);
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
            let is_kept = match &options.vocabulary {
                // Lists of words often name the markers, which are not words of the text.
                Some(listed) => listed.id(word).is_some() && (frequency > 0 || !is_marker(word)),
                None => frequency > options.threshold(1),
            };
            ranked.push((!is_kept, Reverse(frequency), id));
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

pub(super) fn notice_wrapped(lines: u64, progress: OnProgress<'_>) {
    if lines > 0 {
        progress(Progress::Notice(&format!(
            "{lines} lines are wrapped in <s> and </s>; taking those as their boundaries, not as words"
        )));
    }
}

pub(super) fn refuse_arpa(mut reader: TextReader<'_>) -> Result<TextReader<'_>, TrainError> {
    let start = reader.peek()?.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let start: Vec<_> = start.take(100).collect();
    match start.windows(2).any(|pair| pair[0] == b"\\data\\" && pair[1] == b"ngram") {
        true => Err(TrainError::ArpaAsText(reader.path().to_owned())),
        false => Ok(reader),
    }
}

fn is_marker(word: &str) -> bool {
    matches!(word, "<s>" | "</s>" | "<unk>" | "<UNK>")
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
