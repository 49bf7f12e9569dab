//! Drives a [`LanguageModel`], asking it as little as possible.
//!
//! Each phrase is scored once without a context. After a hypothesis, its words are scored only
//! until the state is the one that the phrase reached alone, since the rest then scores the same.
//! A batch advances a word at a time, so that the questions not yet answered in this sentence go to
//! the model together.

use std::{
    f32::consts::LN_10, hash::BuildHasher, hint::select_unpredictable, ops::Range, sync::Arc,
};

use mynah_vocab::{LanguageModel, Query, Rows, Sentence, Step, WordId};

use super::{Batch, Context, NewScorer, Scorer};
use crate::{model::mix, options::Forecast};

/// Small enough to stay in the second-level cache beside the answers that it points to.
const RECENT_BITS: u32 = 13;
/// The greatest size of a word's log10 probability, far past the -99 that stands for "never".
const MAX_LOG10: f32 = 1e4;

/// A word of a phrase, as scored with only the phrase's earlier words before it.
#[derive(Clone, Copy, Default)]
struct WordAlone {
    id: WordId,
    /// The log10 probability of the words after it.
    rest: f32,
    /// The hash of the state after it.
    state: u64,
}

#[derive(Clone, Copy, Default)]
struct StateRef {
    hash: u64,
    /// Its place among the queries.
    index: u32,
}

/// What the search needs of a query, apart from the bulky state.
#[derive(Clone, Copy, Default)]
struct Answer {
    state: u64,
    log10: f32,
}

/// A move on its way through its phrase.
#[derive(Clone, Copy, Default)]
struct Walk {
    state: StateRef,
    /// The move's place in the batch.
    at: u32,
    word: u32,
    end: u32,
    option: u32,
    log10: f32,
}

struct LanguageModelScorer<L: LanguageModel> {
    model: Arc<L>,
    /// For log10 probabilities.
    weight: f32,
    /// The model's id plus one for each of the table's target words; 0 until it is needed.
    ids: Vec<u32>,
    /// By the options' words.
    words: Vec<WordAlone>,
    /// First, by option, its log10 probability and final state alone; then this sentence's queries.
    queries: Vec<Query<L::State>>,
    option_count: usize,
    /// By this sentence's queries.
    answers: Vec<Answer>,
    /// The latest questions, hashed with the sentence's number, and their places in `answers`.
    recent: Box<[(u64, u32); 1 << RECENT_BITS]>,
    sentence: u64,
    /// By hypothesis.
    states: Vec<StateRef>,
    /// By slot.
    pending: Vec<StateRef>,
    walks: Vec<Walk>,
    /// The state and word of each new question.
    asked: Vec<(u32, WordId)>,
    /// By move.
    totals: Vec<f32>,
    finals: Vec<StateRef>,
}

pub(crate) fn scorer_of(model: impl LanguageModel + 'static) -> NewScorer {
    let model = Arc::new(model);
    Arc::new(move |weights| Box::new(LanguageModelScorer::new(model.clone(), weights[0])))
}

impl<L: LanguageModel> LanguageModelScorer<L> {
    fn new(model: Arc<L>, weight: f32) -> Self {
        // The first word stands for the end of the sentence.
        let end = WordAlone { id: WordId::END, ..WordAlone::default() };
        Self {
            model,
            weight: weight * LN_10,
            ids: Vec::new(),
            words: vec![end],
            queries: Vec::new(),
            option_count: 0,
            answers: Vec::new(),
            recent: Box::new([(0, 0); 1 << RECENT_BITS]),
            sentence: 0,
            states: Vec::new(),
            pending: Vec::new(),
            walks: Vec::new(),
            asked: Vec::new(),
            totals: Vec::new(),
            finals: Vec::new(),
        }
    }

    fn id(&mut self, sentence: Sentence<'_>, word: WordId) -> WordId {
        if self.ids.is_empty() {
            self.ids = vec![0; sentence.vocabulary.len()];
        }
        let look_up = || self.model.id(sentence.target_word(word));
        let Some(known) = self.ids.get_mut(word.index()) else { return look_up() };
        if *known == 0 {
            *known = look_up().get().wrapping_add(1);
        }
        WordId::new(known.wrapping_sub(1))
    }

