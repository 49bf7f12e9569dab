//! Carrying spans from a sentence to its translation, along the word links.

use std::cmp::Reverse;

use crate::{Link, Span};

/// Spans inside more than this many others come out empty, which bounds the work for each word.
const MAX_DEPTH: usize = 32;
/// What a target word is worth to a span if it translates one of its words. One that translates a
/// neighbouring span costs as much, and any other linked word costs 1.
const OWN_WORD: i64 = 8;

/// The target span of each source span, such as those of tags or of named entities.
///
/// The results are well nested: a span inside another stays inside it, and spans that were apart
/// stay apart. Of two equal spans the first is the outer one, and one that crosses the end of an
/// earlier one is cut there. A span that nothing translates comes out empty, between the
/// translations of its neighbours.
///
/// ```
/// use mynah_vocab::{Link, Span, project_spans};
///
/// // `habe das Buch gelesen` and `have read the book`
/// let links = [Link::new(0, 0), Link::new(1, 2), Link::new(2, 3), Link::new(3, 1)];
/// let projected = project_spans(&[Span::new(1, 3), Span::new(3, 4)], &links, 4);
/// assert_eq!(projected, [Span::new(2, 4), Span::new(1, 2)]);
/// ```
pub fn project_spans(spans: &[Span], links: &[Link], target_len: usize) -> Vec<Span> {
    let mut by_source = links.to_vec();
    by_source.retain(|link| (link.target as usize) < target_len);
    by_source.sort_unstable();
    let mut by_target = by_source.clone();
    by_target.sort_unstable_by_key(|link| link.target);
    let mut ordered: Vec<_> = spans.iter().copied().zip(0..).collect();
    ordered.sort_by_key(|&(span, _)| (span.start, Reverse(span.end)));

    let reach = by_source.iter().scan(0, |reach, link| {
        *reach = (link.target + 1).max(*reach);
        Some(*reach)
    });
    let reach = std::iter::once(0).chain(reach).collect();
    let mut projector = Projector { by_source, by_target, reach, projected: spans.to_vec() };
    projector.place(&ordered, u32::MAX, Span::from(0..target_len), 0);
    projector.projected
}

struct Projector {
    by_source: Vec<Link>,
    by_target: Vec<Link>,
    /// Where the translations of the first so many of `by_source` end.
    reach: Vec<u32>,
    projected: Vec<Span>,
}

impl Projector {
    /// Places `spans`, which are cut at `source_end`, within `room`.
    fn place(&mut self, mut spans: &[(Span, usize)], source_end: u32, room: Span, depth: usize) {
        if depth == MAX_DEPTH {
            let empty = Span::new(room.start, room.start);
            return spans.iter().for_each(|&(_, index)| self.projected[index] = empty);
        }
        let mut siblings = Vec::new();
        while let Some((&(span, index), rest)) = spans.split_first() {
            let span = Span::new(span.start, span.end.min(source_end).max(span.start));
            let inside;
            (inside, spans) = rest.split_at(rest.partition_point(|next| next.0.start < span.end));
            siblings.push((span, index, inside));
        }
        let sources: Vec<_> = siblings.iter().map(|sibling| sibling.0).collect();
        // A short span has the least to spare, so it chooses first, and an empty one last.
        siblings.sort_by_key(|(span, ..)| span.len().wrapping_sub(1));
        let mut owners = vec![None; room.len()];
        for &(span, index, _) in &siblings {
            let best = self.best_stretch(span, &sources, room, &owners);
            best.range().for_each(|at| owners[at - room.start as usize] = Some(best));
            self.projected[index] = best;
        }
        for (span, index, inside) in siblings {
            if self.projected[index].is_empty() {
                let next = self.by_source.partition_point(|link| link.source < span.start);
                let at = self.by_source.get(next).filter(|link| link.source < source_end);
                let at = at.map_or(room.end, |link| link.target.min(self.reach[next]));
                let at = at.clamp(room.start, room.end);
                let owner = owners.get((at - room.start) as usize).copied().flatten();
                let at = owner.map_or(at, |owner| owner.start);
                self.projected[index] = Span::new(at, at);
            }
            self.place(inside, span.end, self.projected[index], depth + 1);
        }
    }

    /// The stretch of free words in `room` that is worth the most to `span`.
    fn best_stretch(&self, span: Span, all: &[Span], room: Span, owners: &[Option<Span>]) -> Span {
        let first_from = |source| self.by_source.partition_point(|link| link.source < source);
        let own = self.by_source[first_from(span.start)..first_from(span.end)].iter();
        let own = own.map(|link| link.target).filter(|at| (room.start..room.end).contains(at));
        let (Some(first), Some(last)) = (own.clone().min(), own.max()) else {
            return Span::default();
        };
        let worth = |link: &Link| match all.get(all.partition_point(|s| s.end <= link.source)) {
            Some(&other) if other == span && span.start <= link.source => OWN_WORD,
            Some(other) if other.start <= link.source => -OWN_WORD,
            _ => -1,
        };
        let mut links = &self.by_target[self.by_target.partition_point(|l| l.target < first)..];
        let (mut best, mut best_sum, mut start, mut sum) = (Span::default(), 0, first, 0);
        for at in first..=last {
            let here;
            (here, links) = links.split_at(links.iter().take_while(|l| l.target == at).count());
            sum += here.iter().map(worth).max().unwrap_or(0);
            if sum <= 0 || owners[(at - room.start) as usize].is_some() {
                (start, sum) = (at + 1, 0);
            } else if sum > best_sum {
                (best, best_sum) = (Span::new(start, at + 1), sum);
            }
        }
        best
    }
}
