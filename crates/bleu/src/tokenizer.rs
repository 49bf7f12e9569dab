//! The tokenisers that published scores use, each as one pass over the text.

use std::{borrow::Cow, fmt, str::FromStr};

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::Error;

/// How text is split into tokens. The names and results are sacreBLEU's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tokenizer {
    /// `13a`: splits off ASCII punctuation, as `mteval-v13a` does.
    #[default]
    V13a,
    /// `intl`: splits off all of Unicode's punctuation and symbols.
    Intl,
    /// `char`: every character but white space is a token.
    Char,
    /// `none`: splits at white space only.
    None,
    /// `zh`: every Chinese character is a token, and the rest is split much as by `13a`.
    Zh,
}

impl Tokenizer {
    const NAMES: [(Self, &str); 5] = [
        (Self::V13a, "13a"),
        (Self::Intl, "intl"),
        (Self::Char, "char"),
        (Self::None, "none"),
        (Self::Zh, "zh"),
    ];

    /// The one that sacreBLEU takes for a language code. For Japanese and Korean that is MeCab, so
    /// there is none; `char` is the usual stand-in.
    pub fn for_language(code: &str) -> Option<Self> {
        match code.split(['-', '_']).next() {
            Some("zh") => Some(Self::Zh),
            Some("ja" | "ko") => None,
            _ => Some(Self::V13a),
        }
    }

    /// The tokens of `text`.
    ///
    /// ```
    /// let tokens = mynah_bleu::Tokenizer::V13a.tokenize("It's 3.50, (really).");
    /// assert_eq!(tokens, ["It's", "3.50", ",", "(", "really", ")", "."]);
    /// ```
    pub fn tokenize(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.split(text, |token| tokens.push(token.to_owned()));
        tokens
    }

    pub(crate) fn split(self, text: &str, mut emit: impl FnMut(&str)) {
        let text = text.trim_end_matches(is_space);
        match self {
            Self::V13a => scan(&replaced(text, &SGML), &ASCII_13A, plain, Class::Space, emit),
            // No rule fires at the ends of the line, just as none does beside a digit.
            Self::Intl => scan(text, &ASCII_INTL, unicode_class, Class::Digit, emit),
            Self::Zh => {
                let text = text.trim_start_matches(is_space);
                scan(text, &ASCII_13A, |c| apart_if(is_chinese(c), c), Class::Digit, emit);
            }
            Self::Char => text.matches(|c| !is_space(c)).for_each(&mut emit),
            Self::None => scan(text, &ASCII_PLAIN, plain, Class::Space, emit),
        }
    }
}

impl FromStr for Tokenizer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::NAMES.iter().find(|(_, known)| *known == name);
        found.map(|&(tokenizer, _)| tokenizer).ok_or_else(|| {
            Error::Setting(format!(
                "unknown tokenizer `{name}`; choose 13a, intl, zh, char or none"
            ))
        })
    }
}

impl fmt::Display for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

/// Python's white space: Unicode's, and the four information separators.
pub(crate) const fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

pub(crate) fn lowercased(text: &str, lowercase: bool) -> Cow<'_, str> {
    if lowercase { text.to_lowercase().into() } else { text.into() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Space,
    Letter,
    Digit,
    /// Always a token of its own.
    Symbol,
    /// A token of its own, except within a number.
    Stop,
    /// A token of its own after a digit.
    Dash,
    /// The first byte of a character that has to be decoded.
    Wide,
}

const ASCII_PLAIN: [Class; 256] = byte_classes(b"", b"", b"");
const ASCII_13A: [Class; 256] = byte_classes(b"!\"#$%&()*+/:;<=>?@[\\]^_`{|}~", b".,", b"-");
const ASCII_INTL: [Class; 256] = byte_classes(b"$+<=>^`|~", b"!\"#%&'()*,-./:;?@[\\]_{}", b"");

const fn byte_classes(symbols: &[u8], stops: &[u8], dashes: &[u8]) -> [Class; 256] {
    const fn has(bytes: &[u8], byte: u8) -> bool {
        matches!(bytes, [first, rest @ ..] if *first == byte || has(rest, byte))
    }
    let mut classes = [Class::Wide; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => Class::Digit,
            _ if is_space(byte as char) => Class::Space,
            _ if has(symbols, byte) => Class::Symbol,
            _ if has(stops, byte) => Class::Stop,
            _ if has(dashes, byte) => Class::Dash,
            _ => Class::Letter,
        };
        byte += 1;
    }
    classes
}

fn unicode_class(character: char) -> Class {
    match character.general_category_group() {
        GeneralCategoryGroup::Number => Class::Digit,
        GeneralCategoryGroup::Punctuation => Class::Stop,
        GeneralCategoryGroup::Symbol => Class::Symbol,
        _ if is_space(character) => Class::Space,
        _ => Class::Letter,
    }
}

fn plain(character: char) -> Class {
    apart_if(false, character)
}

fn apart_if(is_apart: bool, character: char) -> Class {
    match (is_space(character), is_apart) {
        (true, _) => Class::Space,
        (_, true) => Class::Symbol,
        _ => Class::Letter,
    }
}

