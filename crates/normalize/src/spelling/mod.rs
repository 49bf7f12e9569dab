//! Respelling words: candidates from many sources, and a choice among them in context.

mod by_ranker;
mod by_rule;
mod candidate;
mod channel;
mod choices;
mod informality;
mod proposal;
mod register;
mod search;
mod sentence;
mod speller;
mod word;

pub(crate) use choices::Choices;
pub(crate) use register::Register;
pub(crate) use sentence::{Cache, Sentence};
pub(crate) use speller::{Evidence, Speller};

use crate::{
    Reason,
    piece::Edits,
    ranker::{Network, Style},
};

/// How candidates are chosen.
#[derive(Clone, Copy)]
pub(crate) enum Ranking<'a> {
    Off,
    /// Short forms, repeated letters and swapped letters.
    Basic,
    Rules,
    Learnt(&'a Network),
}

/// The respellings of a line, which is running text or annotated tokens.
pub(crate) fn edits(
    sentence: &Sentence<'_>,
    register: Register,
    ranking: Ranking<'_>,
    style: Style,
) -> Edits {
    let (mut edits, mut choices, mut at) = (Edits::new(), Choices::default(), 0);
    while at < sentence.pieces.len() && !matches!(ranking, Ranking::Off) {
        let custom = sentence.word(at).custom.as_deref().map(|text| (text, Reason::ShortForm));
        let initials = || {
            let phrase = sentence.initials(at, register).filter(|_| style == Style::Sentences);
            Some((phrase?, Reason::Initials))
        };
        let by_rule = || {
            let is_doubtful = register.is_standard && sentence.word(at).is_real();
            sentence.by_rule(at, register).filter(|_| !is_doubtful)
        };
        let chosen = custom.or_else(initials).or_else(|| match ranking {
            Ranking::Off | Ranking::Basic => by_rule().filter(|(_, reason)| {
                matches!(reason, Reason::ShortForm | Reason::Repetition | Reason::Swap)
            }),
            Ranking::Rules => by_rule().or_else(|| sentence.join_by_rule(at, register)),
            Ranking::Learnt(network) => {
                sentence.by_ranker(at, register, style, network, &mut choices)
            }
        });
        // Annotators leave signs alone.
        let is_sign = || !sentence.pieces[at].key.contains(char::is_alphanumeric);
        if let Some((text, reason)) =
            chosen.filter(|_| style == Style::Sentences || custom.is_some() || !is_sign())
        {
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
