//! Learning what follows respelling from pairs: punctuation, and the text for the translator.

use mynah_vocab::Link;
use rayon::prelude::*;

use super::{ParallelText, align::Aligner, parallel::Source};
use crate::{
    classifier::{Classifier, Examples},
    components::Fluency,
    model::{MARKS, Model},
    piece::{Piece, live_keys},
    postings::Key,
    punctuation::{self, label_of},
    spelling::Register,
};

/// The translator must see punctuation as it will be on new text, so each message is punctuated by
/// a model of the other folds.
const FOLDS: usize = 4;

/// A message after the markup rules and respelling.
type Respelt<'p> = (Vec<Piece<'p>>, Register);

pub(super) struct Pairs<'a> {
    pub(super) model: &'a Model,
    pub(super) noisy: &'a dyn Fluency,
    pub(super) aligner: &'a Aligner<'a>,
    /// The standard form of each message.
    pub(super) targets: &'a [&'a [&'a str]],
}

impl Pairs<'_> {
    /// Takes each message as the ranker respells it, and as the basic rules do.
    pub(super) fn learn(&self, respelt: Vec<[Respelt<'_>; 2]>) -> (Classifier, ParallelText) {
        let gaps: Vec<_> = respelt
            .par_iter()
            .zip(self.targets)
            .map(|([(pieces, _), _], target)| self.gaps(pieces.clone(), target))
            .collect();
        let train_without = |fold| {
            let mut examples = Examples::default();
            let others = gaps.iter().enumerate().filter(|(at, _)| at % FOLDS != fold);
            others
                .flat_map(|(_, gaps)| gaps)
                .for_each(|(features, label)| examples.push(features, *label));
            examples.train(MARKS.len())
        };
        let (classifier, folds): (_, Vec<_>) = rayon::join(
            || train_without(FOLDS),
            || (0..FOLDS).into_par_iter().map(train_without).collect(),
        );
        let pair = |(at, versions): (usize, [Respelt<'_>; 2])| {
            let sources = versions.map(|(mut pieces, register)| {
                let learnt = Some((&folds[at % FOLDS], self.noisy));
                punctuation::apply(self.model, learnt, &mut pieces, register);
                self.linked(&pieces, self.targets[at])
            });
            (sources, self.targets[at].iter().collect())
        };
        let pairs = respelt.into_par_iter().enumerate().map(pair).collect();
        (classifier, ParallelText { pairs })
    }

    /// The features of each gap of a message, and the mark that its standard form has there.
    fn gaps(&self, mut pieces: Vec<Piece<'_>>, target: &[&str]) -> Vec<(Vec<Key>, usize)> {
        let live: Vec<_> = (0..pieces.len()).filter(|&at| pieces[at].is_live()).collect();
        let (mut labels, mut word) = (vec![0; pieces.len()], None);
        for (from, to) in self.aligner.align(&live_keys(&pieces), target) {
            match (live[from].last(), word) {
                (Some(&at), _) if !pieces[at].is_mark() => word = Some(at),
                (_, Some(word)) => {
                    let marks =
                        target[to].iter().filter(|token| !token.contains(char::is_alphanumeric));
                    labels[word] =
                        marks.map(|marks| label_of(marks)).fold(labels[word], usize::max);
                }
                _ => {}
            }
        }
        let mut gaps = Vec::new();
        punctuation::decide(self.model, &mut pieces, |place, pieces| {
            gaps.push((place.features(pieces, self.noisy), labels[place.gap.word]));
            Some(labels[place.gap.word])
        });
        gaps
    }

    fn linked(&self, pieces: &[Piece<'_>], target: &[&str]) -> Source {
        let source = live_keys(pieces);
        let links = self.aligner.align(&source, target).into_iter().flat_map(|(from, to)| {
            from.flat_map(move |source| {
                to.clone().map(move |target| Link::new(source as u32, target as u32))
            })
        });
        (source.iter().collect(), links.collect())
    }
}
