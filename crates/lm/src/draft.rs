//! Building a model in memory from n-grams that already have their weights, order by order.

use std::collections::{HashMap, HashSet};

use mynah_io::Error;
use mynah_vocab::{
    LargeArray, Vocabulary, WordId,
    workers::{one_per_thread, share},
};
use rayon::prelude::*;

use crate::{
    MAX_ORDER, MixError, Model,
    listing::Batch,
    lookup::locate,
    place::{Collector, CollectorInput, Entry, Partitions, Placer},
    table::{
        Bucket, DEAD_END, MIDDLE_LANES, NO_SLOT, Name, Shape, Slot, Table, Weights, position_of,
        slot_at,
    },
};

/// N-grams of one order, padded with unknown words.
type Loose = HashMap<[WordId; MAX_ORDER], Weights>;

/// A model that has its lower orders so far.
pub(crate) struct Draft {
    order: usize,
    vocabulary: Vocabulary,
    unigrams: Vec<Weights>,
    tables: Vec<Table<LargeArray<Bucket>>>,
    counts: Vec<u64>,
    /// By table, the n-grams that are not in it because their suffix or their context is missing.
    orphans: Vec<Loose>,
}

/// An n-gram that is being added, and how it stands to the order below.
pub(crate) struct Addition {
    pub(crate) context: Slot,
    pub(crate) log10: f32,
    pub(crate) suffix_log10: f32,
}

/// Why an order could not be added.
pub(crate) enum Refusal {
    Io(Error),
    /// An n-gram came twice; this is the tag of one of them.
    Repeated(u32),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Io(error)
    }
}

/// N-grams for a draft, each with a tag by which a refusal can name it.
#[derive(Default)]
pub(crate) struct Tagged {
    pub(crate) batch: Batch,
    /// May be left empty.
    pub(crate) tags: Vec<u32>,
}

struct Worker<'a> {
    ngrams: Tagged,
    input: CollectorInput<'a>,
    found: Vec<(Slot, Name)>,
    parts: Vec<Weights>,
    additions: Vec<Addition>,
    added: u64,
    /// N-grams of the order below that were taken for dead ends.
    continued: Vec<Slot>,
    orphans: Vec<([WordId; MAX_ORDER], Weights, u32)>,
}

impl Draft {
    /// Starts a model of `order`. A back-off of [`DEAD_END`] stands until an n-gram refutes it.
    pub(crate) fn new(order: usize, vocabulary: Vocabulary, mut unigrams: Vec<Weights>) -> Self {
        if order == 1 {
            unigrams.iter_mut().for_each(|weights| weights.backoff = DEAD_END);
        }
        let counts = vec![unigrams.iter().filter(|weights| !weights.is_absent()).count() as u64];
        Self { order, vocabulary, unigrams, tables: Vec::new(), counts, orphans: Vec::new() }
    }

    /// The highest slot of the last order so far.
    pub(crate) fn last_slot(&self) -> usize {
        self.tables.last().map_or(self.unigrams.len(), Table::last_slot)
    }

    /// Adds the next order: about `count` n-grams, which `fill` makes from the jobs. One with
    /// absent weights gets the probability that backing off would give it.
    pub(crate) fn add_order<J>(
        &mut self,
        count: usize,
        jobs: impl Iterator<Item = J> + Send,
        fill: impl Fn(J, &mut Tagged) -> Result<(), Error> + Sync,
        observe: impl Fn(&[Addition]) + Sync,
    ) -> Result<(), Refusal> {
        let is_top = self.counts.len() + 1 == self.order;
        let shape = Shape::choose(count, self.unigrams.len(), self.last_slot(), is_top);
        let collector =
            Collector::new(Partitions::new(shape, Partitions::fastest(count)), usize::MAX);
        let mut workers = one_per_thread(|| Worker {
            ngrams: Tagged::default(),
            input: collector.input(),
            found: Vec::new(),
            parts: Vec::new(),
            additions: Vec::new(),
            added: 0,
            continued: Vec::new(),
            orphans: Vec::new(),
        });
        share(&mut workers, jobs, |worker, job| {
            worker.ngrams.batch.clear();
            worker.ngrams.tags.clear();
            fill(job, &mut worker.ngrams)?;
            self.link(worker);
            observe(&worker.additions);
            Ok::<_, Error>(())
        })?;

        let (mut added, mut orphans) = (0, Loose::new());
        for worker in workers {
            worker.input.finish()?;
            added += worker.added;
            worker.continued.iter().for_each(|&slot| self.mark_continued(slot));
            for (words, weights, tag) in worker.orphans {
                if orphans.insert(words, weights).is_some() {
                    return Err(Refusal::Repeated(tag));
                }
            }
        }
        self.tables.push(place_all(collector)?);
        self.counts.push(added);
        self.orphans.push(orphans);
        Ok(())
    }

