//! Capitals and stretching in the output.

use mynah_vocab::{LanguageModel, Words};

use super::draft::{Draft, Piece};
use crate::chars::composed;
use crate::source::{MODIFIER, Role, Unit};
use crate::{Case, Language, Recaser, SentenceStarts, TokenKind};

/// What the source's capitals add to a spelling's log10 probability.
const SOURCE_BONUS: f32 = 1.0;

impl Draft<'_> {
    /// Restores case from a casing model, if there is one, and from the source.
    pub(crate) fn recase<L: LanguageModel>(
        &mut self,
        recaser: Option<Recaser<'_, L>>,
        (source, target): (Language, Language),
    ) {
        let mut proposed = Words::with_capacity(self.pieces.len(), 8 * self.pieces.len());
        let propose = |piece: &Piece<'_>| {
            self.propose(piece, (source, target), recaser.is_some(), &mut proposed)
        };
        let bonuses: Vec<_> = self.pieces.iter().map(propose).collect();
        let cased = match &recaser {
            Some(recaser) => recaser.in_language(target).choose(proposed.iter().zip(bonuses)),
            None => proposed,
        };
        for (piece, cased) in self.pieces.iter_mut().zip(cased.iter()) {
            let cased = if target == Language::English && cased == "i" { "I" } else { cased };
            if !piece.is_fixed && piece.text != cased {
                piece.text = cased.to_owned().into();
            }
        }
        self.capitalize_sentences(target);
        self.carry_shouting(target);
    }

    /// Appends the spelling that the source suggests for a piece, and returns its bonus.
    fn propose(
        &self,
        piece: &Piece<'_>,
        (language, target): (Language, Language),
        has_model: bool,
        out: &mut Words,
    ) -> f32 {
        match piece.source.zip(self.unit(piece)) {
            _ if piece.is_fixed => {
                out.push(if piece.markup.is_some() { piece.word } else { &piece.text });
                f32::INFINITY
            }
            _ if piece.word.ends_with(MODIFIER) => {
                out.push(&Case::Title.apply_in(target, &piece.text));
                0.0
            }
            Some((source, unit))
                if unit.role == Role::Text
                    && piece.text == self.prepared.request.words[source]
                    && Case::Lower.apply_in(language, &composed(self.prepared.raw(unit)))
                        == piece.text =>
            {
                // Any German noun has a capital, and so has any first word.
                let says_little = match unit.case {
                    Case::Title => unit.starts_sentence || language == Language::German,
                    Case::Lower => target == Language::German,
                    _ => false,
                };
                let is_unhelpful = !has_model && unit.case == Case::Title && unit.starts_sentence;
                out.push(&if is_unhelpful || unit.case == Case::Lower {
                    piece.text.clone()
                } else {
                    composed(self.prepared.raw(unit))
                });
                let is_quoted = source > 0 && &self.prepared.request.words[source - 1] == "\"";
                if is_quoted && unit.case != Case::Lower {
                    f32::INFINITY
                } else if says_little {
                    0.0
                } else {
                    2.0 * SOURCE_BONUS
                }
            }
            Some((_, unit))
                if unit.has_capital()
                    && unit.entry.is_lower_case()
                    && !unit.entry.is_capitalized() =>
            {
                out.push(&Case::Title.apply_in(target, &piece.text));
                SOURCE_BONUS
            }
            _ => {
                out.push(&piece.text);
                0.0
            }
        }
    }

    /// Starts each sentence with a capital, unless the source's starts without one.
    fn capitalize_sentences(&mut self, target: Language) {
        let units = &self.prepared.units;
        let firsts: Vec<_> = (0..units.len()).filter(|&at| units[at].starts_sentence).collect();
        let (mut starts, mut source) = (SentenceStarts::default(), 0);
        for piece in &mut self.pieces {
            source = piece.source.unwrap_or(source + 1);
            let unit = piece.source.map(|source| &units[source]);
            let is_text = piece.markup.is_none() && piece.word != "rt";
            let first_word = piece.text.split(' ').next().unwrap_or_default();
            let is_first =
                is_text && starts.next(first_word) && Case::of(first_word) == Case::Lower;
            if unit.is_some_and(|unit| unit.ends_sentence) {
                starts = SentenceStarts::default();
            }
            if !is_first {
                continue;
            }
            let first =
                firsts.get(firsts.partition_point(|&first| first <= source).saturating_sub(1));
            let is_lower = first
                .is_some_and(|&at| self.prepared.raw(&units[at]).starts_with(char::is_lowercase));
            let is_term =
                unit.is_some_and(|unit| matches!(unit.role, Role::Given(_)) && !unit.keeps_case);
            if !is_lower && (is_term || !piece.is_fixed) {
                let (first, rest) = piece.text.split_at(first_word.len());
                piece.text = (Case::Title.apply_in(target, first) + rest).into();
            }
        }
    }

    /// Puts words in capitals whose source is shouted, and the unlinked words among them or
    /// after them in the same phrase.
    fn carry_shouting(&mut self, target: Language) {
        let units = &self.prepared.units;
        let is_word = |unit: &&Unit| unit.kind == TokenKind::Word && unit.range.len() > 1;
        // Without evidence, a few capitals are an acronym.
        let is_shouted = |unit: &Unit| {
            let is_ordinary =
                (unit.entry.count > 0 || unit.range.len() > 3) && !unit.entry.is_acronym();
            is_word(&unit) && unit.case == Case::Upper && is_ordinary
        };
        if !units.iter().any(is_shouted) {
            return;
        }
        let is_all = units.iter().filter(is_word).all(|unit| unit.case == Case::Upper);
        let mut is_upper: Vec<_> = self
            .pieces
            .iter()
            .map(|piece| Some(is_shouted(self.unit(piece).filter(is_word)?)))
            .collect();
        for (at, piece) in self.pieces.iter().enumerate().skip(1) {
            if piece.source.is_none() && self.continues_phrase(piece) {
                is_upper[at] = is_upper[at - 1].filter(|&is_upper| is_upper);
            }
        }
        let mut before = None;
        for run in is_upper.split_inclusive_mut(Option::is_some) {
            let after = run.last().copied().flatten();
            let between = before.or(after) == Some(true) && after.or(before) == Some(true);
            run.iter_mut().for_each(|is_upper| _ = is_upper.get_or_insert(between));
            before = after;
        }
        for (piece, is_upper) in self.pieces.iter_mut().zip(is_upper) {
            if !piece.is_fixed && (is_all || is_upper == Some(true)) {
                piece.text = Case::Upper.apply_in(target, &piece.text).into();
            }
        }
    }

    /// Stretches the last word that translates each stretched one.
    pub(crate) fn carry_stretching(&mut self) {
        let mut done = None;
        for piece in self.pieces.iter_mut().rev().filter(|piece| !piece.is_fixed) {
            let stretch = piece.source.and_then(|source| self.prepared.units[source].stretch);
            if let Some(stretch) = stretch
                && done != piece.source
                && piece.text.chars().all(char::is_alphabetic)
            {
                let mut text = String::new();
                stretch.write(&piece.text, &mut text);
                (piece.text, done) = (text.into(), piece.source);
            }
        }
    }
}
