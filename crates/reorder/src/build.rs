//! Turning each pair's scores into a code.

use hashbrown::HashMap;

use crate::ReorderingTable;
use crate::table::{CONSECUTIVE, Distribution};

/// This many distributions can be shared. The frequent ones come early, so they are among them.
const SHARED: usize = (CONSECUTIVE >> 16) as usize;

/// The distributions so far.
pub(crate) struct Palette {
    distributions: Vec<Distribution>,
    numbers: HashMap<u128, u32>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { distributions: vec![[0.0; 3]], numbers: HashMap::from([(0, 0)]) }
    }
}

impl Palette {
    #[inline]
    pub(crate) fn code(&mut self, &[a, b, c, d, e, f]: &[f32; 6]) -> u32 {
        let (previous, next) = ([a, b, c], [d, e, f]);
        if let (Some(previous), Some(next)) = (self.share(previous), self.share(next)) {
            return previous << 16 | next;
        }
        self.distributions.extend([previous, next]);
        CONSECUTIVE | (self.distributions.len() - 2) as u32
    }

    #[inline]
    fn share(&mut self, distribution: Distribution) -> Option<u32> {
        let key = distribution.iter().fold(0, |key, score| key << 32 | u128::from(score.to_bits()));
        self.numbers.get(&key).copied().or_else(|| {
            let number = Some(self.distributions.len()).filter(|&number| number < SHARED)? as u32;
            self.distributions.push(distribution);
            self.numbers.insert(key, number);
            Some(number)
        })
    }

    pub(crate) fn into_table(self, codes: Vec<u32>, phrase_table: Option<u64>) -> ReorderingTable {
        ReorderingTable {
            codes: codes.into(),
            distributions: self.distributions.into(),
            phrase_table,
        }
    }
}

impl ReorderingTable {
    /// A table with these natural logarithms for its pairs, in the order of their ids. They are
    /// kept exactly, and must lie between -100 and 100; any other counts as 0. `phrase_table` is
    /// the [identity](mynah_vocab::PhraseSource::identity) of the table that has those pairs.
    pub fn from_scores(
        scores: impl IntoIterator<Item = [f32; 6]>,
        phrase_table: Option<u64>,
    ) -> Self {
        let mut palette = Palette::default();
        let codes = scores.into_iter().map(|scores| palette.code(&scores)).collect();
        palette.into_table(codes, phrase_table)
    }
}
