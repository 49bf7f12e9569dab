//! Making the compact layout from the n-grams of another, order by order.

use mynah_io::{Sorted, Sorter};
use mynah_vocab::{
    LargeArray, OnProgress, Progress, Shared, VocabularyBuilder, WordId,
    hash::mix,
    workers::{one_per_thread, share, share_in_order},
};

use super::{
    quantize::Quantizer,
    table::{ANCHORED, Bands, CompactTable, LANES, MAX_BUCKETS, MAX_CODE_BITS, PADDING, Range},
};
use crate::{
    Layout, MixError, Model, TrainError,
    listing::Batch,
    lookup::locate,
    record::Record,
    table::{DEAD_END, NO_SLOT, Name, Weights},
    tables::Tables,
};

/// The n-grams that a quantiser sees for each of its values, of which it counts at least 256.
const SAMPLE_PER_VALUE: u64 = 256;
/// A range starts with a bucket for this many n-grams, and gets more until none overflows.
const FIRST_LOAD: usize = 20;

/// The place of an n-gram within its range, plus the lane of its suffix; and its weights.
type Entry = Record<2>;

impl Layout {
    pub(crate) fn check(self) -> Result<(), TrainError> {
        match self {
            Self::Compact {
                probability_bits: 1..=MAX_CODE_BITS,
                backoff_bits: 1..=MAX_CODE_BITS,
            }
            | Self::Exact => Ok(()),
            Self::Compact { .. } => Err(TrainError::Bits),
        }
    }
}

impl Model {
    /// The same n-grams in another layout, in memory. Sorting them spills past `memory` bytes. A
    /// compact model numbers its words anew.
    ///
    /// ```
    /// # use mynah_lm::*;
    /// let exact = Model::train(&Corpus::from_lines(["the cat sat"]), &Options::default(), &|_| {})?;
    /// let compact = exact.to_layout(Layout::COMPACT, 1 << 30, &|_| {})?;
    /// assert!((compact.score_line("the cat").log10 - exact.score_line("the cat").log10).abs() < 0.01);
    /// # Ok::<(), TrainError>(())
    /// ```
    ///
    /// # Errors
    /// If the bits are not from 1 to 16, the model cannot list its n-grams, or spilling fails.
    pub fn to_layout(
        &self,
        layout: Layout,
        memory: usize,
        progress: OnProgress<'_>,
    ) -> Result<Self, TrainError> {
        layout.check()?;
        let bits = match layout {
            _ if layout == self.layout() => return Ok(self.clone()),
            _ if self.is_hashed() => return Err(MixError::Hashed(0).into()),
            Layout::Exact => return Ok(self.revised(self.counts.len(), |log10| log10)?),
            Layout::Compact { probability_bits, backoff_bits } => [probability_bits, backoff_bits],
        };
        let (mut model, ids) = self.renumbered();
        let mut tables = Vec::new();
        for order in 2..=self.counts.len() {
            let (done, total) = (order as u64 - 2, self.counts.len() as u64 - 1);
            progress(Progress::Advance { stage: "compacting n-grams", done, total });
            let bands = Bands::new(model.unigrams.len(), tables.last());
            let step = self.counts[order - 1] / (SAMPLE_PER_VALUE << bits[0].max(bits[1]).max(8));
            let (entries, sample) = self.collect(&ids, &tables, &bands, step + 1, memory)?;
            let bits = [bits[0], if order < self.counts.len() { bits[1] } else { 0 }];
            tables.push(Packer::new(bands, &sample, bits.map(u32::from)).table(entries, order)?);
        }
        progress(Progress::Advance { stage: "compacting n-grams", done: 1, total: 1 });
        model.tables = Tables::Compact(tables);
        Ok(model)
    }

