//! Users' text, written so that each format shows it as text.

use std::fmt::{self, Display, Write};

/// Text within HTML or SVG, as content or as a quoted attribute.
pub(crate) struct Xml<'a>(pub(crate) &'a str);

impl Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            _ => f.write_char(character),
        })
    }
}

/// Text within a Markdown heading or table cell.
pub(crate) struct Markdown<'a>(pub(crate) &'a str);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).try_for_each(|character| match r"\`*_[]<>|&~#$".contains(character) {
            true => write!(f, "\\{character}"),
            false => f.write_char(character),
        })
    }
}

/// Text within a field of tab-separated values.
pub(crate) struct Field<'a>(pub(crate) &'a str);

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A spreadsheet would run the field as a formula, or read on past the tab.
        if self.0.trim_start().starts_with(['=', '+', '-', '@', '"']) {
            f.write_char('\'')?;
        }
        printable(self.0).try_for_each(|character| f.write_char(character))
    }
}

/// Without what breaks a line or a field, and what XML forbids.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|character| match character {
        '\t' | '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    })
}

/// `text`, cut to `limit` characters for a drawing, where it cannot wrap.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// What `write` writes.
pub(crate) fn render(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("a string takes any text");
    text
}
