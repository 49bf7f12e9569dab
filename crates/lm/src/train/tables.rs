//! From counts to finished tables, one order after another.
//!
//! An n-gram needs the slot and the probability of its suffix. So the n-grams of the next order
//! are sent to the partitions of their suffixes, and meet them there as those are placed. They
//! know a suffix by its 96-bit name: among a billion, two agree with a chance below 1e-11.

use bytemuck::{Pod, Zeroable};
use mynah_io::{Error, ModelWriter, Sorted, Sorter};
use mynah_vocab::{
    LargeArray, OnProgress, Progress, Vocabulary, WordId,
    workers::{share, share_in_order},
};

use super::{
    budget::Budget,
    kneser_ney::{Discounts, interpolate},
    trie::{Level, Node, Trie},
};
use crate::{
    Model,
    model::{Members, begin_table},
    place::{Collected, Collector, CollectorInput, Entry, Partitions, Placer},
    table::{Bucket, DEAD_END, Name, Shape, Slot, Table, Weights, slot_of_word},
    tables::Tables,
};

/// A continuation that was counted once, and is kept.
pub(super) const SINGLETON: (u32, bool) = (1, true);

/// Everything that counting found.
pub(super) struct Estimator<'a> {
    pub(super) vocabulary: Vocabulary,
    pub(super) members: Option<Members>,
    pub(super) trie: Trie,
    /// By order, the n-grams that are kept.
    pub(super) counts: Vec<u64>,
    pub(super) discounts: Vec<Discounts>,
    /// By order, the [`log10_backoff`] before a lone [`SINGLETON`], which most long contexts have.
    pub(super) singleton_backoffs: Vec<f32>,
    pub(super) budget: Budget,
    pub(super) progress: OnProgress<'a>,
}

/// An n-gram that waits for its suffix.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Waiting {
    suffix: Name,
    first: WordId,
    discounted: f32,
    context_backoff: f32,
    backoff: f32,
}

impl Waiting {
    /// Its entry, which holds a plain probability until it has been placed.
    #[inline]
    fn entry(&self, shape: Shape, suffix: Slot, suffix_probability: f32) -> Entry {
        let probability = interpolate(self.discounted, self.context_backoff, suffix_probability);
        Entry {
            name: self.suffix.after(self.first),
            key: shape.key(self.first, suffix),
            weights: Weights { log10: probability, backoff: self.backoff },
        }
    }
}

/// Where the tables go.
trait Output: Send {
    fn begin(&mut self, order: usize, table: &Collected) -> Result<(), Error>;
    fn append(&mut self, placed: &Placer) -> Result<(), Error>;
}

impl Output for ModelWriter {
    fn begin(&mut self, order: usize, table: &Collected) -> Result<(), Error> {
        begin_table(self, order, &table.starts)
    }

    fn append(&mut self, placed: &Placer) -> Result<(), Error> {
        ModelWriter::append(self, &placed.buckets)
    }
}

impl Output for Vec<Table<LargeArray<Bucket>>> {
    fn begin(&mut self, _: usize, table: &Collected) -> Result<(), Error> {
        self.push(table.empty_table());
        Ok(())
    }

    fn append(&mut self, placed: &Placer) -> Result<(), Error> {
        self.last_mut().into_iter().for_each(|table| placed.copy_to(table));
        Ok(())
    }
}

