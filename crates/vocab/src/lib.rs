#![doc = include_str!("../README.md")]

mod corpus;
mod escape;
mod feature;
pub mod hash;
mod language_model;
#[cfg(feature = "large-array")]
mod large_array;
mod link;
mod meaning;
mod metric;
mod phrase;
mod prefetch;
mod progress;
mod projection;
mod reserved;
mod rows;
mod shared;
mod translation;
mod vocabulary;
mod word_id;
mod words;
#[cfg(feature = "workers")]
pub mod workers;

pub use corpus::{Corpus, CorpusBuilder};
pub use escape::{escape, escape_for_moses, unescape};
pub use feature::{Coverage, Feature, Join, Orientation, Phrase, Sentence, Step};
pub use language_model::{LanguageModel, Query};
#[cfg(feature = "large-array")]
pub use large_array::LargeArray;
pub use link::{Link, Span};
pub use meaning::{Meaning, WordClass};
pub use metric::{Candidate, Metric};
pub use phrase::{
    AlignedSentence, Occurrence, PairId, PairObserver, PhraseEntry, PhraseSource, Translations,
};
pub use prefetch::{prefetch, prefetch_far};
pub use progress::{OnProgress, Progress};
pub use projection::project_spans;
pub use reserved::{Markup, Placeholder, is_reserved};
pub use rows::Rows;
pub use shared::Shared;
pub use translation::{
    Forced, LengthBudget, Origin, Request, Segment, Translation, Translator, WeightCountError,
};
pub use vocabulary::{Vocabulary, VocabularyBuilder, VocabularyParts};
pub use word_id::WordId;
pub use words::{SplitWords, Words, is_separator, split_words};
