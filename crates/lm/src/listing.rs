//! Recovering the words of the n-grams in a table.

use std::ops::Range;

use mynah_vocab::{WordId, prefetch};

use crate::{
    Model,
    compact::CompactTable,
    table::{Name, Slot, Table, Weights, position_of, slot_at},
    tables::Tables,
};

/// The buckets that are listed at once: their n-grams stay within the cache.
const PIECE_BUCKETS: usize = 1024;
/// How many n-grams ahead their buckets are fetched.
const AHEAD: usize = 16;

/// Some n-grams of one order.
#[derive(Default)]
pub(crate) struct Batch {
    /// The words of each, end to end.
    pub(crate) words: Vec<WordId>,
    pub(crate) weights: Vec<Weights>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.weights.clear();
    }

    pub(crate) fn push(&mut self, words: &[WordId], weights: Weights) {
        self.words.extend_from_slice(words);
        self.weights.push(weights);
    }

    pub(crate) fn iter(&self, order: usize) -> impl Iterator<Item = (&[WordId], Weights)> {
        self.words.chunks_exact(order).zip(self.weights.iter().copied())
    }
}

impl Model {
    /// The pieces in which [`list`](Self::list) gives the n-grams of an order.
    pub(crate) fn pieces(
        &self,
        order: usize,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let len = match order {
            1 => self.unigrams.len(),
            _ => self.tables.extent(order).0,
        };
        (0..len).step_by(PIECE_BUCKETS).map(move |start| start..len.min(start + PIECE_BUCKETS))
    }

    /// Sets `batch` to the n-grams of a piece.
    pub(crate) fn list(&self, order: usize, piece: Range<usize>, batch: &mut Batch) {
        batch.clear();
        if order == 1 {
            for word in piece.filter(|&word| !self.unigrams[word].is_absent()) {
                batch.push(&[WordId::new(word as u32)], self.unigrams[word]);
            }
            return;
        }
        match &self.tables {
            Tables::Exact(tables) => list_exact(&tables[..order - 1], piece, batch),
            Tables::Compact(tables) => list_compact(&tables[..order - 1], piece, batch),
            Tables::Probing(_) => {}
        }
    }

    /// How many n-grams an order above the first has, within what a damaged file can hold.
    pub(crate) fn listed(&self, order: usize) -> usize {
        self.counts
            .get(order - 1)
            .map_or(0, |&count| self.tables.extent(order).1.min(count as usize))
    }
}

/// Lists buckets of the last table, a column of words at a time.
fn list_compact(tables: &[CompactTable], piece: Range<usize>, batch: &mut Batch) {
    let order = tables.len() + 1;
    let mut slots: Vec<_> = piece.flat_map(|bucket| tables[order - 2].slots(bucket)).collect();
    batch.words.resize(slots.len() * order, WordId::UNKNOWN);
    for (column, table) in tables.iter().rev().enumerate() {
        for (at, row) in batch.words.chunks_exact_mut(order).enumerate() {
            slots.get(at + AHEAD).into_iter().for_each(|&later| table.fetch_slot(later));
            let weights;
            (row[column], slots[at], weights) = table.entry(slots[at]);
            row[column + 1] = WordId::new(slots[at].wrapping_sub(1));
            batch.weights.extend((column == 0).then_some(weights));
        }
    }
}

fn list_exact(tables: &[Table], piece: Range<usize>, batch: &mut Batch) {
    let (table, order) = (&tables[tables.len() - 1], tables.len() + 1);
    let lanes = 0..table.shape.lanes;
    let mut slots = Vec::new();
    for slot in piece.flat_map(|bucket| lanes.clone().map(move |lane| slot_at(bucket, lane))) {
        if let Some((_, weights)) = table.entry(slot) {
            slots.push(slot);
            batch.weights.push(weights);
        }
    }
    batch.words.resize(slots.len() * order, WordId::UNKNOWN);
    spell(tables, &slots, order, &mut batch.words);
}

/// Spells the n-grams at `slots` of the last table into the ends of rows of `width` words, and
/// returns their names.
fn spell(tables: &[Table], slots: &[Slot], width: usize, rows: &mut [WordId]) -> Vec<Name> {
    let column = width - 1 - tables.len();
    let Some((table, lower)) = tables.split_last() else {
        let words = slots.iter().map(|slot| WordId::new(slot.wrapping_sub(1)));
        rows.chunks_exact_mut(width).zip(words.clone()).for_each(|(row, word)| row[column] = word);
        return words.map(|word| Name::EMPTY.after(word)).collect();
    };
    let key_of = |(index, &slot): (usize, &Slot)| {
        prefetch(&table.buckets, position_of(*slots.get(index + AHEAD).unwrap_or(&slot)).0);
        table.entry(slot).map_or(0, |(key, _)| key)
    };
    let keys: Vec<_> = slots.iter().enumerate().map(key_of).collect();
    let suffixes: Vec<_> = keys.iter().map(|&key| table.shape.suffix_of(key)).collect();
    let mut names = spell(lower, &suffixes, width, rows);
    for (((row, name), &key), &slot) in
        rows.chunks_exact_mut(width).zip(&mut names).zip(&keys).zip(slots)
    {
        let bucket = position_of(slot).0;
        let range = table.starts[1..].partition_point(|&end| end as usize <= bucket);
        row[column] = table.shape.first_word_of(key, range, *name);
        *name = name.after(row[column]);
    }
    names
}
