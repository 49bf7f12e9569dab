//! Choosing a candidate without a trained ranker. The rules would rather miss a word than spoil one.

use mynah_text::{Case, TokenKind};

use super::{Register, Sentence};
use crate::{
    Reason,
    class::Classes,
    habits::Reading,
    letters::{is_vowel, longest_run},
    thresholds::*,
};

impl<'a> Sentence<'a> {
    /// The first reading in the table of ambiguous forms that fits the piece at `at`.
    pub(crate) fn reading(&self, at: usize) -> Option<&'a Reading> {
        let piece = &self.pieces[at];
        let neighbour = |offset| {
            self.near(at, offset).map_or(([""; 2], Classes::EDGE), |word| {
                let mut words = word.usual_text().split(' ');
                let nearest = if offset < 0 { words.next_back() } else { words.next() };
                ([&*word.key, nearest.unwrap_or_default()], word.classes)
            })
        };
        // An emoji may end in a variation selector.
        let readings = self.speller.model.habits.readings(piece.key.trim_end_matches('\u{fe0f}'));
        readings.iter().find(|reading| {
            (!reading.only_lower_case || piece.case == Case::Lower)
                && reading.fits(neighbour(-1), neighbour(1))
        })
    }

    /// The classes of a neighbour, or of what it stands for there.
    pub(crate) fn classes_near(&self, at: usize, offset: isize) -> Classes {
        let Some(word) = self.near(at, offset) else { return Classes::EDGE };
        let reading =
            word.is_ambiguous.then(|| self.reading(at.wrapping_add_signed(offset))).flatten();
        let classes = reading.map(|reading| self.speller.model.lexicon.get(&reading.text).classes);
        classes.filter(|&classes| classes != Classes::default()).unwrap_or(word.classes)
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
                    && piece.case == Case::Title
            }
        }
    }

    /// Whether the piece at `at` is not for a translator to change: a real word, or one that was decided on.
    pub(crate) fn is_settled(&self, at: usize) -> bool {
        let word = self.word(at);
        word.custom.is_some() || word.is_real() || !self.stands_apart(at) || self.is_literal(at)
    }

    /// What the rules make of the piece at `at`.
    pub(crate) fn by_rule(&self, at: usize, register: Register) -> Option<(&'a str, Reason)> {
        let (piece, word, case) = (&self.pieces[at], self.word(at), self.pieces[at].case);
        if word.is_ambiguous && self.stands_apart(at) {
            let is_initial = case != Case::Lower
                && piece.text.len() == 1
                && !register.is_shouted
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
            // Edited text has rare words more often than slips.
            _ if register.is_standard && word.usual_odds < CHANGE_ODDS + CAUTIOUS_ODDS => false,
            // A word that is broken off is no slip.
            _ if self
                .pieces
                .get(at + 1)
                .is_some_and(|next| next.text == "-" && !next.after_space) =>
            {
                false
            }
            _ => case == Case::Lower || register.is_shouted,
        };
        is_sure.then_some((text, *reason))
    }

    /// The phrase that the piece at `at` has the initials of. In capitals it may be a name's.
    pub(crate) fn initials(&self, at: usize, register: Register) -> Option<&'a str> {
        let piece = &self.pieces[at];
        let phrase =
            self.word(at).is_initials.then(|| self.speller.model.habits.initials(&piece.key))??;
        let [before, after] = [-1, 1].map(|offset| self.classes_near(at, offset));
        let is_subject = after.meets(Classes::FINITE) && !after.meets(Classes::VERB);
        let is_name = match piece.case {
            Case::Title => register.marks_as_name(piece) || (is_subject && piece.key.len() < 3),
            _ => register.marks_as_name(piece) && (register.is_standard || piece.key.len() < 3),
        };
        let is_noun = before == Classes::DETERMINER && phrase.contains(' ');
        (self.stands_apart(at) && !is_name && !is_noun && !self.word(at).is_kept).then_some(phrase)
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
            && entry.frequency() >= JOINED_FROM
            && !register.is_standard)
            .then_some((text, Reason::Join))
    }
}
