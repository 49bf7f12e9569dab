//! What the parallel text says about each word.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{Corpus, Shared, Vocabulary, VocabularyBuilder, WordId};

use crate::clauses::Usage;
use crate::{Case, Language, SentenceStarts};

const CAPITALIZED: u32 = 1;
const LOWER_CASE: u32 = 2;
const ACRONYM: u32 = 4;
const COPIED: u32 = 8;
const GIVEN_NAME: u32 = 16;
/// For the source, and one bit higher for the target.
const FREQUENT: u32 = 32;
/// Two bits from this one up have the place in [`USAGES`].
const USAGE_BIT: u32 = 7;
const USAGES: [Usage; 4] = [Usage::Unknown, Usage::Verb, Usage::Nominal, Usage::Other];
const NAME_ENDING: u32 = 512;
const TWO_CASES: u32 = 1024;

/// A word is frequent if it makes up one in this many words of its side, as about a hundred do.
const FREQUENT_ONE_IN: usize = 800;
/// Words that occur at most this often show what new ones are like.
const RARE_NAME: u32 = 8;
/// In bytes. It keeps the time for a word linear in its length.
const LONGEST_ENDING: usize = 64;

/// The lower-cased words of both sides, before compounds are split.
#[derive(Clone, Debug)]
pub(crate) struct Lexicon {
    words: Vocabulary,
    /// The source count, the target count and the flags of each word.
    entries: Shared<[u32; 3]>,
}

/// The facts about one word; all zero for a word that was never seen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) id: WordId,
    /// How often it occurs in the source text.
    pub(crate) count: u32,
    pub(crate) target_count: u32,
    flags: u32,
}

impl Entry {
    /// It often has a capital inside a source sentence: a name, or a German noun.
    pub(crate) fn is_capitalized(self) -> bool {
        self.flags & CAPITALIZED != 0
    }

    /// It mostly has none.
    pub(crate) fn is_lower_case(self) -> bool {
        self.flags & LOWER_CASE != 0
    }

    /// It is mostly written in capitals.
    pub(crate) fn is_acronym(self) -> bool {
        self.flags & ACRONYM != 0
    }

    /// It mostly stands unchanged in the translation.
    pub(crate) fn is_copied(self) -> bool {
        self.flags & COPIED != 0
    }

    pub(crate) fn usage(self) -> Usage {
        if self.count > 1 && self.flags & (LOWER_CASE | TWO_CASES) == 0 {
            return Usage::Noun;
        }
        USAGES[(self.flags >> USAGE_BIT) as usize % USAGES.len()]
    }

    /// It is common with a capital and without, as `Essen` and `essen` are.
    pub(crate) fn has_two_cases(self) -> bool {
        self.flags & TWO_CASES != 0
    }

    /// The rare words that end in it are mostly names, as with `dorf`.
    pub(crate) fn is_name_ending(self) -> bool {
        self.flags & NAME_ENDING != 0
    }

    /// It is a name, and another often follows it.
    pub(crate) fn is_given_name(self) -> bool {
        self.flags & GIVEN_NAME != 0
    }
}

/// A binary logarithm in 256ths, linear between powers of two: exact on every processor.
pub(crate) fn log2(count: u32) -> i32 {
    ((count.max(1) as f32).to_bits() >> 15) as i32 - (127 << 8)
}

#[derive(Clone, Copy, Default)]
struct Tally {
    source: u32,
    target: u32,
    copied: u32,
    /// How often it and the next word were both copied with a capital.
    before_name: u32,
    /// By [`Case`], leaving out capitals that start a sentence.
    cases: [u32; 4],
    /// How many rare words with a capital end in it that are translated, and that are copied.
    ends: [u32; 2],
    /// The last pair, from 1, whose target had the word.
    last_pair: usize,
}

