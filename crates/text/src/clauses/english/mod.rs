//! English clauses in German order: the finite verb second in a main clause, and all others last.

mod inversion;
mod tags;

use std::ops::Range;

use tags::{Tag, Tag::*, Word, is_finite};
pub(super) use tags::{observe, usage};

use super::{MAX_CLAUSE, Token, Usage, is_in, shift, tag, text};

/// A verb that would pass more words stays, since its clause has probably ended unnoticed.
const LONGEST_MOVE: usize = 15;
/// An infinitive with more words after it mostly becomes a noun.
const LONGEST_INFINITIVE_MOVE: usize = 4;
/// German has a modal verb for these, and then no `zu`.
const MODAL_BEFORE_TO: &str = "have has had going want wants wanted like need needs able";
const OPENING_SUBORDINATORS: &str = "if when although while because as after";

pub(super) fn order(tokens: &[Token<'_>]) -> Vec<usize> {
    let tagged = tags::of(tokens);
    let (mut words, mut at, mut opener) = (tagged.clone(), 0, None);
    while at < words.len() {
        let opens = || is_in(OPENING_SUBORDINATORS, tagged[0].text) && !is_finite(&tagged, 1);
        opener = match tagged[at].tag {
            Relative | Subordinator if at > 0 || opens() => Some(at),
            Boundary => None,
            _ => opener,
        };
        let Some((verbs, last)) = verb_group(&tagged, at, opener.is_some()) else {
            at += 1;
            continue;
        };
        let is_relative = opener.is_some_and(|at| {
            tagged[at].tag == Relative && tagged[at].text != "that" || is_finite(&tagged, at + 1)
        });
        let end = clause_end(&tagged, last + 1, is_relative);
        let has_to = verbs.first().is_some_and(|verb| verb.len() > 1);
        let longest = if has_to { LONGEST_INFINITIVE_MOVE } else { LONGEST_MOVE };
        if let Some(end) = end.filter(|&end| end - last - 1 <= longest) {
            let end =
                end - tagged[last + 1..end].iter().rev().take_while(|word| word.is_markup).count();
            // Each move takes the later verbs along to the left.
            let mut passed = 0;
            for verb in verbs {
                shift(&mut words, verb.start - passed..verb.end - passed, end - passed);
                passed += verb.len();
            }
        }
        (at, opener) = (end.unwrap_or(last + 1), None);
    }
    let sentences =
        words.split_inclusive_mut(|word| word.tag == Boundary && is_in(". ! ? : ;", word.text));
    sentences.for_each(inversion::invert);
    words.iter().map(|word| word.origin).collect()
}

fn is_infinitive(words: &[Word<'_>], at: usize) -> bool {
    let Some(&Word { text, tag: next, usage, .. }) =
        words.get(at + 1).filter(|_| words[at].tag == To)
    else {
        return false;
    };
    match next {
        Be | Have | Do => true,
        Participle => !text.ends_with("ed"),
        Open if text.ends_with("ing") => false,
        Open => {
            matches!(usage, Usage::Verb | Usage::Other)
                || matches!(tag(words, at + 2), Object | Subject)
        }
        _ => false,
    }
}

/// If a group of verbs starts at `at`: those that go to the end, where German has the first one
/// last, and the place of the group's last verb.
fn verb_group(
    words: &[Word<'_>],
    at: usize,
    is_subordinate: bool,
) -> Option<(Vec<Range<usize>>, usize)> {
    let mut verbs = Vec::new();
    if is_infinitive(words, at) {
        verbs.push(
            at + usize::from(is_in(MODAL_BEFORE_TO, text(words, at.wrapping_sub(1))))..at + 2,
        );
    } else if is_subordinate && is_finite(words, at) {
        verbs.push(at..at + 1);
    } else if !matches!(words[at].tag, Modal | Have | Be) {
        return None;
    }
    let mut last = verbs.last().map_or(at, |verb| verb.end - 1);
    loop {
        let is_between = |&next: &usize| match tag(words, next) {
            Subject => next == at + 1 && !is_subordinate,
            tag => tag == Adverb,
        };
        let next = last + 1 + (last + 1..).take_while(is_between).count();
        let goes_on = match (words[last].tag, tag(words, next)) {
            (Modal, Open | Participle | Have | Be | Do) | (Have, Participle | Be | Have) => true,
            (Be, Participle | Be) => true,
            (Be, Open) => is_subordinate && words[next].text.ends_with("ing"),
            (Do, Open) => is_subordinate && next > last + 1,
            _ => false,
        };
        if !goes_on {
            return Some((verbs, last));
        }
        verbs.push(next..next + 1);
        last = next;
    }
}

/// Where the clause ends that goes on at `from`: at a mark, or where another starts.
fn clause_end(words: &[Word<'_>], from: usize, is_relative: bool) -> Option<usize> {
    let (tag, is_finite) = (|at| tag(words, at), |at| is_finite(words, at));
    let starts_clause = |&at: &usize| match tag(at) {
        Boundary | Subordinator => true,
        // Between two nouns, it is inside the clause.
        Conjunction => match tag(at + 1) {
            Name => false,
            Open => matches!(tag(at + 2), Object | Subject) || words[at + 1].usage == Usage::Verb,
            Object | Preposition => (at + 2..at + 5).any(is_finite),
            _ => true,
        },
        Relative => tag(at + 1) != Boundary,
        Subject => is_finite(at + 1 + usize::from(tag(at + 1) == Adverb)),
        _ => is_finite(at) || is_infinitive(words, at),
    };
    let end = (from..).take(MAX_CLAUSE).find(starts_clause)?;
    let back = |end: usize, tags: &[Tag]| {
        end - words[from..end].iter().rev().take_while(|word| tags.contains(&word.tag)).count()
    };
    Some(match tag(end) {
        // The next verb's subject is not in this clause.
        _ if is_finite(end) && !is_relative => back(back(end, &[Name, Open, Adverb]), &[Object]),
        Relative => back(end, &[Preposition]),
        _ => end,
    })
}
