//! KenLM's trie (Heafield, 2011), which is turned into this crate's tables.
//!
//! A level holds the n-grams of one order as bit-packed entries: the first word, the weights, and
//! where the n-grams start that have one more word in front. So the root is the last word.

use std::ops::Range;

use bytemuck::pod_read_unaligned;
use mynah_io::Error;
use mynah_vocab::{OnProgress, Progress, WordId};

use super::{Cursor, Header, Words};
use crate::{
    MAX_ORDER, Model,
    draft::{Draft, Refusal, Tagged},
    listing::Batch,
    table::{DEAD_END, Weights, bits_of},
};

/// The n-grams that a thread takes at once.
const PIECE: usize = 4096;

/// Bits of an entry: their offset and their number.
type Field = (usize, usize);

#[derive(Default)]
struct Level<'a> {
    len: usize,
    bytes: &'a [u8],
    entry_bits: usize,
    word: Field,
    /// Each with the values that its bits choose from, or with none if they are the value.
    log10: (Field, Vec<f32>),
    backoff: (Field, Vec<f32>),
    /// The low bits of the pointer.
    pointer: Field,
    /// For each value of its high bits, the first entry that has it (Raj and Whittaker, 2003).
    pointer_starts: Vec<u64>,
}

impl Level<'_> {
    /// `entry` is at most `len`: the last is there to end the pointers, and is followed by padding.
    #[inline]
    fn get(&self, entry: usize, (offset, bits): Field) -> usize {
        let at = entry * self.entry_bits + offset;
        let word: u64 = pod_read_unaligned(&self.bytes[at / 8..][..8]);
        (word >> (at % 8) & ((1 << bits) - 1)) as usize
    }

    #[inline]
    fn weights(&self, entry: usize) -> Weights {
        let decode = |(field, values): &(Field, Vec<f32>), sign: u32| {
            let bits = self.get(entry, *field);
            values.get(bits).copied().unwrap_or(f32::from_bits(bits as u32 | sign))
        };
        let backoff = if self.backoff.0.1 == 0 { DEAD_END } else { decode(&self.backoff, 0) };
        Weights { log10: decode(&self.log10, 1 << 31), backoff }
    }

    #[inline]
    fn first_child(&self, entry: usize) -> usize {
        let high = self.pointer_starts.partition_point(|&start| start <= entry as u64);
        high.saturating_sub(1) << self.pointer.1 | self.get(entry, self.pointer)
    }
}

pub(super) fn read(
    mut file: Cursor<'_>,
    header: &Header,
    is_quantised: bool,
    has_pointer_arrays: bool,
    progress: OnProgress<'_>,
) -> Result<Model, Error> {
    let counts: Vec<_> = header.counts.iter().map(|&count| count as usize).collect();
    let mut hashes: Vec<u64> = values(file.bytes(8 * (counts[0] + 1))?);
    // The number of the other words stands in the place of the unknown word.
    if hashes[0] >= counts[0] as u64 {
        return Err(file.damaged("its number of words is wrong"));
    }
    hashes.truncate(hashes[0] as usize + 1);
    let levels = read_levels(&mut file, &counts, is_quantised, has_pointer_arrays)?;
    let words = Words::read(&file, header, &hashes, |number| levels[0].weights(number))?;

    let mut draft = Draft::new(counts.len(), words.vocabulary, words.unigrams);
    let damaged = || file.damaged("its n-grams are wrong");
    let explain = |refusal| if let Refusal::Io(error) = refusal { error } else { damaged() };
    for (&count, order) in counts[1..].iter().zip(2..) {
        let (done, total) = (order as u64 - 2, counts.len() as u64 - 1);
        progress(Progress::Advance { stage: "reading n-grams", done, total });
        let pieces = (0..count).step_by(PIECE).map(|start| start..count.min(start + PIECE));
        let fill = |piece, Tagged { batch, .. }: &mut Tagged| {
            list(&levels[..order], &words.ids, piece, batch).ok_or_else(damaged)
        };
        draft.add_order(count, pieces, fill, |_| {}).map_err(explain)?;
    }
    progress(Progress::Advance { stage: "reading n-grams", done: 1, total: 1 });
    draft.finish().map_err(explain)
}

