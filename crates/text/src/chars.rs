//! Classes of characters, and scanning by them.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

/// What can stand before a number as its sign.
pub(crate) const SIGNS: [char; 4] = ['-', '−', '–', '+'];
/// The word that stands for a hyphen inside a word, as in Moses. No text is tokenised to it.
pub(crate) const JOINER: &str = "@-@";

/// The length in bytes of the start of `text` whose characters all satisfy `test`.
#[inline]
pub(crate) fn run_len(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|character| !test(character)).unwrap_or(text.len())
}

/// The start of `text`, of at most `bytes`. Looking no further keeps failed matches cheap.
#[inline]
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `str::strip_suffix` without its call to `memcmp`, which costs more than comparing a short ending.
#[inline]
pub(crate) fn without_ending<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    end.bytes().zip(ending.bytes()).all(|(ours, wanted)| ours == wanted).then_some(stem)
}

/// `text` in Unicode's composed form.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    // Nothing below U+0300, whose first byte is 0xcc, ever changes.
    match text.bytes().all(|byte| byte < 0xcc) || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect::<String>().into(),
    }
}

/// A letter or digit that is not a picture.
#[inline]
pub(crate) fn is_alphanumeric(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || (!character.is_ascii() && character.is_alphanumeric() && !is_pictograph(character))
}

/// An accent or invisible joiner that belongs to the letter before it.
#[inline]
pub(crate) fn is_letter_mark(character: char) -> bool {
    match character {
        '\u{ad}' | '\u{200c}' | '\u{200d}' => true,
        ..'\u{300}' | '\u{20e3}' | '\u{fe0e}' | '\u{fe0f}' => false,
        _ => is_combining_mark(character),
    }
}

/// An accented Latin letter, or a combining accent.
pub(crate) fn is_accented(character: char) -> bool {
    matches!(character, 'À'..='\u{24f}' | '\u{300}'..='\u{36f}' | '\u{1e00}'..='\u{1eff}')
        && !matches!(character, '×' | '÷')
}

/// Chinese, Japanese or Korean script, which touches Latin words without a space.
#[inline]
pub(crate) fn is_east_asian(character: char) -> bool {
    matches!(character, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}' | '\u{20000}'..='\u{3ffff}')
}

/// A letter of a script that has no spaces between its words: Chinese, Japanese, Thai, Lao, Khmer
/// or Burmese.
#[inline]
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// A character that starts an emoji. Whole blocks count, so that future emoji do too.
#[inline]
pub(crate) fn is_pictograph(character: char) -> bool {
    matches!(character, '‼' | '⁉' | 'ℹ' | '↔'..='↙' | '↩' | '↪' | '⌚' | '⌛' | '⌨' | '⏏'
        | '⏩'..='⏺' | 'Ⓜ' | '▪' | '▫' | '▶' | '◀' | '◻'..='◾' | '\u{2600}'..='\u{27bf}' | '⤴' | '⤵'
        | '⬅'..='⬇' | '⬛' | '⬜' | '⭐' | '⭕' | '〰' | '〽' | '㊗' | '㊙' | '\u{1f000}'..='\u{1faff}')
}

pub(crate) fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’' | '´' | '`')
}

pub(crate) fn is_hyphen(character: char) -> bool {
    matches!(character, '-' | '\u{2010}' | '\u{2011}')
}

pub(crate) fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '„' | '“' | '”' | '«' | '»')
}

pub(crate) fn is_punctuation(character: char) -> bool {
    matches!(character, '.' | ',' | ':' | ';' | '!' | '?' | '(' | ')' | '[' | ']' | '{' | '}'
        | '-' | '/' | '"' | '\'' | '¡' | '¿' | '«' | '»' | '‹' | '›' | '\u{2010}'..='\u{201f}' | '…'
        | '、' | '。' | '「'..='』' | '！' | '？' | '，' | '：' | '；' | '（' | '）' | '،' | '؟' | '।')
}

/// Whether `word` is punctuation that ends a sentence.
pub(crate) fn ends_sentence(word: &str) -> bool {
    word == "." || (word.starts_with(['!', '?', '。', '！', '？']))
}
