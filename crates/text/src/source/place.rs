//! What a word's neighbours say about it.

use mynah_vocab::Words;

use super::Unit;
use crate::chars::JOINER;
use crate::clauses::{Usage, opens_noun_phrase};
use crate::form::Form;
use crate::{Case, TokenKind};

/// One form among its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) forms: &'a [Form<'a>],
    pub(super) lower: &'a Words,
    pub(super) units: &'a [Unit],
    /// Whether its writer uses capitals at all.
    pub(super) has_capitals: bool,
    pub(super) at: usize,
}

impl Place<'_> {
    /// Whether it is capitalised and follows a title or another name.
    pub(super) fn is_in_name(self) -> bool {
        let Some(before) = self.at.checked_sub(1) else { return false };
        let Unit { entry, case, kind, .. } = self.units[before];
        let is_title = matches!(&self.lower[before], "herr" | "herrn" | "frau" | "dr." | "prof.");
        let is_name =
            entry.is_copied() && !entry.is_lower_case() && entry.target_count < 8 * entry.count;
        self.units[self.at].case == Case::Title
            && (is_title || (kind == TokenKind::Word && case == Case::Title && is_name))
    }

    /// Whether a German word that has two cases is the one with a capital: `Essen`, not `essen`.
    pub(super) fn is_noun(self) -> bool {
        let unit @ Unit { entry, case, .. } = &self.units[self.at];
        let before = self.at.checked_sub(1).map_or("", |before| &self.lower[before]);
        match case {
            _ if unit.has_capital() => true,
            Case::Lower if self.has_capitals => false,
            _ if entry.usage() == Usage::Verb && !unit.starts_sentence => opens_noun_phrase(before),
            _ => !entry.is_lower_case(),
        }
    }

    /// Whether a neighbour is in lower case and new to the source language: both may be foreign.
    pub(super) fn is_beside_unseen(self) -> bool {
        let is_unseen = |unit: &Unit| {
            unit.kind == TokenKind::Word && unit.case == Case::Lower && unit.entry.count == 0
        };
        [self.at.wrapping_sub(1), self.at + 1]
            .iter()
            .any(|&at| self.units.get(at).is_some_and(is_unseen))
    }

    /// Whether it and the word before it are both next to unknown, as a full name is.
    pub(super) fn follows_unseen(self) -> bool {
        let is_rare = |unit: &Unit| unit.kind == TokenKind::Word && unit.entry.count <= 1;
        self.at > 0 && self.units[self.at - 1..=self.at].iter().all(is_rare)
    }

    /// Whether, if unknown, it is copied even when unknown words are dropped: anything but a
    /// lone, plain word in lower case that the target language lacks too.
    pub(super) fn passes_through(self) -> bool {
        let unit = &self.units[self.at];
        let is_hyphenated = |at: usize| self.forms.get(at).is_some_and(|form| form.text == JOINER);
        unit.case != Case::Lower
            || unit.entry.target_count > 0
            || !self.lower[self.at].chars().all(|c| c.is_lowercase())
            || self.is_beside_unseen()
            || is_hyphenated(self.at + 1)
            || is_hyphenated(self.at.wrapping_sub(1))
    }
}

/// A number or name that training saw less often than this is copied: what was learnt about it
/// is more likely to be a slip of the aligner than a translation.
pub(super) const RARE: u32 = 8;
