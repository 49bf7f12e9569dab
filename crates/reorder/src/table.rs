//! The reordering table, and its scores during search.

use std::fmt;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{Feature, Join, Orientation, PairId, Phrase, Shared, Span, Step};

/// A pair's code is two 16-bit numbers of distributions. With this bit set, the rest of it is the
/// number of the first, and the second follows that one.
pub(crate) const CONSECUTIVE: u32 = 1 << 31;

/// A pair's byte is the number of its code if it is below this. Any other counts on from where the
/// codes of its block of pairs start.
pub(crate) const COMMON: usize = 256 - BLOCK;
pub(crate) const BLOCK: usize = 64;

/// Scores are logarithms, floored at minus this.
const LIMIT: f32 = 100.0;

/// The natural logarithms of monotone, swap and discontinuous.
pub(crate) type Distribution = [f32; 3];

/// Six scores for each pair of one phrase table: monotone, swap and discontinuous towards the
/// previous phrase, then towards the next. It is immutable and cheap to clone.
///
/// It is a [`Feature`] of a search; open and save it through [`Stored`].
#[derive(Clone)]
pub struct ReorderingTable {
    /// By pair. Version 1 has none, and a code for each pair.
    pub(crate) bytes: Option<Shared<u8>>,
    pub(crate) blocks: Shared<u32>,
    pub(crate) codes: Shared<u32>,
    /// Most pairs share a few. The first is all zeros.
    pub(crate) distributions: Shared<Distribution>,
    /// The identity of its phrase table.
    pub(crate) phrase_table: Option<u64>,
}

impl ReorderingTable {
    /// The number of pairs, which is that of its phrase table.
    pub fn pair_count(&self) -> usize {
        self.bytes.as_ref().map_or(self.codes.len(), |bytes| bytes.len())
    }

    /// A pair's six scores, as natural logarithms; zeros for a pair that it does not have.
    pub fn scores(&self, pair: PairId) -> [f32; 6] {
        let numbers = self.distributions_of(Some(pair));
        std::array::from_fn(|index| self.score(numbers[index / 3], Orientation::ALL[index % 3]))
    }

    #[inline]
    fn code(&self, pair: usize) -> Option<u32> {
        let Some(bytes) = &self.bytes else { return self.codes.get(pair).copied() };
        let (byte, block) = (usize::from(*bytes.get(pair)?), *self.blocks.get(pair / BLOCK)?);
        let start = std::hint::select_unpredictable(byte < COMMON, 0, block as usize);
        self.codes.get(start.wrapping_add(byte)).copied()
    }

    /// The numbers of the distributions towards the previous phrase and towards the next.
    #[inline]
    fn distributions_of(&self, pair: Option<PairId>) -> [u32; 2] {
        let code = pair.and_then(|pair| self.code(pair.index())).unwrap_or(0);
        match code.checked_sub(CONSECUTIVE) {
            Some(first) => [first, first + 1],
            None => [code >> 16, code & 0xffff],
        }
    }

    #[inline]
    fn score(&self, distribution: u32, orientation: Orientation) -> f32 {
        let scores = self.distributions.get(distribution as usize);
        // A damaged file may hold any bits, and a search cannot order scores that are not numbers.
        scores
            .map(|scores| scores[orientation as usize])
            .filter(|s| s.abs() <= LIMIT)
            .unwrap_or(0.0)
    }

    pub(crate) fn write_after_bytes(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("blocks", &self.blocks)?;
        file.array("codes", &self.codes)?;
        file.array("distributions", &self.distributions)?;
        self.phrase_table.map_or(Ok(()), |identity| file.value("phrase-table", identity))
    }
}

impl Feature for ReorderingTable {
    /// Twice the number of the last phrase's distribution towards the next, plus 1 if the word
    /// before that phrase is untranslated. Only then does the phrase's start matter, and then the
    /// coverage and the phrase's end determine it.
    type State = u32;

    #[inline]
    fn value_count(&self) -> usize {
        6
    }

    fn phrase_table(&self) -> Option<u64> {
        self.phrase_table
    }

    #[inline(always)]
    fn extend(&self, state: &mut u32, step: &Step<'_>, values: &mut [f32]) {
        let &Step { span, previous, coverage, .. } = step;
        let orientation = Orientation::between(previous, span);
        let [towards_previous, towards_next] = self.distributions_of(step.phrase.pair);
        values[orientation as usize] = self.score(towards_previous, orientation);
        values[3 + orientation as usize] = self.score(*state >> 1, orientation);

        let can_swap = !coverage.covers(Span::new(span.start.saturating_sub(1), span.start));
        *state = if step.is_last { 0 } else { towards_next << 1 | u32::from(can_swap) };
    }

    #[inline]
    fn estimate(&self, phrase: Phrase<'_>, join: Join, values: &mut [f32]) {
        let (side, orientation) = match join {
            Join::Entering(orientation) => (0, orientation),
            Join::Leaving(orientation) => (1, orientation),
        };
        let distribution = self.distributions_of(phrase.pair)[side];
        values[3 * side + orientation as usize] = self.score(distribution, orientation);
    }
}

impl Stored for ReorderingTable {
    const KIND: ModelKind = ModelKind { name: "reordering-table", version: 2 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let bytes = file.has("bytes").then(|| file.array("bytes")).transpose()?;
        Ok(Self {
            blocks: if bytes.is_some() { file.array("blocks")? } else { Vec::new().into() },
            bytes,
            codes: file.array("codes")?,
            distributions: file.array("distributions")?,
            phrase_table: file
                .has("phrase-table")
                .then(|| file.value("phrase-table"))
                .transpose()?,
        })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        self.bytes.iter().try_for_each(|bytes| file.array("bytes", bytes))?;
        self.write_after_bytes(file)
    }
}

impl fmt::Debug for ReorderingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReorderingTable({} pairs)", self.pair_count())
    }
}
