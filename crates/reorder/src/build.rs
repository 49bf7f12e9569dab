//! Turning each pair's scores into a code, and that into a byte.

use hashbrown::HashMap;

use crate::table::{BLOCK, COMMON, CONSECUTIVE, Distribution, ReorderingTable};

/// This many distributions can be shared. The frequent ones come early, so they are among them.
const SHARED: usize = (CONSECUTIVE >> 16) as usize;
/// A code becomes a common one when this many pairs have had it, while there is room.
const COMMON_AFTER: u8 = 32;

/// A table so far, without its bytes.
pub(crate) struct Palette {
    distributions: Vec<Distribution>,
    numbers: HashMap<u128, u32>,
    codes: Vec<u32>,
    blocks: Vec<u32>,
    /// How often a code has come, up to [`COMMON_AFTER`], and from then on its byte.
    seen: HashMap<u32, (u8, u8)>,
    common: usize,
    pairs: usize,
}

impl Default for Palette {
    fn default() -> Self {
        Self {
            distributions: vec![[0.0; 3]],
            numbers: HashMap::from([(0, 0)]),
            codes: vec![0; COMMON],
            blocks: Vec::new(),
            seen: HashMap::new(),
            common: 0,
            pairs: 0,
        }
    }
}

impl Palette {
    /// Adds the next pair, and returns its byte.
    #[inline]
    pub(crate) fn add(&mut self, scores: &[f32; 6]) -> u8 {
        if self.pairs.is_multiple_of(BLOCK) {
            self.blocks.push((self.codes.len() - COMMON) as u32);
        }
        self.pairs += 1;
        let code = self.code(scores);
        match self.seen.get_mut(&code) {
            Some(&mut (COMMON_AFTER, byte)) => return byte,
            _ if self.common == COMMON || code >= CONSECUTIVE => {}
            None => drop(self.seen.insert(code, (1, 0))),
            Some(seen) => {
                *seen = (seen.0 + 1, self.common as u8);
                self.codes[self.common] = code;
                self.common += usize::from(seen.0 == COMMON_AFTER);
            }
        }
        self.codes.push(code);
        (self.codes.len() - 1 - self.blocks[self.blocks.len() - 1] as usize) as u8
    }

    #[inline]
    fn code(&mut self, &[a, b, c, d, e, f]: &[f32; 6]) -> u32 {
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

    pub(crate) fn into_table(self, bytes: Vec<u8>, phrase_table: Option<u64>) -> ReorderingTable {
        ReorderingTable {
            bytes: Some(bytes.into()),
            blocks: self.blocks.into(),
            codes: self.codes.into(),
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
        let bytes = scores.into_iter().map(|scores| palette.add(&scores)).collect();
        palette.into_table(bytes, phrase_table)
    }
}
