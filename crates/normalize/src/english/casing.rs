//! A language model of cased text that is made of the word lists, for the built-in recaser.

use hashbrown::HashSet;
use mynah_text::Case;
use mynah_vocab::{LanguageModel, Vocabulary, WordId};

use crate::lexicon::Lexicon;

/// The frequency of a word that has a capital only within a longer name.
const WITHIN_NAME: f32 = 1.5;
/// What a word gains by continuing a name: enough to outweigh two common words.
const CONTINUATION: f32 = 12.0;

pub(crate) struct NameModel {
    lexicon: Lexicon,
    names: Vocabulary,
    frequencies: Vec<f32>,
    /// The last two words of names, and the last three.
    sequences: HashSet<[WordId; 3]>,
}

/// Set in the ids of lower-case words, whose other bits are their ids in the lexicon.
const LOWER: u32 = 1 << 31;

impl NameModel {
    pub(crate) fn new(lexicon: Lexicon) -> Self {
        let names: Vocabulary = super::names().flat_map(|(name, _)| name.split('_')).collect();
        let mut frequencies = vec![WITHIN_NAME; names.len()];
        let mut sequences = HashSet::new();
        for (name, frequency) in super::names() {
            let ids: Vec<_> = name.split('_').filter_map(|word| names.id(word)).collect();
            match ids[..] {
                [id] => frequencies[id.index()] = frequencies[id.index()].max(frequency),
                [first, second] => drop(sequences.insert([WordId::UNKNOWN, first, second])),
                _ => sequences.extend(ids.array_windows::<3>()),
            }
        }
        Self { lexicon, names, frequencies, sequences }
    }

    /// The names that have capitals inside them, such as `iPhone`.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.words().map(|(_, name)| name)
    }
}

impl LanguageModel for NameModel {
    /// The last two words, where they are capitalised.
    type State = [WordId; 2];

    fn id(&self, word: &str) -> WordId {
        if Case::of(word) != Case::Lower {
            return self.names.id(word).unwrap_or(WordId::UNKNOWN);
        }
        let is_common = |&id: &WordId| !self.lexicon.entry(id).needs_capital();
        let id = self.lexicon.id(word).filter(is_common);
        id.map_or(WordId::UNKNOWN, |id| WordId::new(id.get() | LOWER))
    }

    fn order(&self) -> usize {
        3
    }

    fn start_state(&self) -> Self::State {
        self.empty_state()
    }

    fn empty_state(&self) -> Self::State {
        [WordId::UNKNOWN; 2]
    }

    fn score(&self, &[first, second]: &Self::State, word: WordId) -> (f32, Self::State) {
        if word == WordId::UNKNOWN {
            return (0.0, self.empty_state());
        }
        if word.get() & LOWER != 0 {
            let entry = self.lexicon.entry(WordId::new(word.get() & !LOWER));
            return (entry.listed + 0.1, self.empty_state());
        }
        let ends = |first| f32::from(self.sequences.contains(&[first, second, word]));
        let continued =
            ends(WordId::UNKNOWN).max(1.5 * ends(first) * f32::from(first != WordId::UNKNOWN));
        (self.frequencies[word.index()] + CONTINUATION * continued, [second, word])
    }
}
