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
        let (mut rest, mut held_out) = (Vec::new(), Vec::new());
        for (pair @ ([(source, _), _], target), number) in self.pairs.iter().zip(1..) {
            match number % HELD_OUT_EVERY {
                0 => held_out.push((source.clone(), target.clone())),
                _ => rest.push(pair.clone()),
            }
        }
        (Self { pairs: rest }, held_out)
    }
}
