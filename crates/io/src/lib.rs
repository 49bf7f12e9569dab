#![doc = include_str!("../README.md")]

#[cfg(feature = "model")]
mod container;
mod corpus;
mod error;
#[cfg(feature = "folder")]
mod folder;
mod links;
#[cfg(feature = "model")]
mod memory;
#[cfg(feature = "model")]
mod output;
mod pairs;
mod parallel;
#[cfg(feature = "sort")]
mod sort;
#[cfg(feature = "folder")]
mod steps;
mod stream;
#[cfg(feature = "folder")]
mod system;
#[cfg(feature = "model")]
mod temporary;
mod text;
#[cfg(feature = "tmx")]
mod tmx;
mod unpack;

#[cfg(feature = "model")]
pub use container::{ModelFile, ModelKind, ModelWriter, Stored};
pub use error::{Error, ModelFault};
#[cfg(feature = "folder")]
pub use folder::{Folder, FolderWriter, Manifest};
pub use links::check_links;
#[cfg(feature = "model")]
pub use memory::{LargeArray, parse_size, prefetch, prefetch_far};
#[cfg(feature = "model")]
pub use output::TextWriter;
pub use pairs::split_pair;
pub use parallel::{ParallelReader, check_same_length, read_parallel_corpora, read_parallel_lines};
#[cfg(feature = "sort")]
pub use sort::{Sorted, Sorter, SorterInput};
#[cfg(feature = "folder")]
pub use steps::{StepKey, Steps};
pub use stream::{LineMapper, Unit};
#[cfg(feature = "folder")]
pub use system::{
    FeatureEntry, FeatureKind, SearchSettings, System, SystemManifest, TextSettings, UnknownWords,
};
#[cfg(feature = "model")]
pub use temporary::{OutputFolder, Temporary, abandon_writes};
pub use text::{Block, Encoding, Line, TextOptions, TextReader, escape_controls};

/// How a model file starts. The high bit and the line end show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89mynah\r\n";
