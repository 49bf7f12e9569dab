//! The libraries' calls, from memory to memory, on one line and on large input that no default was
//! tuned on. `decoder`, `tune` and `tweets` time the calls that need a whole system.

#[path = "shared/corner_inputs.rs"]
mod corner_inputs;
mod shared;

use std::{fs, hint::black_box, path::Path};

use anyhow::Result;
use mynah_align::{Aligner, TrainOptions, check_parallel};
use mynah_bleu::{Bleu, Bootstrap, Chrf, Nist, Randomization, Scorer, Ter};
use mynah_io::{TextOptions, TextReader};
use mynah_lm::{Classes, Layout, Model, Options, Predictor};
use mynah_normalize::Normalizer;
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer};
use mynah_reorder::ReorderingTrainer;
use mynah_text::{Language, Tokenizer};
use mynah_vocab::{Corpus, OnProgress, split_words};
use shared::{table, timed};

const QUIET: OnProgress<'_> = &|_| {};

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [one, large] = corner_inputs::write(scratch.path());
    let (large, one) = (time_all(&large)?, time_all(&one)?);
    table("Calls", &["Call", "One line", "Large"]);
    for ((name, one), (_, large)) in one.0.iter().zip(&large.0) {
        println!("| {name} | {:.2} ms | {large:.2} s |", one * 1e3);
    }
    Ok(())
}

/// Each call's name and seconds.
#[derive(Default)]
struct Times(Vec<(&'static str, f64)>);

impl Times {
    fn of<T>(&mut self, name: &'static str, call: impl FnOnce() -> T) -> T {
        let (result, seconds) = timed(call);
        self.0.push((name, seconds));
        black_box(result)
    }
}

fn time_all(folder: &Path) -> Result<Times> {
    let [source, target, tweets] = ["f", "e", "tweets.en"].map(|name| folder.join(name));
    let [source, target, tweets] = [source, target, tweets].map(fs::read_to_string);
    let (source, target, tweets) = (source?, target?, tweets?);
    let (tweets, mut times) = (tweets.lines().collect::<Vec<_>>(), Times::default());
    let sides = [&source, &target];
    let corpora = times.of("`Corpus::from_lines`", || sides.map(|s| Corpus::from_lines(s.lines())));
    tables(&corpora, &mut times)?;
    language_models(&corpora[1], &tweets, &mut times)?;
    texts(&tweets, &mut times)?;
    Ok(times)
}

fn tables([source, target]: &[Corpus; 2], times: &mut Times) -> Result<()> {
    let options = TrainOptions::default();
    let aligner =
        times.of("`Aligner::train`", || Aligner::train(source, target, &options, QUIET))?;
    let links = times.of("`align_corpus`", || aligner.align_corpus(source, target, QUIET))?;
    times.of("`score_corpus`", || aligner.score_corpus(source, target, QUIET))?;
    times.of("`train_further`", || aligner.train_further(source, target, QUIET))?;
    times.of("`dictionary`", || aligner.dictionary().len());
    times.of("`check_parallel`", || check_parallel(source, target))?;
    let mut scratch = mynah_align::Scratch::default();
    times.of("`align`, pair by pair", || {
        let align =
            |pair| aligner.align(source.words(pair), target.words(pair), &mut scratch).len();
        (0..source.len()).map(align).sum::<usize>()
    });
    let trainer = PhraseTrainer::new(source, target, &links, PhraseOptions::default())?;
    times.of("`PhraseTrainer::train`", || trainer.train(&mut ReorderingTrainer::new()))?;
    let mut text = Vec::new();
    times.of("`write_moses`", || trainer.write_moses(&mut text, std::io::sink(), &mut ()))?;
    let reader = TextReader::new("table", &text[..], TextOptions::default())?;
    times.of("`PhraseTable::from_moses`", || PhraseTable::from_moses(reader))?;
    Ok(())
}

fn language_models(corpus: &Corpus, tweets: &[&str], times: &mut Times) -> Result<()> {
    let model = times.of("`Model::train`", || Model::train(corpus, &Options::default(), QUIET))?;
    times.of("`Classes::cluster`", || Classes::cluster(corpus, 200, QUIET))?;
    times
        .of("`score_line`", || tweets.iter().map(|line| model.score_line(line).log10).sum::<f64>());
    times.of("`to_layout`", || model.to_layout(Layout::COMPACT, 1 << 30, QUIET))?;
    let predictor = times.of("`Predictor::new`", || Predictor::new(&model));
    times.of("five `next_words`", || {
        let next = |line: &&str| predictor.next_words(&model.state_after(line)).take(5).count();
        tweets.iter().map(next).sum::<usize>()
    });
    let mut text = Vec::new();
    times.of("`write_arpa`", || model.write_arpa(&mut text, QUIET))?;
    let reader = TextReader::new("ARPA", &text[..], TextOptions::default())?;
    times.of("`read_arpa`", || Model::read_arpa(reader, QUIET))?;
    let other = Model::train(&Corpus::from_lines(tweets), &Options::default(), QUIET)?;
    times.of("`Model::mix`", || Model::mix(&[&model, &other], &[0.5, 0.5], QUIET))?;
    Ok(())
}

fn texts(tweets: &[&str], times: &mut Times) -> Result<()> {
    let tokenizer = Tokenizer::new(Language::English);
    times.of("`Tokenizer::tokens`", || tweets.iter().flat_map(|t| tokenizer.tokens(t)).count());
    let normalizer = times.of("`Normalizer::english`", Normalizer::english);
    let mut scratch = mynah_normalize::Scratch::default();
    let normal: Vec<_> = times.of("`normalize`, tweet by tweet", || {
        tweets.iter().map(|tweet| normalizer.normalize(tweet, &mut scratch).text).collect()
    });

    let references = [tweets];
    times.of("BLEU", || Scorer::new(Bleu::default(), &references)?.corpus_score(&normal))?;
    times.of("chrF", || Scorer::new(Chrf::default(), &references)?.corpus_score(&normal))?;
    times.of("NIST", || Scorer::new(Nist::default(), &references)?.corpus_score(&normal))?;
    times.of("TER", || Scorer::new(Ter::default(), &references)?.corpus_score(&normal))?;
    times.of("BLEU, with a new `Scorer` for each line", || {
        tweets.iter().zip(&normal).try_for_each(|(reference, output)| {
            Scorer::new(Bleu::default(), &[[reference]])?.sentence_scores(&[output]).map(drop)
        })
    })?;
    let spaced = |tweet: &&str| split_words(tweet).collect::<Vec<_>>().join(" ");
    let systems = [tweets.iter().map(spaced).collect(), normal];
    let bleu = Scorer::new(Bleu::default(), &references)?;
    times.of("`compare` by bootstrap", || bleu.compare(&systems, Bootstrap::default()))?;
    times.of("`randomization_test`", || {
        bleu.randomization_test(&systems, Randomization::default())
    })?;
    Ok(())
}
