//! Seeded parallel text of any length, with its true word links.
//!
//! The source is generated text. The target translates it word by word, through a dictionary with
//! a few translations for each word, and then drops, splits, adds and moves some words. All seeds
//! speak the same two languages.

#![allow(dead_code, reason = "each benchmark uses a part of this module")]

#[path = "generated_text.rs"]
mod generated_text;

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
};

use fastrand::Rng;
use generated_text::{Generator, spell};

/// The source words of the German-English corpus that the benchmarks call 1x.
pub const FULL_SIZE: usize = 3_600_000;

/// The chances, for each word, of these events.
const DROP: f32 = 0.05;
const SPLIT: f32 = 0.06;
const ADD: f32 = 0.04;
const MOVE: f32 = 0.14;
/// Another translation than the usual one.
const VARY: f32 = 0.25;
const TRANSLATIONS: u64 = 4;
const LONGEST_LINE: usize = 80;
const LONGEST_MOVE: usize = 8;
/// Words that are added, or split off, are among this many of the most frequent.
const FUNCTION_WORDS: u32 = 24;

/// Writes source, target and links to these files, until the source has at least `tokens` words.
pub fn write(files: &[PathBuf; 3], tokens: usize, seed: u64) {
    write_lines(files, tokens, 0, seed);
}

/// As [`write`], with sentences joined so that a line has `mean_len` source words on average.
pub fn write_lines(files: &[PathBuf; 3], tokens: usize, mean_len: usize, seed: u64) {
    let create = |path| BufWriter::new(File::create(path).expect("a scratch file"));
    let mut files = files.each_ref().map(create);
    let (mut generator, mut random) = (Generator::new(seed), Rng::with_seed(seed));
    let (mut source, mut written) = (Vec::new(), 0);
    let (mut more, mut due) = (Vec::new(), 0);
    while written < tokens {
        generator.sentence(&mut source);
        due += mean_len;
        if written + source.len() < due {
            generator.sentence(&mut more);
            source.extend(more.iter().take(LONGEST_LINE.saturating_sub(source.len())));
        }
        written += source.len();
        let (target, origins): (Vec<_>, Vec<_>) =
            translate(&source, &mut random).into_iter().unzip();
        let links = origins
            .iter()
            .enumerate()
            .filter_map(|(at, &origin)| Some(format!("{}-{at}", origin?)));
        let mut lines = [String::new(), String::new(), links.collect::<Vec<_>>().join(" ")];
        spell(&source, &mut lines[0]);
        spell(&target, &mut lines[1]);
        // Otherwise the two languages would share their spellings, and mislead an aligner.
        lines[1].make_ascii_uppercase();
        for (file, line) in files.iter_mut().zip(lines) {
            writeln!(file, "{line}").expect("room for the text");
        }
    }
    files.iter_mut().for_each(|file| file.flush().expect("room for the text"));
}

/// The target words, each with the position of the source word that it translates.
fn translate(source: &[u32], random: &mut Rng) -> Vec<(u32, Option<usize>)> {
    let mut target = Vec::new();
    for (at, &word) in source.iter().enumerate() {
        if random.f32() < ADD {
            target.push((random.u32(1..=FUNCTION_WORDS), None));
        }
        if at > 0 && random.f32() < DROP {
            continue;
        }
        if random.f32() < SPLIT {
            target.push((word % FUNCTION_WORDS + 1, Some(at)));
        }
        let sense = if random.f32() < VARY { random.u64(1..TRANSLATIONS) } else { 0 };
        target.push((translation(word, sense), Some(at)));
    }
    for at in 0..target.len() {
        if random.f32() < MOVE {
            let end = target.len().min(at + 1 + random.usize(1..=LONGEST_MOVE));
            target[at..end].rotate_left(1);
        }
    }
    target
}

/// A word of about the same frequency.
fn translation(word: u32, sense: u64) -> u32 {
    let lowest = 1 << word.ilog2();
    Rng::with_seed(u64::from(word) * TRANSLATIONS + sense).u32(lowest..2 * lowest)
}
