//! The best paths with distinct words through a finished search, found lazily (Huang and Chiang
//! 2005). Repeats are dropped at every hypothesis, where they arise, so they never multiply.

use std::{cmp::Ordering, collections::BinaryHeap};

use hashbrown::HashSet;

use crate::{
    options::Options,
    scorer::mix,
    search::{NONE, Search},
};

/// A path into a hypothesis: an arc, after the path of this rank into the arc's start.
#[derive(Clone, Copy)]
struct Path {
    score: f32,
    arc: u32,
    rank: u32,
}

impl Ord for Path {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.arc.cmp(&self.arc))
    }
}

impl PartialOrd for Path {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Path {}

/// A hypothesis that some path was asked of.
#[derive(Default)]
struct Node {
    /// Best first, each with the hash of its words.
    found: Vec<(Path, u64)>,
    candidates: BinaryHeap<Path>,
    /// The candidate that was taken last, whose successor is not among the candidates yet.
    taken: Option<Path>,
}

impl Node {
    /// Whether it is known if there is a path of this rank.
    fn is_settled(&self, rank: u32) -> bool {
        (rank as usize) < self.found.len() || (self.candidates.is_empty() && self.taken.is_none())
    }
}

#[derive(Default)]
pub(crate) struct Derivations {
    /// By hypothesis, its place in `nodes`.
    places: Vec<u32>,
    /// Those past `used` are kept for their memory.
    nodes: Vec<Node>,
    used: usize,
    seen: HashSet<u64>,
    /// Hypotheses and ranks that wait for one another; a long sentence would overflow recursion.
    wanted: Vec<(u32, u32)>,
    arcs: Vec<u32>,
}

impl Derivations {
    pub(crate) fn reset(&mut self, search: &Search) {
        self.places.clear();
        self.places.resize(search.hypotheses.len(), NONE);
        self.used = 0;
        self.seen.clear();
        let empty = self.node(search, 0);
        self.nodes[empty].found.push((Path { score: 0.0, arc: NONE, rank: 0 }, 0));
    }

    /// The arcs, from first to last, of the complete path of this rank.
    pub(crate) fn path(
        &mut self,
        search: &Search,
        options: &Options,
        rank: usize,
    ) -> Option<&[u32]> {
        let (mut hypothesis, mut rank) = (search.hypotheses.len() as u32 - 1, rank as u32);
        self.settle(search, options, hypothesis, rank);
        self.arcs.clear();
        loop {
            let (path, _) =
                self.nodes[self.places[hypothesis as usize] as usize].found.get(rank as usize)?;
            if path.arc == NONE {
                self.arcs.reverse();
                return Some(&self.arcs);
            }
            self.arcs.push(path.arc);
            (hypothesis, rank) = (search.arcs[path.arc as usize].from, path.rank);
        }
    }

    fn settle(&mut self, search: &Search, options: &Options, hypothesis: u32, rank: u32) {
        self.wanted.push((hypothesis, rank));
        while let Some(&(hypothesis, rank)) = self.wanted.last() {
            let place = self.node(search, hypothesis);
            let node = &self.nodes[place];
            if node.is_settled(rank) {
                self.wanted.pop();
                continue;
            }
            // Either replace the candidate that was taken, or take the best one.
            let successor = node.taken.map(|path| Path { rank: path.rank + 1, ..path });
            let Some(path) = successor.or(node.candidates.peek().copied()) else { continue };
            let arc = &search.arcs[path.arc as usize];
            let before = self.node(search, arc.from);
            if !self.nodes[before].is_settled(path.rank) {
                self.wanted.push((arc.from, path.rank));
                continue;
            }
            let prefix = self.nodes[before].found.get(path.rank as usize).copied();
            let node = &mut self.nodes[place];
            node.taken = if successor.is_some() { None } else { node.candidates.pop() };
            let Some((prefix, prefix_words)) = prefix else { continue };
            if successor.is_some() {
                node.candidates.push(Path {
                    score: arc.score + (prefix.score - search.score(arc.from)),
                    ..path
                });
                continue;
            }
            let target = options.phrase(arc.option).target;
            let words = target.iter().fold(prefix_words, |hash, word| mix(hash, word.get().into()));
            if self.seen.insert(mix(words, hypothesis.into())) {
                node.found.push((path, words));
            }
        }
    }

    /// The place of a hypothesis' node, which is made on first use.
    fn node(&mut self, search: &Search, hypothesis: u32) -> usize {
        let place = &mut self.places[hypothesis as usize];
        if *place == NONE {
            *place = self.used as u32;
            self.used += 1;
            if self.nodes.len() < self.used {
                self.nodes.push(Node::default());
            }
            let node = &mut self.nodes[*place as usize];
            node.found.clear();
            node.candidates.clear();
            node.taken = None;
            let listed = |arc: u32| (arc != NONE).then_some(arc);
            let first = listed(search.hypotheses[hypothesis as usize].arcs);
            let arcs = std::iter::successors(first, |&arc| listed(search.arcs[arc as usize].next));
            node.candidates.extend(arcs.map(|arc| Path {
                score: search.arcs[arc as usize].score,
                arc,
                rank: 0,
            }));
        }
        *place as usize
    }
}
