//! The text that a translator is trained and tuned on.

use mynah_vocab::{Corpus, Link, Rows, Words};

/// Every how many pairs one is held out.
const HELD_OUT_EVERY: usize = 4;

/// A message as the translator will get it, with its links to the standard form.
pub(super) type Source = (Words, Vec<Link>);

/// Word-aligned pairs of noisy and standard text, tokenised and in lower case. The noisy side is
/// as the stages before translation leave it, so a translator learns what they leave undone.
#[derive(Clone, Debug)]
pub struct ParallelText {
    /// Each message after all the earlier stages, and after the basic ones; and its standard form.
    pub(super) pairs: Vec<([Source; 2], Words)>,
}

impl ParallelText {
    /// The noisy side, the standard side, and the links between them.
    pub fn corpora(&self) -> (Corpus, Corpus, Rows<Link>) {
        let all = || {
            self.pairs
                .iter()
                .flat_map(|(sources, target)| sources.iter().map(move |source| (source, target)))
        };
        (
            Corpus::from_sentences(all().map(|((words, _), _)| words.iter())),
            Corpus::from_sentences(all().map(|(_, target)| target.iter())),
            all().map(|((_, links), _)| links.iter().copied()).collect(),
        )
    }

    /// The standard side with each message once, for a language model.
    pub fn standard(&self) -> Corpus {
        Corpus::from_sentences(self.pairs.iter().map(|(_, target)| target.iter()))
    }

    /// Sets a quarter of the pairs aside for tuning: the rest, and those as noisy and standard words.
    pub fn hold_out(&self) -> (Self, Vec<(Words, Words)>) {
        let is_held_out = |at: usize| at % HELD_OUT_EVERY == HELD_OUT_EVERY - 1;
        let pairs = |held_out| {
            self.pairs
                .iter()
                .enumerate()
                .filter(move |(at, _)| is_held_out(*at) == held_out)
                .map(|(_, pair)| pair)
        };
        let held_out =
            pairs(true).map(|([(source, _), _], target)| (source.clone(), target.clone()));
        (Self { pairs: pairs(false).cloned().collect() }, held_out.collect())
    }
}
