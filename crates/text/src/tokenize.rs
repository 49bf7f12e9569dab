//! Raw text to tokens with offsets.

use std::{borrow::Cow, ops::Range};

use mynah_vocab::{Markup, is_separator};

use crate::Language;
use crate::chars::{
    composed, head, is_alphanumeric, is_apostrophe, is_east_asian, is_hyphen, is_letter_mark,
    is_punctuation, run_len,
};
use crate::markup::{
    cashtag_len, code_len, email_len, emoji_len, emoticon_len, hashtag_len, mention_len,
    scheme_len, url_len,
};

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// A word, with any inner hyphens and an abbreviation's full stop; also a lone `@`.
    Word,
    /// Digits, with any separators between them: `1,5`, `20:15`, `7-1`, a German `16.`.
    Number,
    /// A punctuation mark, or a run such as `...` or `?!`.
    Punctuation,
    /// Anything else that is kept whole: `%`, `&amp;`, `<b>`, `#1`, a broken link, a file path, a
    /// format placeholder.
    Symbol,
    /// `RT`
    Retweet,
    /// A mention, hashtag, link, emoji or the like.
    Markup(Markup),
}

impl TokenKind {
    /// Its name in lower case, such as `word` or `hashtag`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Word => "word",
            Self::Number => "number",
            Self::Punctuation => "punctuation",
            Self::Symbol => "symbol",
            Self::Retweet => "retweet",
            Self::Markup(Markup::Mention) => "mention",
            Self::Markup(Markup::Hashtag) => "hashtag",
            Self::Markup(Markup::Cashtag) => "cashtag",
            Self::Markup(Markup::Url) => "url",
            Self::Markup(Markup::Email) => "email",
            Self::Markup(Markup::Emoticon) => "emoticon",
            Self::Markup(Markup::Emoji) => "emoji",
        }
    }
}

/// A piece of raw text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its bytes, as they stand in the text.
    pub raw: &'a str,
    /// The offset of its first byte.
    pub start: usize,
    /// What it is.
    pub kind: TokenKind,
}

impl<'a> Token<'a> {
    /// Where it stands in the text, in bytes.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.raw.len()
    }

    /// Its text with accents composed (NFC).
    #[inline]
    pub fn text(&self) -> Cow<'a, str> {
        composed(self.raw)
    }
}

/// Splits raw text into tokens. Every character but white space lands in exactly one.
///
/// ```
/// use mynah_text::{Language, Tokenizer};
///
/// let tokens = Tokenizer::new(Language::English).tokens("Dr. Li's at example.org/a, @kim!");
/// let tokens: Vec<_> = tokens.map(|token| token.raw).collect();
/// assert_eq!(tokens, ["Dr.", "Li", "'s", "at", "example.org/a", ",", "@kim", "!"]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Tokenizer {
    language: Language,
    splits_contractions: bool,
    guesses_abbreviations: bool,
}

impl Tokenizer {
    /// A tokeniser with the rules of `language`.
    pub fn new(language: Language) -> Self {
        Self { language, splits_contractions: true, guesses_abbreviations: true }
    }

    /// Keeps `don't` and `l'arbre` whole, where the default gives `don 't` and `l' arbre`.
    pub fn keep_contractions(self) -> Self {
        Self { splits_contractions: false, ..self }
    }

    /// For text whose abbreviations are learnt.
    pub(crate) fn without_guesses(self) -> Self {
        Self { guesses_abbreviations: false, ..self }
    }

    /// The tokens of `text`, in order.
    #[inline]
    pub fn tokens(self, text: &str) -> Tokens<'_> {
        Tokens { tokenizer: self, text, at: 0, hashtag_end: 0 }
    }
}

/// The iterator of [`Tokenizer::tokens`].
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    tokenizer: Tokenizer,
    text: &'a str,
    at: usize,
    /// Where the last hashtag ended: another may start right there.
    hashtag_end: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        self.at += usize::from(bytes.get(self.at) == Some(&b' '));
        let (len, kind) = match plain_token(&bytes[self.at..]) {
            Some(found) => found,
            None => self.any_token()?,
        };
        let start = self.at;
        self.at += len;
        Some(Token { raw: &self.text[start..self.at], start, kind })
    }
}

/// Nine tokens in ten: Latin letters or one mark, and then a space.
#[inline]
fn plain_token(bytes: &[u8]) -> Option<(usize, TokenKind)> {
    let mut len = 0;
    loop {
        match bytes[len..] {
            [byte, ..] if byte.is_ascii_alphabetic() => len += 1,
            [0xc3, second, ..] if second != 0x97 && second != 0xb7 => len += 2,
            _ => break,
        }
    }
    match (&bytes[..len], &bytes[len..]) {
        ([], [b',' | b'.' | b'?' | b'!'] | [b',' | b'.' | b'?' | b'!', b' ', ..]) => {
            Some((1, TokenKind::Punctuation))
        }
        ([] | [b'R' | b'r', b'T' | b't'] | [b'x' | b'X', b'D', ..], _) => None,
        (_, [] | [b' ' | b',' | b'?' | b'!', ..]) => Some((len, TokenKind::Word)),
        _ => None,
    }
}

