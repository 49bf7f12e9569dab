//! The parts of a tweet that keep their place.

use mynah_vocab::Markup;

use super::{Prepared, Unit};
use crate::TokenKind;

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
}
