#![doc = include_str!("../README.md")]

mod case;
mod chars;
mod detokenize;
mod language;
mod markup;
mod recase;
mod tokenize;

pub use case::{Case, SentenceStarts};
pub use detokenize::detokenize;
pub use language::Language;
pub use recase::{MixedForms, Recaser};
pub use tokenize::{Token, TokenKind, Tokenizer, Tokens};
