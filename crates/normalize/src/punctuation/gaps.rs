//! The gaps between words, and going through them to give each its mark.

use std::ops::Range;

use mynah_vocab::Markup;

use crate::{
    Reason,
    class::Classes,
    model::{MARKS, Model},
    piece::Piece,
    postings::Key,
};

pub(super) const NONE: usize = 0;
pub(super) const COMMA: usize = 1;
pub(super) const FULL_STOP: usize = 2;
pub(super) const QUESTION: usize = 3;
const EXCLAMATION: usize = 4;

/// The place after a word, up to the next thing that is neither a mark nor removed.
pub(crate) struct Gap {
    /// The word's place.
    pub(crate) word: usize,
    pub(crate) pieces: Range<usize>,
    /// Whether no text follows.
    pub(super) is_final: bool,
}

/// The label of a run of marks.
pub(crate) fn label_of(marks: &str) -> usize {
    let marks = if marks == "…" { "." } else { marks };
    [QUESTION, EXCLAMATION, FULL_STOP, COMMA]
        .into_iter()
        .find(|&label| marks.contains(MARKS[label]))
        .unwrap_or(NONE)
}

/// The gaps that lie between two words, or after the last.
fn gaps(model: &Model, pieces: &[Piece<'_>]) -> Vec<Gap> {
    let is_content = |at: usize| {
        let follows_word = || {
            pieces[..at]
                .iter()
                .rev()
                .take(16)
                .find(|piece| !piece.is(Markup::Mention))
                .is_some_and(|piece| piece.is_text() || piece.text == ",")
        };
        let is_named = pieces[at].is(Markup::Mention) && follows_word();
        pieces[at].is_text() || is_named || pieces[at].stands_for_word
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

/// Whether `markup` completes the sentence after `word`: `go to example.org`, `I love #tea`.
fn is_object(model: &Model, word: &Piece<'_>, markup: &Piece<'_>) -> bool {
    let classes = word.entry(&model.lexicon).classes;
    let leads_on = Classes::PREPOSITION
        | Classes::CONJUNCTION
        | Classes::AUXILIARY
        | Classes::CONTRACTION
        | Classes::PARTICLE;
    let is_verb = classes.meets(Classes::VERB | Classes::GERUND | Classes::PAST | Classes::PRESENT);
    // A link that is typed without its scheme is the name of a site.
    let is_name =
        markup.is(Markup::Email) || (markup.is(Markup::Url) && !markup.text.contains('/'));
    let takes_noun =
        classes == Classes::DETERMINER || (is_verb && !classes.meets(Classes::INTRANSITIVE));
    !markup.is_picture() && (classes.meets(leads_on) || takes_noun || is_name)
}

/// A gap, when its turn comes.
pub(crate) struct Place<'g> {
    pub(crate) gap: &'g Gap,
    /// The marks that it has.
    pub(super) marks: String,
    /// The first words of the sentence and of the clause so far.
    pub(super) sentence: usize,
    pub(super) clause: usize,
    /// The marks at the end of the sentence, as the original has them.
    pub(super) closing: usize,
    /// Whether the sentence, and the clause, start as questions do.
    pub(super) asks: [bool; 2],
    /// For each piece, features for its text and for its classes.
    pub(super) keys: &'g [[Key; 2]],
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
            true => Key::of(1).number(piece.entry(&model.lexicon).classes.0.into()),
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

/// Whether a sentence starts as questions do.
fn asks(model: &Model, sentence: &[Piece<'_>]) -> bool {
    let mut words = sentence.iter().filter(|piece| piece.is_live());
    let Some(first) = words.next() else { return false };
    let [always, inverted] =
        model.habits.question_words.each_ref().map(|list| list.contains(&&*first.key));
    let opener = first.entry(&model.lexicon);
    let follower =
        words.next().map(|second| second.entry(&model.lexicon).classes).unwrap_or_default();
    // `What a day` and `When I grow up` ask nothing, and neither does `Have a nice day`.
    let has_subject = follower.meets(Classes::PRONOUN | Classes::DETERMINER | Classes::CONTRACTION);
    let may_command = opener.all_classes.meets(Classes::VERB);
    (always && (!has_subject || opener.classes.meets(Classes::CONTRACTION)))
        || (inverted && has_subject && !(may_command && follower.meets(Classes::DETERMINER)))
}
