//! Marks that people type, and that a translator would drop or move as mere punctuation.

use mynah_vocab::is_separator;

use crate::chars::SIGNS;
use crate::form::Form;
use crate::{Language, TokenKind};

/// Makes one form of a number with its sign, of a price such as `5,-`, and of `''`; and reads the
/// commas of `,,so` as a quotation mark. The forms before `first` stay.
pub(super) fn mend<'a>(text: &'a str, language: Language, forms: &mut Vec<Form<'a>>, first: usize) {
    let (mut kept, mut at) = (first, first);
    while at < forms.len() {
        let follows_number = kept > 0 && forms[kept - 1].kind == TokenKind::Number;
        match read(text, language, &forms[at..], follows_number) {
            Some((count, form)) => (forms[kept], at) = (form, at + count),
            None => {
                forms.swap(kept, at);
                at += 1;
            }
        }
        kept += 1;
    }
    forms.truncate(kept);
}

/// The one form for the first few of `forms`, and how many those are.
fn read<'a>(
    text: &'a str,
    language: Language,
    forms: &[Form<'a>],
    follows_number: bool,
) -> Option<(usize, Form<'a>)> {
    let [first, second, rest @ ..] = forms else { return None };
    if first.kind == TokenKind::Word || first.range.end != second.range.start {
        return None;
    }
    let raw = |form: &Form<'_>| &text[form.range.clone()];
    let opens = !text[..first.range.start].ends_with(|c| !is_separator(c) && c != '(');
    let is_price = |dash: &Form<'_>| {
        let is_last = !text[dash.range.end..].starts_with(char::is_alphanumeric);
        raw(second) == "," && dash.text == "-" && dash.range.start == second.range.end && is_last
    };
    let is_german = language == Language::German;
    let (count, word, kind) = match (raw(first), second.kind) {
        (",,", TokenKind::Word) if is_german && opens => (1, "\"".into(), first.kind),
        ("'" | "`", _) if raw(second) == raw(first) => (2, "\"".into(), TokenKind::Punctuation),
        // After another number, it is a dash: `10 -12`.
        (sign, TokenKind::Number)
            if sign.strip_prefix(SIGNS) == Some("") && opens && !follows_number =>
        {
            (2, [sign, &second.text].concat().into(), TokenKind::Number)
        }
        _ if is_german && first.kind == TokenKind::Number && rest.first().is_some_and(is_price) => {
            (3, first.text.clone(), TokenKind::Number)
        }
        _ => return None,
    };
    Some((count, Form { text: word, range: first.range.start..forms[count - 1].range.end, kind }))
}
