//! Scores of pairs by a model that was not trained on them.
//!
//! A model finds its own training pairs likely even if they are shuffled. So the text is cut in
//! two folds, and each is scored by the model of the other.

use fearless_simd::Level;
use mynah_vocab::Corpus;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::decode::Decoder;
use crate::text::Text;
use crate::train::train;
use crate::{Aligner, SIDES, SOURCE, TrainOptions};

/// The numbers of a source and of a target sentence.
pub(crate) type Pairing = [usize; 2];

pub(crate) struct Judge<'a> {
    source: &'a Corpus,
    /// Each was trained without the fold that it stands for.
    models: [(Aligner, Text<'a>); 2],
}

impl<'a> Judge<'a> {
    pub(crate) fn train(corpora: [&'a Corpus; 2], pairs: &[Pairing]) -> Self {
        let options = TrainOptions {
            model1_iterations: Some(2),
            hmm_iterations: Some(2),
            ..TrainOptions::default()
        };
        let without = |left_out: usize| {
            let others = pairs.iter().filter(|pair| fold(corpora[SOURCE], pair) != left_out);
            let text =
                SIDES.map(|side| corpora[side].subset(others.clone().map(|pair| pair[side])));
            let aligner = train(text.each_ref(), &options, Level::new(), &|_| {});
            let encoded = Text::new(corpora, &aligner.units);
            (aligner, encoded)
        };
        Self { source: corpora[SOURCE], models: rayon::join(|| without(0), || without(1)).into() }
    }

    pub(crate) fn scores(&self, pairs: &[Pairing]) -> Vec<f32> {
        let score = |decoder: &mut Decoder, pair: &Pairing| {
            let (aligner, text) = &self.models[fold(self.source, pair)];
            text.load(&text.piece(*pair), aligner.units.len(), &mut decoder.pair);
            decoder.score(&aligner.model).score
        };
        pairs.par_iter().map_init(Decoder::default, score).collect()
    }
}

/// It goes by the source's words, so that a repeated sentence cannot vouch for itself.
fn fold(source: &Corpus, pair: &Pairing) -> usize {
    (xxh3_64(bytemuck::cast_slice(&source.sentences()[pair[SOURCE]])) & 1) as usize
}
