//! Sentence punctuation: by rule, or as learnt from pairs of noisy and standard text.

mod features;

use std::ops::Range;

use mynah_text::TokenKind;
use mynah_vocab::Markup;

use crate::{
    Reason,
    class::Classes,
    classifier::{Classifier, highest},
    components::Fluency,
    model::Model,
    piece::Piece,
    postings::Key,
    register::Register,
};

/// What can stand between two words. These are the labels of the learnt model.
pub(crate) const MARKS: [&str; 5] = ["", ",", ".", "?", "!"];
/// The log odds by which a mark may be less likely than none, since a missing one costs more.
const MARK_ODDS: f32 = 0.4;
const NONE: usize = 0;
const FULL_STOP: usize = 2;
const QUESTION: usize = 3;

/// The place after a word, up to the next thing that is neither a mark nor removed.
pub(crate) struct Gap {
    /// The word's place.
    pub(crate) word: usize,
    pub(crate) pieces: Range<usize>,
    /// Whether no text follows.
    is_final: bool,
}

/// The label of a run of marks.
pub(crate) fn label_of(marks: &str) -> usize {
    let marks = if marks == "…" { "." } else { marks };
    [QUESTION, 4, FULL_STOP, 1]
        .into_iter()
        .find(|&label| marks.contains(MARKS[label]))
        .unwrap_or(NONE)
}

