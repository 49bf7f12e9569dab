//! Scoring a run of words that are all known beforehand, so that none waits for the last.
//!
//! The search goes order by order. Each word that follows a context of one order either ends an
//! n-gram of the next, or adds that context's back-off.

use bytemuck::Zeroable;
use mynah_vocab::{LanguageModel, WordId, prefetch};

use crate::{
    MAX_ORDER, Model,
    lookup::{GROUP, Lookup, Probe, Search},
    probing::Probing,
    table::{DEAD_END, NO_SLOT, Name, Slot, Weights, is_dead_end, slot_of_word},
    tables::Tables,
};

/// The words of one sentence that are scored together, the history that they repeat included.
pub(crate) const SHORT_WINDOW: usize = 64;
/// The same for many sentences, which repay clearing more scratch space.
pub(crate) const LONG_WINDOW: usize = GROUP;

/// A word of a sentence, or its start or end, and the longest n-gram so far that ends there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Token {
    pub(crate) word: WordId,
    pub(crate) log10: f32,
    is_first: bool,
    pub(crate) is_last: bool,
    /// [`NO_SLOT`] once a longer n-gram was missing.
    slot: Slot,
    /// Of the longest n-gram that was asked for.
    name: Name,
}

impl Model {
    /// Visits each word of each sentence, and its end.
    pub(crate) fn score_words<const WINDOW: usize, S: IntoIterator<Item = WordId>>(
        &self,
        sentences: impl IntoIterator<Item = S>,
        mut visit: impl FnMut(&Token),
    ) {
        let mut flush = |window: &mut [Token], history: usize| {
            match (&self.tables, WINDOW) {
                (Tables::Exact(tables), SHORT_WINDOW) => self.score_few(tables, window),
                (Tables::Exact(tables), _) => self.score_many(tables, window),
                (Tables::Compact(tables), SHORT_WINDOW) => self.score_few(tables, window),
                (Tables::Compact(tables), _) => self.score_many(tables, window),
                (Tables::Probing(probing), _) => self.score_in_turn(probing, window),
            }
            window[history..].iter().filter(|token| !token.is_first).for_each(&mut visit);
        };
        let (mut window, mut len, mut history) = ([Token::default(); WINDOW], 0, 0);
        let mut push = |word: WordId, is_first, is_last| {
            if len == WINDOW {
                flush(&mut window, history);
                (len, history) = (MAX_ORDER - 1, MAX_ORDER - 1);
                window.copy_within(WINDOW - history.., 0);
            }
            prefetch(&self.unigrams, word.index());
            let token = &mut window[len % WINDOW];
            (token.word, token.is_first, token.is_last) = (word, is_first, is_last);
            len += 1;
        };
        for words in sentences {
            push(WordId::START, true, false);
            words.into_iter().for_each(|word| push(word, false, false));
            push(WordId::END, false, true);
        }
        flush(&mut window[..len], history);
    }

    /// Word by word, while the n-grams of later words are on their way.
    fn score_in_turn(&self, probing: &Probing, window: &mut [Token]) {
        let (mut state, mut fetched) = (self.empty_state(), 0);
        for at in 0..window.len() {
            while fetched < window.len().min(at + Probing::AHEAD) {
                let history = window[..fetched].iter().rev().map(|token| token.word);
                probing.fetch(window[fetched].word, history);
                fetched += 1;
            }
            let token = &mut window[at];
            state = if token.is_first { self.empty_state() } else { state };
            token.word = self.unigram(token.word).0;
            (token.log10, state) = self.score(&state, token.word);
        }
    }

    /// Scores a token as a unigram, and returns its back-off.
    #[inline(always)]
    fn start_token<T: Lookup>(&self, token: &mut Token) -> f32 {
        let (word, weights) = self.unigram(token.word);
        (token.word, token.log10, token.slot) = (word, weights.log10, slot_of_word(word));
        token.name = T::name_of(word);
        weights.backoff
    }

