//! Phrase-based translation of a line, and its result as changes to the pieces.

use mynah_text::TokenKind;
use mynah_vocab::{Request, Segment, Words};

use crate::{
    Reason,
    components::{AnyScratch, Translate},
    lexicon::Lexicon,
    piece::Piece,
    register::Register,
};

/// A word this frequent is taken for a function word.
const FUNCTION_WORDS_FROM: f32 = 5.5;

pub(crate) fn apply(
    translator: &dyn Translate,
    lexicon: &Lexicon,
    pieces: &mut Vec<Piece<'_>>,
    register: Register,
    scratch: &mut AnyScratch,
) {
    let live: Vec<_> = (0..pieces.len()).filter(|&at| pieces[at].is_live()).collect();
    let request = Request::from(live.iter().map(|&at| &pieces[at].key).collect::<Words>());
    let Some(translation) = translator.best(&request, scratch) else { return };
    // For each piece, the words that go before it. The last list goes after them all.
    let mut inserted: Vec<Vec<&str>> = vec![Vec::new(); pieces.len() + 1];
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
        for (&at, &word) in old.iter().zip(new) {
            replace(&mut pieces[at], word);
            place = at + 1;
        }
        old.iter().skip(new.len()).for_each(|&at| pieces[at].remove(Reason::Translation));
        inserted[place].extend(new.iter().skip(old.len()));
    }
    if inserted.iter().any(|words| !words.is_empty()) {
        insert(pieces, &inserted);
    }
}

/// Markup, numbers, names and all but the commonest standard words carry the message, which a phrase
/// that was seen once or twice must not change. Another form of the same word is allowed.
fn is_harmless<'p>(
    lexicon: &Lexicon,
    mut old: impl Iterator<Item = &'p Piece<'p>>,
    new: &[&str],
    register: Register,
) -> bool {
    let may_go = |piece: &Piece<'_>| {
        let entry = lexicon.get(&piece.key);
        let stem = &piece.key[..piece.key.ceil_char_boundary(3)];
        let is_content =
            entry.is_plain() && entry.frequency() < FUNCTION_WORDS_FROM && piece.key.len() > 3;
        match piece.kind {
            _ if new.contains(&&*piece.key) || piece.is_mark() => true,
            TokenKind::Number => piece.key.len() == 1 && !new.is_empty(),
            TokenKind::Word if register.marks_as_name(piece) => false,
            TokenKind::Word if is_content => new.iter().any(|word| word.starts_with(stem)),
            TokenKind::Word => !new.is_empty() || piece.key.contains(char::is_alphabetic),
            _ => false,
        }
    };
    let may_come = |word: &&str| {
        !word.contains(char::is_alphanumeric)
            || (lexicon.get(word).is_known() && !word.contains(char::is_numeric))
    };
    old.all(may_go) && new.iter().all(may_come)
}

fn replace(piece: &mut Piece<'_>, word: &str) {
    if piece.key != word {
        let was_mark = piece.is_mark();
        piece.respell(word, Reason::Translation);
        if piece.is_mark() {
            (piece.kind, piece.after_space) = (TokenKind::Punctuation, false);
        } else if was_mark {
            piece.after_space = true;
        }
    }
}

fn insert(pieces: &mut Vec<Piece<'_>>, inserted: &[Vec<&str>]) {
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