    /// Scores phrases without a context, appending to `words` and, for each, to `queries`.
    fn score_alone<'a>(
        &mut self,
        sentence: Sentence<'_>,
        phrases: impl Iterator<Item = &'a [WordId]>,
    ) {
        let empty = Query { state: self.model.empty_state(), word: WordId::UNKNOWN, log10: 0.0 };
        let mut open: Vec<(usize, Range<usize>)> = Vec::new();
        for phrase in phrases {
            let start = self.words.len();
            for &word in phrase {
                let id = self.id(sentence, word);
                self.words.push(WordAlone { id, ..WordAlone::default() });
            }
            open.push((self.queries.len(), start..self.words.len()));
            self.queries.push(empty);
        }
        let all = open.clone();
        let mut batch = Vec::with_capacity(open.len());
        loop {
            open.retain(|(_, words)| !words.is_empty());
            if open.is_empty() {
                break;
            }
            batch.clear();
            let next = |(phrase, words): &(usize, Range<usize>)| Query {
                word: self.words[words.start].id,
                ..self.queries[*phrase]
            };
            batch.extend(open.iter().map(next));
            self.model.score_batch(&mut batch);
            for ((phrase, words), answer) in open.iter_mut().zip(&batch) {
                let own = bounded(answer.log10);
                let log10 = self.queries[*phrase].log10 + own;
                self.queries[*phrase] = Query { log10, ..*answer };
                self.words[words.start] =
                    WordAlone { id: answer.word, rest: own, state: hash(&answer.state) };
                words.start += 1;
            }
        }
        for (_, words) in all {
            let mut rest = 0.0;
            for word in self.words[words].iter_mut().rev() {
                rest += std::mem::replace(&mut word.rest, rest);
            }
        }
    }

    /// Advances each walk by one word.
    fn advance(&mut self) {
        let (first_new, mut count) = (self.answers.len(), 0);
        self.asked.resize(self.asked.len().max(self.walks.len()), (0, WordId::UNKNOWN));
        let (words, asked, sentence) = (&self.words[..], &mut self.asked[..], self.sentence << 32);
        // Hits and misses alternate at random, so every walk writes a question and only a miss
        // keeps it.
        for walk in &mut self.walks {
            let word = words[walk.word as usize].id;
            let question = mix(walk.state.hash, sentence | u64::from(word.get()));
            asked[count] = (walk.state.index, word);
            let recent = &mut self.recent[(question >> (64 - RECENT_BITS)) as usize];
            let is_new = recent.0 != question;
            walk.state.index = select_unpredictable(is_new, (first_new + count) as u32, recent.1);
            *recent = (question, walk.state.index);
            count += usize::from(is_new);
        }

        let first_query = self.queries.len();
        for &(state, word) in &asked[..count] {
            self.queries.push(Query { word, ..self.queries[state as usize] });
        }
        let new = &mut self.queries[first_query..];
        self.model.score_batch(new);
        let answer =
            |query: &Query<_>| Answer { state: hash(&query.state), log10: bounded(query.log10) };
        self.answers.extend(new.iter().map(answer));
    }

    /// Walks to the end of every phrase, leaving each move's total in `totals` and its state in
    /// `finals`.
    fn finish_walks(&mut self, finals: &mut [StateRef]) {
        while !self.walks.is_empty() {
            self.advance();
            let (answers, words, totals) =
                (&self.answers[..], &self.words[..], &mut self.totals[..]);
            let (walks, mut open) = (&mut self.walks[..], 0);
            for index in 0..walks.len() {
                let mut walk = walks[index];
                let (answer, word) =
                    (answers[walk.state.index as usize], words[walk.word as usize]);
                walk.state = StateRef {
                    hash: answer.state,
                    index: walk.state.index + self.option_count as u32,
                };
                walk.log10 += answer.log10;
                walk.word += 1;
                let has_converged = answer.state == word.state;
                let alone =
                    StateRef { hash: words[walk.end as usize - 1].state, index: walk.option };
                finals[walk.at as usize] = select_unpredictable(has_converged, alone, walk.state);
                // If it has not converged, a later word overwrites this, or `rest` is 0.
                totals[walk.at as usize] = walk.log10 + word.rest;
                walks[open] = walk;
                open += usize::from(!has_converged & (walk.word < walk.end));
            }
            self.walks.truncate(open);
        }
    }
}

