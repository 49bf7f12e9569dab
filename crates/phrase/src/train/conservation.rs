//! Telling whether a phrase pair says what its source says.

use mynah_vocab::{AlignedSentence, Meaning, Occurrence, Placeholder, Span};
use mynah_vocab::{Vocabulary, WordClass, WordId};

use crate::link_grid::LinkGrid;

/// How far after a negation the word that it negates is looked for.
const NEGATION_REACH: usize = 3;

/// What pairs must keep of each word. Empty if they may change anything.
#[derive(Default)]
pub(super) struct Conservation {
    /// By side and word id.
    meanings: [Vec<Meaning>; 2],
    /// By side and word id. Without them, any word may go without a link.
    needs_link: Option<[Vec<bool>; 2]>,
}

/// What is known about the words of one sentence pair.
#[derive(Default)]
pub(super) struct SentenceFacts {
    /// By side and position.
    flags: [Vec<u8>; 2],
    /// By side, how many words before each position are banned, and how many have a concept.
    before: [Vec<[u32; 2]>; 2],
}

/// No pair may hold the word.
const BANNED: u8 = 1;
const HAS_CONCEPT: u8 = 2;
const LINKED: u8 = 4;
/// No pair may end with the word.
const NOT_LAST: u8 = 8;

impl Conservation {
    pub(super) fn new(meanings: [Vec<Meaning>; 2], needs_link: [Vec<bool>; 2]) -> Self {
        Self { meanings, needs_link: Some(needs_link) }
    }

    /// Asks only that the digits of a source number are in the target too.
    pub(super) fn of_numbers(source: &Vocabulary, target: &Vocabulary) -> Self {
        // A final point makes an ordinal, which is often spelled out.
        let number = |word: &str| {
            let is_number =
                word.ends_with(|c: char| c.is_ascii_digit()) && !word.contains(char::is_alphabetic);
            Meaning::of_digits(word).filter(|_| is_number).unwrap_or_default()
        };
        let digits = |word: &str| {
            let mut meaning = Meaning::of_digits(word).unwrap_or_default();
            meaning.is_ambiguous = true;
            meaning
        };
        Self {
            meanings: [meanings_of(source, number), meanings_of(target, digits)],
            needs_link: None,
        }
    }

    /// Studies a sentence pair, and tells whether any of its phrase pairs can be unfaithful.
    pub(super) fn prepare(&self, sentence: AlignedSentence<'_>, facts: &mut SentenceFacts) -> bool {
        if self.meanings[0].is_empty() {
            return false;
        }
        let words = [sentence.source, sentence.target];
        for (side, words) in words.into_iter().enumerate() {
            let flag =
                |word: &WordId| HAS_CONCEPT * u8::from(self.of(side, *word).concept.is_some());
            facts.flags[side].clear();
            facts.flags[side].extend(words.iter().map(flag));
        }
        if let Some(needs_link) = &self.needs_link {
            self.ban_lost_words(needs_link, sentence, &mut facts.flags);
        }
        for (before, flags) in facts.before.iter_mut().zip(&facts.flags) {
            let mut sums = [0, 0];
            before.clear();
            before.push(sums);
            before.extend(flags.iter().map(|&flags| {
                sums = [sums[0] + u32::from(flags & BANNED), sums[1] + u32::from(flags >> 1 & 1)];
                sums
            }));
        }
        true
    }

    /// No link leaves a phrase pair, so a word that is lost is lost in every pair that holds it.
    fn ban_lost_words(
        &self,
        needs_link: &[Vec<bool>; 2],
        sentence: AlignedSentence<'_>,
        flags: &mut [Vec<u8>; 2],
    ) {
        for (side, flags) in flags.iter_mut().enumerate() {
            let words = [sentence.source, sentence.target][side];
            let class = |at: usize| self.of(side, words[at]).class;
            sentence
                .links
                .iter()
                .for_each(|link| flags[[link.source, link.target][side] as usize] |= LINKED);
            for (at, word) in words.iter().enumerate() {
                if flags[at] & LINKED != 0 {
                    continue;
                }
                flags[at] |= BANNED * u8::from(needs_link[side][word.index()]);
                if side == 0 && class(at) == WordClass::Auxiliary {
                    let has_verb = at + 1 < words.len()
                        && matches!(
                            class(at + 1),
                            WordClass::Content | WordClass::Negation | WordClass::Auxiliary
                        );
                    flags[at] |= if has_verb { NOT_LAST } else { BANNED };
                }
                // The other side has it inside a word, as `unable` has. A pair of that word and
                // the one that is negated here would say the opposite.
                if class(at) == WordClass::Negation {
                    let mut next = (at + 1..words.len()).take(NEGATION_REACH);
                    if let Some(negated) = next.find(|&at| class(at) == WordClass::Content) {
                        flags[negated] |= BANNED;
                    }
                }
            }
        }
    }

