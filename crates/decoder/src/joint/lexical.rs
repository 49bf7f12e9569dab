//! The network that chooses words.
//!
//! For a target word `t` that translates the source word `s`, it estimates
//!
//! ```text
//! ln p(t | the target words before t, the source words around s) - ln p(t | s)
//! ```
//!
//! which is what the context adds to a phrase table. Noise-contrastive estimation gives just that
//! difference when the noise is other translations of `s` (Zhang et al. 2015), so neither training
//! nor search sums over a vocabulary. It is the mean of two networks, which learn side by side.

use multiversion::multiversion;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Link, Rows};

use super::Examples;
use super::layer::{Layer, Learner, Vector, add_scaled, dot, gate, rectify, rough_exp};
use super::words::{Factor::*, KIND, Layout, Lexicon, Slot, Token, Window};

const MEMBER_UNITS: usize = 96;
pub(super) const UNITS: usize = 2 * MEMBER_UNITS;
/// The target words before the one that is scored.
pub(super) const HISTORY: usize = 3;
const PASSES: usize = 4;
const RATE: f32 = 1.5;
/// The output's share of that rate.
const OUTPUT_RATE: f32 = 0.3;
const NOISE_WORDS: usize = 8;
const NEGLIGIBLE_ERROR: f32 = 0.01;
/// Jumps are told apart up to this length.
const LONGEST_JUMP: i32 = 4;
const LENGTHS: u32 = 11;
/// More frequent words say nothing about a sentence's subject.
const TOPIC_FROM_RANK: u16 = 200;

const WINDOW: usize = 13;

/// Which rows stand for what.
struct Shape {
    window: Window<WINDOW>,
    topic: Slot,
    history: Window<4>,
    jumps: u32,
    lengths: u32,
    inputs: u32,
    output: Slot,
    outputs: u32,
}

impl Shape {
    fn new([source, target]: &[Lexicon; 2]) -> Self {
        let (mut input, mut output) = (Layout::default(), Layout::default());
        let near = [0, 1, -1].map(|offset| {
            [(offset, Word(if offset == 0 { 16_000 } else { 4000 })), (offset, KIND)]
        });
        let far = [(2, 1000), (3, 300), (4, 100)]
            .map(|(offset, words)| [(offset, Word(words)), (-offset, Word(words))]);
        let mut window = [(0, Stem); WINDOW];
        window[1..].copy_from_slice([near, far].as_flattened().as_flattened());
        Self {
            window: input.window(source, window),
            topic: input.slot(source, Word(5000)),
            history: input
                .window(target, [(-1, Word(4000)), (-1, KIND), (-2, Word(1000)), (-3, Word(300))]),
            jumps: input.take(2 * LONGEST_JUMP as u32 + 1),
            lengths: input.take(LENGTHS),
            inputs: input.rows,
            output: output.slot(target, Word(20_000)),
            outputs: output.rows,
        }
    }

    /// The rows of a sentence's content words, and the weight of each.
    #[inline(always)]
    fn topic_rows(&self, source: &[Token], rows: &mut Vec<u32>) -> f32 {
        rows.clear();
        rows.extend(
            source
                .iter()
                .filter(|token| token.rank >= TOPIC_FROM_RANK)
                .map(|&token| self.topic.row(token)),
        );
        // Length tells the kind of text, as between news and talk.
        rows.push(self.lengths + (source.len().pow(2) + 1).ilog2().min(LENGTHS - 1));
        1.0 / (rows.len() as f32).sqrt()
    }

