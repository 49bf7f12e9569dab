//! Scoring a word after a state, alone or in a batch.

use std::{
    hash::{Hash, Hasher},
    hint::select_unpredictable,
};

use bytemuck::Zeroable;
use mynah_vocab::{LanguageModel, Query, WordId, prefetch, split_words};

use crate::{
    MAX_ORDER, Model,
    lanes::push_front,
    lookup::{GROUP, Lookup, Probe, Search},
    probing::{Probing, hashed_word},
    table::{Name, Slot, Weights, is_dead_end, slot_of_word},
    tables::Tables,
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

    /// The slot of the words that it remembers, and the back-offs of their ends, shortest first.
    pub(crate) fn contexts(&self) -> (Slot, &[f32]) {
        (self.identity as Slot, &self.backoffs[..self.len()])
    }
}

/// A word's score, and how it came about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WordScore {
    /// The word's log10 probability.
    pub log10: f32,
    /// The number of words in the longest n-gram that matched; 1 if it was the word alone.
    pub ngram_len: usize,
    /// The state after the word.
    pub state: State,
}

#[inline(always)]
fn identity_of(len: usize, slot: Slot) -> u64 {
    (len as u64) << 32 | u64::from(slot)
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
struct Walk {
    log10: f32,
    /// Of the longest n-gram so far.
    slot: Slot,
    len: usize,
    next: State,
}

impl Walk {
    #[inline(always)]
    fn start(state: &State, word: WordId, weights: Weights) -> Self {
        let mut walk = Self::default();
        // In one store, which the next query can read before this one has heard from memory.
        let [a, b, c, d, e, f, _] = state.words;
        walk.next.words[..4].copy_from_slice(&push_front(word, [a, b, c, d]));
        walk.next.words[4..].copy_from_slice(&[d, e, f]);
        walk.accept(1, slot_of_word(word), weights);
        walk
    }

    #[inline(always)]
    fn accept(&mut self, order: usize, slot: Slot, weights: Weights) {
        (self.log10, self.slot, self.len) = (weights.log10, slot, order);
        if order <= HISTORY && !weights.is_dead_end() {
            self.next.backoffs[order - 1] = weights.backoff;
            self.next.identity = identity_of(order, slot);
        }
    }

    /// Takes the n-gram that reaches to `state.words[back]`. If there is none, the search is over,
    /// and has backed off from that context and all longer ones.
    #[inline(always)]
    fn extend(&mut self, state: &State, back: usize, found: Option<(Slot, Weights)>) -> bool {
        match found {
            Some((slot, weights)) => self.accept(back + 2, slot, weights),
            None => {
                state.backoffs[back..state.len()].iter().for_each(|backoff| self.log10 += backoff)
            }
        }
        found.is_some()
    }
}

/// A query of a batch, whose state is already being turned into the next one.
#[derive(Clone, Copy, Zeroable)]
struct Pending {
    /// Those of the old state that are still to be added; zero once an n-gram covers them.
    backoffs: [f32; HISTORY],
    name: Name,
    slot: Slot,
    oldest: WordId,
    len: u32,
}

impl Model {
    /// Small groups for small batches, since a group's scratch space has to be cleared.
    fn score_groups<T: Lookup>(&self, tables: &[T], queries: &mut [Query<State>]) {
        match queries.len() {
            ..=32 => self.score_group::<32, T>(tables, queries),
            _ => queries
                .chunks_mut(GROUP)
                .for_each(|group| self.score_group::<GROUP, T>(tables, group)),
        }
    }

    /// Answers up to `N` queries order by order: the buckets of one order are all on their way
    /// before the first is read, and none is fetched for a query that has already failed.
    fn score_group<const N: usize, T: Lookup>(&self, tables: &[T], queries: &mut [Query<State>]) {
        let (mut pending, mut searches) = ([Pending::zeroed(); N], [Search::zeroed(); N]);
        let (mut waiting, mut open) = ([0u8; N], 0);
        queries.iter().for_each(|query| prefetch(&self.unigrams, query.word.index()));
        for ((query, pending), index) in queries.iter_mut().zip(&mut pending).zip(0..=u8::MAX) {
            let (word, weights) = self.unigram(query.word);
            let (state, walk) = (query.state, Walk::start(&query.state, word, weights));
            (pending.backoffs, pending.oldest) = (state.backoffs, state.words[HISTORY - 1]);
            (pending.name, pending.slot) = (T::name_of(word), walk.slot);
            pending.len = state.len() as u32;
            (query.log10, query.state) = (walk.log10, walk.next);
            waiting[open % N] = index;
            open += usize::from(!state.is_empty());
        }
        for (table, back) in tables.iter().zip(0..HISTORY) {
            let searches = &mut searches[..std::mem::take(&mut open)];
            for (search, index) in searches.iter_mut().zip(waiting.iter().map(|&at| at as usize)) {
                let pending = &mut pending[index % N];
                let first = *queries[index].state.words.get(back + 1).unwrap_or(&pending.oldest);
                *search = table.search(&mut pending.name, first, pending.slot);
            }
            table.find_all(searches);
            for (at, search) in searches.iter().enumerate() {
                let index = usize::from(waiting[at % N]);
                let (query, pending) = (&mut queries[index], &mut pending[index % N]);
                pending.slot = search.slot;
                pending.backoffs[back] = search.choose(0.0, pending.backoffs[back]);
                query.log10 = search.choose(search.weights.log10, query.log10);
                let State { backoffs, identity, .. } = &mut query.state;
                if let Some(backoff) = backoffs.get_mut(back + 1) {
                    *backoff = search.backoff();
                    let longer = identity_of(back + 2, search.slot);
                    *identity = select_unpredictable(is_dead_end(*backoff), *identity, longer);
                }
                waiting[open % N] = index as u8;
                open += usize::from(search.is_found() & (back + 1 < pending.len as usize));
            }
        }
        for (query, pending) in queries.iter_mut().zip(&pending) {
            pending.backoffs.iter().for_each(|backoff| query.log10 += backoff);
        }
    }

    /// As [`score`](LanguageModel::score), with the length of the n-gram that matched.
    ///
    /// ```
    /// # use mynah_lm::*;
    /// let model = Model::train(&Corpus::from_lines(["the cat sat"]), &Options::of_order(3), &|_| {})?;
    /// let state = model.state_after("the cat");
    /// assert_eq!(model.score_word(&state, model.id("sat")).ngram_len, 3);
    /// assert_eq!(model.score_word(&state, model.id("cat")).ngram_len, 1);
    /// # Ok::<(), TrainError>(())
    /// ```
    #[inline(always)]
    pub fn score_word(&self, state: &State, word: WordId) -> WordScore {
        match &self.tables {
            Tables::Exact(tables) => self.score_in(tables, state, word),
            Tables::Compact(tables) => self.score_in(tables, state, word),
            Tables::Probing(probing) => self.score_probing(probing, state, word),
        }
    }

    #[inline(always)]
    fn score_in<T: Lookup>(&self, tables: &[T], state: &State, word: WordId) -> WordScore {
        match state.len().min(tables.len()) {
            0 => self.score_after::<T, 0>(tables, state, word),
            1 => self.score_after::<T, 1>(tables, state, word),
            2 => self.score_after::<T, 2>(tables, state, word),
            3 => self.score_after::<T, 3>(tables, state, word),
            4 => self.score_after::<T, 4>(tables, state, word),
            5 => self.score_after::<T, 5>(tables, state, word),
            6 => self.score_after::<T, 6>(tables, state, word),
            _ => self.score_after::<T, HISTORY>(tables, state, word),
        }
    }

    /// For a state of `N` words. The loops unroll, and the fewer instructions a query has, the
    /// sooner the processor starts on the next one while this one waits for memory.
    #[inline(never)]
    fn score_after<T: Lookup, const N: usize>(
        &self,
        tables: &[T],
        state: &State,
        word: WordId,
    ) -> WordScore {
        let ((word, weights), tables) = (self.unigram(word), &tables[..N]);
        let (mut probes, mut name) = ([Probe::default(); N], T::name_of(word));
        for back in 0..N {
            probes[back] = tables[back].probe(&mut name, state.words[back]);
            tables[back].fetch(probes[back]);
        }
        let mut walk = Walk::start(state, word, weights);
        for back in 0..N {
            let key = tables[back].key(probes[back], state.words[back], walk.slot);
            if !walk.extend(state, back, tables[back].find(probes[back], key)) {
                break;
            }
        }
        WordScore { log10: walk.log10, ngram_len: walk.len, state: walk.next }
    }

    #[inline(never)]
    fn score_probing(&self, probing: &Probing, state: &State, word: WordId) -> WordScore {
        let (word, weights) = self.unigram(word);
        let mut walk = Walk::start(state, word, weights);
        let probes = probing.fetch(word, state.words[..state.len()].iter().copied());
        let _ =
            (0..state.len()).all(|back| walk.extend(state, back, probing.find(back, probes[back])));
        WordScore { log10: walk.log10, ngram_len: walk.len, state: walk.next }
    }

    /// The state after the start of a sentence and these tokenised words.
    pub fn state_after(&self, words: &str) -> State {
        split_words(words)
            .fold(self.start_state(), |state, word| self.score(&state, self.id(word)).1)
    }
}

impl LanguageModel for Model {
    type State = State;

    #[inline]
    fn id(&self, word: &str) -> WordId {
        let id = match &self.members {
            None if self.has_hashed_words => self.vocabulary.id(&hashed_word(word)),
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
        self.counts.len()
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
        let score = self.score_word(state, word);
        (score.log10, score.state)
    }

    fn score_batch(&self, queries: &mut [Query<State>]) {
        match &self.tables {
            Tables::Exact(tables) => self.score_groups(tables, queries),
            Tables::Compact(tables) => self.score_groups(tables, queries),
            Tables::Probing(probing) => queries.chunks_mut(Probing::AHEAD).for_each(|group| {
                for Query { state, word, .. } in &*group {
                    probing.fetch(*word, state.words[..state.len()].iter().copied());
                }
                for query in group {
                    let score = self.score_probing(probing, &query.state, query.word);
                    (query.log10, query.state) = (score.log10, score.state);
                }
            }),
        }
    }
}
