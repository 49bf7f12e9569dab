//! The network that chooses the next source word.
//!
//! After the source word `i`, the untranslated word `j` comes next with the probability
//!
//! ```text
//! p(j | i) = exp s(i, j) / Σ exp s(i, k)    over the untranslated k near i
//! s(i, j)  = v · relu(A(the words around i) + B(the words around j) + D(j - i) + C(the gaps))
//! ```
//!
//! `C` tells whether `j` starts or ends a gap, whether that is the first gap or the next one, and
//! whether a word before `i` is still open.

use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::Link;

use super::Examples;
use super::layer::{Layer, Learner, Vector, add_scaled, dot, gate, rectify, softmax};
use super::words::{Factor::Word, KIND, Layout, Lexicon, Token, Window};

const UNITS: usize = 32;
const PASSES: usize = 2;
const RATE: f32 = 2.0;
/// Most words are plainly not next, and a step for them would change nothing.
const NEGLIGIBLE_ERROR: f32 = 0.002;
/// The words from this far before `i` to one less after it can come next.
pub(super) const REACH: i32 = 16;
const CHOICES: usize = 2 * REACH as usize;

/// One bit for each word within reach of `i`, set if it is in the sentence and untranslated.
pub(super) type Open = u32;

struct Shape {
    /// `A` and `B`.
    windows: [Window<8>; 2],
    /// `D`, then `C`, then `v`.
    jumps: u32,
    rows: u32,
}

impl Shape {
    fn new(source: &Lexicon) -> Self {
        let mut layout = Layout::default();
        // Each looks furthest to the side of the jump that is mostly taken.
        let windows = [1, -1].map(|ahead| {
            let words = [(0, 3000), (1, 3000), (2, 1000), (3, 300), (-1, 1000), (-2, 300)];
            let [a, b, c, d, e, f] = words.map(|(offset, words)| (ahead * offset, Word(words)));
            layout.window(source, [a, b, c, d, e, f, (0, KIND), (ahead, KIND)])
        });
        Self { windows, jumps: layout.take(2 * CHOICES as u32 + 1), rows: layout.rows }
    }
}

/// Each open word's place in `open`, which is its row of `D`, with its row of `C`.
#[inline(always)]
fn choices(open: Open) -> impl Iterator<Item = (usize, usize)> {
    let (first, next) = (open.trailing_zeros(), (open >> REACH).trailing_zeros() + REACH as u32);
    let places = std::iter::successors(Some(open), |open| Some(open & open.wrapping_sub(1)));
    places.take_while(|&open| open != 0).map(Open::trailing_zeros).map(move |at| {
        let neighbours = (u64::from(open) << 1 >> at) as usize & 0b101;
        let flags = usize::from(at == first) << 1
            | usize::from(at == next) << 3
            | usize::from(first < REACH as u32) << 4;
        (at as usize, CHOICES + (neighbours | flags))
    })
}

pub(super) struct OrderNetwork {
    shape: Shape,
    layer: Layer<UNITS>,
}

/// What the network makes of one sentence before any word is translated.
#[derive(Default)]
pub(super) struct Reading {
    /// `A` after the start and after each word, and `B` of each word.
    sides: [Vec<Vector<UNITS>>; 2],
    /// The rows of `D`, `C` and `v`.
    shared: Vec<Vector<UNITS>>,
}

impl Reading {
    /// ln p(j | i) for each word within reach of `i`, which is -1 at the start.
    #[inline(always)]
    pub(super) fn log_probabilities(&self, from: i32, open: Open) -> [f32; CHOICES] {
        let (mut all, mut scores, mut count) = ([f32::NEG_INFINITY; CHOICES], [0.0; CHOICES], 0);
        for (at, gaps) in choices(open) {
            let mut hidden = self.sides[0][(from + 1) as usize].0;
            for row in [
                &self.sides[1][(from - REACH + at as i32) as usize],
                &self.shared[at],
                &self.shared[gaps],
            ] {
                add_scaled(&mut hidden, &row.0, 1.0);
            }
            rectify(&mut hidden);
            all[at] = dot(&self.shared[2 * CHOICES].0, &hidden);
            (scores[count], count) = (all[at], count + 1);
        }
        let total = softmax(&mut scores[..count]);
        all.map(|score| score - total)
    }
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
    #[inline(always)]
    pub(super) fn read_sentence(&self, source: &[Token], reading: &mut Reading) {
        let sum = |rows: &[u32]| {
            let mut sum = [0.0; UNITS];
            self.layer.add_to(&mut sum, rows, 1.0);
            Vector(sum)
        };
        if reading.shared.is_empty() {
            reading.shared.extend((self.shape.jumps..self.shape.rows).map(|row| sum(&[row])));
        }
        for ((side, window), first) in
            reading.sides.iter_mut().zip(&self.shape.windows).zip([-1, 0])
        {
            side.clear();
            for at in first..source.len() as isize {
                side.push(sum(&window.rows(source, at)));
            }
        }
    }

