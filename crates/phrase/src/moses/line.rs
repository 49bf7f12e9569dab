//! Reading one line of a table.

use mynah_io::{Block, Error, Line, TextReader};

use super::{SEPARATOR, recent_fields::RecentFields};
use crate::table::{MAX_PROBABILITY, MIN_SCORE};

/// The fields of a line that matter here. Any after the links are ignored.
pub(super) struct Fields<'a> {
    pub(super) line: Line<'a>,
    pub(super) source: &'a str,
    pub(super) target: &'a str,
    pub(super) scores: &'a str,
    pub(super) links: &'a str,
}

pub(super) fn blocks(
    reader: &mut TextReader<'_>,
) -> impl Iterator<Item = Result<Block, Error>> + Send {
    std::iter::from_fn(|| reader.next_block().transpose())
}

/// The lines of a block that are not blank.
pub(super) fn lines(block: &Block) -> impl Iterator<Item = Result<Fields<'_>, Error>> {
    block.lines().filter(|line| !line.text.trim_ascii().is_empty()).map(Fields::parse)
}

impl<'a> Fields<'a> {
    fn parse(line: Line<'a>) -> Result<Self, Error> {
        let mut rest = Some(line.text);
        let mut next = || {
            let text = rest.take()?;
            let Some(end) = find_separator(text) else { return Some(text) };
            rest = Some(&text[end + SEPARATOR.len()..]);
            Some(&text[..end])
        };
        match (next(), next(), next(), next().unwrap_or_default()) {
            (Some(source), Some(target), Some(scores), links)
                if !source.trim_ascii().is_empty() =>
            {
                Ok(Self { line, source, target, scores, links })
            }
            _ => Err(line.error(format!(
                "found `{:.60}` where `source ||| target ||| scores` was expected; this must be a \
                 Moses table as text, not a binarised one",
                line.text
            ))),
        }
    }

    /// Appends the scores' floored logarithms, and returns their number.
    pub(super) fn read_scores(
        &self,
        recent: &mut RecentFields<f32>,
        scores: &mut Vec<f32>,
    ) -> Result<usize, Error> {
        let before = scores.len();
        for field in self.scores.split_ascii_whitespace() {
            let score = recent.get(field, || {
                let score =
                    field.parse().ok().filter(|score| (0.0..=MAX_PROBABILITY).contains(score));
                Some((libm::log(score?) as f32).max(MIN_SCORE))
            });
            let score = score.ok_or_else(|| {
                self.line.error(format!(
                    "found `{field:.40}` where a score from 0 to {MAX_PROBABILITY:e} was expected; \
                     scores are probabilities, not their logarithms"
                ))
            })?;
            scores.push(score);
        }
        Ok(scores.len() - before)
    }
}

fn find_separator(text: &str) -> Option<usize> {
    let mut bars = memchr::memchr_iter(b'|', text.as_bytes());
    bars.find(|&at| text.as_bytes()[at..].starts_with(SEPARATOR.as_bytes()))
}
