//! Scores translations with BLEU, chrF, TER or NIST, and tests the differences between systems.

mod shared;

use std::io::{self, BufWriter, Write};
use std::{env, ffi::OsStr, ffi::OsString, iter, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Parser, ValueEnum};
use mynah_bleu::{Bleu, Chrf, Measure, Nist, Pitfall, Score, Scorer, Smoothing, Ter, Tokenizer};
use mynah_bleu::{Bootstrap, Randomization, column_count, columns, first_partly_blank};
use shared::tell;
use unicode_normalization::{UnicodeNormalization, is_nfc};

fn main() -> ExitCode {
    shared::main_with(in_our_spelling(env::args_os()), Arguments::run)
}

/// sacreBLEU's options of one dash and several letters, and its `-e`.
const SPELLINGS: &str = "-lc=--bleu-lowercase -tok=--tokenize -sl=--sentence-level -e=--encoding \
    -sv=--smooth-value -cc=--chrf-char-order -cw=--chrf-word-order -nr=--num-refs -ci=--confidence \
    -cin=--confidence-n -par=--paired-ar -parn=--paired-ar-n -pbs=--paired-bs -pbsn=--paired-bs-n \
    -sh=--short -nc=--no-color --metrics=-m";

/// Respells those options, and turns `-m chrf bleu` into `-m bleu,chrf`, in sacreBLEU's order.
fn in_our_spelling(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_metric =
        |word: &OsString| word.to_str().is_some_and(|word| Name::from_str(word, false).is_ok());
    let (mut words, mut respelt) = (words.peekable(), Vec::new());
    while let Some(word) = words.next() {
        let mut spellings = SPELLINGS.split(' ').filter_map(|pair| pair.split_once('='));
        let word = spellings.find(|pair| word == pair.0).map_or(word, |pair| pair.1.into());
        let takes_metrics = word == "-m" || word == "--metric";
        let mut metrics = Vec::from_iter(iter::from_fn(|| {
            words.next_if(|next| takes_metrics && is_metric(next))
        }));
        metrics.sort();
        respelt.push(word);
        respelt.extend((!metrics.is_empty()).then(|| metrics.join(OsStr::new(","))));
    }
    respelt
}

/// Scores translations against references, with the numbers of sacreBLEU and mteval-v13a
#[derive(Parser)]
#[command(name = "mynah-bleu", version)]
struct Arguments {
    /// One file for each reference translation
    #[arg(required_unless_present = "test_set", value_name = "REF")]
    references: Vec<PathBuf>,
    /// One file for each system; the first is the baseline [default: standard input, with tabs
    /// between systems]
    #[arg(short, long, num_args = 1.., value_name = "HYP")]
    input: Vec<PathBuf>,
    /// The one reference file has this many on each line, with tabs between them
    #[arg(long, value_name = "N", default_value_t = 1)]
    num_refs: usize,
    /// A blank reference is no reference, so sentences may have different numbers of them
    #[arg(long)]
    variable_refs: bool,
    /// What to compute; separate several with commas or spaces
    #[arg(short, long, alias = "metrics", value_delimiter = ',', default_value = "bleu")]
    metric: Vec<Name>,
    /// The tokeniser of BLEU and NIST: 13a, intl, zh, char or none [default: 13a]
    #[arg(long, value_name = "NAME")]
    tokenize: Option<Tokenizer>,
    /// Such as en-zh; the second language chooses the tokeniser
    #[arg(short, long, value_name = "PAIR")]
    language_pair: Option<String>,
    /// Ignore case in every metric
    #[arg(long)]
    lowercase: bool,
    /// Ignore case in BLEU and NIST; also -lc
    #[arg(long)]
    bleu_lowercase: bool,
    /// Ignore case in chrF
    #[arg(long)]
    chrf_lowercase: bool,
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
    /// Let case count in TER
    #[arg(long, conflicts_with = "lowercase")]
    ter_case_sensitive: bool,
    /// Split off punctuation in TER
    #[arg(long)]
    ter_normalized: bool,
    /// Remove punctuation in TER
    #[arg(long)]
    ter_no_punct: bool,
    /// Let those two cover Chinese characters and East Asian punctuation
    #[arg(long)]
    ter_asian_support: bool,
    /// Score each sentence alone
    #[arg(long, conflicts_with_all = ["paired_bs", "paired_ar"])]
    sentence_level: bool,
    /// Add 95% confidence intervals, and p-values against the first system
    #[arg(long, visible_alias = "confidence")]
    paired_bs: bool,
    /// The number of bootstrap samples
    #[arg(long, aliases = ["paired-bs-n", "confidence-n"], value_name = "N", default_value_t = Bootstrap::default().samples)]
    samples: usize,
    /// Add p-values against the first system by approximate randomisation
    #[arg(long, conflicts_with = "paired_bs")]
    paired_ar: bool,
    /// The number of its trials
    #[arg(long, value_name = "N", default_value_t = Randomization::default().trials)]
    paired_ar_n: usize,
    /// The seed of either test
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().seed)]
    seed: u64,
    /// Write just the numbers
    #[arg(short = 'b', long, conflicts_with = "json")]
    score_only: bool,
    /// Write each score as a line of JSON, unrounded
    #[arg(long)]
    json: bool,
    /// `json` writes sacreBLEU's objects
    #[arg(short, long, value_name = "NAME", value_parser = ["text", "json"], conflicts_with = "json")]
    format: Option<String>,
    /// Do not point out text that makes a score mislead
    #[arg(long)]
    force: bool,
    /// Decimals to write [default: 2, and 4 for NIST]
    #[arg(short, long, value_name = "N")]
    width: Option<u8>,
    // sacreBLEU's options that change no number here, and the one that is refused.
    #[arg(long, hide = true, short = 'q', aliases = ["no-color", "quiet"], action = clap::ArgAction::Count)]
    short: u8,
    #[arg(short = 'j', long, hide = true)]
    paired_jobs: Option<usize>,
    #[arg(short, long, hide = true)]
    test_set: Option<String>,
    #[command(flatten)]
    common: shared::Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    Bleu,
    Chrf,
    Ter,
    Nist,
}

