//! Turns a Moses system with text tables and ARPA files into a system folder.

mod shared;
mod system;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use mynah_decoder::{MosesFeature, MosesIni};
use mynah_io::{FeatureKind, FolderWriter, SystemManifest, TextSettings};
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;
use mynah_vocab::PhraseSource;
use shared::{Common, progress, tell};

fn main() -> ExitCode {
    shared::main(run)
}

/// Turns a Moses system with text tables and ARPA files into a system folder.
#[derive(Parser)]
#[command(name = "mynah-import", version)]
struct Arguments {
    /// The configuration; its relative paths start from its folder
    moses_ini: PathBuf,
    /// The folder of the system: new, empty, or a system to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the source, for translating raw text
    #[arg(long, value_name = "CODE", default_value = "de")]
    source_lang: String,
    /// The language of the target
    #[arg(long, value_name = "CODE", default_value = "en")]
    target_lang: String,
    #[command(flatten)]
    common: Common,
}

fn run(Arguments { moses_ini, out, source_lang, target_lang, common }: Arguments) -> Result<()> {
    let ini = MosesIni::read(common.open(&moses_ini)?)?;
    let folder = FolderWriter::create(&out)?;
    let table = ini.features.iter().find(|feature| feature.entry.kind == FeatureKind::PhraseTable);
    let table = table.and_then(|feature| feature.path.as_ref()).context("no phrase table")?;
    let table = PhraseTable::from_moses(common.open(table)?)?;

    let text = TextSettings { source_lang, target_lang, ..TextSettings::default() };
    let mut manifest = SystemManifest { text, search: ini.search, features: Vec::new() };
    for MosesFeature { mut entry, path } in ini.features {
        entry.file = match (entry.kind, path) {
            (FeatureKind::PhraseTable, _) => Some(folder.add("phrases", &table)?),
            (FeatureKind::Reordering, Some(path)) => {
                let scores = table.read_moses_scores(common.open(path)?)?;
                Some(
                    folder.add(
                        "reordering",
                        &ReorderingTable::from_scores(scores, table.identity()),
                    )?,
                )
            }
            (FeatureKind::LanguageModel, Some(path)) => Some(
                folder
                    .add("lm", &mynah_lm::Model::load(path, common.text_options(), &progress)?)?,
            ),
            _ => None,
        };
        manifest.features.push(entry);
    }
    system::open(&folder.preview(manifest.clone())?, true)
        .with_context(|| format!("the weights of {} do not fit its tables", moses_ini.display()))?;
    folder.commit(&manifest)?;
    tell(format_args!("wrote the system to {}", out.display()));
    Ok(())
}
