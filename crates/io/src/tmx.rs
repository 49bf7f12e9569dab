//! Translation memories in TMX 1.1 to 1.4.

use std::{
    collections::BTreeSet,
    io::{self, BufRead, Read},
};

use quick_xml::{
    Reader,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};

use crate::{Error, Line, TextReader};

/// Elements of a segment that hold the original document's formatting codes, and no text.
const CODES: [&str; 5] = ["bpt", "ept", "it", "ph", "ut"];

pub(crate) struct Tmx<'a> {
    xml: Reader<Lines<'a>>,
    event: Vec<u8>,
    languages: [String; 2],
    /// Every language of the file, for the message if no unit has both of ours.
    seen: BTreeSet<String>,
    has_pair: bool,
    is_closed: bool,
}

impl<'a> Tmx<'a> {
    pub(crate) fn new(reader: TextReader<'a>, languages: [&str; 2]) -> Self {
        let xml = Reader::from_reader(Lines { reader, line: Vec::new(), at: 0, failure: None });
        let (event, seen, languages) = (Vec::new(), BTreeSet::new(), languages.map(normalized));
        Self { xml, event, languages, seen, has_pair: false, is_closed: false }
    }

    /// The two sides of the next translation unit. One that it lacks is empty.
    pub(crate) fn next_pair(&mut self) -> Result<Option<[String; 2]>, Error> {
        let (mut variants, mut in_segment, mut open_codes) = (Vec::new(), false, 0);
        loop {
            self.event.clear();
            let event = self.xml.read_event_into(&mut self.event);
            let lines = self.xml.get_mut();
            let event = event.map_err(|error| lines.error(error))?;
            let mut letter = [0; 4];
            let text: &str = match &event {
                Event::Start(tag) => {
                    match tag.local_name().into_inner() {
                        "tuv" => variants.push((language(tag), String::new())),
                        "seg" => in_segment = true,
                        name => open_codes += usize::from(CODES.contains(&name)),
                    }
                    continue;
                }
                Event::End(tag) => {
                    match tag.local_name().into_inner() {
                        "tu" => return Ok(Some(self.pick(variants))),
                        "tmx" => self.is_closed = true,
                        "seg" => in_segment = false,
                        name => open_codes -= usize::from(CODES.contains(&name)).min(open_codes),
                    }
                    continue;
                }
                Event::Eof if !self.is_closed => return Err(lines.error("it ends before </tmx>")),
                Event::Eof if !self.has_pair => {
                    let ([source, target], seen) = (&self.languages, Vec::from_iter(&self.seen));
                    return Err(lines.at_line(format!(
                        "no translation unit has both `{source}` and `{target}`; name two of the \
                         file's languages, which are {seen:?}"
                    )));
                }
                Event::Eof => return Ok(None),
                _ if !in_segment || open_codes > 0 => continue,
                Event::Text(text) => text,
                Event::CData(text) => text,
                Event::GeneralRef(name) => match name.resolve_char_ref() {
                    Ok(Some(character)) => character.encode_utf8(&mut letter),
                    _ => resolve_xml_entity(name)
                        .ok_or_else(|| lines.error(format!("unknown entity &{:.40};", &**name)))?,
                },
                _ => continue,
            };
            variants.last_mut().into_iter().for_each(|variant| variant.1.push_str(text));
        }
    }

    /// Each side takes the variant with its very code, or else one of the same language.
    fn pick(&mut self, mut variants: Vec<(String, String)>) -> [String; 2] {
        if !self.has_pair {
            self.seen.extend(variants.iter().map(|variant| variant.0.clone()));
        }
        let primary = |code: &'_ str| code.find('-').unwrap_or(code.len());
        let sides = [0, 1].map(|side| {
            let (own, other) = (&self.languages[side], &self.languages[1 - side]);
            let is_akin =
                |code: &str| code != other && code[..primary(code)] == own[..primary(own)];
            let exact = variants.iter().position(|variant| variant.0 == *own);
            let at = exact.or_else(|| variants.iter().position(|variant| is_akin(&variant.0)));
            at.map_or_else(String::new, |at| variants.remove(at).1.replace('\n', " "))
        });
        self.has_pair |= sides.iter().all(|side| !side.is_empty());
        sides
    }
}

/// `xml:lang`, which was `lang` before TMX 1.3.
fn language(tag: &BytesStart<'_>) -> String {
    let found = tag.attributes().flatten().find(|one| one.key.local_name().into_inner() == "lang");
    found.map_or_else(String::new, |attribute| normalized(&attribute.value))
}

fn normalized(code: &str) -> String {
    code.to_ascii_lowercase().replace('_', "-")
}

/// Gives the parser one line at a time, so that text is checked and counted as in any other file.
struct Lines<'a> {
    reader: TextReader<'a>,
    line: Vec<u8>,
    at: usize,
    failure: Option<Error>,
}

impl Lines<'_> {
    fn at_line(&self, message: String) -> Error {
        Line { text: "", number: self.reader.lines_read(), path: self.reader.path() }.error(message)
    }

    fn error(&mut self, cause: impl std::fmt::Display) -> Error {
        self.failure.take().unwrap_or_else(|| self.at_line(format!("not well-formed TMX: {cause}")))
    }
}

impl BufRead for Lines<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.line.len() {
            self.line.clear();
            self.at = 0;
            match self.reader.next_line() {
                Ok(Some(line)) => self.line.extend(line.text.as_bytes().iter().chain(b"\n")),
                Ok(None) => {}
                Err(error) => {
                    self.failure = Some(error);
                    return Err(io::ErrorKind::InvalidData.into());
                }
            }
        }
        Ok(&self.line[self.at..])
    }

    fn consume(&mut self, bytes: usize) {
        self.at += bytes;
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(bytes).inspect(|&count| self.consume(count))
    }
}
