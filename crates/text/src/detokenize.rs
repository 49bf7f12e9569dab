//! Tokens back to running text.

use std::borrow::Cow;

use crate::Language;
use crate::chars::{JOINER, SIGNS};
use crate::chars::{is_apostrophe, is_east_asian, is_unspaced};

/// How Moses' tokeniser writes some characters. The first three are of its early releases.
const MOSES_ESCAPES: [(&str, &str); 11] = [
    ("&bar;", "|"),
    ("&bra;", "["),
    ("&ket;", "]"),
    ("&apos;", "'"),
    ("&quot;", "\""),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&#124;", "|"),
    ("&#91;", "["),
    ("&#93;", "]"),
    ("&amp;", "&"),
];

/// `word` as Moses' tokeniser writes it.
pub(crate) fn with_moses_escapes(word: &str) -> Cow<'_, str> {
    let escape = |text: String, (escaped, plain): &(&str, &str)| text.replace(plain, escaped);
    match word.contains(['&', '\'', '"', '<', '>', '|', '[', ']']) {
        true => MOSES_ESCAPES.iter().rev().fold(word.to_owned(), escape).into(),
        false => word.into(),
    }
}

/// `word` without the escapes of Moses' tokeniser.
pub(crate) fn without_moses_escapes(word: &str) -> Cow<'_, str> {
    let unescape = |text: String, (escaped, plain): &(&str, &str)| text.replace(escaped, plain);
    match word.contains('&') {
        true => MOSES_ESCAPES.iter().fold(word.to_owned(), unescape).into(),
        false => word.into(),
    }
}

/// Joins tokens into text, with the spaces that `language` puts around punctuation. The escapes
/// of Moses' tokeniser, such as `&apos;`, are undone.
///
/// ```
/// use mynah_text::{Language, detokenize};
///
/// let words = "He said : \" It 's $ 5 ( or so ) . \"".split(' ');
/// assert_eq!(detokenize(Language::English, words), "He said: \"It's $5 (or so).\"");
/// assert_eq!(detokenize(Language::English, ["it", "&apos;s", "R&amp;D"]), "it's R&D");
/// ```
pub fn detokenize<'a>(language: Language, words: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<_> = words.into_iter().map(without_moses_escapes).collect();
    let words: Vec<_> = words.iter().map(Cow::as_ref).collect();
    let mut text = String::with_capacity(words.iter().map(|word| word.len() + 1).sum());
    let mut after_space = false;
    for (word, sides) in words.iter().zip(attachments(language, &words)) {
        if after_space && !sides.left {
            text.push(' ');
        }
        text.push_str(if *word == JOINER { "-" } else { word });
        after_space = !sides.right;
    }
    text
}

/// On which sides a word touches its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub(crate) left: bool,
    pub(crate) right: bool,
}

const APART: Attachment = Attachment { left: false, right: false };
const CLOSES: Attachment = Attachment { left: true, right: false };
const OPENS: Attachment = Attachment { left: false, right: true };
const JOINS: Attachment = Attachment { left: true, right: true };

/// The attachment of each of `words`.
pub(crate) fn attachments<'a>(
    language: Language,
    words: &'a [&'a str],
) -> impl Iterator<Item = Attachment> + 'a {
    let (mut double, mut single, mut angle) =
        (Quotes::default(), Quotes::default(), Quotes::default());
    let mut singles_left = words.iter().filter(|&&word| word == "'").count();
    let is_number =
        |word: &str| word.trim_start_matches(SIGNS).starts_with(|c: char| c.is_ascii_digit());
    words.iter().enumerate().map(move |(at, &word)| {
        if language.is_other() && word.starts_with(char::is_alphabetic) {
            let follows_unspaced = at > 0
                && words[at - 1].ends_with(|c| is_unspaced(c) || "！？：；）」』”".contains(c));
            return Attachment {
                left: follows_unspaced && word.starts_with(is_unspaced),
                right: word.ends_with(is_apostrophe),
            };
        }
        if word.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
            return APART;
        }
        let previous = at.checked_sub(1).map_or("", |at| words[at]);
        let next = words.get(at + 1).copied().unwrap_or("");
        let is_final = next.is_empty() || (is_closing(next) && !next.starts_with(".."));
        match word {
            JOINER | "/" => JOINS,
            "(" | "[" | "{" | "¿" | "¡" => OPENS,
            "„" => double.set(true),
            "”" => double.set(false),
            "\"" if previous == ":" && !is_final => double.set(true),
            "\"" | "“" => double.toggle(is_final),
            "«" | "»" | "‹" | "›" => angle.toggle(is_final),
            "‚" => single.set(true),
            "’" => single.set(false),
            "‘" => single.toggle(is_final),
            "'" => {
                singles_left -= 1;
                let has_no_partner =
                    singles_left.is_multiple_of(2) && previous.ends_with(char::is_alphabetic);
                single.toggle(is_final || has_no_partner)
            }
            "$" | "£" | "€" | "¥" if is_number(next) && !is_number(previous) => OPENS,
            "%" | "°" if is_number(previous) => CLOSES,

            "。" | "、" | "，" | "：" | "；" | "（" | "）" | "「" | "」" | "『" | "』" => {
                JOINS
            }
            _ if is_closing(word) => CLOSES,
            _ if word.starts_with(is_east_asian) && matches!(previous, "！" | "？") => CLOSES,
            _ => match word.strip_prefix(is_apostrophe) {
                Some(letters) if language.is_clitic(letters) => CLOSES,
                _ => APART,
            },
        }
    })
}

/// Whether `word` is punctuation that follows a word without a space.
pub(crate) fn is_closing(word: &str) -> bool {
    matches!(word, ":" | ";" | ")" | "]" | "}" | "！" | "？" | "،" | "؟" | "।" | "™" | "®")
        || word.chars().all(|c| matches!(c, '.' | ',' | '!' | '?' | '…'))
}

/// Whether a kind of quotation is open.
#[derive(Default)]
struct Quotes(bool);

impl Quotes {
    fn set(&mut self, open: bool) -> Attachment {
        self.0 = open;
        if open { OPENS } else { CLOSES }
    }

    fn toggle(&mut self, must_close: bool) -> Attachment {
        self.set(!self.0 && !must_close)
    }
}
