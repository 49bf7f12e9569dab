//! Putting inline markup back, around the translation of what it enclosed.

use std::cmp::Reverse;

use mynah_vocab::{Link, Span, is_separator, project_spans};

use super::{draft::Draft, tag::PlacedTag};
use crate::source::{Element, ElementKind};

impl<'a> Draft<'a> {
    /// Finds the place of every tag, in the order of the output. The pieces have their spaces.
    pub(crate) fn place_tags(&mut self) {
        let mut elements: Vec<_> = self.prepared.elements.iter().collect();
        if elements.is_empty() {
            return;
        }
        elements.sort_by_key(|element| (element.tags[0].start, Reverse(element.tags[1].end)));
        let sources: Vec<_> = elements
            .iter()
            .map(|Element { tags, .. }| Span::from(tags[0].start..tags[1].end))
            .collect();
        // No tag parts `don` from `'t`.
        let is_clitic = |at: usize| {
            !self.pieces[at].has_space
                && self.pieces[at].word.len() > 1
                && self.pieces[at].word.starts_with('\'')
        };
        let mut starts: Vec<_> =
            (0..self.pieces.len()).filter(|&at| at == 0 || !is_clitic(at)).collect();
        let links = self.links_by_byte(&elements, &starts);
        let targets = project_spans(&sources, &links, starts.len());
        starts.push(self.pieces.len());

        // The last list is of the elements that are inside no other.
        let (mut children, mut open) =
            (vec![Vec::new(); elements.len() + 1], Vec::<(usize, u32)>::new());
        for (index, source) in sources.iter().enumerate() {
            open.truncate(open.partition_point(|&(_, end)| end > source.start));
            let (parent, end) = open.last().copied().unwrap_or((elements.len(), u32::MAX));
            children[parent].push(index);
            open.push((index, source.end.min(end)));
        }
        let mut steps = vec![(elements.len(), 0)];
        while let Some((index, side)) = steps.pop() {
            if side == 0 {
                children[index].sort_by_key(|&child| targets[child]);
                steps.push((index, 1));
                steps.extend(children[index].iter().rev().map(|&child| (child, 0)));
            }
            if let Some(element) = elements.get(index) {
                let span = Span::from(
                    starts[targets[index].start as usize]..starts[targets[index].end as usize],
                );
                self.tags.extend(self.tag(element, side, span));
            }
        }
    }

    /// Whether a tag comes with the pieces at these rising places: with any of its own or, if it
    /// has none, with the piece beside it.
    pub(super) fn is_written(&self, tag: &PlacedTag<'_>, places: &[usize]) -> bool {
        let first = places.get(places.partition_point(|&at| at < tag.carriers.start));
        self.pieces.is_empty() && !self.is_shortened
            || first.is_some_and(|&at| at < tag.carriers.end)
    }

    fn tag(&self, element: &Element, side: usize, span: Span) -> Option<PlacedTag<'a>> {
        let (text, range) = (self.prepared.text.original(), element.tags[side].clone());
        if range.is_empty() || (span.is_empty() && element.kind == ElementKind::Emphasis) {
            return None;
        }
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let had = [before.ends_with(is_separator), after.starts_with(is_separator)];
        let is_padded = (had[0] || before.is_empty()) && (had[1] || after.is_empty());
        let is_alone = element.tags[1].is_empty();
        let gap = [span.start, span.end][side] as usize;
        let spaces = match (element.kind, side) {
            _ if span.is_empty() && (gap == 0 || gap == self.pieces.len()) => had.map(Some),
            (ElementKind::Block, _) if is_alone => had.map(Some),
            _ if is_alone => had.map(|had| (!had).then_some(false)),
            // Between two blocks, only the source's spaces stand.
            (ElementKind::Block, 0) if before.ends_with('>') => [Some(false), Some(is_padded)],
            (_, 0) => [None, Some(is_padded)],
            _ => [Some(is_padded), None],
        };
        let text = if element.kind == ElementKind::Quotation { "'" } else { &text[range] };
        let beside = gap.min(self.pieces.len().saturating_sub(1));
        let carriers = if span.is_empty() { beside..beside + 1 } else { span.range() };
        Some(PlacedTag {
            text,
            gap,
            carriers,
            is_closing: side == 1 && !span.is_empty(),
            spaces,
            is_block: element.kind == ElementKind::Block,
        })
    }

    /// Links from bytes of the original text to the words that start at these pieces. Every word
    /// gets one, and every element that has a word inside it.
    fn links_by_byte(&self, elements: &[&Element], starts: &[usize]) -> Vec<Link> {
        let prepared = self.prepared;
        let word = |piece: usize| starts.partition_point(|&start| start <= piece) as u32 - 1;
        let bytes = |source: usize| prepared.original_range(&prepared.units[source]);
        let mut pairs = self.linked_pieces();
        // A word without a link belongs to the near end of its phrase.
        for (at, piece) in
            self.pieces.iter().enumerate().filter(|(_, piece)| piece.source.is_none())
        {
            if let Some((target, phrase)) = piece.target.zip(self.phrase_of(piece)) {
                let is_last = target + 1 == phrase.target.end as usize;
                let source = if is_last { phrase.source.end - 1 } else { phrase.source.start };
                pairs.extend(
                    Some((source as usize, at)).filter(|pair| pair.0 < prepared.units.len()),
                );
            }
        }
        let mut linked: Vec<_> =
            pairs.iter().map(|&(source, piece)| (bytes(source), word(piece))).collect();
        linked.sort_unstable_by_key(|(bytes, word)| (bytes.start, *word));
        let mut links: Vec<_> =
            linked.iter().map(|(bytes, word)| Link::new(bytes.start as u32, *word)).collect();
        for Element { tags: [first, last], .. } in
            elements.iter().filter(|element| !element.tags[1].is_empty())
        {
            let next = linked.partition_point(|(bytes, _)| bytes.start < first.end);
            let before = next.checked_sub(1).map(|at| &linked[at]);
            let has_own = linked.get(next).is_some_and(|(bytes, _)| bytes.start < last.start);
            let has_text = || {
                prepared.text.original()[first.end..last.start.max(first.end)]
                    .contains(char::is_alphanumeric)
            };
            // It starts inside a word, or else its words have no counterpart and it takes a neighbour's.
            let inside = before.filter(|(bytes, _)| bytes.end > first.end);
            let borrowed = || linked.get(next).or(before).filter(|_| !has_own && has_text());
            links.extend(
                inside.or_else(borrowed).map(|(_, word)| Link::new(first.end as u32, *word)),
            );
        }
        links
    }
}
