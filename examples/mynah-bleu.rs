//! Scores translations with BLEU, chrF or NIST, and tests the differences between systems.

mod shared;

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use mynah_bleu::{Bleu, Bootstrap, Chrf, Measure, Nist, Score, Scorer, Smoothing, Tokenizer};
use mynah_io::read_parallel_lines;
use shared::tell;
use unicode_normalization::{UnicodeNormalization, is_nfc};

fn main() -> ExitCode {
    shared::main(run)
}

/// Scores translations against references, with the numbers of sacreBLEU and mteval-v13a
#[derive(Parser)]
#[command(name = "mynah-bleu", version)]
struct Arguments {
    /// One file for each reference translation
    #[arg(required = true, value_name = "REF")]
    references: Vec<PathBuf>,
    /// One file for each system; the first is the baseline [default: standard input]
    #[arg(short, long, num_args = 1.., value_name = "HYP", default_value = "-", hide_default_value = true)]
    input: Vec<PathBuf>,
    /// What to compute; separate several with commas
    #[arg(short, long, alias = "metrics", value_delimiter = ',', default_value = "bleu")]
    metric: Vec<Name>,
    /// The tokeniser of BLEU and NIST: 13a, intl, char or none
    #[arg(long, value_name = "NAME", default_value_t)]
    tokenize: Tokenizer,
    /// Ignore case
    #[arg(long)]
    lowercase: bool,
    /// Compose accents first, which sacreBLEU does not do
    #[arg(long)]
    nfc: bool,
    /// BLEU's smoothing: exp, floor, add-k or none
    #[arg(short, long, value_name = "NAME", default_value_t)]
    smooth_method: Smoothing,
    /// The value for floor [default: 0.1] or add-k [default: 1]
    #[arg(long, value_name = "X")]
    smooth_value: Option<f64>,
    /// chrF's longest character n-gram
    #[arg(long, value_name = "N", default_value_t = Chrf::default().char_order)]
    chrf_char_order: usize,
    /// chrF's longest word n-gram; 2 gives chrF++
    #[arg(long, value_name = "N", default_value_t = Chrf::default().word_order)]
    chrf_word_order: usize,
    /// How many times more recall counts in chrF than precision
    #[arg(long, value_name = "N", default_value_t = Chrf::default().beta)]
    chrf_beta: u32,
    /// Keep white space in chrF's n-grams
    #[arg(long)]
    chrf_whitespace: bool,
    /// Average chrF's orders as chrF++.py, Moses and NLTK do
    #[arg(long)]
    chrf_eps_smoothing: bool,
    /// Score each sentence alone
    #[arg(long, conflicts_with = "paired_bs")]
    sentence_level: bool,
    /// Add 95% confidence intervals, and p-values against the first system
    #[arg(long, visible_alias = "confidence")]
    paired_bs: bool,
    /// The number of bootstrap samples
    #[arg(long, aliases = ["paired-bs-n", "confidence-n"], value_name = "N", default_value_t = Bootstrap::default().samples)]
    samples: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().seed)]
    seed: u64,
    /// Write just the numbers
    #[arg(short = 'b', long, conflicts_with = "json")]
    score_only: bool,
    /// Write each score as a line of JSON, unrounded
    #[arg(long)]
    json: bool,
    /// Decimals to write [default: 2, and 4 for NIST]
    #[arg(short, long, value_name = "N")]
    width: Option<u8>,
    #[command(flatten)]
    common: shared::Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    Bleu,
    Chrf,
    Nist,
}

/// A line of `--json`.
#[derive(serde::Serialize)]
struct Row<'a> {
    system: &'a str,
    #[serde(flatten)]
    score: &'a Score,
}

fn run(arguments: Arguments) -> Result<()> {
    let paths = || arguments.references.iter().chain(&arguments.input);
    let mut texts = read_parallel_lines(paths().map(|path| arguments.common.open(path)))?;
    for (lines, path) in texts.iter_mut().zip(paths()) {
        if arguments.nfc {
            lines.iter_mut().for_each(|line| *line = line.nfc().collect());
        } else if let Some(at) = lines.iter().position(|line| !line.is_ascii() && !is_nfc(line)) {
            let name = if path == "-" { "standard input".into() } else { path.to_string_lossy() };
            let advice = "decomposed accents match composed ones only with --nfc";
            tell(format_args!("{name}, line {}: {advice}", at + 1));
        }
    }
    let (references, systems) = texts.split_at(arguments.references.len());
    let bootstrap = Bootstrap { samples: arguments.samples, seed: arguments.seed };
    let mut out = BufWriter::new(io::stdout().lock());
    for &name in &arguments.metric {
        let scorer = Scorer::new(arguments.measure(name), references)?;
        let compared =
            arguments.paired_bs.then(|| scorer.compare(systems, bootstrap)).transpose()?;
        for (index, system) in systems.iter().enumerate() {
            let scores = match &compared {
                Some(compared) => vec![compared[index].clone()],
                None if arguments.sentence_level => scorer.sentence_scores(system)?,
                None => vec![scorer.corpus_score(system)?],
            };
            let system = arguments.input[index].to_string_lossy();
            scores.iter().try_for_each(|score| arguments.write(&mut out, &system, score))?;
        }
    }
    Ok(out.flush()?)
}

impl Arguments {
    fn measure(&self, name: Name) -> Measure {
        let (tokenizer, lowercase, method) = (self.tokenize, self.lowercase, self.smooth_method);
        let smoothing = self.smooth_value.map_or(method, |value| method.with_value(value));
        match name {
            Name::Bleu => Bleu { tokenizer, lowercase, smoothing, ..Bleu::default() }.into(),
            Name::Nist => Nist { tokenizer, lowercase, ..Nist::default() }.into(),
            Name::Chrf => Measure::Chrf(Chrf {
                char_order: self.chrf_char_order,
                word_order: self.chrf_word_order,
                beta: self.chrf_beta,
                lowercase,
                whitespace: self.chrf_whitespace,
                eps_smoothing: self.chrf_eps_smoothing,
            }),
        }
    }

    fn write(&self, out: &mut impl Write, system: &str, score: &Score) -> io::Result<()> {
        let decimals = self.width.map_or(score.decimals(), usize::from);
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&Row { system, score })?)
        } else if self.score_only {
            writeln!(out, "{:.decimals$}", score.value)
        } else if self.input.len() > 1 {
            writeln!(out, "{system}\t{score:.decimals$}")
        } else {
            writeln!(out, "{score:.decimals$}")
        }
    }
}
