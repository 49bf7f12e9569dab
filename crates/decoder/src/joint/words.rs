//! From words to the rows of a layer.

use std::cmp::Reverse;

use hashbrown::HashMap;
use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Corpus, Shared, Vocabulary, WordId};

use crate::model::mix;

/// A rarer word is known only by its stem and its ending.
const MIN_COUNT: u64 = 3;
const MAX_WORDS: usize = 60_000;
const MAX_STEMS: usize = 10_000;
const STEM_LETTERS: usize = 5;
/// The classes that are told apart.
const CLASSES: u16 = 256;
/// A word's kind is its class, or else its ending, hashed.
const KINDS: u32 = 512;

/// A word as a network sees it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token {
    /// Its place among the words by frequency, after the reserved ones.
    pub(super) rank: u16,
    stem: u16,
    kind: u16,
}

impl Token {
    pub(super) const START: Self =
        Self { rank: WordId::START.get() as u16, stem: 1, kind: CLASSES - 1 };
    pub(super) const END: Self =
        Self { rank: WordId::END.get() as u16, stem: 2, kind: CLASSES - 1 };

    #[inline(always)]
    pub(super) fn key(self) -> u64 {
        u64::from(self.rank) << 16 | u64::from(self.kind)
    }
}

/// The words and stems of one language, from the most frequent down.
pub(super) struct Lexicon {
    words: Vocabulary,
    /// By word.
    classes: Shared<u8>,
    stems: Vocabulary,
}

fn stem(word: &str) -> &str {
    word.char_indices().nth(STEM_LETTERS).map_or(word, |(end, _)| &word[..end])
}

impl Lexicon {
    pub(super) fn count(
        corpus: &Corpus,
        has_stems: bool,
        class_of: impl Fn(&str) -> Option<usize>,
    ) -> Self {
        let counts = corpus.counts();
        let most_frequent = |most: usize, part: fn(&str) -> &str| -> Vocabulary {
            let mut totals = HashMap::<_, u64>::new();
            for (id, word) in corpus.vocabulary().words() {
                *totals.entry(part(word)).or_default() += counts[id.index()];
            }
            let mut totals =
                Vec::from_iter(totals.into_iter().filter(|entry| entry.1 >= MIN_COUNT));
            totals.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
            totals.into_iter().take(most).map(|(text, _)| text).collect()
        };
        let words = most_frequent(MAX_WORDS, |word| word);
        let class = |id| class_of(words.word(WordId::new(id))).map_or(u8::MAX, |class| class as u8);
        let classes = Vec::from_iter((0..words.len() as u32).map(class)).into();
        Self { words, classes, stems: most_frequent(if has_stems { MAX_STEMS } else { 0 }, stem) }
    }

    pub(super) fn token(&self, word: &str) -> Token {
        let shape = |letter: char| if letter.is_ascii_digit() { '0' } else { letter };
        let ending = || {
            let hash =
                word.chars().rev().take(2).fold(0, |hash, letter| mix(hash, shape(letter).into()));
            CLASSES + hash as u16 % (KINDS as u16 - CLASSES)
        };
        let id = self.words.id(word);
        let class = id.and_then(|id| self.classes.get(id.index()));
        Token {
            rank: id.map_or(u16::MAX, |id| id.get() as u16),
            stem: self.stems.id(stem(word)).map_or(0, |id| id.get() as u16),
            kind: class.map_or_else(ending, |&class| class.into()),
        }
    }

    pub(super) fn tokens_of(&self, words: &Vocabulary) -> Vec<Token> {
        (0..words.len() as u32).map(|id| self.token(words.word(WordId::new(id)))).collect()
    }

    pub(super) fn read(file: &ModelFile, name: &str) -> Result<Self, Error> {
        let (words, stems) = (file.vocabulary(name)?, file.vocabulary(&format!("{name}.stems"))?);
        Ok(Self { words, classes: file.array(&format!("{name}.classes"))?, stems })
    }

    pub(super) fn write(&self, file: &mut ModelWriter, name: &str) -> Result<(), Error> {
        file.vocabulary(name, &self.words)?;
        file.vocabulary(&format!("{name}.stems"), &self.stems)?;
        file.array(&format!("{name}.classes"), &self.classes)
    }
}

/// What a slot sees of a word.
#[derive(Clone, Copy)]
pub(super) enum Factor {
    /// The word, if it is among this many most frequent ones, and otherwise its kind.
    Word(u32),
    Stem,
}

/// What every word shares with those that are used like it.
pub(super) const KIND: Factor = Factor::Word(0);

/// A stretch of a layer's rows.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    start: u32,
    /// How many words or stems have a row.
    known: u32,
    is_stem: bool,
}

impl Slot {
    #[inline(always)]
    pub(super) fn row(self, Token { rank, stem, kind }: Token) -> u32 {
        self.start
            + match u32::from(rank) {
                _ if self.is_stem => u32::from(stem).min(self.known - 1),
                rank if rank < self.known => rank,
                _ => self.known + u32::from(kind),
            }
    }
}

/// Hands out the rows of a layer.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) rows: u32,
}

impl Layout {
    pub(super) fn slot(&mut self, lexicon: &Lexicon, factor: Factor) -> Slot {
        let (known, kinds) = match factor {
            Factor::Word(most) => (most.min(lexicon.words.len() as u32), KINDS),
            Factor::Stem => (lexicon.stems.len().max(1) as u32, 0),
        };
        Slot { start: self.take(known + kinds), known, is_stem: kinds == 0 }
    }

    /// The first of `count` rows.
    pub(super) fn take(&mut self, count: u32) -> u32 {
        self.rows += count;
        self.rows - count
    }

    /// A slot for each offset from a word.
    pub(super) fn window<const N: usize>(
        &mut self,
        lexicon: &Lexicon,
        shape: [(isize, Factor); N],
    ) -> Window<N> {
        Window(shape.map(|(offset, factor)| (offset, self.slot(lexicon, factor))))
    }
}

/// The slots of the words around one position.
#[derive(Clone, Copy)]
pub(super) struct Window<const N: usize>([(isize, Slot); N]);

impl<const N: usize> Window<N> {
    #[inline(always)]
    pub(super) fn rows(&self, tokens: &[Token], centre: isize) -> [u32; N] {
        self.0.map(|(offset, slot)| match usize::try_from(centre + offset) {
            Ok(at) => slot.row(tokens.get(at).copied().unwrap_or(Token::END)),
            Err(_) => slot.row(Token::START),
        })
    }
}