    /// The model without its tables and with the likeliest words first, and each word's new id.
    fn renumbered(&self) -> (Self, Vec<WordId>) {
        let mut words: Vec<_> = self.vocabulary.words().collect();
        let log10 = |id: WordId| self.unigrams[id.index()].log10;
        words.sort_unstable_by(|a, b| log10(b.0).total_cmp(&log10(a.0)).then(a.1.cmp(b.1)));
        let mut ids: Vec<_> = (0..self.unigrams.len() as u32).map(WordId::new).collect();
        let mut vocabulary = VocabularyBuilder::new();
        words.iter().for_each(|&(id, word)| ids[id.index()] = vocabulary.intern(word));
        let (vocabulary, mut unigrams) = (vocabulary.finish(), self.unigrams.to_vec());
        words
            .iter()
            .for_each(|(id, _)| unigrams[ids[id.index()].index()] = self.unigrams[id.index()]);
        unigrams.truncate(vocabulary.len());
        let members = self.members.clone().map(|old| old.renumbered(&self.vocabulary, &vocabulary));
        (
            Self {
                members,
                ..Self::new(vocabulary, unigrams.into(), Vec::new(), self.counts.clone())
            },
            ids,
        )
    }

    /// The n-grams of the order above `lower` by range, and the weights of about one in `step`.
    fn collect(
        &self,
        ids: &[WordId],
        lower: &[CompactTable],
        bands: &Bands,
        step: u64,
        memory: usize,
    ) -> Result<(Sorted<Entry>, Vec<Weights>), TrainError> {
        let (order, sorter) = (lower.len() + 2, Sorter::new(bands.ranges, memory / 2));
        let sampled = u64::MAX / step;
        let mut workers =
            one_per_thread(|| (sorter.input(), Batch::default(), Vec::new(), Vec::new()));
        share(&mut workers, self.pieces(order), |(input, batch, suffixes, sample), piece| {
            self.list(order, piece, batch);
            for word in &mut batch.words {
                *word = *ids.get(word.index()).ok_or(MixError::Damaged)?;
            }
            suffixes.resize(batch.weights.len(), (NO_SLOT, Name::EMPTY));
            locate(lower, order - 1, |at| &batch.words[at * order + 1..], suffixes, |_, _, _| {});
            for ((words, weights), &(slot, name)) in batch.iter(order).zip(&*suffixes) {
                let lane = slot.checked_sub(1).ok_or(MixError::Damaged)? % (1 << bands.lane_bits);
                let (range, fraction) = bands.place(words[0], name.low);
                let place = fraction | u64::from(lane);
                input.push(range, Record([place, bytemuck::cast(weights)]));
                if mix(mix(place) ^ range as u64) <= sampled || is_outlier(weights) {
                    sample.push(weights);
                }
            }
            Ok::<_, TrainError>(())
        })?;
        let mut all = Vec::new();
        for (input, _, _, sample) in workers {
            input.finish()?;
            all.extend(sample);
        }
        Ok((sorter.finish(), all))
    }
}

/// Such as the -99 of other toolkits, which a sample must not miss.
fn is_outlier(weights: Weights) -> bool {
    weights.log10.abs().max(weights.backoff.abs()) > 8.0
}

struct Packer {
    bands: Bands,
    log10s: Quantizer,
    /// Their codes start at 1, since 0 is a dead end.
    backoffs: Quantizer,
    code_bits: [u32; 2],
}

/// The buckets of one range.
#[derive(Default)]
struct Packed {
    entries: Vec<Entry>,
    range: Range,
    starts: Vec<usize>,
    bytes: Vec<u8>,
}

impl Packer {
    fn new(bands: Bands, sample: &[Weights], code_bits: [u32; 2]) -> Self {
        let continued = sample.iter().filter(|weights| !weights.is_dead_end());
        let (log10s, backoffs) = rayon::join(
            || Quantizer::new(sample.iter().map(|weights| weights.log10), 1 << code_bits[0]),
            || Quantizer::new(continued.map(|weights| weights.backoff), (1 << code_bits[1]) - 1),
        );
        Self { bands, log10s, backoffs, code_bits }
    }

