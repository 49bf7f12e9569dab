//! The reordering table, and its scores during search.

use std::fmt;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::{Coverage, Feature, Join, Orientation, PairId, Phrase, Shared, Span, Step};

/// A pair's code is two 16-bit numbers of distributions. With this bit set, the rest of it is the
/// number of the first, and the second follows that one.
pub(crate) const CONSECUTIVE: u32 = 1 << 31;

/// Scores are logarithms, floored at minus this.
const LIMIT: f32 = 100.0;

/// The natural logarithms of monotone, swap and discontinuous.
pub(crate) type Distribution = [f32; 3];

/// What a phrase's orientation is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReorderingModel {
    /// The neighbouring target word in training, and the neighbouring phrase in search: Moses'
    /// `wbe-msd-bidirectional-fe`.
    #[default]
    WordBased,
    /// The neighbouring block of phrases, of any size (Galley and Manning 2008): Moses'
    /// `hier-msd-bidirectional-fe`. Search infers the blocks from the words that are translated.
    Hierarchical,
}

/// Six scores for each pair of one phrase table: monotone, swap and discontinuous towards the
/// previous phrase, then towards the next. It is immutable and cheap to clone.
///
/// It is a [`Feature`] of a search; open and save it through [`Stored`].
#[derive(Clone)]
pub struct ReorderingTable {
    pub(crate) model: ReorderingModel,
    /// By pair.
    pub(crate) codes: Shared<u32>,
    /// Most pairs share a few. The first is all zeros.
    pub(crate) distributions: Shared<Distribution>,
}

impl ReorderingTable {
    /// The number of pairs, which is that of its phrase table.
    pub fn pair_count(&self) -> usize {
        self.codes.len()
    }

    /// What its orientations are relative to.
    pub fn model(&self) -> ReorderingModel {
        self.model
    }

    /// A pair's six scores, as natural logarithms; zeros for a pair that it does not have.
    pub fn scores(&self, pair: PairId) -> [f32; 6] {
        let numbers = self.distributions_of(Some(pair));
        std::array::from_fn(|index| self.score(numbers[index / 3], Orientation::ALL[index % 3]))
    }

    /// The numbers of the distributions towards the previous phrase and towards the next.
    #[inline]
    fn distributions_of(&self, pair: Option<PairId>) -> [u32; 2] {
        let code = pair.and_then(|pair| self.codes.get(pair.index())).map_or(0, |&code| code);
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

    pub(crate) fn write_after_codes(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("distributions", &self.distributions)?;
        file.value("model", self.model as u32)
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

    #[inline(always)]
    fn extend(&self, state: &mut u32, step: &Step<'_>, values: &mut [f32]) {
        let &Step { span, previous, coverage, .. } = step;
        let [entering, leaving] = match self.model {
            ReorderingModel::WordBased => [Orientation::between(previous, span); 2],
            ReorderingModel::Hierarchical => between_blocks(previous, span, coverage),
        };
        let [towards_previous, towards_next] = self.distributions_of(step.phrase.pair);
        values[entering as usize] = self.score(towards_previous, entering);
        values[3 + leaving as usize] = self.score(*state >> 1, leaving);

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

/// The orientation of `next` to the block that ends with `previous`, and that of the block that
/// will start with `next` to `previous`. The words between the two phrases can belong to the first
/// block if all are translated, and to the second if none is.
#[inline]
fn between_blocks(previous: Span, next: Span, coverage: Coverage) -> [Orientation; 2] {
    let (orientation, gap) = match next.start >= previous.end {
        true => (Orientation::Monotone, Span::new(previous.end, next.start)),
        false => (Orientation::Swap, Span::new(next.end, previous.start)),
    };
    let is_untranslated = gap.start.checked_sub(coverage.first_gap()).is_some_and(|offset| {
        let ahead = coverage.window().unbounded_shr(offset);
        ahead == 0 || ahead.trailing_zeros() as usize >= gap.len()
    });
    [coverage.covers(gap), is_untranslated || gap.is_empty()]
        .map(|is_joined| if is_joined { orientation } else { Orientation::Discontinuous })
}

impl Stored for ReorderingTable {
    const KIND: ModelKind = ModelKind { name: "reordering-table", version: 1 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let model = match file.value::<u32>("model")? {
            0 => ReorderingModel::WordBased,
            1 => ReorderingModel::Hierarchical,
            other => return Err(file.damaged(format!("unknown model {other}"))),
        };
        Ok(Self { model, codes: file.array("codes")?, distributions: file.array("distributions")? })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("codes", &self.codes)?;
        self.write_after_codes(file)
    }
}

impl fmt::Debug for ReorderingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReorderingTable({} pairs, {:?})", self.pair_count(), self.model)
    }
}
