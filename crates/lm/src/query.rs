//! Scoring a word after a state, alone or in a batch.

use std::hash::{Hash, Hasher};

use mynah_io::prefetch;
use mynah_vocab::{LanguageModel, Query, WordId};

use crate::{
    MAX_ORDER, Model,
    lanes::push_front,
    table::{Name, Probe, Slot, Table, Weights, slot_of_word},
};

const HISTORY: usize = MAX_ORDER - 1;

/// What a [`Model`] remembers: the longest end of the history that can still change a score.
///
/// It fills 64 bytes, but compares and hashes as one 64-bit number. States of different models
/// must not be mixed.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct State {
    /// The latest word first.
    words: [WordId; HISTORY],
    /// Of the last word, of the last two, and so on; zero past those remembered.
    backoffs: [f32; HISTORY],
    /// The number of words remembered, above the slot of their n-gram.
    identity: u64,
}

impl State {
    /// The number of words that it remembers.
    #[inline]
    pub fn len(&self) -> usize {
        (self.identity >> 32) as usize % MAX_ORDER
    }

    /// Whether it remembers nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.identity == 0
    }
}

impl PartialEq for State {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for State {}

impl Hash for State {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.identity);
    }
}

/// A query on its way from the unigram to the longest n-gram that the model has.
#[derive(Clone, Copy, Default)]
struct Search {
    log10: f32,
    /// Of the longest n-gram so far.
    slot: Slot,
    next: State,
}

impl Search {
    #[inline(always)]
    fn start(state: &State, word: WordId, weights: Weights) -> Self {
        let mut search = Self::default();
        // In one store, which the next query can read before this one has heard from memory.
        let [a, b, c, d, e, f, _] = state.words;
        search.next.words[..4].copy_from_slice(&push_front(word, [a, b, c, d]));
        search.next.words[4..].copy_from_slice(&[d, e, f]);
        search.accept(1, slot_of_word(word), weights);
        search
    }

    #[inline(always)]
    fn accept(&mut self, order: usize, slot: Slot, weights: Weights) {
        (self.log10, self.slot) = (weights.log10, slot);
        if order <= HISTORY && !weights.is_dead_end() {
            self.next.backoffs[order - 1] = weights.backoff;
            self.next.identity = (order as u64) << 32 | u64::from(slot);
        }
    }

    /// Tries the n-gram that reaches to `state.words[back]`. If there is none, the search is over,
    /// and has backed off from that context and all longer ones.
    #[inline(always)]
    fn extend(&mut self, state: &State, back: usize, table: &Table, probe: Probe) -> bool {
        let found = table.find(probe, state.words[back], self.slot);
        match found {
            Some((slot, weights)) => self.accept(back + 2, slot, weights),
            None => {
                state.backoffs[back..state.len()].iter().for_each(|backoff| self.log10 += backoff)
            }
        }
        found.is_some()
    }
}

impl Model {
    /// Answers up to `N` queries order by order: the buckets of one order are all on their way
    /// before the first is read, and none is fetched for a query that has already failed.
    fn score_group<const N: usize>(&self, queries: &mut [Query<State>]) {
        let mut searches = [Search::default(); N];
        let (mut waiting, mut open) = ([(0u32, Name::EMPTY, Probe::default()); N], 0);
        queries.iter().for_each(|query| prefetch(&self.unigrams, query.word.index()));
        for ((query, search), index) in queries.iter().zip(&mut searches).zip(0..) {
            let (word, weights) = self.unigram(query.word);
            *search = Search::start(&query.state, word, weights);
            if let Some(table) = self.tables.first().filter(|_| !query.state.is_empty()) {
                let name = Name::EMPTY.after(word).after(query.state.words[0]);
                waiting[open % N] = (index, name, table.probe(name));
                open += 1;
            }
        }
        for (table, back) in self.tables.iter().zip(0..HISTORY) {
            waiting[..open].iter().for_each(|&(_, _, probe)| table.fetch(probe));
            let longer = self.tables.get(back + 1);
            for at in 0..std::mem::take(&mut open) {
                let (index, name, probe) = waiting[at % N];
                let state = &queries[index as usize].state;
                if searches[index as usize % N].extend(state, back, table, probe)
                    && let Some(longer) = longer.filter(|_| back + 1 < state.len())
                {
                    let name = name.after(state.words[back + 1]);
                    waiting[open % N] = (index, name, longer.probe(name));
                    open += 1;
                }
            }
        }
        for (query, search) in queries.iter_mut().zip(&searches) {
            (query.log10, query.state) = (search.log10, search.next);
        }
    }
}

/// Runs the body for each place in a state, for as long as it gives `true`. A loop would not be
/// unrolled, and its extra instructions keep the processor from starting on the next query while
/// this one waits for memory.
macro_rules! each_place_while {
    ($back:ident => $body:expr) => { each_place_while!($back => $body; 0 1 2 3 4 5 6) };
    ($back:ident => $body:expr; $($place:literal)*) => {
        const _: [usize; HISTORY] = [$($place),*];
        let _ = $({ let $back: usize = $place; $body })&&*;
    };
}

impl LanguageModel for Model {
    type State = State;

    #[inline]
    fn id(&self, word: &str) -> WordId {
        let id = match &self.members {
            None => self.vocabulary.id(word),
            Some(members) => Some(members.class(word)),
        };
        // Only reserved words have an id without being in the model.
        match id.unwrap_or(WordId::UNKNOWN) {
            id if id.index() < WordId::RESERVED => self.unigram(id).0,
            id => id,
        }
    }

    #[inline]
    fn order(&self) -> usize {
        self.tables.len() + 1
    }

    fn start_state(&self) -> State {
        self.score(&State::default(), WordId::START).1
    }

    #[inline]
    fn empty_state(&self) -> State {
        State::default()
    }

    #[inline(always)]
    fn score(&self, state: &State, word: WordId) -> (f32, State) {
        let (word, weights) = self.unigram(word);
        let tables = &self.tables[..state.len().min(self.tables.len())];
        let mut search = Search::start(state, word, weights);
        let (mut probes, mut name) = ([Probe::default(); HISTORY], Name::EMPTY.after(word));
        each_place_while!(back => back < tables.len() && {
            name = name.after(state.words[back]);
            probes[back] = tables[back].probe(name);
            tables[back].fetch_now(probes[back]);
            true
        });
        each_place_while!(back => {
            back < tables.len() && search.extend(state, back, &tables[back], probes[back])
        });
        (search.log10, search.next)
    }

    fn score_batch(&self, queries: &mut [Query<State>]) {
        // Small groups for small batches, since a group's scratch space has to be cleared.
        match queries.len() {
            ..=32 => self.score_group::<32>(queries),
            _ => queries.chunks_mut(128).for_each(|group| self.score_group::<128>(group)),
        }
    }
}