    /// Replaces the back-off of every n-gram of `order`, by its slot.
    pub(crate) fn set_backoffs(&mut self, order: usize, backoff: impl Fn(Slot) -> f32 + Sync) {
        if order == 1 {
            let slots = self.unigrams.iter_mut().zip(1..);
            return slots.for_each(|(weights, slot)| weights.backoff = backoff(slot));
        }
        self.tables[order - 2].buckets.par_iter_mut().enumerate().for_each(|(index, bucket)| {
            for lane in 0..MIDDLE_LANES {
                if bucket[lane] != 0 {
                    bucket[2 * MIDDLE_LANES + lane] = backoff(slot_at(index, lane)).to_bits();
                }
            }
        });
    }

    fn set_backoff(&mut self, order: usize, slot: Slot, backoff: f32) {
        if order == 1 {
            self.unigrams[slot as usize - 1].backoff = backoff;
        } else {
            let (bucket, lane) = position_of(slot);
            self.tables[order - 2].buckets[bucket][2 * MIDDLE_LANES + lane] = backoff.to_bits();
        }
    }

    /// Makes states remember an n-gram of the last order so far, and with it all its suffixes.
    fn mark_continued(&mut self, mut slot: Slot) {
        for order in (2..=self.counts.len()).rev() {
            let table = &self.tables[order - 2];
            let dead_end = table.entry(slot).filter(|(_, weights)| weights.is_dead_end());
            let Some(suffix) = dead_end.map(|(key, _)| table.shape.suffix_of(key)) else { return };
            self.set_backoff(order, std::mem::replace(&mut slot, suffix), 0.0);
        }
        if self.unigrams[slot as usize - 1].is_dead_end() {
            self.set_backoff(1, slot, 0.0);
        }
    }

    /// The model. Missing suffixes and contexts are added, with weights that change no score.
    pub(crate) fn finish(mut self) -> Result<Model, Refusal> {
        let mut orphans = std::mem::take(&mut self.orphans);
        let tables = self.tables.into_iter().map(Table::freeze).collect();
        let model = Model::new(self.vocabulary, self.unigrams.into(), tables, self.counts);
        if orphans.iter().all(Loose::is_empty) {
            return Ok(model);
        }
        for order in (3..=self.order).rev() {
            let (lower, higher) = orphans.split_at_mut(order - 2);
            add_missing_parts(&model, order, &higher[0], &mut lower[order - 3]);
        }
        rebuild(&model, &orphans, &|log10| log10)
    }

    /// Finds the suffix and the context of each n-gram of the worker, and passes it on.
    fn link(&self, worker: &mut Worker<'_>) {
        let Worker { ngrams: Tagged { batch, tags }, found, parts, additions, .. } = worker;
        let lower = self.counts.len();
        // Each n-gram has two parts: its context, then its suffix.
        let part = |index: usize| &batch.words[index / 2 * (lower + 1) + index % 2..];
        found.resize(2 * batch.weights.len(), (NO_SLOT, Name::EMPTY));
        parts.clear();
        additions.clear();
        match lower {
            1 => parts.extend(batch.words.iter().map(|word| self.unigrams[word.index()])),
            _ => parts.resize(found.len(), Weights::ABSENT),
        }
        locate(&self.tables, lower, part, found, |index, _, weights| parts[index] = weights);

        for (index, (words, mut weights)) in batch.iter(lower + 1).enumerate() {
            let ((context, _), (suffix, name)) = (found[2 * index], found[2 * index + 1]);
            let (of_context, of_suffix) = (parts[2 * index], parts[2 * index + 1]);
            let tag = tags.get(index).copied().unwrap_or(0);
            if context == NO_SLOT || suffix == NO_SLOT {
                worker.orphans.push((padded(words), weights, tag));
                continue;
            }
            if weights.is_absent() {
                weights.log10 = of_suffix.log10 + of_context.backoff;
            }
            if of_context.is_dead_end() {
                worker.continued.push(context);
            }
            // Pruning can leave a back-off that no n-gram follows.
            if of_suffix.is_dead_end() && !weights.is_dead_end() && lower + 1 < self.order {
                worker.continued.push(suffix);
            }
            additions.push(Addition {
                context,
                log10: weights.log10,
                suffix_log10: of_suffix.log10,
            });
            let key = worker.input.shape().key(words[0], suffix);
            worker.input.push(Entry {
                name: Name { high: tag, ..name.after(words[0]) },
                key,
                weights,
            });
        }
        worker.added += additions.len() as u64;
    }
}

