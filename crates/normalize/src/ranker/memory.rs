//! What annotated text did with each word, counted.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Shared, Vocabulary, VocabularyBuilder, WordId};

use crate::{
    letters::{Rewrite, edit_keys},
    piece::Piece,
    postings::{Key, Postings, read_text},
};

/// The most rewrites that are learnt, since each is tried on every new word.
const MAX_REWRITES: usize = 120;

/// The two kinds of annotation, which follow different conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// A normal form for each token.
    Tokens,
    /// A standard sentence for each noisy one.
    Sentences,
}

/// What the annotation says of one piece.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gold {
    Unknown,
    /// In lower case. It may be empty, or several words.
    Form(String),
    /// It is one word with the next piece.
    Joined,
}

pub(crate) struct Annotated<'a> {
    pub(crate) pieces: Vec<Piece<'a>>,
    pub(crate) gold: Vec<Gold>,
    pub(crate) style: Style,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    forms: Vocabulary,
    /// From a word to its records.
    words: Postings,
    /// A form's id, and its count in each style.
    records: Shared<[u32; 3]>,
    tallies: Postings,
    pub(crate) rewrites: Vec<Rewrite>,
}

/// Counts the distinct words that became `form`.
pub(crate) fn target_key(form: &str) -> Key {
    Key::of(2).text(form)
}

/// Names the piece at `at` after the one before it, and before the one after it. With a form added
/// to them, they count how often it became that form.
pub(crate) fn context_keys(pieces: &[Piece<'_>], at: usize) -> [Key; 2] {
    [(3, at.wrapping_sub(1)), (4, at + 1)].map(|(side, near)| {
        let near = pieces
            .get(near)
            .map_or("", |piece| if piece.is_markup() { piece.kind.name() } else { &piece.key });
        Key::of(side).text(&pieces[at].key).text(near)
    })
}

impl Memory {
    pub(crate) fn learn<'a>(sentences: impl Iterator<Item = &'a Annotated<'a>> + Clone) -> Self {
        let all = || {
            sentences.clone().flat_map(|sentence| {
                sentence.gold.iter().enumerate().filter_map(move |(at, gold)| match gold {
                    Gold::Form(form)
                        if !sentence.pieces[at].is_markup() || sentence.pieces[at].key == "rt" =>
                    {
                        Some((sentence, at, form.as_str()))
                    }
                    _ => None,
                })
            })
        };
        let mut counts: HashMap<(&str, &str), [u32; 2]> = HashMap::new();
        for (sentence, at, form) in all() {
            counts.entry((&sentence.pieces[at].key, form)).or_default()[sentence.style as usize] +=
                1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable();

        let (mut tallies, mut rewrites) =
            (HashMap::<Key, u32>::new(), BTreeMap::<Rewrite, u32>::new());
        let changes = || counts.iter().map(|&(pair, _)| pair).filter(|(word, form)| word != form);
        for (word, form) in changes() {
            for key in edit_keys(word, form).into_iter().chain([target_key(form)]) {
                *tallies.entry(key).or_default() += 1;
            }
            Rewrite::between(word, form)
                .into_iter()
                .for_each(|rewrite| *rewrites.entry(rewrite).or_default() += 1);
        }
        let changed: BTreeSet<_> = changes().map(|(word, _)| word).collect();
        for (sentence, at, form) in
            all().filter(|&(sentence, at, _)| changed.contains(&*sentence.pieces[at].key))
        {
            for key in context_keys(&sentence.pieces, at) {
                [key, key.text(form)]
                    .into_iter()
                    .for_each(|key| *tallies.entry(key).or_default() += 1);
            }
        }
        let mut tallies: Vec<_> = tallies.into_iter().collect();
        tallies.sort_unstable();
        let mut rewrites: Vec<_> = rewrites.into_iter().filter(|&(_, count)| count >= 2).collect();
        rewrites.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

        let mut forms = VocabularyBuilder::new();
        let records: Vec<_> =
            counts.iter().map(|&((_, form), [a, b])| [forms.intern(form).get(), a, b]).collect();
        let words: Vec<_> = counts
            .iter()
            .zip(0..)
            .map(|(((word, _), _), at)| (Key::of(0).text(word), at))
            .collect();
        Self {
            forms: forms.finish(),
            words: Postings::new(words.iter()),
            records: records.into(),
            tallies: Postings::new(tallies.iter()),
            rewrites: rewrites.into_iter().take(MAX_REWRITES).map(|(rewrite, _)| rewrite).collect(),
        }
    }

    /// The forms that `word` got, with their counts in `style` and in the other one.
    pub(crate) fn forms(&self, word: &str, style: Style) -> impl Iterator<Item = (&str, [f32; 2])> {
        let records =
            self.words.get(Key::of(0).text(word)).filter_map(|at| self.records.get(at as usize));
        records.map(move |&[form, tokens, sentences]| {
            let counts =
                if style == Style::Tokens { [tokens, sentences] } else { [sentences, tokens] };
            (self.forms.word(WordId::new(form)), counts.map(|count| count as f32))
        })
    }

    pub(crate) fn tally(&self, key: Key) -> f32 {
        self.tallies.get(key).next().unwrap_or(0) as f32
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        let rewrites = read_text(file, "memory.rewrites")?;
        Ok(Self {
            forms: file.vocabulary("memory.forms")?,
            words: Postings::read(file, "memory.words")?,
            records: file.array("memory.records")?,
            tallies: Postings::read(file, "memory.tallies")?,
            rewrites: rewrites.lines().filter_map(Rewrite::parse).take(MAX_REWRITES).collect(),
        })
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.vocabulary("memory.forms", &self.forms)?;
        self.words.write(file, "memory.words")?;
        file.array("memory.records", &self.records)?;
        self.tallies.write(file, "memory.tallies")?;
        let rewrites: String = self.rewrites.iter().map(|rewrite| format!("{rewrite}\n")).collect();
        file.array("memory.rewrites", rewrites.as_bytes())
    }
}
