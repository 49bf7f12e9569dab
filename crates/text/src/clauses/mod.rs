//! Moving German verbs to where English has them, after Collins, Koehn and Kučerová (2005).
//!
//! There is no parser: commas delimit German clauses, capitals mark nouns, and closed lists give
//! the function words. So a lower-case word at the end of a clause is nearly always a verb.

pub(crate) mod english;
mod tags;

use tags::Tag::{self, *};

use crate::TokenKind;
use crate::form::Form;

/// A longer clause is left as it is.
const MAX_CLAUSE: usize = 64;

/// Separable prefixes that are other words too.
const ALSO_PARTICLES: [&str; 12] =
    ["an", "auf", "aus", "bei", "durch", "ein", "mit", "nach", "um", "vor", "zu", "wieder"];

/// Pronouns that are never objects.
const SURE_SUBJECTS: [&str; 5] = ["ich", "du", "er", "wir", "man"];

/// Adverbs that English puts between an auxiliary and its verb.
const MIDDLE_ADVERBS: [&str; 14] = [
    "auch", "noch", "schon", "bereits", "nur", "immer", "nie", "niemals", "gerade", "jedoch",
    "also", "daher", "oft", "sogar",
];

/// Reorders the clauses of a German text.
pub(crate) fn reorder(forms: &mut [Form<'_>]) {
    let mut tags = tags::of(forms);
    let mut start = 0;
    for end in 0..forms.len() {
        match (tags[end], &*forms[end].text) {
            (Aside, "(") => start = end + 1,
            (Aside, ")") => reorder(&mut forms[start..end]),
            _ => {}
        }
    }
    let (mut start, mut was_verb_final, mut subject_waits) = (0, false, false);
    for end in 0..=forms.len() {
        let follows_verb = end > start && matches!(tags[end - 1], Verb | Auxiliary);
        let tag = tags.get(end).copied().unwrap_or(Boundary);
        let starts_clause =
            || matches!(tags.get(end + 1), Some(Subject | Subordinator | Auxiliary));
        if tag != Boundary && !(tag == Conjunction && (follows_verb || starts_clause())) {
            continue;
        }
        let is_appended =
            |&at: &usize| tags[at] == Aside || matches!(forms[at].kind, TokenKind::Markup(_));
        let words = start..end - (start..end).rev().take_while(is_appended).count();
        let opener = start.checked_sub(1).map(|at| (tags[at], &*forms[at].text));
        let setting = Setting {
            follows_comma: matches!(opener, Some((_, ","))),
            continues: was_verb_final && matches!(opener, Some((Conjunction, _))),
            has_subject: subject_waits,
            is_question: forms.get(end).is_some_and(|form| form.text == "?"),
        };
        let is_first = !matches!(opener, Some((Conjunction, _) | (_, ",")));
        let own = &tags[words.clone()];
        let has_verb = |pair: &[Tag]| {
            pair.contains(&Auxiliary) || matches!(pair, [Noun | Subject, Verb] | [_, Subject])
        };
        if is_first {
            subject_waits = matches!(own, [Noun | Relative | Determiner, ..] if own.last() == Some(&Noun) && !own.windows(2).any(has_verb));
        } else if matches!(own, [Auxiliary | Verb, ..]) {
            subject_waits = false;
        }
        was_verb_final = (2..=MAX_CLAUSE).contains(&words.len()) && {
            let mut clause = Clause {
                forms: &mut forms[words.clone()],
                tags: &mut tags[words],
                has_particle: false,
            };
            let has_moved = clause.reorder(setting).is_some();
            if !has_moved {
                clause.order_simple(setting);
            }
            has_moved
        };
        start = end + 1;
    }
}

#[derive(Clone, Copy)]
struct Setting {
    follows_comma: bool,
    /// It follows `und` or the like, after a clause that ended in a verb.
    continues: bool,
    /// The sentence began with its subject, and something was put between that and the verb.
    has_subject: bool,
    is_question: bool,
}

struct Clause<'c, 'a> {
    forms: &'c mut [Form<'a>],
    tags: &'c mut [Tag],
    /// A separable prefix was brought to its verb.
    has_particle: bool,
}

