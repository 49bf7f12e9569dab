//! The n-grams of one order in the compact layout.

use std::hint::select_unpredictable;

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, WordId, hash::GOLDEN, prefetch, prefetch_far};

use crate::{
    lanes::equal_bytes,
    lookup::{Lookup, Probe, Search},
    table::{MAX_NGRAMS, NO_SLOT, Name, Slot, Weights, bits_of},
};

/// The most n-grams in a bucket.
pub(super) const LANES: usize = 32;
/// So that slots fit 32 bits.
pub(super) const MAX_BUCKETS: usize = (1 << 27) - 1;
/// Each band has 2⁶ ranges of buckets, which are built one by one.
pub(super) const RANGE_BITS: u32 = 6;
/// The buckets that share an anchor: few enough that two anchors tell about where each lies, and
/// enough that the anchors stay in a cache.
pub(super) const ANCHORED: usize = 32;
/// The zeros after the last bucket, so that its tags and its last entry can be read whole.
pub(super) const PADDING: usize = LANES + 8;
/// The most bits of a probability or a back-off. An entry then fits one unaligned read.
pub(super) const MAX_CODE_BITS: u8 = 16;
/// How many searches ahead buckets are fetched.
const AHEAD: usize = 24;

/// The permutation of a first word and the bucket of a suffix.
#[derive(Clone, Debug)]
pub(super) struct Bands {
    /// The bits of the suffix's bucket. A unigram's bucket is its id.
    suffix_bits: u32,
    /// The bits of the suffix's lane.
    pub(super) lane_bits: u32,
    pub(super) ranges: usize,
    /// By band, an odd number of as many bits as it permutes, at the top.
    factors: [u64; 32],
    inverses: [u64; 32],
}

impl Bands {
    /// For the order above `lower`, or for bigrams.
    pub(super) fn new(words: usize, lower: Option<&CompactTable>) -> Self {
        let suffix_bits = bits_of(lower.map_or(words, CompactTable::buckets) - 1);
        let lane_bits = lower.map_or(0, |_| LANES.ilog2());
        let ranges = (band_of(words as u32 - 1) + 1) << RANGE_BITS;
        let mut bands =
            Self { suffix_bits, lane_bits, ranges, factors: [0; 32], inverses: [0; 32] };
        for band in 0..ranges >> RANGE_BITS {
            let spare = 64 - bands.bits(band);
            let factor = GOLDEN >> spare | 1;
            let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(factor.wrapping_mul(x)));
            (bands.factors[band], bands.inverses[band]) =
                (factor << spare, (0..5).fold(factor, newton));
        }
        bands
    }

    /// The bits that a band permutes. Past the first, the top bit of an id goes without saying.
    fn bits(&self, band: usize) -> u32 {
        self.suffix_bits + band.max(1) as u32 + 5
    }

    /// The range, and the place within it as a fraction.
    #[inline(always)]
    pub(super) fn place(&self, first: WordId, suffix_bucket: u32) -> (usize, u64) {
        let band = band_of(first.get());
        let number = u64::from(first.get()) << self.suffix_bits | u64::from(suffix_bucket);
        let permuted = number.wrapping_mul(self.factors[band]);
        (band << RANGE_BITS | (permuted >> (64 - RANGE_BITS)) as usize, permuted << RANGE_BITS)
    }

    /// The first word and the suffix's bucket of the first place in `range` from `fraction` on.
    fn at(&self, range: usize, fraction: u64) -> (WordId, u32) {
        let (band, bits) = (range >> RANGE_BITS, self.bits(range >> RANGE_BITS));
        let permuted = (range as u64) << (bits - RANGE_BITS);
        let permuted = permuted
            .wrapping_add(u128::from(fraction).div_ceil(1 << (64 + RANGE_BITS - bits)) as u64);
        let number =
            permuted.wrapping_mul(self.inverses[band]) & mask(bits) | u64::from(band > 0) << bits;
        (WordId::new((number >> self.suffix_bits) as u32), (number & mask(self.suffix_bits)) as u32)
    }

    /// The range number `index` with these buckets, unless it has too few for keys of 32 bits.
    pub(super) fn range(&self, index: usize, first: u32, len: u32) -> Option<Range> {
        let needed =
            (self.bits(index >> RANGE_BITS) - RANGE_BITS).saturating_sub(len.checked_ilog2()?);
        let remainder_bits = needed.max(8 - self.lane_bits);
        (remainder_bits + self.lane_bits <= 32).then_some(Range { first, len, remainder_bits })
    }

    /// A remainder below the suffix's lane. Its lowest byte is the tag.
    #[inline(always)]
    pub(super) fn key(&self, probe: Probe, lane: u32) -> u32 {
        ((u64::from(lane) & mask(self.lane_bits)) << probe.range) as u32 | probe.check
    }
}

