//! How raw text becomes the words that models see, in training and in translation alike.

use std::{borrow::Cow, ops::Range};

use mynah_vocab::{Markup, Placeholder};

use crate::chars::JOINER;
use crate::chars::{is_apostrophe, is_double_quote, is_hyphen, run_len};
use crate::form::Form;
use crate::source::{EditedText, Lifted};
use crate::{Case, Language, TokenKind, Tokenizer, meaning, numbers};

/// How a system's text is prepared. Training stores it, so that translation does the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preparation {
    /// The language of the input.
    pub source: Language,
    /// The language of the output.
    pub target: Language,
    /// Markup becomes numbered placeholders and always comes back. Without this it is ordinary
    /// words, which may be mistranslated or dropped.
    pub placeholders: bool,
    /// German compounds are translated from their parts, or built from them.
    pub compounds: bool,
    /// Hyphenated words are split at their hyphens.
    pub hyphens: bool,
    /// Numbers, dates, times and quotation marks are carried over in the target's convention.
    pub conventions: bool,
    /// An unknown inflected, misspelt or stretched word is translated as a known form of it.
    pub repair: bool,
    /// Between German and English, verbs move to where the target language has them.
    pub clauses: bool,
    /// What is not language is copied, inline markup travels with its words, and the phrase table
    /// is trained with [`TextModel::source_meaning`](crate::TextModel::source_meaning).
    pub meaning: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Preparation {
    /// Every step.
    pub fn new(source: Language, target: Language) -> Self {
        let textbook = Self::textbook(source, target);
        Self {
            compounds: true,
            hyphens: true,
            conventions: true,
            repair: true,
            clauses: true,
            meaning: true,
            ..textbook
        }
    }

    /// Tokenising, lower-casing and placeholders alone.
    pub fn textbook(source: Language, target: Language) -> Self {
        Self {
            source,
            target,
            placeholders: true,
            compounds: false,
            hyphens: false,
            conventions: false,
            repair: false,
            clauses: false,
            meaning: false,
            _non_exhaustive: (),
        }
    }

    /// Whether numbers and the like are carried over, which needs rules for both languages.
    pub(crate) fn has_conventions(self) -> bool {
        self.conventions && self.source.has_lists() && self.target.has_lists()
    }

    pub(crate) fn reorders_clauses(self) -> bool {
        self.clauses
            && self.source != self.target
            && self.source.has_lists()
            && self.target.has_lists()
    }

    pub(crate) fn builds_compounds(self) -> bool {
        self.compounds && self.target == Language::German && self.source != Language::German
    }

    pub(crate) fn splits_compounds(self) -> bool {
        self.compounds && self.source == Language::German
    }

    /// Appends the forms of `range` of a text in `language`, which is the source's or the target's.
    pub(crate) fn push_forms<'a>(
        self,
        language: Language,
        text: &'a str,
        range: Range<usize>,
        forms: &mut Vec<Form<'a>>,
    ) {
        let first = forms.len();
        if self.meaning && text[range.clone()].contains(['<', '&']) {
            let mut plain = EditedText::new(&text[range]);
            Lifted::default().lift_html(&mut plain, |_| true);
            let mut own = Vec::new();
            self.split(language, plain.as_str(), 0..plain.as_str().len(), &mut own);
            forms.extend(own.into_iter().map(|form| Form {
                text: form.text.into_owned().into(),
                range: form.range,
                kind: form.kind,
            }));
        } else {
            self.split(language, text, range, forms);
        }
        self.adapt(language, &mut forms[first..]);
    }

    /// The first half of [`push_forms`](Self::push_forms): the forms in the order of the text.
    pub(crate) fn split<'a>(
        self,
        language: Language,
        text: &'a str,
        range: Range<usize>,
        forms: &mut Vec<Form<'a>>,
    ) {
        let first = forms.len();
        let has_conventions = self.conventions && language.has_lists();
        for token in Tokenizer::new(language).without_guesses().tokens(&text[range.clone()]) {
            let start = range.start + token.start;
            let (raw, kind) = (token.raw, token.kind);
            let form = |text| Form { text, range: start..start + raw.len(), kind };
            match kind {
                TokenKind::Word if raw.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                    forms.push(form(raw.into()));
                }
                TokenKind::Word
                    if self.hyphens && language != self.target && raw.ends_with('-') =>
                {
                    push_parts(text, start..start + raw.len() - 1, forms);
                }
                TokenKind::Word
                    if self.meaning
                        && let Some(word) = ungendered(language, raw) =>
                {
                    let mut own = Vec::new();
                    self.split(language, &word, 0..word.len(), &mut own);
                    forms.extend(own.into_iter().map(|part| Form {
                        kind: part.kind,
                        ..form(part.text.into_owned().into())
                    }));
                }
                TokenKind::Word
                    if self.hyphens
                        && has_parts(raw)
                        && !(self.meaning && is_number(language, raw)) =>
                {
                    push_parts(text, start..start + raw.len(), forms);
                }
                // `44jährig` is `44-jährig`.
                TokenKind::Word
                    if self.hyphens
                        && language == Language::German
                        && language != self.target
                        && let digits @ 1.. = run_len(raw, |c: char| c.is_ascii_digit())
                        && raw[digits..].chars().take_while(|c| c.is_lowercase()).count() >= 4 =>
                {
                    let middle = start + digits;
                    push_parts(text, start..middle, forms);
                    forms.push(Form {
                        text: JOINER.into(),
                        range: middle..middle,
                        kind: TokenKind::Punctuation,
                    });
                    push_parts(text, middle..start + raw.len(), forms);
                }
                TokenKind::Word => forms.push(form(plain_word(raw))),
                TokenKind::Punctuation => forms.push(form(plain_mark(raw, has_conventions).into())),
                // A date or a fraction: `12/25/2025`.
                TokenKind::Number
                    if self.meaning
                        && let [.., last, slash] = &mut forms[first..]
                        && (last.kind, &text[last.range.end..start])
                            == (TokenKind::Number, "/") =>
                {
                    last.text.to_mut().extend([&slash.text, raw]);
                    last.range.end = start + raw.len();
                    forms.pop();
                }
                TokenKind::Number if has_conventions => match forms[first..].last_mut() {
                    Some(last) if numbers::continues(text, last, start, raw) => {
                        last.text.to_mut().extend([numbers::group_mark(language), raw]);
                        last.range.end = start + raw.len();
                    }
                    _ => forms.push(form(raw.into())),
                },
                _ => forms.push(form(token.text())),
            }
        }
    }

    /// The second half: contractions spelled out, and numbers as the target language has them.
    pub(crate) fn adapt(self, language: Language, forms: &mut [Form<'_>]) {
        if self.meaning && language == Language::English && language != self.target {
            expand_contractions(forms);
        }
        if self.has_conventions() && language != self.target {
            for form in forms.iter_mut().filter(|form| form.kind == TokenKind::Number) {
                if let Some(swapped) = numbers::swap_marks(&form.text, language) {
                    form.text = swapped.into();
                }
            }
        }
    }
}

