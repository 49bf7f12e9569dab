#![doc = include_str!("../README.md")]

#[cfg(feature = "mapped")]
mod container;
mod corpus;
mod error;
#[cfg(feature = "folder")]
mod folder;
mod links;
#[cfg(feature = "model")]
mod output;
mod pairs;
mod parallel;
mod short_words;
#[cfg(feature = "sort")]
mod sort;
mod stream;
#[cfg(feature = "model")]
mod temporary;
mod text;
#[cfg(feature = "tmx")]
mod tmx;
mod unpack;

#[cfg(feature = "mapped")]
pub use container::{ModelFile, ModelFolder, ModelKind, ModelWriter, Stored};
pub use error::{Error, ModelFault};
#[cfg(feature = "folder")]
pub use folder::*;
pub use links::check_links;
pub use mynah_vocab::{Corpus, Link, Rows, Words};
#[cfg(feature = "model")]
pub use output::TextWriter;
pub use pairs::split_pair;
pub use parallel::{ParallelReader, check_same_length, read_parallel_corpora, read_parallel_lines};
pub use short_words::{PackedWord, ShortWords};
#[cfg(feature = "sort")]
pub use sort::{Sorted, Sorter, SorterInput};
pub use stream::{LineMapper, Unit};
#[cfg(feature = "signals")]
pub use temporary::abandon_writes_on_signals;
#[cfg(feature = "model")]
pub use temporary::{OutputFolder, Temporary, abandon_writes};
pub use text::{Block, Encoding, Line, TextOptions, TextReader, escape_controls};

/// How a model file starts. The high bit and the line end show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89mynah\r\n";