impl Clause<'_, '_> {
    /// Gives `None` if the clause does not end in verbs that have a better place.
    fn reorder(&mut self, setting: Setting) -> Option<()> {
        let first = usize::from(self.tags[0] == Conjunction);
        let verbs = self.final_verbs().max(first + 1);
        let finite =
            self.tags[..verbs.min(self.tags.len())].iter().position(|&tag| tag == Auxiliary);
        if self.move_particle(finite)
            || verbs >= self.tags.len() && self.tags[first] != Subordinator
        {
            return None;
        }
        let is_infinitive =
            self.tags[verbs.min(self.tags.len() - 1)..].contains(&Zu) || self.has_inner_zu();
        let opener = first + usize::from(self.tags[first] == Preposition);
        let place = match (finite, self.tags[first], self.tag(opener)) {
            (Some(finite), ..) if verbs < self.tags.len() => {
                return self.complete(finite, verbs, first, setting);
            }
            (Some(_), ..) => return None,
            _ if is_infinitive
                && matches!(&*self.forms[first].text, "um" | "Um" | "ohne" | "statt") =>
            {
                first + 1
            }
            _ if is_infinitive && (setting.follows_comma || setting.continues) => first,
            (_, Subordinator, _) => {
                let may_be_subject = matches!(&*self.forms[first].text, "was" | "wer");
                self.subject_end(first + 1)
                    .filter(|_| {
                        !may_be_subject || matches!(self.tag(first + 1), Subject | Relative)
                    })
                    .or(may_be_subject.then_some(first + 1))?
            }
            (.., Relative) if setting.follows_comma => {
                let is_subject = opener == first
                    && self.tag(opener + 1) != Subject
                    && !matches!(
                        &*self.forms[opener].text,
                        "den" | "dem" | "denen" | "deren" | "dessen"
                    );
                if is_subject { opener + 1 } else { self.subject_end(opener + 1)? }
            }
            _ if setting.continues && self.tags[first] != Subject => first,
            _ => return None,
        };
        // A strong verb in the past tense, such as `kam`, has no ending.
        let verbs =
            if self.tags[self.tags.len() - 1] == Other { self.tags.len() - 1 } else { verbs };
        (place <= verbs && verbs < self.tags.len()).then(|| self.move_verbs(verbs, place, None))
    }

    fn tag(&self, at: usize) -> Tag {
        self.tags.get(at).copied().unwrap_or(Boundary)
    }

    /// Where the verbs at the end start: auxiliaries, after at most one other verb.
    fn final_verbs(&self) -> usize {
        let mut start = self.tags.len();
        while start > 0 && matches!(self.tags[start - 1], Auxiliary | Verb) {
            start -= 1;
            let is_full = self.tags[start] == Verb;
            start -= usize::from(start > 0 && self.tags[start - 1] == Zu);
            if is_full {
                break;
            }
        }
        start
    }

    /// Whether the last word is an infinitive such as `aufzubauen`.
    fn has_inner_zu(&self) -> bool {
        let last = self.forms.last().map_or("", |form| &form.text);
        last.ends_with('n') && last.rfind("zu").is_some_and(|at| at >= 2 && last.len() - at >= 6)
    }

    /// Where the subject ends that starts at `start`, or after a pronoun there.
    fn subject_end(&self, start: usize) -> Option<usize> {
        let start = start + usize::from(self.tag(start) == Object);
        if self.tag(start) == Subject {
            return Some(start + 1);
        }
        let Some(mut end) = self.phrase_end(start) else {
            return matches!(self.tag(start), Relative | Determiner).then_some(start + 1);
        };
        while let Some("der" | "des" | "eines" | "einer" | "dieser" | "von" | "und") =
            self.forms.get(end).map(|form| &*form.text)
            && let Some(longer) = self.phrase_end(end + 1)
        {
            end = longer;
        }
        Some(end)
    }

    /// Where the noun phrase ends that starts at `start`.
    fn phrase_end(&self, start: usize) -> Option<usize> {
        let rest = self.tags.get(start..)?;
        let articles = rest
            .iter()
            .take_while(|tag| matches!(tag, Relative | Determiner | Adverb))
            .take(2)
            .count();
        let noun = articles
            + rest[articles..].iter().take_while(|tag| matches!(tag, Verb | Other)).count();
        let nouns = rest[noun..].iter().take_while(|tag| matches!(tag, Noun | Aside)).count();
        (nouns > 0).then_some(start + noun + nouns)
    }

    /// A main clause: brings the verbs at its end to the `finite` one, and both after the subject.
    fn complete(
        &mut self,
        finite: usize,
        verbs: usize,
        first: usize,
        setting: Setting,
    ) -> Option<()> {
        let is_inverted = self.tag(finite + 1) == Subject && self.tags[first] != Subject
            || finite == first && !setting.continues && !setting.has_subject
            || matches!(self.tags[first], Preposition | Adverb | Subordinator);
        let subject_end = self.subject_end(finite + 1).filter(|&end| is_inverted && end <= verbs);
        let place = subject_end.unwrap_or(finite + 1);
        self.move_verbs(verbs, place, Some(finite));
        // The first word keeps its place, and with it its capital.
        if !setting.is_question && (finite > 0 || setting.follows_comma) {
            self.shift(finite, place - 1);
        }
        Some(())
    }

