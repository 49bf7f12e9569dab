//! The orientations of a phrase pair where it occurs in training.

use mynah_vocab::Orientation::{self, Discontinuous, Monotone, Swap};
use mynah_vocab::{AlignedSentence, Link, Occurrence};

/// The links of a sentence pair: one thread's scratch space in training.
#[derive(Debug, Default)]
pub struct LinkIndex {
    /// By target word, bit `position % 64` for each of its source words.
    targets: Vec<u64>,
}

impl LinkIndex {
    pub(crate) fn prepare(&mut self, sentence: AlignedSentence<'_>) {
        self.targets.clear();
        self.targets.resize(sentence.target.len(), 0);
        for link in sentence.links {
            self.targets[link.target as usize] |= 1 << (link.source % 64);
        }
    }

    /// Towards the previous and the next target word, by whether it is linked to the source word
    /// on one side of the phrase or on the other. The two far corners count as links.
    #[inline]
    pub(crate) fn orientations(
        &self,
        sentence: AlignedSentence<'_>,
        at: Occurrence,
    ) -> [Orientation; 2] {
        let source_len = sentence.source.len() as u32;
        let (left, right) = (at.source.start.wrapping_sub(1), at.source.end);
        let orientation = |target: u32, straight: u32, crossed: u32, corner: u32| {
            let Some(positions) = self.targets.get(target as usize) else {
                return if straight == corner { Monotone } else { Discontinuous };
            };
            let is_linked = |source: u32| {
                let may_be = (source < source_len) & (positions >> (source % 64) & 1 == 1);
                match source_len <= 64 {
                    true => may_be,
                    false => {
                        may_be && sentence.links.binary_search(&Link::new(source, target)).is_ok()
                    }
                }
            };
            let links = usize::from(is_linked(straight)) + 2 * usize::from(is_linked(crossed));
            [Discontinuous, Monotone, Swap, Discontinuous][links]
        };
        [
            orientation(at.target.start.wrapping_sub(1), left, right, u32::MAX),
            orientation(at.target.end, right, left, source_len),
        ]
    }
}
