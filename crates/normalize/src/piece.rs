//! A line as pieces that remember where they came from: what every stage works on.

use std::{borrow::Cow, ops::Range};

use mynah_text::{Case, Token, TokenKind, Tokenizer};
use mynah_vocab::{Markup, is_separator, split_words};
use unicode_normalization::UnicodeNormalization;

use crate::{
    Change, Reason,
    entities::Decoded,
    lexicon::{Entry, Lexicon},
};

#[derive(Clone, Debug)]
pub(crate) struct Piece<'a> {
    /// Its bytes in the original. The words that replace one token all have its span.
    pub(crate) span: Range<usize>,
    /// Empty once it is removed.
    pub(crate) text: Cow<'a, str>,
    /// The text as tables have it.
    pub(crate) key: Cow<'a, str>,
    pub(crate) kind: TokenKind,
    pub(crate) case: Case,
    /// Its entry in the lexicon, if that was looked up already.
    pub(crate) entry: Option<Entry>,
    pub(crate) after_space: bool,
    /// Whether it opened a sentence in the original, where a capital says nothing.
    pub(crate) opened_sentence: bool,
    /// Whether it is a picture that its sentence needs.
    pub(crate) stands_for_word: bool,
    /// Whether translation must leave it as it is.
    pub(crate) is_settled: bool,
    pub(crate) reason: Option<Reason>,
}

/// In lower case, with straight apostrophes.
pub(crate) fn key_of(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        Case::Lower.apply(text).replace('’', "'")
    })
}

/// With composed accents and single spaces.
pub(crate) fn tidied(text: impl AsRef<str>) -> String {
    let words = text.as_ref().split(is_separator).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().collect()
}

impl<'a> Piece<'a> {
    pub(crate) fn new(text: Cow<'a, str>, kind: TokenKind, span: Range<usize>) -> Self {
        let key = match text {
            Cow::Borrowed(text) => key_of(text),
            Cow::Owned(ref text) => key_of(text).into_owned().into(),
        };
        Self {
            case: Case::of(&text),
            entry: None,
            span,
            text,
            key,
            kind,
            after_space: true,
            opened_sentence: false,
            stands_for_word: false,
            is_settled: false,
            reason: None,
        }
    }

    /// A piece that the original does not have, at this byte of it.
    pub(crate) fn inserted(text: &str, at: usize, reason: Reason) -> Self {
        let mut piece = Self::new("".into(), TokenKind::Word, at..at);
        piece.set(text.to_owned(), reason);
        if piece.is_mark() {
            (piece.kind, piece.after_space) = (TokenKind::Punctuation, false);
        }
        piece
    }

    pub(crate) fn set(&mut self, text: String, reason: Reason) {
        self.key = key_of(&text).into_owned().into();
        (self.case, self.entry) = (Case::of(&text), None);
        self.text = text.into();
        self.reason.get_or_insert(reason);
    }

    /// Replaces a word by lower-case words. A capital at its start stays.
    pub(crate) fn respell(&mut self, words: &str, reason: Reason) {
        let is_letter = self.text.chars().nth(1).is_none();
        let case = match self.case {
            _ if Case::of(words) != Case::Lower => Case::Mixed,
            Case::Title if is_letter && !self.opened_sentence => Case::Lower,
            Case::Mixed => Case::Lower,
            // The capitals of initials are no shouting.
            Case::Upper if reason == Reason::Initials => Case::Lower,
            case => case,
        };
        self.set(case.apply(words), reason);
        if words.contains(char::is_alphabetic) {
            self.kind = TokenKind::Word;
        }
    }

    pub(crate) fn entry(&self, lexicon: &Lexicon) -> Entry {
        self.entry.unwrap_or_else(|| lexicon.get(&self.key))
    }

    pub(crate) fn remove(&mut self, reason: Reason) {
        self.set(String::new(), reason);
    }

    pub(crate) fn is_live(&self) -> bool {
        !self.text.is_empty()
    }

    pub(crate) fn is_word(&self) -> bool {
        self.kind == TokenKind::Word && self.is_live()
    }

