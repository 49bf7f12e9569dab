//! The settings of estimation, and their presets.

use mynah_vocab::Vocabulary;

use crate::Layout;

/// How to estimate a model.
#[derive(Clone, Debug)]
pub struct Options {
    /// The longest n-gram, from 1 to [`MAX_ORDER`](crate::MAX_ORDER). The default is 5.
    pub order: usize,
    /// For each order from the unigrams up, n-grams that occur at most this often are left out.
    /// The last threshold also holds for the higher orders. The default keeps everything.
    pub prune: Vec<u64>,
    /// If given, the model has exactly these words, and any placeholders of the text. N-grams with
    /// other words are left out, and a word that the text lacks is as likely as the unknown word.
    pub vocabulary: Option<Vocabulary>,
    /// How the n-grams are stored. The default is exact.
    pub layout: Layout,
    /// The bytes that estimation may use before it spills to temporary files, which changes
    /// nothing in the model. The default is 2 GiB.
    pub memory: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            order: 5,
            prune: Vec::new(),
            vocabulary: None,
            layout: Layout::Exact,
            memory: 2 << 30,
            _non_exhaustive: (),
        }
    }
}

impl Options {
    /// The defaults, with this order.
    pub fn of_order(order: usize) -> Self {
        Self { order, ..Self::default() }
    }

    /// Those of the default system's models of words: all 5-grams, in the compact layout.
    pub fn recommended() -> Self {
        Self { layout: Layout::COMPACT, ..Self::default() }
    }

    /// An exact 5-gram model, as KenLM estimates it for Moses. These are the default.
    pub fn textbook() -> Self {
        Self::default()
    }

    /// Those of the default system's model over [word classes](crate::Classes). Leaving out
    /// the n-grams of four or more classes that occur once saves three quarters of it, and costs no BLEU.
    pub fn for_classes() -> Self {
        Self { order: 7, prune: vec![0, 0, 0, 1], ..Self::recommended() }
    }

    /// Those of the model that restores capitals.
    pub fn for_casing() -> Self {
        Self { order: 3, ..Self::recommended() }
    }

    /// Those of a normaliser's models, which lose nothing without the n-grams that occur once.
    pub fn for_normalizing() -> Self {
        Self { order: 3, prune: vec![0, 1], ..Self::recommended() }
    }

    pub(crate) fn threshold(&self, order: usize) -> u64 {
        self.prune.get(order - 1).or(self.prune.last()).copied().unwrap_or(0)
    }
}
