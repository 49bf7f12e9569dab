//! What is learnt from annotated text in order to rank a word's candidates.

pub(crate) mod features;
pub(crate) mod memory;
mod network;

use mynah_io::{Error, ModelFile, ModelWriter};

pub(crate) use memory::{Annotated, Gold, Memory, Style};
pub(crate) use network::{Network, Trials};

#[derive(Clone, Debug)]
pub(crate) struct Ranker {
    pub(crate) memory: Memory,
    pub(crate) network: Network,
    /// The style to follow when asked for each style: that one, if there was such annotation.
    pub(crate) styles: [Style; 2],
}

impl Ranker {
    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        let is_of_sentences: [bool; 2] = file.record("ranker.styles")?;
        let styles = is_of_sentences.map(|is| if is { Style::Sentences } else { Style::Tokens });
        Ok(Self { memory: Memory::read(file)?, network: Network::read(file)?, styles })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.memory.write(file)?;
        self.network.write(file)?;
        file.record("ranker.styles", &self.styles.map(|style| style == Style::Sentences))
    }
}
