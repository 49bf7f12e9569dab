//! Cutting an ARPA file at its headings, into pieces that threads can parse.

use std::{ops::Range, sync::Arc};

use mynah_io::{Block, Error, Line, TextReader};

/// What separates fields. Other white space belongs to words, as it does for KenLM.
const BLANKS: [char; 3] = [' ', '\t', '\r'];

/// The fields of a line.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> {
    let is_blank = |byte: u8| BLANKS.contains(&char::from(byte));
    let (bytes, mut at) = (line.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|&byte| !is_blank(byte))?;
        let len = bytes[start..].iter().position(|&byte| is_blank(byte));
        at = len.map_or(bytes.len(), |len| start + len);
        Some(&line[start..at])
    })
}

/// Some lines of one section.
pub(super) struct Piece {
    block: Arc<Block>,
    lines: Range<usize>,
}

impl Piece {
    /// Those that are not blank.
    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let lines = self.block.lines().take(self.lines.end).skip(self.lines.start);
        lines.filter(|line| !line.text.trim_start_matches(BLANKS).is_empty())
    }
}

/// An iterator over the pieces before the next heading: a line that starts with a backslash.
pub(super) struct Sections<'a> {
    reader: TextReader<'a>,
    /// What follows the last heading in its block.
    rest: Option<Piece>,
    /// The heading at which the pieces ended, and its line.
    heading: Option<(String, u64)>,
    /// Of the heading that was passed last, or of the end of the file.
    line: u64,
    is_past_preamble: bool,
}

impl<'a> Sections<'a> {
    pub(super) fn new(reader: TextReader<'a>) -> Self {
        Self { reader, rest: None, heading: None, line: 1, is_past_preamble: false }
    }

    /// Passes the heading at which the pieces ended, if it is not the end of the file.
    pub(super) fn take_heading(&mut self) -> Option<String> {
        let (heading, line) = self.heading.take().unzip();
        self.line = line.unwrap_or(self.reader.lines_read().max(1));
        heading
    }

    /// The number of the line that [`take_heading`](Self::take_heading) stopped at.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    pub(super) fn error_at(&self, number: u64, message: impl Into<String>) -> Error {
        Line { text: "", number, path: self.reader.path() }.error(message)
    }
}

impl Iterator for Sections<'_> {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.heading.is_some() {
            return None;
        }
        let mut piece = match self.rest.take() {
            Some(rest) => rest,
            None => match self.reader.next_block().transpose()? {
                Ok(block) => Piece { block: Arc::new(block), lines: 0..usize::MAX },
                Err(error) => return Some(Err(error)),
            },
        };
        if !piece.block.text().contains('\\') {
            return Some(Ok(piece));
        }
        // Before `\data\`, a backslash starts no heading, so that any text there takes one scan.
        let is_heading = |text: &str| match self.is_past_preamble {
            true => text.starts_with('\\'),
            false => text == "\\data\\",
        };
        let lines = piece.block.lines().enumerate().skip(piece.lines.start);
        let mut lines = lines.map(|(at, line)| (at, line.text.trim_matches(BLANKS), line.number));
        if let Some((at, text, number)) = lines.find(|&(_, text, _)| is_heading(text)) {
            self.heading = Some((text.to_owned(), number));
            self.rest = Some(Piece { block: piece.block.clone(), lines: at + 1..usize::MAX });
            piece.lines.end = at;
        }
        drop(lines);
        self.is_past_preamble |= self.heading.is_some();
        Some(Ok(piece))
    }
}
