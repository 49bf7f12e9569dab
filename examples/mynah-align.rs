//! Word alignment of tokenised parallel text.

mod shared;

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use clap::{ArgGroup, Parser};
use mynah_align::{Aligner, Decoding, Exports, Gold, Linking, Symmetrization, TrainOptions};
use mynah_align::{
    Corpus, Link, Rows, Scratch, Stored, write_lines, write_links, write_probabilities,
};
use mynah_io::Unit;
use mynah_text::CorpusError;
use mynah_vocab::split_words;
use shared::{Common, ParallelText, progress, tell};

fn main() -> ExitCode {
    shared::main(Arguments::run)
}

/// Aligns the words of tokenised parallel text, and writes a line of 0-based `source-target` links
/// for each pair
#[derive(Parser)]
#[command(version, group(ArgGroup::new("text").args(["source", "input", "links"])))]
#[command(group(ArgGroup::new("work").required(true).multiple(true).args(["source", "input", "links", "model"])))]
struct Arguments {
    #[command(flatten)]
    text: ParallelText,
    /// Take another aligner's links: one file to score, or forward and reverse to symmetrise
    #[arg(long, value_name = "FILE", num_args = 1..=2, action = clap::ArgAction::Set,
          conflicts_with_all = ["target", "model", "save", "Training", "Outputs", "threshold", "viterbi"])]
    links: Vec<PathBuf>,
    /// Align with a saved model, without training
    #[arg(long, value_name = "FILE", conflicts_with = "Training")]
    model: Option<PathBuf>,
    /// Train that model further on the text first
    #[arg(long, requires = "model", requires = "text")]
    train_further: bool,
    /// Save the model
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// intersect, union, grow-diag, grow-diag-final, grow-diag-final-and [default], forward or reverse
    #[arg(long, value_name = "NAME", alias = "symmetrise")]
    symmetrize: Option<Symmetrization>,
    /// The least probability of a link; lower gives more links [default: 0.35]
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
    /// Link by each direction's best path, not by probability
    #[arg(long, conflicts_with = "threshold")]
    viterbi: bool,
    /// Report precision, recall and AER against the first pairs' links: `i-j` sure, `i?j` possible
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
#[command(next_help_heading = "More output")]
struct Outputs {
    /// Write a score for each pair: above 0 for most translations, below for most other pairs
    #[arg(long, value_name = "FILE", requires = "text")]
    scores: Option<PathBuf>,
    /// Write each link with its probability, as `0-1:0.987`
    #[arg(long)]
    probabilities: bool,
    /// Write `target source probability` lines, from which Marian builds a shortlist
    #[arg(long, value_name = "FILE")]
    lexical_table: Option<PathBuf>,
    /// Write the well-attested translations as `source<TAB>target<TAB>probability` lines
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct Training {
    /// Plain Model 1 and HMM in each direction, with Viterbi links
    #[arg(long)]
    textbook: bool,
    /// Iterations of Model 1 over the whole text [default: 5, but a large text is read once]
    #[arg(long, value_name = "N")]
    model1_iterations: Option<usize>,
    /// Iterations of the HMM over the whole text [default: 4, likewise]
    #[arg(long, value_name = "N")]
    hmm_iterations: Option<usize>,
    /// Back off from words to their first N characters; 0 for never [default: 4]
    #[arg(long, value_name = "N")]
    prefix_length: Option<usize>,
    /// Cut a pair with more words on a side into pieces, even at a bad place [default: 256]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
}

impl Arguments {
    fn run(self) -> Result<()> {
        let gold =
            self.gold.as_ref().map(|path| Gold::read(self.common.open(path)?)).transpose()?;

        if !self.links.is_empty() {
            return print_links(&self.read_links(gold.as_ref())?, gold);
        }
        let Outputs { scores, probabilities, lexical_table, dictionary } = &self.outputs;
        let paths = [scores, lexical_table, dictionary].map(Option::as_deref);
        let mut exports = Exports::create(paths)?;
        let trains = self.model.is_none() || self.train_further;
        ensure!(trains || self.save.is_none(), "--save needs --train-further beside --model");
        self.save.iter().try_for_each(Aligner::check_destination)?;
        let saved = self.model.as_ref().map(Aligner::open).transpose()?;
        let saved = saved
            .map(|model| model.clone().with_linking(self.linking(model.linking())))
            .transpose()?;
        if paths == [None; 3] {
            let has_text = !self.text.files().is_empty();
            ensure!(has_text, "name the text with --input, or --source and --target");
            if let (Some(model), None, false) = (&saved, &gold, trains)
                && self.text.input.as_deref() == Some("-".as_ref())
            {
                return self.stream(model);
            }
        }

        let (source, target) =
            self.read_text(trains && (self.save.is_some() || paths[1..] != [None; 2]))?;
        gold.iter().try_for_each(|gold| gold.check(&source, &target))?;
        let model = match saved {
            Some(model) if trains => model.train_further(&source, &target, &progress)?,
            Some(model) => model,
            None => Aligner::train(&source, &target, &self.options(), &progress)?,
        };
        let is_scored = scores.is_some() || *probabilities;
        let scored =
            is_scored.then(|| model.score_corpus(&source, &target, &progress)).transpose()?;
        exports.write(&model, scored.as_deref().unwrap_or_default())?;
        self.save.iter().try_for_each(|path| model.save(path))?;
        exports.commit()?;

        match scored {
            Some(scored) => {
                report(gold, scored.iter().map(|pair| &pair.links[..]));
                Ok(write_lines(scored.len(), io::stdout(), |at, line| match probabilities {
                    true => write_probabilities(&scored[at], line),
                    false => write_links(&scored[at].links, line),
                })?)
            }
            None => print_links(&model.align_corpus(&source, &target, &progress)?, gold),
        }
    }

