//! Finding stretches of another language.

use std::ops::Range;

use super::Unit;
use crate::learn::log2;
use crate::{Case, TokenKind};

/// The evidence that a stretch needs, in the units of [`log2`].
const THRESHOLD: i32 = 9 << 8;
/// The most that one word can give, so that none makes a stretch alone.
const MOST: i32 = 6 << 8;
/// What a word in lower case gives that neither side of the training text had.
const UNSEEN: i32 = 3 << 8;

/// How much a word speaks for another language than the source's; negative if against.
pub(super) fn evidence(unit: &Unit, has_stand_in: bool) -> i32 {
    match (unit.entry.count, unit.entry.target_count) {
        _ if unit.kind != TokenKind::Word => -1,
        (_, 0) if has_stand_in => -1,
        (0, 0) if unit.case != Case::Lower => 0,
        (0, 0) => UNSEEN,
        // A word that both languages have says little, however common it is in the target's.
        (count @ 1024.., target_count) => (log2(target_count) - log2(count)).min(0) - 256,
        (count, target_count) => {
            (log2(target_count.saturating_add(1)) - log2(count + 1) - 256).min(MOST)
        }
    }
}

/// The stretches whose summed evidence passes the threshold. Each starts and ends with a word
/// that speaks for it.
pub(super) fn stretches(evidence: impl Iterator<Item = i32>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut stretch, mut sum, mut peak) = (0..0, 0i32, 0);
    for (at, evidence) in evidence.chain([i32::MIN]).enumerate() {
        sum = sum.saturating_add(evidence);
        if sum > peak {
            (stretch.end, peak) = (at + 1, sum);
        } else if sum <= 0 || peak.saturating_sub(sum) > MOST / 2 {
            found.extend((peak >= THRESHOLD).then_some(stretch));
            (stretch, sum, peak) = (at + 1..at + 1, 0, 0);
        }
    }
    found
}
