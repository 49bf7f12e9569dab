//! Pruning: a pair that occurs once stays only if new text is likely to need it.
//!
//! ```text
//! usefulness(f,e) = ln c(f) + Σ over the words w of f (0.11 ln p(w) - 0.4)
//!                   + 1.1 [its links cross] - 0.25 (merit of the best translation of f - merit of e)
//! ```
//!
//! The first line says how likely f is to come again, and the second whether the search would then
//! choose e and could not compose it from shorter pairs. The factors were fitted by logistic
//! regression to the pairs whose absence changed a translation of held-out text.

use mynah_vocab::{Corpus, WordId};

use super::{options::Pruning, score::PairCount};
use crate::link_grid::LinkGrid;

const PER_LOG_PROBABILITY: f64 = 0.11;
const PER_WORD: f64 = -0.4;
const CROSSING: f64 = 1.1;
const PER_MERIT: f64 = 0.25;
/// Merit weighs the four scores about as tuning does.
const MERIT: [f64; 4] = [1.0, 0.6, 1.4, 0.8];
/// With fewer words than this a table is small and every pair counts, so the threshold falls by
/// [`LENIENCE`] times the logarithm of the ratio.
const AMPLE_WORDS: f64 = 3e6;
const LENIENCE: f64 = 1.5;

pub(super) struct Pruner {
    /// What each source word adds to usefulness.
    words: Vec<f32>,
    threshold: f64,
    translations: usize,
}

/// What pruning asks about a translation.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) count: PairCount,
    pub(super) scores: [f64; 4],
    pub(super) links: LinkGrid,
    /// A place of its source phrase in the corpus.
    pub(super) source_at: u32,
}

impl Pruner {
    pub(super) fn new(source: &Corpus, Pruning { threshold, translations, .. }: Pruning) -> Self {
        let total = source.sentences().items().len() as f64;
        let word = |count| PER_LOG_PROBABILITY * libm::log(count as f64 / total) + PER_WORD;
        Self {
            words: source.counts().into_iter().map(|count| word(count) as f32).collect(),
            threshold: threshold - LENIENCE * libm::log(AMPLE_WORDS / total).max(0.0),
            translations,
        }
    }

    /// Whether a pair is useful enough, with this much for its source's count and its merit.
    #[inline]
    pub(super) fn is_useful(&self, source: &[WordId], links: LinkGrid, rest: f64) -> bool {
        let words: f32 = source.iter().map(|word| self.words[word.index()]).sum();
        let lack = self.threshold - f64::from(words) - rest;
        lack <= 0.0 || (lack <= CROSSING && !links.links().map(|link| link.source).is_sorted())
    }

    /// Leaves out of a phrase's `pairs` those that are not useful, or have too many better ones.
    /// In-domain pairs all stay, and so does the best translation of a single word.
    pub(super) fn retain<T>(&self, source: &[WordId], pairs: &mut Vec<(Evidence, T)>) {
        let merit = |pair: &Evidence| (0..4).map(|at| MERIT[at] * pair.scores[at]).sum::<f64>();
        // One place can give several pairs, which differ in unaligned target words.
        pairs.sort_by_key(|(pair, _)| (pair.count.occurrences == 1).then_some(pair.source_at));
        let same_place = |(a, _): &(Evidence, T), (b, _): &(Evidence, T)| {
            a.count.occurrences == 1 && a.source_at == b.source_at
        };
        let places: u64 = pairs.chunk_by(same_place).map(|same| same[0].0.count.occurrences).sum();
        let frequency = if places == 1 { 0.0 } else { libm::log(places as f64) };

        pairs.sort_by(|a, b| merit(&b.0).total_cmp(&merit(&a.0)));
        let (best, mut ranks) = (merit(&pairs[0].0), 1..);
        pairs.retain(|(pair, _)| {
            let is_near_the_top = ranks.next() <= Some(self.translations.max(1));
            let is_sure = source.len() == 1 || pair.count.occurrences > 1;
            let rest = frequency - PER_MERIT * (best - merit(pair));
            pair.count.in_domain > 0
                || is_near_the_top && (is_sure || self.is_useful(source, pair.links, rest))
        });
    }
}
