//! Sentences and corpora as the units of a model's lexicons.

use std::ops::Range;

use mynah_vocab::{Corpus, prefetch};
use rayon::prelude::*;

use crate::spelling::{Unit, Units};
use crate::{SIDES, SOURCE, TARGET};

/// A range of source words and the range of target words that goes with it.
pub(crate) type Piece = [Range<usize>; 2];

/// A sentence as one lexicon's units.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sentence {
    pub(crate) ids: Vec<u32>,
    pub(crate) spellings: Vec<u32>,
}

impl Sentence {
    #[inline(always)]
    pub(crate) fn set(&mut self, units: impl ExactSizeIterator<Item = Unit>) {
        self.ids.resize(units.len(), 0);
        self.spellings.resize(units.len(), 0);
        for ((id, spelling), unit) in self.ids.iter_mut().zip(&mut self.spellings).zip(units) {
            (*id, *spelling) = (unit.id, unit.spelling);
        }
    }

    pub(crate) fn units(&self, at: Range<usize>) -> impl ExactSizeIterator<Item = Unit> {
        let units = self.ids[at.clone()].iter().zip(&self.spellings[at]);
        units.map(|(&id, &spelling)| Unit { id, spelling })
    }
}

/// Parallel text with the units that one model has for its words.
pub(crate) struct Text<'a> {
    pub(crate) corpora: [&'a Corpus; 2],
    /// For each lexicon, by word id.
    units: Vec<[Vec<Unit>; 2]>,
    /// Each lexicon's numbers of units.
    pub(crate) sizes: Vec<[usize; 2]>,
}

impl<'a> Text<'a> {
    pub(crate) fn new(corpora: [&'a Corpus; 2], units: &[[Units; 2]]) -> Self {
        let by_id = |units: &[Units; 2]| {
            let side = |side: usize| units[side].by_id(corpora[side].vocabulary());
            rayon::join(|| side(SOURCE), || side(TARGET)).into()
        };
        let sizes = units.iter().map(|units| SIDES.map(|side| units[side].vocabulary.len()));
        Self { corpora, sizes: sizes.collect(), units: units.par_iter().map(by_id).collect() }
    }

    /// Where the source and the target sentence with these numbers stand among all the words.
    pub(crate) fn piece(&self, sentences: [usize; 2]) -> Piece {
        SIDES.map(|side| self.corpora[side].sentences().range(sentences[side]))
    }

    /// One side of a piece, as the units of the lexicon at `level`.
    #[inline(always)]
    pub(crate) fn units(
        &self,
        level: usize,
        side: usize,
        piece: &Piece,
    ) -> impl ExactSizeIterator<Item = Unit> {
        let (words, units) = (self.corpora[side].sentences().items(), &self.units[level][side][..]);
        words[piece[side].clone()].iter().map(move |word| units[word.index()])
    }

    /// Sets `pair` to a piece, as each of the first `lexicons` sees it.
    pub(crate) fn load(&self, piece: &Piece, lexicons: usize, pair: &mut Vec<[Sentence; 2]>) {
        pair.resize_with(lexicons, Default::default);
        for (level, sentences) in pair.iter_mut().enumerate() {
            SIDES.iter().for_each(|&side| sentences[side].set(self.units(level, side, piece)));
        }
    }

    /// Asks for the units of a piece to be brought into the cache.
    pub(crate) fn prefetch(&self, piece: &Piece, lexicons: usize) {
        for units in &self.units[..lexicons] {
            for side in SIDES {
                let words = &self.corpora[side].sentences().items()[piece[side].clone()];
                words.iter().for_each(|word| prefetch(&units[side], word.index()));
            }
        }
    }
}
