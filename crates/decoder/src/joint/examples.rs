//! What the networks learn from, and in which order.

use std::ops::Range;

use mynah_vocab::{AlignedSentence, Corpus, Link, Rows};

use super::words::Token;

/// How many times an in-domain pair is seen in each pass.
const IN_DOMAIN_TURNS: usize = 6;
/// A pass over a corpus of more target words than this counts as several.
const PASS_WORDS: usize = 4_000_000;

/// A training corpus as the networks see it.
pub(super) struct Examples<'a> {
    pub(super) corpora: [&'a Corpus; 2],
    pub(super) links: &'a Rows<Link>,
    pub(super) in_domain: Range<usize>,
    /// By side and word id.
    pub(super) tokens: [Vec<Token>; 2],
}

impl Examples<'_> {
    pub(super) fn len(&self) -> usize {
        self.links.len().min(self.corpora[0].len()).min(self.corpora[1].len())
    }

    pub(super) fn sentence(&self, number: usize) -> AlignedSentence<'_> {
        let [source, target] = self.corpora.map(|side| &side.sentences()[number]);
        AlignedSentence { source, target, links: &self.links[number] }
    }

    /// Replaces `tokens` with those of one side of a pair.
    pub(super) fn read(&self, side: usize, number: usize, tokens: &mut Vec<Token>) {
        tokens.clear();
        tokens.extend(
            self.corpora[side].sentences()[number].iter().map(|id| self.tokens[side][id.index()]),
        );
    }

    /// The number of each pair to learn from, in a random order, with its learning rate. That falls
    /// from `first_rate` to nothing. A large corpus gets fewer `passes`.
    pub(super) fn schedule(
        &self,
        passes: usize,
        first_rate: f32,
        seed: u64,
    ) -> impl ExactSizeIterator<Item = (usize, f32)> {
        let words = self.corpora[1].sentences().items().len();
        let usable = (0..self.len()).filter(|&number| self.is_usable(number));
        let turns = |number| if self.in_domain.contains(&number) { IN_DOMAIN_TURNS } else { 1 };
        let usable = usable.flat_map(|number| std::iter::repeat_n(number as u32, turns(number)));
        let (mut numbers, mut all) = (usable.collect::<Vec<_>>(), Vec::new());
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..(passes * PASS_WORDS / words.max(1)).clamp(1, passes) {
            random.shuffle(&mut numbers);
            all.extend(&numbers);
        }
        let rate = first_rate / all.len() as f32;
        let left = (1..all.len() + 1).rev();
        all.into_iter()
            .zip(left)
            .map(move |(number, left): (u32, _)| (number as usize, rate * left as f32))
    }

    pub(super) fn is_usable(&self, number: usize) -> bool {
        let AlignedSentence { source, target, links } = self.sentence(number);
        let is_inside = |link: &Link| {
            (link.source as usize) < source.len() && (link.target as usize) < target.len()
        };
        (1..usize::from(u16::MAX)).contains(&source.len().max(target.len()))
            && !links.is_empty()
            && links.iter().all(is_inside)
    }
}
