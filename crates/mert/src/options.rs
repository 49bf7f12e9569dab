//! The settings of a tuning run.

/// How to tune.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Fixes every random choice. The default is 1.
    pub seed: u64,
    /// The most times to decode, the first time included. The default is 10.
    pub max_iterations: usize,
    /// A gain below this many standard errors of the score is noise, and ends tuning. The default
    /// is 0.2, which is about 0.1 BLEU on 1,000 sentences of news.
    pub tolerance: f64,
    /// The number of searches from random points. The default is 16.
    pub restarts: usize,
    /// The random directions that each round of a search tries, besides one for each feature.
    /// The default is 10.
    pub random_directions: usize,
    /// What is made of the searches.
    pub strategy: Strategy,
    /// Other weights that may be good. [`tune`](crate::tune) decodes with them second, and goes on
    /// from there, which reaches peaks that are far from the initial weights. They are passed over
    /// unless there is a finite one for each feature.
    pub guess: Option<Vec<f32>>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 1,
            max_iterations: 10,
            tolerance: 0.2,
            restarts: 16,
            random_directions: 10,
            strategy: Strategy::default(),
            guess: None,
            _non_exhaustive: (),
        }
    }
}

impl Options {
    /// Minimum risk training with a polish, which is the default.
    pub fn recommended() -> Self {
        Self::default()
    }

    /// Och's minimum error rate training, as in Moses.
    pub fn textbook() -> Self {
        Self { strategy: Strategy::Classic, ..Self::default() }
    }
}

/// How weights are chosen for the lists at hand. It parses from `expected` or `och`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Minimum risk training: L-BFGS climbs the expected score, which is smooth, in damped steps.
    /// When they stop paying, Och's search polishes the peak on halves of the sentences, and the
    /// results are averaged. The weights depend little on the seed.
    #[default]
    Stable,
    /// Och's procedure: exact line searches alone, first from the initial weights and from random
    /// points, as in Moses. On 200 sentences or more it then averages the peaks of samples of them.
    Classic,
}

impl std::str::FromStr for Strategy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "expected" => Ok(Self::Stable),
            "och" => Ok(Self::Classic),
            _ => Err("choose `expected` or `och`"),
        }
    }
}