impl<L: LanguageModel> Scorer for LanguageModelScorer<L> {
    fn rank(&mut self, sentence: Sentence<'_>, targets: &Rows<WordId>, scores: &mut [f32]) {
        let (queries, words) = (self.queries.len(), self.words.len());
        self.score_alone(sentence, targets.iter());
        for (score, alone) in scores.iter_mut().zip(self.queries.drain(queries..)) {
            *score += self.weight * alone.log10;
        }
        self.words.truncate(words);
    }

    fn prepare(&mut self, context: &Context<'_>, first: usize, forecasts: &mut [Forecast]) {
        self.option_count = first + forecasts.len();
        let targets =
            (first..self.option_count).map(|option| context.options.phrase(option as u32).target);
        self.score_alone(context.sentence, targets);
        for (forecast, alone) in forecasts.iter_mut().zip(&self.queries[first..]) {
            forecast.alone += self.weight * alone.log10;
        }
    }

    fn truncate(&mut self, options: usize, words: usize) {
        self.option_count = options;
        self.queries.truncate(options);
        self.words.truncate(words + 1);
    }

    fn begin(&mut self, _: &Context<'_>) {
        let state = self.model.start_state();
        self.states.clear();
        self.states.push(StateRef { hash: hash(&state), index: self.option_count as u32 });
        self.queries.push(Query { state, word: WordId::START, log10: 0.0 });
        self.sentence += 1;
        self.answers.clear();
        self.answers.push(Answer::default());
    }

    fn extend(&mut self, context: &Context<'_>, batch: Batch<'_>) {
        let mut finals = std::mem::take(&mut self.finals);
        finals.clear();
        self.totals.clear();
        self.totals.resize(batch.moves.len(), 0.0);
        for (at, candidate) in (0..).zip(batch.moves.iter()) {
            let state = self.states[candidate.hypothesis as usize];
            let words = context.options.word_range(candidate.option);
            finals.push(state);
            if !words.is_empty() {
                let (word, end) = (words.start + 1, words.end + 1);
                self.walks.push(Walk {
                    state,
                    at,
                    word,
                    end,
                    option: candidate.option,
                    log10: 0.0,
                });
            }
        }
        self.finish_walks(&mut finals);
        if batch.is_last {
            let walks = (0..).zip(&finals).zip(&self.totals);
            self.walks.extend(walks.map(|((at, &state), &log10)| Walk {
                state,
                at,
                word: 0,
                end: 1,
                option: 0,
                log10,
            }));
            self.finish_walks(&mut finals);
        }

        if self.pending.len() < batch.slots {
            self.pending.resize(batch.slots, StateRef::default());
        }
        for ((candidate, &state), &log10) in batch.moves.iter_mut().zip(&finals).zip(&self.totals) {
            candidate.score += self.weight * log10;
            candidate.estimate +=
                self.weight * (log10 - self.queries[candidate.option as usize].log10);
            candidate.signature = mix(candidate.signature, state.hash);
            self.pending[candidate.slot as usize] = state;
        }
        self.finals = finals;
    }

    fn commit(&mut self, slots: &[u32]) {
        self.states.extend(slots.iter().map(|&slot| self.pending[slot as usize]));
    }

    fn values(
        &mut self,
        context: &Context<'_>,
        (hypothesis, option): (u32, u32),
        step: &Step<'_>,
        values: &mut [f32],
    ) {
        let mut state = self.queries[self.states[hypothesis as usize].index as usize].state;
        let words = context.options.word_range(option);
        let words = &self.words[words.start as usize + 1..words.end as usize + 1];
        for word in words.iter().map(|word| word.id).chain(step.is_last.then_some(WordId::END)) {
            let log10;
            (log10, state) = self.model.score(&state, word);
            values[0] += bounded(log10) * LN_10;
        }
    }
}

/// A model may answer minus infinity, and a damaged one anything, but a search must order its sums.
#[inline]
fn bounded(log10: f32) -> f32 {
    if log10.abs() <= MAX_LOG10 { log10 } else { -MAX_LOG10 }
}

#[inline]
fn hash(state: &impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(state)
}
