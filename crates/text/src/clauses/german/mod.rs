//! German clauses in English order: the subject, the verbs, the object, and then the rest.

mod moves;
mod phrases;
mod tags;

use moves::{
    COPULAS, after_relative, after_subordinator, move_verbs, negation, put_object_first,
    put_predicate_first,
};
use phrases::{is_subject, put_noun_first, subject};
pub(crate) use tags::opens_noun_phrase;
use tags::{SURE_SUBJECTS, Tag::*, Word, bracketed};
pub(super) use tags::{observe, usage};

use super::{MAX_CLAUSE, Token, is_in, shift, tag, text};

/// Separable prefixes that are other words too.
const ALSO_PARTICLES: &str = "an auf aus bei durch ein mit nach um vor zu wieder";
const QUESTION_WORDS: &str = "warum wieso weshalb wann wo wie";
/// Subordinators that also ask questions or are prepositions.
const AMBIGUOUS: &str = "als wie wo was wer wen wem warum wann bis während weshalb wieso womit worauf worum woran wofür";
/// How far after `und` the verb of another main clause is looked for.
const VERB_REACH: usize = 6;
/// How many words a verb may pass to join its clause, when a list or another clause parts them.
const LONGEST_RETURN: usize = 12;

pub(super) fn order(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut words = tags::of(tokens);
    for at in 0..words.len() {
        let opens = (words[at].text, words[at].tag) == ("(", Aside);
        if let Some(length) = opens.then(|| bracketed(&words, at)).flatten() {
            let inner =
                order(&tokens[at + 1..][..length]).into_iter().map(|from| words[at + 1 + from]);
            let inner: Vec<_> = inner.collect();
            words[at + 1..][..length].copy_from_slice(&inner);
        }
    }
    (0..words.len()).for_each(|at| _ = put_noun_first(&mut words, at));

    let (mut sentence, mut first) = (Sentence::default(), 0);
    for end in 0..=words.len() {
        if !ends_clause(&words, first, end) {
            continue;
        }
        let is_appended = |word: &&Word<'_>| word.tag == Aside || word.is_markup;
        let last = end - words[first..end].iter().rev().take_while(is_appended).count();
        let (closer, next) = (text(&words, end), tag(&words, end + 1));
        if (1..=MAX_CLAUSE).contains(&(last - first)) {
            let is_question =
                closer == "?" || !sentence.has_begun && is_in(QUESTION_WORDS, words[first].text);
            let rest = sentence.reorder(&mut words[..last], first, is_question);
            // A relative clause must stay with its noun.
            if let Some(rest) =
                rest.filter(|_| closer != "," || !matches!(next, Relative | Preposition))
            {
                put_object_first(&mut words[..last], rest);
            }
            sentence.has_begun = true;
        }
        if tag(&words, end) == Boundary && !is_in(", - \"", closer) {
            sentence = Sentence::default();
        }
        first = end + usize::from(matches!(tag(&words, end), Boundary | Conjunction));
    }
    words.iter().map(|word| word.origin).collect()
}

