//! Two small neural networks that see the source words around each choice of the search.

mod layer;
mod lexical;
mod order;
mod scorer;
mod words;

use std::{fmt, sync::Arc};

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{AlignedSentence, Corpus, Link, OnProgress, Progress, Rows};

use lexical::LexicalNetwork;
use order::OrderNetwork;
pub(crate) use scorer::JointScorer;
use words::{Ranks, Token};

/// Training takes about this many target words in all, and at most [`MAX_EPOCHS`] turns.
const TRAINING_WORDS: usize = 12_000_000;
const MAX_EPOCHS: usize = 3;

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

/// A training corpus as the networks see it.
struct Examples<'a> {
    corpora: [&'a Corpus; 2],
    links: &'a Rows<Link>,
    /// By side and word id.
    tokens: [Vec<Token>; 2],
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

impl Examples<'_> {
    fn len(&self) -> usize {
        self.links.len().min(self.corpora[0].len()).min(self.corpora[1].len())
    }

    fn sentence(&self, number: usize) -> AlignedSentence<'_> {
        let [source, target] = self.corpora.map(|side| &side.sentences()[number]);
        AlignedSentence { source, target, links: &self.links[number] }
    }

    /// Replaces `tokens` with those of one side of a pair.
    fn read(&self, side: usize, number: usize, tokens: &mut Vec<Token>) {
        tokens.clear();
        tokens.extend(
            self.corpora[side].sentences()[number].iter().map(|id| self.tokens[side][id.index()]),
        );
    }

    /// The number of each pair to learn from, in a random order, with its learning rate. That falls
    /// from `first_rate` to nothing.
    fn schedule(&self, first_rate: f32, seed: u64) -> impl ExactSizeIterator<Item = (usize, f32)> {
        let words = self.corpora[1].sentences().items().len();
        let usable = (0..self.len() as u32).filter(|&number| self.is_usable(number as usize));
        let (mut numbers, mut all) = (usable.collect::<Vec<_>>(), Vec::new());
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..(TRAINING_WORDS / words.max(1)).clamp(1, MAX_EPOCHS) {
            random.shuffle(&mut numbers);
            all.extend(&numbers);
        }
        let rate = first_rate / all.len() as f32;
        let left = (1..all.len() + 1).rev();
        all.into_iter()
            .zip(left)
            .map(move |(number, left): (u32, _)| (number as usize, rate * left as f32))
    }

    fn is_usable(&self, number: usize) -> bool {
        let AlignedSentence { source, target, links } = self.sentence(number);
        let is_inside = |link: &Link| {
            (link.source as usize) < source.len() && (link.target as usize) < target.len()
        };
        (1..usize::from(u16::MAX)).contains(&source.len().max(target.len()))
            && !links.is_empty()
            && links.iter().all(is_inside)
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
