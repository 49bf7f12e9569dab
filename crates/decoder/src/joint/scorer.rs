//! The joint model in a search.

use multiversion::multiversion;
use mynah_vocab::{Coverage, Span, Step};

use super::JointModel;
use super::layer::{Vector, sum_lanes, within};
use super::lexical::{HISTORY, UNITS, affiliate};
use super::order::{Odds, REACH, translation_order};
use super::words::Token;
use crate::model::mix;
use crate::options::Forecast;
use crate::scorer::{Batch, Context, Scorer};

/// The greatest size of one word's score.
const LIMIT: f32 = 20.0;
/// What a jump gets that is out of reach.
const LEAST_PROBABILITY: f32 = 1e-6;

#[derive(Clone, Copy)]
struct State {
    /// The last word first.
    history: [Token; HISTORY],
    /// The source word of the last target word, and the last source word in the order.
    affiliated: i32,
    last: i32,
}

const START: State = State { history: [Token::START; HISTORY], affiliated: -1, last: -1 };

pub(crate) struct JointScorer {
    model: JointModel,
    weights: [f32; JointModel::VALUES],
    /// By the options' words: each as a token, and its source word within the phrase.
    words: Vec<Token>,
    affiliations: Vec<u32>,
    /// The options' source words up to the last linked one, in the order of their translations.
    orders: Vec<u32>,
    /// By option, where its order ends.
    order_ends: Vec<u32>,
    /// By source word.
    contexts: Vec<Vector<UNITS>>,
    odds: Vec<Odds>,
    /// By hypothesis.
    states: Vec<State>,
    /// By slot.
    pending: Vec<State>,
}

impl JointScorer {
    pub(crate) fn new(model: JointModel, weights: &[f32]) -> Self {
        let (words, affiliations, orders, contexts, odds, states, pending) = Default::default();
        let (weights, order_ends) = ([weights[0], weights[1], weights[2]], vec![0]);
        Self {
            model,
            weights,
            words,
            affiliations,
            orders,
            order_ends,
            contexts,
            odds,
            states,
            pending,
        }
    }

    /// The values of a step, which moves `state` on.
    #[inline(always)]
    fn step(
        &self,
        context: &Context<'_>,
        state: &mut State,
        option: u32,
        span: Span,
        coverage: Coverage,
    ) -> [f32; JointModel::VALUES] {
        let (mut lexical, mut veto) = (0.0, 0.0);
        for at in context.options.word_range(option) {
            let source = (span.start + self.affiliations[at as usize]).min(span.end - 1) as i32;
            let (word, jump) = (self.words[at as usize], source - state.affiliated);
            let score = self.model.0.lexical.score(
                &self.contexts[source as usize],
                &state.history,
                jump,
                word,
            );
            let score = within(score, LIMIT);
            (lexical, veto) = (lexical + score, veto + score.min(0.0));
            state.history = std::array::from_fn(|back| {
                back.checked_sub(1).map_or(word, |back| state.history[back])
            });
            state.affiliated = source;
        }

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
        let mut probability = 1.0f64;
        for next in order.take(span.len()).map(|at| (span.start + at) as i32) {
            let odds = &self.odds[(state.last + 1) as usize];
            let near = done.unbounded_shr((state.last - REACH as i32 - origin) as u32) as u32;
            let mut sums = [0.0; 16];
            for (index, &odds) in odds.iter().enumerate() {
                sums[index % 16] += if near >> index & 1 == 0 { odds } else { 0.0 };
            }
            let total = sum_lanes(sums);
            let own = odds
                .get((next - state.last + REACH as i32) as usize)
                .map_or(0.0, |own| own / total);
            probability *=
                f64::from(if own > LEAST_PROBABILITY { own.min(1.0) } else { LEAST_PROBABILITY });
            done |= 1u128.unbounded_shl((next - origin) as u32);
            state.last = next;
        }
        [lexical, libm::logf((probability as f32).max(f32::MIN_POSITIVE)), veto]
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn study(scorer: &mut JointScorer, source: &[Token]) {
    scorer.model.0.lexical.contexts(source, &mut scorer.contexts);
    scorer.model.0.order.odds(source, &mut scorer.odds);
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn extend(scorer: &mut JointScorer, context: &Context<'_>, batch: Batch<'_>) {
    for candidate in batch.moves {
        let (edge, mut state) =
            (&batch.edges[candidate.edge as usize], scorer.states[candidate.hypothesis as usize]);
        let [lexical, order, veto] =
            scorer.step(context, &mut state, candidate.option, edge.span, edge.coverage);
        let score =
            scorer.weights[0] * lexical + scorer.weights[1] * order + scorer.weights[2] * veto;
        candidate.score += score;
        candidate.estimate += score;
        let words = state.history.iter().fold(0, |hash, token| mix(hash, token.key()));
        let places = u64::from(state.affiliated as u32) << 32 | u64::from(state.last as u32);
        candidate.signature = mix(candidate.signature, words ^ places);
        scorer.pending[candidate.slot as usize] = state;
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn values(
    scorer: &JointScorer,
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
            let token = |&id| self.model.0.ranks[1].token(context.sentence.target_word(id));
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
        let source: Vec<_> =
            context.sentence.source.iter().map(|word| self.model.0.ranks[0].token(word)).collect();
        study(self, &source);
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
        out.copy_from_slice(&values(self, context, self.states[from as usize], option, step));
    }
}
