//! A greedy part-of-speech tagger for noisy text.

use mynah_text::{Language, TokenKind};

use crate::{
    classifier::{Examples, Tagger},
    columns::Tagged,
    english,
    model::Model,
    piece::from_split,
    postings::Key,
    spelling::{Cache, Sentence, Speller},
};

/// What the rules for markup need to know of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A conjunction or a preposition.
    Link,
    Verb,
    Other,
}

impl Role {
    /// Knows the tags of Gimpel et al. (2011), Universal Dependencies, Penn and STTS.
    pub(crate) fn of(tag: &str) -> Self {
        match tag {
            "P" | "&" | "ADP" | "CCONJ" | "SCONJ" | "CONJ" | "IN" | "CC" | "TO" => Self::Link,
            _ if tag.starts_with("APPR") || tag.starts_with("KO") => Self::Link,
            _ if tag.starts_with('V') || tag == "AUX" || tag == "MD" => Self::Verb,
            _ => Self::Other,
        }
    }
}

impl Model {
    /// Unless a tagger was trained, English gets the built-in one when it is first needed.
    pub(crate) fn tagger(&self) -> Option<&Tagger> {
        let built_in = || (self.language() == Language::English).then(english::tagged_tweets);
        self.tagger.get_or_init(|| self.train_tagger(&built_in()?)).as_ref()
    }

    pub(crate) fn train_tagger(&self, sentences: &[Tagged]) -> Option<Tagger> {
        let speller = Speller::new(self);
        let (mut examples, mut cache) = (Examples::default(), Cache::default());
        let (mut tags, mut keys) = (Vec::new(), Vec::new());
        for tagged in sentences {
            let pieces = from_split(self.tokenizer(), tagged.iter().map(|(token, _)| &**token));
            let (sentence, mut history) = (cache.read(&speller, &pieces), [usize::MAX; 2]);
            for (at, (_, tag)) in tagged.iter().enumerate() {
                let label = tags.iter().position(|known| known == tag).unwrap_or(tags.len());
                tags.extend((label == tags.len()).then(|| tag.clone()));
                features(&sentence, at, history, &mut keys);
                examples.push(&keys, label);
                history = [history[1], label];
            }
        }
        (!tags.is_empty()).then(|| Tagger { classifier: examples.train(tags.len()), tags })
    }
}

impl Tagger {
    /// The tags of the pieces from `start` on. Starting inside a sentence costs a little accuracy
    /// on the first two.
    pub(crate) fn tags<'t>(
        &'t self,
        sentence: &Sentence<'_>,
        start: usize,
    ) -> impl Iterator<Item = &'t str> {
        let (mut history, mut keys) = ([usize::MAX - start.min(1); 2], Vec::with_capacity(48));
        (start..sentence.pieces.len()).map(move |at| {
            features(sentence, at, history, &mut keys);
            history = [history[1], self.classifier.best(&keys)];
            self.tags[history[1]].as_str()
        })
    }
}

fn features(
    sentence: &Sentence<'_>,
    at: usize,
    [second_last, last]: [usize; 2],
    keys: &mut Vec<Key>,
) {
    let (piece, word) = (&sentence.pieces[at], sentence.word(at));
    let near = |offset| sentence.near(at, offset);
    let form = |offset| near(offset).map_or(Key::of(0), |word| word.usual_key);
    let classes = |offset| near(offset).map_or(u64::MAX, |word| word.classes.0.into());
    let case = |at: usize| sentence.pieces.get(at).map_or(9, |piece| piece.case as u64);
    let kind = Key::of(1).text(piece.kind.name());
    let after = Key::of(2).number(last as u64);
    let shape = Key::of(3).number(case(at)).number(piece.opened_sentence.into());
    let capitals = |share: f32| (share * 5.0) as u64;
    let entry = word.entry;
    keys.clear();
    keys.extend([
        kind,
        after,
        after.and(kind),
        after.number(second_last as u64),
        Key::of(4).text(&piece.key),
        Key::of(5).and(form(0)),
        Key::of(6).and(form(-1)),
        Key::of(7).and(form(1)),
        Key::of(8).and(form(0)).and(after),
        Key::of(9).and(form(0)).number(classes(1)),
        Key::of(10).and(form(0)).and(form(1)),
        Key::of(11).and(form(0)).and(form(-1)),
        Key::of(12).number(classes(0)),
        Key::of(13).number(classes(0)).and(after),
        Key::of(14).number(classes(0)).number(classes(1)),
        Key::of(15).number(classes(1)),
        Key::of(16).number(classes(2)),
        Key::of(17).number(classes(0)).and(shape),
        Key::of(18).and(kind).number((at + 1 == sentence.pieces.len()).into()).number(classes(1)),
    ]);
    if piece.kind != TokenKind::Word && piece.is_markup() {
        return;
    }
    keys.extend([
        shape,
        shape.number(case(at.wrapping_sub(1))).number(case(at + 1)),
        Key::of(19).number(capitals(entry.noisy_capitals)).number(entry.noisy as u64),
        Key::of(20)
            .number(capitals(entry.standard_capitals))
            .number(entry.is_known().into())
            .and(shape),
        Key::of(21)
            .number(piece.key.contains(char::is_numeric).into())
            .number(piece.key.contains('-').into())
            .number(piece.key.contains(char::is_alphabetic).into()),
        Key::of(22).number(piece.key.len().min(8) as u64).number(entry.is_known().into()),
    ]);
    keys.extend(word.classes.bits().map(|class| Key::of(23).number(class.into())));
    keys.extend(word.classes.bits().map(|class| Key::of(24).number(class.into()).and(after)));
    keys.extend(entry.all_classes.bits().map(|class| Key::of(25).number(class.into())));
    keys.extend(affixes(&piece.key));
}

/// Features for the first three letters of a word and its last four.
pub(crate) fn affixes(word: &str) -> impl Iterator<Item = Key> {
    let starts = word.char_indices().skip(1).take(3).map(|(at, _)| Key::of(26).text(&word[..at]));
    starts.chain(word.char_indices().rev().take(4).map(|(at, _)| Key::of(27).text(&word[at..])))
}