#[inline(always)]
fn band_of(id: u32) -> usize {
    (id | 63).ilog2() as usize - 5
}

#[inline(always)]
fn mask(bits: u32) -> u64 {
    (1 << bits) - 1
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Range {
    pub(super) first: u32,
    pub(super) len: u32,
    pub(super) remainder_bits: u32,
}

impl Range {
    #[inline(always)]
    pub(super) fn probe(self, fraction: u64) -> Probe {
        let scaled = u128::from(fraction) * u128::from(self.len);
        let check = (scaled as u64).wrapping_shr(64 - self.remainder_bits) as u32;
        Probe { home: self.first + (scaled >> 64) as u32, range: self.remainder_bits, check }
    }
}

/// Damaged content gives wrong answers, never a panic.
#[derive(Clone, Debug)]
pub(crate) struct CompactTable {
    pub(super) bands: Bands,
    pub(super) ranges: Vec<Range>,
    /// A bucket starts at its anchor plus its offset.
    pub(super) anchors: Shared<u64>,
    pub(super) offsets: Shared<u16>,
    /// Each bucket is its length, a tag for each entry, and then the entries, packed: the rest of
    /// the key, the code of the probability, and that of the back-off.
    pub(super) bytes: Shared<u8>,
    /// The values of the codes; a power of two of each.
    pub(super) log10s: Shared<f32>,
    pub(super) backoffs: Shared<f32>,
    /// The bits of those two codes.
    pub(crate) code_bits: [u32; 2],
}

/// A bucket, as it is being read.
struct Bucket<'a> {
    table: &'a CompactTable,
    len: usize,
    tags: &'a [u8; LANES],
    entries: usize,
    rest_bits: u32,
}

impl Bucket<'_> {
    /// The rest of the key in a lane, and the weights.
    #[inline(always)]
    fn entry(&self, lane: usize) -> (u32, Weights) {
        let CompactTable { bytes, log10s, backoffs, code_bits: [log10_bits, backoff_bits], .. } =
            self.table;
        let bit = lane * (self.rest_bits + log10_bits + backoff_bits) as usize;
        let at = self.entries + bit / 8;
        let word =
            bytes.get(at..at + 8).map_or(0, bytemuck::pod_read_unaligned::<u64>) >> (bit % 8);
        let codes = (word >> self.rest_bits) as usize;
        let value = |values: &[f32], code: usize| values[code & (values.len() - 1)];
        let weights =
            Weights { log10: value(log10s, codes), backoff: value(backoffs, codes >> log10_bits) };
        ((word & mask(self.rest_bits)) as u32, weights)
    }

    /// A bit for each lane that has the tag of `key`.
    #[inline(always)]
    fn candidates(&self, key: u32) -> u32 {
        equal_bytes(self.tags, key as u8) & mask(self.len as u32) as u32
    }
}

impl CompactTable {
    pub(crate) fn buckets(&self) -> usize {
        self.offsets.len()
    }

    pub(crate) fn last_slot(&self) -> usize {
        self.buckets() * LANES
    }

