//! Phrase translation probabilities: Koehn, "Statistical Machine Translation", 2010, section 5.2.5,
//! and with Kneser-Ney smoothing, Foster, Kuhn and Johnson, "Phrasetable Smoothing", 2006.
//!
//! ```text
//! relative frequency   p(e|f) = c(f,e) / c(f)
//! Kneser-Ney           p(e|f) = (c(f,e) - D + D n(f) n(e) / n) / c(f),    D = n₁ / (n₁ + 2 n₂)
//! ```
//!
//! c counts occurrences and n distinct pairs; n₁ pairs occur once, and n₂ twice. p(f|e) is the
//! mirror image. The other two scores are the [lexical weights](super::lexicon).

use bytemuck::{Pod, Zeroable};

use super::options::Smoothing;

/// Nearly all counts are below this.
const TABULATED_COUNTS: u32 = 1024;

/// c(f,e), of which `weighted` counts an in-domain occurrence several times.
#[derive(Clone, Copy, Default)]
pub(super) struct PairCount {
    pub(super) occurrences: u64,
    pub(super) in_domain: u64,
    pub(super) weighted: u64,
}

impl PairCount {
    /// The discount grows with it, so that a pair seen once stays as doubtful at any weight.
    #[inline]
    fn mean_weight(self) -> f64 {
        if self.in_domain == 0 { 1.0 } else { self.weighted as f64 / self.occurrences as f64 }
    }
}

/// The totals over all pairs of one phrase f: c(f), n(f), and n(f) by the pairs' mean weights.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Marginal {
    pub(super) count: u64,
    pairs: u32,
    weight: f32,
}

impl Marginal {
    #[inline]
    pub(super) fn add(&mut self, pair: PairCount) {
        self.count += pair.weighted;
        self.pairs = self.pairs.saturating_add(1);
        self.weight += pair.mean_weight() as f32;
    }
}

/// n, n₁ and n₂.
pub(super) type CountsOfCounts = [u64; 3];

/// Estimates the probability of one side of a pair, given the other.
pub(super) struct Estimator {
    discount: Option<f64>,
    all_pairs: f64,
    logarithms: Vec<f64>,
}

impl Estimator {
    pub(super) fn new(smoothing: Smoothing, [pairs, once, twice]: CountsOfCounts) -> Self {
        // One more of each keeps the discount strictly between 0 and 1 on any corpus.
        let (once, twice) = ((once + 1) as f64, (twice + 1) as f64);
        Self {
            discount: (smoothing == Smoothing::KneserNey).then_some(once / (once + 2.0 * twice)),
            all_pairs: pairs as f64,
            logarithms: (0..TABULATED_COUNTS).map(|count| libm::log(count.into())).collect(),
        }
    }

    #[inline]
    pub(super) fn log_probability(
        &self,
        pair: PairCount,
        predicted: Marginal,
        given: Marginal,
    ) -> f64 {
        let Some(discount) = self.discount else {
            return self.log(pair.weighted) - self.log(given.count);
        };
        let share = f64::from(given.weight) * f64::from(predicted.pairs) / self.all_pairs;
        let count = pair.weighted as f64 + discount * (share - pair.mean_weight());
        libm::log(count / given.count as f64)
    }

    #[inline]
    fn log(&self, count: u64) -> f64 {
        self.logarithms.get(count as usize).copied().unwrap_or_else(|| libm::log(count as f64))
    }
}
