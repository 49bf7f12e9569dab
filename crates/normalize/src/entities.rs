//! Reading HTML entities as their characters, without losing the way back.

use std::{borrow::Cow, ops::Range};

/// A line without entities.
pub(crate) struct Decoded<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Where each entity ends: in that text, and in the original.
    ends: Vec<[usize; 2]>,
}

impl<'a> Decoded<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        for (range, plain) in mynah_text::entities(line) {
            text.extend([&line[copied..range.start], &plain]);
            ends.push([text.len(), range.end]);
            copied = range.end;
        }
        Self {
            text: if ends.is_empty() { line.into() } else { (text + &line[copied..]).into() },
            ends,
        }
    }

    /// The bytes of the original that these bytes of the text came from.
    pub(crate) fn original(&self, span: &Range<usize>) -> Range<usize> {
        let original = |at: usize| {
            let (before, after) =
                self.ends.split_at(self.ends.partition_point(|&[end, _]| end <= at));
            let [end, original_end] = before.last().copied().unwrap_or_default();
            after.first().map_or(usize::MAX, |&[_, next]| next).min(at - end + original_end)
        };
        original(span.start)..original(span.end)
    }
}
