//! The translations of words: for one word, as a lexical table, and as a dictionary.

use std::io::{self, Write};

use mynah_vocab::WordId;

use crate::{Aligner, SOURCE, TARGET};

/// The least t(target | source) and t(source | target) of a dictionary's entry. The second is low,
/// since one target word translates many inflected forms.
const MIN_PROBABILITIES: [f32; 2] = [0.1, 0.01];
/// The least count of an entry. Under the default priors, it takes two sentence pairs.
const MIN_COUNT: f32 = 0.8;

impl Aligner {
    /// The translations of a source word with t(target | source), likeliest first. They sum to 1,
    /// and an unknown word has none.
    pub fn translations(&self, word: &str) -> Vec<(&str, f32)> {
        let known = self.words(SOURCE).id(word);
        known.map_or_else(Vec::new, |id| self.translations_of(id, |_, _, _| true))
    }

    /// Source words, the most frequent first, with those of their translations that both
    /// directions and more than one sentence pair support. Numbers and punctuation are left out.
    pub fn dictionary(&self) -> Vec<(&str, &str, f32)> {
        let mut totals = vec![0.0; self.words(TARGET).len()];
        for (id, _) in self.words(SOURCE).words() {
            self.row(id).for_each(|(target, counts)| totals[target.index()] += counts[TARGET]);
        }
        let is_sure = |target: WordId, counts: [f32; 2], probability: f32| {
            counts[SOURCE] >= MIN_COUNT
                && probability >= MIN_PROBABILITIES[SOURCE]
                && counts[TARGET] >= MIN_PROBABILITIES[TARGET] * totals[target.index()]
        };
        let has_letter = |word: &str| word.contains(char::is_alphabetic);
        self.entries(is_sure).filter(|entry| has_letter(entry.0) && has_letter(entry.1)).collect()
    }

    /// Writes the [`dictionary`](Self::dictionary) as `source<TAB>target<TAB>probability` lines.
    pub fn write_dictionary(&self, mut out: impl Write) -> io::Result<()> {
        let mut entries = self.dictionary().into_iter();
        entries.try_for_each(|(source, target, p)| writeln!(out, "{source}\t{target}\t{p:.4}"))
    }

    /// Writes every word's [`translations`](Self::translations) as `target source probability`
    /// lines: the `lex.s2t` from which Marian builds a shortlist.
    pub fn write_lexical_table(&self, mut out: impl Write) -> io::Result<()> {
        let mut entries = self.entries(|_, _, _| true);
        entries.try_for_each(|(source, target, p)| writeln!(out, "{target} {source} {p:.7}"))
    }

    fn entries(
        &self,
        keep: impl Fn(WordId, [f32; 2], f32) -> bool,
    ) -> impl Iterator<Item = (&str, &str, f32)> {
        self.words(SOURCE).words().flat_map(move |(id, source)| {
            self.translations_of(id, &keep).into_iter().map(move |(target, p)| (source, target, p))
        })
    }

    /// `keep` gets a target's id, its counts and its probability.
    fn translations_of(
        &self,
        source: WordId,
        keep: impl Fn(WordId, [f32; 2], f32) -> bool,
    ) -> Vec<(&str, f32)> {
        let total: f32 = self.row(source).map(|(_, counts)| counts[SOURCE]).sum();
        let all = self.row(source).map(|(id, counts)| (id, counts, counts[SOURCE] / total));
        let kept = all.filter(|&(id, counts, p)| p > 0.0 && keep(id, counts, p));
        let mut found: Vec<_> = kept.map(|(id, _, p)| (self.words(TARGET).word(id), p)).collect();
        found.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(b.0)));
        found
    }

    /// The words that have a count with `source`. Placeholders are no words.
    fn row(&self, source: WordId) -> impl Iterator<Item = (WordId, [f32; 2])> {
        let ids = WordId::RESERVED..self.words(TARGET).len();
        let row = self.model.words().table.row(source.get());
        row.map(|(id, counts)| (WordId::new(id), counts))
            .filter(move |(id, _)| ids.contains(&id.index()))
    }
}
