#![doc = include_str!("../README.md")]

mod budget;
mod chart;
mod decoder;
mod derivations;
mod future;
mod joint;
mod model;
mod moses_ini;
mod n_best_format;
mod options;
mod scorer;
mod search;
mod system;
mod table_limit;
mod translation;
mod zones;

pub use decoder::{Decoder, Scratch, SettingsError};
pub use joint::JointModel;
pub use moses_ini::{MosesFeature, MosesIni, MosesLanguageModel};
pub use mynah_io::{SearchSettings, UnknownWords};
pub use mynah_vocab::{Request, Translation, Translator};