    /// Whether it is a word or a number.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Number) && self.is_live()
    }

    /// Whether it has a capital that no start of a sentence explains.
    pub(crate) fn has_inner_capital(&self) -> bool {
        self.case != Case::Lower && !self.opened_sentence
    }

    pub(crate) fn may_be_name(&self) -> bool {
        self.case == Case::Title && self.has_inner_capital()
    }

    pub(crate) fn is(&self, markup: Markup) -> bool {
        self.kind == TokenKind::Markup(markup) && self.is_live()
    }

    pub(crate) fn is_picture(&self) -> bool {
        matches!(self.kind, TokenKind::Markup(Markup::Emoticon | Markup::Emoji))
    }

    pub(crate) fn is_markup(&self) -> bool {
        matches!(self.kind, TokenKind::Markup(_) | TokenKind::Retweet)
    }

    /// Whether it is made of commas and the marks that end sentences.
    pub(crate) fn is_mark(&self) -> bool {
        self.is_live() && self.text.chars().all(|c| matches!(c, '.' | ',' | '!' | '?' | '…'))
    }

    /// Whether it is a word with a full stop of its own.
    pub(crate) fn is_abbreviation(&self) -> bool {
        self.is_text() && self.text.ends_with('.')
    }

    pub(crate) fn ends_sentence(&self) -> bool {
        self.is_mark() && !self.text.ends_with(',')
    }
}

/// The pieces of a line's tokens.
pub(crate) fn from_tokens<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Vec<Piece<'a>> {
    let (mut pieces, mut end, mut is_inside) = (Vec::with_capacity(32), 0, false);
    for token in tokens {
        let mut piece = Piece::new(token.text(), token.kind, token.range());
        piece.after_space = token.start > std::mem::replace(&mut end, piece.span.end);
        match piece.kind {
            TokenKind::Word | TokenKind::Number => {
                piece.opened_sentence = !std::mem::replace(&mut is_inside, true);
            }
            TokenKind::Markup(Markup::Emoticon | Markup::Emoji) => is_inside = false,
            _ => is_inside &= !piece.ends_sentence() && piece.text != ":",
        }
        pieces.push(piece);
    }
    pieces
}

/// The pieces of text that is split already, one for each token.
pub(crate) fn from_split<'a>(
    tokenizer: Tokenizer,
    tokens: impl IntoIterator<Item = &'a str>,
) -> Vec<Piece<'a>> {
    let mut end = 0;
    from_tokens(tokens.into_iter().map(|raw| {
        let first = tokenizer.tokens(raw).next();
        let is_whole = |token: &Token<'_>| token.raw == raw || token.kind != TokenKind::Word;
        let kind = first.filter(is_whole).map_or(TokenKind::Symbol, |token| token.kind);
        let start = end + 1;
        end = start + raw.len();
        Token { raw, start, kind }
    }))
}