    #[inline(always)]
    fn start_of(&self, bucket: usize) -> usize {
        let anchor = self.anchors.get(bucket / ANCHORED).map_or(0, |&anchor| anchor as usize);
        anchor + self.offsets.get(bucket).map_or(0, |&offset| usize::from(offset))
    }

    #[inline(always)]
    fn bucket(&self, index: u32, remainder_bits: u32) -> Bucket<'_> {
        let start = self.start_of(index as usize);
        let head = self.bytes.get(start..start + 1 + LANES).and_then(<[u8]>::first_chunk);
        let [len, tags @ ..] = head.unwrap_or(&[0; 1 + LANES]);
        let (len, rest_bits) =
            (usize::from(*len).min(LANES), remainder_bits + self.bands.lane_bits - 8);
        Bucket { table: self, len, tags, entries: start + 1 + len, rest_bits }
    }

    /// The slots of a bucket.
    pub(crate) fn slots(&self, bucket: usize) -> impl Iterator<Item = Slot> + use<> {
        (0..self.bucket(bucket as u32, 8).len).map(move |lane| slot_at(bucket as u32, lane))
    }

    pub(crate) fn fetch_slot(&self, slot: Slot) {
        prefetch(&self.offsets, slot.wrapping_sub(1) as usize / LANES);
        self.fetch(Probe { home: slot.wrapping_sub(1) / LANES as u32, ..Probe::default() });
    }

    /// Asks for a bucket whose offset has had time to arrive.
    #[inline(always)]
    fn fetch_exactly(&self, probe: Probe) {
        let start = self.start_of(probe.home as usize);
        prefetch_far(&self.bytes, start);
        prefetch_far(&self.bytes, start + 64);
    }

    /// The first word, the slot of the suffix, and the weights of the n-gram in a slot.
    pub(crate) fn entry(&self, slot: Slot) -> (WordId, Slot, Weights) {
        let (home, lane) =
            (slot.wrapping_sub(1) / LANES as u32, slot.wrapping_sub(1) as usize % LANES);
        let index = self.ranges.partition_point(|range| range.first <= home) - 1;
        let Range { first, len, remainder_bits } = self.ranges[index];
        let bucket = self.bucket(home, remainder_bits);
        let (rest, weights) = bucket.entry(lane);
        let key = u64::from(rest) << 8 | u64::from(bucket.tags[lane]);
        let scaled = u128::from(home - first) << 64 | u128::from(key << (64 - remainder_bits));
        let (word, suffix) = self.bands.at(index, scaled.div_ceil(len.into()) as u64);
        (
            word,
            (suffix << self.bands.lane_bits | (key >> remainder_bits) as u32).wrapping_add(1),
            weights,
        )
    }

    /// The table of `order` of a model with `words` ids, above the table `lower`.
    pub(crate) fn read(
        file: &ModelFile,
        order: usize,
        words: usize,
        lower: Option<&Self>,
    ) -> Result<Self, Error> {
        let name = |part: &str| format!("compact.{part}.{order}");
        let damaged = || file.damaged(format!("the table of its {order}-grams is wrong"));
        let (starts, offsets) =
            (file.array::<u32>(&name("ranges"))?, file.array(&name("offsets"))?);
        let (anchors, bytes) =
            (file.array::<u64>(&name("anchors"))?, file.array(&name("buckets"))?);
        let (log10s, backoffs) = (file.array(&name("log10s"))?, file.array(&name("backoffs"))?);
        let lens = [log10s.len(), backoffs.len()];
        let bands = Bands::new(words.min(MAX_NGRAMS), lower);
        if starts.len() != bands.ranges + 1
            || (starts[0], starts[bands.ranges] as usize) != (0, offsets.len())
            || offsets.len() > MAX_BUCKETS
            || anchors.iter().any(|&anchor| anchor > bytes.len() as u64)
            || lens.iter().any(|&len| !len.is_power_of_two() || len > 1 << MAX_CODE_BITS)
        {
            return Err(damaged());
        }
        let range =
            |at: usize| bands.range(at, starts[at], starts[at + 1].checked_sub(starts[at])?);
        let ranges = (0..bands.ranges).map(range).collect::<Option<_>>().ok_or_else(damaged)?;
        let code_bits = lens.map(usize::ilog2);
        Ok(Self { bands, ranges, anchors, offsets, bytes, log10s, backoffs, code_bits })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter, order: usize) -> Result<(), Error> {
        let name = |part: &str| format!("compact.{part}.{order}");
        let starts = self.ranges.iter().map(|range| range.first).chain([self.buckets() as u32]);
        file.array(&name("ranges"), &starts.collect::<Vec<_>>())?;
        file.array(&name("log10s"), &self.log10s)?;
        file.array(&name("backoffs"), &self.backoffs)?;
        file.array(&name("anchors"), &self.anchors)?;
        file.array(&name("offsets"), &self.offsets)?;
        file.array(&name("buckets"), &self.bytes)
    }
}

