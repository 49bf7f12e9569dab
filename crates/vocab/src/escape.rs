//! The one reversible escape of all text exports: `\xHH` for a character that a format would
//! misread. Other words are written as they are, so other tools read the same words.

use std::{borrow::Cow, fmt::Write};

use crate::reserved::{FIRST_PLACEHOLDER, SPELLINGS};

const ESCAPABLE: &[u8] = b" \t\n\r<[\\|";

/// `word` as it is written to an ARPA file. The start and end of a sentence and the unknown word
/// become `<s>`, `</s>` and `<unk>`, and text that is spelled like one of those gets its first
/// character escaped. A placeholder starts with its space, as in `\x20<url1>`.
#[inline]
pub fn escape(word: &str) -> Cow<'_, str> {
    escape_with(word, false)
}

/// As [`escape`], for Moses' tables and n-best lists, where `|` and `[X]` have a meaning too, and
/// `<unk>` has none.
#[inline]
pub fn escape_for_moses(word: &str) -> Cow<'_, str> {
    escape_with(word, true)
}

/// The text that [`escape`] or [`escape_for_moses`] writes as `field`. ARPA's three markers come
/// back as plain text, so a reader of that format looks for them first.
pub fn unescape(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    let mut word = String::with_capacity(field.len());
    let mut rest = field;
    while let Some(first) = rest.chars().next() {
        let (character, length) =
            leading_escape(rest).map_or((first, first.len_utf8()), |c| (c, 4));
        word.push(character);
        rest = &rest[length..];
    }
    word.into()
}

/// Which bytes are [`ESCAPABLE`]. Few words have any.
const IS_ESCAPABLE: [bool; 256] = {
    let (mut table, mut at) = ([false; 256], 0);
    while at < ESCAPABLE.len() {
        table[ESCAPABLE[at] as usize] = true;
        at += 1;
    }
    table
};

#[inline]
fn escape_with(word: &str, moses: bool) -> Cow<'_, str> {
    match word.bytes().any(|byte| IS_ESCAPABLE[usize::from(byte)]) {
        true => escape_unusual(word, moses),
        false => word.into(),
    }
}

fn escape_unusual(word: &str, moses: bool) -> Cow<'_, str> {
    if SPELLINGS[..FIRST_PLACEHOLDER].contains(&word) {
        return word[1..].into();
    }
    let is_misread = |at: usize, byte: u8| match byte {
        b' ' | b'\t' | b'\n' | b'\r' => true,
        b'<' => matches!((word, moses), ("<s>" | "</s>", _) | ("<unk>" | "<UNK>", false)),
        b'\\' => leading_escape(&word[at..]).is_some(),
        b'|' => moses,
        b'[' => moses && at == 0 && word.ends_with(']'),
        _ => false,
    };
    if !word.bytes().enumerate().any(|(at, byte)| is_misread(at, byte)) {
        return word.into();
    }
    let mut field = String::with_capacity(word.len() + 3);
    for (at, character) in word.char_indices() {
        if character.is_ascii() && is_misread(at, character as u8) {
            let _ = write!(field, "\\x{:02x}", character as u8);
        } else {
            field.push(character);
        }
    }
    field.into()
}

fn leading_escape(text: &str) -> Option<char> {
    let byte = u8::from_str_radix(text.strip_prefix("\\x")?.get(..2)?, 16).ok()?;
    ESCAPABLE.contains(&byte).then_some(char::from(byte))
}
