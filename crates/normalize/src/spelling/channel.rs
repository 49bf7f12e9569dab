//! The noisy channel (Kernighan, Church and Gale 1990), with room for words that no lexicon has.
//!
//! A spelling `s` stands for the word `w` with odds `P(w) P(s | w) / P(s)`, where `P(s)` is how often
//! `s` is written on purpose. That is never zero: it is estimated from the letters of `s`, from the
//! known words that it is made of, and from its count in training. All values are log10, and
//! frequencies are in a billion words.

use std::f32::consts::LN_10;

use super::candidate::Candidate;
use crate::{
    Reason,
    class::Classes,
    habits::Habits,
    letters::{Letters, common_ends, common_letters, is_vowel, longest_run},
    lexicon::{CERTAIN, Lexicon},
    model::Model,
    thresholds::*,
};

/// By length, the frequency as a word of its own of a spelling that looks as much like one as its
/// neighbour does. Any short string may be an abbreviation or a name.
const UNLISTED: [f32; 10] = [5.0, 5.0, 4.5, 3.3, 2.1, 1.4, 0.7, 0.1, -0.4, -0.8];
/// The most that unusual letters take from that, since names and foreign words have them too.
const ODD_LETTERS: f32 = 1.5;
/// How much rarer a derived word or a compound is than its rarest part.
const DERIVED: f32 = 2.3;
/// How much rarer a form that the lists do not derive is than its stem.
const INFLECTED: f32 = 1.0;
/// The commonest words are typed so often that they are mistyped no more than one this frequent.
const PRACTISED: f32 = 5.7;

/// A shorter word is not taken for a slip.
const MIN_LETTERS: usize = 4;

/// How frequent a spelling is as a word of its own, by each kind of evidence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deliberate {
    pub(super) ordinariness: f32,
    /// As a whole, and as a form of an unlisted stem.
    by_length: [f32; 2],
    pub(super) by_parts: f32,
    by_standard_text: f32,
    by_noisy_text: f32,
}

