//! From words to the rows of a layer.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Corpus, Vocabulary, WordId};

use crate::model::mix;

/// A rarer word is known only by its ending.
const MIN_COUNT: u64 = 3;
/// Endings are hashed to this many rows.
const ENDINGS: u32 = 512;
/// A limit that every known word is within.
pub(super) const ALL: u32 = 50_000;

/// A word as a network sees it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token {
    /// Its place among the words by frequency, after the reserved ones.
    pub(super) rank: u32,
    ending: u32,
}

impl Token {
    pub(super) const START: Self = Self { rank: WordId::START.get(), ending: 0 };
    pub(super) const END: Self = Self { rank: WordId::END.get(), ending: 0 };

    #[inline(always)]
    pub(super) fn key(self) -> u64 {
        u64::from(self.rank) << 32 | u64::from(self.ending)
    }
}

/// The words of one language, from the most frequent down.
pub(super) struct Ranks(Vocabulary);

impl Ranks {
    pub(super) fn count(corpus: &Corpus) -> Self {
        let counts = corpus.counts();
        let mut words: Vec<_> = corpus.vocabulary().words().collect();
        words.retain(|(id, _)| counts[id.index()] >= MIN_COUNT);
        words.sort_by_key(|(id, _)| std::cmp::Reverse(counts[id.index()]));
        Self(
            words.into_iter().take(ALL as usize - WordId::RESERVED).map(|(_, word)| word).collect(),
        )
    }

    pub(super) fn token(&self, word: &str) -> Token {
        let shape = |letter: char| if letter.is_ascii_digit() { '0' } else { letter };
        let ending =
            word.chars().rev().take(2).fold(0, |hash, letter| mix(hash, shape(letter).into()));
        Token {
            rank: self.0.id(word).map_or(u32::MAX, WordId::get),
            ending: ending as u32 % ENDINGS,
        }
    }

    pub(super) fn tokens_of(&self, words: &Vocabulary) -> Vec<Token> {
        (0..words.len() as u32).map(|id| self.token(words.word(WordId::new(id)))).collect()
    }

    pub(super) fn read(file: &ModelFile, name: &str) -> Result<Self, Error> {
        file.vocabulary(name).map(Self)
    }

    pub(super) fn write(&self, file: &mut ModelWriter, name: &str) -> Result<(), Error> {
        file.vocabulary(name, &self.0)
    }
}

/// A stretch of a layer's rows: one for each of the most frequent words, then one for each ending.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    start: u32,
    words: u32,
}

impl Slot {
    #[inline(always)]
    pub(super) fn row(self, token: Token) -> u32 {
        self.start + if token.rank < self.words { token.rank } else { self.words + token.ending }
    }
}

/// Hands out the rows of a layer.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) rows: u32,
}

impl Layout {
    pub(super) fn slot(&mut self, ranks: &Ranks, most_words: u32) -> Slot {
        let words = most_words.min(ranks.0.len() as u32);
        Slot { start: self.take(words + ENDINGS), words }
    }

    /// The first of `count` rows.
    pub(super) fn take(&mut self, count: u32) -> u32 {
        self.rows += count;
        self.rows - count
    }

    /// A slot for each offset from a word, with how many words it tells apart.
    pub(super) fn window<const N: usize>(
        &mut self,
        ranks: &Ranks,
        shape: [(isize, u32); N],
    ) -> Window<N> {
        Window(shape.map(|(offset, words)| (offset, self.slot(ranks, words))))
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
