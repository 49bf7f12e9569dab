//! The network that chooses the next source word.
//!
//! After the source word `i`, the untranslated word `j` comes next with the probability
//!
//! ```text
//! p(j | i) = exp s(i, j) / Σ exp s(i, k)    over the untranslated k near i
//! s(i, j)  = v · relu(A(the words around i) + B(the words around j) + D(j - i))
//! ```
//!
//! Since `s` sees only the source, a search works out all of it before its first step.

use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::Link;

use super::Examples;
use super::layer::{Layer, Learner, Vector, add_scaled, dot, gate, rectify, within};
use super::words::{Layout, Ranks, Token, Window};

const UNITS: usize = 64;
const RATE: f32 = 1.1;
/// The greatest size of a first weight.
const SPREAD: f32 = 0.05;
/// Most words are plainly not next, and a step for them would change nothing.
const NEGLIGIBLE_ERROR: f32 = 0.002;
/// The words from this far before `i` to one less after it can come next.
pub(super) const REACH: usize = 16;

/// `exp s(i, j)` for each `j` within reach of one `i`, and 0 outside the sentence.
pub(super) type Odds = [f32; 2 * REACH];

struct Shape {
    /// `A` and `B`.
    windows: [Window<8>; 2],
    jumps: u32,
    output: u32,
    rows: u32,
}

impl Shape {
    fn new(source: &Ranks) -> Self {
        let mut layout = Layout::default();
        let from = [
            (0, 10_000),
            (1, 10_000),
            (2, 4000),
            (3, 1000),
            (4, 300),
            (-1, 1000),
            (-2, 300),
            (-3, 300),
        ];
        let to = [
            (0, 10_000),
            (-1, 10_000),
            (-2, 2000),
            (-3, 500),
            (-4, 300),
            (1, 4000),
            (2, 1000),
            (3, 300),
        ];
        let windows = [from, to].map(|shape| layout.window(source, shape));
        Self {
            windows,
            jumps: layout.take(2 * REACH as u32),
            output: layout.take(1),
            rows: layout.rows,
        }
    }
}

pub(super) struct OrderNetwork {
    shape: Shape,
    layer: Layer<UNITS>,
}

/// Appends the source words in the order of their translations. A word without a link goes with
/// the next linked one, or else with the one before.
pub(super) fn translation_order(links: &[Link], source_len: usize, order: &mut Vec<u32>) {
    let first = order.len();
    // Each entry has its first target word above its own position, so that they sort by it.
    order.extend((0..source_len as u32).map(|at| u32::MAX << 16 | at));
    let own = &mut order[first..];
    for link in links {
        if let Some(entry) = own.get_mut(link.source as usize) {
            *entry = (link.target << 16 | link.source).min(*entry);
        }
    }
    let is_linked = |entry: u32| entry >> 16 != u32::MAX >> 16;
    let mut next = own.iter().copied().rfind(|&entry| is_linked(entry)).unwrap_or(0);
    for entry in own.iter_mut().rev() {
        next = if is_linked(*entry) { *entry } else { next };
        *entry = next & u32::MAX << 16 | *entry & 0xffff;
    }
    own.sort_unstable();
    own.iter_mut().for_each(|entry| *entry &= 0xffff);
}

impl OrderNetwork {
    /// The odds after the start of a sentence, and after each of its words.
    #[inline(always)]
    pub(super) fn odds(&self, source: &[Token], odds: &mut Vec<Odds>) {
        let sum = |rows: &[u32]| {
            let mut sum = [0.0; UNITS];
            self.layer.add_to(&mut sum, rows, 1.0);
            sum
        };
        let output = sum(&[self.shape.output]);
        let jumps: [_; 2 * REACH] =
            std::array::from_fn(|jump| sum(&[self.shape.jumps + jump as u32]));
        let targets: Vec<_> = (0..source.len())
            .map(|at| sum(&self.shape.windows[1].rows(source, at as isize)))
            .collect();
        odds.clear();
        for from in -1..source.len() as isize {
            let (start, mut row) =
                (sum(&self.shape.windows[0].rows(source, from)), [0.0; 2 * REACH]);
            for (index, (odds, jump)) in row.iter_mut().zip(&jumps).enumerate() {
                if let Some(target) = targets.get((from + index as isize - REACH as isize) as usize)
                {
                    let mut hidden = start;
                    add_scaled(&mut hidden, target, 1.0);
                    add_scaled(&mut hidden, jump, 1.0);
                    rectify(&mut hidden);
                    *odds = bounded_exp(dot(&output, &hidden));
                }
            }
            odds.push(row);
        }
    }

