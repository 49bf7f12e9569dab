//! Lexical weighting: Koehn, "Statistical Machine Translation", 2010, section 5.3.3.
//!
//! ```text
//! w(e|f)       = links between the words f and e / links of f
//! lex(e|f, a)  = Π over the words eᵢ:  the mean of w(eᵢ|fⱼ) over its links (i, j), or w(eᵢ|NULL)
//! ```

use hashbrown::HashMap;
use mynah_vocab::{AlignedSentence, Occurrence, Span, WordId};
use rayon::prelude::*;

use super::{records::LEXICAL_STEPS, trainer::PhraseTrainer};

/// Moses keeps seven decimals of each probability.
const DECIMALS: f64 = 1e7;
/// Each shard's thread reads the whole corpus, so more would gain little.
const MAX_SHARDS: usize = 8;

/// How often words are linked to each other and to nothing.
pub(super) struct Lexicon {
    /// By the low bits of the source word.
    links: Vec<HashMap<(u32, u32), u32>>,
    /// Of the source words, then of the target words.
    sides: [Side; 2],
}

struct Side {
    /// Each word's links, plus its occurrences without one.
    totals: Vec<u64>,
    /// The probability of each word given no word.
    unlinked: Vec<f64>,
}

impl Lexicon {
    pub(super) fn count(corpus: &PhraseTrainer<'_>) -> Self {
        let shards = 1 << rayon::current_num_threads().min(MAX_SHARDS).ilog2();
        let count_links = |shard| {
            let mut counts = HashMap::new();
            for (sentence, weight) in corpus.weighted_sentences() {
                for link in sentence.links {
                    let source = sentence.source[link.source as usize];
                    if source.index() & (shards - 1) == shard {
                        let target = sentence.target[link.target as usize];
                        let count: &mut u32 = counts.entry(key(source, target)).or_default();
                        *count = count.saturating_add(weight as u32);
                    }
                }
            }
            counts
        };
        let (links, (source, target)) = rayon::join(
            || (0..shards).into_par_iter().map(count_links).collect(),
            || rayon::join(|| Side::count(corpus, 0), || Side::count(corpus, 1)),
        );
        Self { links, sides: [source, target] }
    }

    pub(super) fn bytes(&self) -> usize {
        let words: usize = self.sides.iter().map(|side| side.totals.len()).sum();
        16 * words + self.links.iter().map(HashMap::allocation_size).sum::<usize>()
    }

    /// No link leaves a phrase, so a word adds the same factor to every phrase that it is in.
    pub(super) fn weigh(&self, sentence: AlignedSentence<'_>, weights: &mut SpanWeights) {
        let words = [sentence.source, sentence.target];
        for (linked, words) in weights.linked.iter_mut().zip(words) {
            linked.clear();
            linked.resize(words.len(), (0.0, 0));
        }
        // In a loop of their own, the look-ups wait for memory together.
        weights.counts.clear();
        weights.counts.extend(sentence.links.iter().map(|link| {
            let source = sentence.source[link.source as usize];
            let counts = &self.links[source.index() & (self.links.len() - 1)];
            counts[&key(source, sentence.target[link.target as usize])]
        }));
        for (link, &count) in sentence.links.iter().zip(&weights.counts) {
            let (at, count) = ([link.source as usize, link.target as usize], f64::from(count));
            for side in 0..2 {
                let given = self.sides[1 - side].totals[words[1 - side][at[1 - side]].index()];
                let (sum, links) = &mut weights.linked[side][at[side]];
                (*sum, *links) = (*sum + rounded(count / given as f64), *links + 1);
            }
        }
        for (side, before) in weights.before.iter_mut().enumerate() {
            let mut total = 0i32;
            before.clear();
            before.push(total);
            before.extend(words[side].iter().zip(&weights.linked[side]).map(|(word, &linked)| {
                let probability = match linked {
                    (_, 0) => self.sides[side].unlinked[word.index()],
                    (sum, links) => sum / f64::from(links),
                };
                total = total.wrapping_add((libm::log(probability) * LEXICAL_STEPS - 0.5) as i32);
                total
            }));
        }
    }
}

impl Side {
    /// Counts the source side, 0, or the target side, 1.
    fn count(corpus: &PhraseTrainer<'_>, side: usize) -> Self {
        let len = [corpus.source, corpus.target][side].vocabulary().len();
        let (mut totals, mut unlinked, mut links) = (vec![0; len], vec![0; len], Vec::new());
        for (sentence, weight) in corpus.weighted_sentences() {
            let words: &[WordId] = [sentence.source, sentence.target][side];
            links.clear();
            links.resize(words.len(), 0u64);
            for link in sentence.links {
                links[[link.source, link.target][side] as usize] += 1;
            }
            for (word, &links) in words.iter().zip(&links) {
                totals[word.index()] += weight * links.max(1);
                unlinked[word.index()] += weight * u64::from(links == 0);
            }
        }
        let all = unlinked.iter().sum::<u64>().max(1) as f64;
        Self { totals, unlinked: unlinked.iter().map(|&n| rounded(n as f64 / all)).collect() }
    }
}

#[inline]
fn key(source: WordId, target: WordId) -> (u32, u32) {
    (source.get(), target.get())
}

/// Never 0, which in Moses rules out the rare partners of a very frequent word.
#[inline]
fn rounded(probability: f64) -> f64 {
    /// Adding it leaves no bit for a fraction, so the sum is rounded, with ties to even.
    const WHOLE: f64 = (1u64 << 52) as f64;
    (probability * DECIMALS + WHOLE - WHOLE).max(1.0) / DECIMALS
}

/// The lexical weights of the spans of one sentence pair.
#[derive(Default)]
pub(super) struct SpanWeights {
    /// How often each link's words are linked.
    counts: Vec<u32>,
    /// For each word of each side, the sum of its links' probabilities, and their number.
    linked: [Vec<(f64, u32)>; 2],
    /// The wrapping sum of the logarithms before each position.
    before: [Vec<i32>; 2],
}

impl SpanWeights {
    #[inline]
    pub(super) fn of(&self, occurrence: Occurrence) -> [i32; 2] {
        let sum = |before: &[i32], span: Span| {
            before[span.end as usize].wrapping_sub(before[span.start as usize])
        };
        [sum(&self.before[0], occurrence.source), sum(&self.before[1], occurrence.target)]
    }
}
