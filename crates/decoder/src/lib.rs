#![doc = include_str!("../README.md")]

mod budget;
mod chart;
mod configuration;
mod decoder;
mod derivations;
mod future;
mod joint;
mod model;
mod moses_ini;
mod moves;
mod n_best_format;
mod options;
mod scorer;
mod search;
mod settings;
mod system;
mod translation;
mod zones;

pub use configuration::{Configuration, FeatureEntry, FeatureKind, LmRole};
pub use decoder::{Decoder, Scratch, SettingsError};
pub use joint::JointModel;
pub use moses_ini::{MosesFeature, MosesIni, MosesLanguageModel};
pub use mynah_io::{Error, ModelFolder, Stored, TextReader};
pub use mynah_vocab::{
    Corpus, Feature, LanguageModel, Link, OnProgress, PhraseSource, Request, Rows, Step,
    Translation, Translator, WeightCountError,
};
pub use settings::{SearchSettings, UnknownWords};
