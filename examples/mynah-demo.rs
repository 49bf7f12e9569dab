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
use mynah_io::{System, Temporary};
use mynah_normalize::Normalizer;
use mynah_text::{Count, Fit, LengthLimit, TrainingText};
use shared::{Common, Memory, progress};
use system::{Draft, Recipe, TuningSet};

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

fn main() -> ExitCode {
    shared::main(run)
}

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

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|line| line.split_once('\t'))
}

fn set(table: &str) -> TuningSet {
    let (source, reference) = pairs(table).map(|(de, en)| (de.to_owned(), en.to_owned())).unzip();
    TuningSet { source, references: vec![reference], tokenized: false }
}

fn run(arguments: Arguments) -> Result<()> {
    let (start, mut out) = (Instant::now(), io::stdout());
    let mut path = arguments.out.clone().unwrap_or_default();
    let make = || tempfile::tempdir().inspect(|folder| path = folder.path().to_owned());
    let _removal = arguments.out.is_none().then(|| Temporary::new(make)).transpose()?;
    let path = &path;
    let (mut draft, recipe) = (Draft::new(path, arguments.memory.bytes())?, Recipe::default());
    writeln!(
        out,
        "Training on {} model-written sentence pairs, and tuning on {}.",
        pairs(TRAIN).count(),
        pairs(DEV).count()
    )?;
    let mut text = TrainingText::raw(recipe.preparation());
    text.add_pairs(pairs(TRAIN));
    draft.train(&recipe, text.finish(&progress).into())?;
    let (dev, test) = (set(DEV), set(TEST));
    draft.tune(&dev, &dev.bleu()?, &Default::default())?;
    draft.commit()?;

    let (decoder, pipeline) = system::open(&System::open(path)?, false)?;
    let translations = Decoder::map_with_scratch(&test.source, |line, scratch| {
        pipeline.translate(&decoder, line.as_str(), scratch).text
    });
    let score = test.bleu()?.corpus_score(&translations)?.value;
    let seconds = start.elapsed().as_secs_f64();
    writeln!(
        out,
        "BLEU on {} unseen sentences: {score:.1}. All that took {seconds:.1} s.",
        test.source.len()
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
