//! The `train` subcommand.

use std::path::PathBuf;

use anyhow::Result;
use mynah_decoder::{Configuration, Decoder, LmRole, SearchSettings};
use mynah_io::{Error, FolderWriter, ParallelReader};
use mynah_lm::{Model, Options};
use mynah_normalize::{NormalizerFolder, TrainingText};
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer};
use mynah_vocab::{Corpus, PhraseSource, Translation};

use crate::shared::{Common, Memory, progress, tell};

#[derive(clap::Args)]
pub struct Training {
    /// The folder to write the model to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the text
    #[arg(long, value_name = "CODE", default_value = "en")]
    lang: String,
    /// Noisy messages and their standard forms, line by line
    #[arg(long, num_args = 2, value_names = ["RAW", "STD"])]
    pairs: Vec<PathBuf>,
    /// The same in one file, as lines of raw<TAB>standard or `raw ||| standard`
    #[arg(short, long, value_name = "FILE")]
    input: Vec<PathBuf>,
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

pub fn run(training: &Training, common: Common) -> Result<()> {
    let (folder, mut text) =
        (FolderWriter::create(&training.out)?, TrainingText::new(&training.lang));
    for [raw, standard] in training.pairs.as_chunks().0 {
        text.read_pairs(common.open(raw)?, common.open(standard)?)?;
    }
    for path in &training.input {
        text.read_parallel(ParallelReader::from_file(common.open(path)?, None)?)?;
    }
    training.lexnorm.iter().try_for_each(|path| text.read_annotated(common.open(path)?))?;
    training.pos.iter().try_for_each(|path| text.read_tagged(common.open(path)?))?;
    training.standard.iter().try_for_each(|path| text.read_standard(common.open(path)?))?;
    training.noisy.iter().try_for_each(|path| text.read_noisy(common.open(path)?))?;

    let memory = training.memory.bytes();
    let options = Options { memory, ..Options::for_normalizing() };
    // Its notices about small texts would name no file, and ask nothing of the user.
    let estimate = |corpus: &Corpus| anyhow::Ok(Model::train(corpus, &options, &|_| {})?);
    text.train(estimate, &progress)?.save(
        folder,
        |folder, pairs, noisy_lm, weights| {
            let (source, target, links) = pairs.corpora();
            let options = PhraseOptions { memory, ..PhraseOptions::for_normalizing() };
            let table = PhraseTrainer::new(&source, &target, &links, options)?.train(&mut ())?;
            let (search, file) =
                (SearchSettings::for_normalizing(), folder.add("phrases", &table)?);
            let mut translator = Configuration::new(search, file, table.score_count(), None);
            for file in [folder.add("pairs", &estimate(&pairs.standard())?)?, noisy_lm.into()] {
                translator.add_language_model(file, LmRole::Normalizing);
            }
            weights.map(|weights| translator.set_weights(weights)).transpose()?;
            Ok(translator)
        },
        |folder, requests, references| {
            let (mut decoder, options) = (open_translator(folder)?, Default::default());
            let bleu = mynah_bleu::Objective::textbook(&[references], true)?;
            let text = |_, entry: &Translation| entry.words.to_string();
            let tuned = mynah_mert::tune_translator(
                &mut decoder,
                requests,
                text,
                &bleu,
                &options,
                &|_| {},
            )?;
            let (old, new) = (tuned.history[0].score, tuned.score);
            tell(format_args!(
                "tuned the translator from BLEU {old:.2} to {new:.2} on held-out pairs"
            ));
            Ok(tuned.weights)
        },
        &progress,
    )
}

pub fn open_translator(folder: &NormalizerFolder) -> Result<Decoder, Error> {
    Decoder::open::<PhraseTable, Model, mynah_reorder::ReorderingTable>(folder)
}
