//! The German-English corpus as plain files, or the sample corpus in its place.

#![allow(dead_code, reason = "each benchmark uses a part of this module")]

#[path = "../../tests/shared/mod.rs"]
mod fixtures;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    moses,
    shared::{corpora, ours, unpack},
};

/// Each set is a German and an English file.
pub struct GermanEnglish {
    pub train: [PathBuf; 2],
    pub dev: [PathBuf; 2],
    pub test: [PathBuf; 2],
    is_tokenized: bool,
    /// The word links that Moses' tables are made from.
    links: Option<PathBuf>,
    folder: PathBuf,
}

impl GermanEnglish {
    pub fn unpack(folder: &Path, is_tokenized: bool) -> Self {
        let data = corpora().map(|data| data.join("de-en"));
        let copy = |data: &Path, name: String| {
            let choices = [data.join(format!("{name}.gz")), data.join(&name)];
            let file = choices.into_iter().find(|file| file.exists());
            unpack(&[file.unwrap_or_else(|| panic!("{name} is missing"))], folder.join(name))
        };
        let form = if is_tokenized { ".tok" } else { "" };
        let [train, dev, test] =
            [("", "train"), ("news-", "dev"), ("news-", "test")].map(|(kind, part)| match &data {
                Some(data) => {
                    ["de", "en"].map(|side| copy(data, format!("{kind}{part}{form}.{side}")))
                }
                None => fixtures::write_sample(part, usize::MAX, folder),
            });
        let links = data.filter(|_| is_tokenized).map(|data| copy(&data, "train.links".into()));
        Self { train, dev, test, is_tokenized, links, folder: folder.to_owned() }
    }

    /// One of our commands, told whether the text is tokenised.
    pub fn command(&self, name: &str) -> Command {
        let mut command = ours(name);
        command.args(self.is_tokenized.then_some("--tokenized"));
        command
    }

    /// Trains Moses' model from tokenised text, and the default one from raw text.
    pub fn train(&self, out: &Path) -> Command {
        let mut command = self.command("mynah-train");
        command.arg("--source").arg(&self.train[0]).arg("--target").arg(&self.train[1]);
        command.arg("--out").arg(out).args(self.is_tokenized.then_some("--textbook"));
        if let Some(links) = &self.links {
            command.arg("--links").arg(links);
        }
        command
    }

    /// The same model for Moses2, given the real corpus and the programs.
    pub fn moses_ini(&self) -> Option<PathBuf> {
        let [source, target] = self.train.clone();
        moses::configure(&[source, target, self.links.clone()?], &self.folder)
    }
}