    /// `history` has the last word last, and `jump` is from that word's source to this one's.
    #[inline(always)]
    fn history_rows(&self, history: &[Token], jump: i32) -> [u32; 5] {
        let [a, b, c, d] = self.history.rows(history, history.len() as isize);
        [a, b, c, d, self.jumps + (jump.clamp(-LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP) as u32]
    }
}

pub(super) struct LexicalNetwork {
    shape: Shape,
    input: Layer<UNITS>,
    output: Layer<UNITS>,
}

/// Appends, for each target word, the source word that it is affiliated with: the last that it is
/// linked to, or else that of the next linked word, or of the one before.
pub(super) fn affiliate(links: &[Link], target_len: usize, sources: &mut Vec<u32>) {
    let first = sources.len();
    sources.resize(first + target_len, u32::MAX);
    let own = &mut sources[first..];
    for link in links {
        if let Some(source) = own.get_mut(link.target as usize) {
            *source = if *source == u32::MAX { link.source } else { link.source.max(*source) };
        }
    }
    let mut next = own.iter().copied().rfind(|&source| source != u32::MAX).unwrap_or(0);
    for source in own.iter_mut().rev() {
        next = if *source == u32::MAX { next } else { *source };
        *source = next;
    }
}

impl LexicalNetwork {
    /// What the source gives the hidden layer at each of its positions.
    #[inline(always)]
    pub(super) fn contexts(&self, source: &[Token], contexts: &mut Vec<Vector<UNITS>>) {
        let (mut topic, mut rows) = ([0.0; UNITS], Vec::new());
        let weight = self.shape.topic_rows(source, &mut rows);
        self.input.add_to(&mut topic, &rows, weight);
        contexts.clear();
        for at in 0..source.len() {
            let mut context = topic;
            self.input.add_to(&mut context, &self.shape.window.rows(source, at as isize), 1.0);
            contexts.push(Vector(context));
        }
    }

    #[inline(always)]
    pub(super) fn score(
        &self,
        context: &Vector<UNITS>,
        history: &[Token; HISTORY],
        jump: i32,
        word: Token,
    ) -> f32 {
        let mut hidden = context.0;
        self.input.add_to(&mut hidden, &self.shape.history_rows(history, jump), 1.0);
        rectify(&mut hidden);
        self.output.dot(self.shape.output.row(word), &hidden)
    }

    pub(super) fn train(
        examples: &Examples<'_>,
        lexicons: &[Lexicon; 2],
        report: &(dyn Fn(u64, u64) + Sync),
    ) -> Self {
        let shape = Shape::new(lexicons);
        let noise = translations(examples, shape.output);
        let member = |seed: u64| {
            let mut random = fastrand::Rng::with_seed(seed);
            let [input, output] =
                [shape.inputs, shape.outputs].map(|rows| Learner::new(rows, &mut random));
            let mut trainer = Trainer {
                shape: &shape,
                input,
                output,
                noise: &noise,
                random,
                scratch: Scratch::default(),
            };
            let schedule = examples.schedule(PASSES, RATE, seed);
            let total = schedule.len() as u64;
            for (done, (number, rate)) in (1..).zip(schedule) {
                learn(&mut trainer, examples, number, rate);
                if seed == 1 && (done % 4096 == 0 || done == total) {
                    report(done, total);
                }
            }
            [trainer.input, trainer.output]
        };
        let (first, second) = rayon::join(|| member(1), || member(2));
        let input = Layer::of(&[&first[0], &second[0]], 1.0);
        Self { shape, input, output: Layer::of(&[&first[1], &second[1]], 0.5) }
    }

    pub(super) fn read(file: &ModelFile, lexicons: &[Lexicon; 2]) -> Result<Self, Error> {
        let shape = Shape::new(lexicons);
        let input = Layer::read(file, "lexical.in", shape.inputs)?;
        Ok(Self { input, output: Layer::read(file, "lexical.out", shape.outputs)?, shape })
    }

    pub(super) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.input.write(file, "lexical.in")?;
        self.output.write(file, "lexical.out")
    }
}

/// By source word id, the output row of every target word that is affiliated with it. They are
/// shuffled, so a few neighbours are a sample that takes one read of memory.
fn translations(examples: &Examples<'_>, output: Slot) -> Rows<u16> {
    let (mut rows, mut sources) = (vec![Vec::new(); examples.tokens[0].len()], Vec::new());
    for number in (0..examples.len()).filter(|&number| examples.is_usable(number)) {
        let sentence = examples.sentence(number);
        sources.clear();
        affiliate(sentence.links, sentence.target.len(), &mut sources);
        for (word, &source) in sentence.target.iter().zip(&sources) {
            rows[sentence.source[source as usize].index()]
                .push(output.row(examples.tokens[1][word.index()]) as u16);
        }
    }
    let mut random = fastrand::Rng::with_seed(0);
    rows.iter_mut().for_each(|rows| random.shuffle(rows));
    rows.into_iter().collect()
}

