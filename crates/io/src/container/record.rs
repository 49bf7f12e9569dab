//! Sections that hold a small record of settings. Only this file names `bincode`.

use bincode::config::{self, Config};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, ModelFile, ModelWriter};

/// Fields follow each other in little-endian at their full width, with `usize` in 8 bytes.
fn layout() -> impl Config {
    config::legacy().with_limit::<{ 1 << 20 }>()
}

impl ModelFile {
    /// A section that [`ModelWriter::record`] wrote.
    pub fn record<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let bytes = self.array::<u8>(name)?;
        match bincode::serde::decode_from_slice(&bytes, layout()) {
            Ok((record, len)) if len == bytes.len() => Ok(record),
            _ => Err(self.damaged(format!("section `{name}` is malformed"))),
        }
    }
}

impl ModelWriter {
    /// Writes settings of up to 1 MiB as a section. Their type is part of the model's format.
    pub fn record(&mut self, name: &str, record: &impl Serialize) -> Result<(), Error> {
        let bytes = bincode::serde::encode_to_vec(record, layout()).map_err(std::io::Error::other);
        self.array(name, &bytes.map_err(Error::at(&self.path))?)
    }
}
