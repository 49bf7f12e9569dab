#![doc = include_str!("../README.md")]

mod casing;
mod class;
mod classifier;
mod columns;
mod components;
mod english;
mod entities;
#[cfg(feature = "folder")]
mod folder;
mod habits;
mod hashtag;
mod letters;
mod lexicon;
mod markup;
mod model;
mod normalizer;
mod outcome;
mod piece;
mod pipeline;
mod postings;
mod punctuation;
mod ranker;
mod reading;
mod spelling;
mod stage;
mod tagger;
mod thresholds;
mod token_case;
mod train;
mod translate;
mod usage;

pub use components::LanguageModels;
#[cfg(feature = "folder")]
pub use folder::{NormalizerFolder, NormalizerManifest};
pub use model::Model;
#[cfg(all(feature = "folder", feature = "write"))]
pub use mynah_io::FolderWriter;
pub use mynah_io::{Error, ParallelReader, Stored, TextOptions, TextReader};
pub use mynah_text::Pipeline;
pub use mynah_vocab::{
    Corpus, LanguageModel, Link, OnProgress, Progress, Request, Rows, Translator, Words,
};
pub use normalizer::{Normalizer, Scratch};
pub use outcome::{Change, Normalized, Reason};
pub use pipeline::PipelineError;
pub use stage::Stage;
pub use train::{ParallelText, TrainError, Trained, TrainingText};