/// Numbers the markup of one text, kind by kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Numbering([usize; Placeholder::SERIES]);

impl Numbering {
    pub(crate) fn next(&mut self, kind: Markup) -> Placeholder {
        self.0[kind.series()] += 1;
        Placeholder::new(kind, self.0[kind.series()] - 1)
    }
}

/// Whether a word has hyphens between parts that can stand alone, unlike those of `e-mail`.
fn has_parts(word: &str) -> bool {
    let is_bound = |part: &str| matches!(part.as_bytes(), [] | [b'a'..=b'z' | b'A'..=b'Z']);
    word.contains(is_hyphen) && !word.split(is_hyphen).any(is_bound)
}

fn is_number(language: Language, word: &str) -> bool {
    meaning::value_of(language, &word.to_lowercase()).is_some()
}

/// `Kundinnen` for `Kund*innen`, and `jede` for `jede*r`.
fn ungendered(language: Language, word: &str) -> Option<String> {
    let (stem, rest) = word.split_at(word.find(['*', ':', '/', '_', '·'])?);
    let ending = rest.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let ending = if ending.starts_with("in") { &ending } else { "" };
    (language.gender_ending_len(stem, rest) == rest.len()).then(|| [stem, ending].concat())
}

/// Reads `won't` as `will not`, so that no part of it is taken for another word.
fn expand_contractions(forms: &mut [Form<'_>]) {
    for at in 1..forms.len() {
        let Some(clitic) = forms[at].text.strip_prefix('\'') else { continue };
        let full = [("t", "not"), ("m", "am"), ("re", "are"), ("ve", "have"), ("ll", "will")];
        let Some(&(_, word)) = full.iter().find(|(short, _)| short.eq_ignore_ascii_case(clitic))
        else {
            continue;
        };
        let case =
            if Case::of(&forms[at - 1].text) == Case::Upper { Case::Upper } else { Case::Lower };
        forms[at].text = case.apply(word).into();
        let host = &forms[at - 1].text;
        let verb = match host.to_ascii_lowercase().as_str() {
            _ if word != "not" => continue,
            "won" => "will",
            "shan" => "shall",
            "ain" if at >= 2 && forms[at - 2].text.eq_ignore_ascii_case("i") => "am",
            "ain" => "is",
            "can" => continue,
            _ => host.strip_suffix(['n', 'N']).unwrap_or(host),
        };
        forms[at - 1].text = Case::of(host).apply(verb).into();
    }
}

fn push_parts<'a>(text: &'a str, word: Range<usize>, forms: &mut Vec<Form<'a>>) {
    let mut start = word.start;
    for piece in text[word].split_inclusive(is_hyphen) {
        let part = piece.trim_end_matches(is_hyphen);
        let (hyphen, end) = (start + part.len(), start + piece.len());
        let is_word = part.contains(char::is_alphabetic);
        let kind = if is_word { TokenKind::Word } else { TokenKind::Number };
        forms.push(Form { text: plain_word(part), range: start..hyphen, kind });
        if hyphen < end {
            let kind = TokenKind::Punctuation;
            forms.push(Form { text: JOINER.into(), range: hyphen..end, kind });
        }
        start = end;
    }
}

