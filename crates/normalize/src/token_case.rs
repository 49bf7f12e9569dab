//! The learnt choice of case for annotated tokens.

use mynah_text::Case;
use mynah_vocab::Words;

use crate::{components::Fluency, model::Model, piece::Piece, postings::Key, tagger::affixes};

/// Calls `visit` with the place and the features of every word.
pub(crate) fn features(
    model: &Model,
    cased: &dyn Fluency,
    pieces: &[Piece<'_>],
    mut visit: impl FnMut(usize, &[Key]),
) {
    let first_word = |at: usize| pieces[at].key.split(' ').next().unwrap_or_default();
    let likeliest: Words =
        cased.recase(&model.mixed_forms, &mut (0..pieces.len()).map(|at| (first_word(at), 0.0)));
    let case = |at: usize| pieces.get(at).map_or(9, |piece| piece.case as u64);
    let capitals =
        pieces.iter().filter(|piece| piece.is_word() && piece.case != Case::Lower).count();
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