pub(crate) fn live_keys<'p>(pieces: &'p [Piece<'_>]) -> Vec<&'p str> {
    pieces.iter().filter(|piece| piece.is_live()).map(|piece| &*piece.key).collect()
}

/// Replacements for pieces, by their places. An empty one removes its piece.
pub(crate) type Edits = Vec<(usize, String, Reason)>;

pub(crate) fn respell(pieces: &mut [Piece<'_>], edits: Edits) {
    for (at, text, reason) in edits {
        if pieces[at].is_live() && pieces[at].key != text {
            pieces[at].respell(&text, reason);
        }
    }
}

/// Makes the edits of the markup rules and of the speller.
pub(crate) fn apply(pieces: &mut Vec<Piece<'_>>, markup: Edits, mut spelling: Edits) {
    for (at, text, reason) in markup {
        if text == pieces[at].text {
            pieces[at].stands_for_word = true;
            continue;
        }
        if !text.is_empty() {
            pieces[at].kind = TokenKind::Word;
        }
        pieces[at].set(text, reason);
    }
    spelling.retain(|&(at, ..)| {
        !pieces[at].is_markup()
            && (pieces[at].kind != TokenKind::Punctuation || pieces[at].text == "&")
    });
    respell(pieces, spelling);
    for at in 1..pieces.len() {
        if pieces[at].reason == Some(Reason::Join) && !pieces[at].is_live() {
            let span = pieces[at - 1].span.start..pieces[at].span.end;
            (pieces[at - 1].span, pieces[at].span) = (span.clone(), span);
        }
        // What became a word may have touched the next: `w/me`, `#one#two`.
        if let [first, second] = &mut pieces[at - 1..=at]
            && first.is_text()
            && second.is_text()
        {
            second.after_space |= first.reason.or(second.reason).is_some();
        }
    }
    separate_words(pieces);
}

/// Gives each word of a replacement a piece of its own.
fn separate_words(pieces: &mut Vec<Piece<'_>>) {
    let has_several = |piece: &Piece<'_>| piece.reason.is_some() && piece.text.contains(' ');
    if !pieces.iter().any(has_several) {
        return;
    }
    for piece in std::mem::take(pieces) {
        if !has_several(&piece) {
            pieces.push(piece);
            continue;
        }
        pieces.extend(split_words(&piece.text).enumerate().map(|(at, word)| Piece {
            after_space: piece.after_space || at > 0,
            opened_sentence: piece.opened_sentence && at == 0,
            is_settled: piece.is_settled,
            reason: piece.reason,
            ..Piece::new(word.to_owned().into(), piece.kind, piece.span.clone())
        }));
    }
}

/// The pieces as running text.
pub(crate) fn join(pieces: &[Piece<'_>]) -> String {
    let (mut text, mut gap) = (String::with_capacity(pieces.len() * 8), None);
    for piece in pieces {
        if !piece.is_live() {
            gap.get_or_insert(piece.after_space);
            continue;
        }
        let is_closing = piece.is_mark() || matches!(&*piece.text, ")" | "]" | ":" | ";");
        let after_space = match gap.take() {
            None => piece.after_space,
            Some(_) if is_closing || text.ends_with(['(', '[']) => false,
            // What was removed may have been all that stood between two words.
            Some(before_gap) => {
                before_gap || piece.after_space || piece.kind != TokenKind::Punctuation
            }
        };
        if after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&piece.text);
    }
    text
}

/// How the pieces of `decoded` differ from the `original` line.
pub(crate) fn changes(original: &str, decoded: &Decoded<'_>, pieces: &[Piece<'_>]) -> Vec<Change> {
    let groups = pieces.chunk_by(|first, second| first.span == second.span);
    let changes = groups.filter_map(|group| {
        let span = decoded.original(&group[0].span);
        let original = &original[span.clone()];
        let as_entity =
            || (*original != decoded.text[group[0].span.clone()]).then_some(Reason::Entity);
        let reason = group.iter().find_map(|piece| piece.reason).or_else(as_entity)?;
        let replacement = join(group);
        (original != replacement).then(|| Change {
            span,
            original: original.to_owned(),
            replacement,
            reason,
        })
    });
    changes.collect()
}

/// Escapes again what HTML must have escaped, where the `original` line had it so.
pub(crate) fn escape_again(original: &str, decoded: &Decoded<'_>, pieces: &mut [Piece<'_>]) {
    for piece in pieces.iter_mut().filter(|piece| piece.text.contains(['&', '<', '>'])) {
        let written = &original[decoded.original(&piece.span)];
        if decoded.text[piece.span.clone()] == piece.text
            && written != piece.text
            && written.contains('&')
        {
            piece.text = written.to_owned().into();
        }
    }
}

/// Gives the words that were respelt the writer's own apostrophe.
pub(crate) fn match_apostrophes(line: &str, pieces: &mut [Piece<'_>]) {
    if line.contains('’') && !line.contains('\'') {
        for piece in pieces.iter_mut().filter(|piece| piece.text.contains('\'')) {
            piece.text = piece.text.replace('\'', "’").into();
        }
    }
}
