//! What the links of a whole corpus say about each word, and with that, the links that an aligner
//! missed.

use std::borrow::Cow;

use hashbrown::HashMap;
use mynah_vocab::{AlignedSentence, Link, Meaning, Rows, Vocabulary, WordClass, WordId};
use rayon::prelude::*;

use super::conservation::{Conservation, meanings_of};
use super::trainer::PhraseTrainer;

/// A link from a content word to a function word is a translation if it has this share of the
/// content word's occurrences.
const WEAK_LINK_SHARE: f32 = 0.15;
/// An auxiliary is none of a source word that is linked to content words this often.
const STRONG_LINKS_SHARE: f32 = 0.4;
/// A link between content words is one if it has this share of the rarer word's occurrences.
const LINK_SHARE: f32 = 0.015;
/// A word without a link takes another's if the corpus has that link this many times as often.
const RIVAL_LEAD: u32 = 8;
/// A function word may go if the corpus leaves this share of its occurrences without a link.
const OPTIONAL_SHARE: f32 = 0.1;
/// A word is a part of what another means if it stands beside this share of its translations.
const NEIGHBOUR_SHARE: f32 = 0.25;
/// A word holds a negation if the other side has one more in this share of its sentences.
const NEGATIVE_SHARE: f32 = 0.3;
/// A gloss has at least one in this many of its word's occurrences.
const GLOSS_RARITY: u32 = 12;
/// The first bytes of a gloss, by which it is found inside a compound.
const STEM_BYTES: std::ops::RangeInclusive<usize> = 4..=6;
/// Longer sentences keep their links, since completing them is quadratic.
const MAX_WORDS: usize = 256;
const SENTENCES_PER_TASK: usize = 4096;

impl PhraseTrainer<'_> {
    /// Keeps only the pairs that say what their source says, given the meaning of each source and
    /// each target word. This takes the place of `keep_numbers` in the options.
    ///
    /// A pair is left out if a content word of either side has no counterpart, if its sides differ
    /// in their concepts, or if a word crosses a fence. Before that, content words without a link
    /// get one where the rest of the corpus shows which.
    #[must_use]
    pub fn conserving(
        self,
        source: impl Fn(&str) -> Meaning,
        target: impl Fn(&str) -> Meaning,
    ) -> Self {
        let meanings = [
            meanings_of(self.source.vocabulary(), source),
            meanings_of(self.target.vocabulary(), target),
        ];
        let glosses = Glosses::count(&self, &meanings);
        let links = Cow::Owned(glosses.complete(&self, &meanings));
        Self { links, conservation: Conservation::new(meanings, glosses.needs_counterpart), ..self }
    }
}

/// Counts of words and of pairs of a source and a target word.
struct Glosses {
    /// By side and word id.
    counts: [Vec<u32>; 2],
    needs_counterpart: [Vec<bool>; 2],
    /// How often the other side has a negation that the word's own side lacks.
    negated: [Vec<u32>; 2],
    /// How often a source word is linked to a content word.
    strong: Vec<u32>,
    linked: HashMap<[WordId; 2], u32>,
    /// How often one word of the pair had no link, and stood beside a word linked to the other.
    beside: HashMap<[WordId; 2], u32>,
}

