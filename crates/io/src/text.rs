//! The one place where bytes become lines of text.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    str::FromStr,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::unpack::Input;
use crate::{Error, MAGIC, ModelFault, unpack};

const BUFFER_BYTES: usize = 256 << 10;
/// How much text is enough to tell its format.
const LOOK_AHEAD_BYTES: usize = 64 << 10;
const KENLM_MARK: &[u8] = b"mmap lm http://kheafield.com/code";
const BLOCK_BYTES: usize = 1 << 20;
const CR_ENDS: &str = "a lone CR does not end a line, so save the file with LF or CRLF";

/// A text encoding, parsed from a name such as `latin1` or `utf-16le`. The default is UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let find = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        let found =
            find(name).or_else(|| find(&name.replace(['-', '_'], ""))).ok_or_else(|| {
                format!("unknown encoding `{name}`; try utf-8, utf-16le, latin1 or windows-1252")
            })?;
        Ok(Self((found != encoding_rs::UTF_8).then_some(found)))
    }
}

/// How to read text.
#[derive(Clone, Copy, Debug)]
pub struct TextOptions {
    /// The encoding of text without a byte order mark.
    pub encoding: Encoding,
    /// A longer line is refused. The default is 64 MiB.
    pub max_line_bytes: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for TextOptions {
    fn default() -> Self {
        Self { encoding: Encoding::default(), max_line_bytes: 64 << 20, _non_exhaustive: () }
    }
}

/// One line, without its `\n` or `\r\n`.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The text.
    pub text: &'a str,
    /// Its number, from 1.
    pub number: u64,
    /// The file that it is in.
    pub path: &'a Path,
}

impl Line<'_> {
    /// A format error on this line. `message` says what was found and what was expected.
    pub fn error(&self, message: impl Into<String>) -> Error {
        let mut message = escape_controls(&message.into());
        // Only a last `\n` keeps such a file from being refused as it is read.
        if self.number == 1 && self.text.trim().contains('\r') {
            message = format!("{CR_ENDS}; as it is: {message}");
        }
        Error::Format { path: self.path.to_owned(), line: self.number, message }
    }
}

/// `text` with its control characters written as escapes such as `\u{1b}`, so that a message can
/// quote it without steering the terminal.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    escaped
}

/// About a megabyte of whole lines, for handing to a thread.
#[derive(Clone, Debug)]
pub struct Block {
    text: String,
    first_line: u64,
    path: PathBuf,
}

impl Block {
    /// All its lines, with their line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its lines.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut rest = self.text.as_str();
        (self.first_line..).map_while(move |number| {
            let end = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
            let text;
            (text, rest) = rest.split_at(end);
            (end > 0).then(|| Line { text: trim_line_end(text), number, path: &self.path })
        })
    }
}

/// Reads lines from a file or a stream: plain or gzip, with any byte order mark and line ends.
/// Only `\n` ends a line. The feature `compression` adds zstd, xz and bzip2.
pub struct TextReader<'a> {
    input: BufReader<Input<'a>>,
    path: PathBuf,
    options: TextOptions,
    lines_read: u64,
    line: Vec<u8>,
}

impl<'a> TextReader<'a> {
    /// Opens a file or a named pipe.
    pub fn open(path: impl AsRef<Path>, options: TextOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(path, File::open(path).map_err(Error::at(path))?, options)
    }

    /// Reads any stream; errors call it `name`.
    pub fn new(
        name: impl AsRef<Path>,
        input: impl Read + Send + 'a,
        options: TextOptions,
    ) -> Result<Self, Error> {
        let path = name.as_ref();
        let input = decoded(Box::new(input), options.encoding).map_err(Error::at(path))?;
        if input.buffer().starts_with(&MAGIC) {
            return Err(Error::Model { path: path.to_owned(), fault: ModelFault::ReadAsText });
        }
        if input.buffer().starts_with(KENLM_MARK) {
            let message = "a binary KenLM model, which is not text and cannot be packed or piped; \
                           name the plain file where a language model is expected";
            return Err(Error::Format { path: path.to_owned(), line: 1, message: message.into() });
        }
        if let Some(format) = unpack::packing(input.buffer()) {
            return Err(Error::Packed { path: path.to_owned(), format });
        }
        Ok(Self { input, path: path.to_owned(), options, lines_read: 0, line: Vec::new() })
    }

    /// The file, or the name of the stream.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many lines were read so far.
    pub fn lines_read(&self) -> u64 {
        self.lines_read
    }

    /// Some of the text that comes next, without reading past it. It is empty only at the end.
    pub fn peek(&mut self) -> Result<&[u8], Error> {
        self.input.fill_buf().map_err(Error::at(&self.path))
    }

