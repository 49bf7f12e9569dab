//! Normalises tweets and messages, or trains a model to.

#[path = "../shared/mod.rs"]
mod shared;
mod train;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Result, ensure};
use clap::Parser;
use mynah_io::{Folder, Unit};
use mynah_normalize::{Normalizer, Scratch, Stage};
use shared::{Common, tell};

/// A line takes up to 300 times its size in memory, so a file without line ends is refused early.
const MAX_LINE_BYTES: usize = 4 << 20;

fn main() -> ExitCode {
    shared::main(run)
}

/// Turns tweets and messages on standard input into standard text, line by line.
#[derive(Parser)]
#[command(name = "mynah-normalize", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The folder of a trained model [default: the built-in English one]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// The language of the input [default: the model's, or en]
    #[arg(long, value_name = "CODE")]
    lang: Option<String>,
    /// Read one token a line, with a blank line between tweets; write token<TAB>normal form
    #[arg(long)]
    tokens: bool,
    /// As --tokens, but write token<TAB>part of speech
    #[arg(long, conflicts_with = "tokens")]
    tags: bool,
    /// Write one JSON object for each line, with the span and the reason of every change
    #[arg(long, conflicts_with_all = ["tokens", "tags"])]
    json: bool,
    /// Keep retweet marks, mentions, hashtags and emoticons
    #[arg(long)]
    keep_markup: bool,
    /// Switch stages off: language-filter, emoticons, mentions, hashtags, spelling, candidates,
    /// punctuation, translation, casing
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    without: Vec<Stage>,
    /// Your own short forms, one a line: form<TAB>what it stands for
    #[arg(long, value_name = "FILE")]
    short_forms: Vec<PathBuf>,
    #[command(flatten)]
    verification: shared::Verification,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Train a model on your own files, each kind of which is optional
    Train(train::Training),
}

fn run(mut arguments: Arguments) -> Result<()> {
    arguments.common = arguments.common.or_line_limit(MAX_LINE_BYTES);
    match &arguments.command {
        Some(Command::Train(training)) => train::run(training, arguments.common),
        None if arguments.tokens || arguments.tags => label_tokens(&arguments),
        None => normalize_lines(&arguments),
    }
}

fn open(arguments: &Arguments) -> Result<Normalizer> {
    let lang = arguments.lang.as_deref();
    let mut normalizer = match &arguments.model {
        Some(path) => {
            let folder =
                arguments.verification.of(Folder::open_unverified(path)?, Folder::verify)?;
            Normalizer::open_with::<mynah_lm::Model, _>(&folder, train::open_translator)?
        }
        None => Normalizer::built_in(lang.unwrap_or("en")),
    };
    let advice = "make one with `mynah-normalize train --lang`, and name it with --model";
    ensure!(
        lang.is_none_or(|lang| normalizer.is_for(lang)),
        "the model is not of the language that --lang names; {advice}"
    );
    if arguments.model.is_none() && !normalizer.is_for("en") {
        tell(format_args!("without a model of this language, no word is respelt; {advice}"));
    }
    for path in &arguments.short_forms {
        normalizer = normalizer.read_short_forms(arguments.common.open(path)?)?;
    }
    let markup = Stage::MARKUP.into_iter().filter(|_| arguments.keep_markup);
    Ok(normalizer.without(markup.chain(arguments.without.iter().copied())))
}

fn normalize_lines(arguments: &Arguments) -> Result<()> {
    let normalizer = open(arguments)?;
    let (foreign, first_foreign) = (AtomicU64::new(0), AtomicU64::new(u64::MAX));
    let filler = if arguments.json { "null\n" } else { "\n" };
    let result = arguments.common.stream(Unit::Line, filler, |line, scratch: &mut Scratch, out| {
        let normalized = normalizer.normalize(line.text, scratch);
        if normalized.foreign {
            foreign.fetch_add(1, Ordering::Relaxed);
            first_foreign.fetch_min(line.number, Ordering::Relaxed);
        }
        *out += &match arguments.json {
            true => serde_json::to_string(&normalized).expect("plain data"),
            false => normalized.text,
        };
        out.push('\n');
        Ok(())
    });
    if let (count @ 1.., first) = (foreign.into_inner(), first_foreign.into_inner()) {
        tell(format_args!(
            "left {count} of the lines unchanged as being in another language, first line {first}"
        ));
    }
    result
}

fn label_tokens(arguments: &Arguments) -> Result<()> {
    let normalizer = open(arguments)?;
    let can_label = !arguments.tags || normalizer.tag([], &mut Scratch::default()).is_some();
    ensure!(can_label, "the model has no tagger; train it with --pos");
    arguments.common.stream(Unit::Paragraph, "\n", |tweet, scratch: &mut Scratch, out| {
        *out += &match arguments.tags {
            true => normalizer.tag_column(tweet.text, scratch).unwrap_or_default(),
            false => normalizer.normalize_column(tweet.text, scratch),
        };
        Ok(())
    })
}
