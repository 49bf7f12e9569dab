//! How likely a pair is to be a translation.
//!
//! ```text
//! score = min(gain(source | target), gain(target | source)) - 4 · ln²(r) - 20 · copied · foreign
//! gain(f | e) = ln(p(f | e) / Π_j p(f_j)) / (words of f + 1)
//! ```
//!
//! The gain says how much better the HMM predicts a word than its frequency does, and the lesser of
//! the two notices a side that says more than the other. `r` is the pair's ratio of lengths over that
//! of the training text. An untranslated copy has a high gain, so it is known by the shares of
//! target words that are `copied`, and that are copied although they are `foreign` to one side.

use mynah_vocab::Link;

use crate::lattice::{Lattice, Parameters};
use crate::{SIDES, SOURCE, TARGET};

const LENGTH_WEIGHT: f32 = 4.0;
const COPY_WEIGHT: f32 = 20.0;
/// A name is about as frequent in both languages. A word that differs by this factor is foreign.
const FOREIGN: f32 = 2.0;
const LOWEST: f32 = -99.0;

/// The links of a pair, with how sure the model is of them and of the pair.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// The links, sorted by source and then target.
    pub links: Vec<Link>,
    /// The posterior probability of each link, as the mean of the two directions.
    pub probabilities: Vec<f32>,
    /// Higher for a likelier translation, and comparable across lengths. Under a model of a large
    /// corpus most translations are above 0, and most other pairs below. An empty side gives -99.
    pub score: f32,
}

/// The sums behind a score, over the pieces of one pair.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    words: [f32; 2],
    /// Of each side, given the other.
    gains: [f32; 2],
    copied: f32,
    foreign: f32,
}

impl Tally {
    /// Adds a lattice whose HMM posteriors are set.
    pub(crate) fn add(&mut self, lattice: &Lattice, model: &Parameters) {
        for side in SIDES {
            self.words[side] += lattice.lengths()[side] as f32;
            // Emissions are ratios to the words' frequencies, so the likelihood is such a ratio too.
            self.gains[side] += lattice.directions[1 - side].log_likelihood();
        }
        let [source, target] = &lattice.sentences[lattice.sentences.len() - 1];
        for (spelling, &id) in target.spellings.iter().zip(&target.ids) {
            if let Some(at) = source.spellings.iter().position(|other| other == spelling) {
                let rarity = |side, id| model.words().stats(side)(id).rarity;
                let ratio = rarity(SOURCE, source.ids[at]) / rarity(TARGET, id);
                self.copied += 1.0;
                self.foreign += f32::from(ratio.max(1.0 / ratio) > FOREIGN);
            }
        }
    }

    pub(crate) fn score(self, lengths: [usize; 2], model: &Parameters) -> f32 {
        let gains = SIDES.map(|side| self.gains[side] / (self.words[side] + 1.0));
        let shares = SIDES.map(|side| lengths[side] as f32 / model.words().tokens(side));
        let copying = self.copied * self.foreign / self.words[TARGET].powi(2);
        let score = gains[SOURCE].min(gains[TARGET])
            - LENGTH_WEIGHT * (shares[SOURCE] / shares[TARGET]).ln().powi(2)
            - COPY_WEIGHT * copying;
        // An empty side makes it not a number, for which `max` gives the other.
        score.max(LOWEST)
    }
}
