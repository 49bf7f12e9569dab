//! Interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998, section 3), in the terms of
//! Heafield et al. (2013). A word `w` after the context `h` has the probability
//!
//! ```text
//! p(w | h) = (a(hw) - D(a(hw))) / Σₓ a(hx)  +  b(h) p(w | h′)
//!     b(h) = Σₓ D(a(hx)) / Σₓ a(hx)
//! ```
//!
//! where `a` is the adjusted count, `D` the discount, `b` the back-off, and `h′` is `h` without its
//! first word. Below the unigrams, `p` is uniform. A pruned n-gram is discounted by its whole count.

/// `a`: the number of different words that come before an n-gram. Where none can, since it has the
/// top order or starts a sentence, it is the number of occurrences.
#[inline]
pub(super) fn adjusted_count(occurrences: u64, words_before: u32, can_extend_left: bool) -> u64 {
    if can_extend_left { words_before.into() } else { occurrences }
}

/// `p(w | h)`, from its first term, `b(h)` and `p(w | h′)`.
#[inline]
pub(super) fn interpolate(discounted: f32, backoff: f32, lower_order: f32) -> f32 {
    discounted + backoff * lower_order
}

/// `D` of one order, for adjusted counts of 0, 1, 2, and 3 or more.
#[derive(Clone, Copy, Debug)]
pub(super) struct Discounts([f32; 4]);

/// The sums over the words that follow a context.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// `Σₓ a(hx)`
    total: f32,
    /// `b(h)`
    pub(super) backoff: f32,
    /// Whether any of them is left after pruning.
    pub(super) is_continued: bool,
}

impl Discounts {
    pub(super) const FALLBACK: Self = Self([0.0, 0.5, 1.0, 1.5]);

    /// `D(k) = k - (k + 1) Y nₖ₊₁ / nₖ` with `Y = n₁ / (n₁ + 2 n₂)`, where `nₖ` n-grams have the
    /// adjusted count `k`; or nothing, if that gives no positive discounts.
    pub(super) fn estimate(counts_of_counts: [u64; 4]) -> Option<Self> {
        let n = counts_of_counts.map(|number| number as f32);
        let y = n[0] / (n[0] + 2.0 * n[1]);
        let [d1, d2, d3] = [1, 2, 3].map(|k| k as f32 - (k + 1) as f32 * y * n[k] / n[k - 1]);
        // A missing count makes a discount infinite or NaN, which fails this too.
        (d1 > 0.0 && d2 > 0.0 && d3 > 0.0).then_some(Self([0.0, d1, d2, d3]))
    }

    /// From the adjusted count of each continuation, and whether it is kept.
    #[inline]
    pub(super) fn context(&self, continuations: impl Iterator<Item = (u32, bool)>) -> Context {
        let (mut total, mut pruned, mut kept) = (0, 0, [0u32; 4]);
        for (count, is_kept) in continuations {
            total += u64::from(count);
            pruned += if is_kept { 0 } else { u64::from(count) };
            (1..4).for_each(|k| kept[k] += u32::from(is_kept & (count.min(3) == k as u32)));
        }
        let discounted = (1..4).fold(0.0, |sum, k| sum + self.0[k] * kept[k] as f32);
        let backoff = (discounted + pruned as f32) / total as f32;
        Context { total: total as f32, backoff, is_continued: pruned < total }
    }

    /// The first term of `p(w | h)`, from `a(hw)`.
    #[inline]
    pub(super) fn discounted(&self, count: u32, context: Context) -> f32 {
        (count as f32 - self.0[count.min(3) as usize]) / context.total
    }
}
