//! The options that name parallel text.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use mynah_io::ParallelReader;

use super::Common;

/// A command requires `source` or `input` through a group of its own.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ParallelText {
    /// Source sentences, one to a line
    #[arg(long, value_name = "FILE", requires = "target")]
    source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with = "input")]
    target: Option<PathBuf>,
    /// Both in one file: lines of `source<TAB>target` or `source ||| target`; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Train on the text as it is, even if it does not look parallel
    #[arg(long)]
    pub unchecked: bool,
}

impl ParallelText {
    /// One file of pairs, or the two sides, or nothing.
    pub fn files(&self) -> Vec<PathBuf> {
        [&self.source, &self.target, &self.input].into_iter().flatten().cloned().collect()
    }
}

impl Common {
    /// Opens two sides or one file of pairs, which with `languages` may be TMX.
    pub fn open_parallel(
        self,
        files: &[impl AsRef<std::path::Path>],
        languages: Option<[&str; 2]>,
    ) -> Result<ParallelReader<'static>> {
        let first = self.open(&files[0])?;
        Ok(match files.get(1) {
            Some(target) => ParallelReader::from_files(first, self.open(target)?)?,
            None => ParallelReader::from_file(first, languages)?,
        })
    }
}

/// Names the files in a check's refusal, and the way past it.
pub fn refusal(files: &str, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{files}: {cause}; mend that, or pass --unchecked to train on the text as it is")
}
