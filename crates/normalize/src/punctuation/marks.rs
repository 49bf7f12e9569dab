//! Which mark a gap gets: by rule, or by a learnt model within what grammar allows.

use mynah_vocab::Markup;

use super::gaps::{COMMA, FULL_STOP, NONE, Place, QUESTION, label_of};
use crate::{
    Reason,
    class::Classes,
    classifier::{Scores, highest},
    model::Model,
    piece::Piece,
    spelling::Register,
    thresholds::*,
};

/// A gap with the words around it.
pub(super) struct Choice<'c> {
    pub(super) model: &'c Model,
    pub(super) place: &'c Place<'c>,
    pub(super) pieces: &'c [Piece<'c>],
    pub(super) register: Register,
}

fn is_in(list: &[&str], piece: Option<&Piece<'_>>) -> bool {
    piece.is_some_and(|piece| list.contains(&&*piece.key))
}

impl Choice<'_> {
    /// The live pieces after the gap.
    fn ahead(&self) -> impl Iterator<Item = &Piece<'_>> {
        self.pieces[self.place.gap.pieces.end..].iter().take(16).filter(|piece| piece.is_live())
    }

    fn classes(&self, piece: Option<&Piece<'_>>) -> Classes {
        piece
            .filter(|piece| !piece.is_mark())
            .map_or(Classes::EDGE, |piece| piece.entry(&self.model.lexicon).classes)
    }

    fn last(&self) -> &Piece<'_> {
        &self.pieces[self.place.gap.word]
    }

    fn stop(&self) -> usize {
        if self.place.asks[0] { QUESTION } else { FULL_STOP }
    }

    /// The label by rule, or `None` to leave the gap as it is.
    pub(super) fn by_rule(&self) -> Option<usize> {
        let (marks, is_standard) = (&*self.place.marks, self.register.is_standard);
        match marks {
            "" if self.place.gap.is_final => {
                let needs_none =
                    self.last().is_abbreviation() || (is_standard && self.is_heading());
                (!needs_none).then(|| self.stop())
            }
            "" if self.ahead().next().is_some_and(|next| next.span == self.last().span) => None,
            "" if self.ended_in_picture() => Some(self.stop()),
            _ if is_standard => None,
            "," if self.place.gap.is_final => Some(self.stop()),
            "" => Some(if self.needs_comma() { COMMA } else { NONE }),
            "…" if self.place.gap.is_final => None,
            _ if self.is_pause()
                && !self.place.gap.is_final
                && !(self.may_end() && self.opens_sentence()) =>
            {
                None
            }
            _ => Some(label_of(marks)),
        }
    }

    /// The label by a model's log odds. The writer's own marks stay, unless they are a mere pause.
    pub(super) fn by_model(&self, scores: impl FnOnce() -> Scores) -> Option<usize> {
        let (by_rule, is_final) = (self.by_rule(), self.place.gap.is_final);
        let is_open = self.place.marks.is_empty() || self.is_pause();
        if self.register.is_standard
            || !is_open
            || (by_rule.is_none() && (is_final || self.place.marks.is_empty()))
        {
            return by_rule;
        }
        let is_inside = !is_final && self.place.marks.is_empty();
        let strangeness = self.register.strangeness(0.0);
        let follows_rules = strangeness > 0.0 && self.model.lexicon.has_classes();
        let is_settled = match by_rule {
            _ if is_final => follows_rules && by_rule == Some(QUESTION),
            _ if !self.may_end() || self.continues() => true,
            None if strangeness > STRANGE_FROM => true,
            _ => follows_rules && is_inside && (by_rule != Some(NONE) || !self.opens_sentence()),
        };
        if is_settled {
            return by_rule;
        }
        let mut scores = scores();
        match is_final {
            true => scores[..FULL_STOP].fill(f32::NEG_INFINITY),
            false => scores[NONE] += f32::from(is_inside) * (MARK_ODDS + strangeness * CHANGE_ODDS),
        }
        // A question that was a statement has another meaning.
        if self.model.lexicon.has_classes() && !self.place.asks.contains(&true) {
            scores[QUESTION] -= if strangeness > STRANGE_FROM || self.states() {
                f32::INFINITY
            } else {
                CHANGE_ODDS * strangeness
            };
        }
        let label = highest(&scores);
        if label == NONE && follows_rules { by_rule } else { Some(label) }
    }

    /// Whether the clause starts as only statements do: `The bus`, `It's`, `You are`.
    fn states(&self) -> bool {
        let [first, second] =
            [0, 1].map(|at| self.classes(self.pieces.get(self.place.clause + at)));
        first == Classes::DETERMINER
            || first == Classes::CONTRACTION
            || (first == Classes::PRONOUN && second.meets(Classes::AUXILIARY))
    }

    fn is_pause(&self) -> bool {
        let marks = &self.place.marks;
        label_of(marks) == FULL_STOP && marks.len() > 1
    }

    /// Whether a clause can end in the word before the gap, as none does in `the` or `and`.
    fn may_end(&self) -> bool {
        let classes = self.classes(Some(self.last()));
        let is_subject = self.place.clause == self.place.gap.word
            && classes.meets(Classes::PRONOUN | Classes::CONTRACTION);
        !(classes == Classes::DETERMINER
            || is_subject
            || classes.meets(Classes::CONJUNCTION)
            || (classes == Classes::PREPOSITION && !self.is_pause() && self.last().key != "though"))
    }

    /// Whether the word after the gap cannot open a clause: a noun, or the verb of what went before.
    fn continues(&self) -> bool {
        let mut ahead = self.ahead();
        let [next, second] = [(); 2].map(|()| self.classes(ahead.next()));
        let is_inverted = second.meets(Classes::PRONOUN) && next.meets(Classes::AUXILIARY);
        let is_finite = next.meets(Classes::FINITE) && !is_inverted;
        let is_noun = next.meets(Classes::NOUNS)
            && !next.meets(
                Classes::VERB | Classes::INTERJECTION | Classes::ADVERB | Classes::ADJECTIVE,
            );
        let follows_greeting = self.classes(Some(self.last())).meets(Classes::INTERJECTION);
        let has_verb = || {
            let verbs = Classes::VERB | Classes::FINITE | Classes::GERUND | Classes::CONTRACTION;
            let clause = self.pieces[self.place.clause..=self.place.gap.word].iter().rev().take(12);
            clause.into_iter().any(|piece| self.classes(Some(piece)).meets(verbs))
        };
        // `I can't just... leave`
        let [before, last] = [1, 0]
            .map(|back| self.classes(self.pieces.get(self.place.gap.word.wrapping_sub(back))));
        let awaits_verb = before.meets(Classes::AUXILIARY)
            && last == Classes::ADVERB
            && next.meets(Classes::VERB);
        awaits_verb
            || (!self.is_pause() && !follows_greeting && (is_noun || (is_finite && !has_verb())))
    }

    /// Whether the word after the gap is one that sentences start with.
    fn opens_sentence(&self) -> bool {
        let openers =
            Classes::PRONOUN | Classes::CONTRACTION | Classes::INTERJECTION | Classes::NUMBER;
        self.ahead().next().is_some_and(|next| {
            let classes = self.classes(Some(next));
            !next.text.starts_with(char::is_lowercase)
                || classes.meets(openers)
                || self.model.habits.question_words.iter().flatten().any(|word| *word == next.key)
                || self.classes(Some(self.last())).meets(Classes::INTERJECTION)
                || !self.model.lexicon.has_classes()
        })
    }

    /// Whether a subject with its verb starts at the `at`th piece after the gap.
    fn has_subject_at(&self, at: usize) -> bool {
        let verbs = Classes::VERB | Classes::FINITE | Classes::ADVERB;
        let [subject, verb] = [at, at + 1].map(|at| self.classes(self.ahead().nth(at)));
        subject.meets(Classes::CONTRACTION) || (subject == Classes::PRONOUN && verb.meets(verbs))
    }

    fn needs_comma(&self) -> bool {
        self.follows_opening() || self.precedes_aside() || self.joins_clauses()
    }

    /// `Yeah, it is`, `Like, I know`, `To be honest, no`, `If it rains today, we stay`.
    fn follows_opening(&self) -> bool {
        let (commas, first) = (&self.model.habits.commas, &self.pieces[self.place.clause]);
        let (last, next) = (self.classes(Some(self.last())), self.ahead().next());
        let starts = Classes::PRONOUN
            | Classes::CONTRACTION
            | Classes::DETERMINER
            | Classes::AUXILIARY
            | Classes::PREPOSITION
            | Classes::VERB;
        let has_subject = self.has_subject_at(0) && !is_in(&commas.objects, next);
        let complete = Classes::NOUNS
            | Classes::ADJECTIVE
            | Classes::PRONOUN
            | Classes::PARTICLE
            | Classes::NAME
            | Classes::ADVERB;
        match first.span == self.last().span {
            true if first.reason == Some(Reason::Initials) => {
                is_in(&commas.asides, Some(first)) && self.classes(next).meets(starts)
            }
            true if self.place.clause < self.place.gap.word => false,
            true if is_in(&commas.openers, Some(first)) => {
                self.classes(next).meets(starts) && self.ahead().nth(1).is_some_and(Piece::is_text)
            }
            true => is_in(&commas.fillers, Some(first)) && has_subject,
            // Not `If you think we stay`.
            false => {
                is_in(&commas.conditions, Some(first))
                    && self.is_clause()
                    && has_subject
                    && last.meets(complete)
                    && !last.meets(Classes::VERB | Classes::DETERMINER | Classes::PREPOSITION)
                    && !is_in(&self.model.habits.question_words[0], Some(self.last()))
            }
        }
    }

    /// `It was, lol`, `Not much, to be honest`.
    fn precedes_aside(&self) -> bool {
        let (commas, Some(next)) = (&self.model.habits.commas, self.ahead().next()) else {
            return false;
        };
        let list =
            if next.reason == Some(Reason::Initials) { &commas.asides } else { &commas.closers };
        is_in(list, Some(next))
            && self
                .ahead()
                .find(|piece| piece.span != next.span)
                .is_none_or(|piece| piece.is_mark() || piece.is_markup())
            && self.may_end()
            && !self.classes(Some(self.last())).meets(Classes::INTERJECTION)
    }

    /// `It was late, but fine`, `It was late, so we left`.
    fn joins_clauses(&self) -> bool {
        let (commas, next) = (&self.model.habits.commas, self.ahead().next());
        // `nothing but water`
        let is_exception = || {
            self.classes(Some(self.last())) == Classes::PRONOUN
                && self.last().key.len() > 4
                && !self.has_subject_at(1)
        };
        self.is_clause()
            && (is_in(&commas.contrasts, next)
                && self.ahead().nth(2).is_some_and(Piece::is_text)
                && !is_exception()
                || is_in(&commas.links, next) && self.has_subject_at(1))
    }

    fn is_clause(&self) -> bool {
        self.place.gap.word + 1 - self.place.clause >= MIN_CLAUSE_WORDS
            && !self.classes(Some(self.last())).meets(Classes::CONJUNCTION)
    }

    /// Whether a face, or any picture before a capital, was all that ended a sentence in the gap.
    fn ended_in_picture(&self) -> bool {
        let next = &self.pieces[self.place.gap.pieces.end].text;
        let precedes_capital = next.starts_with(char::is_uppercase);
        let ends = |piece: &Piece<'_>| {
            piece.kind == mynah_text::TokenKind::Markup(Markup::Emoticon)
                || (piece.is_picture() && precedes_capital)
        };
        self.pieces[self.place.gap.pieces.clone()].iter().any(ends)
            && next != "@"
            && self.may_end()
            && !self.classes(Some(self.last())).meets(Classes::AUXILIARY)
            && !self.continues()
    }

    /// Headings have no full stop, and hardly ever a pronoun.
    fn is_heading(&self) -> bool {
        let of_sentences = Classes::PRONOUN | Classes::CONTRACTION | Classes::INTERJECTION;
        self.register.capitalised > HEADING_SHARE
            || !self.pieces.iter().any(|piece| {
                piece.reason.is_some() || self.classes(Some(piece)).meets(of_sentences)
            })
    }
}
