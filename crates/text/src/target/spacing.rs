//! The spaces between the pieces of the output, and its quotation marks.

use mynah_vocab::{Markup, is_separator};

use super::draft::{Draft, Piece};
use crate::chars::JOINER;
use crate::chars::is_double_quote;
use crate::detokenize::{attachments, is_closing};
use crate::{Language, Preparation, TokenKind};

impl Draft<'_> {
    /// Decides each space by the rules of the target language or, around markup and symbols that
    /// kept their neighbours, as the source did.
    pub(crate) fn space(&mut self, preparation: Preparation) {
        let words: Vec<&str> = self.pieces.iter().map(|piece| &*piece.text).collect();
        let mut sides: Vec<_> = attachments(preparation.target, &words).collect();
        // Its partner may be on another line, so only the source tells which way a mark faces.
        for (piece, sides) in self.pieces.iter().zip(&mut sides).filter(|_| preparation.meaning) {
            if let Some(unit) = self
                .unit(piece)
                .filter(|unit| piece.word == "\"" && unit.kind == TokenKind::Punctuation)
            {
                let text = self.prepared.text.as_str();
                let left =
                    text[..unit.range.start].ends_with(|c| !is_separator(c) && !"([:".contains(c));
                let right = text[unit.range.end..].starts_with(char::is_alphanumeric);
                if left != right {
                    (sides.left, sides.right) = (left, right);
                }
            }
        }
        for at in 1..self.pieces.len() {
            let (previous, piece) = (&self.pieces[at - 1], &self.pieces[at]);
            let is_opened = sides[at - 1].right;
            let by_rule = match (previous.markup, piece.markup) {
                _ if self.is_spaced_slash(previous) || self.is_spaced_slash(piece) => false,
                (None, None) => is_opened || sides[at].left,
                (None, Some(_)) => is_opened && previous.text != "/",
                (Some(_), None) => sides[at].left && piece.may_close(previous),
                (Some(_), Some(_)) => false,
            };
            self.pieces[at].has_space = !self.touch_in_source(previous, piece).unwrap_or(by_rule);
        }
        self.keep_markup_apart();
        let is_typeset =
            || self.prepared.text.as_str().contains(|c| c != '"' && is_double_quote(c));
        let has_low_quotes =
            preparation.conventions && preparation.target == Language::German && is_typeset();
        for (piece, sides) in self.pieces.iter_mut().zip(sides).filter(|(piece, _)| !piece.is_fixed)
        {
            match &*piece.text {
                JOINER => piece.text = "-".into(),
                "\"" if has_low_quotes => piece.text = if sides.right { "„" } else { "“" }.into(),
                _ => {}
            }
        }
    }

    /// Adds spaces where markup could read as part of a word, or a link as a longer one. What
    /// touched in the source is safe.
    fn keep_markup_apart(&mut self) {
        let is_exposed = |piece: &Piece<'_>| piece.markup.is_some_and(|kind| kind != Markup::Emoji);
        let (mut follows_link, mut previous_is_new) = (false, false);
        for at in 1..self.pieces.len() {
            let (previous, piece) = (&self.pieces[at - 1], &self.pieces[at]);
            let units = self.unit(previous).zip(self.unit(piece));
            let is_new = units.is_none_or(|(left, right)| left.range.end != right.range.start);
            follows_link |= previous.markup == Some(Markup::Url);
            let is_bridged = at >= 2 && !previous.has_space && (is_new || previous_is_new) && {
                let first = &self.pieces[at - 2];
                (is_exposed(piece) && first.text.ends_with(char::is_alphanumeric))
                    || (is_exposed(first) && piece.text.starts_with(char::is_alphanumeric))
            };
            self.pieces[at].has_space |= is_bridged || (follows_link && is_new);
            follows_link &= !self.pieces[at].has_space;
            previous_is_new = is_new;
        }
    }

    fn is_spaced_slash(&self, piece: &Piece<'_>) -> bool {
        let follows_space = |at: usize| self.prepared.text.as_str()[..at].ends_with(is_separator);
        piece.text == "/" && self.unit(piece).is_some_and(|unit| follows_space(unit.range.start))
    }

    /// Whether two pieces touch in the source, if that should decide it for the output.
    fn touch_in_source(&self, left: &Piece<'_>, right: &Piece<'_>) -> Option<bool> {
        let (left_unit, right_unit) = (self.unit(left)?, self.unit(right)?);
        let gap = self.prepared.text.as_str().get(left_unit.range.end..right_unit.range.start)?;
        // A verb that was moved before the search may have stood between them.
        if left.source? + 1 != right.source?
            || gap.trim_start_matches(is_separator).starts_with(char::is_alphabetic)
        {
            return None;
        }
        let is_echo = |piece: &Piece<'_>| {
            self.unit(piece).is_some_and(|unit| {
                self.prepared.raw(unit) == piece.text || self.prepared.written(unit) == piece.text
            })
        };
        let is_free = |piece: &Piece<'_>, kind| {
            is_echo(piece)
                && match kind {
                    TokenKind::Markup(markup) => markup == Markup::Emoji,
                    TokenKind::Symbol => !matches!(&*piece.text, "%" | "$" | "£" | "€" | "¥"),
                    _ => matches!(&*piece.text, "-" | "/"),
                }
        };
        let decides = match (left.markup, right.markup) {
            // Touching anything else could turn markup into different markup.
            (Some(markup), _) | (_, Some(markup)) if markup != Markup::Emoji => {
                is_echo(left) && is_echo(right)
            }
            _ if is_free(left, left_unit.kind) || is_free(right, right_unit.kind) => true,
            _ => left.is_fixed && right.is_fixed,
        };
        decides.then(|| !gap.contains(is_separator))
    }
}

impl Piece<'_> {
    /// Whether it may follow `previous` without a space, as closing punctuation does.
    pub(super) fn may_close(&self, previous: &Self) -> bool {
        !matches!(previous.markup, Some(Markup::Url | Markup::Emoticon))
            && self.markup.is_none()
            && (is_closing(&self.text) || self.text.starts_with(['\'', '"', '“']))
    }
}