impl Deliberate {
    pub(super) fn of(word: &str, model: &Model) -> Self {
        let (Model { lexicon, habits, .. }, letters) = (model, model.letters());
        let (entry, none) = (lexicon.get(word), f32::NEG_INFINITY);
        let open = Classes::NOUN | Classes::VERB | Classes::ADJECTIVE | Classes::INFORMAL;
        let frequency = |part: &str| {
            let entry = lexicon.target(part);
            let is_stem = entry
                .all_classes
                .meets(open | Classes::PLURAL | Classes::GERUND | Classes::PAST | Classes::NAME)
                || entry.all_classes == Classes::default();
            if part.len() > 2 && entry.is_known() && is_stem { entry.frequency() } else { none }
        };
        let [prefixes, suffixes] = &habits.affixes;
        let stems = prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix));
        let bare = suffixes.iter().filter_map(|suffix| word.strip_suffix(suffix));
        // `glid-ing`, `apolog-ist`, `starr-ing`
        let stem = |bare: &str| {
            let undoubled = matches!(bare.as_bytes(), [.., a, b] if a == b && a.is_ascii())
                .then(|| frequency(&bare[..bare.len() - 1]));
            ["", "e", "y"]
                .map(|end| frequency(&[bare, end].concat()))
                .into_iter()
                .chain(undoubled)
                .fold(none, f32::max)
        };
        let compounds = word.char_indices().skip(3).map(|(at, _)| {
            let (first, second) = word.split_at(at);
            let rarer_by = if first.len().min(second.len()) > 3 { 0.0 } else { 1.0 };
            frequency(first).min(frequency(second)) - rarer_by
        });
        let by_parts =
            stems.map(frequency).chain(bare.map(stem)).chain(compounds).fold(none, f32::max);
        // An inflected word is as easily unlisted as its stem.
        let inflected = habits.inflections.iter().find_map(|ending| word.strip_suffix(ending));
        let by_length = |word: &str| UNLISTED[word.chars().count().min(UNLISTED.len() - 1)];
        let mut variant = none;
        for rewrite in
            habits.variants.iter().chain(&habits.reverse_variants).filter(|_| word.len() > 4)
        {
            rewrite
                .apply(word, &mut String::new(), |other| variant = variant.max(frequency(other)));
        }
        // One or two occurrences are as likely to be slips, and so is a share of any number.
        let seen = |frequency: f32, doubt| if frequency > 0.0 { frequency - doubt } else { none };
        Self {
            ordinariness: letters.ordinariness(word),
            by_length: [
                by_length(word),
                inflected.map_or(none, |stem| by_length(stem) - INFLECTED),
            ],
            by_parts: (by_parts.min(5.0) - DERIVED)
                .max(inflected.map_or(none, stem).min(4.0) - INFLECTED),
            by_standard_text: seen(entry.frequency(), if entry.is_known() { 0.0 } else { 0.7 })
                .max(variant),
            by_noisy_text: seen(
                entry.noisy,
                if entry.noisy > 2.8 || entry.noisy_capitals > 0.5 { 1.0 } else { 2.5 },
            ),
        }
    }

    /// The odds that `word` stands for a candidate, and the likeliest way in which it came about.
    pub(super) fn odds(
        self,
        word: &str,
        candidate: &Candidate,
        model: &Model,
    ) -> Option<(f32, Reason)> {
        let (lexicon, letters) = (&model.lexicon, model.letters());
        let frequency =
            match candidate.text.split_once(' ').filter(|_| candidate.has(Reason::Split)) {
                // Words that are run together belong together more than chance has it.
                Some((first, rest)) => {
                    lexicon.get(first).frequency() + lexicon.get(rest).frequency() - CERTAIN + 1.0
                }
                None => candidate.entry.frequency().min(PRACTISED),
            };
        let oddness = candidate.text.split(' ').map(|part| letters.ordinariness(part)).sum::<f32>()
            - self.ordinariness;
        let [whole, inflected] =
            self.by_length.map(|own| own - (0.5 * oddness).clamp(0.0, ODD_LETTERS));
        let own = whole.max(self.by_standard_text);
        let odds = |reason| {
            let own = match reason {
                // Noisy text is full of these, however they are meant.
                _ if !is_slip(reason) => own,
                Reason::Split => own.max(self.by_noisy_text),
                // `realy` only seems to be derived.
                _ if candidate.distance <= 0.4 && word.len() > 4 => {
                    own.max(self.by_noisy_text - 1.0)
                }
                _ => own.max(inflected).max(self.by_noisy_text).max(self.by_parts),
            };
            let rate = rate(word, candidate, reason, lexicon)?;
            let is_guess =
                matches!(reason, Reason::Sound | Reason::Typo) && !candidate.is_by_pattern;
            let doubt = if is_guess {
                doubt(word, &candidate.text, reason, oddness, &model.habits)
            } else {
                0.0
            };
            Some((frequency + rate - doubt - own, reason))
        };
        let all = WAYS.into_iter().rev().filter(|&reason| candidate.has(reason)).filter_map(odds);
        all.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The candidate that a word means wherever it stands, if there is a safe one: what the table has, or
/// one whose odds are high enough against the word itself and all its rivals together.
pub(super) fn usual<'c>(
    word: &str,
    is_known: bool,
    candidates: &'c [Candidate],
) -> Option<(&'c Candidate, Reason)> {
    if let Some(listed) = candidates.iter().find(|candidate| candidate.has(Reason::ShortForm)) {
        return Some((listed, Reason::ShortForm));
    }
    let weighed = || candidates.iter().filter_map(|candidate| Some((candidate, candidate.odds?)));
    let (best, (odds, reason)) = weighed().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    // Any reading of a stretched word is better than none.
    let is_stretched =
        |candidate: &Candidate| longest_run(word) > 2 && candidate.has(Reason::Repetition);
    let is_rival =
        |other: &Candidate| other.text != best.text && !(is_stretched(best) && is_stretched(other));
    let rivals: f32 =
        weighed().filter(|(other, _)| is_rival(other)).map(|(_, (odds, _))| 10f32.powf(odds)).sum();
    let is_likely = odds * LN_10 - rivals.ln_1p() > CHANGE_ODDS;
    let is_word = best.entry.is_plain() || (best.entry.is_known() && reason == Reason::Repetition);
    (is_likely && is_word && !is_known).then_some((best, reason))
}

/// The ways from a word to a spelling that need no table, the most telling first.
const WAYS: [Reason; 9] = [
    Reason::Repetition,
    Reason::Apostrophe,
    Reason::Digits,
    Reason::Ending,
    Reason::Swap,
    Reason::Vowels,
    Reason::Sound,
    Reason::Typo,
    Reason::Split,
];

/// Whether this way is an accident, and no habit of informal writing.
pub(super) fn is_slip(reason: Reason) -> bool {
    matches!(reason, Reason::Swap | Reason::Vowels | Reason::Sound | Reason::Typo | Reason::Split)
}

