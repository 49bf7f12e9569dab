//! Phrase-based translation of a line, and its result as changes to the pieces.

use mynah_vocab::{Request, Segment, Translation, Words};

use crate::{
    Reason,
    class::Classes,
    components::{AnyScratch, Translate},
    lexicon::{Entry, Lexicon},
    piece::Piece,
    spelling::Register,
    thresholds::*,
};

/// A longer line is translated in parts, since a search takes a kilobyte for each word.
const MAX_WORDS: usize = 500;

pub(crate) fn apply(
    translator: &dyn Translate,
    lexicon: &Lexicon,
    pieces: &mut Vec<Piece<'_>>,
    register: Register,
    scratch: &mut AnyScratch,
) {
    let live: Vec<_> = (0..pieces.len()).filter(|&at| pieces[at].is_live()).collect();
    // For each piece, the words that go before it. The last list goes after them all.
    let mut inserted = vec![Vec::new(); pieces.len() + 1];
    let mut rest = &live[..];
    while !rest.is_empty() {
        let last_stop = || rest[..MAX_WORDS].iter().rposition(|&at| pieces[at].ends_sentence());
        let len = if rest.len() <= MAX_WORDS {
            rest.len()
        } else {
            last_stop().map_or(MAX_WORDS, |at| at + 1)
        };
        let part;
        (part, rest) = rest.split_at(len);
        let request = Request::from(part.iter().map(|&at| &pieces[at].key).collect::<Words>());
        if let Some(translation) = translator.best(&request, scratch) {
            follow(&translation, lexicon, pieces, part, register, &mut inserted);
        }
    }
    if inserted.iter().any(|words| !words.is_empty()) {
        insert(pieces, &inserted);
    }
}

/// Makes the harmless changes of a translation of the pieces at the places `live`.
fn follow(
    translation: &Translation,
    lexicon: &Lexicon,
    pieces: &mut [Piece<'_>],
    live: &[usize],
    register: Register,
    inserted: &mut [Vec<String>],
) {
    for Segment { source, target, .. } in &translation.segments {
        let mut old = &live[source.range()];
        let new: Vec<_> = target.range().map(|at| &translation.words[at]).collect();
        let (mut new, mut place) = (&new[..], old.first().copied().unwrap_or(0));
        while let ([at, rest @ ..], [word, others @ ..]) = (old, new)
            && pieces[*at].key == *word
        {
            (old, new, place) = (rest, others, at + 1);
        }
        while let ([rest @ .., at], [others @ .., word]) = (old, new)
            && pieces[*at].key == *word
        {
            (old, new) = (rest, others);
        }
        if !is_harmless(lexicon, old.iter().map(|&at| &pieces[at]), new, register) {
            continue;
        }
        // A clause that has a pronoun for its subject needs no second one.
        let is_pronoun = |word: &str| lexicon.get(word).classes.meets(Classes::PRONOUN);
        let last = || pieces[..place].iter().rev().take(8).find(|piece| piece.is_live());
        let adds_pronoun = old.is_empty() && new.first().is_some_and(|word| is_pronoun(word));
        if adds_pronoun && last().is_some_and(|last| is_pronoun(&last.key)) {
            continue;
        }
        for (&at, &word) in old.iter().zip(new) {
            if pieces[at].key != word {
                pieces[at].respell(word, Reason::Translation);
            }
            place = at + 1;
        }
        old.iter().skip(new.len()).for_each(|&at| pieces[at].remove(Reason::Translation));
        inserted[place].extend(new.iter().skip(old.len()).map(|&word| word.to_owned()));
    }
}

/// A phrase that was seen once or twice must not change the message. So a translator may respell
/// only what is no word, and supply only function words; marks are left to the punctuation model.
fn is_harmless<'p>(
    lexicon: &Lexicon,
    old: impl ExactSizeIterator<Item = &'p Piece<'p>>,
    new: &[&str],
    register: Register,
) -> bool {
    let may_go = |piece: &Piece<'_>| {
        let is_free = piece.is_word() && !piece.is_settled && !register.marks_as_name(piece);
        new.contains(&&*piece.key) || (is_free && !new.is_empty())
    };
    let replaced = old.len();
    let may_come = |(at, word): (usize, &&str)| {
        let entry = lexicon.get(word);
        entry.is_known()
            && word.starts_with(char::is_alphabetic)
            && !word.contains(char::is_numeric)
            && (at < replaced || is_function_word(entry) || !lexicon.has_classes())
    };
    old.into_iter().all(may_go) && new.iter().enumerate().all(may_come)
}

/// One that adds no meaning, so no adverb such as `not`, and no word that is an answer too.
fn is_function_word(entry: Entry) -> bool {
    let closed = Classes::PRONOUN
        | Classes::AUXILIARY
        | Classes::DETERMINER
        | Classes::PREPOSITION
        | Classes::CONJUNCTION;
    entry.classes.meets(closed)
        && !entry.classes.meets(Classes::INTERJECTION)
        && entry.listed >= FUNCTION_WORDS_FROM
}

fn insert(pieces: &mut Vec<Piece<'_>>, inserted: &[Vec<String>]) {
    let mut old = std::mem::take(pieces).into_iter();
    for words in inserted {
        let mut next = old.next();
        let previous = pieces.last().map_or(0..0, |piece| piece.span.clone());
        // Between the words of one replacement, an insertion becomes part of it.
        let is_within = next.as_ref().is_some_and(|next| next.span == previous);
        for word in words {
            let mut piece = Piece::inserted(word, previous.end, Reason::Translation);
            if is_within {
                piece.span = previous.clone();
            }
            pieces.push(piece);
        }
        if let Some(next) = next.as_mut().filter(|next| !words.is_empty() && !next.is_mark()) {
            next.after_space = true;
        }
        pieces.extend(next);
    }
}
