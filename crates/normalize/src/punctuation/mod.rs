//! Sentence punctuation: by rule, or as learnt from pairs of noisy and standard text.

mod features;
mod gaps;
mod marks;

use gaps::FULL_STOP;
pub(crate) use gaps::{decide, label_of};
use marks::Choice;

use crate::{
    Reason,
    classifier::Classifier,
    components::Fluency,
    model::{MARKS, Model},
    piece::Piece,
    spelling::Register,
};

/// Punctuates the line. A standard one at most gets its last mark.
pub(crate) fn apply(
    model: &Model,
    learnt: Option<(&Classifier, &dyn Fluency)>,
    pieces: &mut Vec<Piece<'_>>,
    register: Register,
) {
    if !register.is_standard {
        for at in 0..pieces.len() {
            let is_markup_after_mark = at > 1 && pieces[at].is_markup() && pieces[at - 1].is_mark();
            pieces[at].after_space =
                is_markup_after_mark || (pieces[at].after_space && !pieces[at].is_mark());
        }
    }
    decide(model, pieces, |place, pieces| {
        let choice = Choice { model, place, pieces, register };
        match learnt {
            Some((classifier, noisy)) => {
                choice.by_model(|| classifier.scores(&place.features(pieces, noisy)))
            }
            None => choice.by_rule(),
        }
    });
    if !register.is_standard {
        collapse_runs(pieces);
        end_after_bracket(pieces);
    }
}

/// One mark for each run that is left, or the three dots of a pause.
fn collapse_runs(pieces: &mut [Piece<'_>]) {
    for at in 0..pieces.len() {
        let piece = &mut pieces[at];
        if !piece.is_mark() || piece.text.chars().count() == 1 {
            continue;
        }
        let label = label_of(&piece.text);
        piece.set(
            if label == FULL_STOP { "..." } else { MARKS[label] }.to_owned(),
            Reason::Punctuation,
        );
        if let Some(next) = pieces.get_mut(at + 1).filter(|next| next.is_text()) {
            next.after_space = true;
        }
    }
}

/// Ends a sentence whose last words are in brackets or quotation marks.
fn end_after_bracket(pieces: &mut Vec<Piece<'_>>) {
    let mut live = pieces.iter().enumerate().filter(|(_, piece)| piece.is_live());
    if let (Some((_, first)), Some((at, last)), Some((_, word))) =
        (live.next(), live.next_back(), live.next_back())
        && first.is_text()
        && word.is_text()
        && matches!(&*last.text, ")" | "\"" | "”")
        && !last.after_space
    {
        pieces.insert(at + 1, Piece::inserted(".", last.span.end, Reason::Punctuation));
    }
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
