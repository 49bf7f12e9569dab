//! The settings of training and of linking.

use crate::{Error, Symmetrization};

/// The most that [`TrainOptions::max_length`] can be.
pub(crate) const LONGEST: usize = 2048;

/// How to train an [`Aligner`](crate::Aligner).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrainOptions {
    /// Iterations of IBM Model 1 over the whole text, at least 1. `None` means 5. If both numbers
    /// are `None`, a text of over a million source words is read just once, by incremental EM.
    pub model1_iterations: Option<usize>,
    /// Iterations of the HMM over the whole text. `None` means 4.
    pub hmm_iterations: Option<usize>,
    /// Whether the HMM counts a link only as far as both directions believe in it.
    pub agreement: bool,
    /// Words back off to this many first characters, without case and accents; 0 for no back-off.
    pub prefix_length: usize,
    /// Whether to distrust what only one sentence pair shows, and to favour equal spellings.
    pub priors: bool,
    /// Whether frequent words have jump distributions of their own.
    pub word_jumps: bool,
    /// The most words on a side that are aligned at once, up to 2048. A longer pair is cut into
    /// pieces even if it has no good place for a cut.
    pub max_length: usize,
    /// How the trained model makes links.
    pub linking: Linking,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self::recommended()
    }
}

impl TrainOptions {
    /// The default, with every refinement.
    pub fn recommended() -> Self {
        Self {
            model1_iterations: None,
            hmm_iterations: None,
            agreement: true,
            prefix_length: 4,
            priors: true,
            word_jumps: true,
            max_length: 256,
            linking: Linking::default(),
            _non_exhaustive: (),
        }
    }

    /// Five iterations each of Model 1 and the HMM, by maximum likelihood on whole words, with
    /// independent directions; then grow-diag-final-and of the two Viterbi alignments.
    pub fn textbook() -> Self {
        Self {
            model1_iterations: Some(5),
            hmm_iterations: Some(5),
            agreement: false,
            prefix_length: 0,
            priors: false,
            word_jumps: false,
            linking: Linking { decoding: Decoding::Viterbi, ..Linking::default() },
            ..Self::default()
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let has_model1 = self.model1_iterations != Some(0);
        require(has_model1, "the number of Model 1 iterations", "at least 1")?;
        require((1..=LONGEST).contains(&self.max_length), "the maximum length", "from 1 to 2048")?;
        self.linking.check()
    }
}

/// How a model's probabilities become links.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Linking {
    /// How each direction picks its links.
    pub decoding: Decoding,
    /// How the two directions are joined.
    pub symmetrization: Symmetrization,
}

impl Default for Linking {
    fn default() -> Self {
        Self {
            decoding: Decoding::Posterior { threshold: 0.35 },
            symmetrization: Symmetrization::GrowDiagFinalAnd,
        }
    }
}

impl Linking {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Decoding::Posterior { threshold } = self.decoding else { return Ok(()) };
        require((0.0..=1.0).contains(&threshold), "the threshold", "from 0 to 1")
    }
}

/// How each word picks at most one word of the other side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decoding {
    /// Its most probable link, judged by both directions together.
    Posterior {
        /// The least probability of a link, from 0 to 1. Lower values give more links.
        threshold: f32,
    },
    /// Its link in the most probable path of its own direction's HMM.
    Viterbi,
}

fn require(holds: bool, option: &'static str, expected: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Option { option, expected }) }
}