    /// A main clause with a single verb: puts the subject before it, and `nicht` beside it.
    fn order_simple(&mut self, setting: Setting) -> Option<()> {
        let first = usize::from(self.tags[0] == Conjunction);
        let mut verb = self.finite_verb(first)?;
        let is_inverted = match self.tags[first] {
            _ if self
                .forms
                .get(verb + 1)
                .is_some_and(|next| SURE_SUBJECTS.contains(&&*next.text)) =>
            {
                true
            }
            Preposition | Adverb => !self.forms[first].text.eq_ignore_ascii_case("bitte"),
            _ => verb == first && setting.follows_comma && !setting.has_subject,
        };
        let mut end = (verb + 1 + usize::from(self.has_particle)).min(self.tags.len());
        if let Some(subject_end) = self.subject_end(end).filter(|_| {
            is_inverted || setting.is_question && verb <= first + 1 && self.tags[first] != Subject
        }) {
            if !setting.is_question && (verb > 0 || setting.follows_comma) {
                let width = end - verb;
                (0..width).for_each(|_| self.shift(verb, subject_end - 1));
                verb = subject_end - width;
                end = subject_end;
            } else {
                (verb, end) = (subject_end, subject_end);
            }
        }
        let not = self.negation(end)?;
        // English has `is not`, but `does not come`.
        let place = if self.tag(verb) == Auxiliary || verb == 0 { end } else { verb };
        self.shift(not, place);
        Some(())
    }

    /// The first `nicht` from `start` on, if it negates the verb. After a conjunction it may belong
    /// to another, and before `nur` or `alle` it negates those.
    fn negation(&self, start: usize) -> Option<usize> {
        let ends = |tag: &Tag| matches!(tag, Not | Conjunction | Subordinator);
        let at = start + self.tags[start..].iter().position(ends)?;
        let is_partial = matches!(self.word(at + 1), "nur" | "alle" | "alles" | "jeder" | "jede");
        (self.tags[at] == Not && !is_partial).then_some(at)
    }

    fn word(&self, at: usize) -> &str {
        self.forms.get(at).map_or("", |form| &form.text)
    }

    /// The first auxiliary, or else the first word that stands where only a verb can.
    fn finite_verb(&self, first: usize) -> Option<usize> {
        let is_verb = |&at: &usize| {
            let (before, after) = (self.tag(at.wrapping_sub(1)), self.tag(at + 1));
            let is_word = self.forms[at].kind == TokenKind::Word;
            match self.tags[at] {
                Verb | Other if is_word && (before == Subject || after == Subject) => true,
                Verb => {
                    !matches!(before, Determiner | Preposition | Zu)
                        && (after != Noun || before == Noun || self.word(at).ends_with('t'))
                }
                _ => false,
            }
        };
        let auxiliary = self.tags.iter().position(|&tag| tag == Auxiliary);
        (first..auxiliary.unwrap_or(self.tags.len()))
            .find(is_verb)
            .filter(|_| auxiliary.is_none())
            .or(auxiliary)
    }

    /// Moves the verbs from `verbs` on to `place`, last first, with any `nicht` after the finite one.
    fn move_verbs(&mut self, verbs: usize, mut place: usize, finite: Option<usize>) {
        let last = self.tags.len() - 1;
        let has_auxiliary =
            finite.is_none() && self.tags[last] == Auxiliary && !self.tags[verbs..].contains(&Zu);
        let mut left = self.tags.len() - verbs;
        let mut move_last = |clause: &mut Self, place: &mut usize| {
            let count = left.min(1 + usize::from(clause.tags[last - 1] == Zu));
            for _ in 0..count {
                clause.shift(last, *place);
            }
            (*place, left) = (*place + count, left - count);
            left > 0
        };
        let mut has_more = !has_auxiliary || move_last(self, &mut place);
        if let Some(not) = self.negation(place).filter(|&not| self.word(not + 1) != "mehr") {
            self.shift(not, place);
            place += 1;
        }
        while place < verbs && MIDDLE_ADVERBS.contains(&&*self.forms[place].text) {
            place += 1;
        }
        while has_more {
            has_more = move_last(self, &mut place);
        }
    }

    /// Brings a separable prefix at the end to its verb, and tells whether there was one.
    fn move_particle(&mut self, auxiliary: Option<usize>) -> bool {
        let last = self.tags.len() - 1;
        if self.tags[last] != Particle && !ALSO_PARTICLES.contains(&&*self.forms[last].text) {
            return false;
        }
        let is_verb = |&at: &usize| {
            let is_adjective = self.tag(at + 1) == Noun
                && !self.forms[at].text.ends_with('t')
                && at > 0
                && !matches!(self.tags[at - 1], Subject | Noun);
            self.tags[at] == Verb && !is_adjective && self.tag(at.wrapping_sub(1)) != Determiner
        };
        if let Some(verb) = (0..last).find(is_verb).filter(|_| auxiliary.is_none()) {
            self.shift(last, verb + 1);
            self.has_particle = true;
        }
        true
    }

    /// Moves one word so that it stands at `to`.
    fn shift(&mut self, from: usize, to: usize) {
        fn shift<T>(items: &mut [T], from: usize, to: usize) {
            if from < to {
                items[from..=to].rotate_left(1)
            } else {
                items[to..=from].rotate_right(1)
            }
        }
        shift(self.forms, from, to);
        shift(self.tags, from, to);
    }
}
