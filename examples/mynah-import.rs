//! Turns a Moses system with text tables into a system folder.

mod shared;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use mynah_decoder::{Configuration, FeatureKind, MosesFeature, MosesIni, MosesLanguageModel};
use mynah_io::{Stored, SystemWriter};
use mynah_lm::Model;
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;
use mynah_text::TextSettings;
use mynah_vocab::{LanguageModel, PhraseSource, WordId};
use shared::{Common, progress, tell};

fn main() -> ExitCode {
    shared::main(run)
}

/// Turns a Moses system with text tables into a system folder.
#[derive(Parser)]
#[command(name = "mynah-import", version)]
struct Arguments {
    /// The configuration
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
    let mut folder = SystemWriter::create(&out)?;
    let table = ini.features.iter().find(|feature| feature.entry.kind == FeatureKind::PhraseTable);
    let table = table.and_then(|feature| feature.path.as_ref()).context("no phrase table")?;
    let text = common.open(table)?;
    let ([phrases], ()) = folder.add_with(["phrases"], |[path]| {
        PhraseTable::from_moses_to(text, ini.max_phrase_len, path).map(drop)
    })?;
    let table = PhraseTable::open_unverified(out.join(&phrases))?;

    folder.set(&TextSettings::new([&source_lang, &target_lang]).into_manifest())?;
    let mut system = Configuration::default();
    system.search = ini.search;
    for MosesFeature { mut entry, path, language_model } in ini.features {
        entry.file = match (entry.kind, path) {
            (FeatureKind::PhraseTable, _) => Some(phrases.clone()),
            (FeatureKind::Reordering, Some(path)) => {
                let scores = table.read_moses_scores(common.open(path)?)?;
                Some(
                    folder.add(
                        "reordering",
                        &ReorderingTable::from_scores(scores, table.identity()),
                    )?,
                )
            }
            (FeatureKind::LanguageModel, Some(path)) => {
                let mut model = Model::open_with(path, common.text_options(), &progress)?;
                if language_model != MosesLanguageModel::default() {
                    let unknown = |log10| language_model.unknown_log10(log10, model.counts()[0]);
                    model = model.revised(language_model.max_order(), unknown)?;
                    tell(format_args!(
                        "as in Moses, {} has order {}, and gives an unknown word {:.2}",
                        entry.name,
                        model.order(),
                        model.score(&model.empty_state(), WordId::UNKNOWN).0
                    ));
                }
                Some(folder.add("lm", &model)?)
            }
            _ => None,
        };
        system.features.push(entry);
    }
    mynah_decoder::Decoder::open::<PhraseTable, Model, ReorderingTable>(&folder.preview(&system)?)
        .with_context(|| format!("the weights of {} do not fit its tables", moses_ini.display()))?;
    folder.commit(&system)?;
    if !ini.unused.is_empty() {
        tell(format_args!("not used, since they change no score: {}", ini.unused.join(", ")));
    }
    if let Some(mode) = ini.xml_input {
        tell(format_args!("to read tags as Moses did, translate with --xml-input {mode}"));
    }
    tell(format_args!("wrote the system to {}", out.display()));
    Ok(())
}