/// A line of `--json`.
#[derive(serde::Serialize)]
struct Row<'a> {
    system: &'a str,
    #[serde(flatten)]
    score: Score,
}

/// References or systems: what messages and results call them, and their lines.
type Texts = (Vec<String>, Vec<Vec<String>>);

/// The `count` texts in the one file of `texts`, if that is more than one.
fn split(texts: Texts, count: usize, file: &str, name: &str) -> Result<Texts> {
    if count < 2 {
        return Ok(texts);
    }
    let lines = columns(&texts.1[0], count).map_err(|error| anyhow!("{file}, {error}"))?;
    Ok(((1..=count).map(|column| format!("{name} {column}")).collect(), lines))
}

impl Arguments {
    fn run(self) -> Result<()> {
        ensure!(
            self.test_set.is_none(),
            "test sets are not downloaded; name the file of the references"
        );
        let measures: Vec<_> =
            self.metric.iter().map(|&name| self.measure(name)).collect::<Result<_>>()?;
        let texts = self.read()?;
        if !self.force {
            self.point_out_pitfalls(&measures, &texts);
        }
        let ([(_, references), (names, systems)], seed) = (&texts, self.seed);
        let mut rows = Vec::new();
        for measure in measures {
            let new = if self.variable_refs { Scorer::skipping_blanks } else { Scorer::new };
            let (scorer, trials, samples) =
                (new(measure, references)?, self.paired_ar_n, self.samples);
            let compared = if self.paired_ar {
                ensure!(
                    systems.len() > 1,
                    "--paired-ar compares systems; name two or more after -i"
                );
                scorer.randomization_test(
                    systems,
                    Randomization { trials, seed, ..Default::default() },
                )?
            } else if self.paired_bs {
                scorer.compare(systems, Bootstrap { samples, seed, ..Default::default() })?
            } else {
                Vec::new()
            };
            for (index, (system, lines)) in names.iter().zip(systems).enumerate() {
                let scores = match compared.get(index) {
                    Some(score) => vec![score.clone()],
                    None if self.sentence_level => scorer.sentence_scores(lines)?,
                    None => vec![scorer.corpus_score(lines)?],
                };
                rows.extend(scores.into_iter().map(|score| Row { system, score }));
            }
        }
        let mut out = BufWriter::new(io::stdout().lock());
        self.write(&mut out, &rows, systems.len() > 1)?;
        Ok(out.flush()?)
    }

    /// The references and the systems.
    fn read(&self) -> Result<[Texts; 2]> {
        let standard_input = self.input.is_empty().then(|| PathBuf::from("-"));
        let paths = || self.references.iter().chain(&self.input).chain(&standard_input);
        let mut lines = mynah_io::read_parallel_lines(paths().map(|path| self.common.open(path)))?;
        let mut names = Vec::from_iter(paths().map(|path| path.display().to_string()));
        if self.nfc {
            lines.iter_mut().flatten().for_each(|line| *line = line.nfc().collect());
        }
        let (count, file) = (self.references.len(), names[0].clone());
        ensure!(self.num_refs < 2 || count == 1, "--num-refs takes one reference file");
        let systems = (names.split_off(count), lines.split_off(count));
        let count = standard_input.map_or(1, |_| column_count(&systems.1[0]));
        let references = split((names, lines), self.num_refs, &file, "Reference")?;
        Ok([references, split(systems, count, "standard input", "System")?])
    }

