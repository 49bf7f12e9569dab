//! Trains a phrase table and a reordering table from tokenised, word-aligned text.

mod shared;

use std::{ops::Range, path::Path, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{ArgGroup, Parser};
use mynah_io::{Error, FolderWriter, Manifest, OutputFolder, TextWriter};
use mynah_phrase::{InDomain, PhraseOptions, PhraseTrainer, Smoothing};
use mynah_reorder::ReorderingTrainer;
use mynah_text::Reading;
use mynah_vocab::PhraseSource;
use serde::Serialize;
use shared::{Common, Memory, ParallelText, progress, tell};

fn main() -> ExitCode {
    shared::main(run)
}

/// Trains a phrase table and a reordering table from tokenised, word-aligned text.
///
/// Without options it trains the textbook model, as Moses does.
#[derive(Parser)]
#[command(name = "mynah-phrases", version)]
#[command(group(ArgGroup::new("text").required(true).args(["source", "input"])))]
struct Arguments {
    #[command(flatten)]
    text: ParallelText,
    /// Their word links, as source-target positions from 0
    #[arg(long, value_name = "FILE")]
    links: PathBuf,
    /// The folder for the two tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write Moses' text files `phrase-table` and `reordering-table`
    #[arg(long)]
    moses: bool,
    /// The most words on either side of a pair
    #[arg(long, value_name = "N", default_value_t = PhraseOptions::textbook().max_len)]
    max_phrase_length: usize,
    /// Keep only the N most frequent translations of each phrase; 0 keeps all
    #[arg(long, value_name = "N", default_value_t = 0)]
    max_translations: usize,
    /// Smooth the phrase probabilities
    #[arg(long)]
    kneser_ney: bool,
    /// Leave out pairs that change or lose a number
    #[arg(long)]
    keep_numbers: bool,
    /// Add a score that marks the pairs seen in these lines, such as 1-3000
    #[arg(long, value_name = "FIRST-LAST", value_parser = line_range)]
    in_domain_lines: Option<Range<usize>>,
    /// Count each of those lines N times
    #[arg(long, value_name = "N", default_value_t = 1, requires = "in_domain_lines")]
    in_domain_weight: u16,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

/// Names the two model files, so that they are replaced together or not at all.
#[derive(Serialize)]
struct Tables {
    phrases: String,
    reordering: String,
}

impl Manifest for Tables {
    const FILE_NAME: &'static str = "tables.toml";
    const VERSION: u32 = 1;
    const KEYS: &'static [&'static str] = &["phrases", "reordering"];
    const FILE_KEYS: &'static [&'static str] = Self::KEYS;
}

fn run(arguments: Arguments) -> Result<()> {
    let Arguments { common, out, .. } = &arguments;
    let text = common.open_parallel(&arguments.text.files(), None)?;
    let mut reading = Reading::new(["und"; 2], mynah_align::check_parallel, &progress);
    reading.unchecked = arguments.text.unchecked;
    let text = reading.read_linked(text, common.open(&arguments.links)?)?;
    let links = text.links().expect("they came with it");
    let trainer = PhraseTrainer::new(text.source(), text.target(), links, arguments.options())?
        .on_progress(&progress);
    let write = if arguments.moses { write_text } else { write_models };
    let pairs = write(&trainer, out)?;
    tell(format_args!("wrote {pairs} phrase pairs to {}", out.display()));
    Ok(())
}

fn write_models(trainer: &PhraseTrainer<'_>, out: &Path) -> Result<usize> {
    let folder = FolderWriter::<Tables>::create(out)?;
    let ([phrases, reordering], pairs) = folder.add_with(["phrases", "reordering"], |paths| {
        let mut reordering = ReorderingTrainer::to_file(&paths[1])?;
        let phrases = trainer.train_to(&paths[0], &mut reordering)?;
        anyhow::Ok(reordering.finish(phrases.identity())?.pair_count())
    })?;
    folder.commit(&Tables { phrases, reordering })?;
    Ok(pairs)
}

fn write_text(trainer: &PhraseTrainer<'_>, out: &Path) -> Result<usize> {
    if out.is_file() {
        return Err(Error::Occupied { path: out.into(), expected: "a folder".into() }.into());
    }
    let _folder = OutputFolder::create(out)?;
    let create =
        |name| TextWriter::create(out.join(name), "a Moses table", |l| l.contains(" ||| "));
    let (mut phrases, mut reordering) = (create("phrase-table")?, create("reordering-table")?);
    let pairs =
        trainer.write_moses(&mut phrases, &mut reordering, &mut ReorderingTrainer::new())?;
    TextWriter::commit_together([phrases, reordering])?;
    Ok(pairs)
}

impl Arguments {
    fn options(&self) -> PhraseOptions {
        let in_domain = |lines| InDomain { weight: self.in_domain_weight, ..InDomain::new(lines) };
        PhraseOptions {
            max_len: self.max_phrase_length,
            smoothing: if self.kneser_ney { Smoothing::KneserNey } else { Smoothing::None },
            in_domain: self.in_domain_lines.clone().map(in_domain),
            keep_numbers: self.keep_numbers,
            max_translations: self.max_translations,
            memory: self.memory.bytes(),
            ..PhraseOptions::textbook()
        }
    }
}

fn line_range(text: &str) -> Result<Range<usize>, &'static str> {
    match text.split_once('-').map(|(first, last)| (first.parse(), last.parse())) {
        Some((Ok(first @ 1..), Ok(last))) if first <= last => Ok(first - 1..last),
        _ => Err("write the first and the last line, counted from 1, such as 1-3000"),
    }
}
