//! The features of a candidate that do not depend on its context.

use bytemuck::Zeroable;
use mynah_vocab::WordId;
use smallvec::SmallVec;

use super::{Evidence, candidate::Candidate, channel::Deliberate};
use crate::{
    Reason,
    class::Classes,
    letters::{Letters, common_letters, edit_keys, is_vowel, longest_run},
    lexicon::Entry,
    model::Model,
    ranker::{Style, features::*, memory::target_key},
    thresholds::*,
};

/// A candidate with those features.
#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(super) text: String,
    pub(super) reason: Reason,
    /// Its words in each language model.
    pub(super) ids: [SmallVec<[WordId; 4]>; 2],
    /// Its log odds without context, or infinity while the ranker is in training.
    pub(super) odds: f32,
    pub(super) features: Features,
}

pub(super) fn log(count: f32) -> f32 {
    if count == 0.0 { 0.0 } else { count.ln_1p() / 2.0 }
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
        let odds = evidence.screen.map_or(f32::INFINITY, |screen| screen.odds_alone(&features));
        if !is_listed && odds <= HOPELESS {
            return None;
        }
        let ids = evidence
            .language_models
            .map(|model| text.split_terminator(' ').map(|word| model.word_id(word)).collect());
        Some(Proposal { reason: candidate.reason(), ids, odds, features, text: candidate.text })
    };
    candidates.into_iter().filter_map(propose).collect()
}
