//! Finding noun phrases among tagged words.

use std::ops::Range;

use super::tags::{SURE_SUBJECTS, Tag, Tag::*, Word};
use crate::clauses::{is_in, shift, tag, text};

/// How many words may come before a subject that is looked for.
const SUBJECT_REACH: usize = 4;
/// How many words may depend on a participle before its noun.
const LONGEST_ATTRIBUTE: usize = 14;
/// Articles that no subject has.
pub(super) const OBLIQUE: &str = "den dem des einen einem eines diesen diesem keinen keinem seinen seinem \
    ihren ihrem meinen meinem deinen deinem unseren unserem jeden jedem allen vielen denen wen wem";
const GENITIVE: &str =
    "der des einer eines dieser seiner seines ihrer ihres meiner meines unserer unseres aller";
/// Words that qualify the phrase after them.
const QUALIFIERS: &str =
    "auch nur rund etwa fast knapp gut mindestens etwas mehr sogar so sehr über insgesamt";
/// After these, the phrase before them is an adverb.
const POSTPOSITIONS: &str = "zufolge später lang zuvor danach darauf nach";

fn run(words: &[Word<'_>], start: usize, is_in_it: impl Fn(Tag) -> bool) -> usize {
    start + words.iter().skip(start).take_while(|word| is_in_it(word.tag)).count()
}

/// Where the articles, adjectives and nouns end that start at `start`. An article may stand alone.
pub(super) fn nouns_end(words: &[Word<'_>], start: usize) -> Option<usize> {
    let is_qualified = matches!(tag(words, start), Adverb | Other | Preposition)
        && is_in(QUALIFIERS, words[start].text);
    let first =
        start + usize::from(is_qualified) * (1 + usize::from(text(words, start + 1) == "als"));
    let articles = run(words, first, |tag| matches!(tag, Relative | Determiner)).min(first + 2);
    let is_opened = articles > first || tag(words, start.wrapping_sub(1)) == Preposition;
    let noun =
        run(words, articles, |tag| tag == Attribute || is_opened && matches!(tag, Other | Adverb));
    let noun = if tag(words, noun.wrapping_sub(1)) == Attribute { noun } else { articles };
    let end = run(words, noun, |tag| matches!(tag, Noun | Aside));
    (end > noun).then_some(end).or((articles > first).then_some(first + 1))
}

/// The same with any genitives after them, and phrases that `und` joins; or the end of a pronoun.
pub(super) fn phrase_end(words: &[Word<'_>], start: usize) -> Option<usize> {
    if tag(words, start) == Subject {
        return Some(start + 1);
    }
    let is_passive = |word: &Word<'_>| is_in("wird werden wurde wurden worden", word.text);
    let ends_in_noun = |&end: &usize| matches!(words[end - 1].tag, Noun | Aside);
    let mut end = nouns_end(words, start)?;
    while ends_in_noun(&end) {
        let next = match (tag(words, end), text(words, end)) {
            (_, "und" | "oder" | "sowie") => end + 1,
            (_, "von") if !words[start.saturating_sub(2)..].iter().any(is_passive) => end + 1,
            (Relative | Determiner, article) if is_in(GENITIVE, article) => end,
            (Determiner, "dieses") if text(words, end + 1).ends_with('s') => end,
            (Attribute, adjective) if adjective.ends_with("er") => end,
            _ => break,
        };
        let Some(longer) = nouns_end(words, next).filter(ends_in_noun) else { break };
        end = longer;
    }
    Some(end)
}

/// The phrases from `at` on that no preposition governs.
pub(super) fn arguments(words: &[Word<'_>], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let end = match tag(words, start) {
                Verb | Auxiliary | Zu | Boundary | Subordinator => return None,
                Preposition if tag(words, start + 1) == Object => Some(start + 2),
                Preposition => phrase_end(words, start + 1),
                _ => phrase_end(words, start),
            };
            at = end.unwrap_or(start + 1);
            if end.is_some() && words[start].tag != Preposition && text(words, at) != "zufolge" {
                return Some(start..at);
            }
        }
    })
}

/// The subject, if it is among the first words from `start` on.
pub(super) fn subject(words: &[Word<'_>], start: usize) -> Option<Range<usize>> {
    let mut pronouns = start..run(words, start, |tag| matches!(tag, Subject | Object));
    let sure = pronouns.find(|&at| is_in(SURE_SUBJECTS, words[at].text));
    let mut near =
        arguments(words, start).take_while(|phrase| phrase.start - start <= SUBJECT_REACH);
    sure.map(|at| at..at + 1)
        .or_else(|| near.find(|phrase| !is_in(OBLIQUE, words[phrase.start].text)))
}

/// Whether the words from `first` on start as a subject does.
pub(super) fn is_subject(words: &[Word<'_>], first: usize) -> bool {
    !is_in(OBLIQUE, text(words, first))
        && phrase_end(words, first).is_some_and(|end| !is_in(POSTPOSITIONS, text(words, end)))
}

/// If a participle with its own phrases follows the article at `at`, puts their noun first:
/// `der vom Rat vorgelegte Plan` becomes `der Plan vorgelegte vom Rat`.
pub(super) fn put_noun_first(words: &mut [Word<'_>], at: usize) -> Option<()> {
    let tag = |at| tag(words, at);
    let opener = at.wrapping_sub(1 + usize::from(tag(at.wrapping_sub(1)) == Preposition));
    let is_article = tag(at) == Determiner || tag(at) == Relative && text(words, opener) != ",";
    let next = at + 1 + usize::from(matches!(tag(at + 1), Adverb | Other));
    (is_article && tag(next) == Preposition).then_some(())?;
    let is_participle = |&at: &usize| {
        let stem = words[at].text.trim_end_matches(['n', 'r', 's', 'm']);
        ["te", "ene", "nde"].iter().any(|ending| stem.ends_with(ending))
            && matches!(tag(at), Attribute | Verb | Other)
            && matches!(tag(at - 1), Noun | Other | Adverb | Object | Aside)
            && matches!(tag(at + 1), Noun | Attribute)
    };
    let inner = at + 3..at + 1 + LONGEST_ATTRIBUTE;
    let participle =
        inner.take_while(|&at| !matches!(tag(at), Boundary | Auxiliary)).find(is_participle)?;
    let end = nouns_end(words, participle + 1)?;
    words[at + 1..=participle].iter_mut().for_each(|word| word.tag = Aside);
    shift(words, participle..participle + 1, at + 1);
    shift(words, participle + 1..end, at + 1);
    Some(())
}
