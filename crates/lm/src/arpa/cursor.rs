//! Walking through the lines and fields of ARPA text.

use std::path::Path;

use mynah_io::{Error, Line, PackedWord};

/// What separates fields. Other white space belongs to words, as it does for KenLM.
#[inline(always)]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

#[inline(always)]
fn ends_field(byte: u8) -> bool {
    is_blank(byte) || byte == b'\n'
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) text: &'a str,
    pub(super) packed: PackedWord,
}

/// A place in some whole lines.
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) at: usize,
    pub(super) line: u64,
    path: &'a Path,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, line: u64, path: &'a Path) -> Self {
        Self { text, at: 0, line, path }
    }

    /// Moves to the next field, on whichever line, and gives the text from there on.
    #[inline(always)]
    pub(super) fn skip_blank_lines(&mut self) -> Option<&'a str> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b'\n' => self.line += 1,
                byte if is_blank(byte) => {}
                _ => return Some(&self.text[self.at..]),
            }
            self.at += 1;
        }
    }

    /// The next line that is not blank, without blanks at its ends.
    pub(super) fn next_line(&mut self) -> Option<&'a str> {
        let rest = self.skip_blank_lines()?;
        let line = rest.split_once('\n').map_or(rest, |(line, _)| line);
        self.at += line.len();
        Some(line.trim_end_matches(|last: char| last.is_ascii() && is_blank(last as u8)))
    }

    /// The next field of this line.
    #[inline(always)]
    pub(super) fn field(&mut self) -> Option<Field<'a>> {
        let bytes = self.text.as_bytes();
        while is_blank(*bytes.get(self.at)?) {
            self.at += 1;
        }
        let (start, rest) = (self.at, &bytes[self.at..]);
        let (mut packed, mut len) = PackedWord::at_start(rest);
        if !rest.get(len).is_some_and(|&byte| ends_field(byte)) {
            len = rest.iter().position(|&byte| ends_field(byte)).unwrap_or(rest.len());
            packed = PackedWord::NONE;
        }
        self.at += len;
        (len > 0).then(|| Field { text: &self.text[start..self.at], packed })
    }

    /// A format error on this line.
    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Line { text: "", number: self.line, path: self.path }.error(message)
    }

    #[cold]
    pub(super) fn unexpected(&self, found: &str, expected: &str) -> Error {
        self.error(match found {
            "" => format!("the line ends where {expected} is expected"),
            _ => format!("found `{found:.40}` where {expected} is expected"),
        })
    }
}
