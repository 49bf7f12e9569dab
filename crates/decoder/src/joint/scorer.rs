//! The joint model in a search.

use hashbrown::HashMap;
use multiversion::multiversion;
use mynah_vocab::{Coverage, Span, Step, WordId};

use super::JointModel;
use super::fertility::{FERTILITIES, fertility};
use super::layer::{Vector, within};
use super::lexical::{HISTORY, UNITS, affiliate};
use super::order::{Open, REACH, Reading, translation_order};
use super::words::Token;
use crate::model::{dot, hash_of, mix};
use crate::options::Forecast;
use crate::scorer::{Batch, Context, Scorer};

/// The greatest size of one word's score.
const LIMIT: f32 = 20.0;
/// What a jump gets that is out of reach.
const LEAST_LOG_PROBABILITY: f32 = -14.0;
const RECENT_BITS: u32 = 12;

#[derive(Clone, Copy)]
struct State {
    history: [Token; HISTORY],
    /// The source word of the last target word, and the last source word in the order.
    affiliated: i32,
    last: i32,
}

impl State {
    #[inline(always)]
    fn history_key(&self) -> u64 {
        hash_of([self.history[0].key(), self.history[1].key() << 32 | self.history[2].key()])
    }

    /// The hash of all that the lexical network sees when `word` comes next.
    #[inline(always)]
    fn question(&self, sentence: u64, source: i32, word: Token) -> u64 {
        let jump = u64::from((source - self.affiliated) as u32);
        hash_of([sentence << 32 | source as u64, word.key() << 32 | jump, self.history_key()])
    }
}

const START: State = State { history: [Token::START; HISTORY], affiliated: -1, last: -1 };

pub(crate) struct JointScorer {
    model: JointModel,
    weights: Vec<f32>,
    /// Of the table's target words that were needed so far.
    tokens: HashMap<WordId, Token>,
    /// By the options' words: each as a token, and its source word within the phrase.
    words: Vec<Token>,
    affiliations: Vec<u32>,
    /// The options' source words up to the last linked one, in the order of their translations.
    orders: Vec<u32>,
    /// By option, where its order ends.
    order_ends: Vec<u32>,
    /// By source word.
    contexts: Vec<Vector<UNITS>>,
    fertilities: Vec<[f32; FERTILITIES]>,
    reading: Reading,
    /// The order network's answers in this sentence.
    next_words: HashMap<(i32, Open), [f32; 2 * REACH as usize]>,
    /// The lexical network's latest answers, by the hash of the question and the sentence's number.
    recent: Vec<(u64, f32)>,
    sentence: u64,
    /// By hypothesis.
    states: Vec<State>,
    /// By slot.
    pending: Vec<State>,
}

impl JointScorer {
    pub(crate) fn new(model: JointModel, weights: &[f32]) -> Self {
        let (
            words,
            affiliations,
            orders,
            contexts,
            fertilities,
            reading,
            next_words,
            states,
            pending,
        ) = Default::default();
        let (weights, order_ends, recent) =
            (weights.to_vec(), vec![0], vec![(0, 0.0); 1 << RECENT_BITS]);
        Self {
            model,
            weights,
            words,
            affiliations,
            orders,
            order_ends,
            contexts,
            fertilities,
            reading,
            next_words,
            recent,
            sentence: 0,
            tokens: HashMap::new(),
            states,
            pending,
        }
    }

