//! The candidates for a word in its line, each with its features.

use mynah_text::{Case, TokenKind};
use mynah_vocab::WordId;
use smallvec::SmallVec;

use super::{
    Evidence, Register, Sentence,
    candidate::Candidate,
    channel::Deliberate,
    proposal::{Proposal, log, propose},
};
use crate::{
    Reason,
    class::Classes,
    lexicon::Entry,
    ranker::{Style, features::*, memory::context_keys},
};

/// The candidates for one piece, and a row of features for each.
#[derive(Default)]
pub(crate) struct Choices<'a> {
    pub(crate) options: Vec<(&'a str, Reason)>,
    pub(crate) rows: Vec<Features>,
    /// In each language model: for the piece itself, and then for each option.
    fits: [Vec<[f32; 2]>; 2],
}

impl<'a> Choices<'a> {
    /// There are none unless one of them `may_win`.
    pub(crate) fn list(
        &mut self,
        sentence: &Sentence<'a>,
        at: usize,
        register: Register,
        may_win: impl Fn(&Proposal) -> bool,
    ) {
        self.options.clear();
        self.rows.clear();
        let (piece, word) = (&sentence.pieces[at], sentence.word(at));
        let Some(evidence) = &sentence.speller.evidence else { return };
        let is_open = || {
            evidence.style == Style::Tokens
                || (piece.kind != TokenKind::Punctuation || piece.text == "&")
                    && sentence.stands_apart(at)
        };
        if word.proposals.iter().any(&may_win) && is_open() {
            self.add(sentence, evidence, at, &word.proposals, register);
            self.options.extend(
                word.proposals.iter().map(|proposal| (proposal.text.as_str(), proposal.reason)),
            );
        }
        let is_rarer = |entry: Entry| {
            [0, 1].iter().any(|&offset| {
                sentence.word(at + offset).entry.frequency() < entry.frequency() + 1.5
            })
        };
        if let Some((text, entry)) =
            sentence.joined(at).filter(|&(_, entry)| is_rarer(entry) && is_open())
        {
            let (model, found) =
                (sentence.speller.model, Candidate::new(text, entry, Reason::Join));
            let (own, none) = (word.entry, Deliberate::default());
            let join = propose(model, evidence, &piece.key, own, none, None, vec![found]);
            if join.iter().any(may_win) {
                self.add(sentence, evidence, at, &join, register);
                self.options.push((text, Reason::Join));
            }
        }
    }

    fn add(
        &mut self,
        sentence: &Sentence<'a>,
        evidence: &Evidence<'_>,
        at: usize,
        proposals: &[Proposal],
        register: Register,
    ) {
        let (pieces, memory) = (sentence.pieces, evidence.memory);
        let len = 1 + usize::from(proposals[0].reason == Reason::Join);
        // The language models saw no markup.
        let is_text = |at: &usize| !pieces[*at].is_markup();
        let mut before =
            (at.saturating_sub(4)..at).rev().filter(is_text).map(|at| sentence.word(at));
        let (last, second_last) = (before.next(), before.next());
        let next = (at + len..pieces.len()).take(4).find(is_text).map(|at| sentence.word(at));
        for (which, fits) in self.fits.iter_mut().enumerate() {
            let history = [second_last, last]
                .map(|word| word.map_or(WordId::START, |word| word.ids(evidence)[which].ends[1]));
            let own: SmallVec<[_; 2]> =
                (at..at + len).map(|at| sentence.word(at).ids(evidence)[which].own).collect();
            let mut phrases = std::iter::once(&own[..])
                .chain(proposals.iter().map(|proposal| &proposal.ids[which][..]));
            fits.clear();
            let next = next.map_or(WordId::END, |word| word.ids(evidence)[which].ends[0]);
            evidence.language_models[which].fit(history, &mut phrases, next, fits);
        }

        let (piece, by_rule) = (&pieces[at], sentence.by_rule(at, register).map(|(text, _)| text));
        let contexts = context_keys(pieces, at);
        let seen =
            contexts.map(|key| if sentence.word(at).is_seen { memory.tally(key) } else { 0.0 });
        let is_odd = |word: Option<&super::word::Word>| {
            flag(word.is_some_and(|word| !word.is_native && word.classes == Classes::default()))
        };
        let place = OfPlace {
            foreign_words: (1.0 - register.native) * 2.0,
            informal_words: register.informal.min(0.5) * 4.0,
            is_name: flag(register.marks_as_name(piece)),
            has_capital: flag(piece.case != Case::Lower),
            is_first: flag(last.is_none()),
            is_last: flag(next.is_none_or(|word| word.classes == Classes::EDGE)),
            follows_unknown: is_odd(last),
            precedes_unknown: is_odd(next),
            follows_number: flag(last.is_some_and(|word| word.classes.meets(Classes::NUMBER))),
            has_rule: flag(by_rule.is_some()),
            seen_beside: seen.map(log),
        };
        let [standard, noisy] = &self.fits;
        let total = |fit: [f32; 2]| fit[0] + fit[1];
        let best = (1..=proposals.len())
            .map(|at| total(standard[at]) + total(noisy[at]))
            .fold(f32::MIN, f32::max);
        let scaled = |log10: f32| (log10 / FIT_SCALE).clamp(-2.5, 2.5);
        for (proposal, (ours, theirs)) in
            proposals.iter().zip(standard[1..].iter().zip(&noisy[1..]))
        {
            let share = |side: usize| {
                if seen[side] > 0.0 {
                    memory.tally(contexts[side].text(&proposal.text)) / (seen[side] + 0.3)
                } else {
                    0.0
                }
            };
            let fit = OfFit {
                is_by_rule: flag(by_rule == Some(&proposal.text)),
                share_beside: [0, 1].map(share),
                standard_gain: [0, 1].map(|at| scaled(ours[at] - standard[0][at])),
                noisy_gain: [0, 1].map(|at| scaled(theirs[at] - noisy[0][at])),
                standard_score: ours.map(|score| scaled(score + 3.0)),
                noisy_score: theirs.map(|score| scaled(score + 3.0)),
                behind_best_fit: scaled(best - total(*ours) - total(*theirs)),
                noisy_score_of_word: scaled(total(noisy[0]) + 6.0),
            };
            self.rows.push(Features { place, fit, ..proposal.features });
        }
    }
}
