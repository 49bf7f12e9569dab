//! A replacement of some letters by others.

use std::fmt;

use crate::postings::Key;

/// Written as `in$ ing`: what is there, with `^` or `$` for an edge of the word, and what replaces it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rewrite {
    pub(crate) from: String,
    pub(crate) to: String,
    at_start: bool,
    at_end: bool,
}

/// The lengths of the longest common prefix, and of the longest common suffix of what is left.
pub(crate) fn common_ends(first: &str, second: &str) -> (usize, usize) {
    let same = |(a, b): &(char, char)| a == b;
    let prefix =
        first.chars().zip(second.chars()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    let ends = first[prefix..].chars().rev().zip(second[prefix..].chars().rev());
    (prefix, ends.take_while(same).map(|(c, _)| c.len_utf8()).sum())
}

/// Names the difference between two words: alone, and with the letter before it.
pub(crate) fn edit_keys(word: &str, form: &str) -> [Key; 2] {
    let (prefix, suffix) = common_ends(word, form);
    let edit = Key::of(1)
        .text(&word[prefix..word.len() - suffix])
        .text(&form[prefix..form.len() - suffix]);
    let edit = edit.number((suffix == 0).into());
    [edit, edit.number(word[..prefix].chars().next_back().map_or(0, u64::from))]
}

impl Rewrite {
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let (from, to) = line.split_once(' ')?;
        let (at_start, at_end) = (from.starts_with('^'), from.ends_with('$'));
        let from = from.trim_start_matches('^').trim_end_matches('$').to_owned();
        (at_start || at_end || !from.is_empty()).then(|| Self {
            from,
            to: to.to_owned(),
            at_start,
            at_end,
        })
    }

    pub(crate) fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone(), ..*self }
    }

    /// The short rewrite that turns `word` into `form`, if there is one.
    pub(crate) fn between(word: &str, form: &str) -> Option<Self> {
        let (mut prefix, suffix) = common_ends(word, form);
        let (at_start, at_end) = (prefix == 0, suffix == 0);
        if prefix + suffix == word.len() && !at_start && !at_end {
            prefix = word.floor_char_boundary(prefix - 1);
        }
        let (from, to) = (&word[prefix..word.len() - suffix], &form[prefix..form.len() - suffix]);
        let is_usable = from.len() <= 3 && to.len() <= 5 && !from.contains(['^', '$', ' ']);
        (is_usable && !(at_start && at_end)).then(|| Self {
            from: from.to_owned(),
            to: to.to_owned(),
            at_start,
            at_end,
        })
    }

    pub(crate) fn fits(&self, word: &str, at: usize) -> bool {
        // Calling `memcmp` would take longer than comparing these few bytes.
        word.as_bytes()
            .get(at..at + self.from.len())
            .is_some_and(|bytes| bytes.iter().zip(self.from.bytes()).all(|(&a, b)| a == b))
            && (!self.at_start || at == 0)
            && (!self.at_end || at + self.from.len() == word.len())
    }

    /// Calls `visit` with the result at each place where it fits.
    #[inline]
    pub(crate) fn apply(&self, word: &str, buffer: &mut String, mut visit: impl FnMut(&str)) {
        let Some(last) = word.len().checked_sub(self.from.len()) else { return };
        let places = if self.at_end { last } else { 0 }..=if self.at_start { 0 } else { last };
        let first = self.from.as_bytes().first();
        for at in places.filter(|&at| first.is_none_or(|&first| word.as_bytes()[at] == first)) {
            if self.fits(word, at) {
                buffer.clear();
                let parts = [&word[..at], &self.to, &word[at + self.from.len()..]];
                buffer.extend(parts.into_iter().filter(|part| !part.is_empty()));
                visit(buffer);
            }
        }
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, end) =
            (if self.at_start { "^" } else { "" }, if self.at_end { "$" } else { "" });
        write!(f, "{start}{}{end} {}", self.from, self.to)
    }
}
