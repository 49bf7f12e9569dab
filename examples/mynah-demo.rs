//! Trains, tunes, translates and scores on a small embedded corpus, and normalises tweets.

mod shared;
mod system;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use anyhow::Result;
use clap::Parser;
use mynah_decoder::{Decoder, Scratch};
use mynah_io::System;
use mynah_normalize::Normalizer;
use mynah_text::{Count, Fit, LengthLimit, TrainingText};
use shared::{Common, Memory, progress};
use system::{
    train::{Recipe, SystemWriter},
    tune,
};

const TRAIN: &str = include_str!("sample/train.tsv");
const DEV: &str = include_str!("sample/dev.tsv");
const TEST: &str = include_str!("sample/test.tsv");

const SENTENCES: [&str; 3] = [
    "Ich habe einen kleinen Hund.",
    "Wo ist der Bahnhof?",
    "Meine Schwester liest ein gutes Buch.",
];
const TWEET: &str =
    "RT @user12: Das Wetter ist suuuper, DANKE! #Sommer https://example.org/foto 😀";
const NOISY_TWEETS: [&str; 3] = [
    "RT: @user4191 BEAUTIFUL CREATURES has a new #website designed by @user4192!",
    "@user7 im goin 2 new york 2moro!!! cant wait 2 see u :) #excited",
    "losing ur keys is the #worstfeeling",
];

/// Trains, tunes, translates and scores on a small, model-written German-English corpus, and
/// normalises tweets.
#[derive(Parser)]
#[command(name = "mynah-demo", version)]
struct Arguments {
    /// Your own German sentences to translate
    sentences: Vec<String>,
    /// Keep the system in this folder, for mynah-translate
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| run(&arguments))
}

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|line| line.split_once('\t'))
}

fn sides(table: &str) -> (Vec<String>, Vec<String>) {
    pairs(table).map(|(german, english)| (german.to_owned(), english.to_owned())).unzip()
}

fn run(arguments: &Arguments) -> Result<()> {
    let (temporary, start, mut out) = (tempfile::tempdir()?, Instant::now(), io::stdout());
    let path = arguments.out.as_deref().unwrap_or(temporary.path());
    let (folder, recipe) = (SystemWriter::create(path)?, Recipe::default());
    writeln!(
        out,
        "Training on {} model-written sentence pairs, and tuning on {}.",
        pairs(TRAIN).count(),
        pairs(DEV).count()
    )?;
    let mut text = TrainingText::raw(recipe.preparation());
    text.add_pairs(pairs(TRAIN));
    let mut manifest =
        recipe.train(text.finish(&progress).into(), arguments.memory.bytes(), &folder)?;
    let (source, reference) = sides(DEV);
    tune::tune(
        &folder,
        &mut manifest,
        (&source, false),
        &tune::bleu(&[reference], false)?,
        &Default::default(),
    )?;
    folder.commit(&manifest)?;

    let (decoder, pipeline) = system::open(&System::open(path)?, false)?;
    let (source, reference) = sides(TEST);
    let translations = Decoder::map_with_scratch(&source, |line, scratch| {
        pipeline.translate(&decoder, line.as_str(), scratch).text
    });
    let score = tune::bleu(&[reference], false)?.corpus_score(&translations)?.value;
    let seconds = start.elapsed().as_secs_f64();
    writeln!(
        out,
        "BLEU on {} unseen sentences: {score:.1}. All that took {seconds:.1} s.",
        source.len()
    )?;

    let mut scratch = Scratch::default();
    let own: Vec<_> = arguments.sentences.iter().map(String::as_str).collect();
    for &sentence in if own.is_empty() { &SENTENCES[..] } else { &own } {
        writeln!(
            out,
            "\n  {sentence}\n  {}",
            pipeline.translate(&decoder, sentence, &mut scratch).text
        )?;
    }
    if own.is_empty() {
        writeln!(
            out,
            "\nA tweet keeps its markup:\n\n  {TWEET}\n  {}",
            pipeline.translate(&decoder, TWEET, &mut scratch).text
        )?;
        let pipeline = pipeline.with_limit(Some(LengthLimit {
            max: 70,
            count: Count::Chars,
            fit: Fit::Search,
        }));
        writeln!(
            out,
            "\nThe same within 70 characters:\n\n  {}",
            pipeline.translate(&decoder, TWEET, &mut scratch).text
        )?;
        normalize_tweets(&mut out)?;
        writeln!(
            out,
            "\nTo try your own sentence, give it as an argument: mynah-demo \"Der Zug ist spät.\""
        )?;
    }
    Ok(())
}

fn normalize_tweets(out: &mut impl Write) -> io::Result<()> {
    let (normalizer, mut scratch) = (Normalizer::english(), Default::default());
    writeln!(out, "\nEnglish tweets become standard English, as with mynah-normalize:")?;
    NOISY_TWEETS.iter().try_for_each(|tweet| {
        writeln!(out, "\n  {tweet}\n  {}", normalizer.normalize(tweet, &mut scratch).text)
    })
}
