//! One sentence pair in both directions, which share every look-up.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

use crate::hmm::Hmm;
use crate::jumps::Jumps;
use crate::lexicon::Lexicon;
use crate::matrix::{self, LANES, Matrix};
use crate::table::unpack;
use crate::text::Sentence;
use crate::{Linking, SIDES, SOURCE, TARGET};

/// The numbers and settings of a model.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    /// That of prefixes, if there is one, then that of words. Each backs off to the one before.
    pub(crate) lexicons: Vec<Lexicon>,
    pub(crate) jumps: [Jumps; 2],
    pub(crate) max_length: usize,
    pub(crate) linking: Linking,
    /// The vector instructions to compute with, which change no result.
    pub(crate) simd: Level,
}

impl Parameters {
    /// The lexicon of whole words.
    pub(crate) fn words(&self) -> &Lexicon {
        &self.lexicons[self.lexicons.len() - 1]
    }
}

/// Matrices have a row for each source word and a column for each target word.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lattice {
    /// The input: the pair as each lexicon sees it. Neither side is empty.
    pub(crate) sentences: Vec<[Sentence; 2]>,
    pub(crate) directions: [Hmm; 2],
    packed: Matrix,
    /// The emissions given the source, and later the posteriors.
    forward: Matrix,
    /// A row each for the target words' scales, back-offs, rarities and spellings.
    targets: Matrix,
}

impl Lattice {
    #[inline(always)]
    pub(crate) fn lengths(&self) -> [usize; 2] {
        self.sentences[0].each_ref().map(|sentence| sentence.ids.len())
    }

    /// Sets both directions' posteriors under the HMM.
    pub(crate) fn hmm_posteriors(&mut self, model: &Parameters) {
        self.set_emissions(model);
        self.set_transitions(model);
        for direction in &mut self.directions {
            dispatch!(model.simd, simd => direction.forward_backward(simd));
        }
    }

    pub(crate) fn set_emissions(&mut self, model: &Parameters) {
        dispatch!(model.simd, simd => self.apply_all(simd, &model.lexicons));
    }

    #[inline(always)]
    fn apply_all<S: Simd>(&mut self, simd: S, lexicons: &[Lexicon]) {
        let [sources, targets] = self.lengths();
        self.forward.fill(sources, targets + 1, 1.0);
        self.directions[TARGET].emissions.fill(sources, targets + 1, 1.0);
        for (direction, steps) in self.directions.iter_mut().zip([targets, sources]) {
            direction.null.clear();
            direction.null.resize(steps, 1.0);
        }
        for (level, lexicon) in lexicons.iter().enumerate() {
            self.apply(simd, level, lexicon);
        }
        self.directions[SOURCE].emissions.transpose_from(simd, &self.forward, targets, sources + 1);
    }

    #[inline(always)]
    fn apply<S: Simd>(&mut self, simd: S, level: usize, lexicon: &Lexicon) {
        let [source, target] = &self.sentences[level];
        let [given_source, given_target] = &mut self.directions;
        let columns = target.ids.len() + 1;

        lexicon.prefetch([&source.ids, &target.ids]);
        self.packed.reshape(source.ids.len(), columns);
        lexicon.table.look_up(simd, &source.ids, &target.ids, &mut self.targets, &mut self.packed);
        // Zeros in the padding give the boundary state no emission.
        self.targets.fill(4, columns, 0.0);
        let [source_stats, target_stats] = SIDES.map(|side| lexicon.stats(side));
        let (values, stride) = self.targets.all_values();
        for (column, (&id, null)) in target.ids.iter().zip(&mut given_source.null).enumerate() {
            let stats = target_stats(id);
            *null = stats.null + stats.null_backoff * *null;
            let spelling = f32::from_bits(target.spellings[column]);
            for (row, value) in
                [stats.scale, stats.backoff, stats.rarity, spelling].into_iter().enumerate()
            {
                values[row * stride + column] = value;
            }
        }

        let (zero, bonus) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, lexicon.same_spelling));
        let [scales, backoffs, rarities, spellings] = [0, 1, 2, 3].map(|row| &self.targets[row]);
        let (width, words) = (scales.len(), target.ids.len() as f32);
        let outputs = self.forward.each_row(width).zip(given_target.emissions.each_row(width));
        let units = source.ids.iter().zip(&source.spellings).zip(&mut given_target.null);
        for ((packed, (forward, reverse)), ((&id, &spelling), null)) in
            self.packed.each_row(width).zip(outputs).zip(units)
        {
            let stats = source_stats(id);
            *null = stats.null + stats.null_backoff * *null;
            for index in 0..width {
                let (packed, forward, reverse) =
                    (&packed[index], &mut forward[index], &mut reverse[index]);
                let spellings: u32x16<S> = spellings[index].load(simd).bitcast();
                let prior = spellings.simd_eq(spelling).select(bonus, zero);
                let is_word = matrix::columns(simd, index).simd_lt(words);
                let counts = unpack(is_word.select(packed.load(simd), zero));
                let own = (counts[SOURCE] + prior) * rarities[index].load(simd) * stats.scale;
                forward.store(own + forward.load(simd) * stats.backoff);
                let own = (counts[TARGET] + prior) * scales[index].load(simd) * stats.rarity;
                reverse.store(own + reverse.load(simd) * backoffs[index].load(simd));
            }
        }
    }

    pub(crate) fn set_transitions(&mut self, model: &Parameters) {
        for side in SIDES {
            let transitions = &mut self.directions[side].transitions;
            let ids = &self.sentences[0][side].ids;
            dispatch!(model.simd, simd => model.jumps[side].transitions(simd, ids, transitions));
        }
    }

    /// Lists the links whose posteriors have a product above `least`, or, if the directions need
    /// not `agree`, a sum above it.
    #[inline(always)]
    pub(crate) fn likely_links<S: Simd>(
        &mut self,
        simd: S,
        agree: bool,
        least: f32,
        links: &mut Vec<LikelyLink>,
    ) {
        let [sources, targets] = self.lengths();
        let reverse = &self.directions[TARGET].posteriors;
        self.forward.transpose_from(
            simd,
            &self.directions[SOURCE].posteriors,
            sources,
            targets + 1,
        );
        links.clear();
        let width = reverse.width();
        let rows = self.forward.each_row(width).zip(reverse.blocks().chunks_exact(width));
        for (source, (forward, reverse)) in rows.enumerate() {
            for (index, (forward, reverse)) in forward.iter().zip(reverse).enumerate() {
                let (a, b) = (forward.load(simd), reverse.load(simd));
                let is_likely = if agree { a * b } else { a + b }.simd_gt(least);
                let is_word = matrix::columns(simd, index).simd_lt(targets as f32);
                let mut lanes = (is_likely & is_word).to_bitmask();
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % LANES;
                    lanes &= lanes - 1;
                    links.push(LikelyLink {
                        positions: [source, index * LANES + lane],
                        posteriors: [forward.0[lane], reverse.0[lane]],
                    });
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LikelyLink {
    pub(crate) positions: [usize; 2],
    pub(crate) posteriors: [f32; 2],
}
