//! The ranker: an average of small neural networks. Each gives the log odds of a candidate against
//! leaving the word as it is.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Rows, Shared};
use rayon::prelude::*;

use super::features::{FEATURES, FEATURES_OF_VERSION_1, Features};
use crate::classifier::{Scores, softmax};

const MEMBERS: u64 = 7;
const HIDDEN: usize = 32;
const EPOCHS: usize = 16;
/// Sentences are aligned by machine, so their labels are the less reliable, and count only in every
/// so many epochs.
const SENTENCES_EVERY: usize = 4;
/// The step grows over this many batches, so a small training set stays near the prior.
const WARM_UP: f32 = 200.0;
const BATCH: usize = 32;
const STEP: f32 = 0.006;
const DECAY: f32 = 0.02;

type Layer = [f32; HIDDEN];

/// A layer for each feature, then the biases, then the output weights.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Member([Layer; FEATURES + 2]);

const BIAS: usize = FEATURES;
const OUTPUT: usize = FEATURES + 1;

#[derive(Clone, Debug)]
pub(crate) struct Network {
    members: Shared<Member>,
    /// One more, which sees no context. It weeds out hopeless candidates once for each word.
    screen: Shared<Member>,
}

/// The candidates for words, each with the right one, or none if the word should stay.
#[derive(Clone, Default)]
pub(crate) struct Trials {
    rows: Rows<Features>,
    answers: Vec<Option<usize>>,
}

impl Trials {
    pub(crate) fn push(&mut self, rows: &[Features], answer: Option<usize>) {
        self.rows.push(rows.iter().copied());
        self.answers.push(answer);
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.rows.append(other.rows);
        self.answers.append(&mut other.answers);
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Layer, layer: &Layer, factor: f32) {
    sum.iter_mut().zip(layer).for_each(|(sum, value)| *sum += factor * value);
}

impl Member {
    fn from_version_1(layers: &[Layer; FEATURES_OF_VERSION_1 + 2]) -> Self {
        let (mut member, (features, rest)) =
            (Self::zeroed(), layers.split_at(FEATURES_OF_VERSION_1));
        member.0[..features.len()].copy_from_slice(features);
        member.0[BIAS..].copy_from_slice(rest);
        member
    }