    fn stream(&self, model: &Aligner) -> Result<()> {
        self.common.stream(Unit::Line, "\n", |line, scratch: &mut Scratch, out| {
            let [source, target] = <[_; 2]>::from(mynah_align::split_pair(&line)?).map(split_words);
            match self.outputs.probabilities {
                true => write_probabilities(&model.score(source, target, scratch), out),
                false => write_links(model.align(source, target, scratch), out),
            }
            Ok(())
        })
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

    /// Scoring is for text that may not be parallel, so only a model to be kept needs a check.
    fn read_text(&self, is_kept: bool) -> Result<(Corpus, Corpus)> {
        let files = self.text.files();
        if files.is_empty() {
            return Ok(Default::default());
        }
        let text = self.common.open_parallel(&files, None)?;
        let name = text.name().to_owned();
        let (source, target) = text.read_corpora()?;
        if is_kept && !self.text.unchecked {
            mynah_align::check_parallel(&source, &target)
                .map_err(|cause| CorpusError::Suspect { name, cause: cause.into() })?;
        }
        Ok((source, target))
    }

    fn options(&self) -> TrainOptions {
        let given = &self.training;
        let base =
            if given.textbook { TrainOptions::textbook() } else { TrainOptions::recommended() };
        TrainOptions {
            model1_iterations: given.model1_iterations.or(base.model1_iterations),
            hmm_iterations: given.hmm_iterations.or(base.hmm_iterations),
            prefix_length: given.prefix_length.unwrap_or(base.prefix_length),
            max_length: given.max_length.unwrap_or(base.max_length),
            linking: self.linking(base.linking),
            ..base
        }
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

fn report<'a>(gold: Option<Gold>, links: impl Iterator<Item = &'a [Link]>) {
    gold.inspect(|gold| tell(format_args!("{} pairs: {}", gold.len(), gold.accuracy(links))));
}

fn print_links(links: &Rows<Link>, gold: Option<Gold>) -> Result<()> {
    report(gold, links.iter());
    Ok(write_lines(links.len(), io::stdout(), |at, line| write_links(&links[at], line))?)
}
