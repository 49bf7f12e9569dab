//! The candidates for a word in its line, each with its features.

use bytemuck::Zeroable;
use mynah_text::{Case, TokenKind};
use mynah_vocab::WordId;
use smallvec::SmallVec;

use super::{
    Evidence, Sentence, Style,
    candidates::Candidate,
    channel::Deliberate,
    features::{Features, OfChannel, OfCounts, OfFit, OfPair, OfPlace, OfShape},
    letters::{Letters, common_letters, is_vowel, longest_run},
    memory::{context_keys, target_key},
    rewrite::edit_keys,
};
use crate::{Reason, class::Classes, lexicon::Entry, model::Model, register::Register};

/// Scores of language models, in log10, are divided by this.
pub(super) const FIT_SCALE: f32 = 3.0;

/// A candidate, with the features that do not depend on its context.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    text: String,
    reason: Reason,
    /// Its words in each language model.
    ids: [SmallVec<[WordId; 4]>; 2],
    features: Features,
}

fn log(count: f32) -> f32 {
    if count == 0.0 { 0.0 } else { count.ln_1p() / 2.0 }
}

fn flag(is_set: bool) -> f32 {
    f32::from(is_set)
}

pub(super) fn propose(
    model: &Model,
    evidence: &Evidence<'_>,
    word: &str,
    entry: Entry,
    deliberate: Deliberate,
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
    let of_counts = |[own, other]: [f32; 2]| OfCounts {
        own: log(own),
        other: log(other),
        own_share: own / (seen[0] + 0.3),
        other_share: other / (seen[1] + 0.3),
    };
    let best_prior = candidates.iter().map(Candidate::prior).fold(f32::MIN, f32::max);
    let shape = OfShape {
        length: letters.len().min(12) as f32 / 6.0,
        has_two_letters: flag(letters.len() <= 2),
        has_four_letters: flag(letters.len() <= 4),
        has_digit: flag(word.contains(char::is_numeric)),
        lacks_vowels: flag(!word.contains(is_vowel)),
        has_sign: flag(!word.chars().all(char::is_alphanumeric)),
        is_stretched: flag(longest_run(word) > 2),
        ends_doubled: flag(matches!(letters[..], [.., first, second] if first == second)),
        is_short_form: flag(model.habits.short_form(word).is_some()),
        is_annotated: seen.map(|count| flag(count > 0.0)),
    };
    let of_word = Features {
        shape,
        word: entry.into(),
        kept: of_counts(counts_of(word)),
        is_of_sentences: flag(evidence.style == Style::Sentences),
        ..Features::zeroed()
    };
    let propose = |candidate: Candidate| {
        let (text, meant) = (candidate.text.as_str(), candidate.text.chars().collect::<Letters>());
        let common = common_letters(&letters, &meant);
        let as_word =
            memory.forms(text, evidence.style).fold([0.0; 2], |[kept, all], (form, [own, _])| {
                [kept + own * flag(form == text), all + own]
            });
        let pair = OfPair {
            distance: candidate.distance.min(4.0) / 2.0,
            distance_by_letter: (candidate.distance / letters.len().max(1) as f32 * 3.0).min(2.0),
            behind_best_guess: (best_prior - candidate.prior()).min(4.0) / 2.0,
            is_best_guess: flag(candidate.prior() == best_prior),
            letters_lost: (letters.len() - common).min(4) as f32 / 2.0,
            letters_gained: (meant.len() - common).min(4) as f32 / 2.0,
            loses_no_letter: flag(letters.len() == common),
            starts_alike: flag(letters.first() == meant.first()),
            ends_alike: flag(letters.last() == meant.last()),
            extends: flag(text.starts_with(word)),
            shortens: flag(word.starts_with(text)),
            is_phrase: flag(text.contains(' ')),
            is_removal: flag(text.is_empty()),
            words_with_edit: edit_keys(word, text).map(|key| log(memory.tally(key))),
            words_with_target: log(memory.tally(target_key(text))),
            candidate_kept: log(as_word[0]) / 2.0,
            candidate_changed: (as_word[1] - as_word[0]) / (as_word[1] + 0.3),
            gain_in_noisy_frequency: ((candidate.entry.noisy - entry.noisy) / 3.0).clamp(-1.0, 1.5),
            likeness_in_use: model.likeness_in_use(word, text),
        };
        let channel = OfChannel {
            odds: candidate.odds.map_or(0.0, |(odds, _)| OfChannel::scaled(odds)),
            word_by_letters: (deliberate.ordinariness / 5.0).clamp(-2.0, 1.0),
            word_by_parts: (deliberate.by_parts / 2.0).max(0.0),
            is_usual: flag(usual == Some(text)),
            is_variant: flag(candidate.is_variant),
            is_exclamation: flag(
                candidate.entry.classes == Classes::INTERJECTION
                    || model.habits.initials(word).is_some(),
            ),
        };
        let features = Features {
            candidate: candidate.entry.into(),
            replaced: of_counts(counts_of(text)),
            reasons: candidate.reasons().map(flag),
            pair,
            channel,
            ..of_word
        };
        let is_listed =
            candidate.is_variant || candidate.has(Reason::Context) || usual == Some(text);
        if !is_listed && evidence.screen.is_some_and(|screen| !screen.has_chance(&features)) {
            return None;
        }
        let ids = evidence
            .language_models
            .map(|model| text.split_terminator(' ').map(|word| model.word_id(word)).collect());
        Some(Proposal { reason: candidate.reason(), ids, features, text: candidate.text })
    };
    candidates.into_iter().filter_map(propose).collect()
}

/// The candidates for one piece, and a row of features for each.
#[derive(Default)]
pub(crate) struct Choices<'a> {
    pub(crate) options: Vec<(&'a str, Reason)>,
    pub(crate) rows: Vec<Features>,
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
                Deliberate::default(),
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
        let place = OfPlace {
            foreign_words: (1.0 - register.native) * 2.0,
            informal_words: register.informal.min(0.5) * 4.0,
            is_name: flag(register.marks_as_name(piece)),
            has_capital: flag(Case::of(&piece.text) != Case::Lower),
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
