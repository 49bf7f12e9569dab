//! Sentences as word ids.

use std::cmp::Reverse;

use crate::{Rows, Vocabulary, VocabularyBuilder, WordId, split_words};

/// Sentences as word ids, with their vocabulary. Frequent words have low ids, so that the hot
/// part of any table that is indexed by word stays in the cache. Empty sentences keep their place.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    vocabulary: Vocabulary,
    sentences: Rows<WordId>,
}

impl Corpus {
    /// A corpus of tokenised lines.
    pub fn from_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut builder = CorpusBuilder::default();
        lines.into_iter().for_each(|line| builder.push(split_words(line.as_ref())));
        builder.finish()
    }

    /// A corpus of sentences that are lists of words.
    pub fn from_sentences<S>(sentences: impl IntoIterator<Item = S>) -> Self
    where
        S: IntoIterator<Item: AsRef<str>>,
    {
        let mut builder = CorpusBuilder::default();
        sentences.into_iter().for_each(|words| builder.push(words));
        builder.finish()
    }

    /// The words behind the ids.
    #[inline]
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The sentences.
    #[inline]
    pub fn sentences(&self) -> &Rows<WordId> {
        &self.sentences
    }

    /// The number of sentences.
    #[inline]
    pub fn len(&self) -> usize {
        self.sentences.len()
    }

    /// Whether there are no sentences.
    pub fn is_empty(&self) -> bool {
        self.sentences.is_empty()
    }

    /// The words of one sentence.
    pub fn words(&self, sentence: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.sentences[sentence].iter().map(|&id| self.vocabulary.word(id))
    }

    /// A corpus of the sentences that have these numbers, in this order.
    pub fn subset(&self, sentences: impl IntoIterator<Item = usize>) -> Self {
        let mut builder = CorpusBuilder::default();
        builder.extend_from(self, sentences);
        builder.finish()
    }

    /// The sentences that have these numbers, and an empty one for each `None`, with the same ids.
    pub fn spaced(&self, sentences: &[Option<usize>]) -> Self {
        let words =
            |at: &Option<usize>| at.map_or(&[][..], |at| &self.sentences[at]).iter().copied();
        Self {
            vocabulary: self.vocabulary.clone(),
            sentences: sentences.iter().map(words).collect(),
        }
    }

    /// How often each word occurs, by id.
    pub fn counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.vocabulary.len()];
        self.sentences.items().iter().for_each(|id| counts[id.index()] += 1);
        counts
    }
}

/// A corpus that still grows.
#[derive(Clone, Debug, Default)]
pub struct CorpusBuilder {
    vocabulary: VocabularyBuilder,
    sentences: Rows<WordId>,
}

impl CorpusBuilder {
    /// Adds a sentence.
    pub fn push(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) {
        self.sentences.push(words.into_iter().map(|word| self.vocabulary.intern(word.as_ref())));
    }

    /// Adds the sentences of `corpus` that have these numbers, in this order.
    pub fn extend_from(&mut self, corpus: &Corpus, sentences: impl IntoIterator<Item = usize>) {
        let mut own_ids = vec![None; corpus.vocabulary.len()];
        for sentence in sentences {
            self.sentences.push(corpus.sentences[sentence].iter().map(|&id| {
                *own_ids[id.index()]
                    .get_or_insert_with(|| self.vocabulary.intern(corpus.vocabulary.word(id)))
            }));
        }
    }

    /// Continues from sentences whose ids all come from `vocabulary`.
    pub fn from_ids(vocabulary: VocabularyBuilder, sentences: Rows<WordId>) -> Self {
        Self { vocabulary, sentences }
    }

    /// Renumbers the words by falling frequency, and freezes the corpus.
    pub fn finish(self) -> Corpus {
        let mut corpus = Corpus { vocabulary: self.vocabulary.finish(), sentences: self.sentences };
        let counts = corpus.counts();
        let mut words: Vec<_> = corpus.vocabulary.words().collect();
        words.sort_by_key(|(id, _)| Reverse(counts[id.index()]));

        let mut new_ids: Vec<_> = (0..counts.len() as u32).map(WordId::new).collect();
        let mut vocabulary = VocabularyBuilder::new();
        for (id, word) in words {
            new_ids[id.index()] = vocabulary.intern(word);
        }
        corpus.sentences.items_mut().iter_mut().for_each(|id| *id = new_ids[id.index()]);
        Corpus { vocabulary: vocabulary.finish(), sentences: corpus.sentences }
    }
}
