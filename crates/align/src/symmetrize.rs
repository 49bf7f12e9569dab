//! Joining the links of two directions, in the order in which Moses' `symal` does it.

use std::{fmt, str::FromStr};

use mynah_vocab::Link;

use crate::Error;

/// A way to join two directions. It displays and parses as its usual name, such as `grow-diag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetrization {
    /// The links that both have.
    Intersect,
    /// The links that either has.
    Union,
    /// The intersection, grown by neighbouring links of the union that have an unlinked word.
    GrowDiag,
    /// That, and then any link of the union that has an unlinked word.
    GrowDiagFinal,
    /// That, but in the last step both words must be unlinked.
    GrowDiagFinalAnd,
    /// Only the direction in which each target word has at most one link.
    Forward,
    /// Only the direction in which each source word has at most one link.
    Reverse,
}

impl Symmetrization {
    /// Every way, in the order of their numbers in a model file.
    pub const ALL: [Self; 7] = [
        Self::Intersect,
        Self::Union,
        Self::GrowDiag,
        Self::GrowDiagFinal,
        Self::GrowDiagFinalAnd,
        Self::Forward,
        Self::Reverse,
    ];

    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Intersect => "intersect",
            Self::Union => "union",
            Self::GrowDiag => "grow-diag",
            Self::GrowDiagFinal => "grow-diag-final",
            Self::GrowDiagFinalAnd => "grow-diag-final-and",
            Self::Forward => "forward",
            Self::Reverse => "reverse",
        }
    }

    /// Joins one pair's links from any aligner. The result is sorted by source and then target.
    ///
    /// ```
    /// # use {mynah_align::Symmetrization, mynah_vocab::Link};
    /// let (forward, reverse) = ([Link::new(0, 0), Link::new(0, 1)], [Link::new(0, 0)]);
    /// assert_eq!(Symmetrization::Intersect.join(&forward, &reverse), reverse);
    /// assert_eq!(Symmetrization::GrowDiag.join(&forward, &reverse), forward);
    /// ```
    pub fn join(self, forward: &[Link], reverse: &[Link]) -> Vec<Link> {
        Symmetrizer::default().join(self, forward, reverse).to_vec()
    }
}

impl fmt::Display for Symmetrization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Symmetrization {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let name = if name == "intersection" { "intersect" } else { name };
        Self::ALL.into_iter().find(|way| way.name() == name).ok_or(Error::Option {
            option: "the symmetrisation",
            expected: "intersect, union, grow-diag, grow-diag-final, grow-diag-final-and, forward \
                       or reverse",
        })
    }
}

const FORWARD: u8 = 1;
const REVERSE: u8 = 2;
/// As (target, source) offsets, in the order in which they are tried.
const NEIGHBOURS: [(i32, i32); 8] =
    [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];