    pub(super) fn train(examples: &Examples<'_>, source: &Ranks) -> Self {
        let shape = Shape::new(source);
        let layer = Learner::new(shape.rows, SPREAD, &mut fastrand::Rng::with_seed(3));
        let mut trainer = Trainer { shape, layer, scratch: Scratch::default() };
        for (number, rate) in examples.schedule(RATE, 4) {
            learn(&mut trainer, examples, number, rate);
        }
        Self { shape: trainer.shape, layer: trainer.layer.finish() }
    }

    pub(super) fn read(file: &ModelFile, source: &Ranks) -> Result<Self, Error> {
        let shape = Shape::new(source);
        Ok(Self { layer: Layer::read(file, "order", shape.rows)?, shape })
    }

    pub(super) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.layer.write(file, "order")
    }
}

/// Neither 0 nor infinite, whatever a damaged model gives.
#[inline(always)]
fn bounded_exp(score: f32) -> f32 {
    libm::expf(within(score, 30.0))
}

struct Trainer {
    shape: Shape,
    layer: Learner<UNITS>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    source: Vec<Token>,
    order: Vec<u32>,
    is_done: Vec<bool>,
    /// By source word, `B` and its gradient.
    targets: Vec<[Vector<UNITS>; 2]>,
    /// The position, hidden layer and odds of each word that can come next.
    candidates: Vec<(usize, Vector<UNITS>, f32)>,
}

/// One step for each source word of a pair.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn learn(trainer: &mut Trainer, examples: &Examples<'_>, number: usize, rate: f32) {
    let Trainer { shape, layer, scratch } = trainer;
    let Scratch { source, order, is_done, targets, candidates } = scratch;
    examples.read(0, number, source);
    order.clear();
    translation_order(examples.sentence(number).links, source.len(), order);
    is_done.clear();
    is_done.resize(source.len(), false);
    targets.clear();
    for at in 0..source.len() as isize {
        let mut sum = [0.0; UNITS];
        layer.add_to(&mut sum, &shape.windows[1].rows(source, at), 1.0);
        targets.push([Vector(sum), Vector([0.0; UNITS])]);
    }

    let (mut from, output) = (-1, *layer.row(shape.output));
    let mut output_gradient = [0.0; UNITS];
    for &next in &order[..order.len() - 1] {
        let near = (from - REACH as isize).max(0) as usize
            ..source.len().min((from + REACH as isize) as usize);
        let jump = |to: usize| shape.jumps + (to as isize - from + REACH as isize) as u32;
        if near.contains(&(next as usize)) {
            let (rows, mut start) = (shape.windows[0].rows(source, from), [0.0; UNITS]);
            layer.add_to(&mut start, &rows, 1.0);
            candidates.clear();
            for to in near.filter(|&to| !is_done[to]) {
                let mut hidden = start;
                add_scaled(&mut hidden, &targets[to][0].0, 1.0);
                add_scaled(&mut hidden, layer.row(jump(to)), 1.0);
                rectify(&mut hidden);
                candidates.push((to, Vector(hidden), bounded_exp(dot(&output, &hidden))));
            }
            let (total, mut start_gradient) =
                (candidates.iter().map(|candidate| candidate.2).sum::<f32>(), [0.0; UNITS]);
            for (to, Vector(hidden), odds) in &*candidates {
                let error = f32::from(u8::from(*to == next as usize)) - odds / total;
                if error.abs() < NEGLIGIBLE_ERROR {
                    continue;
                }
                let mut gradient = output.map(|weight| weight * error);
                gate(&mut gradient, hidden);
                add_scaled(&mut output_gradient, hidden, error);
                add_scaled(&mut start_gradient, &gradient, 1.0);
                add_scaled(&mut targets[*to][1].0, &gradient, 1.0);
                layer.climb(&[jump(*to)], &gradient, dot(&gradient, &gradient), 1.0, rate);
            }
            layer.climb(&rows, &start_gradient, dot(&start_gradient, &start_gradient), 1.0, rate);
        }
        (from, is_done[next as usize]) = (next as isize, true);
    }
    for (at, [_, Vector(gradient)]) in (0..).zip(&*targets) {
        layer.climb(
            &shape.windows[1].rows(source, at),
            gradient,
            dot(gradient, gradient),
            1.0,
            rate,
        );
    }
    layer.climb(
        &[shape.output],
        &output_gradient,
        dot(&output_gradient, &output_gradient),
        1.0,
        rate,
    );
}
