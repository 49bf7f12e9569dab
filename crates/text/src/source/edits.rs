//! Text as the translator reads it, and the way back to what was written.

use std::ops::Range;

/// A replacement: some bytes of a text, and what stands for them.
pub(crate) type Edit = (Range<usize>, String);

/// A text after rounds of replacements.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditedText {
    text: String,
    /// `None` while nothing is replaced.
    original: Option<String>,
    /// For each round, the bytes of each replacement before and after it.
    rounds: Vec<Vec<[Range<usize>; 2]>>,
}

impl EditedText {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn original(&self) -> &str {
        self.original.as_deref().unwrap_or(&self.text)
    }

    /// Makes a round of edits. One that overlaps an earlier one or cuts a character is passed over.
    pub(crate) fn apply(&mut self, mut edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut round, mut at) = (String::with_capacity(self.text.len()), vec![], 0);
        for (range, replacement) in edits {
            if range.start >= at && self.text.get(range.clone()).is_some() {
                text.extend([&self.text[at..range.start], &replacement]);
                at = range.end;
                round.push([range, text.len() - replacement.len()..text.len()]);
            }
        }
        text.push_str(&self.text[at..]);
        let before = std::mem::replace(&mut self.text, text);
        self.original.get_or_insert(before);
        self.rounds.push(round);
    }

    /// Where some bytes of the text were written, without what was deleted at their edges.
    pub(crate) fn to_original(&self, range: Range<usize>) -> Range<usize> {
        self.rounds.iter().rev().fold(range, |range, round| carry(round, 1, range))
    }

    /// Where some bytes of the original are now.
    pub(crate) fn to_edited(&self, range: Range<usize>) -> Range<usize> {
        self.rounds.iter().fold(range, |range, round| carry(round, 0, range))
    }
}

/// Carries a range from one side of a round to the other. A part of a replacement gives the whole.
fn carry(round: &[[Range<usize>; 2]], from: usize, range: Range<usize>) -> Range<usize> {
    let sides = |count: usize| round[..count].last().map(|edit| (&edit[from], &edit[1 - from]));
    let start = match sides(round.partition_point(|edit| edit[from].start <= range.start)) {
        Some((old, new)) if range.start < old.end => new.start,
        Some((old, new)) => new.end + (range.start - old.end),
        None => range.start,
    };
    let end = sides(round.partition_point(|edit| edit[from].start < range.end))
        .map_or(range.end, |(old, new)| new.end + range.end.saturating_sub(old.end));
    start..end.max(start)
}
