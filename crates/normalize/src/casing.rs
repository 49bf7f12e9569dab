//! The capitals of running text: a trigram recaser, held to what the writer is believed to mean.

use std::borrow::Cow;

use mynah_text::Case;
use mynah_vocab::{Markup, Words};

use crate::{
    Reason, class::Classes, components::Fluency, lexicon::Entry, model::Model, piece::Piece,
    spelling::Register, thresholds::*,
};

pub(crate) fn apply(
    model: &Model,
    cased: Option<&dyn Fluency>,
    pieces: &mut [Piece<'_>],
    register: Register,
) {
    let live: Vec<_> = pieces
        .iter()
        .filter(|piece| piece.is_live())
        .map(|piece| (piece, Capitals::of(model, piece)))
        .collect();
    let words = live.iter().enumerate().map(|(at, &(piece, capitals))| {
        let is_mid_sentence =
            live[..at].last().is_some_and(|(last, _)| last.text == "," || last.is_word());
        let precedes_name = live.get(at + 1).is_some_and(|&(next, capitals)| {
            capitals == Capitals::Always && next.case != Case::Title
        });
        if is_acronym(model, &live, at, register) {
            return (&*piece.text, f32::INFINITY);
        }
        belief(piece, capitals, register, piece.opened_sentence && is_mid_sentence, precedes_name)
    });
    let words: Vec<_> = words.collect();
    // A trigram model need only see the words that may change, and two on each side.
    let is_seen = |at: usize| {
        let mut near = words[at.saturating_sub(2)..].iter().take(3 + at.min(2));
        near.any(|(_, firmness)| firmness.is_finite())
    };
    let seen: Vec<_> = (0..words.len()).filter(|&at| is_seen(at)).collect();
    let chosen = cased.filter(|_| !seen.is_empty()).map_or_else(Words::new, |cased| {
        cased.recase(&model.mixed_forms, &mut seen.iter().map(|&at| words[at]))
    });
    let mut chosen = seen.into_iter().zip(chosen.iter()).peekable();
    let (mut is_inside, mut count) = (false, 0);
    for piece in pieces.iter_mut().filter(|piece| piece.is_live()) {
        // The recaser saw straight apostrophes.
        let word = &*match chosen.next_if(|&(at, _)| at == count) {
            Some((_, word)) if piece.text.contains('’') => Cow::from(word.replace('\'', "’")),
            Some((_, word)) => word.into(),
            None => piece.text.clone(),
        };
        let may_change = !register.is_standard || piece.reason.is_some() || word != piece.text;
        if !is_inside && piece.is_word() && may_change && Case::of(word) == Case::Lower {
            piece.set(Case::Title.apply(word), Reason::Case);
        } else if word != piece.text {
            piece.set(word.to_owned(), Reason::Case);
        }
        let is_content = piece.is_text()
            || piece.is(Markup::Mention)
            || piece.is(Markup::Hashtag)
            || piece.text == "&"
            || piece.stands_for_word;
        // A sentence starts after a label such as `Me:`.
        count += 1;
        let ends_label = count == 2 && piece.text == ":" && !register.is_standard;
        is_inside = is_content || (is_inside && !piece.ends_sentence() && !ends_label);
    }
}

/// Whether the writer's capitals make an acronym of what would else be a common word: `the ER`.
fn is_acronym(
    model: &Model,
    words: &[(&Piece<'_>, Capitals)],
    at: usize,
    register: Register,
) -> bool {
    let is_upper = |at: usize| {
        words.get(at).is_some_and(|(piece, _)| piece.is_word() && piece.case == Case::Upper)
    };
    let entry = |at: usize| {
        words.get(at).map_or(Entry::default(), |(piece, _)| piece.entry(&model.lexicon))
    };
    let piece = words[at].0;
    if !is_upper(at) || piece.reason.is_some() || piece.text.len() > MAX_ACRONYM {
        return false;
    }
    let (own, before) = (entry(at), entry(at.wrapping_sub(1)).classes);
    let after_article = before == Classes::DETERMINER;
    let nominal = Classes::NOUNS
        | Classes::ADJECTIVE
        | Classes::ADVERB
        | Classes::NUMBER
        | Classes::VERB
        | Classes::GERUND
        | Classes::PAST
        | Classes::DETERMINER
        | Classes::INFORMAL;
    if after_article && own.listed > 0.0 && !own.all_classes.meets(nominal) {
        return true;
    }
    let is_alone = !register.is_shouted && !is_upper(at.wrapping_sub(1)) && !is_upper(at + 1);
    let is_noun_here = after_article || before.meets(Classes::PREPOSITION);
    is_alone
        && (model.habits.acronyms.contains(&*piece.text)
            || (is_noun_here
                && !own.classes.meets(
                    Classes::ADJECTIVE
                        | Classes::ADVERB
                        | Classes::PRONOUN
                        | Classes::DETERMINER
                        | Classes::VERB,
                ))
            || own.frequency() < SHOUTED_FREQUENCY)
}

/// How often a word has capitals inside a sentence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Capitals {
    Always,
    Perhaps,
    Seldom,
    /// Seldom, and the word is too frequent to be taken for an acronym.
    Hardly,
    /// Not even in names, so the recaser need not try.
    Never,
}

impl Capitals {
    fn of(model: &Model, piece: &Piece<'_>) -> Self {
        let entry = if piece.is_word() { piece.entry(&model.lexicon) } else { Entry::default() };
        match entry.classes.meets(Classes::NAME) {
            _ if entry.needs_capital() => Self::Always,
            true => Self::Perhaps,
            false
                if entry.listed == 0.0
                    && entry.standard_capitals > 0.9
                    && entry.noisy_capitals > 0.5 =>
            {
                Self::Always
            }
            false if !entry.is_plain() && entry.listed == 0.0 || entry.standard_capitals > 0.99 => {
                Self::Perhaps
            }
            false
                if entry.standard >= SHOUTED_FREQUENCY
                    && entry.standard_capitals.max(entry.noisy_capitals) < NAME_PART_FROM =>
            {
                Self::Never
            }
            false if entry.frequency() >= SHOUTED_FREQUENCY => Self::Hardly,
            false => Self::Seldom,
        }
    }
}

/// The spelling that a piece is believed to have, and how firmly, in log10. A piece is demoted if it
/// opened a sentence in the original, but no longer does.
fn belief<'p>(
    piece: &'p Piece<'_>,
    capitals: Capitals,
    register: Register,
    is_demoted: bool,
    precedes_name: bool,
) -> (&'p str, f32) {
    let (text, is_standard) = (&*piece.text, register.is_standard);
    let lower = |margin| {
        if matches!(capitals, Capitals::Always | Capitals::Perhaps) {
            (text, 0.0)
        } else {
            (&*piece.key, margin)
        }
    };
    let says_nothing = is_demoted
        // A hashtag of several words has capitals to part them.
        || piece.reason.is_some_and(|reason| reason != Reason::Hashtag || piece.span.len() > text.len() + 1)
        || register.capitalised >= TITLED_SHARE
        || register.is_shouted;
    match piece.case {
        _ if !piece.is_word() => (text, f32::INFINITY),
        Case::Lower if capitals == Capitals::Always => (&piece.key, -NAME_MARGIN),
        Case::Lower if precedes_name => (text, 0.0),
        Case::Lower if capitals == Capitals::Never => (text, f32::INFINITY),
        Case::Lower if is_standard => (text, f32::INFINITY),
        Case::Lower if text.starts_with(char::is_numeric) || text.len() == 1 => {
            (text, f32::INFINITY)
        }
        Case::Lower if capitals == Capitals::Perhaps => (text, 0.0),
        Case::Lower => (text, LOWER_MARGIN),
        Case::Upper if precedes_name && !is_standard && capitals >= Capitals::Hardly => {
            (&piece.key, 0.0)
        }
        Case::Upper if !is_standard => {
            lower(if text.len() > 2 || register.is_shouted { SHOUTED_MARGIN } else { 0.0 })
        }
        Case::Upper if text.len() > 2 && capitals >= Capitals::Hardly => lower(SHOUTED_MARGIN),
        Case::Mixed if !is_standard && capitals >= Capitals::Hardly && text.len() > 3 => {
            lower(SHOUTED_MARGIN)
        }
        Case::Title if says_nothing && !is_standard => {
            lower(if precedes_name { 0.0 } else { PLAIN_MARGIN })
        }
        _ => (text, f32::INFINITY),
    }
}
