//! The orientations of a phrase pair where it occurs in training.

use mynah_vocab::Orientation::{self, Discontinuous, Monotone, Swap};
use mynah_vocab::{AlignedSentence, Link, Occurrence, Span};

/// A longer block is not looked for, which keeps the time linear in the length of a sentence.
const MAX_BLOCK_WORDS: usize = 128;

/// The links of a sentence pair, by target word.
#[derive(Default)]
pub(crate) struct LinkIndex {
    targets: Vec<TargetWord>,
    /// The number of links of the source words before each position.
    links_before: Vec<u32>,
}

#[derive(Clone, Copy)]
struct TargetWord {
    /// Bit `position % 64` for each of its source words.
    positions: u64,
    /// From its first source word to its last.
    hull: Span,
    links: u32,
}

const UNLINKED: TargetWord = TargetWord { positions: 0, hull: Span::new(u32::MAX, 0), links: 0 };

impl LinkIndex {
    pub(crate) fn prepare(&mut self, sentence: AlignedSentence<'_>) {
        self.targets.clear();
        self.targets.resize(sentence.target.len(), UNLINKED);
        self.links_before.clear();
        for (before, link) in (0..).zip(sentence.links) {
            let word = &mut self.targets[link.target as usize];
            word.positions |= 1 << (link.source % 64);
            word.hull = Span::new(word.hull.start.min(link.source), link.source + 1);
            word.links += 1;
            self.links_before.resize(link.source as usize + 1, before);
        }
        self.links_before.resize(sentence.source.len() + 1, sentence.links.len() as u32);
    }

    /// Towards the previous and the next target word, by whether it is linked to the source word
    /// on one side of the phrase or on the other. The two far corners count as links.
    #[inline]
    pub(crate) fn by_words(
        &self,
        sentence: AlignedSentence<'_>,
        at: Occurrence,
    ) -> [Orientation; 2] {
        let source_len = sentence.source.len() as u32;
        let (left, right) = (at.source.start.wrapping_sub(1), at.source.end);
        let orientation = |target: u32, straight: u32, crossed: u32, corner: u32| {
            let Some(word) = self.targets.get(target as usize) else {
                return if straight == corner { Monotone } else { Discontinuous };
            };
            let is_linked = |source: u32| {
                let may_be = (source < source_len) & (word.positions >> (source % 64) & 1 == 1);
                match source_len <= 64 {
                    true => may_be,
                    false => {
                        may_be && sentence.links.binary_search(&Link::new(source, target)).is_ok()
                    }
                }
            };
            let links = usize::from(is_linked(straight)) + 2 * usize::from(is_linked(crossed));
            [Discontinuous, Monotone, Swap, Discontinuous][links]
        };
        [
            orientation(at.target.start.wrapping_sub(1), left, right, u32::MAX),
            orientation(at.target.end, right, left, source_len),
        ]
    }

    /// Towards the phrase pairs, of any length, that end just before it and start just after it
    /// in the target.
    #[inline]
    pub(crate) fn by_blocks(&self, at: Occurrence) -> [Orientation; 2] {
        let before = self.targets[..at.target.start as usize].iter().rev();
        let after = self.targets[at.target.end as usize..].iter();
        [self.adjoining(before, at.source, true), self.adjoining(after, at.source, false)]
    }

    /// Grows a block over `words` until it is a phrase pair next to `source`, or lies on both sides.
    #[inline]
    fn adjoining<'a>(
        &self,
        words: impl Iterator<Item = &'a TargetWord>,
        source: Span,
        left_is_monotone: bool,
    ) -> Orientation {
        let before = |position: u32| self.links_before[position as usize];
        let (mut hull, mut links) = (UNLINKED.hull, 0);
        for word in words.take(MAX_BLOCK_WORDS).filter(|word| word.links > 0) {
            hull = Span::new(hull.start.min(word.hull.start), hull.end.max(word.hull.end));
            links += word.links;
            let is_left = hull.start < source.start;
            if is_left && hull.end > source.start {
                return Discontinuous;
            }
            let reach = if is_left { (hull.start, source.start) } else { (source.end, hull.end) };
            if before(reach.1) - before(reach.0) == links {
                return if is_left == left_is_monotone { Monotone } else { Swap };
            }
        }
        // With no linked word left on this side of either sentence, the phrase meets the corner.
        let all = self.links_before[self.links_before.len() - 1];
        let outside =
            if left_is_monotone { before(source.start) } else { all - before(source.end) };
        if links == 0 && outside == 0 { Monotone } else { Discontinuous }
    }
}
