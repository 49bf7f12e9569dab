//! Scoring a word after a state, alone or in a batch.

use std::hash::{Hash, Hasher};

use mynah_vocab::{LanguageModel, Query, WordId};

use crate::{
    MAX_ORDER, Model,
    table::{Name, Slot, Weights, slot_of_word},
};

const HISTORY: usize = MAX_ORDER - 1;

/// What a [`Model`] remembers: the longest end of the history that can still change a score.
///
/// It fills 64 bytes, but compares and hashes as one 64-bit number. States of different models
/// must not be mixed.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    /// The number of words remembered, above the slot of their n-gram.
    identity: u64,
    /// The latest word first.
    words: [WordId; HISTORY],
    /// Of the last word, of the last two, and so on; zero past those remembered.
    backoffs: [f32; HISTORY],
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

/// The longest n-gram found so far for a query.
#[derive(Clone, Copy, Default)]
struct Match {
    log10: f32,
    slot: Slot,
    order: u32,
    /// Of the next state.
    identity: u64,
    backoffs: [f32; MAX_ORDER],
}

impl Match {
    #[inline]
    fn of_word(word: WordId, weights: Weights) -> Self {
        let mut found = Self::default();
        found.grow(1, slot_of_word(word), weights);
        found
    }

    #[inline]
    fn grow(&mut self, order: usize, slot: Slot, weights: Weights) {
        (self.log10, self.slot, self.order) = (weights.log10, slot, order as u32);
        self.backoffs[(order - 1) % MAX_ORDER] = weights.backoff;
        let identity = (order as u64) << 32 | u64::from(slot);
        self.identity =
            std::hint::select_unpredictable(weights.is_dead_end(), self.identity, identity);
    }

    /// Backs off from the contexts that did not match, shortest first, and moves `state` on.
    #[inline]
    fn finish(&self, state: &mut State, word: WordId) -> f32 {
        // A window of this masks the contexts that matched, without a branch.
        const MASKS: [u32; 2 * HISTORY] = [0, 0, 0, 0, 0, 0, 0, !0, !0, !0, !0, !0, !0, !0];
        let masks = &MASKS[(MAX_ORDER - self.order as usize) % MAX_ORDER..][..HISTORY];
        let backoffs = state.backoffs.iter().zip(masks);
        let log10 = backoffs.fold(self.log10, |sum, (backoff, mask)| {
            sum + f32::from_bits(backoff.to_bits() & mask)
        });
        state.identity = self.identity;
        state.words.copy_within(..HISTORY - 1, 1);
        state.words[0] = word;
        state.backoffs.copy_from_slice(&self.backoffs[..HISTORY]);
        log10
    }
}

/// A query of a batch that may match one word more.
#[derive(Clone, Copy, Default)]
struct Probe {
    query: u32,
    name: Name,
    home: usize,
}

impl Model {
    /// Answers up to `N` queries order by order: the buckets of one order are all on their way
    /// before the first is read, and none is fetched for a query that has already failed.
    fn score_group<const N: usize>(&self, queries: &mut [Query<State>]) {
        let (mut matches, mut probes) = ([Match::default(); N], [Probe::default(); N]);
        let mut open = 0;
        for (index, (query, found)) in queries.iter().zip(&mut matches).enumerate() {
            let (word, weights) = self.unigram(query.word);
            found.grow(1, slot_of_word(word), weights);
            probes[open % N] =
                Probe { query: index as u32, name: Name::EMPTY.after(word), home: 0 };
            open += usize::from(!query.state.is_empty());
        }
        for (table, back) in self.tables.iter().zip(0..HISTORY) {
            for probe in &mut probes[..open] {
                probe.name = probe.name.after(queries[probe.query as usize].state.words[back]);
                probe.home = table.home(probe.name);
            }
            for index in 0..std::mem::take(&mut open) {
                let probe = probes[index % N];
                let state = &queries[probe.query as usize].state;
                let found = &mut matches[probe.query as usize % N];
                if let Some((slot, weights)) =
                    table.find(probe.home, probe.name, state.words[back], found.slot)
                {
                    found.grow(back + 2, slot, weights);
                    probes[open % N] = probe;
                    open += usize::from(state.len() > back + 1);
                }
            }
        }
        for (query, found) in queries.iter_mut().zip(&matches) {
            query.log10 = found.finish(&mut query.state, self.unigram(query.word).0);
        }
    }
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

    #[inline]
    fn score(&self, state: &State, word: WordId) -> (f32, State) {
        let (word, weights) = self.unigram(word);
        let mut probes = [(Name::EMPTY, 0); HISTORY];
        let mut name = Name::EMPTY.after(word);
        let history = || self.tables.iter().zip(&state.words).take(state.len());
        for ((table, &earlier), probe) in history().zip(&mut probes) {
            name = name.after(earlier);
            *probe = (name, table.home(name));
        }
        let mut found = Match::of_word(word, weights);
        for (((table, &earlier), &(name, home)), order) in history().zip(&probes).zip(2..) {
            let Some((slot, weights)) = table.find(home, name, earlier, found.slot) else { break };
            found.grow(order, slot, weights);
        }
        let mut next = *state;
        (found.finish(&mut next, word), next)
    }

    fn score_batch(&self, queries: &mut [Query<State>]) {
        // Small groups for small batches, since a group's scratch space has to be cleared.
        match queries.len() {
            ..=32 => self.score_group::<32>(queries),
            _ => queries.chunks_mut(128).for_each(|group| self.score_group::<128>(group)),
        }
    }
}
