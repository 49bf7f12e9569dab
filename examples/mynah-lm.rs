//! Builds, queries, converts and mixes n-gram language models.

mod shared;

use std::{
    fmt::Write as _,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Mutex,
};

use anyhow::{Result, ensure};
use clap::{Args, Parser};
use mynah_io::{ModelFile, Unit};
use mynah_lm::{Layout, Model, Options, Predictor, Score, Trainer, WordId, unwrap_sentence};
use shared::{Common, Memory, Verification, progress, tell};

fn main() -> ExitCode {
    shared::main(run)
}

/// N-gram language models of tokenised text. A model whose name ends in .arpa or .arpa.gz is
/// written as ARPA text, as is - to standard output. Either kind is read, and so are KenLM's binaries.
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
    Query(Query),
    /// For each line of standard input, write the likeliest next words with their log10 probabilities
    #[command(override_usage = "mynah-lm predict [OPTIONS] <MODEL> < TEXT")]
    Predict {
        model: PathBuf,
        /// How many words
        #[arg(long, value_name = "N", default_value_t = 5)]
        count: usize,
    },
    /// Write random sentences, each as often as the model expects it
    Sample {
        model: PathBuf,
        /// How many sentences
        #[arg(long, value_name = "N", default_value_t = 10)]
        count: usize,
        /// The same seed gives the same sentences
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// List the model's words, in the order of their bytes
    Words {
        model: PathBuf,
        /// Only those that start with this
        #[arg(long, value_name = "TEXT", default_value = "")]
        prefix: String,
    },
    /// Turn ARPA text or a KenLM binary into a binary model, or that into ARPA text
    Convert {
        input: PathBuf,
        output: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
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
    #[arg(short, long, value_name = "N", default_value_t = Options::default().order)]
    order: usize,
    /// The model to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out n-grams that occur at most this often, for each order, such as 0,0,1 or 0 0 1
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    prune: Vec<u64>,
    /// The model's words: others are left out, and those that the text lacks get a probability
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Cluster the words into this many classes, and model those; the text must fit in memory
    #[arg(long, value_name = "N", conflicts_with = "vocabulary")]
    classes: Option<usize>,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
struct Storage {
    /// Use the compact layout, with 8 bits for each probability and back-off
    #[arg(long)]
    compact: bool,
    /// Use it with this many bits for each probability, from 1 to 16
    #[arg(short = 'q', long, value_name = "N")]
    probability_bits: Option<u8>,
    /// And this many for each back-off [default: as for probabilities]
    #[arg(short, long, value_name = "N", requires = "probability_bits")]
    backoff_bits: Option<u8>,
    #[command(flatten)]
    memory: Memory,
}

impl Storage {
    fn layout(&self) -> Option<Layout> {
        let with = |bits| Layout::Compact {
            probability_bits: bits,
            backoff_bits: self.backoff_bits.unwrap_or(bits),
        };
        self.probability_bits.map(with).or(self.compact.then_some(Layout::COMPACT))
    }

    fn save(&self, model: &Model, path: &Path) -> Result<()> {
        let model = model.to_layout(
            self.layout().unwrap_or(model.layout()),
            self.memory.bytes(),
            &progress,
        )?;
        match path == "-" {
            true => Ok(model.write_arpa(io::stdout(), &progress)?),
            false => Ok(model.save_with(path, &progress)?),
        }
    }
}

#[derive(Args)]
struct Query {
    model: PathBuf,
    /// Add two columns: the line's number of tokens, with its end, and its perplexity
    #[arg(long)]
    perplexity: bool,
    /// Add a column for each token: the word, the length of its n-gram, and its log10 probability
    #[arg(long)]
    words: bool,
    #[command(flatten)]
    verification: Verification,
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
    #[command(flatten)]
    storage: Storage,
}

fn run(Cli { command, common }: Cli) -> Result<()> {
    let open_spelled = |path: &Path| {
        let model = open(path, common)?;
        ensure!(model.words().next().is_some(), "{} does not have its words", path.display());
        Ok(model)
    };
    let mut stdout = BufWriter::new(io::stdout());
    match command {
        Command::Build(arguments) => build(arguments, common)?,
        Command::Query(arguments) => query(arguments, common)?,
        Command::Predict { model, count } => predict(&open_spelled(&model)?, count, common)?,
        Command::Sample { model, count, seed } => {
            Predictor::new(&open_spelled(&model)?).write_samples(count, seed, &mut stdout)?
        }
        Command::Words { model, prefix } => open_spelled(&model)?
            .words_with_prefix(&prefix)
            .try_for_each(|(_, word)| writeln!(stdout, "{word}"))?,
        Command::Convert { input, output, storage } => {
            check_destination(&output)?;
            storage.save(&open(&input, common)?, &output)?
        }
        Command::Mix(arguments) => mix(arguments, common)?,
        Command::Verify { model } => drop(ModelFile::open(model)?.load::<Model>()?),
    }
    Ok(stdout.flush()?)
}

fn open(path: &Path, common: Common) -> Result<Model> {
    Ok(match path == "-" {
        true => Model::read_arpa(common.open(path)?, &progress)?,
        false => Model::open_with(path, common.text_options(), &progress)?,
    })
}

fn check_destination(path: &Path) -> Result<()> {
    if path == "-" { Ok(()) } else { Ok(Model::check_destination(path)?) }
}

fn build(arguments: Build, common: Common) -> Result<()> {
    let Build { mut text, order, out, mut prune, vocabulary, classes, storage } = arguments;
    // In lmplz's `--prune 0 0 1`, all but the first threshold look like files.
    if prune.len() == 1 {
        let threshold = |path: &Path| path.to_str()?.parse::<u64>().ok();
        for path in text.extract_if(.., |path| threshold(path).is_some()) {
            let name = path.display();
            ensure!(!path.exists(), "write ./{name} for the file, or join thresholds by commas");
            prune.extend(threshold(&path));
        }
    }
    if text.is_empty() {
        text.push("-".into());
    }
    check_destination(&out)?;
    let vocabulary = vocabulary.map(|path| Trainer::read_vocabulary(common.open(path)?));
    let options = Options {
        order,
        prune,
        vocabulary: vocabulary.transpose()?,
        layout: storage.layout().unwrap_or_default(),
        memory: storage.memory.bytes(),
        ..Options::default()
    };
    let trainer =
        Trainer::of_texts(text.iter().map(|path| common.open(path)), classes, &options, &progress)?;
    let counts = match out == Path::new("-") {
        true => trainer.write_arpa("standard output", io::stdout(), &progress),
        false => trainer.save(&out, &progress),
    };
    // Unwrapped, so that a closed pipe is seen for what it is.
    if let Err(mynah_lm::TrainError::Io(error)) = counts {
        return Err(error.into());
    }
    tell(format_args!("wrote {}, with {:?} n-grams by order", out.display(), counts?));
    Ok(())
}

fn mix(
    Mix { models: paths, held_out, mut weights, out, storage }: Mix,
    common: Common,
) -> Result<()> {
    check_destination(&out)?;
    let models = paths.iter().map(|path| open(path, common)).collect::<Result<Vec<_>>>()?;
    let models: Vec<_> = models.iter().collect();
    if let Some(path) = held_out {
        weights = Model::fit_mix(&models, &Trainer::read_corpus(common.open(path)?, &progress)?)?;
    }
    storage.save(&Model::mix(&models, &weights, &progress)?, &out)?;
    let total: f64 = weights.iter().sum();
    for (weight, path) in weights.iter().zip(&paths) {
        let line = format!("{:.6}\t{}", weight / total, path.display());
        if out == Path::new("-") { tell(line) } else { writeln!(io::stdout(), "{line}")? }
    }
    Ok(())
}

fn query(Query { model, perplexity, words, verification }: Query, common: Common) -> Result<()> {
    let model: Model = if ModelFile::is_at(&model) {
        verification.of(ModelFile::open_unverified(&model)?, ModelFile::verify)?.load()?
    } else {
        open(&model, common)?
    };
    let totals = Mutex::new((Score::default(), 0));
    let streamed = common.stream(Unit::Line, "\n", |line, (): &mut (), out| {
        let inner = unwrap_sentence(line.text);
        let text = inner.unwrap_or(line.text);
        let score = model.score_line(text);
        let _ = write!(out, "{}\t{}", score.log10 as f32, score.unknown);
        if perplexity {
            let _ = write!(out, "\t{}\t{}", score.tokens, score.perplexity() as f32);
        }
        if words {
            for (word, score) in model.score_tokens(text) {
                let _ = write!(out, "\t{word} {} {}", score.ngram_len, score.log10);
            }
        }
        out.push('\n');
        let (total, wrapped) = &mut *totals.lock().expect("no thread panics");
        *total += score;
        *wrapped += u64::from(inner.is_some());
        Ok(())
    });
    let (total, wrapped) = totals.into_inner()?;
    let is_cut_short = streamed.as_ref().is_err_and(|error| error.is::<mynah_io::Error>());
    if total.tokens > 0 && !is_cut_short {
        tell(format_args!(
            "perplexity {:.3} over {} tokens; {:.3} without the {} unknown words",
            total.perplexity(),
            total.tokens,
            total.perplexity_without_unknown(),
            total.unknown
        ));
        if wrapped > 0 {
            tell(format_args!(
                "<s> and </s> around {wrapped} lines were taken as their boundaries"
            ));
        }
    }
    streamed
}

fn predict(model: &Model, count: usize, common: Common) -> Result<()> {
    let predictor = Predictor::new(model);
    common.stream(Unit::Line, "\n", |line, (): &mut (), out| {
        let words =
            predictor.next_words(&model.state_after(line.text)).filter_map(|(id, log10)| {
                Some(format!(
                    "{} {log10}",
                    model.word(id).or((id == WordId::END).then_some("</s>"))?
                ))
            });
        out.extend([&words.take(count).collect::<Vec<_>>().join("\t"), "\n"]);
        Ok(())
    })
}