#[inline(always)]
fn slot_at(bucket: u32, lane: usize) -> Slot {
    bucket.wrapping_mul(LANES as u32).wrapping_add(lane as u32 + 1)
}

/// Of a name, only `low` is used, for the bucket. Of a probe, `check` is the remainder, and `range`
/// its number of bits.
impl Lookup for CompactTable {
    #[inline(always)]
    fn name_of(word: WordId) -> Name {
        Name { low: word.get(), ..Name::default() }
    }

    #[inline(always)]
    fn probe(&self, name: &mut Name, first: WordId) -> Probe {
        let (range, fraction) = self.bands.place(first, name.low);
        let probe = self.ranges[range.min(self.ranges.len() - 1)].probe(fraction);
        name.low = probe.home;
        prefetch(&self.offsets, probe.home as usize);
        probe
    }

    #[inline(always)]
    fn key(&self, probe: Probe, _: WordId, suffix: Slot) -> u32 {
        self.bands.key(probe, suffix.wrapping_sub(1))
    }

    /// By a guess, so as not to wait for the offset first.
    #[inline(always)]
    fn fetch(&self, probe: Probe) {
        let (group, place) = (probe.home as usize / ANCHORED, probe.home as usize % ANCHORED);
        if let Some(&[start, end]) = self.anchors.get(group..group + 2) {
            let guess = (start as usize * (ANCHORED - place) + end as usize * place) / ANCHORED;
            for step in [-40, 24, 88] {
                prefetch(&self.bytes, guess.wrapping_add_signed(step));
            }
        }
    }

    #[inline(always)]
    fn find(&self, probe: Probe, key: u32) -> Option<(Slot, Weights)> {
        let bucket = self.bucket(probe.home, probe.range);
        let mut candidates = bucket.candidates(key);
        while candidates != 0 {
            let lane = candidates.trailing_zeros() as usize;
            let (rest, weights) = bucket.entry(lane);
            if rest == key >> 8 {
                return Some((slot_at(probe.home, lane), weights));
            }
            candidates &= candidates - 1;
        }
        None
    }

    fn find_all(&self, searches: &mut [Search]) {
        searches.iter().take(AHEAD).for_each(|search| self.fetch_exactly(search.probe));
        for at in 0..searches.len() {
            searches.get(at + AHEAD).into_iter().for_each(|later| self.fetch_exactly(later.probe));
            let Search { probe, key, slot, weights } = &mut searches[at];
            let bucket = self.bucket(probe.home, probe.range);
            let candidates = bucket.candidates(*key);
            let (lane, rest) = (candidates.trailing_zeros() as usize % LANES, *key >> 8);
            let entry = bucket.entry(lane);
            let is_found = (candidates != 0) & (entry.0 == rest);
            (*slot, *weights) =
                (select_unpredictable(is_found, slot_at(probe.home, lane), NO_SLOT), entry.1);
            if select_unpredictable(is_found, 0, candidates & candidates.wrapping_sub(1)) != 0 {
                (*slot, *weights) = self.find(*probe, *key).unwrap_or_default();
            }
        }
    }
}
