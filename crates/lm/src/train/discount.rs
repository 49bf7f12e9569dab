//! The discounts of modified Kneser-Ney smoothing (Chen and Goodman, 1998).

use super::trie::Node;

/// What is taken from a count of 0, 1, 2, and 3 or more, in one order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Discounts([f32; 4]);

/// How a context divides its probability.
#[derive(Clone, Copy)]
pub(super) struct Division {
    /// The sum of the counts of its continuations.
    total: f32,
    /// The share that goes to the next shorter context.
    pub(super) left_over: f32,
    pub(super) is_continued: bool,
}

impl Discounts {
    pub(super) const FALLBACK: Self = Self([0.0, 0.5, 1.0, 1.5]);

    /// From the numbers of n-grams with counts of 1 to 4, if those give sound discounts.
    pub(super) fn estimate(of_counts: [u64; 4]) -> Option<Self> {
        let n = of_counts.map(|number| number as f32);
        let y = n[0] / (n[0] + 2.0 * n[1]);
        let mut discounts = [0.0; 4];
        for count in 1..4 {
            discounts[count] = count as f32 - (count + 1) as f32 * y * n[count] / n[count - 1];
        }
        // A missing count makes a discount infinite or NaN, which fails this too.
        discounts[1..].iter().all(|&discount| discount > 0.0).then_some(Self(discounts))
    }

    /// The division of the context that has these continuations. Those that are left out of the
    /// model give their whole count to the shorter context.
    #[inline]
    pub(super) fn divide(&self, continuations: &[Node]) -> Division {
        let (mut total, mut left_out, mut kept) = (0, 0, [0u32; 4]);
        for node in continuations {
            let count = u64::from(node.count);
            total += count;
            left_out += if node.is_kept() { 0 } else { count };
            for (class, kept) in kept.iter_mut().enumerate().skip(1) {
                *kept += u32::from(node.is_kept() & (count.min(3) == class as u64));
            }
        }
        let taken = (1..4).fold(0.0, |sum, class| sum + self.0[class] * kept[class] as f32);
        let is_continued = left_out < total;
        let total = total as f32;
        Division { total, left_over: (taken + left_out as f32) / total, is_continued }
    }

    /// The probability that a count keeps for itself.
    #[inline]
    pub(super) fn own_share(&self, count: u32, context: Division) -> f32 {
        (count as f32 - self.0[count.min(3) as usize]) / context.total
    }
}
