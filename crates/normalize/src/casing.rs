//! Capitals: a trigram recaser for running text, and a learnt choice for annotated tokens.

use mynah_text::{Case, TokenKind};
use mynah_vocab::{Markup, Words};

use crate::{
    Reason, components::Fluency, model::Model, piece::Piece, postings::Key, register::Register,
    tagger::affixes,
};

/// How much likelier, in log10, a capital must make a noisy line, and a standard one.
const CAPITAL_MARGIN: [f32; 2] = [1.0, 3.0];
/// A word in capitals in a standard line is an acronym, unless it is at least this frequent.
const SHOUTED_FREQUENCY: f32 = 4.0;

pub(crate) fn apply(
    model: &Model,
    cased: &dyn Fluency,
    pieces: &mut [Piece<'_>],
    register: Register,
) {
    let live = pieces.iter().filter(|piece| piece.is_live());
    let mut words = live.map(|piece| (&*piece.text, trust(model, piece, register)));
    let chosen = cased.recase(&model.mixed_forms, &mut words);
    let mut is_inside = false;
    for (piece, word) in pieces.iter_mut().filter(|piece| piece.is_live()).zip(chosen.iter()) {
        let opens =
            !is_inside && piece.is_word() && (!register.is_standard || piece.reason.is_some());
        if opens && Case::of(word) == Case::Lower {
            piece.set(Case::Title.apply(word), Reason::Case);
        } else if word != piece.text {
            piece.set(word.to_owned(), Reason::Case);
        }
        let is_content = matches!(piece.kind, TokenKind::Word | TokenKind::Number)
            || piece.is(Markup::Mention)
            || piece.is(Markup::Hashtag);
        is_inside = is_content || (is_inside && !piece.ends_sentence());
    }
}

/// How far the case that a piece has is believed, in log10.
fn trust(model: &Model, piece: &Piece<'_>, register: Register) -> f32 {
    if !piece.is_word() {
        return f32::INFINITY;
    }
    let entry = || model.lexicon.get(&piece.key);
    match Case::of(&piece.text) {
        Case::Lower => CAPITAL_MARGIN[usize::from(register.is_standard && piece.text.len() > 1)],
        Case::Upper if !register.is_standard => 0.0,
        Case::Upper
            if piece.text.len() > 2
                && entry().is_plain()
                && entry().frequency() >= SHOUTED_FREQUENCY =>
        {
            0.0
        }
        Case::Title if register.is_standard => f32::INFINITY,
        Case::Title
            if piece.opened_sentence || piece.reason.is_some() || register.capitalised >= 0.7 =>
        {
            0.0
        }
        Case::Title if register.shouted > 0.5 => 0.0,
        _ => f32::INFINITY,
    }
}

/// The labels of the learnt choice. The first leaves a token as respelling made it.
pub(crate) const CASES: [Case; 4] = [Case::Mixed, Case::Lower, Case::Title, Case::Upper];

/// Calls `visit` with the place and the features of every word.
pub(crate) fn token_features(
    model: &Model,
    cased: &dyn Fluency,
    pieces: &[Piece<'_>],
    mut visit: impl FnMut(usize, &[Key]),
) {
    let first_word = |at: usize| pieces[at].key.split(' ').next().unwrap_or_default();
    let likeliest: Words =
        cased.recase(&model.mixed_forms, &mut (0..pieces.len()).map(|at| (first_word(at), 0.0)));
    let case = |at: usize| pieces.get(at).map_or(9, |piece| Case::of(&piece.text) as u64);
    let capitals = pieces
        .iter()
        .filter(|piece| piece.is_word() && Case::of(&piece.text) != Case::Lower)
        .count();
    let capitals = (4 * capitals).div_ceil(pieces.len().max(1)) as u64;
    let mut keys = Vec::new();
    for (at, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_word()) {
        let previous = at.checked_sub(1).map(|at| &pieces[at]);
        let entry = model.lexicon.get(first_word(at));
        let share =
            |share: f32, frequency: f32| if frequency > 0.0 { (share * 5.0) as u64 } else { 9 };
        let (standard, noisy) = (
            share(entry.standard_capitals, entry.standard),
            share(entry.noisy_capitals, entry.noisy),
        );
        let model_case = Case::of(&likeliest[at]) as u64;
        let general = [
            Key::of(0),
            Key::of(1).text(&piece.key),
            Key::of(2).number(model_case),
            Key::of(3).number(standard),
            Key::of(4).number(noisy),
            Key::of(5).number(model_case).number(capitals),
            Key::of(6).number(standard).number(noisy).number(model_case),
            Key::of(7).text(previous.map_or("", |piece| &piece.key)),
            Key::of(8).text(previous.map_or("", |piece| piece.kind.name())),
            Key::of(9).number(case(at.wrapping_sub(1))).number(case(at + 1)),
            Key::of(10).number(capitals),
            Key::of(11).number(piece.key.len().min(6) as u64).number(standard),
            Key::of(12).number(piece.reason.is_some().into()),
            Key::of(13)
                .text(pieces.get(at + 1).map_or("", |piece| piece.kind.name()))
                .number(at.min(2) as u64),
        ];
        let shape = Key::of(14)
            .number(case(at))
            .number(piece.opened_sentence.into())
            .number((at == 0).into());
        keys.clear();
        keys.extend(general.iter().flat_map(|key| [key.number(case(at)), key.and(shape)]));
        keys.extend(affixes(&piece.key).map(|key| key.number(case(at))));
        visit(at, &keys);
    }
}