fn read_levels<'a>(
    file: &mut Cursor<'a>,
    counts: &[usize],
    is_quantised: bool,
    has_pointer_arrays: bool,
) -> Result<Vec<Level<'a>>, Error> {
    let word_bits = bits_of(counts[0]) as usize;
    let mut levels: Vec<_> = counts.iter().map(|&len| Level { len, ..Level::default() }).collect();
    let quantisation = is_quantised.then(|| file.value::<[u8; 8]>()).transpose()?;
    for (level, order) in levels[1..].iter_mut().zip(2..) {
        let has_backoff = usize::from(order < counts.len());
        match quantisation.map(|bytes| bytes.map(usize::from)) {
            Some([2, log10 @ 1..=25, backoff @ 1..=25, ..]) => {
                let backoff = backoff * has_backoff;
                level.log10 = ((word_bits + backoff, log10), values(file.bytes(4 << log10)?));
                let bytes = file.bytes((4 << backoff) * has_backoff)?;
                level.backoff = ((word_bits, backoff), values(bytes));
            }
            Some(_) => return Err(file.unsupported("its quantisation is not known here")),
            None => {
                (level.log10.0, level.backoff.0) =
                    ((word_bits, 31), (word_bits + 31, 32 * has_backoff))
            }
        }
    }

    // Unigrams are two floats and a 64-bit pointer, whose high half is 0. They have one spare entry.
    let root = &mut levels[0];
    (root.bytes, root.entry_bits) = (file.bytes(16 * (root.len + 2))?, 128);
    (root.log10.0, root.backoff.0, root.pointer) = ((0, 31), (32, 32), (64, 32));
    for (level, order) in levels[1..].iter_mut().zip(2..) {
        let children = counts.get(order).copied();
        let mut pointer_bits = children.map_or(0, bits_of) as usize;
        if let Some(children) = children.filter(|_| has_pointer_arrays) {
            let (start, [version, most]) = (file.at, file.value::<[u8; 2]>()?);
            if version != 0 {
                return Err(file.unsupported("its pointer arrays are not known here"));
            }
            // KenLM moves as many high bits to the array as saves the most space.
            let cost = |moved: &usize| {
                (children >> (pointer_bits - moved)) as i64 * 64
                    - (level.len as i64 + 1) * *moved as i64
            };
            pointer_bits -= (0..=pointer_bits.min(most.into())).min_by_key(cost).unwrap_or(0);
            let len = (children >> pointer_bits) + 1;
            file.at = start;
            let padded = file.bytes(8 * (1 + len) + 7)?;
            level.pointer_starts = values(&padded[start.wrapping_neg() % 8 + 8..][..8 * len]);
        }
        level.word = (0, word_bits);
        level.pointer = (word_bits + level.log10.0.1 + level.backoff.0.1, pointer_bits);
        level.entry_bits = level.pointer.0 + pointer_bits;
        level.bytes = file.bytes(((level.len + 1) * level.entry_bits).div_ceil(8) + 8)?;
    }
    Ok(levels)
}

fn values<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned).collect()
}

/// Adds some entries of the last level to `batch`, unless they are inconsistent.
fn list(
    levels: &[Level<'_>],
    ids: &[WordId],
    piece: Range<usize>,
    batch: &mut Batch,
) -> Option<()> {
    let (last, suffixes) = levels.split_last()?;
    // For each lower level, the entry that the n-gram ends in, and where its children end.
    let mut places = [None; MAX_ORDER];
    let mut words = [WordId::UNKNOWN; MAX_ORDER];
    for entry in piece {
        words[0] = *ids.get(last.get(entry, last.word))?;
        let mut child = entry;
        for (depth, level) in suffixes.iter().enumerate().rev() {
            let mut parent = match places[depth] {
                Some((_, end)) if child < end => break,
                Some((parent, _)) => parent + 1,
                None => parent_of(level, child),
            };
            let end = loop {
                match (parent < level.len).then(|| level.first_child(parent + 1))? {
                    end if child < end => break end,
                    _ => parent += 1,
                }
            };
            let number = if depth == 0 { parent } else { level.get(parent, level.word) };
            words[suffixes.len() - depth] = *ids.get(number)?;
            (places[depth], child) = (Some((parent, end)), parent);
        }
        batch.push(&words[..levels.len()], last.weights(entry));
    }
    Some(())
}

/// The last entry whose children start at or before `child`.
fn parent_of(level: &Level<'_>, child: usize) -> usize {
    let (mut low, mut high) = (0, level.len);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if level.first_child(middle) <= child { &mut low } else { &mut high }) = middle;
    }
    low
}