/// The characters that sacreBLEU's `zh` takes for Chinese. The first range is there by accident, in
/// place of the ideographs beyond U+20000, but published scores depend on it.
fn is_chinese(character: char) -> bool {
    matches!(
        u32::from(character),
        0x2001..=0x2a6d | 0x2e80..=0x2fdf | 0x2ff0..=0x303f | 0x3100..=0x312f | 0x31a0..=0x31ef
            | 0x3200..=0x4db5 | 0x4e00..=0x9fbb | 0xf900..=0xfa2d | 0xfa30..=0xfa6a
            | 0xfa70..=0xfad9 | 0xfe10..=0xfe1f | 0xfe30..=0xfe4f | 0xff00..=0xffef
    )
}

/// Splits as tercom does. It leaves kana in runs.
pub(crate) fn tercom(
    [normalized, no_punctuation, asian_support]: [bool; 3],
    text: &str,
    mut emit: impl FnMut(&str),
) {
    let is_asian_mark = |c: char| {
        asian_support
            && (matches!(u32::from(c), 0x3008..=0x3011 | 0x3014..=0x301f | 0xff61..=0xff65)
                || "、。・．，？：；！＂（）".contains(c))
    };
    let is_ideograph = |c: char| {
        asian_support
            && matches!(
                u32::from(c),
                0x2e80..=0x2eff | 0x31c0..=0x31ef | 0x3200..=0x4dbf | 0x4e00..=0x9fff
                    | 0xf900..=0xfaff | 0xfe30..=0xfe4f
            )
    };
    let emit = |word: &str| {
        if !no_punctuation {
            return emit(word);
        }
        let bare = word.replace(|c| ".,?:;!\"()".contains(c) || is_asian_mark(c), "");
        if !bare.is_empty() {
            emit(&bare);
        }
    };
    if !normalized {
        return Tokenizer::None.split(text, emit);
    }
    let text = text.trim_end_matches(is_space).replace("\n-", "").replace('\n', " ");
    let text = replaced(&text, &SGML[2..]);
    let ends_word = |byte: &u8| *byte == b' ' || ASCII_13A[usize::from(*byte)] == Class::Symbol;
    let (mut spaced, mut start) = (String::new(), 0);
    for (at, _) in text.match_indices("'s") {
        if text.as_bytes().get(at + 2).is_none_or(ends_word) {
            spaced.extend([&text[start..at], " "]);
            start = at;
        }
    }
    spaced += &text[start..];
    scan(
        &spaced,
        &ASCII_13A,
        |c| apart_if(is_ideograph(c) || is_asian_mark(c), c),
        Class::Space,
        emit,
    );
}

/// Undoes the SGML of NIST's test sets. The order matters: `&amp;lt;` becomes `<`.
const SGML: [(&str, &str); 6] = [
    ("<skipped>", ""),
    ("-\n", ""),
    ("&quot;", "\""),
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
];

fn replaced<'a>(text: &'a str, replacements: &[(&str, &str)]) -> Cow<'a, str> {
    let mut text = Cow::from(text);
    if text.bytes().fold(false, |any, byte| any | matches!(byte, b'<' | b'\n' | b'&')) {
        for (from, to) in replacements {
            if text.contains(from) {
                text = text.replace(from, to).into();
            }
        }
    }
    text
}

/// Splits by class. `edge` is the class that lies beyond both ends of the text.
///
/// The original is two substitutions: one splits off a stop after a non-digit, the other a stop
/// before a non-digit. Matches do not overlap, so a stop that the first one took is to the next
/// stop as a digit would be: `a..5` gives `a . .5`.
#[inline]
fn scan(
    text: &str,
    ascii: &[Class; 256],
    wide: impl Fn(char) -> Class,
    edge: Class,
    mut emit: impl FnMut(&str),
) {
    let bytes = text.as_bytes();
    let class_at = |at: usize| match bytes.get(at).map(|&byte| ascii[usize::from(byte)]) {
        Some(Class::Wide) => {
            text[at..].chars().next().map_or((edge, 0), |c| (wide(c), c.len_utf8()))
        }
        Some(class) => (class, 1),
        None => (edge, 0),
    };
    let (mut start, mut at, mut previous) = (0, 0, edge);
    while at < bytes.len() {
        let letters = bytes[at..].iter().take_while(|&&b| ascii[usize::from(b)] == Class::Letter);
        let letters = letters.count();
        if letters > 0 {
            (at, previous) = (at + letters, Class::Letter);
            if at == bytes.len() {
                break;
            }
        }
        let (mut class, width) = class_at(at);
        let splits = match class {
            Class::Space | Class::Symbol => true,
            Class::Dash => previous == Class::Digit && at > 0,
            Class::Stop if matches!(previous, Class::Digit | Class::Stop) => {
                class = Class::Letter;
                class_at(at + width).0 != Class::Digit
            }
            Class::Stop => true,
            _ => false,
        };
        if splits {
            if start < at {
                emit(&text[start..at]);
            }
            start = at + width;
            if class != Class::Space {
                emit(&text[at..start]);
            }
        }
        (at, previous) = (at + width, class);
    }
    if start < bytes.len() {
        emit(&text[start..]);
    }
}