impl Estimator<'_> {
    pub(super) fn into_model(self) -> Result<Model, Error> {
        let (mut model, probabilities) = self.unigrams()?;
        let mut tables = Vec::new();
        self.tables(&probabilities, &mut tables)?;
        model.tables = Tables::Exact(tables.into_iter().map(Table::freeze).collect());
        Ok(model)
    }

    /// Returns the number of n-grams of each order.
    pub(super) fn write(self, mut file: ModelWriter) -> Result<Vec<u64>, Error> {
        let (head, probabilities) = self.unigrams()?;
        head.write_head(&mut file)?;
        self.tables(&probabilities, &mut file)?;
        file.finish()?;
        Ok(head.counts)
    }

    /// The model without its tables, and the plain probability of each word.
    fn unigrams(&self) -> Result<(Model, Vec<f32>), Error> {
        let mut unigrams = vec![Weights::ABSENT; self.vocabulary.len()];
        let mut nodes = Vec::new();
        for partition in 0..self.trie.partitions {
            let (mut words, mut next) =
                (self.trie.level(partition, 0), self.trie.level(partition, 1));
            while let Some(node) = words.next()? {
                let backoff = self.backoff(1, node, &mut next)?;
                if node.is_kept() {
                    unigrams[node.word().index()] = Weights { log10: 0.0, backoff };
                }
                nodes.push(node);
            }
        }
        let mut counts = self.counts.clone();
        // The unknown word, and listed words that were not seen or were pruned, have no count.
        let words = self.vocabulary.words().map(|(word, _)| word).chain([WordId::UNKNOWN]);
        for word in words.filter(|word| unigrams[word.index()].is_absent()) {
            nodes.push(Node::new(word, 0, true, true));
            counts[0] += 1;
        }
        let sums = self.discounts[0].context(nodes.iter().map(Node::continuation));
        // The start of a sentence is never predicted.
        let uniform = 1.0 / (counts[0] - 1) as f32;
        let mut probabilities = vec![0.0; unigrams.len()];
        for node in nodes.iter().filter(|node| node.is_kept()) {
            let discounted = self.discounts[0].discounted(node.count, sums);
            let probability = match node.word() {
                WordId::START => 1.0,
                _ => interpolate(discounted, sums.backoff, uniform),
            };
            probabilities[node.word().index()] = probability;
            unigrams[node.word().index()].log10 = log10(probability);
        }
        let model = Model::new(self.vocabulary.clone(), unigrams.into(), Vec::new(), counts);
        let model = Model { members: self.members.clone(), ..model };
        Ok((model, probabilities))
    }

    fn tables(&self, probabilities: &[f32], output: &mut impl Output) -> Result<(), Error> {
        if self.counts.len() == 1 {
            return Ok(());
        }
        let bigrams = self.collector(2, probabilities.len());
        let mut inputs = self.budget.team(|| bigrams.input());
        self.walk(2, &mut inputs, |input, last, waiting| {
            input.push(waiting.entry(
                input.shape(),
                slot_of_word(last),
                probabilities[last.index()],
            ));
        })?;
        inputs.into_iter().try_for_each(CollectorInput::finish)?;

        let mut table = bigrams.finish();
        for order in 2..self.counts.len() {
            let waiting = self.send_to_suffixes(order + 1, table.partitions)?;
            let longer = self.collector(order + 1, table.last_slot());
            self.place(order, &table, Some((&waiting, &longer)), output)?;
            table = longer.finish();
        }
        self.place(self.counts.len(), &table, None, output)
    }

    fn collector(&self, order: usize, last_suffix: usize) -> Collector {
        let count = self.counts[order - 1] as usize;
        let shape =
            Shape::choose(count, self.vocabulary.len(), last_suffix, order == self.counts.len());
        Collector::new(Partitions::new(shape, self.budget.partitions(count)), self.budget.share)
    }

    fn send_to_suffixes(
        &self,
        order: usize,
        partitions: Partitions,
    ) -> Result<Sorted<Waiting>, Error> {
        let sorter = Sorter::new(partitions.count(), self.budget.share);
        let mut inputs = self.budget.team(|| sorter.input());
        self.walk(order, &mut inputs, |input, _, waiting| {
            input.push(partitions.of(waiting.suffix), waiting)
        })?;
        inputs.into_iter().try_for_each(|input| input.finish())?;
        Ok(sorter.finish())
    }

    /// Gives `take` every kept n-gram of an order, with its last word.
    fn walk<S: Send>(
        &self,
        order: usize,
        workers: &mut [S],
        take: impl Fn(&mut S, WordId, Waiting) + Sync,
    ) -> Result<(), Error> {
        let discounts = self.discounts[order - 1];
        share(workers, 0..self.trie.partitions, |worker, partition| {
            let mut contexts = self.trie.contexts(partition, order - 1);
            let mut ngrams = self.trie.level(partition, order - 1);
            let mut longer = self.trie.level(partition, order.min(self.counts.len() - 1));
            while let Some(context) = contexts.next()? {
                let continuations = ngrams.siblings()?;
                let sums = discounts.context(continuations.iter().map(Node::continuation));
                for &node in continuations {
                    let backoff = self.backoff(order, node, &mut longer)?;
                    if node.is_kept() {
                        let waiting = Waiting {
                            suffix: Name::EMPTY.after(node.word()).after_all(&context[1..]),
                            first: context[0],
                            discounted: discounts.discounted(node.count, sums),
                            context_backoff: sums.backoff,
                            backoff,
                        };
                        take(worker, node.word(), waiting);
                    }
                }
            }
            Ok(())
        })
    }

    /// The back-off of an n-gram, whose children, if it has any, are next in `longer`.
    #[inline]
    fn backoff(&self, order: usize, node: Node, longer: &mut Level<'_>) -> Result<f32, Error> {
        let Some(discounts) = self.discounts.get(order).filter(|_| node.word() != WordId::END)
        else {
            return Ok(DEAD_END);
        };
        Ok(match longer.siblings()? {
            [only] if only.continuation() == SINGLETON => self.singleton_backoffs[order],
            children => log10_backoff(discounts, children.iter().map(Node::continuation)),
        })
    }

    /// Places and writes a table, and passes on the n-grams that waited for it.
    fn place(
        &self,
        order: usize,
        table: &Collected,
        longer: Option<(&Sorted<Waiting>, &Collector)>,
        output: &mut impl Output,
    ) -> Result<(), Error> {
        output.begin(order, table)?;
        let (mut done, total) =
            (self.counts[1..order - 1].iter().sum(), self.counts[1..].iter().sum());
        let mut workers = self.budget.team(|| {
            (Placer::default(), longer.map(|(waiting, collector)| (waiting, collector.input())))
        });
        let work =
            |(placer, longer): &mut (Placer, Option<(&Sorted<Waiting>, CollectorInput<'_>)>),
             partition| {
                placer.place(table, partition, log10)?;
                let Some((waiting, input)) = longer else { return Ok(()) };
                let placed = placer.index();
                waiting.drain_unsorted(partition, |waiting| {
                    for waiting in waiting {
                        let (slot, suffix) =
                            placed.find(waiting.suffix).expect("suffixes are kept");
                        input.push(waiting.entry(input.shape(), slot, suffix.weights.log10));
                    }
                    Ok(())
                })
            };
        share_in_order(&mut workers, 0..table.partitions.count(), work, |(placer, _)| {
            done += placer.entries.len() as u64;
            (self.progress)(Progress::Advance { stage: "interpolating n-grams", done, total });
            output.append(placer)
        })?;
        workers
            .into_iter()
            .filter_map(|(_, longer)| longer)
            .try_for_each(|(_, input)| input.finish())
    }
}

/// The back-off of a context with these continuations.
#[inline]
pub(super) fn log10_backoff(
    discounts: &Discounts,
    continuations: impl IntoIterator<Item = (u32, bool)>,
) -> f32 {
    let sums = discounts.context(continuations.into_iter());
    if sums.is_continued { log10(sums.backoff) } else { DEAD_END }
}

/// The same on every processor, and never above 0, where rounding could put it.
#[inline]
fn log10(probability: f32) -> f32 {
    libm::log10f(probability.min(1.0))
}