/// The gaps that lie between two words, or after the last.
fn gaps(model: &Model, pieces: &[Piece<'_>]) -> Vec<Gap> {
    let is_content = |at: usize| {
        let is_named = pieces[at].is(Markup::Mention) && at > 0 && pieces[at - 1].is_text();
        pieces[at].is_text() || is_named
    };
    let last = (0..pieces.len()).rfind(|&at| is_content(at));
    let gap_after = |word: usize| {
        let len = pieces[word + 1..]
            .iter()
            .take_while(|piece| piece.is_mark() || !piece.is_live())
            .count();
        let (range, next) = (word + 1..word + 1 + len, pieces.get(word + 1 + len));
        let has_object =
            || len == 0 && next.is_some_and(|next| is_object(model, &pieces[word], next));
        let is_final = Some(word) == last && next.is_none_or(Piece::is_markup) && !has_object();
        // Without a space, a mark before a digit or none at all is part of something else.
        let is_between = next.is_some_and(|next| {
            next.is_text() && (next.after_space || (len > 0 && next.is_word()))
        });
        (is_final || is_between).then_some(Gap { word, pieces: range, is_final })
    };
    (0..pieces.len()).filter(|&at| is_content(at)).filter_map(gap_after).collect()
}

/// Whether no sentence ends in this word, as none does in `to` or `and`.
fn leads_on(model: &Model, word: &Piece<'_>) -> bool {
    let classes = model.lexicon.get(&word.key).classes;
    classes.meets(Classes::PREPOSITION | Classes::CONJUNCTION | Classes::AUXILIARY)
}

/// Whether `markup` completes the sentence after `word`: `go to example.org`, `I love #tea`.
fn is_object(model: &Model, word: &Piece<'_>, markup: &Piece<'_>) -> bool {
    let takes_noun = || {
        let classes = model.lexicon.get(&word.key).classes;
        let is_verb = classes.meets(Classes::VERB | Classes::GERUND);
        classes == Classes::DETERMINER || (is_verb && !classes.meets(Classes::INTRANSITIVE))
    };
    !markup.is_picture() && (leads_on(model, word) || (!markup.is(Markup::Url) && takes_noun()))
}

/// Whether a face, or any picture before a capital, was all that ended a sentence in a gap.
fn ended_in_picture(model: &Model, gap: &Gap, pieces: &[Piece<'_>]) -> bool {
    let next = &pieces[gap.pieces.end].text;
    let precedes_capital = next.starts_with(char::is_uppercase);
    let ends = |piece: &Piece<'_>| {
        piece.kind == TokenKind::Markup(Markup::Emoticon)
            || (piece.is_picture() && precedes_capital)
    };
    pieces[gap.pieces.clone()].iter().any(ends)
        && next != "@"
        && !leads_on(model, &pieces[gap.word])
}

/// Punctuates the line. A standard one at most gets its last mark.
pub(crate) fn apply(
    model: &Model,
    learnt: Option<(&Classifier, &dyn Fluency)>,
    pieces: &mut Vec<Piece<'_>>,
    register: Register,
) {
    let learnt = learnt.filter(|_| !register.is_standard);
    if !register.is_standard {
        for at in 0..pieces.len() {
            let is_markup_after_mark = at > 1 && pieces[at].is_markup() && pieces[at - 1].is_mark();
            pieces[at].after_space =
                is_markup_after_mark || (pieces[at].after_space && !pieces[at].is_mark());
        }
    }
    decide(model, pieces, |place, pieces| match learnt {
        _ if place.marks == "…" && place.gap.is_final => None,
        Some((classifier, noisy)) if !place.marks.contains(['?', '!']) => {
            let mut scores = classifier.scores(&place.features(pieces, noisy));
            scores[NONE] -= MARK_ODDS;
            if place.gap.is_final {
                scores[..FULL_STOP].fill(f32::NEG_INFINITY);
            }
            Some(highest(&scores))
        }
        _ if place.gap.is_final && place.marks.is_empty() => {
            let has_stop = pieces[place.gap.word].is_abbreviation();
            let mark = if place.asks[0] { QUESTION } else { FULL_STOP };
            let needs_none =
                has_stop || (register.is_standard && is_heading(model, pieces, register));
            (!needs_none).then_some(mark)
        }
        _ if place.marks.is_empty() && ended_in_picture(model, place.gap, pieces) => {
            Some(if place.asks[0] { QUESTION } else { FULL_STOP })
        }
        _ => (!register.is_standard).then(|| label_of(&place.marks)),
    });
    if !register.is_standard {
        collapse_runs(pieces);
    }
}

/// One mark for each run that is left, except for an ellipsis that opens the line.
fn collapse_runs(pieces: &mut [Piece<'_>]) {
    let first = pieces.iter().position(Piece::is_live);
    for at in 0..pieces.len() {
        let piece = &mut pieces[at];
        if !piece.is_mark() || piece.text.chars().count() == 1 {
            continue;
        }
        let label = label_of(&piece.text);
        if label != FULL_STOP || first != Some(at) {
            piece.set(MARKS[label].to_owned(), Reason::Punctuation);
            // Or `3...2` would become a number.
            if let Some(next) = pieces.get_mut(at + 1).filter(|next| next.is_text()) {
                next.after_space = true;
            }
        }
    }
}

/// A gap, when its turn comes.
pub(crate) struct Place<'g> {
    pub(crate) gap: &'g Gap,
    /// The marks that it has.
    marks: String,
    /// The first words of the sentence and of the clause so far.
    sentence: usize,
    clause: usize,
    /// The marks at the end of the sentence, as the original has them.
    closing: usize,
    /// Whether the sentence, and the clause, start as questions do.
    asks: [bool; 2],
    /// For each piece, features for its text and for its classes.
    keys: &'g [[Key; 2]],
}

/// Goes through the gaps from left to right, and gives each the label that `choose` returns.
pub(crate) fn decide<'a>(
    model: &Model,
    pieces: &mut Vec<Piece<'a>>,
    mut choose: impl FnMut(&Place<'_>, &[Piece<'a>]) -> Option<usize>,
) {
    let gaps = gaps(model, pieces);
    let marks_of =
        |gap: &Gap| pieces[gap.pieces.clone()].iter().map(|piece| &*piece.text).collect();
    let marks: Vec<String> = gaps.iter().map(marks_of).collect();
    let mut closings: Vec<_> = marks.iter().map(|marks| label_of(marks)).collect();
    for at in (1..closings.len()).rev() {
        if closings[at - 1] < FULL_STOP {
            closings[at - 1] = closings[at];
        }
    }
    let keys_of = |piece: &Piece<'_>| {
        let class = match piece.is_word() {
            true => Key::of(1).number(model.lexicon.get(&piece.key).classes.0.into()),
            false => Key::of(2).text(piece.kind.name()),
        };
        [Key::of(0).text(&piece.key), class]
    };
    let keys: Vec<_> = pieces.iter().map(keys_of).collect();
    let (mut sentence, mut clause, mut insertions) = (None, None, Vec::new());
    for ((gap, marks), closing) in gaps.iter().zip(marks).zip(closings) {
        let start = || (gap.word, asks(model, &pieces[gap.word..]));
        let (nearest, clause_asks) = *clause.get_or_insert_with(start);
        let (first, sentence_asks) = *sentence.get_or_insert((nearest, clause_asks));
        let place = Place {
            gap,
            marks,
            sentence: first,
            clause: nearest,
            closing,
            asks: [sentence_asks, clause_asks],
            keys: &keys,
        };
        let chosen = choose(&place, pieces);
        let label = chosen.unwrap_or_else(|| label_of(&place.marks));
        sentence.take_if(|_| label >= FULL_STOP);
        clause.take_if(|_| label != NONE);
        if chosen.is_none() {
            continue;
        }
        if let Some(next) = pieces.get_mut(gap.pieces.end) {
            next.after_space = true;
        }
        let mut old = pieces[gap.pieces.clone()].iter_mut().filter(|piece| piece.is_live());
        match old.next() {
            Some(piece) if piece.text != MARKS[label] => {
                piece.set(MARKS[label].to_owned(), Reason::Punctuation)
            }
            None if label != NONE => insertions.push((gap.word, MARKS[label])),
            _ => {}
        }
        old.for_each(|piece| piece.remove(Reason::Punctuation));
    }
    insert(pieces, insertions);
}