    fn table(self, entries: Sorted<Entry>, order: usize) -> Result<CompactTable, TrainError> {
        let (mut ranges, mut anchors, mut offsets, mut bytes) = (vec![], vec![], vec![], vec![]);
        let too_large = || MixError::TooLarge { order, limit: MAX_BUCKETS * 8 }.into();
        let pack = |packed: &mut Packed, range| {
            entries.take(range, &mut packed.entries)?;
            packed.range = self.fit(range, &packed.entries).ok_or_else(too_large)?;
            self.pack(packed);
            Ok::<_, TrainError>(())
        };
        share_in_order(
            &mut one_per_thread(Packed::default),
            0..self.bands.ranges,
            pack,
            |packed| {
                ranges.push(Range { first: offsets.len() as u32, ..packed.range });
                for start in packed.starts.iter().map(|start| (bytes.len() + start) as u64) {
                    anchors.resize(offsets.len() / ANCHORED + 1, start);
                    offsets.push((start - anchors[anchors.len() - 1]) as u16);
                }
                bytes.extend_from_slice(&packed.bytes);
                if offsets.len() > MAX_BUCKETS { Err(too_large()) } else { Ok(()) }
            },
        )?;
        drop(entries);
        anchors.push(bytes.len() as u64);
        let (mut log10s, mut backoffs) = (self.log10s.values, self.backoffs.values);
        backoffs.insert(0, DEAD_END);
        log10s.resize(1 << self.code_bits[0], 0.0);
        backoffs.resize(1 << self.code_bits[1], 0.0);
        Ok(CompactTable {
            bands: self.bands,
            ranges,
            anchors: anchors.into(),
            offsets: offsets.into(),
            bytes: padded(&bytes),
            log10s: log10s.into(),
            backoffs: backoffs.into(),
            code_bits: self.code_bits,
        })
    }

    /// The range with about the fewest buckets of which none overflows. There is one, since with
    /// a bucket for each place, none has more n-grams than the bucket of their suffixes.
    fn fit(&self, index: usize, entries: &[Entry]) -> Option<Range> {
        let first = entries.len().div_ceil(FIRST_LOAD);
        let lens = std::iter::successors(Some(first), |len| Some(len + len / 24 + 1));
        let lens = lens.take_while(|&len| len <= MAX_BUCKETS);
        lens.filter_map(|len| self.bands.range(index, 0, len as u32)).find(|range| {
            let home = |entry: &Entry| range.probe(fraction_of(entry)).home;
            entries.windows(LANES + 1).all(|run| home(&run[0]) != home(&run[LANES]))
        })
    }

    fn pack(&self, Packed { entries, range, starts, bytes }: &mut Packed) {
        let rest_bits = range.remainder_bits + self.bands.lane_bits - 8;
        let [log10_bits, backoff_bits] = self.code_bits;
        let (width, mut entries) = ((rest_bits + log10_bits + backoff_bits) as usize, &entries[..]);
        starts.clear();
        bytes.clear();
        for home in 0..range.len {
            let len = entries
                .iter()
                .take_while(|entry| range.probe(fraction_of(entry)).home == home)
                .count();
            let mut bucket = [0; 1 + LANES * 8 + 8];
            bucket[0] = len as u8;
            for (lane, entry) in entries.split_off(..len).unwrap_or_default().iter().enumerate() {
                let key = self.bands.key(range.probe(fraction_of(entry)), entry.0[0] as u32);
                let weights: Weights = bytemuck::cast(entry.0[1]);
                let is_continued = backoff_bits > 0 && !weights.is_dead_end();
                let backoff =
                    if is_continued { 1 + self.backoffs.code(weights.backoff) } else { 0 };
                let codes = backoff << log10_bits | self.log10s.code(weights.log10);
                let word = (codes << rest_bits | u64::from(key >> 8)) << (lane * width % 8);
                let at = 1 + len + lane * width / 8;
                let word = word | u64::from(bucket[at]);
                bucket[at..at + 8].copy_from_slice(&word.to_le_bytes());
                bucket[1 + lane] = key as u8;
            }
            starts.push(bytes.len());
            bytes.extend_from_slice(&bucket[..1 + len + (len * width).div_ceil(8)]);
        }
    }
}

fn fraction_of(entry: &Entry) -> u64 {
    entry.0[0] & !(LANES as u64 - 1)
}

fn padded(bytes: &[u8]) -> Shared<u8> {
    let mut array = LargeArray::zeroed(bytes.len() + PADDING);
    array[..bytes.len()].copy_from_slice(bytes);
    array.into_shared(bytes.len() + PADDING)
}
