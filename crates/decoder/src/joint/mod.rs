//! Two small neural networks that see the source words around each choice of the search.

mod examples;
mod layer;
mod lexical;
mod order;
mod scorer;
mod words;

use std::{fmt, sync::Arc};

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows};

use lexical::LexicalNetwork;
use order::OrderNetwork;
pub(crate) use scorer::JointScorer;
use {examples::Examples, words::Ranks};

/// A neural joint model: it scores each target word by the words before it and the source words
/// around its own (Devlin et al. 2014), and each jump in the source by the words at its two ends.
///
/// It gives a [`Decoder`](crate::Decoder) three values: the words' scores, the log probability of
/// their order, and the negative scores alone, so that tuning can weigh doubt above support. It is immutable and cheap to clone.
#[derive(Clone)]
pub struct JointModel(Arc<Networks>);

struct Networks {
    /// Of the source and of the target.
    ranks: [Ranks; 2],
    lexical: LexicalNetwork,
    order: OrderNetwork,
}

impl JointModel {
    /// The number of its values.
    pub const VALUES: usize = 3;

    /// The weights that it starts with.
    pub const WEIGHTS: [f32; Self::VALUES] = [0.4, 0.3, 0.2];

    /// Trains it on a word-aligned corpus. Links outside their sentences are passed over.
    pub fn train(
        source: &Corpus,
        target: &Corpus,
        links: &Rows<Link>,
        progress: OnProgress<'_>,
    ) -> Self {
        let corpora = [source, target];
        let ranks = corpora.map(Ranks::count);
        let tokens = [0, 1].map(|side| ranks[side].tokens_of(corpora[side].vocabulary()));
        let examples = Examples { corpora, links, tokens };
        let report = |done, total| {
            progress(Progress::Advance { stage: "training the joint model", done, total })
        };
        let (lexical, order) = rayon::join(
            || LexicalNetwork::train(&examples, &ranks, &report),
            || OrderNetwork::train(&examples, &ranks[0]),
        );
        Self(Arc::new(Networks { ranks, lexical, order }))
    }
}

impl Stored for JointModel {
    const KIND: ModelKind = ModelKind { name: "joint-model", version: 1 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let ranks = [Ranks::read(file, "source")?, Ranks::read(file, "target")?];
        let (lexical, order) =
            (LexicalNetwork::read(file, &ranks)?, OrderNetwork::read(file, &ranks[0])?);
        Ok(Self(Arc::new(Networks { ranks, lexical, order })))
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.0.ranks[0].write(file, "source")?;
        self.0.ranks[1].write(file, "target")?;
        self.0.lexical.write(file)?;
        self.0.order.write(file)
    }
}

impl fmt::Debug for JointModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JointModel").finish_non_exhaustive()
    }
}