    /// The few words of one sentence leave memory idle. So each bucket is asked for at the first
    /// moment, while the order below is still being searched.
    fn score_few<T: Lookup>(&self, tables: &[T], window: &mut [Token]) {
        const LEN: usize = SHORT_WINDOW;
        // The words that follow a context of the current order, each with that context's back-off.
        let (mut waiting, mut open) = ([(0, 0.0); LEN], 0);
        let (mut probes, mut before) = ([Probe::default(); LEN], (WordId::UNKNOWN, DEAD_END));
        for (at, token) in window.iter_mut().enumerate() {
            let backoff = self.start_token::<T>(token);
            let (first, context) = std::mem::replace(&mut before, (token.word, backoff));
            if let Some(table) = tables.first().filter(|_| !is_dead_end(context)) {
                probes[at % LEN] = table.probe(&mut token.name, first);
                table.fetch(probes[at % LEN]);
                waiting[open % LEN] = (at, context);
                open += 1;
            }
        }
        for (table, back) in tables.iter().zip(1..) {
            // Where the n-gram found last ends, and its back-off, unless it is a dead end.
            let mut context = None;
            for index in 0..std::mem::take(&mut open) {
                let (at, backoff) = waiting[index % LEN];
                let (earlier, [token, ..]) = window.split_at_mut(at) else { continue };
                let probe = probes[at % LEN];
                let found = match token.slot {
                    NO_SLOT => None,
                    suffix => table.find(probe, table.key(probe, earlier[at - back].word, suffix)),
                };
                let failed = Weights { log10: token.log10 + backoff, backoff: DEAD_END };
                let (slot, weights) = found.unwrap_or((NO_SLOT, failed));
                (token.slot, token.log10) = (slot, weights.log10);
                if let Some((_, backoff)) = context.filter(|&(end, _)| end + 1 == at) {
                    if let Some(longer) = tables.get(back).filter(|_| slot != NO_SLOT) {
                        probes[at % LEN] =
                            longer.probe(&mut token.name, earlier[at - back - 1].word);
                        longer.fetch(probes[at % LEN]);
                    }
                    waiting[open % LEN] = (at, backoff);
                    open += 1;
                }
                context = (!weights.is_dead_end()).then_some((at, weights.backoff));
            }
        }
    }

    /// With many words, the searches of one order keep memory busy, and what counts is that no
    /// branch depends on them. The words may be of several sentences.
    fn score_many<T: Lookup>(&self, tables: &[T], window: &mut [Token]) {
        const LEN: usize = LONG_WINDOW;
        let mut searches = [Search::zeroed(); LEN];
        let (mut waiting, mut open, mut context) = ([(0u32, 0.0); LEN], 0, DEAD_END);
        for (token, at) in window.iter_mut().zip(0..) {
            waiting[open % LEN] = (at, context);
            open += usize::from(!is_dead_end(context) & !token.is_first);
            context = self.start_token::<T>(token);
        }
        for (table, back) in tables.iter().zip(1..) {
            let mut count = 0;
            for index in 0..std::mem::take(&mut open) {
                let (at, backoff) = waiting[index % LEN];
                let first = window[at as usize - back].word;
                let token = &mut window[at as usize];
                token.log10 += backoff;
                searches[count % LEN] = table.search(&mut token.name, first, token.slot);
                waiting[count % LEN].0 = at;
                count += usize::from(token.slot != NO_SLOT);
            }
            table.find_all(&mut searches[..count]);
            for (index, search) in searches[..count].iter().enumerate() {
                let at = waiting[index % LEN].0;
                let token = &mut window[at as usize];
                token.log10 = search.choose(search.weights.log10, token.log10);
                token.slot = search.slot;
                waiting[open % LEN] = (at + 1, search.backoff());
                let has_next = window.get(at as usize + 1).is_some_and(|next| !next.is_first);
                open += usize::from(!is_dead_end(search.backoff()) & has_next);
            }
        }
    }
}
