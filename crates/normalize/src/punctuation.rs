//! Sentence punctuation: by rule, or as learnt from pairs of noisy and standard text.

use std::ops::Range;

use mynah_text::{Case, TokenKind};
use mynah_vocab::Markup;

use crate::{
    Reason, class::Classes, classifier::highest, model::Model, piece::Piece, postings::Key,
    register::Register,
};

/// What can stand between two words. These are the labels of the learnt model.
pub(crate) const MARKS: [&str; 5] = ["", ",", ".", "?", "!"];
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
    let marks = marks.replace('…', ".");
    [QUESTION, 4, FULL_STOP, 1]
        .into_iter()
        .find(|&label| marks.contains(MARKS[label]))
        .unwrap_or(NONE)
}

fn is_text(piece: &Piece<'_>) -> bool {
    piece.is_live() && matches!(piece.kind, TokenKind::Word | TokenKind::Number)
}

/// The gaps that lie between two words, or after the last.
fn gaps(pieces: &[Piece<'_>]) -> Vec<Gap> {
    let is_content = |at: usize| {
        let is_object = pieces[at].is(Markup::Mention) && at > 0 && is_text(&pieces[at - 1]);
        is_text(&pieces[at]) || is_object
    };
    let last = (0..pieces.len()).rfind(|&at| is_content(at));
    let gap_after = |word: usize| {
        let len = pieces[word + 1..]
            .iter()
            .take_while(|piece| piece.is_mark() || !piece.is_live())
            .count();
        let (range, next) = (word + 1..word + 1 + len, pieces.get(word + 1 + len));
        let is_final = Some(word) == last && next.is_none_or(Piece::is_markup);
        // Without a space, a mark before a digit or none at all is part of something else.
        let is_between = next
            .is_some_and(|next| is_text(next) && (next.after_space || (len > 0 && next.is_word())));
        (is_final || is_between).then_some(Gap { word, pieces: range, is_final })
    };
    (0..pieces.len()).filter(|&at| is_content(at)).filter_map(gap_after).collect()
}

/// Punctuates the line. A standard one at most gets its last mark.
pub(crate) fn apply(model: &Model, pieces: &mut Vec<Piece<'_>>, register: Register) {
    let classifier = model.punctuation.as_ref().filter(|_| !register.is_standard);
    if !register.is_standard {
        pieces
            .iter_mut()
            .filter(|piece| piece.is_mark())
            .for_each(|piece| piece.after_space = false);
    }
    decide(pieces, |place, pieces| match classifier {
        Some(classifier) if !place.marks.contains(['?', '!']) => {
            let mut scores = classifier.scores(&place.features(model, pieces));
            if place.gap.is_final {
                scores[..FULL_STOP].fill(f32::NEG_INFINITY);
            }
            Some(highest(&scores))
        }
        _ if place.gap.is_final && place.marks.is_empty() => {
            let has_stop = pieces[place.gap.word].text.ends_with('.');
            let mark = if asks(model, &pieces[place.sentence..]) { QUESTION } else { FULL_STOP };
            (!has_stop && !(register.is_standard && register.capitalised > 0.5)).then_some(mark)
        }
        _ => (!register.is_standard).then(|| label_of(&place.marks)),
    });
    if !register.is_standard {
        for piece in pieces.iter_mut().filter(|piece| piece.is_mark() && piece.text.len() > 1) {
            piece.set(MARKS[label_of(&piece.text)].to_owned(), Reason::Punctuation);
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
}

/// Goes through the gaps from left to right, and gives each the label that `choose` returns.
pub(crate) fn decide<'a>(
    pieces: &mut Vec<Piece<'a>>,
    mut choose: impl FnMut(&Place<'_>, &[Piece<'a>]) -> Option<usize>,
) {
    let gaps = gaps(pieces);
    let marks_of =
        |gap: &Gap| pieces[gap.pieces.clone()].iter().map(|piece| &*piece.text).collect();
    let marks: Vec<String> = gaps.iter().map(marks_of).collect();
    let mut closings: Vec<_> = marks.iter().map(|marks| label_of(marks)).collect();
    for at in (1..closings.len()).rev() {
        if closings[at - 1] < FULL_STOP {
            closings[at - 1] = closings[at];
        }
    }
    let (mut sentence, mut clause, mut insertions) = (None, None, Vec::new());
    for ((gap, marks), closing) in gaps.iter().zip(marks).zip(closings) {
        let (first, nearest) = (*sentence.get_or_insert(gap.word), *clause.get_or_insert(gap.word));
        let place = Place { gap, marks, sentence: first, clause: nearest, closing };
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

impl Place<'_> {
    pub(crate) fn features(&self, model: &Model, pieces: &[Piece<'_>]) -> Vec<Key> {
        let gap = self.gap;
        fn live<'p, 'a: 'p>(
            pieces: impl Iterator<Item = &'p Piece<'a>>,
        ) -> [Option<&'p Piece<'a>>; 3] {
            let mut pieces = pieces.take(8).filter(|piece| piece.is_live());
            [(); 3].map(|()| pieces.next())
        }
        let (before, after) =
            (live(pieces[..=gap.word].iter().rev()), live(pieces[gap.pieces.end..].iter()));
        let (sentence, clause) =
            (live(pieces[self.sentence..].iter()), live(pieces[self.clause..].iter()));
        let word =
            |piece: Option<&Piece<'_>>| Key::of(0).text(piece.map_or("", |piece| &piece.key));
        let class = |piece: Option<&Piece<'_>>| match piece {
            Some(piece) if piece.is_word() => {
                Key::of(1).number(model.lexicon.get(&piece.key).classes.0.into())
            }
            _ => Key::of(2).text(piece.map_or("", |piece| piece.kind.name())),
        };
        let ([last, second_last, _], [next, second_next, _]) = (before.map(word), after.map(word));
        let (last_class, next_class, second_next_class) =
            (class(before[0]), class(after[0]), class(after[1]));
        let removed = pieces[gap.pieces.clone()].iter().find(|piece| !piece.is_live());
        let removed = Key::of(3).text(removed.map_or("", |piece| piece.kind.name()));
        let next_case = after[0].map_or(9, |piece| Case::of(&piece.text) as u64);
        let asks = u64::from(asks(model, &pieces[self.sentence..]))
            + 2 * u64::from(asks(model, &pieces[self.clause..]));
        let general = [
            Key::of(4).text(&self.marks[..self.marks.floor_char_boundary(4)]),
            Key::of(5).and(last),
            Key::of(6).and(next),
            Key::of(7).and(last).and(second_last),
            Key::of(8).and(next).and(second_next),
            Key::of(9).and(last).and(next),
            Key::of(10).and(last_class).and(next_class),
            Key::of(11).and(next_class).and(second_next_class),
            Key::of(12).and(last).and(next_class),
            Key::of(13).and(last_class).and(next),
            Key::of(14).and(removed),
            Key::of(15)
                .number(next_case)
                .number(after[0].is_some_and(|piece| piece.text.len() > 1).into())
                .and(next_class),
            Key::of(16).and(word(sentence[0])),
            Key::of(17).and(word(clause[0])),
            Key::of(18).and(word(clause[0])).and(word(clause[1])),
            Key::of(19).number((gap.word - self.clause).min(6) as u64),
            Key::of(20).number((gap.word - self.clause).min(1) as u64).and(last),
            Key::of(21).number(asks),
            Key::of(22).number(self.closing as u64).number(asks),
            Key::of(23).and(last_class),
            Key::of(24).and(next).and(class(after[1])),
        ];
        // Each feature also counts apart for each kind of gap.
        let kind = Key::of(25).number(label_of(&self.marks) as u64).number(gap.is_final.into());
        let mut keys: Vec<_> = general.iter().flat_map(|&key| [key, key.and(kind)]).collect();
        keys.push(kind);
        if gap.is_final || !self.marks.is_empty() {
            let words = pieces[self.clause..=gap.word].iter().rev().take(12);
            keys.extend(words.map(|piece| Key::of(26).text(&piece.key)));
        }
        keys
    }
}
