//! Raw text to pieces, mending what a tokeniser for standard text gets wrong in noisy text.

use mynah_text::{Token, TokenKind};
use mynah_vocab::Markup;

use crate::{
    class::Classes,
    model::Model,
    piece::{self, Piece, key_of},
    thresholds::*,
};

/// `is_custom` tells the user's own short forms.
pub(crate) fn read<'a>(
    model: &Model,
    line: &'a str,
    is_custom: impl Fn(&str) -> bool,
) -> Vec<Piece<'a>> {
    let tokens: Vec<_> = model.tokenizer().tokens(line).collect();
    let (mut mended, mut rest, mut is_quoted) =
        (Vec::with_capacity(tokens.len()), &tokens[..], false);
    while let [first, ..] = rest {
        let text_of = |count: usize| &line[first.start..rest[count - 1].range().end];
        let touching = 1 + rest
            .windows(2)
            .take(2)
            .take_while(|pair| pair[0].range().end == pair[1].start)
            .count();
        // `w/`, `b/c` and `goin'` are one word each.
        let is_one_word = |&count: &usize| {
            let has_joint = rest[..count]
                .iter()
                .any(|token| matches!(token.raw, "/" | "'" | "’" | "`" | "´" | "&" | "+"));
            // `w/e` does not start with `w/`.
            let precedes_letter = rest.get(count).is_some_and(|next| {
                next.start == rest[count - 1].range().end
                    && next.kind == TokenKind::Word
                    && next.raw.len() == 1
            });
            has_joint && !precedes_letter && text_of(count).len() <= MAX_WORD_BYTES && {
                let key = key_of(text_of(count));
                let is_clipped =
                    !is_quoted && key.strip_suffix('\'').is_some_and(|stem| model.is_clipped(stem));
                model.habits.short_form(&key).is_some()
                    || is_custom(&key)
                    || is_clipped
                    || model.with_apostrophe(&key).is_some()
            }
        };
        let count = (2..=touching).rev().find(is_one_word).unwrap_or(1);
        match count {
            1 if first.kind == TokenKind::Word && first.raw.contains('.') => {
                mended.extend(run_on_parts(model, *first))
            }
            // All that is left of an emoji that some program stripped.
            1 if first.raw == "\u{fe0f}" => {
                mended.push(Token { kind: TokenKind::Markup(Markup::Emoji), ..*first })
            }
            1 => mended.push(*first),
            _ => mended.push(Token {
                raw: text_of(count),
                start: first.start,
                kind: TokenKind::Word,
            }),
        }
        is_quoted ^= count == 1 && matches!(first.raw, "'" | "‘" | "’");
        rest = &rest[count..];
    }
    piece::from_tokens(mended.into_iter())
}

impl Model {
    /// The word that has an apostrophe where `word` has an accent in its place.
    pub(crate) fn with_apostrophe(&self, word: &str) -> Option<String> {
        let mended = word.contains(['`', '´']).then(|| word.replace(['`', '´'], "'"))?;
        self.lexicon.get(&mended).is_known().then_some(mended)
    }

    /// Whether `stem` is no word, but would be one with an apostrophe for its last letter.
    fn is_clipped(&self, stem: &str) -> bool {
        let (word, mut is_found) = (format!("{stem}'"), false);
        for (rewrite, _) in &self.habits.rewrites {
            rewrite.apply(&word, &mut String::new(), |form| {
                is_found |= self.lexicon.get(form).is_known()
            });
        }
        is_found && !self.lexicon.get(stem).is_known()
    }
}

/// `late.see` as two words and a full stop, if that is what it is.
fn run_on_parts<'a>(model: &Model, token: Token<'a>) -> Vec<Token<'a>> {
    let is_word = |part: &str| {
        let key = key_of(part);
        (model.lexicon.get(&key).is_known()
            && (part.len() > 1 || model.lexicon.get(&key).listed > 0.0))
            || model.habits.short_form(&key).is_some()
    };
    // `john.baker` and `notes.txt` are names.
    let is_noun = |part: &str| {
        let key = key_of(part);
        let classes = model.lexicon.get(model.habits.short_form(&key).unwrap_or(&key)).all_classes;
        classes.meets(Classes::NOUNS | Classes::NAME | Classes::INFORMAL | Classes::UNIT)
    };
    let parts = || token.raw.split('.');
    if token.raw.len() > MAX_WORD_BYTES
        || parts().skip(1).any(is_noun)
        || !parts().all(is_word)
        || parts().all(|part| part.len() <= 2)
    {
        return vec![token];
    }
    let mut start = token.start;
    let raws = token
        .raw
        .split_inclusive('.')
        .flat_map(|part| <[&str; 2]>::from(part.split_at(part.find('.').unwrap_or(part.len()))));
    let to_token = |raw: &'a str| {
        start += raw.len();
        Token {
            raw,
            start: start - raw.len(),
            kind: if raw == "." { TokenKind::Punctuation } else { TokenKind::Word },
        }
    };
    raws.filter(|raw| !raw.is_empty()).map(to_token).collect()
}
