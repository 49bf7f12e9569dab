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
use mynah_io::check_same_length;
use serde_json::json;
use shared::tell;
use unicode_normalization::{UnicodeNormalization, is_nfc};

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

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| arguments.run())
}

impl Arguments {
    fn run(&self) -> Result<()> {
        let mut texts = Vec::<Vec<String>>::new();
        for path in self.references.iter().chain(&self.input) {
            let reader = self.common.open(path)?;
            let name = reader.path().to_owned();
            let mut lines = reader.read_lines()?;
            let expected = texts.first().unwrap_or(&lines).len();
            check_same_length((&self.references[0], expected), (&name, lines.len()))?;
            if self.nfc {
                lines.iter_mut().for_each(|line| *line = line.nfc().collect());
            } else if let Some(at) = lines.iter().position(|l| !l.is_ascii() && !is_nfc(l)) {
                let (name, line) = (name.display(), at + 1);
                tell(format_args!(
                    "{name}, line {line}: decomposed accents match composed ones only with --nfc"
                ));
            }
            texts.push(lines);
        }
        let (references, systems) = texts.split_at(self.references.len());
        let mut out = BufWriter::new(io::stdout().lock());
        for &name in &self.metric {
            let scorer = Scorer::new(self.measure(name), references)?;
            let bootstrap = Bootstrap { samples: self.samples, seed: self.seed };
            let compared =
                self.paired_bs.then(|| scorer.compare(systems, bootstrap)).transpose()?;
            for (index, system) in systems.iter().enumerate() {
                let scores = match &compared {
                    Some(compared) => vec![compared[index].clone()],
                    None if self.sentence_level => scorer.sentence_scores(system)?,
                    None => vec![scorer.corpus_score(system)?],
                };
                let system = self.input[index].to_string_lossy();
                scores.iter().try_for_each(|score| self.write(&mut out, &system, score))?;
            }
        }
        Ok(out.flush()?)
    }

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
            writeln!(out, "{}", to_json(system, score))
        } else if self.score_only {
            writeln!(out, "{:.decimals$}", score.value)
        } else if self.input.len() > 1 {
            writeln!(out, "{system}\t{score:.decimals$}")
        } else {
            writeln!(out, "{score:.decimals$}")
        }
    }
}

fn to_json(system: &str, score: &Score) -> serde_json::Value {
    let interval = score.interval.map(|i| json!({ "mean": i.mean, "low": i.low, "high": i.high }));
    let counts = score.counts.as_ref().map(|c| {
        json!({
            "matches": c.matches, "totals": c.totals, "precisions": c.precisions,
            "brevity_penalty": c.brevity_penalty,
            "hypothesis_length": c.hypothesis_length, "reference_length": c.reference_length,
        })
    });
    json!({
        "system": system, "name": score.name, "score": score.value, "signature": score.signature,
        "interval": interval, "p_value": score.p_value, "counts": counts,
    })
}