    /// The next line. After a badly encoded line, reading can go on.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>, Error> {
        let mut bytes = std::mem::take(&mut self.line);
        bytes.clear();
        self.finish_line(&mut bytes, 0)?;
        self.line = bytes;
        if self.line.is_empty() {
            return Ok(None);
        }
        self.lines_read += 1;
        match str::from_utf8(&self.line) {
            Ok(text) if self.find_garbled(&self.line).is_none() => Ok(Some(Line {
                text: trim_line_end(text),
                number: self.lines_read,
                path: &self.path,
            })),
            _ => Err(self.garbled(self.lines_read, &self.line)),
        }
    }

    /// The next block of lines.
    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        let size = BLOCK_BYTES.min(self.options.max_line_bytes.max(1));
        let mut bytes = Vec::with_capacity(size + 4096);
        let mut input = (&mut self.input).take(size as u64);
        input.read_to_end(&mut bytes).map_err(Error::at(&self.path))?;
        if bytes.is_empty() {
            return Ok(None);
        }
        let first_line = self.lines_read + 1;
        self.lines_read += count_lines(&bytes);
        if !bytes.ends_with(b"\n") {
            let start = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
            self.finish_line(&mut bytes, start)?;
            self.lines_read += 1;
        }
        let garbled_at = |bytes: &[u8], at: usize| {
            let at = self.find_garbled(&bytes[..at]).unwrap_or(at);
            let rest = bytes[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            self.garbled(first_line + count_lines(&bytes[..at]), rest)
        };
        let text = String::from_utf8(bytes)
            .map_err(|bad| garbled_at(bad.as_bytes(), bad.utf8_error().valid_up_to()))?;
        match self.find_garbled(text.as_bytes()) {
            Some(at) => Err(garbled_at(text.as_bytes(), at)),
            None => Ok(Some(Block { text, first_line, path: self.path.clone() })),
        }
    }

    /// All remaining lines.
    pub fn read_lines(mut self) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        while let Some(block) = self.next_block()? {
            lines.extend(block.lines().map(|line| line.text.to_owned()));
        }
        Ok(lines)
    }

    /// The next lines, which stay unread. Unlike those of [`peek`](Self::peek), they are the same
    /// however a pipe delivers them.
    pub(crate) fn look_ahead(&mut self) -> Result<String, Error> {
        let mut start = Vec::new();
        let mut input = (&mut self.input).take(LOOK_AHEAD_BYTES as u64);
        input.read_to_end(&mut start).map_err(Error::at(&self.path))?;
        let end = memchr::memrchr(b'\n', &start).filter(|_| start.len() == LOOK_AHEAD_BYTES);
        let text = String::from_utf8_lossy(&start[..end.unwrap_or(start.len())]).into_owned();
        let rest = std::mem::replace(&mut self.input, buffered(Box::new(io::empty())));
        self.input = buffered(Box::new(io::Cursor::new(start).chain(rest)));
        Ok(text)
    }

    /// The input that can be read without waiting.
    pub(crate) fn buffered(&self) -> &[u8] {
        self.input.buffer()
    }

    /// Reads the rest of the line that begins at `bytes[start]`.
    fn finish_line(&mut self, bytes: &mut Vec<u8>, start: usize) -> Result<(), Error> {
        let limit = self.options.max_line_bytes;
        let room = limit.saturating_add(1) - (bytes.len() - start);
        let mut input = (&mut self.input).take(room as u64);
        let read = input.read_until(b'\n', bytes).map_err(Error::at(&self.path))?;
        if self.lines_read == 0 && !bytes.ends_with(b"\n") && bytes.trim_ascii().contains(&b'\r') {
            return Err(Error::Format {
                path: self.path.clone(),
                line: 1,
                message: CR_ENDS.into(),
            });
        }
        if read == room && !bytes.ends_with(b"\n") {
            self.lines_read += 1;
            return Err(Error::LineTooLong {
                path: self.path.clone(),
                line: self.lines_read,
                limit,
            });
        }
        Ok(())
    }

    /// Skips what is left of a line that was refused as too long.
    pub(crate) fn skip_rest_of_line(&mut self) -> Result<(), Error> {
        self.input.skip_until(b'\n').map(drop).map_err(Error::at(&self.path))
    }

    /// Finds what no real text has: a NUL, as in UTF-16 without its mark, or the replacement
    /// character that decoding puts for bytes that a named encoding does not allow.
    fn find_garbled(&self, bytes: &[u8]) -> Option<usize> {
        let replaced = || memchr::memmem::find(bytes, "\u{fffd}".as_bytes());
        memchr::memchr(0, bytes).or_else(|| self.options.encoding.0.and_then(|_| replaced()))
    }

    fn garbled(&self, line: u64, bytes: &[u8]) -> Error {
        if bytes.contains(&0) {
            return Error::Nul { path: self.path.clone(), line };
        }
        let expected = self.options.encoding.0.unwrap_or(encoding_rs::UTF_8).name();
        Error::Encoding { path: self.path.clone(), line, expected }
    }
}

impl fmt::Debug for TextReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextReader({}, after line {})", self.path.display(), self.lines_read)
    }
}

fn buffered(input: Input<'_>) -> BufReader<Input<'_>> {
    BufReader::with_capacity(BUFFER_BYTES, input)
}

/// Unpacks and decodes. It waits for one byte only, so a short first line on a pipe is answered.
fn decoded(input: Input<'_>, encoding: Encoding) -> io::Result<BufReader<Input<'_>>> {
    let mut input = buffered(input);
    input.fill_buf()?;
    input = unpack::unpacked(input).map_or_else(|plain| plain, buffered);
    if encoding.0.is_some() || matches!(input.fill_buf()?, [0xef | 0xfe | 0xff, ..]) {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.0).bom_override(true).utf8_passthru(true).strip_bom(true);
        input = buffered(Box::new(decoder.build(input)));
    }
    Ok(input)
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

fn trim_line_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}
