//! The network that chooses how many target words a source word gives.
//!
//! ```text
//! p(n | i) = softmax over n of  W(n) · relu(A(the words around i))
//! ```
//!
//! Here `n` counts the target words that are affiliated with `i` (Setiawan et al. 2015). So it knows
//! where an article is dropped, and before which word one is put in.

use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};

use super::Examples;
use super::layer::{Layer, Learner, add_scaled, dot, gate, rectify, softmax};
use super::lexical::affiliate;
use super::words::{Factor::*, KIND, Layout, Lexicon, Token, Window};

const UNITS: usize = 32;
const PASSES: usize = 2;
const RATE: f32 = 1.5;
/// The last stands for any greater number too.
pub(super) const FERTILITIES: usize = 4;

struct Shape {
    window: Window<11>,
    outputs: u32,
    rows: u32,
}

impl Shape {
    fn new(source: &Lexicon) -> Self {
        let mut layout = Layout::default();
        let window = [
            (0, Word(8000)),
            (0, Stem),
            (0, KIND),
            (1, Word(5000)),
            (1, KIND),
            (-1, Word(3000)),
            (-1, KIND),
            (2, Word(1000)),
            (-2, Word(500)),
            (3, Word(200)),
            (-3, Word(200)),
        ];
        let window = layout.window(source, window);
        Self { window, outputs: layout.take(FERTILITIES as u32), rows: layout.rows }
    }
}

pub(super) struct FertilityNetwork {
    shape: Shape,
    layer: Layer<UNITS>,
}

impl FertilityNetwork {
    /// ln p(n | i) for each `n`.
    #[inline(always)]
    pub(super) fn log_probabilities(&self, source: &[Token], at: usize) -> [f32; FERTILITIES] {
        let (mut hidden, mut scores) = ([0.0; UNITS], [0.0; FERTILITIES]);
        self.layer.add_to(&mut hidden, &self.shape.window.rows(source, at as isize), 1.0);
        rectify(&mut hidden);
        for (row, score) in (self.shape.outputs..).zip(&mut scores) {
            *score = self.layer.dot(row, &hidden);
        }
        let total = softmax(&mut { scores });
        scores.map(|score| score - total)
    }

    pub(super) fn train(examples: &Examples<'_>, source: &Lexicon) -> Self {
        let shape = Shape::new(source);
        let mut layer = Learner::new(shape.rows, &mut fastrand::Rng::with_seed(5));
        let (mut source, mut sources) = Default::default();
        for (number, rate) in examples.schedule(PASSES, RATE, 6) {
            let sentence = examples.sentence(number);
            examples.read(0, number, &mut source);
            Vec::clear(&mut sources);
            affiliate(sentence.links, sentence.target.len(), &mut sources);
            learn(&shape, &mut layer, &source, &sources, rate);
        }
        Self { shape, layer: Layer::of(&[&layer], 1.0) }
    }

    pub(super) fn read(file: &ModelFile, source: &Lexicon) -> Result<Self, Error> {
        let shape = Shape::new(source);
        Ok(Self { layer: Layer::read(file, "fertility", shape.rows)?, shape })
    }

    pub(super) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.layer.write(file, "fertility")
    }
}

/// The fertility of the source word `at`, given the source word of each target word.
#[inline(always)]
pub(super) fn fertility(affiliations: &[u32], at: u32) -> usize {
    affiliations.iter().filter(|&&source| source == at).count().min(FERTILITIES - 1)
}

/// One step for each source word of a pair.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn learn(
    shape: &Shape,
    layer: &mut Learner<UNITS>,
    source: &[Token],
    affiliations: &[u32],
    rate: f32,
) {
    for at in 0..source.len() {
        let (rows, mut hidden, mut gradient) =
            (shape.window.rows(source, at as isize), [0.0; UNITS], [0.0; UNITS]);
        layer.add_to(&mut hidden, &rows, 1.0);
        rectify(&mut hidden);
        let mut beliefs = [0.0; FERTILITIES];
        for (row, belief) in (shape.outputs..).zip(&mut beliefs) {
            *belief = dot(layer.row(row), &hidden);
        }
        softmax(&mut beliefs);
        beliefs[fertility(affiliations, at as u32)] -= 1.0;
        let energy = dot(&hidden, &hidden);
        for (row, excess) in (shape.outputs..).zip(beliefs) {
            add_scaled(&mut gradient, layer.row(row), -excess);
            layer.climb(&[row], &hidden, energy, -excess, rate);
        }
        gate(&mut gradient, &hidden);
        layer.learn(&rows, &gradient, rate);
    }
}