    pub(super) fn train(examples: &Examples<'_>, source: &Lexicon) -> Self {
        let shape = Shape::new(source);
        let mut layer = Learner::new(shape.rows, &mut fastrand::Rng::with_seed(3));
        let mut scratch = Scratch::default();
        for (number, rate) in examples.schedule(PASSES, RATE, 4) {
            examples.read(0, number, &mut scratch.source);
            learn(&shape, &mut layer, &mut scratch, examples.sentence(number).links, rate);
        }
        Self { shape, layer: Layer::of(&[&layer], 1.0) }
    }

    pub(super) fn read(file: &ModelFile, source: &Lexicon) -> Result<Self, Error> {
        let shape = Shape::new(source);
        Ok(Self { layer: Layer::read(file, "order", shape.rows)?, shape })
    }

    pub(super) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.layer.write(file, "order")
    }
}

#[derive(Default)]
struct Scratch {
    source: Vec<Token>,
    order: Vec<u32>,
    /// By source word, with `REACH + 1` more on each side.
    is_open: Vec<bool>,
    /// By source word, `B` and its gradient.
    targets: Vec<[Vector<UNITS>; 2]>,
    /// For each word that can come next: its position, its rows of `D` and `C`, and the hidden layer.
    candidates: Vec<(usize, [u32; 2], Vector<UNITS>)>,
}

/// One step for each source word of a pair.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn learn(
    shape: &Shape,
    layer: &mut Learner<UNITS>,
    scratch: &mut Scratch,
    links: &[Link],
    rate: f32,
) {
    let Scratch { source, order, is_open, targets, candidates } = scratch;
    order.clear();
    translation_order(links, source.len(), order);
    is_open.clear();
    is_open
        .extend((-REACH - 1..source.len() as i32 + REACH).map(|at| (at as usize) < source.len()));
    targets.clear();
    for at in 0..source.len() as isize {
        let mut sum = [0.0; UNITS];
        layer.add_to(&mut sum, &shape.windows[1].rows(source, at), 1.0);
        targets.push([Vector(sum), Vector([0.0; UNITS])]);
    }

    let (mut from, output, mut output_gradient) = (-1, *layer.row(shape.rows - 1), [0.0; UNITS]);
    for &next in &order[..order.len() - 1] {
        if (-REACH..REACH).contains(&(next as i32 - from)) {
            let near = is_open[(from + 1) as usize..][..CHOICES].iter().enumerate();
            let open = near.fold(0, |open, (at, &is_open)| open | Open::from(is_open) << at);
            let (rows, mut start, mut errors) =
                (shape.windows[0].rows(source, from as isize), [0.0; UNITS], [0.0; CHOICES]);
            layer.add_to(&mut start, &rows, 1.0);
            candidates.clear();
            for (at, gaps) in choices(open) {
                let (to, mut hidden) = ((from - REACH + at as i32) as usize, start);
                let rows = [at, gaps].map(|row| shape.jumps + row as u32);
                add_scaled(&mut hidden, &targets[to][0].0, 1.0);
                layer.add_to(&mut hidden, &rows, 1.0);
                rectify(&mut hidden);
                errors[candidates.len()] = dot(&output, &hidden);
                candidates.push((to, rows, Vector(hidden)));
            }
            let errors = &mut errors[..candidates.len()];
            softmax(errors);
            // The errors must add up to nothing, or all scores would drift.
            let truth =
                candidates.iter().position(|candidate| candidate.0 == next as usize).unwrap_or(0);
            errors[truth] = 0.0;
            errors
                .iter_mut()
                .for_each(|error| *error = if *error < NEGLIGIBLE_ERROR { 0.0 } else { -*error });
            errors[truth] = -errors.iter().sum::<f32>();

            let mut start_gradient = [0.0; UNITS];
            for ((to, rows, Vector(hidden)), &error) in candidates.iter().zip(&*errors) {
                if error != 0.0 {
                    let mut gradient = output.map(|weight| weight * error);
                    gate(&mut gradient, hidden);
                    add_scaled(&mut output_gradient, hidden, error);
                    add_scaled(&mut start_gradient, &gradient, 1.0);
                    add_scaled(&mut targets[*to][1].0, &gradient, 1.0);
                    layer.learn(rows, &gradient, rate);
                }
            }
            layer.learn(&rows, &start_gradient, rate);
        }
        (from, is_open[next as usize + REACH as usize + 1]) = (next as i32, false);
    }
    for (at, [_, Vector(gradient)]) in (0..).zip(&*targets) {
        layer.learn(&shape.windows[1].rows(source, at), gradient, rate);
    }
    layer.learn(&[shape.rows - 1], &output_gradient, rate);
}
