#![doc = include_str!("../README.md")]

mod case;
mod chars;
mod clauses;
mod corpus;
mod detokenize;
mod entity;
mod form;
mod glossary;
mod language;
mod learn;
mod length;
mod markup;
mod meaning;
mod numbers;
mod output;
mod pipeline;
mod preparation;
mod recase;
mod settings;
mod source;
mod target;
mod tokenize;
#[cfg(feature = "icu")]
mod unicode;

pub use case::{Case, SentenceStarts};
pub use corpus::{CorpusError, Material, Reading, TuningSet, belongs_to_other, looks_untokenized};
pub use detokenize::detokenize;
pub use entity::entities;
pub use glossary::Glossary;
pub use language::{Language, LanguageCode};
pub use learn::{PairLimits, Skipped, TextModel, TrainingCorpora, TrainingText};
pub use length::{Count, Fit, LengthLimit};
pub use mynah_io::{Error, ModelFolder, ParallelReader, Stored, TextOptions, TextReader};
pub use mynah_vocab::{
    Corpus, LanguageModel, Markup, Meaning, OnProgress, Request, Translation, Translator,
};
pub use output::{Alignment, Output};
pub use pipeline::Pipeline;
pub use preparation::Preparation;
pub use recase::{MixedForms, Recaser};
pub use settings::TextSettings;
pub use source::{Corrector, Slip, without_accent};
pub use source::{InlineMarkupError, Input, Prepared};
pub use tokenize::{Token, TokenKind, Tokenizer, Tokens};
