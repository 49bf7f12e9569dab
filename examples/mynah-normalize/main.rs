//! Normalises tweets and messages, or trains a model to.

#[path = "../shared/mod.rs"]
mod shared;
mod system;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Result, ensure};
use clap::Parser;
use mynah_io::{FolderWriter, Unit};
use mynah_normalize::{Normalizer, NormalizerFolder, Scratch, Stage, TrainingText};
use shared::{Common, Memory, tell};

/// Turns tweets and messages on standard input into standard text, line by line.
#[derive(Parser)]
#[command(name = "mynah-normalize", version, args_conflicts_with_subcommands = true)]
// A line takes some 50 times its size in memory, so a file without line ends is refused early.
#[command(mut_arg("max_line_bytes", |limit| limit.default_value("4M")))]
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
    /// Check every byte of the model against its checksums first
    #[arg(long, requires = "model")]
    verify: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Train a model on your own files, each kind of which is optional
    Train(Training),
}

#[derive(clap::Args)]
struct Training {
    /// The folder to write the model to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the text
    #[arg(long, value_name = "CODE", default_value = "en")]
    lang: String,
    /// Noisy messages and their standard forms, line by line
    #[arg(long, num_args = 2, value_names = ["RAW", "STD"])]
    pairs: Vec<PathBuf>,
    /// Lines of token<TAB>normal form, with a blank line between tweets
    #[arg(long, value_name = "TSV")]
    lexnorm: Vec<PathBuf>,
    /// Standard text, one sentence a line
    #[arg(long, value_name = "FILE")]
    standard: Vec<PathBuf>,
    /// Noisy text, one message a line
    #[arg(long, value_name = "FILE")]
    noisy: Vec<PathBuf>,
    /// Lines of token<TAB>part of speech, with a blank line between tweets
    #[arg(long, value_name = "TSV")]
    pos: Vec<PathBuf>,
    #[command(flatten)]
    memory: Memory,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| match &arguments.command {
        Some(Command::Train(training)) => train(training, arguments.common),
        None if arguments.tokens || arguments.tags => label_tokens(&arguments),
        None => normalize_lines(&arguments),
    })
}

fn train(training: &Training, common: Common) -> Result<()> {
    let (folder, mut text) =
        (FolderWriter::create(&training.out)?, TrainingText::new(&training.lang));
    for [raw, standard] in training.pairs.as_chunks().0 {
        text.read_pairs(common.open(raw)?, common.open(standard)?)?;
    }
    training.lexnorm.iter().try_for_each(|path| text.read_annotated(common.open(path)?))?;
    training.pos.iter().try_for_each(|path| text.read_tagged(common.open(path)?))?;
    training.standard.iter().try_for_each(|path| text.read_standard(common.open(path)?))?;
    training.noisy.iter().try_for_each(|path| text.read_noisy(common.open(path)?))?;
    system::train(text, training.memory.bytes(), folder)
}

fn open(arguments: &Arguments) -> Result<Normalizer> {
    let lang = arguments.lang.as_deref();
    let mut normalizer = match &arguments.model {
        Some(path) => {
            let folder = NormalizerFolder::open(path)?;
            arguments.verify.then(|| folder.verify()).transpose()?;
            system::open(&folder)?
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
        match arguments.json {
            true => {
                *out += &serde_json::to_string(&normalized)
                    .map_err(|error| line.error(error.to_string()))?
            }
            false => *out += &normalized.text,
        }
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
        // A second column, such as the right answer, is passed over.
        let token_of = |line| str::split(line, '\t').next().unwrap_or(line).trim_matches(' ');
        let lines = || tweet.text.lines();
        let tokens = lines().filter(|line| !line.trim().is_empty()).map(token_of);
        let mut labels = match arguments.tags {
            true => {
                normalizer.tag(tokens, scratch).into_iter().flatten().map(str::to_owned).collect()
            }
            false => normalizer.normalize_tokens(tokens, scratch),
        }
        .into_iter();
        for token in lines().map(token_of) {
            if let Some(label) = labels.next() {
                out.extend([token, "\t", &label]);
            }
            out.push('\n');
        }
        Ok(())
    })
}
