//! The moves inside one clause, which ends where the words do.

use super::phrases::{OBLIQUE, arguments, nouns_end, subject};
use super::tags::{SURE_SUBJECTS, Tag::*, Word};
use crate::clauses::{is_in, shift, tag, text};

pub(super) const COPULAS: &str =
    "bin bist ist sind seid war warst waren sei seien wäre wären sein gewesen";
/// Adverbs that English puts between an auxiliary and its verb.
const MIDDLE_ADVERBS: &str =
    "auch noch schon bereits nur immer nie niemals gerade jedoch also daher oft sogar";
/// An object passes at most this many words, and takes at most that many along.
const OBJECT_LIMITS: [usize; 2] = [5, 3];

/// Brings the subject to `place`, and returns where it then ends.
fn put_subject_first(words: &mut [Word<'_>], place: usize) -> usize {
    let Some(subject) = subject(words, place) else { return place };
    shift(words, subject.clone(), place);
    place + subject.len()
}

/// Where the verbs of a clause belong whose `first` word is a subordinator.
pub(super) fn after_subordinator(words: &mut [Word<'_>], first: usize) -> usize {
    match (words[first].text, tag(words, first + 1)) {
        ("was", Subject | Relative | Noun) => put_subject_first(words, first + 1),
        ("wer" | "was", _) => first + 1,
        ("wie", Other | Adverb) => put_subject_first(words, first + 2),
        _ => put_subject_first(words, first + 1),
    }
}

/// The same for a clause with a relative `pronoun`.
pub(super) fn after_relative(words: &mut [Word<'_>], first: usize, pronoun: usize) -> usize {
    let (own, mut next) = (words[pronoun].text, pronoun + 1);
    if is_in("deren dessen", own) || own.starts_with("welche") && tag(words, next) == Noun {
        next = nouns_end(words, next).unwrap_or(next);
    }
    let after = text(words, next + usize::from(tag(words, next) == Object));
    let is_object = pronoun > first
        || is_in(OBLIQUE, own)
        || own != "der" && (is_in(SURE_SUBJECTS, after) || is_in("sie der", after));
    if is_object { put_subject_first(words, next) } else { next }
}

/// The first `nicht` from `start` on, if it negates the verb. After a conjunction it may belong
/// to another, and before `nur`, `alle` or an attribute it negates those.
pub(super) fn negation(words: &[Word<'_>], start: usize) -> Option<usize> {
    let ends = |word: &Word<'_>| matches!(word.tag, Not | Conjunction | Subordinator | Boundary);
    let at = start + words[start..].iter().position(ends)?;
    let is_partial =
        tag(words, at + 1) == Attribute || is_in("nur alle alles jeder jede", text(words, at + 1));
    (words[at].tag == Not && !is_partial).then_some(at)
}

/// Moves the verbs from `verbs` on to `place`, last first, with any `nicht` after the finite one.
/// Returns where they then end.
pub(super) fn move_verbs(
    words: &mut [Word<'_>],
    verbs: usize,
    mut place: usize,
    follows_finite: bool,
) -> usize {
    let end = words.len();
    let (mut left, is_copula) =
        (end - verbs, end - verbs <= 2 && is_in(COPULAS, words[verbs].text));
    let has_zu = |words: &[Word<'_>]| tag(words, end.wrapping_sub(2)) == Zu;
    if !follows_finite && words[end - 1].tag == Auxiliary && !has_zu(words) {
        shift(words, end - 1..end, place);
        (left, place) = (left - 1, place + 1);
    }
    if let Some(not) =
        negation(&words[..end - left], place).filter(|&not| text(words, not + 1) != "mehr")
    {
        shift(words, not..not + 1, place);
        place += 1;
    }
    place +=
        words[place..end - left].iter().take_while(|word| is_in(MIDDLE_ADVERBS, word.text)).count();
    while left > 0 {
        let count = left.min(1 + usize::from(has_zu(words)));
        shift(words, end - count..end, place);
        (left, place) = (left - count, place + count);
    }
    if is_copula { put_predicate_first(words, place) } else { place }
}

/// Brings an adjective at the end before the prepositional phrases from `place` on. Returns the
/// end, since such a clause has no object.
pub(super) fn put_predicate_first(words: &mut [Word<'_>], place: usize) -> usize {
    let end = words.len();
    let start = end
        - words[place..].iter().rev().take_while(|word| matches!(word.tag, Other | Adverb)).count();
    let phrase = (place..start).find(|&at| words[at].tag == Preposition);
    if let Some(phrase) = phrase.filter(|_| words[end - 1].tag == Other) {
        shift(words, start..end, phrase);
    }
    end
}

/// Brings the object, with what follows it, before the prepositional phrases from `place` on.
pub(super) fn put_object_first(words: &mut [Word<'_>], place: usize) {
    let pronouns = words[place..].iter().take_while(|word| matches!(word.tag, Object | Subject));
    let (place, end) = (place + pronouns.count(), words.len());
    let Some(object) = arguments(words, place).next() else { return };
    let passed = &words[place..object.start];
    if passed.len() <= OBJECT_LIMITS[0]
        && end - object.end <= OBJECT_LIMITS[1]
        && matches!(words[object.start].tag, Relative | Determiner)
        && matches!(words[object.end - 1].tag, Noun | Aside)
        && passed.iter().any(|word| word.tag == Preposition)
        && !passed.iter().any(|word| matches!(word.tag, Not | Conjunction))
    {
        shift(words, object.start..end, place);
    }
}
