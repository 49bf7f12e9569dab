//! Three small neural networks that see the source words around each choice of the search.

mod examples;
mod fertility;
mod layer;
mod lexical;
mod order;
mod scorer;
mod words;

use std::{fmt, ops::Range, sync::Arc};

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows};

use fertility::FertilityNetwork;
use lexical::LexicalNetwork;
use order::OrderNetwork;
pub(crate) use scorer::JointScorer;
use {examples::Examples, words::Lexicon};

/// A neural joint model: it scores each target word by the words before it and the source words
/// around its own (Devlin et al. 2014), and each jump in the source by the words at its two ends.
///
/// It gives a [`Decoder`](crate::Decoder) four values: the words' scores, the log probability of
/// their order, the negative scores alone, so that tuning can weigh doubt above support, and the log
/// probability of each source word's fertility. It is immutable and cheap to clone.
#[derive(Clone)]
pub struct JointModel(Arc<Networks>);

struct Networks {
    /// Of the source and of the target.
    lexicons: [Lexicon; 2],
    lexical: LexicalNetwork,
    order: OrderNetwork,
    fertility: FertilityNetwork,
}

impl JointModel {
    /// The number of its values.
    pub const VALUES: usize = 4;

    /// The weights that it starts with.
    pub const WEIGHTS: [f32; Self::VALUES] = [0.4, 0.3, 0.2, 0.1];

    /// Trains it on the source and target side of a word-aligned corpus. Links outside their
    /// sentences are passed over, and the `in_domain` pairs count more.
    ///
    /// `class_of` gives the class of a word of side 0 or 1, among up to 255, as `Classes::of` in
    /// `mynah-lm` does. What is learnt about one word then serves its whole class.
    pub fn train(
        corpora: [&Corpus; 2],
        links: &Rows<Link>,
        in_domain: Option<Range<usize>>,
        class_of: impl Fn(usize, &str) -> Option<usize>,
        progress: OnProgress<'_>,
    ) -> Self {
        let lexicons = [0, 1]
            .map(|side| Lexicon::count(corpora[side], side == 0, |word| class_of(side, word)));
        let tokens = [0, 1].map(|side| lexicons[side].tokens_of(corpora[side].vocabulary()));
        let examples =
            Examples { corpora, links, in_domain: in_domain.unwrap_or_default(), tokens };
        let report = |done, total| {
            progress(Progress::Advance { stage: "training the joint model", done, total })
        };
        let lexical = LexicalNetwork::train(&examples, &lexicons, &report);
        let (order, fertility) = rayon::join(
            || OrderNetwork::train(&examples, &lexicons[0]),
            || FertilityNetwork::train(&examples, &lexicons[0]),
        );
        Self(Arc::new(Networks { lexicons, lexical, order, fertility }))
    }
}

impl Stored for JointModel {
    const KIND: ModelKind = ModelKind { name: "joint-model", version: 1 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let lexicons = [Lexicon::read(file, "source")?, Lexicon::read(file, "target")?];
        Ok(Self(Arc::new(Networks {
            lexical: LexicalNetwork::read(file, &lexicons)?,
            order: OrderNetwork::read(file, &lexicons[0])?,
            fertility: FertilityNetwork::read(file, &lexicons[0])?,
            lexicons,
        })))
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.0.lexicons[0].write(file, "source")?;
        self.0.lexicons[1].write(file, "target")?;
        self.0.lexical.write(file)?;
        self.0.order.write(file)?;
        self.0.fertility.write(file)
    }
}

impl fmt::Debug for JointModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JointModel").finish_non_exhaustive()
    }
}
