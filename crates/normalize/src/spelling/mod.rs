//! Respelling words: candidates from many sources, and a choice among them in context.

mod by_rule;
mod candidates;
mod features;
mod index;
mod letters;
mod memory;
mod network;
mod rewrite;
mod sentence;
mod word;

pub(crate) use features::Choices;
pub(crate) use index::{Sounds, build_index};
pub(crate) use letters::likeness;
pub(crate) use memory::{Annotated, Gold, Memory, Style};
pub(crate) use network::{Network, Trials};
pub(crate) use rewrite::Rewrite;
pub(crate) use sentence::{Cache, Sentence};
pub(crate) use word::{Evidence, Speller};

use crate::{Reason, classifier::highest, piece::Edits, register::Register};

/// A longer word is neither respelt nor split.
pub(crate) const MAX_WORD_BYTES: usize = 64;
/// The log odds that a change needs in a standard line, and in a word that is marked as a name.
const CAUTIOUS_ODDS: f32 = 3.0;

/// The log odds that leaving a word out needs.
const DELETION_ODDS: f32 = 1.5;
/// What a change to a known word loses if its context fits none of the rules for that change.
const AGAINST_RULE_ODDS: f32 = 1.0;

/// How candidates are chosen.
#[derive(Clone, Copy)]
pub(crate) enum Ranking<'a> {
    /// Short forms, repeated letters and swapped letters.
    Basic,
    Rules,
    Learnt(&'a Network),
}

/// The respellings of a line.
pub(crate) fn edits(sentence: &Sentence<'_>, register: Register, ranking: Ranking<'_>) -> Edits {
    let (mut edits, mut choices, mut at) = (Edits::new(), Choices::default(), 0);
    while at < sentence.pieces.len() {
        let custom = sentence.word(at).custom.as_deref().map(|text| (text, Reason::ShortForm));
        let by_rule = || {
            let is_doubtful = register.is_standard && sentence.word(at).entry.listed > 0.0;
            sentence.by_rule(at, register).filter(|_| !is_doubtful)
        };
        let chosen = custom.or_else(|| match ranking {
            Ranking::Basic => by_rule().filter(|(_, reason)| {
                matches!(reason, Reason::ShortForm | Reason::Repetition | Reason::Swap)
            }),
            Ranking::Rules => by_rule().or_else(|| sentence.join_by_rule(at, register)),
            Ranking::Learnt(network) => by_ranker(sentence, at, register, network, &mut choices),
        });
        if let Some((text, reason)) = chosen {
            edits.push((at, text.to_owned(), reason));
            if reason == Reason::Join {
                at += 1;
                edits.push((at, String::new(), reason));
            }
        }
        at += 1;
    }
    edits
}

fn by_ranker<'a>(
    sentence: &Sentence<'a>,
    at: usize,
    register: Register,
    network: &Network,
    choices: &mut Choices<'a>,
) -> Option<(&'a str, Reason)> {
    let (piece, word) = (&sentence.pieces[at], sentence.word(at));
    let is_right = word.entry.listed > 0.0
        || (word.entry.is_known() && !word.is_slang && word.usual.is_none());
    if (register.is_standard && is_right) || sentence.is_literal(at) {
        return None;
    }
    choices.list(sentence, at, register);
    if choices.rows.is_empty() {
        return None;
    }
    let (mut odds, is_name) = (network.odds(&choices.rows), register.marks_as_name(piece));
    let by_rule = sentence.by_rule(at, register).map(|(text, _)| text);
    for (odds, &(text, reason)) in odds.iter_mut().zip(&choices.options) {
        let is_by_rule = by_rule == Some(text);
        *odds += match reason {
            _ if text.is_empty()
                && (is_name
                    || register.is_standard
                    || !piece.key.contains(char::is_alphabetic)) =>
            {
                f32::NEG_INFINITY
            }
            _ if text.is_empty() => -DELETION_ODDS,
            _ if is_name && register.is_standard && !is_by_rule => f32::NEG_INFINITY,
            _ if (register.is_standard || (is_name && !word.is_seen)) && !is_by_rule => {
                -CAUTIOUS_ODDS
            }
            Reason::Context if !is_by_rule && word.entry.listed > 0.0 => -AGAINST_RULE_ODDS,
            _ => 0.0,
        };
    }
    let best = highest(&odds);
    (odds[best] > 0.0).then(|| choices.options[best])
}
