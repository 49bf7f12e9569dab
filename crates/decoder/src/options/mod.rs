//! Translation options: phrases that passed the table limit, scored as far as possible without a
//! sentence. Those from the table are cached; a sentence's own follow them and go with it.

mod gather;
mod table_limit;

use std::ops::Range;

use hashbrown::HashMap;
use mynah_vocab::{
    Link, Origin, PairId, Phrase, PhraseEntry, Sentence, Translations, WordId, Words,
};

use crate::model::Model;
pub(crate) use table_limit::TableLimit;

/// Moses' floor for the logarithm of a probability.
const LEAST_LOG: f32 = -100.0;

#[derive(Clone)]
pub(crate) struct PhraseOption {
    pub(crate) origin: Origin,
    pair: PairId,
    words: Range<u32>,
    links: Range<u32>,
    /// The weighted values that need no context.
    pub(crate) score: f32,
    /// What it takes of a length budget; 0 without one.
    pub(crate) width: u32,
}

/// Weighted guesses at what an option will score, each by orientation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forecast {
    /// Its score with the language models' for its words alone.
    pub(crate) alone: f32,
    pub(crate) entering: [f32; 3],
    pub(crate) leaving: [f32; 3],
}

/// An option's place in a group's order for one orientation.
#[derive(Clone, Copy)]
pub(crate) struct Ranked {
    /// Its forecast when it enters in that orientation and is continued monotonically.
    pub(crate) gain: f32,
    pub(crate) option: u32,
}

/// The options of one source phrase. Never empty.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    start: u32,
    end: u32,
}

impl Group {
    pub(crate) fn options(self) -> Range<u32> {
        self.start..self.end
    }
}

/// The options of one span.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) end: u32,
    pub(crate) group: Group,
    /// The penalties that a phrase saves by covering unknown words. Rewarding that, where Moses
    /// charges for copying, keeps sums small enough to be precise.
    pub(crate) bonus: f32,
    /// The best option's gain with the bonus, by orientation.
    pub(crate) best: [f32; 3],
}

#[derive(Default)]
pub(crate) struct Options {
    cache: HashMap<PhraseEntry, Option<Group>>,
    /// The options before this one are cached.
    cached: usize,
    options: Vec<PhraseOption>,
    words: Vec<WordId>,
    links: Vec<Link>,
    table_scores: Vec<f32>,
    forecasts: Vec<Forecast>,
    ranked: [Vec<Ranked>; 3],
    /// The groups that have no forecasts yet.
    unprepared: Vec<Group>,
    local_words: Words,
    local_ids: HashMap<String, WordId>,
    translations: Translations,
}

impl Options {
    /// Options of this sentence alone for a span of `source_len` words: one for each of `targets`,
    /// of which there is at least one, with its probability. Words are linked along the diagonal.
    pub(crate) fn add_own<'a>(
        &mut self,
        model: &Model,
        origin: Origin,
        source_len: usize,
        targets: impl Iterator<Item = (impl Iterator<Item = &'a str>, f32)>,
    ) -> Group {
        let start = self.options.len();
        for (target, probability) in targets {
            let width = model.table_values.len();
            let scores =
                vec![libm::logf(probability.min(1.0)).max(LEAST_LOG) / width as f32; width];
            let target: Vec<_> = target.map(|word| self.target_id(model, word)).collect();
            let steps = if target.is_empty() { 0 } else { source_len.max(target.len()) };
            let link = |step| {
                Link::new((step * source_len / steps) as u32, (step * target.len() / steps) as u32)
            };
            let links: Vec<_> = (0..steps).map(link).collect();
            self.push(
                model,
                origin,
                Phrase { pair: None, target: &target, links: &links },
                &scores,
            );
        }
        self.end_group(start)
    }

    /// This sentence's own copy of a group, whose options have `widths` and pay `price` for each
    /// unit.
    pub(crate) fn add_priced(
        &mut self,
        model: &Model,
        group: Group,
        widths: &[u32],
        price: f32,
    ) -> Group {
        let start = self.options.len();
        for (option, &width) in group.options().zip(widths) {
            let original = self.options[option as usize].clone();
            let scores = model.table_values.len();
            self.table_scores
                .extend_from_within(option as usize * scores..(option as usize + 1) * scores);
            self.options.push(PhraseOption {
                words: append_from_within(&mut self.words, original.words),
                links: append_from_within(&mut self.links, original.links),
                score: original.score - price * width as f32,
                width,
                ..original
            });
        }
        self.end_group(start)
    }

    pub(crate) fn sentence<'a>(&'a self, model: &'a Model, source: &'a Words) -> Sentence<'a> {
        Sentence {
            source,
            vocabulary: model.table.target_vocabulary(),
            local_words: &self.local_words,
        }
    }

    #[inline]
    pub(crate) fn get(&self, option: u32) -> &PhraseOption {
        &self.options[option as usize]
    }

    #[inline]
    pub(crate) fn forecast(&self, option: u32) -> &Forecast {
        &self.forecasts[option as usize]
    }

    /// A group's options, best first for an orientation.
    #[inline]
    pub(crate) fn ranked(&self, group: Group, orientation: usize) -> &[Ranked] {
        &self.ranked[orientation][indices(&group.options())]
    }

    #[inline]
    pub(crate) fn phrase(&self, option: u32) -> Phrase<'_> {
        let PhraseOption { origin, pair, words, links, .. } = self.get(option);
        // Slicing that cannot panic is removed for a feature that ignores it.
        Phrase {
            pair: (*origin == Origin::Table).then_some(*pair),
            target: self.words.get(indices(words)).unwrap_or_default(),
            links: self.links.get(indices(links)).unwrap_or_default(),
        }
    }

    /// Where an option's words lie among those of all options.
    #[inline]
    pub(crate) fn word_range(&self, option: u32) -> Range<u32> {
        self.get(option).words.clone()
    }

    pub(crate) fn table_scores(&self, model: &Model, option: u32) -> &[f32] {
        let width = model.table_values.len();
        &self.table_scores[option as usize * width..][..width]
    }

    fn push(&mut self, model: &Model, origin: Origin, phrase: Phrase<'_>, table_scores: &[f32]) {
        self.options.push(PhraseOption {
            origin,
            pair: phrase.pair.unwrap_or_default(),
            words: append(&mut self.words, phrase.target),
            links: append(&mut self.links, phrase.links),
            score: model.phrase_score(table_scores, phrase.target.len()),
            width: 0,
        });
        self.table_scores.extend(table_scores);
    }

    fn end_group(&mut self, start: usize) -> Group {
        let group = Group { start: start as u32, end: self.options.len() as u32 };
        self.unprepared.push(group);
        group
    }

    fn target_id(&mut self, model: &Model, word: &str) -> WordId {
        let vocabulary = model.table.target_vocabulary();
        vocabulary.id(word).unwrap_or_else(|| {
            *self.local_ids.entry_ref(word).or_insert_with(|| {
                self.local_words.push(word);
                WordId::new((vocabulary.len() + self.local_words.len() - 1) as u32)
            })
        })
    }
}

#[inline]
fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn append<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Range<u32> {
    all.extend_from_slice(more);
    (all.len() - more.len()) as u32..all.len() as u32
}

fn append_from_within<T: Copy>(all: &mut Vec<T>, range: Range<u32>) -> Range<u32> {
    all.extend_from_within(indices(&range));
    (all.len() - range.len()) as u32..all.len() as u32
}