impl Glosses {
    fn count(corpus: &PhraseTrainer<'_>, meanings: &[Vec<Meaning>; 2]) -> Self {
        let sentences = || (0..corpus.source.len()).map(|number| corpus.sentence(number));
        let count_links = || {
            let mut linked = HashMap::<_, u32>::new();
            for sentence in sentences() {
                for link in sentence.links {
                    *linked.entry(words_of(sentence, *link)).or_default() += 1;
                }
            }
            linked
        };
        let count_words = || {
            let mut counts = meanings.each_ref().map(|side| vec![0u32; side.len()]);
            let (mut unlinked, mut beside, mut is_linked) =
                (counts.clone(), HashMap::new(), vec![]);
            let mut negated = counts.clone();
            for (sentence, side) in sentences().flat_map(|sentence| [(sentence, 0), (sentence, 1)])
            {
                let words = [sentence.source, sentence.target][side];
                let lacks_negation = lacks_negation(meanings, sentence, side);
                is_linked.clear();
                is_linked.resize(words.len(), false);
                sentence.links.iter().for_each(|&link| is_linked[ends(link)[side]] = true);
                for (at, word) in words.iter().enumerate() {
                    counts[side][word.index()] += 1;
                    negated[side][word.index()] += u32::from(lacks_negation);
                    unlinked[side][word.index()] += u32::from(!is_linked[at]);
                    if !is_linked[at] && meanings[side][word.index()].class == WordClass::Content {
                        for link in links_beside(meanings, sentence, side, at) {
                            *beside.entry(words_of(sentence, link)).or_default() += 1;
                        }
                    }
                }
            }
            (counts, unlinked, negated, beside)
        };
        let (linked, (counts, unlinked, negated, beside)) = rayon::join(count_links, count_words);
        let mut strong = vec![0; meanings[0].len()];
        for ([source, target], count) in &linked {
            strong[source.index()] +=
                count * u32::from(meanings[1][target.index()].class == WordClass::Content);
        }
        let needs_counterpart = [0, 1].map(|side| {
            let words = meanings[side].iter().zip(&counts[side]).zip(&unlinked[side]);
            let needs =
                |((meaning, &count), &unlinked): ((&Meaning, &u32), &u32)| match meaning.class {
                    WordClass::Content => true,
                    WordClass::Function | WordClass::Auxiliary => {
                        (unlinked as f32) < OPTIONAL_SHARE * count as f32
                    }
                    _ => false,
                };
            words.map(needs).collect()
        });
        Self { counts, needs_counterpart, negated, strong, linked, beside }
    }

    /// For each word of each side, whether it is linked to one that can carry its meaning.
    fn counterparts(
        &self,
        meanings: &[Vec<Meaning>; 2],
        sentence: AlignedSentence<'_>,
    ) -> [Vec<bool>; 2] {
        let mut found = [sentence.source, sentence.target].map(|words| vec![false; words.len()]);
        let words = [sentence.source, sentence.target];
        let unlinked = [0, 1].map(|side| {
            let is_free = |&at: &usize| {
                meanings[side][words[side][at].index()].class == WordClass::Content
                    && sentence.links.iter().all(|&link| ends(link)[side] != at)
            };
            (0..words[side].len()).filter(is_free).map(|at| words[side][at]).collect::<Vec<_>>()
        });
        for &link in sentence.links {
            let pair = words_of(sentence, link);
            let [source, target] = [0, 1].map(|side| meanings[side][pair[side].index()]);
            let is_content = [source, target].map(|word| word.class == WordClass::Content);
            let is_translation = match is_content {
                _ if source.concept.is_some() && source.concept == target.concept => true,
                [true, true] => self.is_credible(pair, &unlinked),
                [true, false] => {
                    let word = pair[0].index();
                    let has_better = self.strong[word] as f32
                        >= STRONG_LINKS_SHARE * self.counts[0][word] as f32;
                    !(has_better && target.class == WordClass::Auxiliary)
                        && self.has_share(&self.linked, pair, 0, WEAK_LINK_SHARE)
                }
                [false, true] => self.has_share(&self.linked, pair, 1, WEAK_LINK_SHARE),
                [false, false] => true,
            };
            for side in 0..2 {
                found[side][ends(link)[side]] |= is_translation || !is_content[side];
            }
        }
        found
    }

