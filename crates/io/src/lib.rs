#![doc = include_str!("../README.md")]

mod container;
mod corpus;
mod error;
#[cfg(feature = "folder")]
mod folder;
mod links;
mod memory;
mod output;
mod sort;
#[cfg(feature = "folder")]
mod steps;
mod stream;
#[cfg(feature = "folder")]
mod system;
mod text;

pub use container::{ModelFile, ModelKind, ModelWriter, Stored};
pub use corpus::check_same_length;
pub use error::{Error, ModelFault};
#[cfg(feature = "folder")]
pub use folder::{Folder, FolderWriter, Manifest};
pub use memory::{LargeArray, parse_size, prefetch, prefetch_far};
pub use output::TextWriter;
pub use sort::{Sorted, Sorter, SorterInput};
#[cfg(feature = "folder")]
pub use steps::{StepKey, Steps};
pub use stream::{LineMapper, Unit};
#[cfg(feature = "folder")]
pub use system::{
    FeatureEntry, FeatureKind, SearchSettings, System, SystemManifest, TextSettings, UnknownWords,
};
pub use text::{Block, Encoding, Line, TextOptions, TextReader};
