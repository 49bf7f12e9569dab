//! What a search needs from a phrase table, and what a second table needs from extraction.

use crate::{Link, Rows, Span, Vocabulary, WordId};

/// A phrase pair's number within its table. Numbers are dense, so other tables index by them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PairId(u32);

impl PairId {
    /// The id with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Its number, as an index.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A table's own handle for one source phrase: equal handles mean the same phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhraseEntry(pub u64);

/// The translations of one source phrase, as parallel lists that are reused between look-ups.
#[derive(Clone, Debug, Default)]
pub struct Translations {
    /// Each translation's id.
    pub pairs: Vec<PairId>,
    /// Each translation's words, in the table's target vocabulary.
    pub words: Rows<WordId>,
    /// [`PhraseSource::score_count`] values for each translation: natural logarithms, floored
    /// at -100.
    pub scores: Vec<f32>,
    /// Each translation's links, counted from the start of each phrase.
    pub links: Rows<Link>,
}

impl Translations {
    /// Empties the lists and keeps their memory.
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.words.clear();
        self.scores.clear();
        self.links.clear();
    }
}

/// Lists the translations of a source phrase.
pub trait PhraseSource: Send + Sync {
    /// The words of the source phrases.
    fn source_vocabulary(&self) -> &Vocabulary;

    /// The words of the translations.
    fn target_vocabulary(&self) -> &Vocabulary;

    /// The number of scores of each pair.
    fn score_count(&self) -> usize;

    /// The number of words of the longest source phrase.
    fn max_source_len(&self) -> usize;

    /// A number that tells this table from others, so that a [`Feature`](crate::Feature) that is
    /// indexed by its [`PairId`]s is never used with another.
    fn identity(&self) -> Option<u64> {
        None
    }

    /// Finds a source phrase without reading its translations.
    fn find(&self, source: &[WordId]) -> Option<PhraseEntry>;

    /// Finds many phrases, such as the spans of a sentence, which lets a large table overlap their
    /// cache misses.
    fn find_all(&self, sources: &[&[WordId]]) -> Vec<Option<PhraseEntry>> {
        sources.iter().map(|source| self.find(source)).collect()
    }

    /// Replaces the content of `translations` with those of an entry.
    fn read(&self, entry: PhraseEntry, translations: &mut Translations);
}

/// One place in a sentence pair where a phrase pair was extracted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// The source words.
    pub source: Span,
    /// The target words.
    pub target: Span,
}

/// A sentence pair with its word links.
#[derive(Clone, Copy, Debug)]
pub struct AlignedSentence<'a> {
    /// The source words.
    pub source: &'a [WordId],
    /// The target words.
    pub target: &'a [WordId],
    /// The links: sorted, distinct, and within both sentences.
    pub links: &'a [Link],
}

/// Sees every extracted phrase pair, so that one pass trains a second table beside the first.
///
/// It gives each occurrence a small label. Training carries the labels through its sort, and
/// hands back how often each distinct pair got each label. The methods are called in the order in
/// which they stand here. `()` is the observer that does nothing.
pub trait PairObserver: Send + Sync {
    /// One thread's working memory.
    type Scratch: Default;
    /// One pair's scores, as natural logarithms.
    type Scores: AsRef<[f32]> + Send;

    /// Writes a label for each occurrence in a sentence pair. `labels` arrives as zeros.
    fn label(
        &self,
        scratch: &mut Self::Scratch,
        sentence: AlignedSentence<'_>,
        occurrences: &[Occurrence],
        labels: &mut [u8],
    );

    /// Scores a distinct pair from its labels, each with a count. A label may be listed twice.
    fn score(&self, source: &[WordId], target: &[WordId], labels: &[(u8, u32)]) -> Self::Scores;

    /// Takes the scores of the table's next pairs, in the order of their [`PairId`]s.
    fn keep(&self, _scores: &[Self::Scores]) {}
}

impl PairObserver for () {
    type Scratch = ();
    type Scores = [f32; 0];

    fn label(&self, (): &mut (), _: AlignedSentence<'_>, _: &[Occurrence], _: &mut [u8]) {}

    fn score(&self, _: &[WordId], _: &[WordId], _: &[(u8, u32)]) -> [f32; 0] {
        []
    }
}
