//! A sentence pair on one line: `source ||| target`, or `source<TAB>target`.

use std::borrow::Cow;

use mynah_vocab::is_separator;

use crate::{Error, Line};

const BARS: &str = "|||";

/// What stands between the two sides of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delimiter {
    Bars,
    Tab,
}

impl Delimiter {
    /// The one that splits most of `lines` in two. A tab is white space where there are bars, and
    /// bars are a word where there are tabs, so one line alone can mislead.
    fn of<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        let fitting = |delimiter: Self| lines.clone().filter(|l| delimiter.count(l) == 1).count();
        let has_bars = lines.clone().any(|line| Self::Bars.count(line) > 0);
        if has_bars && fitting(Self::Bars) >= fitting(Self::Tab) { Self::Bars } else { Self::Tab }
    }

    /// The one that splits nearly all of `lines` into the same number of columns, if there is one.
    pub(crate) fn of_columns<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let lines = lines.map(str::trim).filter(|line| !line.is_empty());
        // Where tabs stand between all words, a few lines may be equally long by chance.
        let has_phrases =
            lines.clone().flat_map(|line| line.split('\t')).any(|field| field.trim().contains(' '));
        let least = if has_phrases { 2 } else { 20 };
        [Self::Bars, Self::Tab].into_iter().find(|delimiter| {
            let mut counts: Vec<_> = lines.clone().map(|line| delimiter.count(line)).collect();
            counts.sort_unstable();
            let runs = counts.chunk_by(|a, b| a == b).filter(|run| run[0] > 0);
            runs.map(<[_]>::len).any(|same| same >= least && same * 10 >= counts.len() * 9)
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bars => "`source ||| target` lines",
            Self::Tab => "tab-separated columns",
        }
    }

    fn count(self, line: &str) -> usize {
        match self {
            Self::Bars => around_bars(line).count(),
            Self::Tab => line.trim_end().matches('\t').count(),
        }
    }

    fn split<'a>(self, line: &Line<'a>) -> Result<(&'a str, &'a str), Error> {
        let (sides, is_ambiguous) = match self {
            Self::Bars => {
                let mut splits = around_bars(line.text);
                (splits.next(), splits.next().is_some())
            }
            // Spreadsheets end a row with empty columns.
            Self::Tab => (line.text.split_once('\t'), self.count(line.text) > 1),
        };
        match (sides, self) {
            (Some(sides), _) if !is_ambiguous => Ok(sides),
            (None, _) if line.text.chars().all(is_separator) => Ok(("", "")),
            (None, _) => Err(line.error(
                "expected `source<TAB>target` or `source ||| target`, the same on every line",
            )),
            (_, Self::Bars) => Err(line.error(
                "`|||` stands more than once, so the sides are ambiguous; give them as two files",
            )),
            (_, Self::Tab) => Err(line.error(format!(
                "found {} tab-separated columns; keep only the source and the target, as `cut -f \
                 1,2` does",
                self.count(line.text) + 1
            ))),
        }
    }
}

/// How the lines of one file hold their pairs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    delimiter: Delimiter,
    /// Every field stands in quotation marks that are not its own.
    is_quoted: bool,
}

impl Layout {
    pub(crate) fn of(start: &str) -> Self {
        let fields =
            start.lines().flat_map(|line| line.split('\t')).filter(|field| !field.is_empty());
        let is_quoted =
            fields.clone().count() > 2 && fields.map(inside_quotes).all(|inside| inside.is_some());
        Self { delimiter: Delimiter::of(start.lines()), is_quoted }
    }

    pub(crate) fn split<'a>(self, line: &Line<'a>) -> Result<[Cow<'a, str>; 2], Error> {
        let unquoted = |field: &'a str| match inside_quotes(field.trim_end_matches('\t')) {
            // A CSV writer that quotes only where it must gives itself away by the doubled marks.
            Some(inside)
                if self.delimiter == Delimiter::Tab && (self.is_quoted || inside.contains('"')) =>
            {
                inside.replace("\"\"", "\"").into()
            }
            _ => field.into(),
        };
        Ok(<[_; 2]>::from(self.delimiter.split(line)?).map(unquoted))
    }
}

/// What a field holds if it is quoted as in CSV, where the marks inside are doubled.
fn inside_quotes(field: &str) -> Option<&str> {
    let inside = field.strip_prefix('"')?.strip_suffix('"')?;
    inside.split("\"\"").all(|part| !part.contains('"')).then_some(inside)
}

/// The text before and after each `|||` that is a word of its own.
fn around_bars(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = memchr::memchr_iter(b'|', line.as_bytes());
    let halves = starts.filter_map(|at| Some((&line[..at], line[at..].strip_prefix(BARS)?)));
    halves.filter(|(before, after)| {
        before.chars().next_back().is_none_or(is_separator)
            && after.chars().next().is_none_or(is_separator)
    })
}

/// The two sides of a `source ||| target` line, or else of a `source<TAB>target` line. A blank line
/// is a pair of empty sides. For a whole file, use [`ParallelReader`](crate::ParallelReader).
pub fn split_pair<'a>(line: &Line<'a>) -> Result<(&'a str, &'a str), Error> {
    Delimiter::of([line.text].into_iter()).split(line)
}