/// Puts marks after the pieces at these rising places.
fn insert(pieces: &mut Vec<Piece<'_>>, insertions: Vec<(usize, &str)>) {
    let mut insertions = insertions.into_iter().peekable();
    let old = std::mem::replace(pieces, Vec::with_capacity(pieces.len() + insertions.len()));
    let mut old = old.into_iter().enumerate().peekable();
    while let Some((at, piece)) = old.next() {
        let span = piece.span.clone();
        pieces.push(piece);
        if let Some((_, mark)) = insertions.next_if(|&(place, _)| place == at) {
            let mut mark = Piece::inserted(mark, span.end, Reason::Punctuation);
            if old.peek().is_some_and(|(_, next)| next.span == span) {
                mark.span = span;
            }
            pieces.push(mark);
        }
    }
}

/// Headings have no full stop, and hardly ever a pronoun or an auxiliary verb.
fn is_heading(model: &Model, pieces: &[Piece<'_>], register: Register) -> bool {
    let of_sentences =
        Classes::PRONOUN | Classes::CONTRACTION | Classes::AUXILIARY | Classes::INTERJECTION;
    register.capitalised > 0.5
        || !pieces.iter().any(|piece| {
            piece.reason.is_some() || model.lexicon.get(&piece.key).classes.meets(of_sentences)
        })
}

/// Removes the marks that are left without a word before them, when that word has gone.
pub(crate) fn remove_stranded(pieces: &mut [Piece<'_>]) {
    let (mut is_after_mark, mut removed) = (true, None);
    for piece in pieces {
        match removed {
            _ if !piece.is_live() => removed = piece.reason,
            Some(reason) if is_after_mark && piece.is_mark() => piece.remove(reason),
            _ => (is_after_mark, removed) = (piece.is_mark(), None),
        }
    }
}

/// Takes back a full stop that a model put after an abbreviation's.
pub(crate) fn remove_second_stops(pieces: &mut [Piece<'_>]) {
    let mut has_stop = false;
    for piece in pieces.iter_mut().filter(|piece| piece.is_live()) {
        match piece.reason {
            Some(reason) if has_stop && piece.text == "." => piece.remove(reason),
            _ => has_stop = piece.is_abbreviation(),
        }
    }
}

/// Whether a sentence starts as questions do.
fn asks(model: &Model, sentence: &[Piece<'_>]) -> bool {
    let mut words = sentence.iter().filter(|piece| piece.is_live()).map(|piece| &*piece.key);
    let (first, second) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let [always, inverted] =
        model.habits.question_words.each_ref().map(|list| list.iter().any(|word| word == first));
    let (opener, follower) = (model.lexicon.get(first), model.lexicon.get(second).classes);
    // `What a day` and `When I grow up` ask nothing, and neither does `Have a nice day`.
    let has_subject = follower.meets(Classes::PRONOUN | Classes::DETERMINER | Classes::CONTRACTION);
    let may_command = opener.all_classes.meets(Classes::VERB);
    (always && (!has_subject || opener.classes.meets(Classes::CONTRACTION)))
        || (inverted && has_subject && !(may_command && follower.meets(Classes::DETERMINER)))
}