    fn point_out_pitfalls(&self, measures: &[Measure], texts: &[Texts; 2]) {
        for (name, lines) in texts.iter().flat_map(|(names, lines)| names.iter().zip(lines)) {
            let name = if name == "-" { "standard input" } else { name };
            if let Some(at) = lines.iter().position(|line| !line.is_ascii() && !is_nfc(line)) {
                let advice = "decomposed accents match composed ones only with --nfc";
                tell(format_args!("{name}, line {}: {advice}", at + 1));
            }
            if let Some(pitfall) = measures.iter().find_map(|measure| measure.pitfall(lines)) {
                let advice = match pitfall {
                    Pitfall::Unspaced => {
                        "use chrF, `--tokenize zh` for Chinese, `--tokenize char`, or `--ter-normalized --ter-asian-support`"
                    }
                    _ => "detokenise it, or say that it is meant with `--tokenize none` or --force",
                };
                tell(format_args!("{name} {pitfall}; {advice}"));
            }
        }
        if let Some(at) = first_partly_blank(&texts[0].1).filter(|_| !self.variable_refs) {
            let advice = "a blank reference counts as one of no words, unless with --variable-refs";
            tell(format_args!("line {}: {advice}", at + 1));
        }
    }

    fn tokenizer(&self) -> Result<Tokenizer> {
        let Some(pair) = self.language_pair.as_ref().filter(|_| self.tokenize.is_none()) else {
            return Ok(self.tokenize.unwrap_or_default());
        };
        let (_, target) = pair.split_once('-').context("write the language pair as in en-zh")?;
        Tokenizer::for_language(target).with_context(|| {
            format!("sacreBLEU splits `{target}` with MeCab, which mynah lacks; use `--tokenize char`, or split the text first and use `--tokenize none`")
        })
    }

    fn measure(&self, name: Name) -> Result<Measure> {
        let (lowercase, method) = (self.lowercase || self.bleu_lowercase, self.smooth_method);
        let smoothing = self.smooth_value.map_or(method, |value| method.with_value(value));
        Ok(match name {
            Name::Bleu => {
                Bleu { tokenizer: self.tokenizer()?, lowercase, smoothing, ..Bleu::default() }
                    .into()
            }
            Name::Nist => {
                Nist { tokenizer: self.tokenizer()?, lowercase, ..Nist::default() }.into()
            }
            Name::Ter => Measure::Ter(Ter {
                case_sensitive: self.ter_case_sensitive,
                normalized: self.ter_normalized,
                no_punctuation: self.ter_no_punct,
                asian_support: self.ter_asian_support,
                ..Default::default()
            }),
            Name::Chrf => Measure::Chrf(Chrf {
                char_order: self.chrf_char_order,
                word_order: self.chrf_word_order,
                beta: self.chrf_beta,
                lowercase: self.lowercase || self.chrf_lowercase,
                whitespace: self.chrf_whitespace,
                eps_smoothing: self.chrf_eps_smoothing,
                ..Default::default()
            }),
        })
    }

    fn write(&self, out: &mut impl Write, rows: &[Row<'_>], is_named: bool) -> io::Result<()> {
        let decimals = |score: &Score| self.width.map_or(score.decimals(), usize::from);
        if self.format.as_deref() == Some("json") && !self.score_only && !self.sentence_level {
            let object = |Row { system, score }: &Row<'_>| {
                score.to_sacrebleu(decimals(score), is_named.then_some(system))
            };
            let mut objects = Vec::from_iter(rows.iter().map(object));
            let all = if objects.len() == 1 { objects.remove(0) } else { objects.into() };
            return writeln!(out, "{all:#}");
        }
        rows.iter().try_for_each(|row @ Row { system, score }| {
            let decimals = decimals(score);
            if self.json {
                writeln!(out, "{}", serde_json::to_string(row)?)
            } else if self.score_only {
                writeln!(out, "{:.decimals$}", score.value)
            } else if is_named {
                writeln!(out, "{system}\t{score:.decimals$}")
            } else {
                writeln!(out, "{score:.decimals$}")
            }
        })
    }
}
