//! Scoring a run of words that are all known beforehand, so that none waits for the last.
//!
//! The search goes order by order. Each word that follows a context of one order either ends an
//! n-gram of the next, or adds that context's back-off.

use bytemuck::Zeroable;
use mynah_io::prefetch;
use mynah_vocab::WordId;

use crate::{
    MAX_ORDER, Model,
    search::{GROUP, Search},
    table::{DEAD_END, NO_SLOT, Name, Slot, is_dead_end, slot_of_word},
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
        let mut searches = [Search::zeroed(); WINDOW];
        let mut flush = |window: &mut [Token], history: usize| {
            self.score_window(window, &mut searches);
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

    /// No branch depends on a search, since the processor would often guess it wrong.
    fn score_window<const LEN: usize>(&self, window: &mut [Token], searches: &mut [Search; LEN]) {
        // The words that follow a context of the current order, each with that context's back-off.
        let (mut waiting, mut open, mut context) = ([(0u32, 0.0); LEN], 0, DEAD_END);
        for (token, at) in window.iter_mut().zip(0..) {
            waiting[open % LEN] = (at, context);
            open += usize::from(!is_dead_end(context) & !token.is_first);
            let (word, weights) = self.unigram(token.word);
            (token.word, token.log10, token.slot) = (word, weights.log10, slot_of_word(word));
            (token.name, context) = (Name::EMPTY.after(word), weights.backoff);
        }
        for (table, back) in self.tables.iter().zip(1..) {
            let mut count = 0;
            for index in 0..std::mem::take(&mut open) {
                let (at, backoff) = waiting[index % LEN];
                let first = window[at as usize - back].word;
                let token = &mut window[at as usize];
                (token.log10, token.name) = (token.log10 + backoff, token.name.after(first));
                searches[count % LEN] = table.search(token.name, first, token.slot);
                waiting[count % LEN].0 = at;
                count += usize::from(token.slot != NO_SLOT);
            }
            if count == 0 {
                return;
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
