//! Emoji and emoticons.

use mynah_vocab::is_separator;

use crate::chars::{is_alphanumeric, is_pictograph, run_len};

/// Faces that follow no pattern.
const FACES: [&str; 24] = [
    "\\o/",
    "\\m/",
    "o_O",
    "O_o",
    "o_o",
    "O_O",
    "o.O",
    "O.o",
    "T_T",
    "x_x",
    "X_X",
    ">_<",
    ">.<",
    "-.-",
    "*_*",
    "*-*",
    "*.*",
    "^.^",
    "^-^",
    ";_;",
    "._.",
    "@_@",
    "</3",
    "¯\\_(ツ)_/¯",
];

/// One whole emoji: a flag, a keycap, or pictures with their modifiers and joiners.
pub(crate) fn emoji_len(text: &str) -> Option<usize> {
    let is_flag_half = |c| matches!(c, '\u{1f1e6}'..='\u{1f1ff}');
    let is_modifier = |c| {
        matches!(c, '\u{fe0e}' | '\u{fe0f}' | '\u{20e3}' | '\u{1f3fb}'..='\u{1f3ff}'
            | '\u{e0020}'..='\u{e007f}')
    };
    let first = text.chars().next()?;
    let mut rest = &text[first.len_utf8()..];
    let is_emoji = match first {
        '0'..='9' | '#' | '*' => {
            rest.strip_prefix('\u{fe0f}').unwrap_or(rest).starts_with('\u{20e3}')
        }
        '©' | '®' | '™' => rest.starts_with('\u{fe0f}'),
        _ => is_pictograph(first),
    };
    if !is_emoji {
        return None;
    }
    if is_flag_half(first) {
        rest = rest.strip_prefix(is_flag_half).unwrap_or(rest);
    }
    loop {
        rest = rest.trim_start_matches(is_modifier);
        match rest.strip_prefix('\u{200d}').and_then(|next| next.strip_prefix(is_pictograph)) {
            Some(after) => rest = after,
            None => return Some(text.len() - rest.len()),
        }
    }
}

/// An emoticon, after the text `before`.
pub(crate) fn emoticon_len(before: &str, text: &str) -> Option<usize> {
    let is_apart = !before.ends_with(|c| !is_separator(c));
    let repeated = |at: usize, part: char| at + run_len(&text[at..], |c| c == part);
    let len = match text.as_bytes() {
        [b'<', b'3', ..] => repeated(1, '3'),
        [b'^', b'^', ..] => repeated(0, '^'),
        [eye @ (b'^' | b'-'), b'_', ..] => {
            let mouth = repeated(1, '_');
            (text.as_bytes().get(mouth) == Some(eye)).then_some(mouth + 1)?
        }
        [b'x' | b'X', b'D', ..] => repeated(1, 'D'),
        [b'(', b':' | b';'] | [b'(', b':' | b';', b' ', ..] if is_apart => 2,
        [b'(', b'-', b':' | b';', ..] => 3,
        [b'>', b':', ..] => 1 + sideways_face_len(&text[1..], is_apart)?,
        [b':' | b';' | b'=', second, ..] if *second != b'_' => sideways_face_len(text, is_apart)?,
        _ => FACES.iter().find(|&&face| text.starts_with(face))?.len(),
    };
    let runs_on = text[len..].starts_with(is_alphanumeric) && !text[..len].ends_with([')', '^']);
    (!runs_on).then_some(len)
}

/// Eyes, perhaps a tear and a nose, and a mouth. Some mouths count only after a space or a nose.
fn sideways_face_len(text: &str, is_apart: bool) -> Option<usize> {
    let rest = &text[1..];
    let rest = rest.strip_prefix(['\'', '’']).unwrap_or(rest);
    let nose =
        rest.strip_prefix(['-', '^']).or(rest.strip_prefix('o').filter(|m| m.starts_with(')')));
    let rest = nose.unwrap_or(rest);
    let mouth = rest.chars().next()?;
    let is_mouth = matches!(mouth, ')' | '(' | 'D' | 'P' | 'p')
        || ((is_apart || nose.is_some()) && "/\\|][*3OoSsdb$@xX".contains(mouth));
    is_mouth.then(|| text.len() - rest.trim_start_matches(mouth).len())
}
