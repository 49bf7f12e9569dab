//! Recognising tweet markup, by the rules of the twitter-text conformance suite.
//!
//! Each function gets the text from a token's start, and returns the length of the markup there.

mod code;
mod link;
mod picture;

pub(crate) use code::code_len;
pub(crate) use link::{email_len, scheme_len, url_len};
pub(crate) use picture::{emoji_len, emoticon_len};

use crate::chars::{head, is_accented, is_alphanumeric, is_letter_mark, run_len};

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `@name`, `@name/list` or `@name.bsky.social`, after the text `before`.
pub(crate) fn mention_len(before: &str, text: &str) -> Option<usize> {
    let name = text.strip_prefix(['@', '＠'])?;
    let mut earlier = before.chars().rev();
    let may_start = match [earlier.next(), earlier.next(), earlier.next()] {
        [Some('t' | 'T'), Some('r' | 'R'), first] => !first.is_some_and(is_name_char),
        // After a single letter, `!@` masks a swearword.
        [Some('!'), Some(letter), first] => {
            !letter.is_alphabetic() || first.is_some_and(char::is_alphabetic)
        }
        [Some(last), ..] => !is_name_char(last) && !"#$%&*@＠".contains(last),
        [None, ..] => true,
    };
    // A capital after the point starts a sentence, with the space forgotten.
    let is_handle = |&len: &usize| {
        !name[..len].rsplit('.').next().is_some_and(|top| top.contains(char::is_uppercase))
    };
    if let Some(len) = link::host_len(name, false).filter(is_handle)
        && may_start
        && name.starts_with(is_name_char)
    {
        return Some(text.len() - name.len() + len);
    }
    let rest = &name[run_len(name, is_name_char)..];
    let is_cut = rest.starts_with(['@', '＠']) || rest.starts_with(is_accented);
    if !may_start || rest.len() == name.len() || is_cut || rest.starts_with("://") {
        return None;
    }
    let list =
        rest.strip_prefix('/').filter(|list| list.starts_with(|c: char| c.is_ascii_alphabetic()));
    let list_len = list.map_or(0, |list| 1 + run_len(list, |c| is_name_char(c) || c == '-'));
    Some(text.len() - rest.len() + list_len)
}

fn is_hashtag_char(character: char) -> bool {
    is_alphanumeric(character)
        || is_letter_mark(character)
        || matches!(
            character,
            '_' | '·'
                | '\u{5be}'
                | '\u{5f3}'
                | '\u{5f4}'
                | '\u{f0b}'
                | '\u{f0c}'
                | '〃'
                | '〜'
                | '～'
                | '゛'
                | '゜'
                | '゠'
                | '・'
                | '\u{a67e}'
        )
}

/// `#topic`, after the text `before`.
pub(crate) fn hashtag_len(before: &str, text: &str) -> Option<usize> {
    let body = text.strip_prefix(['#', '＃'])?;
    let (tag, rest) = body.split_at(run_len(body, is_hashtag_char));
    let is_hashtag = !before.ends_with(|last| last == '&' || is_hashtag_char(last))
        && tag.contains(char::is_alphabetic)
        && !rest.starts_with("://");
    is_hashtag.then_some(text.len() - rest.len())
}

/// `$TICKER` or `$TICKER.X`, after the text `before`.
pub(crate) fn cashtag_len(before: &str, text: &str) -> Option<usize> {
    let letters = |text: &str| run_len(head(text, 8), |c| c.is_ascii_alphabetic());
    let ends_at = |len: usize| !text[len..].starts_with(is_alphanumeric);
    let len = 1 + letters(text.strip_prefix('$')?);
    if !(2..=7).contains(&len) || before.ends_with(|c| !mynah_vocab::is_separator(c)) {
        return None;
    }
    let suffix = text[len..].strip_prefix(['.', '_']).map_or(0, letters);
    match (1..=2).contains(&suffix) && ends_at(len + 1 + suffix) {
        true => Some(len + 1 + suffix),
        false => ends_at(len).then_some(len),
    }
}
