//! Word alignment of tokenised parallel text.

mod shared;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use clap::{ArgGroup, Parser};
use mynah_align::{
    Aligner, Decoding, Gold, Linking, Scratch, Symmetrization, TrainOptions, write_links,
};
use mynah_io::{Stored, Unit, read_parallel_corpora};
use mynah_vocab::{Corpus, Link, Rows, split_words};
use shared::{Common, progress, tell};

fn main() -> ExitCode {
    shared::main(Arguments::run)
}

/// Aligns the words of tokenised parallel text, and writes a line of 0-based `source-target` links
/// for each pair
#[derive(Parser)]
#[command(version, group(ArgGroup::new("text").required(true).args(["source", "input", "links"])))]
struct Arguments {
    /// Source sentences, one on each line
    #[arg(long, value_name = "FILE", requires = "target")]
    source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with_all = ["input", "links"])]
    target: Option<PathBuf>,
    /// Lines of `source ||| target`; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take another aligner's links: one file to score, or forward and reverse to symmetrise
    #[arg(long, value_name = "FILE", num_args = 1..=2, action = clap::ArgAction::Set,
          conflicts_with_all = ["model", "Training", "threshold", "viterbi"])]
    links: Vec<PathBuf>,
    /// Align with a saved model, without training
    #[arg(long, value_name = "FILE", conflicts_with = "Training")]
    model: Option<PathBuf>,
    /// intersect, union, grow-diag, grow-diag-final, grow-diag-final-and [default], forward or reverse
    #[arg(long, value_name = "NAME", alias = "symmetrise")]
    symmetrize: Option<Symmetrization>,
    /// The least probability of a link; lower gives more links [default: 0.3]
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
    /// Link by each direction's best path, not by probability
    #[arg(long, conflicts_with = "threshold")]
    viterbi: bool,
    /// Report precision, recall and AER against the first pairs' links: `i-j` sure, `i?j` possible
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct Training {
    /// Save the model
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Plain Model 1 and HMM in each direction, with Viterbi links
    #[arg(long)]
    textbook: bool,
    /// Iterations of Model 1 [default: 5, or 2 above a million words]
    #[arg(long, value_name = "N")]
    model1_iterations: Option<usize>,
    /// Iterations of the HMM [default: 4, or 3 above a million words]
    #[arg(long, value_name = "N")]
    hmm_iterations: Option<usize>,
    /// Back off from words to their first N characters; 0 for never [default: 4]
    #[arg(long, value_name = "N")]
    prefix_length: Option<usize>,
    /// Do not train on pairs with more words on a side, and align them in windows [default: 256]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
}

impl Arguments {
    fn run(self) -> Result<()> {
        let gold =
            self.gold.as_ref().map(|path| Gold::read(self.common.open(path)?)).transpose()?;

        let saved = self.model.as_deref().map(|path| self.open_model(path)).transpose()?;
        if let (Some(model), None) = (&saved, &gold)
            && self.input.as_deref() == Some("-".as_ref())
        {
            return self.common.stream(Unit::Line, "\n", |line, scratch: &mut Scratch, out| {
                let (source, target) = mynah_align::split_pair(&line)?;
                write_links(model.align(split_words(source), split_words(target), scratch), out);
                Ok(())
            });
        }
        let links = if self.links.is_empty() {
            let (source, target) = self.read_text()?;
            gold.iter().try_for_each(|gold| gold.check(&source, &target))?;
            let model = saved.map_or_else(|| self.train(&source, &target), Ok)?;
            model.align_corpus(&source, &target, &progress)?
        } else {
            self.read_links(gold.as_ref())?
        };
        gold.inspect(|gold| {
            tell(format_args!("{} pairs: {}", gold.len(), gold.accuracy(links.iter())))
        });

        let (mut output, mut line) = (io::BufWriter::new(io::stdout().lock()), String::new());
        for row in links.iter() {
            line.clear();
            write_links(row, &mut line);
            output.write_all(line.as_bytes())?;
        }
        Ok(output.flush()?)
    }

    fn linking(&self, base: Linking) -> Linking {
        let posterior = self.threshold.map(|threshold| Decoding::Posterior { threshold });
        Linking {
            decoding: posterior
                .or(self.viterbi.then_some(Decoding::Viterbi))
                .unwrap_or(base.decoding),
            symmetrization: self.symmetrize.unwrap_or(base.symmetrization),
        }
    }

    fn open_model(&self, path: &Path) -> Result<Aligner> {
        let model = Aligner::open(path)?;
        let linking = self.linking(model.linking());
        Ok(model.with_linking(linking)?)
    }

    fn read_text(&self) -> Result<(Corpus, Corpus)> {
        let (Some(source), Some(target)) = (&self.source, &self.target) else {
            let input = self.input.as_ref().expect("clap requires some text");
            return Ok(mynah_align::read_pairs(self.common.open(input)?)?);
        };
        Ok(read_parallel_corpora(self.common.open(source)?, self.common.open(target)?)?)
    }

    fn train(&self, source: &Corpus, target: &Corpus) -> Result<Aligner> {
        let given = &self.training;
        let base = if given.textbook { TrainOptions::textbook() } else { TrainOptions::default() };
        let options = TrainOptions {
            model1_iterations: given.model1_iterations.or(base.model1_iterations),
            hmm_iterations: given.hmm_iterations.or(base.hmm_iterations),
            prefix_length: given.prefix_length.unwrap_or(base.prefix_length),
            max_length: given.max_length.unwrap_or(base.max_length),
            linking: self.linking(base.linking),
            ..base
        };
        given.save.iter().try_for_each(Aligner::check_destination)?;
        let model = Aligner::train(source, target, &options, &progress)?;
        given.save.iter().try_for_each(|path| model.save(path))?;
        Ok(model)
    }

    fn read_links(&self, gold: Option<&Gold>) -> Result<Rows<Link>> {
        let first = self.common.open(&self.links[0])?;
        let way = self.linking(Linking::default()).symmetrization;
        let links = match self.links.get(1) {
            Some(reverse) => mynah_align::read_and_join(first, self.common.open(reverse)?, way)?,
            None => mynah_align::read_links(first)?,
        };
        gold.iter().try_for_each(|gold| gold.check_len(&self.links[0], links.len()))?;
        Ok(links)
    }
}
