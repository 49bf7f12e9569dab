//! Choosing a candidate with a trained ranker, which must outweigh the cost of being wrong.

use mynah_text::TokenKind;

use super::{Choices, Register, Sentence, channel::is_slip, proposal::Proposal};
use crate::{
    Reason,
    class::Classes,
    ranker::{Network, Style, features::*},
    thresholds::*,
};

impl<'a> Sentence<'a> {
    /// What the ranker makes of the piece at `at`.
    pub(super) fn by_ranker(
        &self,
        at: usize,
        register: Register,
        style: Style,
        network: &Network,
        choices: &mut Choices<'a>,
    ) -> Option<(&'a str, Reason)> {
        let word = self.word(at);
        if (register.is_standard && word.is_real()) || self.is_literal(at) {
            return None;
        }
        let needed = |text: &str, features: &Features, fit: &OfFit| match style {
            Style::Tokens => self.odds_for_token(at, register, fit),
            Style::Sentences => self.odds_for_text(at, register, text, features, fit),
        };
        // Most words are settled before the language models and the networks are asked.
        choices.list(self, at, register, |Proposal { text, odds, features, .. }| {
            let is_by_rule = self.by_rule(at, register).is_some_and(|(ruled, _)| ruled == text);
            let best = OfFit::best(is_by_rule);
            style == Style::Tokens
                || is_by_rule
                || odds + CONTEXT_ODDS > needed(text, features, &best)
        });
        let options =
            choices.options.iter().zip(&choices.rows).filter_map(|(&option, features)| {
                let needed = needed(option.0, features, &features.fit);
                // What the annotation did once or twice does not overrule the tables.
                let is_overruled = style == Style::Sentences
                    && features.place.has_rule > features.fit.is_by_rule
                    && !features.replaced.is_often()
                    && word.is_seen;
                let odds = (needed.is_finite() && !is_overruled).then(|| network.odds(features))?;
                (odds > needed).then_some((odds, option))
            });
        options.reduce(|best, other| if other.0 > best.0 { other } else { best }).map(|best| best.1)
    }

    /// The log odds that a candidate needs among annotated tokens.
    fn odds_for_token(&self, at: usize, register: Register, fit: &OfFit) -> f32 {
        let is_new_name = register.marks_as_name(&self.pieces[at]) && !self.word(at).is_seen;
        TOKEN_ODDS + if is_new_name && fit.is_by_rule == 0.0 { CAUTIOUS_ODDS } else { 0.0 }
    }

    /// The log odds that it needs in running text, which may be unlike any that was annotated.
    fn odds_for_text(
        &self,
        at: usize,
        register: Register,
        text: &str,
        features: &Features,
        fit: &OfFit,
    ) -> f32 {
        let word = self.word(at);
        if fit.is_by_rule > 0.0 {
            let is_guess = self.by_rule(at, register).is_some_and(|(_, reason)| is_slip(reason));
            return if is_guess || (word.is_kept && !word.is_ambiguous) { 0.0 } else { -RULE_ODDS };
        }
        let strangeness = register.strangeness(self.dialect(at));
        match () {
            _ if !self.may_become(at, register, text, features, fit) => f32::INFINITY,
            _ if register.is_standard => CHANGE_ODDS + CAUTIOUS_ODDS,
            _ => {
                CHANGE_ODDS * strangeness.max(0.5)
                    + f32::from(word.is_common()) * STRANGE_LINE_ODDS * strangeness
            }
        }
    }

    /// Whether there is evidence for a change beyond the ranker's word.
    fn may_become(
        &self,
        at: usize,
        register: Register,
        text: &str,
        features: &Features,
        fit: &OfFit,
    ) -> bool {
        let (piece, word) = (&self.pieces[at], self.word(at));
        let [before, after] = [-1, 1].map(|offset| self.classes_near(at, offset));
        let strangeness = register.strangeness(self.dialect(at));
        let doubt = if features.replaced.is_often() { strangeness } else { strangeness.max(0.5) };
        let gain = |[own, next]: [f32; 2]| FIT_SCALE * (own + next);
        let fit = gain(fit.standard_gain).min(gain(fit.noisy_gain));
        let is_noun = word.entry.all_classes.meets(Classes::NOUNS | Classes::INFORMAL);
        match piece.kind {
            _ if register.marks_as_name(piece) => false,
            _ if features.replaced.own + features.replaced.other == 0.0 => {
                !word.is_real() && features.channel.odds >= OfChannel::scaled(GUESS_ODDS)
            }
            _ if register.is_standard => false,
            // In a title or a shouted line, too, a capital may belong to a name: `Tex Mex Grill`.
            _ if piece.has_inner_capital() && strangeness > 0.0 => false,
            // An initial.
            _ if piece.text.len() == 1 && piece.text != piece.key && strangeness > STRANGE_FROM => {
                false
            }
            // Only a particle at the edge of a clause can go.
            TokenKind::Word if text.is_empty() => {
                let leads_on = Classes::PREPOSITION
                    | Classes::DETERMINER
                    | Classes::AUXILIARY
                    | Classes::CONTRACTION
                    | Classes::CONJUNCTION;
                let is_complement = before.meets(leads_on) && !before.meets(Classes::PRONOUN);
                let is_inside = strangeness > 0.0 && !(before | after).meets(Classes::EDGE);
                features.replaced.is_often() && !(word.is_common() && (is_complement || is_inside))
            }
            _ if text.is_empty() => false,
            // An unknown word may be a unit, and a model of version 1 has units among its informal words.
            TokenKind::Number
                if after.meets(Classes::UNIT | Classes::PLURAL | Classes::INFORMAL) =>
            {
                false
            }
            TokenKind::Number if !self.near(at, 1).is_some_and(|next| next.is_native) => false,
            _ if is_noun && !word.is_ambiguous => {
                before != Classes::DETERMINER && fit >= REAL_WORD_FIT * doubt
            }
            _ if word.is_real() || word.is_ambiguous => {
                doubt == 0.0 || fit >= REAL_WORD_FIT * (2.5 * doubt - 1.5)
            }
            _ => true,
        }
    }
}
