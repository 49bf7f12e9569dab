//! What the ranker is told about a candidate. Values are scaled to lie around 0 to 1.

use mynah_text::{Case, TokenKind};
use mynah_vocab::WordId;
use smallvec::SmallVec;

use super::{
    Evidence, Sentence, Style,
    candidates::Candidate,
    letters::{Letters, common_letters, is_vowel, longest_run},
    memory::{context_keys, target_key},
    rewrite::edit_keys,
};
use crate::{Reason, class::Classes, lexicon::Entry, model::Model, register::Register};

const FIXED: usize = 70;
const CONTEXTUAL: usize = 26;
pub(super) const FEATURES: usize = FIXED + CONTEXTUAL;

/// Where the counts of the word itself and of the candidate start, and how many features a place has.
const KEPT: usize = 20;
const REPLACED: usize = 33;
const OF_PLACE: usize = 13;

pub(crate) type Row = [f32; FEATURES];

/// The log odds that the ranker starts from, and learns to correct: with little annotation, it then
/// follows the rules and the most frequent replacement.
pub(super) fn prior(row: &Row) -> f32 {
    let (by_rule, kept, replaced) = (row[FIXED + OF_PLACE], row[KEPT + 2], row[REPLACED + 2]);
    -3.0 + 5.0 * by_rule + 5.0 * replaced - 4.0 * kept
}

/// The first feature after the fixed ones is the style.
pub(super) fn is_of_sentences(row: &Row) -> bool {
    row[FIXED] > 0.0
}

/// Clears all that depends on the line.
pub(super) fn forget_context(row: &mut Row) {
    row[FIXED + 1..].fill(0.0);
}

/// A candidate, with the features that do not depend on its context.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    text: String,
    reason: Reason,
    /// Its words in each language model.
    ids: [SmallVec<[WordId; 4]>; 2],
    fixed: [f32; FIXED],
}

fn log(count: f32) -> f32 {
    if count == 0.0 { 0.0 } else { count.ln_1p() / 2.0 }
}

fn flag(is_set: bool) -> f32 {
    f32::from(is_set)
}

/// Joins groups of values that make up exactly `N`.
fn joined<const N: usize>(groups: &[&[f32]]) -> [f32; N] {
    let (mut values, mut at) = ([0.0; N], 0);
    for group in groups {
        values[at..at + group.len()].copy_from_slice(group);
        at += group.len();
    }
    debug_assert_eq!(at, N);
    values
}

fn of_entry(entry: Entry) -> [f32; 9] {
    [
        entry.listed / 5.0,
        entry.standard / 5.0,
        entry.noisy / 5.0,
        flag(entry.is_known()),
        entry.standard_capitals,
        entry.noisy_capitals,
        flag(entry.classes.meets(Classes::NAME)),
        flag(entry.classes.meets(Classes::INTERJECTION)),
        flag(entry.classes.meets(Classes::INFORMAL | Classes::FOREIGN)),
    ]
}

pub(super) fn propose(
    model: &Model,
    evidence: &Evidence<'_>,
    word: &str,
    entry: Entry,
    usual: Option<&str>,
    candidates: Vec<Candidate>,
) -> Vec<Proposal> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let (memory, letters) = (evidence.memory, word.chars().collect::<Letters>());
    let forms: Vec<_> = memory.forms(word, evidence.style).collect();
    let counts_of =
        |text: &str| forms.iter().find(|(form, _)| *form == text).map_or([0.0; 2], |form| form.1);
    let seen = [0, 1].map(|style| forms.iter().map(|(_, counts)| counts[style]).sum::<f32>());
    let of_counts = |[own, other]: [f32; 2]| {
        [log(own), log(other), own / (seen[0] + 0.3), other / (seen[1] + 0.3)]
    };
    let best_prior = candidates.iter().map(Candidate::prior).fold(f32::MIN, f32::max);
    let of_word = [
        letters.len().min(12) as f32 / 6.0,
        flag(letters.len() <= 2),
        flag(letters.len() <= 4),
        flag(word.contains(char::is_numeric)),
        flag(!word.contains(is_vowel)),
        flag(!word.chars().all(char::is_alphanumeric)),
        flag(longest_run(word) > 2),
        flag(letters.len() > 1 && letters[letters.len() - 1] == letters[letters.len() - 2]),
        flag(model.habits.short_form(word).is_some()),
        flag(seen[0] > 0.0),
        flag(seen[1] > 0.0),
    ];
    let (of_entry_of_word, of_kept) = (of_entry(entry), of_counts(counts_of(word)));
    let propose = |candidate: Candidate| {
        let (text, meant) = (candidate.text.as_str(), candidate.text.chars().collect::<Letters>());
        let common = common_letters(&letters, &meant);
        let [edit, edit_after_letter] = edit_keys(word, text).map(|key| log(memory.tally(key)));
        let as_word =
            memory.forms(text, evidence.style).fold([0.0; 2], |[kept, all], (form, [own, _])| {
                [kept + own * flag(form == text), all + own]
            });
        let of_pair = [
            candidate.distance.min(4.0) / 2.0,
            (candidate.distance / letters.len().max(1) as f32 * 3.0).min(2.0),
            (best_prior - candidate.prior()).min(4.0) / 2.0,
            flag(candidate.prior() == best_prior),
            (letters.len() - common).min(4) as f32 / 2.0,
            (meant.len() - common).min(4) as f32 / 2.0,
            flag(letters.len() == common),
            flag(letters.first() == meant.first()),
            flag(letters.last() == meant.last()),
            flag(text.starts_with(word)),
            flag(word.starts_with(text)),
            flag(text.contains(' ')),
            flag(text.is_empty()),
            edit,
            edit_after_letter,
            log(memory.tally(target_key(text))),
            log(as_word[0]) / 2.0,
            (as_word[1] - as_word[0]) / (as_word[1] + 0.3),
            ((candidate.entry.noisy - entry.noisy) / 3.0).clamp(-1.0, 1.5),
            model.likeness_in_use(word, text),
        ];
        let fixed = joined(&[
            &of_word,
            &of_entry_of_word,
            &of_kept,
            &of_entry(candidate.entry),
            &of_counts(counts_of(text)),
            &candidate.reasons().map(flag),
            &of_pair,
        ]);
        let row = || {
            joined(&[&fixed, &[flag(evidence.style == Style::Sentences)], &[0.0; CONTEXTUAL - 1]])
        };
        let is_listed = candidate.has(Reason::Context) || usual == Some(text);
        if !is_listed && evidence.screen.is_some_and(|screen| !screen.has_chance(&row())) {
            return None;
        }
        let ids = evidence
            .language_models
            .map(|model| text.split_terminator(' ').map(|word| model.word_id(word)).collect());
        Some(Proposal { reason: candidate.reason(), ids, fixed, text: candidate.text })
    };
    candidates.into_iter().filter_map(propose).collect()
}