fn place_all(collector: Collector) -> Result<Table<LargeArray<Bucket>>, Refusal> {
    let collected = collector.finish();
    let mut table = collected.empty_table();
    let mut rest = &mut table.buckets[..];
    let jobs = (0..collected.partitions.count()).filter_map(|partition| {
        Some((partition, rest.split_off_mut(..collected.buckets_of(partition).len())?))
    });
    share(&mut one_per_thread(Placer::default), jobs, |placer, (partition, buckets)| {
        placer.place(&collected, partition, |log10| log10)?;
        buckets.copy_from_slice(&placer.buckets);
        placer.repeated.map_or(Ok(()), |at| Err(Refusal::Repeated(placer.entries[at].name.high)))
    })?;
    Ok(table)
}

fn padded(words: &[WordId]) -> [WordId; MAX_ORDER] {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(WordId::UNKNOWN))
}

/// Adds to `lower` the suffixes and contexts of `orphans` that are nowhere yet.
fn add_missing_parts(model: &Model, order: usize, orphans: &Loose, lower: &mut Loose) {
    let parts = orphans.keys().flat_map(|words| [&words[..order - 1], &words[1..order]]);
    let parts: Vec<_> = parts.collect::<HashSet<_>>().into_iter().collect();
    let mut found = vec![(NO_SLOT, Name::EMPTY); parts.len()];
    model.tables.locate(order - 1, |index| parts[index], &mut found, |_, _, _| {});
    for (part, _) in parts.iter().zip(found).filter(|&(_, (slot, _))| slot == NO_SLOT) {
        lower.entry(padded(part)).or_insert(Weights::ABSENT);
    }
}

impl Model {
    /// The model without n-grams of more than `max_order` words, and with `unknown` applied to the
    /// log10 probability of each n-gram that ends in the unknown word. It is built in memory,
    /// in the exact layout.
    ///
    /// # Errors
    /// If the model's n-grams cannot be listed, or its content is inconsistent.
    pub fn revised(
        &self,
        max_order: usize,
        unknown: impl Fn(f32) -> f32 + Sync,
    ) -> Result<Self, MixError> {
        if self.is_hashed() {
            return Err(MixError::Hashed(0));
        }
        let more = vec![Loose::new(); self.counts.len().min(max_order).saturating_sub(1)];
        Ok(Self { members: self.members.clone(), ..rebuild(self, &more, &unknown)? })
    }
}

/// The model up to the last order of `more`, and with those n-grams, none of which lacks its suffix
/// or its context.
fn rebuild(
    model: &Model,
    more: &[Loose],
    unknown: &(dyn Fn(f32) -> f32 + Sync),
) -> Result<Model, Refusal> {
    let mut unigrams = model.unigrams.to_vec();
    unigrams[WordId::UNKNOWN.index()].log10 = unknown(model.unigram(WordId::UNKNOWN).1.log10);
    let mut draft = Draft::new(more.len() + 1, model.vocabulary.clone(), unigrams);
    for (more, order) in more.iter().zip(2..) {
        let jobs = [None].into_iter().chain(model.pieces(order).map(Some));
        let fill = |piece, Tagged { batch, .. }: &mut Tagged| {
            let Some(piece) = piece else {
                more.iter().for_each(|(words, &weights)| batch.push(&words[..order], weights));
                return Ok(());
            };
            model.list(order, piece, batch);
            for (words, weights) in batch.words.chunks_exact(order).zip(&mut batch.weights) {
                if words.iter().any(|word| word.index() >= model.unigrams.len()) {
                    return Err(Error::at("".as_ref())(std::io::ErrorKind::InvalidData.into()));
                } else if words[order - 1] == WordId::UNKNOWN {
                    weights.log10 = unknown(weights.log10);
                }
            }
            Ok(())
        };
        draft.add_order(model.listed(order) + more.len(), jobs, fill, |_| {})?;
    }
    draft.finish()
}