struct Trainer<'a> {
    shape: &'a Shape,
    input: Learner<MEMBER_UNITS>,
    output: Learner<MEMBER_UNITS>,
    noise: &'a Rows<u16>,
    random: fastrand::Rng,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    tokens: [Vec<Token>; 2],
    sources: Vec<u32>,
    topic: Vec<u32>,
    /// By target word.
    inputs: Vec<([u32; WINDOW], [u32; 5])>,
    samples: Vec<[u32; NOISE_WORDS]>,
}

/// One step for each word of a pair.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn learn(trainer: &mut Trainer<'_>, examples: &Examples<'_>, number: usize, rate: f32) {
    let Trainer { shape, input, output, noise, random, scratch } = trainer;
    let Scratch { tokens: [source, target], sources, topic, inputs, samples } = scratch;
    let sentence = examples.sentence(number);
    examples.read(0, number, source);
    examples.read(1, number, target);
    sources.clear();
    affiliate(sentence.links, target.len(), sources);

    samples.clear();
    inputs.clear();
    let mut previous = -1;
    for (before, &at) in sources.iter().enumerate() {
        let choices = &noise[sentence.source[at as usize].index()];
        let (mut drawn, mut next) = ([0; NOISE_WORDS], random.usize(..choices.len()));
        for sample in &mut drawn[1..] {
            *sample = choices[next].into();
            next = if next + 1 == choices.len() { 0 } else { next + 1 };
        }
        // One is any word, so that what never translates this one is learnt too.
        drawn[0] = noise.items()[random.usize(..noise.items().len())].into();
        samples.push(drawn);
        inputs.push((
            shape.window.rows(source, at as isize),
            shape.history_rows(&target[..before], at as i32 - previous),
        ));
        previous = at as i32;
    }

    let (mut subject, mut subject_gradient) = ([0.0; MEMBER_UNITS], [0.0; MEMBER_UNITS]);
    let weight = shape.topic_rows(source, topic);
    input.add_to(&mut subject, topic, weight);
    for (at, (window, history)) in inputs.iter().enumerate() {
        if let Some((window, history)) = inputs.get(at + 1) {
            [window[0], window[1], window[3], window[5], history[0]]
                .iter()
                .for_each(|&row| input.prefetch(row));
            samples[at + 1].iter().for_each(|&row| output.prefetch(row));
        }
        let mut hidden = subject;
        input.add_to(&mut hidden, window, 1.0);
        input.add_to(&mut hidden, history, 1.0);
        rectify(&mut hidden);

        // The true word, then each other one once, with the times that it was drawn.
        let (mut rows, mut times, mut count) = ([shape.output.row(target[at]); 16], [0.0; 16], 1);
        times[0] = 1.0;
        for &row in &samples[at] {
            rows[count] = row;
            let first = rows.iter().position(|&other| other == row).unwrap_or(0);
            times[first] += 1.0;
            count += usize::from(first == count);
        }
        let (rows, mut errors) = (&rows[..count], [0.0; 16]);
        for (score, &row) in errors.iter_mut().zip(rows) {
            *score = dot(output.row(row), &hidden);
        }
        for (error, times) in errors.iter_mut().zip(times) {
            *error = -times / (1.0 + NOISE_WORDS as f32 * rough_exp(-*error));
        }
        errors[0] += 1.0;

        let (energy, mut gradient) = (dot(&hidden, &hidden), [0.0; MEMBER_UNITS]);
        for (&row, error) in rows.iter().zip(errors) {
            if error.abs() > NEGLIGIBLE_ERROR {
                add_scaled(&mut gradient, output.row(row), error);
                output.climb(&[row], &hidden, energy, error, OUTPUT_RATE * rate);
            }
        }
        gate(&mut gradient, &hidden);
        let energy = dot(&gradient, &gradient);
        input.climb(window, &gradient, energy, 1.0, rate);
        input.climb(history, &gradient, energy, 1.0, rate);
        add_scaled(&mut subject_gradient, &gradient, 1.0);
    }
    input.climb(topic, &subject_gradient, dot(&subject_gradient, &subject_gradient), weight, rate);
}
