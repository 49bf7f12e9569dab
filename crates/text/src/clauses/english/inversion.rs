//! Putting the finite verb before its subject, as German does when something else comes first.

use super::tags::{Tag::*, Word, is_finite};
use crate::clauses::{is_in, shift, tag, text};

const OPENING_ADVERBS: &str = "however today yesterday tomorrow therefore thus meanwhile nevertheless \
    instead here later earlier once sometimes perhaps maybe moreover furthermore otherwise indeed";
/// These start a phrase of time.
const OPENING_ADJECTIVES: &str = "last next first";
const REPORTING_VERBS: &str = "said says added reported";
const LONGEST_SUBJECT: usize = 12;

/// Inverts a sentence after its opening phrase or clause, and after what it quotes.
pub(super) fn invert(words: &mut [Word<'_>]) {
    if words.last().is_some_and(|last| last.text == "?") {
        return;
    }
    let opened =
        after_opening(words).and_then(|subject| Some((subject, verb_after(words, subject)?)));
    if let Some((subject, verb)) = opened {
        shift(words, verb..verb + 1, subject);
    }
    let first_quote = words.iter().position(|word| word.text == "\"").unwrap_or(words.len());
    for comma in 1..words.len() {
        let subject = comma + 1 + usize::from(text(words, comma + 1) == "\"");
        let is_quoted = subject > comma + 1 && first_quote < comma || words[comma - 1].text == "\"";
        if words[comma].text == ","
            && let Some(verb) = verb_after(words, subject).filter(|&verb| words[verb].tag == Finite)
            && (is_quoted || verb + 2 >= words.len() && is_in(REPORTING_VERBS, words[verb].text))
        {
            shift(words, verb..verb + 1, subject);
        }
    }
}

/// Where the subject starts, if the sentence opens with something else.
fn after_opening(words: &[Word<'_>]) -> Option<usize> {
    let first = words.iter().position(|word| !word.is_markup && !is_in("\" but and", word.text))?;
    let Word { tag, text, .. } = words[first];
    let is_clause = tag == To || tag == Subordinator && !is_in("what how why", text);
    let is_phrase = tag == Preposition || is_in(OPENING_ADJECTIVES, text);
    let is_adverb = tag == Adverb && !is_in("not only even just", text)
        || tag == Name && text.len() > 5 && text.ends_with("ly")
        || is_in(OPENING_ADVERBS, text);
    (is_clause || is_phrase || is_adverb).then_some(())?;

    let verb = (first..words.len()).find(|&at| is_finite(words, at))?;
    let mut after_commas =
        (first + 1..words.len()).filter(|&at| words[at - 1].text == ",").take(2).peekable();
    if is_clause || after_commas.peek().is_some_and(|&at| at <= verb) {
        return after_commas.find(|&at| verb_after(words, at).is_some());
    }
    let starts_subject = |&at: &usize| match words[at].tag {
        Object => words[at - 1].tag != Preposition,
        tag => tag == Subject,
    };
    if is_phrase { (first + 2..verb).rfind(starts_subject) } else { Some(first + 1) }
}

/// The finite verb of a subject that starts at `subject`.
fn verb_after(words: &[Word<'_>], subject: usize) -> Option<usize> {
    let is_inside = |&at: &usize| {
        matches!(
            tag(words, at),
            Name | Open | Object | Preposition | Adverb | Participle | Conjunction
        )
    };
    let verb = subject + 1 + (subject + 1..subject + LONGEST_SUBJECT).take_while(is_inside).count();
    (matches!(tag(words, subject), Name | Open | Object | Subject) && is_finite(words, verb))
        .then_some(verb)
}
