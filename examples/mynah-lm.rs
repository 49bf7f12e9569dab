//! Builds, queries, converts and mixes n-gram language models.

mod shared;

use std::{
    fmt::Write as _,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Mutex,
};

use anyhow::{Result, ensure};
use clap::{Args, Parser};
use mynah_io::{ModelFile, Unit};
use mynah_lm::{Classes, Model, Options, Score, Trainer};
use mynah_vocab::CorpusBuilder;
use shared::{Common, Memory, progress, tell};

fn main() -> ExitCode {
    shared::main(run)
}

/// N-gram language models of tokenised text. A model whose name ends in .arpa or .arpa.gz is
/// written as ARPA text; either kind is read.
#[derive(Parser)]
#[command(name = "mynah-lm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Estimate an interpolated modified Kneser-Ney model
    Build(Build),
    /// For each line of standard input, write its log10 probability and its number of unknown words
    #[command(override_usage = "mynah-lm query [OPTIONS] <MODEL> < TEXT")]
    Query { model: PathBuf },
    /// Turn ARPA text into a binary model, or back
    Convert { input: PathBuf, output: PathBuf },
    /// Interpolate models linearly into one, and write the weight of each
    Mix(Mix),
    /// Compare all of a binary model with its checksums
    Verify { model: PathBuf },
}

#[derive(Args)]
struct Build {
    /// Text with one sentence on each line; - is standard input
    #[arg(default_value = "-")]
    text: Vec<PathBuf>,
    /// The longest n-gram, from 1 to 8
    #[arg(short, long, value_name = "N", default_value_t = 5)]
    order: usize,
    /// The model to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out n-grams that occur at most this often, for each order, such as 0,0,1
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    prune: Vec<u64>,
    /// Leave out n-grams with words that this file does not have
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Cluster the words into this many classes, and model those; the text must fit in memory
    #[arg(long, value_name = "N", conflicts_with = "vocabulary")]
    classes: Option<usize>,
    #[command(flatten)]
    memory: Memory,
}

#[derive(Args)]
struct Mix {
    /// The models
    #[arg(required = true, num_args = 2..)]
    models: Vec<PathBuf>,
    /// Fit the weights on this text
    #[arg(long, value_name = "FILE", required_unless_present = "weights")]
    held_out: Option<PathBuf>,
    /// Use these weights instead, such as 0.7,0.3
    #[arg(long, value_delimiter = ',', conflicts_with = "held_out")]
    weights: Vec<f64>,
    /// The model to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

fn run(Cli { command, common }: Cli) -> Result<()> {
    let load = |path| Model::load(path, common.text_options(), &progress);
    match command {
        Command::Build(arguments) => build(arguments, common),
        Command::Query { model } => query(&load(model)?, common),
        Command::Convert { input, output } => {
            Model::check_destination(&output)?;
            Ok(load(input)?.store(output, &progress)?)
        }
        Command::Mix(arguments) => mix(arguments, common),
        Command::Verify { model } => {
            let file = ModelFile::open(model)?;
            file.load::<Model>()?;
            Ok(file.verify()?)
        }
    }
}

fn build(arguments: Build, common: Common) -> Result<()> {
    let Build { text, order, out, prune, vocabulary, classes, memory } = arguments;
    Model::check_destination(&out)?;
    let words = vocabulary.map(|path| common.open(path)?.read_corpus()).transpose()?;
    let has_words = words.iter().all(|words| !words.sentences().items().is_empty());
    ensure!(has_words, "the file of --vocabulary has no words; check the path");
    let vocabulary = words.map(|words| words.vocabulary().clone());
    let options = Options { order, prune, vocabulary, memory: memory.bytes() };
    let mut trainer = Trainer::new(&options)?;
    if let Some(count) = classes {
        let mut corpus = CorpusBuilder::default();
        for path in text {
            let more = Trainer::check_text(common.open(path)?)?.read_corpus()?;
            corpus.extend_from(&more, 0..more.len());
        }
        let corpus = corpus.finish();
        trainer =
            Trainer::of_classes(&corpus, &Classes::cluster(&corpus, count, &progress)?, &options)?;
    } else {
        text.iter().try_for_each(|path| trainer.add_text(common.open(path)?, &progress))?;
    }
    let counts = trainer.save(&out, &progress)?;
    tell(format_args!("wrote {}, with {counts:?} n-grams by order", out.display()));
    Ok(())
}

fn mix(Mix { models: paths, held_out, mut weights, out }: Mix, common: Common) -> Result<()> {
    let load = |path| Model::load(path, common.text_options(), &progress);
    Model::check_destination(&out)?;
    let models = paths.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    let models: Vec<_> = models.iter().collect();
    if let Some(path) = held_out {
        weights = Model::fit_mix(&models, &common.open(path)?.read_corpus()?)?;
    }
    Model::mix(&models, &weights, &progress)?.store(out, &progress)?;
    let total: f64 = weights.iter().sum();
    for (weight, path) in weights.iter().zip(&paths) {
        writeln!(io::stdout(), "{:.6}\t{}", weight / total, path.display())?;
    }
    Ok(())
}

fn query(model: &Model, common: Common) -> Result<()> {
    let total = Mutex::new(Score::default());
    let streamed = common.stream(Unit::Line, "\n", |line, (): &mut (), out| {
        let score = model.score_line(line.text);
        let _ = writeln!(out, "{}\t{}", score.log10 as f32, score.unknown);
        *total.lock().expect("no thread panics") += score;
        Ok(())
    });
    let total = total.into_inner()?;
    let is_cut_short = streamed.as_ref().is_err_and(|error| error.is::<mynah_io::Error>());
    if total.tokens > 0 && !is_cut_short {
        tell(format_args!(
            "perplexity {:.3} over {} tokens; {:.3} without the {} unknown words",
            total.perplexity(),
            total.tokens,
            total.perplexity_without_unknown(),
            total.unknown
        ));
    }
    streamed
}
