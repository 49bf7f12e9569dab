//! Phrase extraction: Koehn, "Statistical Machine Translation", 2010, section 5.2.
//!
//! ```text
//! a pair of spans (f, e) is consistent with the alignment A  ⇔
//!     some link (i, j) of A has i in f and j in e,  and for every link:  i in f ⇔ j in e
//! ```
//!
//! For each target span, find the least source span that covers its links. The pair is consistent
//! if both spans have equally many links, and stays so as the source takes in unaligned neighbours.

use mynah_vocab::{Link, Occurrence, Span, WordId};

use crate::link_grid::LinkGrid;

/// The longest phrase that can be extracted. Imported tables may have longer ones.
pub const MAX_PHRASE_LEN: usize = 8;

/// Every pair of spans of up to `max_len` words that has a link inside and none leaving it.
///
/// Links past the end of a sentence are ignored, and `max_len` is cut to [`MAX_PHRASE_LEN`].
///
/// ```
/// use mynah_vocab::{Link, Span};
///
/// // `a b` and `x y z`, where `y` has no link: `b` pairs with `y z` and with `z`.
/// let pairs = mynah_phrase::extract(2, 3, &[Link::new(0, 0), Link::new(1, 2)], 7);
/// let of_b = pairs.iter().filter(|pair| pair.source == Span::new(1, 2));
/// assert!(of_b.map(|pair| pair.target).eq([Span::new(1, 3), Span::new(2, 3)]));
/// ```
pub fn extract(
    source_len: usize,
    target_len: usize,
    links: &[Link],
    max_len: usize,
) -> Vec<Occurrence> {
    let mut links = links.to_vec();
    links.retain(|&link| is_inside(link, source_len, target_len));
    let mut occurrences = Vec::new();
    let mut extractor = Extractor::default();
    extractor.prepare(source_len, target_len, &links);
    extractor.for_each(max_len.min(MAX_PHRASE_LEN), |pair, _| occurrences.push(pair));
    occurrences
}

pub(crate) fn is_inside(link: Link, source_len: usize, target_len: usize) -> bool {
    (link.source as usize) < source_len && (link.target as usize) < target_len
}

/// Scratch space for extraction.
#[derive(Default)]
pub(crate) struct Extractor {
    targets: Vec<TargetWord>,
    /// The number of links of the source words before each position.
    links_before: Vec<u32>,
}

/// The source words to which one target word is linked.
#[derive(Clone, Copy)]
struct TargetWord {
    first: u32,
    /// The position after the last.
    end: u32,
    links: u32,
    /// Bit `position % 8`, which is unambiguous whenever the word can be in a phrase.
    positions: u8,
}

impl Extractor {
    /// Takes in a sentence pair whose links are all inside it.
    pub(crate) fn prepare(&mut self, source_len: usize, target_len: usize, links: &[Link]) {
        self.targets.clear();
        self.targets
            .resize(target_len, TargetWord { first: u32::MAX, end: 0, links: 0, positions: 0 });
        self.links_before.clear();
        self.links_before.resize(source_len + 1, 0);
        for link in links {
            let word = &mut self.targets[link.target as usize];
            word.first = word.first.min(link.source);
            word.end = word.end.max(link.source + 1);
            word.links += 1;
            word.positions |= 1 << (link.source % 8);
            self.links_before[link.source as usize + 1] += 1;
        }
        for position in 0..source_len {
            self.links_before[position + 1] += self.links_before[position];
        }
    }

    #[inline]
    pub(crate) fn for_each(&self, max_len: usize, mut visit: impl FnMut(Occurrence, LinkGrid)) {
        for start in 0..self.targets.len() {
            let (mut linked, mut links, mut grid) = (Span::new(u32::MAX, 0), 0, 0u64);
            for (row, word) in self.targets[start..].iter().take(max_len).enumerate() {
                let before = linked.start;
                linked = Span::new(linked.start.min(word.first), linked.end.max(word.end));
                links += word.links;
                if links == 0 {
                    continue;
                }
                if linked.len() > max_len {
                    break;
                }
                // The shift is too large only at the first link, while the grid is still empty.
                grid = grid.wrapping_shl(before - linked.start)
                    | u64::from(word.positions.rotate_right(linked.start)) << (8 * row);
                let is_consistent = self.links_within(linked.start, linked.end) == links;
                if is_consistent {
                    let target = Span::from(start..start + row + 1);
                    self.add_unaligned(linked, max_len as u32, |source| {
                        let grid = LinkGrid(grid << (linked.start - source.start));
                        visit(Occurrence { source, target }, grid);
                    });
                }
            }
        }
    }

    /// Visits `linked`, and each way of extending it over unaligned words.
    #[inline]
    fn add_unaligned(&self, linked: Span, max_len: u32, mut visit: impl FnMut(Span)) {
        let source_len = self.links_before.len() as u32 - 1;
        let starts = (linked.end.saturating_sub(max_len)..linked.start + 1).rev();
        for start in starts.take_while(|&start| self.links_within(start, linked.start) == 0) {
            let ends = linked.end..source_len.min(start + max_len) + 1;
            for end in ends.take_while(|&end| self.links_within(linked.end, end) == 0) {
                visit(Span::new(start, end));
            }
        }
    }

    /// Whether one source span may pair twice with the same words, as with `a b a` in `a b a b a`.
    pub(crate) fn may_repeat_a_pair(&self, target: &[WordId]) -> bool {
        let mut unaligned = (0..target.len()).filter(|&at| self.targets[at].links == 0);
        unaligned.any(|at| {
            let mut bigrams = target[at..].windows(2).take(MAX_PHRASE_LEN);
            bigrams.next().is_some_and(|first| bigrams.any(|later| later == first))
        })
    }

    #[inline]
    fn links_within(&self, start: u32, end: u32) -> u32 {
        self.links_before[end as usize] - self.links_before[start as usize]
    }
}
