//! Seeded text, and short ways to make and ask a model.

use std::sync::Mutex;

use fastrand::Rng;
use mynah_io::{Error, Stored, TextOptions, TextReader};
use mynah_lm::{Model, Options};
use mynah_vocab::{Corpus, LanguageModel, OnProgress, Progress, WordId, escape, unescape};

use crate::oracle::Listing;

/// Lines over `words` words, of which some are far more frequent than others.
pub(crate) fn text(lines: usize, words: u32, seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let line = |_| {
        let len = random.usize(1..12);
        let word = |_| format!("w{}", (random.f64().powi(3) * f64::from(words)) as u32);
        (0..len).map(word).collect::<Vec<_>>().join(" ")
    };
    (0..lines).map(line).collect()
}

pub(crate) fn train(lines: &[impl AsRef<str>], options: &Options) -> Model {
    Model::train(&Corpus::from_lines(lines), options, &|_| {}).unwrap()
}

pub(crate) fn reader(text: &str) -> TextReader<'_> {
    TextReader::new("inline", text.as_bytes(), TextOptions::default()).unwrap()
}

pub(crate) fn from_arpa(text: &str) -> Result<Model, Error> {
    Model::read_arpa(reader(text), &|_| {})
}

pub(crate) fn to_arpa(model: &Model) -> String {
    let mut text = Vec::new();
    model.write_arpa(&mut text, &|_| {}).unwrap();
    String::from_utf8(text).unwrap()
}

pub(crate) fn listing(model: &Model) -> Listing {
    Listing::parse(&to_arpa(model))
}

pub(crate) fn bytes_of(model: &Model) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    model.save(file.path()).unwrap();
    std::fs::read(file.path()).unwrap()
}

/// The result of `work`, and the notices that it gave.
pub(crate) fn with_notices<T>(work: impl FnOnce(OnProgress<'_>) -> T) -> (T, String) {
    let notices = Mutex::new(String::new());
    let result = work(&|news| {
        if let Progress::Notice(notice) = news {
            notices.lock().unwrap().extend([notice, "\n"]);
        }
    });
    (result, notices.into_inner().unwrap())
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The id of a word that is spelled as in an ARPA file.
pub(crate) fn id_of(model: &Model, field: &str) -> WordId {
    match field {
        "<s>" => WordId::START,
        "</s>" => WordId::END,
        "<unk>" => WordId::UNKNOWN,
        _ => model.id(&unescape(field)),
    }
}

/// The log10 probability of the last of these words, which are spelled as in an ARPA file.
pub(crate) fn log10_of(model: &Model, ngram: &[String]) -> f64 {
    let step = |(_, state), word: &String| model.score(&state, id_of(model, word));
    ngram.iter().fold((0.0, model.empty_state()), step).0.into()
}

#[track_caller]
pub(crate) fn assert_contexts_sum_to_one(model: &Model) {
    let listing = listing(model);
    let words = listing.words().filter(|&word| word != "<s>");
    let words: Vec<_> = words.map(|word| id_of(model, word)).collect();
    for context in listing.0.keys().chain([&Vec::new()]) {
        let step = |state, word: &String| model.score(&state, id_of(model, word)).1;
        let state = context.iter().fold(model.empty_state(), step);
        let probability = |&word| 10f64.powf(model.score(&state, word).0.into());
        let sum: f64 = words.iter().map(probability).sum();
        assert!((sum - 1.0).abs() < 1e-4, "after {context:?}, the sum is {sum}");
    }
}

/// Every way of scoring gives what backing off through `listing` gives.
#[track_caller]
pub(crate) fn assert_scores_as(model: &Model, listing: &Listing, lines: &[impl AsRef<str>]) {
    for line in lines.iter().map(AsRef::as_ref) {
        let (mut history, mut state, mut sum) = (vec!["<s>".to_owned()], model.start_state(), 0.0);
        for word in line.split_whitespace().map(escape).chain(["</s>".into()]) {
            let is_known = listing.0.contains_key(&vec![word.to_string()]);
            history.push(if is_known { word.to_string() } else { "<unk>".into() });
            let (found, expected);
            (found, state) = model.score(&state, id_of(model, &word));
            expected = listing.log10(&history[history.len().saturating_sub(model.order())..]);
            assert!((f64::from(found) - expected).abs() < 1e-4, "{history:?}: {found}, {expected}");
            sum += f64::from(found);
        }
        assert_eq!(model.score_line(line).log10, sum, "{line}");
    }
}
