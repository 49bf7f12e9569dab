//! What the punctuation model is told about a gap.

use mynah_vocab::WordId;

use super::gaps::{COMMA, FULL_STOP, NONE, Place, QUESTION, label_of};
use crate::{components::Fluency, model::MARKS, piece::Piece, postings::Key};

impl Place<'_> {
    pub(crate) fn features(&self, pieces: &[Piece<'_>], noisy: &dyn Fluency) -> Vec<Key> {
        let gap = self.gap;
        let two_live = |places: &mut dyn Iterator<Item = usize>| {
            let mut places = places.take(8).filter(|&at| pieces[at].is_live());
            [(); 2].map(|()| places.next().map_or([Key::of(0); 2], |at| self.keys[at]))
        };
        let [[last, last_class], [second_last, second_last_class]] =
            two_live(&mut (0..=gap.word).rev());
        let [[next, next_class], [second_next, second_next_class]] =
            two_live(&mut (gap.pieces.end..pieces.len()));
        let [[opener, _], [second, _]] = two_live(&mut (self.clause..pieces.len()));
        let removed = pieces[gap.pieces.clone()].iter().find(|piece| !piece.is_live());
        let case = |piece: &Piece<'_>| piece.case as u64 + 4 * u64::from(piece.text.len() > 1);
        let asks = u64::from(self.asks[0]) + 2 * u64::from(self.asks[1]);
        let (words, kind) = (
            (gap.word - self.clause) as u64,
            label_of(&self.marks) as u64 + 8 * u64::from(gap.is_final),
        );
        let general = [
            Key::of(3).and(last),
            Key::of(4).and(next),
            Key::of(5).and(last).and(second_last),
            Key::of(6).and(next).and(second_next),
            Key::of(7).and(last).and(next),
            Key::of(8).and(last_class).and(next_class),
            Key::of(9).and(next_class).and(second_next_class),
            Key::of(10).and(last).and(next_class),
            Key::of(11).and(last_class).and(next),
            Key::of(12).and(last_class).and(second_last_class),
            Key::of(13).and(next).and(second_next_class),
            Key::of(14).number(words.min(1)).and(last),
            Key::of(15)
                .text(removed.map_or("", |piece| piece.kind.name()))
                .number(removed.map_or(0, |piece| piece.span.len().min(5) as u64)),
        ];
        // These count apart for each kind of gap.
        let specific = [
            Key::of(16).text(&self.marks[..self.marks.floor_char_boundary(4)]),
            Key::of(17).number(pieces.get(gap.pieces.end).map_or(9, case)).and(next_class),
            Key::of(18).and(self.keys[self.sentence][0]),
            Key::of(19).and(opener),
            Key::of(20).and(opener).and(second),
            Key::of(21).number(words.min(6)),
            Key::of(22).number(asks),
            Key::of(23).number(self.closing as u64).number(asks),
            general[0],
            general[1],
            general[5],
            general[11],
            general[12],
        ];
        let mut keys: Vec<_> =
            general.into_iter().chain(specific.map(|key| key.number(kind))).collect();
        keys.extend(
            self.fluency(pieces, noisy).into_iter().flat_map(|key| [key, key.number(kind)]),
        );
        if kind != 0 {
            keys.extend(
                self.keys[self.clause..=gap.word]
                    .iter()
                    .rev()
                    .take(12)
                    .map(|[word, _]| word.number(24)),
            );
        }
        keys
    }

    /// How much better than no mark a comma, a full stop and a question mark fit, in steps.
    fn fluency(&self, pieces: &[Piece<'_>], noisy: &dyn Fluency) -> [Key; 3] {
        let id = |piece: &Piece<'_>| noisy.word_id(&piece.key);
        let mut before = pieces[self.clause..=self.gap.word]
            .iter()
            .rev()
            .take(8)
            .filter(|piece| piece.is_live())
            .map(id);
        let [last, second_last] = [(); 2].map(|()| before.next().unwrap_or(WordId::START));
        let next =
            pieces.get(self.gap.pieces.end).filter(|_| !self.gap.is_final).map_or(WordId::END, id);
        let marks = [COMMA, FULL_STOP, QUESTION].map(|label| [noisy.word_id(MARKS[label])]);
        let mut fits = Vec::with_capacity(4);
        noisy.fit(
            [second_last, last],
            &mut std::iter::once(&[][..]).chain(marks.iter().map(|mark| &mark[..])),
            next,
            &mut fits,
        );
        let total = |label: usize| fits[label][0] + fits[label][1];
        [(COMMA, NONE), (FULL_STOP, NONE), (QUESTION, FULL_STOP)].map(|(label, against)| {
            Key::of(25)
                .number(label as u64)
                .number(((total(label) - total(against)).clamp(-3.0, 2.0) * 2.0 + 6.0) as u64)
        })
    }
}