    /// Whether a pair of a [prepared](Self::prepare) sentence keeps what it must.
    #[inline]
    pub(super) fn holds(
        &self,
        sentence: AlignedSentence<'_>,
        facts: &SentenceFacts,
        Occurrence { source, target }: Occurrence,
        grid: LinkGrid,
    ) -> bool {
        let has = |bit: usize| {
            let within = |before: &[[u32; 2]], span: Span| {
                before[span.end as usize][bit] > before[span.start as usize][bit]
            };
            within(&facts.before[0], source) || within(&facts.before[1], target)
        };
        let is_clitic =
            |at: u32| sentence.target.get(at as usize).is_some_and(|&id| self.of(1, id).is_clitic);
        let is_cut = facts.flags[0][source.end as usize - 1] & NOT_LAST != 0;
        if has(0) || is_cut || is_clitic(target.start) || is_clitic(target.end) {
            return false;
        }
        let phrases = [&sentence.source[source.range()], &sentence.target[target.range()]];
        !has(1) || (self.keeps_concepts(phrases) && self.respects_fences(phrases, grid))
    }

    /// Whether each side has each concept at least as often as the other surely has it.
    fn keeps_concepts(&self, phrases: [&[WordId]; 2]) -> bool {
        let meanings = |side: usize| phrases[side].iter().map(move |&word| self.of(side, word));
        (0..2).all(|side| {
            let sure = || meanings(side).filter(|word| !word.is_ambiguous).flat_map(|w| w.concept);
            sure().all(|concept| {
                let others = meanings(1 - side).filter(|other| other.concept == Some(concept));
                sure().filter(|&own| own == concept).count() <= others.count()
            })
        })
    }

    /// Whether each word has as many fences before it as its translation has.
    fn respects_fences(&self, phrases: [&[WordId]; 2], grid: LinkGrid) -> bool {
        let class = |side: usize, at: u32| self.of(side, phrases[side][at as usize]).class;
        let fences = |side, end| (0..end).filter(|&at| class(side, at) == WordClass::Fence).count();
        let is_mark = |class| matches!(class, WordClass::Fence | WordClass::Punctuation);
        grid.links().all(|link| {
            is_mark(class(0, link.source)) || fences(0, link.source) == fences(1, link.target)
        })
    }

    #[inline]
    fn of(&self, side: usize, word: WordId) -> Meaning {
        self.meanings[side][word.index()]
    }
}

/// By word id. Reserved words are marks, since placeholders have a check of their own.
pub(super) fn meanings_of(words: &Vocabulary, meaning: impl Fn(&str) -> Meaning) -> Vec<Meaning> {
    let reserved = std::iter::repeat_n(Meaning::new(WordClass::Punctuation), WordId::RESERVED);
    reserved.chain(words.words().map(|(_, word)| meaning(word))).collect()
}

#[inline]
pub(crate) fn has_placeholder(words: &[WordId]) -> bool {
    words.iter().any(|&word| Placeholder::from_id(word).is_some())
}

/// Whether two phrases have the same placeholders, each as often.
pub(crate) fn placeholders_agree(source: &[WordId], target: &[WordId]) -> bool {
    let count = |words: &[WordId], word| words.iter().filter(|&&other| other == word).count();
    let mut words = source.iter().chain(target).copied();
    words.all(|word| {
        Placeholder::from_id(word).is_none() || count(source, word) == count(target, word)
    })
}
