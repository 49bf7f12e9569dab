//! The best paths with distinct words through a finished search, one after another.
//!
//! This is A* from the end of the sentence back to its start. The search has left each
//! hypothesis' best way in, so a path follows those, and only its detours wait in a queue. A path
//! is dropped at the first hypothesis that a better one has reached with the same words after it,
//! so repeats never multiply.

use std::{cmp::Ordering, collections::BinaryHeap};

use hashbrown::HashSet;

use crate::{
    model::mix,
    options::Options,
    search::{NONE, Search},
};

/// An arc into a hypothesis, with what it loses to the best one.
#[derive(Clone, Copy)]
struct Way {
    loss: f32,
    arc: u32,
}

/// Ends each hypothesis' ways.
const NO_WAY: Way = Way { loss: f32::INFINITY, arc: NONE };

/// The part of a path from one hypothesis to the goal.
#[derive(Clone, Copy)]
struct Tail {
    /// The hash of its words.
    words: u64,
    /// What it loses to the best path.
    loss: f32,
    /// Its first arc, and the tail after that.
    arc: u32,
    rest: u32,
}

/// A way into the hypothesis at which a tail begins.
#[derive(Clone, Copy)]
struct Detour {
    /// The sum of their losses. It is never negative, so its bits have its order.
    loss_bits: u32,
    tail: u32,
    way: u32,
}

impl Detour {
    /// A tail has one detour in the queue at a time, so keys differ.
    fn key(&self) -> u64 {
        u64::from(self.loss_bits) << 32 | u64::from(self.tail)
    }
}

impl Ord for Detour {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl PartialOrd for Detour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Detour {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Detour {}

#[derive(Default)]
pub(crate) struct Derivations {
    /// By hypothesis, where its ways begin, once a path has come to it.
    places: Vec<u32>,
    /// For each of those hypotheses, best first.
    ways: Vec<Way>,
    tails: Vec<Tail>,
    detours: BinaryHeap<Detour>,
    seen: HashSet<u64>,
    arcs: Vec<u32>,
}

impl Derivations {
    pub(crate) fn reset(&mut self, search: &Search) {
        self.places.clear();
        self.places.resize(search.hypotheses.len(), NONE);
        self.ways.clear();
        self.tails.clear();
        self.detours.clear();
        self.seen.clear();
    }

    /// The arcs, from first to last, of the best path whose words are new.
    pub(crate) fn next_path(&mut self, search: &Search, options: &Options) -> Option<&[u32]> {
        let mut is_complete = self.tails.is_empty() && {
            let goal = search.hypotheses.len() as u32 - 1;
            self.follow(search, options, goal, Tail { words: 0, loss: 0.0, arc: NONE, rest: NONE })
        };
        while !is_complete {
            let Detour { tail, way, .. } = self.detours.pop()?;
            let (from, longer) = self.take(search, options, tail, way);
            is_complete = self.follow(search, options, from, longer);
        }
        self.arcs.clear();
        let mut tail = self.tails.last()?;
        while tail.arc != NONE {
            self.arcs.push(tail.arc);
            tail = &self.tails[tail.rest as usize];
        }
        Some(&self.arcs)
    }

    /// Takes the best ways from a hypothesis back to the start. False if the path is a repeat.
    #[inline]
    fn follow(&mut self, search: &Search, options: &Options, mut at: u32, mut tail: Tail) -> bool {
        while self.seen.insert(mix(tail.words, u64::from(at) << 32)) {
            self.tails.push(tail);
            if at == 0 {
                return true;
            }
            let best = self.first_way(search, at);
            (at, tail) = self.take(search, options, self.tails.len() as u32 - 1, best);
        }
        false
    }

    /// Puts a way before a tail, and queues the next best. Returns where the longer tail begins.
    #[inline]
    fn take(&mut self, search: &Search, options: &Options, tail: u32, way: u32) -> (u32, Tail) {
        let rest = self.tails[tail as usize];
        let [taken, next] = [way, way + 1].map(|way| self.ways[way as usize]);
        if next.arc != NONE {
            let loss_bits = (rest.loss + next.loss).to_bits();
            self.detours.push(Detour { loss_bits, tail, way: way + 1 });
        }
        let arc = &search.arcs[taken.arc as usize];
        let target = options.phrase(arc.option).target;
        let words = target.iter().rfold(rest.words, |hash, word| mix(hash, word.get().into()));
        (arc.from, Tail { words, loss: rest.loss + taken.loss, arc: taken.arc, rest: tail })
    }

    /// The place of a hypothesis' best way. Its ways are ranked on first use.
    #[inline]
    fn first_way(&mut self, search: &Search, hypothesis: u32) -> u32 {
        let place = &mut self.places[hypothesis as usize];
        if *place == NONE {
            let (start, best) = (self.ways.len(), search.score(hypothesis));
            let mut arc = search.hypotheses[hypothesis as usize].arcs;
            while let Some(way_in) = search.arcs.get(arc as usize) {
                self.ways.push(Way { loss: (best - way_in.score).abs(), arc });
                arc = way_in.next;
            }
            self.ways[start..].sort_unstable_by_key(|way| (way.loss.to_bits(), way.arc));
            self.ways.push(NO_WAY);
            *place = start as u32;
        }
        *place
    }
}
