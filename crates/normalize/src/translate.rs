//! Phrase-based translation of a line, and its result as changes to the pieces.

use mynah_text::TokenKind;
use mynah_vocab::{Request, Segment, Translation, Words};

use crate::{
    Reason,
    components::{AnyScratch, Translate},
    lexicon::Lexicon,
    piece::Piece,
    register::Register,
};

/// A word this frequent is taken for a function word.
const FUNCTION_WORDS_FROM: f32 = 5.5;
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
        for (&at, &word) in old.iter().zip(new) {
            replace(&mut pieces[at], word);
            place = at + 1;
        }
        old.iter().skip(new.len()).for_each(|&at| pieces[at].remove(Reason::Translation));
        inserted[place].extend(new.iter().skip(old.len()).map(|&word| word.to_owned()));
    }
}

/// Markup, numbers, names and all but the commonest standard words carry the message, which a phrase
/// that was seen once or twice must not change. Another form of the same word is allowed,
/// unless it only drops an ending.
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
            _ if piece.is_settled => false,
            TokenKind::Number => piece.key.len() == 1 && !new.is_empty(),
            TokenKind::Word if register.marks_as_name(piece) => false,
            TokenKind::Word if is_content => {
                new.iter().any(|word| word.starts_with(stem) && !piece.key.starts_with(word))
            }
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