    /// Lanes never mix until the last sum, so every vector width gives the same result.
    #[inline(always)]
    fn forward(&self, row: &Features) -> (Layer, f32) {
        let (mut even, mut odd) = (self.0[BIAS], [0.0; HIDDEN]);
        for (values, layers) in
            row.values().as_chunks::<2>().0.iter().zip(self.0.as_chunks::<2>().0)
        {
            add_scaled(&mut even, &layers[0], values[0]);
            add_scaled(&mut odd, &layers[1], values[1]);
        }
        let hidden: Layer = std::array::from_fn(|unit| (even[unit] + odd[unit]).max(0.0));
        let lanes: [f32; 8] = std::array::from_fn(|lane| {
            (0..HIDDEN / 8).map(|at| hidden[8 * at + lane] * self.0[OUTPUT][8 * at + lane]).sum()
        });
        (hidden, lanes.iter().sum())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mean_odds(members: &[Member], row: &Features) -> f32 {
    let mut sum = 0.0;
    for member in members {
        sum += member.forward(row).1;
    }
    row.prior() + sum / members.len() as f32
}

/// Adds the gradient of one trial's cross entropy.
#[multiversion(targets("x86_64+avx2"))]
fn add_gradient(
    member: &Member,
    rows: &[Features],
    answer: Option<usize>,
    hidden: &mut Vec<Layer>,
    gradient: &mut Member,
) {
    let mut errors = Scores::new();
    hidden.clear();
    for row in rows {
        let (layer, odds) = member.forward(row);
        hidden.push(layer);
        errors.push(row.prior() + odds);
    }
    errors.push(0.0);
    softmax(&mut errors);
    errors[answer.unwrap_or(rows.len())] -= 1.0;
    for ((row, hidden), &error) in rows.iter().zip(&*hidden).zip(&errors) {
        if error.abs() < 1e-4 {
            continue;
        }
        add_scaled(&mut gradient.0[OUTPUT], hidden, error);
        let back: Layer = std::array::from_fn(|unit| {
            if hidden[unit] > 0.0 { error * member.0[OUTPUT][unit] } else { 0.0 }
        });
        add_scaled(&mut gradient.0[BIAS], &back, 1.0);
        for (layer, &value) in gradient.0.iter_mut().zip(row.values()) {
            add_scaled(layer, &back, value);
        }
    }
}

/// AdamW, with a step that falls to zero.
fn train_member(trials: &Trials, seed: u64) -> Member {
    let mut random = fastrand::Rng::with_seed(seed);
    let [mut member, mut means, mut squares] = [Member::zeroed(); 3];
    member.0.as_flattened_mut().fill_with(|| (random.f32() - 0.5) * 0.3);
    member.0[OUTPUT].iter_mut().for_each(|weight| *weight *= 0.3);
    let (mut order, mut hidden): (Vec<_>, _) = ((0..trials.answers.len()).collect(), Vec::new());
    let batches = order.len().div_ceil(BATCH).max(1);
    for epoch in 0..EPOCHS {
        random.shuffle(&mut order);
        for (batch, done) in order.chunks(BATCH).zip(epoch * batches..) {
            let mut gradient = Member::zeroed();
            for &trial in batch.iter().filter(|&&trial| {
                trials.rows[trial][0].is_of_sentences == 0.0
                    || (trial + epoch + seed as usize).is_multiple_of(SENTENCES_EVERY)
            }) {
                let (rows, answer) = (&trials.rows[trial], trials.answers[trial]);
                add_gradient(&member, rows, answer, &mut hidden, &mut gradient);
            }
            let warmth = ((done + 1) as f32 / WARM_UP).min(1.0);
            let step = STEP * warmth * (1.0 - done as f32 / (EPOCHS * batches) as f32);
            let moments = means.0.as_flattened_mut().iter_mut().zip(squares.0.as_flattened_mut());
            let weights = member.0.as_flattened_mut().iter_mut().zip(gradient.0.as_flattened());
            for ((weight, &slope), (mean, square)) in weights.zip(moments) {
                // The small terms keep unused weights' moments from becoming slow subnormal numbers.
                *mean = 0.9 * *mean + 0.1 * slope + 1e-20;
                *square = 0.995 * *square + 0.005 * slope * slope + 1e-12;
                *weight -= step * (*mean / square.sqrt() + DECAY * *weight);
            }
        }
    }
    member
}

impl Network {
    pub(crate) fn train(trials: &Trials) -> Self {
        let train_screen = || {
            let mut trials = trials.clone();
            trials.rows.items_mut().iter_mut().for_each(Features::forget_context);
            vec![train_member(&trials, MEMBERS)]
        };
        let train_members = || {
            (0..MEMBERS).into_par_iter().map(|seed| train_member(trials, seed)).collect::<Vec<_>>()
        };
        let (screen, members) = rayon::join(train_screen, train_members);
        Self { members: members.into(), screen: screen.into() }
    }

    pub(crate) fn odds(&self, row: &Features) -> f32 {
        mean_odds(&self.members, row)
    }

    /// The log odds whatever the context.
    pub(crate) fn odds_alone(&self, row: &Features) -> f32 {
        mean_odds(&self.screen, row)
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        let members = |name| match file.version() {
            1 => {
                Ok(file.array(name)?.iter().map(Member::from_version_1).collect::<Vec<_>>().into())
            }
            _ => file.array(name),
        };
        Ok(Self { members: members("ranker")?, screen: members("ranker.screen")? })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("ranker", &self.members)?;
        file.array("ranker.screen", &self.screen)
    }
}
