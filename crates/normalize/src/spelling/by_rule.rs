//! Choosing a candidate without a trained ranker. The rules would rather miss a word than spoil one.

use mynah_text::{Case, TokenKind};

use super::{
    Sentence,
    candidates::Candidate,
    letters::{is_vowel, longest_run},
};
use crate::{Reason, class::Classes, habits::Reading, lexicon::Lexicon, register::Register};

/// The candidate that `word` means wherever it stands, if there is a safe one.
pub(super) fn usual<'c>(
    word: &str,
    is_known: bool,
    lexicon: &Lexicon,
    candidates: &'c [Candidate],
) -> Option<(&'c Candidate, Reason)> {
    let (len, run) = (word.chars().count(), longest_run(word));
    let ends_doubled = word.chars().rev().nth(1) == word.chars().next_back();
    // Other words, prepositions too, form compounds that a word list may lack.
    let has_function_word = |words: &str| {
        let closed = Classes::PRONOUN | Classes::DETERMINER | Classes::CONTRACTION;
        let entries = || words.split(' ').map(|word| (word.len(), lexicon.get(word)));
        entries().all(|(len, _)| len > 1)
            && entries().any(|(_, entry)| entry.classes.meets(closed) && entry.listed >= 7.0)
    };
    let is_safe = |candidate: &Candidate, reason: Reason| {
        let frequency = candidate.entry.frequency();
        let is_plain = candidate.entry.is_plain();
        let starts_alike = candidate.text.chars().next() == word.chars().next();
        match reason {
            Reason::ShortForm => true,
            _ if is_known || !candidate.entry.is_known() => false,
            Reason::Repetition => {
                (run > 2 && (len > 3 || frequency >= 6.0))
                    || (ends_doubled && len > 3 && is_plain && frequency >= 4.5)
            }
            Reason::Apostrophe => len > 3 && is_plain && frequency >= 3.0,
            Reason::Digits => {
                len > 2
                    && is_plain
                    && !word.ends_with(|c: char| c.is_ascii_digit() && c != '8' && c != '1')
            }
            Reason::Ending if candidate.entry.all_classes.meets(Classes::GERUND) => {
                len > 4 && !word.ends_with("ng")
            }
            Reason::Ending => {
                len > 4
                    && is_plain
                    && frequency
                        >= if candidate.entry.classes.meets(Classes::PLURAL | Classes::PRESENT) {
                            3.0
                        } else {
                            4.5
                        }
            }
            Reason::Swap => {
                len > 3 && is_plain && starts_alike && frequency >= if len > 5 { 3.5 } else { 5.0 }
            }
            Reason::Vowels => {
                is_plain
                    && starts_alike
                    && frequency >= 4.5
                    && (len > 5 || (len > 3 && !word.contains(is_vowel)))
            }
            Reason::Sound => {
                !candidate.has(Reason::Repetition)
                    && is_plain
                    && len > 4
                    && frequency >= 4.0
                    && (candidate.is_by_pattern
                        || (candidate.has(Reason::Typo) && candidate.distance <= 0.8))
            }
            Reason::Typo => {
                is_plain
                    && starts_alike
                    && len > 7
                    && frequency >= 4.0
                    && candidate.distance <= 1.0
                    && candidate.text.chars().next_back() == word.chars().next_back()
            }
            Reason::Split => {
                len > 5
                    && frequency >= 5.0
                    && candidate.distance < 0.5
                    && has_function_word(&candidate.text)
            }
            _ => false,
        }
    };
    let by_trust = [
        Reason::ShortForm,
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
    by_trust.into_iter().find_map(|reason| {
        let safe = candidates
            .iter()
            .filter(|candidate| candidate.has(reason) && is_safe(candidate, reason));
        safe.max_by(|a, b| a.prior().total_cmp(&b.prior())).map(|candidate| (candidate, reason))
    })
}

impl<'a> Sentence<'a> {
    /// The first reading in the table of ambiguous forms that fits the piece at `at`.
    pub(crate) fn reading(&self, at: usize) -> Option<&'a Reading> {
        let piece = &self.pieces[at];
        let neighbour = |offset| {
            self.near(at, offset)
                .map_or(("", Classes::EDGE), |word| (word.usual_text(), word.classes))
        };
        // An emoji may end in a variation selector.
        let readings = self.speller.model.habits.readings(piece.key.trim_end_matches('\u{fe0f}'));
        readings.iter().find(|reading| {
            (!reading.only_lower_case || Case::of(&piece.text) == Case::Lower)
                && reading.fits(neighbour(-1), neighbour(1))
        })
    }

    /// Whether the piece at `at` means what it says, whatever a trained model saw it become: the
    /// name in `Tom is here`, the number in `room 4`, or a sign.
    pub(crate) fn is_literal(&self, at: usize) -> bool {
        let (piece, word) = (&self.pieces[at], self.word(at));
        match piece.kind {
            _ if word.is_ambiguous => self.reading(at).is_some_and(|found| found.text == piece.key),
            TokenKind::Symbol => !piece.key.contains(|c: char| c.is_alphanumeric() || c == '&'),
            _ => {
                word.entry.classes.meets(Classes::NAME)
                    && word.usual.is_none()
                    && Case::of(&piece.text) == Case::Title
            }
        }
    }

    /// The places that are not for a translator to change.
    pub(crate) fn settled(&self) -> Vec<usize> {
        let is_settled = |&at: &usize| {
            self.word(at).custom.is_some() || !self.stands_apart(at) || self.is_literal(at)
        };
        (0..self.pieces.len()).filter(is_settled).collect()
    }

    /// What the rules make of the piece at `at`.
    pub(crate) fn by_rule(&self, at: usize, register: Register) -> Option<(&'a str, Reason)> {
        let (piece, word) = (&self.pieces[at], self.word(at));
        let case = Case::of(&piece.text);
        if word.is_ambiguous && self.stands_apart(at) {
            let is_initial = case != Case::Lower
                && piece.text.len() == 1
                && register.shouted <= 0.5
                && !piece.opened_sentence;
            let reading = self.reading(at).filter(|reading| reading.text != piece.key);
            // `Ill` has its capital from `I`.
            let is_name = |reading: &str| {
                register.marks_as_name(piece) && !(case == Case::Title && reading.contains('\''))
            };
            if let Some(reading) = reading.filter(|reading| !is_initial && !is_name(&reading.text))
            {
                return Some((&reading.text, Reason::Context));
            }
        }
        let (text, reason) = word.usual.as_ref().filter(|_| self.stands_apart(at))?;
        let is_sure = match reason {
            // `BC` and `Yu` may be what they say, but `PLZ` and `Dont` are not.
            Reason::ShortForm => {
                !register.marks_as_name(piece)
                    || piece.text.len() > 3
                    || text.contains('\'')
                    || (case == Case::Upper
                        && piece.text.len() > 2
                        && text.len() > 4
                        && !piece.key.contains(is_vowel))
            }
            Reason::Repetition if longest_run(&piece.key) > 2 => {
                !register.marks_as_name(piece)
                    || piece.text.len() > 4
                    || (piece.text.len() > 3 && !register.is_standard)
            }
            Reason::Apostrophe | Reason::Digits | Reason::Ending => {
                !register.marks_as_name(piece) && (case == Case::Lower || !register.is_standard)
            }
            _ => case == Case::Lower || register.shouted > 0.5,
        };
        is_sure.then_some((text, *reason))
    }

    /// Two pieces are one word if that is a common one, and one of them is no word by itself.
    pub(super) fn join_by_rule(&self, at: usize, register: Register) -> Option<(&'a str, Reason)> {
        let (text, entry) = self.joined(at)?;
        let parts = [at, at + 1].map(|at| (&self.pieces[at], self.word(at)));
        let is_fragment = parts.iter().any(|(_, word)| !word.is_native);
        let are_plain =
            parts.iter().all(|(piece, _)| piece.text.len() > 1 && !register.marks_as_name(piece));
        (is_fragment
            && are_plain
            && entry.is_plain()
            && entry.frequency() >= 4.0
            && !register.is_standard)
            .then_some((text, Reason::Join))
    }
}