    /// The values of a step, which moves `state` on.
    #[inline(always)]
    fn step(
        &mut self,
        context: &Context<'_>,
        state: &mut State,
        option: u32,
        span: Span,
        coverage: Coverage,
    ) -> [f32; JointModel::VALUES] {
        let (mut lexical, mut veto, words) = (0.0, 0.0, context.options.word_range(option));
        for at in words.clone() {
            let source = (span.start + self.affiliations[at as usize]).min(span.end - 1) as i32;
            let (word, jump) = (self.words[at as usize], source - state.affiliated);
            let question = state.question(self.sentence, source, word);
            let recent = &mut self.recent[(question >> (64 - RECENT_BITS)) as usize];
            if recent.0 != question {
                let context = &self.contexts[source as usize];
                *recent = (
                    question,
                    within(self.model.0.lexical.score(context, &state.history, jump, word), LIMIT),
                );
            }
            (lexical, veto) = (lexical + recent.1, veto + recent.1.min(0.0));
            (state.history, state.affiliated) =
                ([state.history[1], state.history[2], word], source);
        }
        let affiliations = &self.affiliations[words.start as usize..words.end as usize];
        let fertilities = (0..).zip(&self.fertilities[span.range()]);
        let fertility = fertilities.map(|(at, scores)| scores[fertility(affiliations, at)]).sum();

        let linked = &self.orders[self.order_ends[option as usize] as usize
            ..self.order_ends[option as usize + 1] as usize];
        let order = linked
            .iter()
            .copied()
            .chain(linked.len() as u32..)
            .filter(|&at| (at as usize) < span.len());
        // Bit 0 stands for the word 48 before the phrase, so every word within reach has one.
        let origin = span.start as i32 - 48;
        let shift = coverage.first_gap() as i32 - origin;
        let mut done = match u32::try_from(shift) {
            Ok(shift) => u128::from(coverage.window()) << shift | !(u128::MAX << shift),
            Err(_) => u128::from(coverage.window()) >> -shift,
        };
        done |= u128::MAX.unbounded_shl((self.contexts.len() as i32 - origin) as u32);
        let mut order_score = 0.0;
        for next in order.take(span.len()).map(|at| (span.start + at) as i32) {
            let open = (!done).unbounded_shr((state.last - REACH - origin) as u32) as Open;
            let all = match self.next_words.entry((state.last, open)) {
                hashbrown::hash_map::Entry::Occupied(known) => known.into_mut(),
                hashbrown::hash_map::Entry::Vacant(new) => {
                    new.insert(self.reading.log_probabilities(state.last, open))
                }
            };
            order_score += match all.get((next - state.last + REACH) as usize) {
                Some(&own) if own > LEAST_LOG_PROBABILITY => own.min(0.0),
                _ => LEAST_LOG_PROBABILITY,
            };
            done |= 1u128.unbounded_shl((next - origin) as u32);
            state.last = next;
        }
        [lexical, order_score, veto, fertility]
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn study(scorer: &mut JointScorer, source: &[Token]) {
    scorer.model.0.lexical.contexts(source, &mut scorer.contexts);
    scorer.model.0.order.read_sentence(source, &mut scorer.reading);
    scorer.fertilities.clear();
    for at in 0..source.len() {
        scorer.fertilities.push(
            scorer
                .model
                .0
                .fertility
                .log_probabilities(source, at)
                .map(|score| within(score, LIMIT)),
        );
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn extend(scorer: &mut JointScorer, context: &Context<'_>, batch: Batch<'_>) {
    for candidate in batch.moves {
        let (edge, mut state) =
            (&batch.edges[candidate.edge as usize], scorer.states[candidate.hypothesis as usize]);
        let values = scorer.step(context, &mut state, candidate.option, edge.span, edge.coverage);
        let score = dot(&scorer.weights, &values);
        candidate.score += score;
        candidate.estimate += score;
        let places = u64::from(state.affiliated as u32) << 32 | u64::from(state.last as u32);
        candidate.signature = mix(candidate.signature, state.history_key() ^ places);
        scorer.pending[candidate.slot as usize] = state;
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn values(
    scorer: &mut JointScorer,
    context: &Context<'_>,
    mut state: State,
    option: u32,
    step: &Step<'_>,
) -> [f32; JointModel::VALUES] {
    scorer.step(context, &mut state, option, step.span, step.coverage)
}

impl Scorer for JointScorer {
    fn prepare(&mut self, context: &Context<'_>, first: usize, forecasts: &mut [Forecast]) {
        for option in (first as u32..).take(forecasts.len()) {
            let phrase = context.options.phrase(option);
            let token = |&id: &WordId| {
                let look_up = || self.model.0.lexicons[1].token(context.sentence.target_word(id));
                let is_local = id.index() >= context.sentence.vocabulary.len();
                if is_local { look_up() } else { *self.tokens.entry(id).or_insert_with(look_up) }
            };
            self.words.extend(phrase.target.iter().map(token));
            affiliate(phrase.links, phrase.target.len(), &mut self.affiliations);
            let linked = phrase.links.iter().map(|link| link.source.min(u16::MAX.into()) + 1).max();
            translation_order(phrase.links, linked.unwrap_or(0) as usize, &mut self.orders);
            self.order_ends.push(self.orders.len() as u32);
        }
    }

    fn truncate(&mut self, options: usize, words: usize) {
        self.words.truncate(words);
        self.affiliations.truncate(words);
        self.order_ends.truncate(options + 1);
        self.orders.truncate(self.order_ends[options] as usize);
    }

    fn begin(&mut self, context: &Context<'_>) {
        let source: Vec<_> = context
            .sentence
            .source
            .iter()
            .map(|word| self.model.0.lexicons[0].token(word))
            .collect();
        study(self, &source);
        self.sentence += 1;
        self.next_words.clear();
        self.states.clear();
        self.states.push(START);
    }

    fn extend(&mut self, context: &Context<'_>, batch: Batch<'_>) {
        self.pending.resize(batch.slots.max(self.pending.len()), START);
        extend(self, context, batch);
    }

    fn commit(&mut self, slots: &[u32]) {
        self.states.extend(slots.iter().map(|&slot| self.pending[slot as usize]));
    }

    fn values(
        &mut self,
        context: &Context<'_>,
        (from, option): (u32, u32),
        step: &Step<'_>,
        out: &mut [f32],
    ) {
        let state = self.states[from as usize];
        out.copy_from_slice(&values(self, context, state, option, step));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_questions_share_an_answer() {
        let token = |rank| {
            let mut token = Token::START;
            token.rank = rank;
            token
        };
        let mut questions = HashSet::new();
        for (sentence, rank) in (1..64).flat_map(|number| (0..2000).map(move |rank| (number, rank)))
        {
            assert!(questions.insert(START.question(sentence, 0, token(rank))));
        }
        let mut histories = HashSet::new();
        for (first, second) in (0..2048).flat_map(|rank| (0..8).map(move |next| (rank, next))) {
            let history = [token(first), token(second), Token::START];
            assert!(histories.insert(State { history, ..START }.history_key()));
        }
    }
}
