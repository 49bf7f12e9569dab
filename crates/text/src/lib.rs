#![doc = include_str!("../README.md")]

mod case;
mod chars;
mod clauses;
mod detokenize;
mod entity;
mod glossary;
mod language;
mod learn;
mod length;
mod markup;
mod meaning;
mod numbers;
mod pipeline;
mod preparation;
mod recase;
mod source;
mod target;
mod tokenize;
#[cfg(feature = "icu")]
mod unicode;

pub use case::{Case, SentenceStarts};
pub use detokenize::detokenize;
pub use entity::entities;
pub use glossary::Glossary;
pub use language::{Language, LanguageCode};
pub use learn::{PairLimits, Skipped, TextModel, TrainingCorpora, TrainingText};
pub use learn::{Part, belongs_to_other, looks_untokenized};
pub use length::{Count, Fit, LengthLimit};
pub use pipeline::{Alignment, Output, Pipeline};
pub use preparation::Preparation;
pub use recase::{MixedForms, Recaser};
pub use source::{Corrector, Slip, without_accent};
pub use source::{InlineMarkupError, Input, Prepared};
pub use tokenize::{Token, TokenKind, Tokenizer, Tokens};
