//! Drives any [`Feature`].

use std::sync::Arc;

use bytemuck::Zeroable;
use mynah_vocab::{Feature, Join, Orientation, Step};

use super::{Batch, Context, NewScorer, Scorer};
use crate::{
    model::{dot, mix},
    options::Forecast,
};

struct FeatureScorer<F: Feature> {
    feature: Arc<F>,
    weights: Vec<f32>,
    values: Vec<f32>,
    /// By hypothesis.
    states: Vec<F::State>,
    /// By slot.
    pending: Vec<F::State>,
}

pub(crate) fn scorer_of<F: Feature>(feature: F) -> NewScorer {
    let feature = Arc::new(feature);
    Arc::new(move |weights| {
        let (feature, values, (states, pending)) =
            (feature.clone(), vec![0.0; weights.len()], Default::default());
        Box::new(FeatureScorer { feature, weights: weights.to_vec(), values, states, pending })
    })
}

impl<F: Feature> FeatureScorer<F> {
    /// The weighted sum of the values that `write` gives.
    #[inline]
    fn weigh(&mut self, write: impl FnOnce(&F, &mut [f32])) -> f32 {
        // Asking the feature lets the compiler unroll for a count that is a constant.
        let count = self.feature.value_count();
        let values = &mut self.values[..count];
        values.fill(0.0);
        write(&self.feature, values);
        dot(&self.weights[..count], values)
    }
}

impl<F: Feature> Scorer for FeatureScorer<F> {
    fn prepare(&mut self, context: &Context<'_>, first: usize, forecasts: &mut [Forecast]) {
        for (option, forecast) in (first as u32..).zip(forecasts) {
            let phrase = context.options.phrase(option);
            for orientation in Orientation::ALL {
                let mut guess =
                    |join| self.weigh(|feature, values| feature.estimate(phrase, join, values));
                forecast.entering[orientation as usize] += guess(Join::Entering(orientation));
                forecast.leaving[orientation as usize] += guess(Join::Leaving(orientation));
            }
        }
    }

    fn begin(&mut self, _: &Context<'_>) {
        self.states.clear();
        self.states.push(F::State::zeroed());
    }

    fn extend(&mut self, context: &Context<'_>, batch: Batch<'_>) {
        if self.pending.len() < batch.slots {
            self.pending.resize(batch.slots, F::State::zeroed());
        }
        for candidate in batch.moves {
            let edge = &batch.edges[candidate.edge as usize];
            let step = Step {
                sentence: context.sentence,
                phrase: context.options.phrase(candidate.option),
                span: edge.span,
                previous: candidate.previous,
                coverage: edge.coverage,
                is_last: batch.is_last,
            };
            let mut state = self.states[candidate.hypothesis as usize];
            candidate.score +=
                self.weigh(|feature, values| feature.extend(&mut state, &step, values));
            for chunk in bytemuck::bytes_of(&state).chunks(8) {
                let mut bytes = [0; 8];
                bytes[..chunk.len()].copy_from_slice(chunk);
                candidate.signature = mix(candidate.signature, u64::from_le_bytes(bytes));
            }
            self.pending[candidate.slot as usize] = state;
        }
    }

    fn commit(&mut self, slots: &[u32]) {
        self.states.extend(slots.iter().map(|&slot| self.pending[slot as usize]));
    }

    fn values(
        &mut self,
        _: &Context<'_>,
        (hypothesis, _): (u32, u32),
        step: &Step<'_>,
        values: &mut [f32],
    ) {
        let mut state = self.states[hypothesis as usize];
        self.feature.extend(&mut state, step, values);
    }
}
