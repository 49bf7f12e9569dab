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
pub(crate) use index::build_index;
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
            Ranking::Learnt(network) => {
                choices.list(sentence, at, register);
                let (piece, word) = (&sentence.pieces[at], sentence.word(at));
                if choices.rows.is_empty() || (register.is_standard && word.entry.is_known()) {
                    return None;
                }
                let is_name = register.marks_as_name(piece) && !word.is_seen;
                if is_name && register.is_standard {
                    return None;
                }
                let odds = network.odds(&choices.rows);
                let best = highest(&odds);
                let needed = if register.is_standard || is_name { CAUTIOUS_ODDS } else { 0.0 };
                (odds[best] > needed).then(|| choices.options[best])
            }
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
