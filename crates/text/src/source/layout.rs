//! The parts of a text that keep their place, or stay together.

use mynah_vocab::{Markup, Span, is_separator};

use super::{Prepared, Unit};
use crate::chars::ends_sentence;
use crate::{Language, TokenKind, meaning};

/// Brackets inside more than this many others are not paired.
const MAX_DEPTH: usize = 8;

impl Prepared {
    /// Pins retweet chains and the markup at either end, and keeps the order of adjacent markup.
    pub(super) fn fix_layout(&mut self) {
        let count = self.units.len();
        let is_markup = |unit: &Unit| matches!(unit.kind, TokenKind::Markup(_));
        let trailing = self.units.iter().rev().take_while(|unit| is_markup(unit)).count();
        let mut in_chain = true;
        for at in 0..count {
            let kind = self.units[at].kind;
            let previous = at.checked_sub(1).map(|at| self.units[at].kind);
            let next = self.units.get(at + 1).map(|unit| unit.kind);
            let mention = TokenKind::Markup(Markup::Mention);
            in_chain = match (kind, &self.request.words[at]) {
                (TokenKind::Retweet, _) => true,
                (TokenKind::Markup(_), _) => in_chain,
                (_, ":") => {
                    in_chain && [Some(mention), Some(TokenKind::Retweet)].contains(&previous)
                }
                (_, "." | ",") => in_chain && next == Some(mention),
                _ => false,
            };
            if in_chain || at >= count - trailing {
                self.pin(at);
            } else if is_markup(&self.units[at]) && matches!(previous, Some(TokenKind::Markup(_))) {
                self.request.walls.push(at as u32);
            }
        }
    }

    /// Keeps words in their clause, between their brackets or quotation marks, and beside their
    /// title or their number.
    pub(super) fn keep_together(&mut self, language: Language) {
        let (units, text) = (&self.units, self.text.as_str());
        let (words, walls, zones) =
            (&self.request.words, &mut self.request.walls, &mut self.request.zones);
        let mut open = Vec::<(u32, &str)>::new();
        for (at, (unit, word)) in (0..).zip(units.iter().zip(words.iter())) {
            let is_apart = |c| is_separator(c) || matches!(c, '(' | '[' | ':' | '-' | '/');
            let before = &text[..unit.range.start];
            let may_open = (before.is_empty() || before.ends_with(is_apart))
                && text[unit.range.end..].starts_with(|c| !is_separator(c));
            let opener = open.iter().rposition(|&(_, closer)| closer == word);
            match word {
                _ if let Some(index) = opener.filter(|_| word != "\"" || !may_open) => {
                    let first = open[index].0;
                    open.truncate(index);
                    zones.push(Span::new(first, at + 1));
                    walls.extend([first + 1, at]);
                }
                _ if open.len() == MAX_DEPTH => {}
                "(" => open.push((at, ")")),
                "[" => open.push((at, "]")),
                "{" => open.push((at, "}")),
                "\"" => open.push((at, "\"")),
                _ if ends_sentence(word) || matches!(word, "," | ":" | ";") => {
                    walls.extend([at, at + 1])
                }
                _ => {}
            }
            if unit.ends_sentence {
                let is_markup = matches!(unit.kind, TokenKind::Markup(_));
                walls.extend(at + u32::from(!is_markup)..=at + 1);
            }
        }
        let is_quantity = |at: usize| meaning::is_quantity(language, &words[at]);
        let mut start = 0;
        for end in 1..=units.len() {
            let is_joined = units.get(end).is_some_and(|unit| unit.is_joined);
            walls.extend(is_joined.then_some(end as u32));
            if !(is_joined || (end < units.len() && is_quantity(end) && is_quantity(end - 1))) {
                zones.extend((end - start > 1).then(|| Span::from(start..end)));
                start = end;
            }
        }
    }
}
