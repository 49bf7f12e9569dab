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
use mynah_io::{ParallelReader, System, SystemWriter, Temporary, TextReader};
use mynah_normalize::Normalizer;
use mynah_text::{Count, Fit, LengthLimit, TuningSet};
use shared::{Common, Memory};
use system::{NormalizerOptions, Recipe};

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

fn pairs(table: &'static str) -> Result<ParallelReader<'static>> {
    let text = TextReader::new("the sample", table.as_bytes(), Default::default())?;
    Ok(ParallelReader::from_file(text, None)?)
}

fn run(arguments: Arguments) -> Result<()> {
    let (start, mut out) = (Instant::now(), io::stdout());
    let mut path = arguments.out.clone().unwrap_or_default();
    let make = || tempfile::tempdir().inspect(|folder| path = folder.path().to_owned());
    let _removal = arguments.out.is_none().then(|| Temporary::new(make)).transpose()?;
    let path = &path;
    let (mut folder, recipe) = (SystemWriter::create(path)?, Recipe::parse_from([""]));
    let [train, dev] = [TRAIN, DEV].map(|table| table.lines().count());
    writeln!(out, "Training on {train} model-written sentence pairs, and tuning on {dev}.")?;
    let text = recipe.reading(false, true).read(pairs(TRAIN)?, None)?;
    let mut system = recipe.train(&mut folder, text, arguments.memory.bytes())?;
    let (dev, test) = (TuningSet::read(pairs(DEV)?)?, TuningSet::read(pairs(TEST)?)?);
    let open = |system| NormalizerOptions::default().open(&system, false);
    let untuned = open(folder.preview(&system)?)?;
    system::tune(&mut system, untuned, &dev, None, &Default::default())?;
    folder.commit(&system)?;

    let (decoder, pipeline) = open(System::open(path)?)?;
    let translations = Decoder::map_with_scratch(&test.source, |line, scratch| {
        pipeline.translate(&decoder, line.as_str(), scratch).text
    });
    let score = mynah_bleu::Objective::textbook(&test.references, false)?
        .bleu()
        .corpus_score(&translations)?
        .value;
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