/// `P(s | w)`: how often the candidate is written as `word` in this way, if it ever is.
fn rate(word: &str, candidate: &Candidate, reason: Reason, lexicon: &Lexicon) -> Option<f32> {
    let (text, distance, classes) =
        (candidate.text.as_str(), candidate.distance, candidate.entry.all_classes);
    let differs = |end: fn(&str) -> Option<char>| f32::from(end(word) != end(text));
    // Writers take care over the first letter, and another last one often makes another word.
    let slips = || {
        -1.8 - 1.8 * distance
            - 1.2 * (distance - 1.0).max(0.0)
            - 1.2 * differs(|word| word.chars().next())
            - 0.7 * differs(|word| word.chars().next_back())
    };
    let digits = word.chars().filter(char::is_ascii_digit).count();
    Some(match reason {
        // Digits at an edge mostly count or name something: `3mo`, `4th`, `ps4`.
        Reason::Digits
            if digits > 1
                || word.ends_with(|c: char| c.is_ascii_digit() && c != '8' && c != '1') =>
        {
            return None;
        }
        Reason::Digits if word.starts_with(|c: char| c.is_ascii_digit()) => {
            (word.len() > 4 && word.starts_with(['2', '4'])).then_some(-2.0)?
        }
        Reason::Digits => 0.5,
        _ if digits > 0 || word.chars().all(|letter| word.starts_with(letter)) => return None,
        // A hyphen or another sign is typed on purpose.
        _ if !word.chars().all(|c| c.is_alphabetic() || c == '\'') => return None,
        Reason::Repetition if longest_run(word) > 2 => -0.5 * distance.min(2.0),
        // The doubled letter of a short form, as in `cuss`, is no evidence for what that stands for.
        Reason::Repetition if text.len() >= word.len() || distance > 0.5 => return None,
        Reason::Repetition if word.starts_with(text) => -2.4,
        Reason::Repetition if word.len() <= 5 => -3.2,
        Reason::Repetition => -2.8,
        Reason::Apostrophe if text.contains('-') => -4.0,
        Reason::Apostrophe => -0.7,
        Reason::Ending
            if classes.meets(Classes::GERUND) && word.trim_end_matches('\'').ends_with("in") =>
        {
            -0.7
        }
        Reason::Ending if word.ends_with('z') || word.contains('\'') => -1.7,
        Reason::Ending => -3.0,
        // With few letters, or far from any word, a spelling has too many readings.
        _ if word.contains('\'')
            || word.chars().count() < MIN_LETTERS
            || distance > 0.25 * text.len() as f32 + 0.25
                && !candidate.is_by_pattern
                && word.contains(is_vowel) =>
        {
            return None;
        }
        _ if text.contains(' ') && reason != Reason::Split => return None,
        Reason::Swap => slips() + 0.3,
        Reason::Vowels if !word.contains(is_vowel) => -2.3,
        Reason::Vowels => slips() + 0.25,
        Reason::Sound if candidate.is_by_pattern => slips().max(-2.8),
        Reason::Sound => slips() + 0.2,
        Reason::Split => {
            // Other words form compounds, which a word list may lack.
            let closed = Classes::PRONOUN | Classes::DETERMINER | Classes::CONTRACTION;
            let is_closed = |part: &str| {
                lexicon.get(part).classes.meets(closed) && lexicon.get(part).listed >= 7.0
            };
            let is_plain = text.split(' ').all(|part| part.len() > 1) && distance < 0.5;
            (is_plain && text.split(' ').any(is_closed)).then_some(if word.len() > 5 {
                -2.5
            } else {
                -3.3
            })?
        }
        _ => slips(),
    })
}

/// How much less likely a guess is for having letters that `meant` lacks. People leave letters out
/// and double them, but a wrong letter has a cause, and mostly leaves a word looking odd. So a
/// wrong letter without a cause, and a second surplus one, each make a guess ten times rarer.
fn doubt(word: &str, meant: &str, reason: Reason, oddness: f32, habits: &Habits) -> f32 {
    let [mut typed, mut right]: [Letters; 2] = [word, meant].map(|word| word.chars().collect());
    let surplus = typed.len() - common_letters(&typed, &right);
    typed.dedup();
    right.dedup();
    let wrong = typed.len() - common_letters(&typed, &right);
    if wrong == 0 || longest_run(word) > 2 {
        return 0.0;
    }
    let (start, end) = common_ends(word, meant);
    let [typed, right] = [word, meant].map(|word| &word[start..word.len() - end]);
    // A finger hits a key beside the one that it aims at, or beside one that it hits as well.
    let beside = word[..start]
        .chars()
        .next_back()
        .into_iter()
        .chain(word[word.len() - end..].chars().next());
    let aims = || right.chars().chain(beside.clone().filter(|_| typed.len() > right.len()));
    let is_stray = |letter| aims().all(|aim| habits.are_far_apart(letter, aim));
    let has_no_cause = reason == Reason::Typo && typed.chars().any(is_stray);
    f32::from(has_no_cause) + f32::from(surplus > 1) + 0.5 * (1.0 - oddness).clamp(0.0, 2.0)
}