impl Lexicon {
    /// Learns from cased parallel text.
    pub(super) fn learn(source: &Corpus, target: &Corpus, languages: [Language; 2]) -> Self {
        let mut words = VocabularyBuilder::new();
        let (source_ids, target_ids) = (
            lower_ids(source, languages[0], &mut words),
            lower_ids(target, languages[1], &mut words),
        );
        let word = |id| source.vocabulary().word(id);
        let cases: Vec<_> =
            (0..source_ids.len() as u32).map(|id| Case::of(word(WordId::new(id)))).collect();
        let mut tallies = vec![Tally::default(); words.len()];
        let add = |count: &mut u32, more: bool| *count = count.saturating_add(more.into());
        for (pair, (source, target)) in
            (1..).zip(source.sentences().iter().zip(target.sentences().iter()))
        {
            for id in target {
                let tally = &mut tallies[target_ids[id.index()].index()];
                add(&mut tally.target, true);
                tally.last_pair = pair;
            }
            let (mut starts, mut last_name) = (SentenceStarts::default(), None);
            for &id in source {
                let (tally, case) =
                    (&mut tallies[source_ids[id.index()].index()], cases[id.index()]);
                add(&mut tally.source, true);
                add(&mut tally.copied, tally.last_pair == pair);
                add(&mut tally.cases[case as usize], !starts.next(word(id)) || case != Case::Title);
                let is_name = tally.last_pair == pair && case == Case::Title;
                let name = is_name.then(|| source_ids[id.index()].index());
                if let Some(last) = std::mem::replace(&mut last_name, name) {
                    add(&mut tallies[last].before_name, is_name);
                }
            }
        }
        let frequent =
            [source, target].map(|side| side.sentences().items().len() / FREQUENT_ONE_IN);
        let words = words.finish();
        for (id, word) in words.words() {
            let Tally { source: count @ 1..=RARE_NAME, copied, cases: [0, ..], .. } =
                tallies[id.index()]
            else {
                continue;
            };
            let starts = word.char_indices().skip(3).map(|(start, _)| start);
            let starts = starts.filter(|start| word.len() - start <= LONGEST_ENDING);
            for ending in starts.filter_map(|start| words.id(&word[start..])) {
                tallies[ending.index()].ends[usize::from(2 * copied > count)] += 1;
            }
        }
        let entries: Vec<_> = tallies.iter().map(|tally| tally.entry(frequent)).collect();
        Self { words, entries: entries.into() }
    }

    /// Takes one for each word. That of a word with capitals counts only if it often has none.
    pub(super) fn set_usages(&mut self, usages: impl Iterator<Item = Usage>) {
        let with_usage = |(&[count, target_count, flags], usage): (&[u32; 3], Usage)| {
            let is_known = flags & (LOWER_CASE | TWO_CASES) != 0;
            [count, target_count, flags | (usage as u32 * u32::from(is_known)) << USAGE_BIT]
        };
        self.entries = Vec::from_iter(self.entries.iter().zip(usages).map(with_usage)).into();
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn get(&self, word: &str) -> Entry {
        self.words.id(word).map_or_else(Entry::default, |id| self.entry(id))
    }

    #[inline]
    pub(crate) fn entry(&self, id: WordId) -> Entry {
        let [count, target_count, flags] =
            self.entries.get(id.index()).copied().unwrap_or_default();
        Entry { id, count, target_count, flags }
    }

    /// Whether a word is among the most frequent of the source side, 0, or the target side, 1.
    pub(crate) fn is_frequent(&self, side: usize, word: &str) -> bool {
        self.get(word).flags & FREQUENT << side != 0
    }

    pub(crate) fn word(&self, entry: Entry) -> &str {
        self.words.word(entry.id)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        (WordId::RESERVED..self.entries.len()).map(|id| self.entry(WordId::new(id as u32)))
    }

    pub(super) fn read(file: &ModelFile, prefix: &str) -> Result<Self, Error> {
        let words = file.vocabulary(&format!("{prefix}words"))?;
        Ok(Self { words, entries: file.array(&format!("{prefix}entries"))? })
    }

    pub(super) fn write(&self, file: &mut ModelWriter, prefix: &str) -> Result<(), Error> {
        file.vocabulary(&format!("{prefix}words"), &self.words)?;
        file.array(&format!("{prefix}entries"), &self.entries)
    }
}

impl Tally {
    fn entry(&self, frequent: [usize; 2]) -> [u32; 3] {
        let [lower, title, upper, mixed] = self.cases.map(u64::from);
        let all = lower + title + upper + mixed;
        let flags = [
            (CAPITALIZED, 5 * (all - lower) > all || (all == 0 && self.source > 0)),
            (LOWER_CASE, 2 * lower > all),
            (TWO_CASES, lower.min(title + upper) >= 4 && 20 * lower.min(title + upper) > all),
            (NAME_ENDING, self.ends[1] >= 3 && self.ends[1] > self.ends[0]),
            (ACRONYM, 2 * upper > all),
            (COPIED, self.copied > self.source / 2),
            (GIVEN_NAME, self.before_name > (self.source / 3).max(1)),
            (FREQUENT, self.source as usize > frequent[0]),
            (FREQUENT << 1, self.target as usize > frequent[1]),
        ];
        [self.source, self.target, flags.iter().filter(|flag| flag.1).map(|flag| flag.0).sum()]
    }
}

/// For each word of `corpus`, the id in `vocabulary` of its lower-case form.
pub(super) fn lower_ids(
    corpus: &Corpus,
    language: Language,
    vocabulary: &mut VocabularyBuilder,
) -> Vec<WordId> {
    let mut lower = String::new();
    let intern = |id| {
        lower.clear();
        Case::Lower.write_in(language, corpus.vocabulary().word(WordId::new(id)), &mut lower);
        vocabulary.intern(&lower)
    };
    (0..corpus.vocabulary().len() as u32).map(intern).collect()
}