/// The candidates for one piece, and a row of features for each.
#[derive(Default)]
pub(crate) struct Choices<'a> {
    pub(crate) options: Vec<(&'a str, Reason)>,
    pub(crate) rows: Vec<Row>,
    /// In each language model: for the piece itself, and then for each option.
    fits: [Vec<[f32; 2]>; 2],
}

impl<'a> Choices<'a> {
    pub(crate) fn list(&mut self, sentence: &Sentence<'a>, at: usize, register: Register) {
        self.options.clear();
        self.rows.clear();
        let (piece, word) = (&sentence.pieces[at], sentence.word(at));
        let Some(evidence) = &sentence.speller.evidence else { return };
        if evidence.style == Style::Sentences
            && (piece.kind == TokenKind::Punctuation && piece.text != "&"
                || !sentence.stands_apart(at))
        {
            return;
        }
        if !word.proposals.is_empty() {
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
        if let Some((text, entry)) = sentence.joined(at).filter(|&(_, entry)| is_rarer(entry)) {
            let join = propose(
                sentence.speller.model,
                evidence,
                &piece.key,
                word.entry,
                None,
                vec![Candidate::new(text, entry, Reason::Join)],
            );
            if !join.is_empty() {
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
                .map(|word| word.map_or(WordId::START, |word| word.as_neighbour[which][1]));
            let own: SmallVec<[_; 2]> =
                (at..at + len).map(|at| sentence.word(at).ids[which]).collect();
            let mut phrases = std::iter::once(&own[..])
                .chain(proposals.iter().map(|proposal| &proposal.ids[which][..]));
            fits.clear();
            evidence.language_models[which].fit(
                history,
                &mut phrases,
                next.map_or(WordId::END, |word| word.as_neighbour[which][0]),
                fits,
            );
        }

        let (piece, by_rule) = (&pieces[at], sentence.by_rule(at, register).map(|(text, _)| text));
        let contexts = context_keys(pieces, at);
        let seen =
            contexts.map(|key| if sentence.word(at).is_seen { memory.tally(key) } else { 0.0 });
        let is_odd = |word: Option<&super::word::Word>| {
            flag(word.is_some_and(|word| !word.is_native && word.classes == Classes::default()))
        };
        let of_place = [
            flag(evidence.style == Style::Sentences),
            (1.0 - register.native) * 2.0,
            register.informal.min(0.5) * 4.0,
            flag(register.marks_as_name(piece)),
            flag(Case::of(&piece.text) != Case::Lower),
            flag(last.is_none()),
            flag(next.is_none_or(|word| word.classes == Classes::EDGE)),
            is_odd(last),
            is_odd(next),
            flag(last.is_some_and(|word| word.classes.meets(Classes::NUMBER))),
            flag(by_rule.is_some()),
            log(seen[0]),
            log(seen[1]),
        ];
        let [standard, noisy] = &self.fits;
        let total = |fit: [f32; 2]| fit[0] + fit[1];
        let best = (1..=proposals.len())
            .map(|at| total(standard[at]) + total(noisy[at]))
            .fold(f32::MIN, f32::max);
        let scaled = |log10: f32| (log10 / 3.0).clamp(-2.5, 2.5);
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
            let of_fit = [
                flag(by_rule == Some(&proposal.text)),
                share(0),
                share(1),
                scaled(ours[0] - standard[0][0]),
                scaled(ours[1] - standard[0][1]),
                scaled(theirs[0] - noisy[0][0]),
                scaled(theirs[1] - noisy[0][1]),
                scaled(ours[0] + 3.0),
                scaled(ours[1] + 3.0),
                scaled(theirs[0] + 3.0),
                scaled(theirs[1] + 3.0),
                scaled(best - total(*ours) - total(*theirs)),
                scaled(total(noisy[0]) + 6.0),
            ];
            self.rows.push(joined(&[&proposal.fixed, &of_place, &of_fit]));
        }
    }
}