/// Compares as the pair does, without a branch.
fn key(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// A link of the union.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    link: Link,
    directions: u8,
    is_chosen: bool,
    /// Whether its neighbours were tried. Trying them again could add nothing.
    is_grown: bool,
    /// Its two words' places in `is_linked`. Positions will not do, since they may be huge.
    words: [usize; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Symmetrizer {
    /// Sorted by target and then source.
    union: Vec<Candidate>,
    /// Indices into the union, sorted by source and then target.
    by_source: Vec<usize>,
    is_linked: Vec<bool>,
    links: Vec<Link>,
}

impl Symmetrizer {
    pub(crate) fn join(
        &mut self,
        way: Symmetrization,
        forward: &[Link],
        reverse: &[Link],
    ) -> &[Link] {
        use Symmetrization::*;
        self.unite(forward, reverse);
        let required = match way {
            Union => 0,
            Forward => FORWARD,
            Reverse => REVERSE,
            _ => FORWARD | REVERSE,
        };
        for index in 0..self.union.len() {
            if self.union[index].directions & required == required {
                self.choose(index);
            }
        }
        if matches!(way, GrowDiag | GrowDiagFinal | GrowDiagFinalAnd) {
            self.grow();
        }
        if matches!(way, GrowDiagFinal | GrowDiagFinalAnd) {
            self.finish(if way == GrowDiagFinal { 1 } else { 2 });
        }
        let candidates = self.by_source.iter().map(|&index| &self.union[index]);
        self.links.clear();
        self.links.extend(candidates.filter(|c| c.is_chosen).map(|c| c.link));
        &self.links
    }

    fn unite(&mut self, forward: &[Link], reverse: &[Link]) {
        self.union.clear();
        for (links, directions) in [(forward, FORWARD), (reverse, REVERSE)] {
            let candidate = |&link| Candidate {
                link,
                directions,
                is_chosen: false,
                is_grown: true,
                words: [0; 2],
            };
            self.union.extend(links.iter().map(candidate));
        }
        self.union.sort_unstable_by_key(|c| key(c.link.target, c.link.source));
        self.union.dedup_by(|later, first| {
            let is_same = later.link == first.link;
            first.directions |= if is_same { later.directions } else { 0 };
            is_same
        });
        self.by_source.clear();
        self.by_source.extend(0..self.union.len());
        self.by_source.sort_unstable_by_key(|&index| {
            key(self.union[index].link.source, self.union[index].link.target)
        });

        self.is_linked.clear();
        for same in self.union.chunk_by_mut(|a, b| a.link.target == b.link.target) {
            same.iter_mut().for_each(|c| c.words[0] = self.is_linked.len());
            self.is_linked.push(false);
        }
        let mut source = None;
        for &index in &self.by_source {
            let candidate = &mut self.union[index];
            if source.replace(candidate.link.source) != source {
                self.is_linked.push(false);
            }
            candidate.words[1] = self.is_linked.len() - 1;
        }
    }

    fn choose(&mut self, index: usize) {
        self.union[index].is_chosen = true;
        self.union[index].words.iter().for_each(|&word| self.is_linked[word] = true);
    }

    fn unlinked_words(&self, index: usize) -> usize {
        self.union[index].words.iter().filter(|&&word| !self.is_linked[word]).count()
    }

    fn grow(&mut self) {
        // Most links have no neighbour to add, and are done from the start.
        for index in 0..self.union.len() {
            let Candidate { link, is_chosen, .. } = self.union[index];
            for offset in if is_chosen { &[][..] } else { &NEIGHBOURS } {
                if let Some(found) = self.neighbour(link, *offset) {
                    self.union[found].is_grown = false;
                }
            }
        }
        // A sweep starts at the first link that was added behind the last one's back.
        let mut restart = Some(0);
        while let Some(first) = restart.take() {
            for index in first..self.union.len() {
                let Candidate { link, is_chosen, is_grown, .. } = self.union[index];
                if !is_chosen || is_grown {
                    continue;
                }
                self.union[index].is_grown = true;
                for offset in NEIGHBOURS {
                    if let Some(found) = self.neighbour(link, offset)
                        && self.unlinked_words(found) > 0
                    {
                        self.choose(found);
                        if found < index {
                            restart = Some(found.min(restart.unwrap_or(found)));
                        }
                    }
                }
            }
        }
    }

    fn neighbour(&self, link: Link, (down, right): (i32, i32)) -> Option<usize> {
        let wanted =
            key(link.target.checked_add_signed(down)?, link.source.checked_add_signed(right)?);
        self.union.binary_search_by_key(&wanted, |c| key(c.link.target, c.link.source)).ok()
    }

    fn finish(&mut self, unlinked_words: usize) {
        for direction in [FORWARD, REVERSE] {
            for index in 0..self.union.len() {
                if self.union[index].directions & direction != 0
                    && self.unlinked_words(index) >= unlinked_words
                {
                    self.choose(index);
                }
            }
        }
    }
}