    /// Whether two linked content words translate each other, given those that have no link. An
    /// aligner that favours the diagonal links `yesterday` to a final verb, and leaves `gestern`.
    fn is_credible(&self, pair: [WordId; 2], unlinked: &[Vec<WordId>; 2]) -> bool {
        let count = self.linked[&pair];
        let has_rival = |side: usize| {
            unlinked[side].iter().any(|&rival| {
                let other = if side == 0 { [rival, pair[1]] } else { [pair[0], rival] };
                self.linked.get(&other).is_some_and(|&rival| rival / RIVAL_LEAD > count)
            })
        };
        count as f32 >= LINK_SHARE * self.rarer_count(pair) as f32
            && !(has_rival(0) || has_rival(1))
    }

    fn is_negative(&self, side: usize, word: WordId) -> bool {
        let least = (NEGATIVE_SHARE * self.counts[side][word.index()] as f32).max(2.0);
        self.negated[side][word.index()] as f32 >= least
    }

    fn rarer_count(&self, pair: [WordId; 2]) -> u32 {
        self.counts[0][pair[0].index()].min(self.counts[1][pair[1].index()])
    }

    /// Whether `pair` was counted more than once, and for `share` of the occurrences of one word.
    fn has_share(
        &self,
        pairs: &HashMap<[WordId; 2], u32>,
        pair: [WordId; 2],
        side: usize,
        share: f32,
    ) -> bool {
        let least = (share * self.counts[side][pair[side].index()] as f32).max(2.0);
        pairs.get(&pair).is_some_and(|&count| count as f32 >= least)
    }

    /// The links of a corpus. A content word without a counterpart loses its links, and gets better
    /// ones if there are any.
    fn complete(&self, corpus: &PhraseTrainer<'_>, meanings: &[Vec<Meaning>; 2]) -> Rows<Link> {
        let vocabularies = [corpus.source.vocabulary(), corpus.target.vocabulary()];
        let completer =
            Completer { glosses: self, meanings, vocabularies, stems: self.stems(vocabularies) };
        let tasks = (0..corpus.source.len()).into_par_iter().step_by(SENTENCES_PER_TASK);
        let parts: Vec<Rows<Link>> = tasks
            .map(|first| {
                let numbers = (first..corpus.source.len()).take(SENTENCES_PER_TASK);
                numbers.map(|number| completer.links(corpus.sentence(number))).collect()
            })
            .collect();
        let mut links = Rows::new();
        parts.into_iter().for_each(|part| links.append(part));
        links
    }

    /// By side and word id, how its usual translations start.
    fn stems<'v>(&self, vocabularies: [&'v Vocabulary; 2]) -> [Vec<Vec<&'v str>>; 2] {
        [0, 1].map(|side| {
            let mut stems = vec![Vec::new(); self.counts[side].len()];
            for (pair, &count) in self.linked.iter().filter(|entry| *entry.1 >= 2) {
                let gloss = vocabularies[1 - side].word(pair[1 - side]);
                if count >= self.counts[side][pair[side].index()] / GLOSS_RARITY
                    && gloss.len() >= *STEM_BYTES.start()
                {
                    let stem = &gloss[..gloss.floor_char_boundary(*STEM_BYTES.end())];
                    stems[pair[side].index()].push(stem);
                }
            }
            stems
        })
    }
}