impl Tokens<'_> {
    /// Skips white space, and measures the token after it.
    fn any_token(&mut self) -> Option<(usize, TokenKind)> {
        self.at += run_len(&self.text[self.at..], is_separator);
        let (before, text) = self.text.split_at(self.at);
        let first = text.chars().next()?;
        if let Some((len, markup)) = self.markup(before, text, first) {
            if markup == Markup::Hashtag {
                self.hashtag_end = self.at + len;
            }
            return Some((len, TokenKind::Markup(markup)));
        }
        if let Some(len) =
            code_len(before, text).filter(|&len| !head(text, len + 3).contains("://"))
        {
            return Some((len, TokenKind::Symbol));
        }
        Some(match is_alphanumeric(first) {
            true => self.word(text),
            false => self.mark(before, text, first),
        })
    }

    fn markup(&self, before: &str, text: &str, first: char) -> Option<(usize, Markup)> {
        let as_kind = |len: Option<usize>, kind| len.map(|len| (len, kind));
        let tagged = match first {
            '@' | '＠' => {
                // A Mastodon handle is an address. Twitter's rules say that it is no mention.
                let address = text.strip_prefix('@').filter(|_| !before.ends_with(is_alphanumeric));
                as_kind(address.and_then(email_len).map(|len| len + 1), Markup::Email)
                    .or_else(|| as_kind(mention_len(before, text), Markup::Mention))
            }
            '#' | '＃' => {
                let before = if self.at == self.hashtag_end { "" } else { before };
                as_kind(hashtag_len(before, text), Markup::Hashtag)
            }
            '$' => as_kind(cashtag_len(before, text), Markup::Cashtag),
            _ if is_alphanumeric(first) && may_be_address(text) => {
                let url = || url_len(before, text).filter(|&len| !is_run_on(&text[..len]));
                as_kind(email_len(text), Markup::Email).or_else(|| as_kind(url(), Markup::Url))
            }
            _ => None,
        };
        tagged
            .or_else(|| as_kind(emoji_len(text), Markup::Emoji))
            .or_else(|| as_kind(emoticon_len(before, text), Markup::Emoticon))
    }

    /// A token that starts with a letter or digit.
    fn word(&self, text: &str) -> (usize, TokenKind) {
        if scheme_len(text).is_some() {
            return (run_len(text, |c| !is_separator(c)), TokenKind::Symbol);
        }
        #[cfg(feature = "icu")]
        if self.tokenizer.language.is_other() && text.starts_with(crate::chars::is_unspaced) {
            return (crate::unicode::first_word_len(text), TokenKind::Word);
        }
        let mut len = letters_len(text);
        while let Some(joint) = self.joint_len(&text[..len], &text[len..]) {
            len += joint + letters_len(&text[len + joint..]);
        }
        if text[len..].starts_with("://") {
            // A link that lacks the space before it.
            let starts = [4, 5].into_iter().filter_map(|scheme| len.checked_sub(scheme));
            let mut starts = starts.filter(|&at| text.get(at..).and_then(scheme_len).is_some());
            len = starts.next().unwrap_or(len);
        }
        len += self.tokenizer.language.gender_ending_len(&text[..len], &text[len..]);
        let (word, rest) = text.split_at(len);
        if word.eq_ignore_ascii_case("rt") && (word == "RT" || precedes_mention(rest)) {
            return (len, TokenKind::Retweet);
        }
        if let Some(after) =
            rest.strip_prefix(is_apostrophe).filter(|after| self.elides(word, after))
        {
            return (text.len() - after.len(), TokenKind::Word);
        }
        if let Some(after) = rest.strip_prefix('.').filter(|after| !after.starts_with('.')) {
            let Tokenizer { language, guesses_abbreviations, .. } = self.tokenizer;
            let is_guessed = guesses_abbreviations && language.seems_to_abbreviate(word, after);
            len += usize::from(
                is_guessed || is_acronym(word) || language.abbreviates(&composed(word), after),
            );
        }
        len += usize::from(self.tokenizer.language.ends_with_hyphen(rest));
        (len, if word.contains(char::is_alphabetic) { TokenKind::Word } else { TokenKind::Number })
    }

    /// The length of the character at the start of `rest`, if it joins `word` to more letters.
    fn joint_len(&self, word: &str, rest: &str) -> Option<usize> {
        let joint = rest.chars().next()?;
        let after = &rest[joint.len_utf8()..];
        let next = after.chars().next().filter(|&next| is_alphanumeric(next))?;
        let last = word.chars().next_back()?;
        let joins = match joint {
            // The ending of an acronym or a number: `EU:n`.
            ':' if next.is_lowercase() => {
                self.tokenizer.language.is_other() && (!last.is_lowercase() || word.len() == 1)
            }
            ',' | ':' => last.is_ascii_digit() && next.is_ascii_digit(),
            '.' if last.is_ascii_digit() => next.is_ascii_digit(),
            // A capital after a whole word starts a sentence, with the space forgotten.
            '.' => !next.is_uppercase() || last.is_uppercase() || ends_in_short_part(word),
            '_' | '·' => true,
            '&' => last.is_uppercase() && next.is_uppercase(),
            _ if is_apostrophe(joint) => {
                self.clitic_len(rest).is_none() && !self.elides(word, after)
            }
            _ => is_hyphen(joint),
        };
        let is_apart = is_east_asian(last) != is_east_asian(next) || scheme_len(after).is_some();
        (joins && !is_apart).then_some(joint.len_utf8())
    }

    fn elides(&self, word: &str, after: &str) -> bool {
        self.tokenizer.splits_contractions && self.tokenizer.language.elides(word, after)
    }

    /// An apostrophe with letters that are split from the word before them.
    fn clitic_len(&self, text: &str) -> Option<usize> {
        let letters = text.strip_prefix(is_apostrophe)?;
        let len = letters_len(head(letters, 8));
        let Tokenizer { language, splits_contractions, .. } = self.tokenizer;
        (splits_contractions && language.is_clitic(&letters[..len]))
            .then_some(text.len() - letters.len() + len)
    }

    /// A token that starts with neither a letter nor a digit.
    fn mark(&self, before: &str, text: &str, first: char) -> (usize, TokenKind) {
        let rest = &text[first.len_utf8()..];
        let closed_by = |close: char, inner: fn(char) -> bool| {
            let len = run_len(head(rest, 16), inner);
            let is_named =
                rest[..len].trim_start_matches('/').starts_with(|c: char| !c.is_numeric());
            (is_named && rest[len..].starts_with(close)).then_some(len + 2)
        };
        let whole = match first {
            '&' => closed_by(';', |c| c.is_ascii_alphanumeric() || c == '#'),
            '<' => closed_by('>', |c| c.is_ascii_alphanumeric() || c == '/'),
            '@' | '#' if rest.starts_with(is_alphanumeric) => {
                Some(1 + run_len(rest, |c| is_alphanumeric(c) || is_letter_mark(c) || c == '_'))
            }
            '@' => return (1, TokenKind::Word),
            _ => None,
        };
        if let Some(len) = whole {
            return (len, TokenKind::Symbol);
        }
        if let Some(len) = self.clitic_len(text).filter(|_| before.ends_with(|c| !is_separator(c)))
        {
            return (len, TokenKind::Word);
        }
        let more = match first {
            '!' | '?' => run_len(rest, |c| matches!(c, '!' | '?')),
            '.' | ',' | '-' | '*' | '_' | '=' | '~' | '|' | '+' | '>' => {
                run_len(rest, |c| c == first)
            }
            _ => 0,
        };
        let len = first.len_utf8() + more;
        let kind = if is_punctuation(first) { TokenKind::Punctuation } else { TokenKind::Symbol };
        (len + run_len(&text[len..], is_letter_mark), kind)
    }
}

