//! Cutting an ARPA file at its headings, into pieces that threads can parse.

use std::{ops::Range, sync::Arc};

use mynah_io::{Block, Error, Line, TextReader};

use super::cursor::Cursor;

/// Some whole lines of one section.
pub(super) struct Piece {
    block: Arc<Block>,
    bytes: Range<usize>,
    first_line: u64,
}

impl Piece {
    fn whole(block: Block) -> Self {
        let first_line = block.lines().next().map_or(0, |line| line.number);
        Self { bytes: 0..block.text().len(), first_line, block: Arc::new(block) }
    }

    pub(super) fn cursor(&self) -> Cursor<'_> {
        let path = self.block.lines().next().map_or("".as_ref(), |line| line.path);
        Cursor::new(&self.block.text()[self.bytes.clone()], self.first_line, path)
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
                Ok(block) => Piece::whole(block),
                Err(error) => return Some(Err(error)),
            },
        };
        if memchr::memchr(b'\\', piece.block.text().as_bytes()).is_none() {
            return Some(Ok(piece));
        }
        // Before `\data\`, a backslash starts no heading, so that any text there takes one scan.
        let is_heading = |text: &str| match self.is_past_preamble {
            true => text.starts_with('\\'),
            false => text == "\\data\\",
        };
        let (mut cursor, start) = (piece.cursor(), piece.bytes.start);
        let mut section_len = 0;
        while let Some(line) = cursor.next_line() {
            if is_heading(line) {
                self.heading = Some((line.to_owned(), cursor.line));
                let (block, bytes) = (piece.block.clone(), start + cursor.at..piece.bytes.end);
                self.rest = Some(Piece { block, bytes, first_line: cursor.line });
                break;
            }
            section_len = cursor.at;
        }
        piece.bytes.end = start + section_len;
        self.is_past_preamble |= self.heading.is_some();
        Some(Ok(piece))
    }
}