struct Completer<'a> {
    glosses: &'a Glosses,
    meanings: &'a [Vec<Meaning>; 2],
    vocabularies: [&'a Vocabulary; 2],
    stems: [Vec<Vec<&'a str>>; 2],
}

impl Completer<'_> {
    fn links(&self, sentence: AlignedSentence<'_>) -> Vec<Link> {
        let (words, mut links) = ([sentence.source, sentence.target], sentence.links.to_vec());
        if words.iter().any(|words| words.len() > MAX_WORDS) {
            return links;
        }
        let counterparts = self.glosses.counterparts(self.meanings, sentence);
        links.retain(|&link| (0..2).all(|side| counterparts[side][ends(link)[side]]));
        let mut orphans = [0, 1].map(|side| {
            let is_orphan = |&at: &usize| {
                let class = self.meanings[side][words[side][at].index()].class;
                !counterparts[side][at] && matches!(class, WordClass::Content | WordClass::Negation)
            };
            (0..words[side].len()).filter(is_orphan).collect::<Vec<_>>()
        });
        // Two that translate each other elsewhere, such as verbs that stand far apart.
        let [sources, targets] = &mut orphans;
        sources.retain(|&source| {
            let affinity = |index: usize| {
                let affinity = self.affinity([words[0][source], words[1][targets[index]]])?;
                Some((affinity, std::cmp::Reverse(index)))
            };
            let Some((_, index)) = (0..targets.len()).filter_map(affinity).max() else {
                return true;
            };
            links.push(Link::new(source as u32, targets.remove(index.0) as u32));
            false
        });
        // One of several words that translate a single one, as `minister` in `finance minister`.
        for (side, orphans) in orphans.into_iter().enumerate() {
            for at in orphans {
                let mut beside = links_beside(self.meanings, sentence, side, at);
                links.extend(beside.find(|&link| self.is_part(words_of(sentence, link), side)));
            }
        }
        // `unable` is no translation of `konnte`, whose `nicht` stands far away.
        for side in (0..2).filter(|&side| lacks_negation(self.meanings, sentence, side)) {
            links.retain(|&link| !self.glosses.is_negative(side, words_of(sentence, link)[side]));
        }
        links.sort_unstable();
        links.dedup();
        links
    }

    /// How surely two words translate each other, if they may.
    fn affinity(&self, pair: [WordId; 2]) -> Option<u32> {
        let [source, target] = [0, 1].map(|side| self.meanings[side][pair[side].index()].concept);
        if source.is_some() && source == target {
            return Some(u32::MAX);
        }
        let least = LINK_SHARE * self.glosses.rarer_count(pair) as f32;
        self.glosses.linked.get(&pair).copied().filter(|&count| count as f32 >= least)
    }

    /// Whether the word of `side` is a part of what the other one means.
    fn is_part(&self, pair: [WordId; 2], side: usize) -> bool {
        let whole = self.vocabularies[1 - side].word(pair[1 - side]);
        let is_inside = |stem: &&str| whole.len() >= stem.len() + 3 && whole.contains(stem);
        self.glosses.has_share(&self.glosses.beside, pair, 1 - side, NEIGHBOUR_SHARE)
            || self.stems[side][pair[side].index()].iter().any(is_inside)
    }
}

/// Whether one side has fewer negations than the other.
fn lacks_negation(
    meanings: &[Vec<Meaning>; 2],
    sentence: AlignedSentence<'_>,
    side: usize,
) -> bool {
    let negations = |side: usize| {
        let words = [sentence.source, sentence.target][side].iter();
        words.filter(|word| meanings[side][word.index()].class == WordClass::Negation).count()
    };
    negations(side) < negations(1 - side)
}

/// Links from the word at `at` of one side to the content words that its neighbours are linked to.
/// A function word between them does not count, as in `minister of finance`.
fn links_beside<'a>(
    meanings: &'a [Vec<Meaning>; 2],
    sentence: AlignedSentence<'a>,
    side: usize,
    at: usize,
) -> impl Iterator<Item = Link> + 'a {
    let words = [sentence.source, sentence.target];
    let class = move |side: usize, at: usize| meanings[side][words[side][at].index()].class;
    sentence.links.iter().filter_map(move |&link| {
        let mut ends = ends(link);
        let is_near = match ends[side].abs_diff(at) {
            2 => class(side, ends[side].midpoint(at)) == WordClass::Function,
            distance => distance == 1,
        };
        let is_content = is_near && class(1 - side, ends[1 - side]) == WordClass::Content;
        ends[side] = at;
        is_content.then(|| Link::new(ends[0] as u32, ends[1] as u32))
    })
}

#[inline]
fn ends(link: Link) -> [usize; 2] {
    [link.source as usize, link.target as usize]
}

#[inline]
fn words_of(sentence: AlignedSentence<'_>, link: Link) -> [WordId; 2] {
    [sentence.source[link.source as usize], sentence.target[link.target as usize]]
}