/// A run of letters and digits, all East Asian or all not.
fn letters_len(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let script = text.starts_with(is_east_asian);
    let is_letter = |c| (is_alphanumeric(c) && is_east_asian(c) == script) || is_letter_mark(c);
    ascii + run_len(&text[ascii..], is_letter)
}

/// A quick test that rules out most words as links and e-mail addresses.
fn may_be_address(text: &str) -> bool {
    let chunk = text.as_bytes().windows(2).take(256).take_while(|pair| pair[1] != b' ');
    chunk.into_iter().any(|pair| pair[0] == b'.')
}

/// Whether a would-be link is two sentences without a space between them, as in `gut.Es`.
fn is_run_on(link: &str) -> bool {
    link.split_once('.').is_some_and(|(name, top)| {
        !name.contains(':')
            && matches!(top.as_bytes(), [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase))
            && top != "Com"
    })
}

fn precedes_mention(rest: &str) -> bool {
    head(rest, 4).trim_start_matches([' ', ':']).starts_with('@')
}

/// Whether at most two letters follow the last full stop of `word`, or its start.
fn ends_in_short_part(word: &str) -> bool {
    word.len() <= 1 || word.bytes().rev().take(3).any(|byte| byte == b'.') || word == "Ph"
}

/// `U.S`, `z.B` or `Ph.D`, before its last full stop.
fn is_acronym(word: &str) -> bool {
    let is_short = |part: &str| part.len() <= 2 && part.chars().all(char::is_alphabetic);
    word.contains('.') && word.split('.').all(is_short)
}