/// Whether the clause that starts at `first` ends before the word at `at`.
fn ends_clause(words: &[Word<'_>], first: usize, at: usize) -> bool {
    let tag = |at| tag(words, at);
    let is_verb = |at: usize| matches!(tag(at), Verb | Auxiliary);
    let has_verb = |end: usize| end - first < MAX_CLAUSE && (first..end).any(is_verb);
    let follows_verb = at > first && is_verb(at - 1);
    match tag(at) {
        Boundary => true,
        Subordinator => at > first,
        Conjunction => {
            let rest = (at + 1..)
                .take(VERB_REACH)
                .take_while(|&at| !matches!(tag(at), Boundary | Conjunction));
            let is_finite = |at: usize| {
                is_verb(at)
                    && !matches!(tag(at - 1), Verb | Auxiliary | Zu)
                    && !matches!(tag(at + 1), Boundary | Auxiliary | Conjunction)
            };
            at == first
                || follows_verb
                || is_particle(&words[at - 1])
                || matches!(tag(at + 1), Subject | Subordinator | Auxiliary)
                || has_verb(at) && rest.into_iter().any(is_finite)
        }
        // A comparison follows the last verb.
        Preposition if follows_verb && is_in("als wie", words[at].text) => {
            first > 0 && matches!(tag(first), Subordinator | Relative) || has_verb(at - 1)
        }
        _ => false,
    }
}

fn is_particle(word: &Word<'_>) -> bool {
    word.tag == Particle || is_in(ALSO_PARTICLES, word.text)
}

/// Whether it is `zu`, or an infinitive such as `aufzubauen`.
fn marks_infinitive(word: &Word<'_>) -> bool {
    let inner = word.text.rfind("zu").filter(|&at| at >= 2 && word.text.len() - at >= 6);
    word.tag == Zu || word.text.ends_with('n') && inner.is_some()
}

/// Where the verbs at the end start: auxiliaries, after at most one other verb.
fn final_verbs(words: &[Word<'_>], first: usize) -> usize {
    let mut start = words.len();
    while start > first && matches!(words[start - 1].tag, Auxiliary | Verb) {
        start -= 1;
        let is_full = words[start].tag == Verb;
        start -= usize::from(start > first && words[start - 1].tag == Zu);
        if is_full {
            break;
        }
    }
    start
}

/// What the clauses so far mean for the next.
#[derive(Default)]
struct Sentence {
    has_begun: bool,
    /// Where the verbs belong of a clause that has not had them yet.
    gap: Option<usize>,
    /// The last clause ended in verbs, so one that is joined to it may too.
    was_verb_final: bool,
    /// The sentence began with its subject, and something was put between that and the verb.
    subject_waits: bool,
}

impl Sentence {
    /// Reorders the clause from `first` to the end of `words`, and returns where its verbs then end.
    fn reorder(
        &mut self,
        words: &mut [Word<'_>],
        first: usize,
        is_question: bool,
    ) -> Option<usize> {
        let (end, verbs) = (words.len(), final_verbs(words, first));
        let finite = (first..verbs).find(|&at| {
            matches!(words[at].tag, Verb | Auxiliary) && tag(words, at.wrapping_sub(1)) != Zu
        });
        let follows_comma = text(words, first.wrapping_sub(1)) == ",";
        let is_joined = self.has_begun && tag(words, first.wrapping_sub(1)) == Conjunction;
        let is_infinitive = words[verbs..].iter().any(marks_infinitive);
        let is_participle = text(words, verbs).starts_with("ge");
        let is_ambiguous = is_in(AMBIGUOUS, words[first].text);

        let pronoun = first + usize::from(words[first].tag == Preposition);
        let after_pronoun = tag(words, pronoun + 1);
        let precedes_noun = matches!(after_pronoun, Noun | Attribute);
        let ends_list = self.gap.is_some() && precedes_noun && is_participle && verbs + 1 == end;
        let is_relative = tag(words, pronoun) == Relative
            && (follows_comma || is_joined && after_pronoun == Subject)
            && !(ends_list || precedes_noun && verbs == end)
            && (!is_infinitive || words[end - 1].tag == Auxiliary && words[end - 2].tag != Zu);
        let is_parted = self.gap.is_some_and(|gap| end - gap <= LONGEST_RETURN)
            && if verbs == first {
                is_participle || verbs + 1 < end
            } else {
                ends_list || !is_subject(words, first)
            };

        let place = match finite {
            _ if words[first].tag == Subordinator
                && (finite.is_none() || !is_ambiguous && verbs < end) =>
            {
                after_subordinator(&mut words[..verbs], first)
            }
            None if is_infinitive && is_in("um ohne statt anstatt", words[first].text) => first + 1,
            None if is_relative => after_relative(&mut words[..verbs], first, pronoun),
            None if is_infinitive && (follows_comma || is_joined) => first,
            None if verbs == end => {
                self.subject_waits |= !self.has_begun && is_subject(words, first);
                return None;
            }
            None if is_joined && self.was_verb_final => {
                first + usize::from(words[first].tag == Subject)
            }
            None if is_parted => self.gap.take()?,
            _ => {
                let finite = finite.unwrap_or(verbs);
                let lacks_subject =
                    is_joined || self.subject_waits || !self.has_begun && !is_question;
                let clause = MainClause {
                    first,
                    finite,
                    verbs: verbs.max(finite + 1),
                    lacks_subject,
                    is_question,
                };
                return Some(self.reorder_main(words, clause));
            }
        };
        if verbs == end {
            self.gap = if is_ambiguous { self.gap } else { Some(place) };
            return None;
        }
        self.was_verb_final = true;
        Some(move_verbs(words, verbs, place, false)).filter(|_| place >= first)
    }

    fn reorder_main(&mut self, words: &mut [Word<'_>], clause: MainClause) -> usize {
        let (MainClause { first, mut finite, verbs, .. }, end) = (clause, words.len());
        let is_full = words[finite].tag == Verb;
        let has_particle =
            is_full && verbs == end && finite + 1 < end && is_particle(&words[end - 1]);
        let (middle, mut place) = (&words[..verbs - usize::from(has_particle)], finite + 1);
        let mut is_verb_first = finite == first;
        if let Some(subject) = clause.is_inverted(words).then(|| subject(middle, place)).flatten() {
            // English too has `said the minister`. And a first word keeps its place, for its capital.
            let reports = is_full
                && subject.len() > 1
                && (subject.end == end || text(words, first.wrapping_sub(2)) == "\"");
            is_verb_first = clause.is_question || finite == first && (reports || !self.has_begun);
            shift(words, subject.clone(), finite + usize::from(is_verb_first));
            (place, finite) =
                (place + subject.len(), finite + if is_verb_first { 0 } else { subject.len() });
        }
        if has_particle {
            shift(words, end - 1..end, finite + 1);
            place += 1;
        }
        let is_copula = is_in(COPULAS, words[finite].text);
        self.gap = (verbs == end && !is_full && !is_copula).then_some(place);
        (self.subject_waits, self.was_verb_final) = (false, verbs < end);
        if verbs < end {
            return move_verbs(words, verbs, place, true);
        }
        // English has `is not`, but `does not come`.
        if let Some(not) = negation(words, place) {
            shift(words, not..not + 1, if is_full && !is_verb_first { finite } else { place });
            place += 1;
        }
        if is_copula { put_predicate_first(words, place) } else { place }
    }
}

/// Where a main clause starts, and where it has its finite verb and the verbs at its end.
#[derive(Clone, Copy)]
struct MainClause {
    first: usize,
    finite: usize,
    verbs: usize,
    /// An earlier clause has its subject, or it may be a command.
    lacks_subject: bool,
    is_question: bool,
}

impl MainClause {
    /// Whether its subject follows its finite verb.
    fn is_inverted(self, words: &[Word<'_>]) -> bool {
        let Self { first, finite, .. } = self;
        match words[first].tag {
            _ if is_in(SURE_SUBJECTS, text(words, finite + 1)) => true,
            _ if finite == first => !self.lacks_subject || first == 0 && tag(words, 1) == Subject,
            Subject => false,
            _ => !is_in("bitte wer", words[first].text) && !is_subject(&words[..finite], first),
        }
    }
}