/// A word with composed accents, plain apostrophes and hyphens, and no soft hyphens.
fn plain_word(word: &str) -> Cow<'_, str> {
    let word = crate::chars::composed(word);
    let plain = |character| match character {
        '\u{ad}' => None,
        _ if is_apostrophe(character) => Some('\''),
        _ if is_hyphen(character) => Some('-'),
        _ => Some(character),
    };
    match word.chars().all(|character| plain(character) == Some(character)) {
        true => word,
        false => word.chars().filter_map(plain).collect(),
    }
}

/// One mark for a run of them and, if `unify`, one for all the kinds of quotation mark or dash.
fn plain_mark(mark: &str, unify: bool) -> &str {
    match mark.as_bytes() {
        [_] => mark,
        [b'.', b'.', ..] => "...",
        [b'!' | b'?', ..] if mark.contains('?') => "?",
        [b'!', b'!', ..] | [b',', b',', ..] | [b'-', b'-', ..] => &mark[..1],
        _ if !unify => mark,
        _ if mark.starts_with(is_double_quote) => "\"",
        _ if mark.starts_with(['‘', '’', '‚', '‹', '›']) => "'",
        _ if mark.starts_with('…') => "...",
        _ if mark.starts_with(['–', '—', '\u{2010}', '\u{2011}']) => "-",
        _ => mark,
    }
}
