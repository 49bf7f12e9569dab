//! Getting a sentence's options from the table, and their forecasts from the scorers.

use mynah_vocab::{Origin, Phrase, PhraseEntry, Words};

use super::{Forecast, Group, Options, PhraseOption, Ranked, TableLimit};
use crate::model::Model;
use crate::scorer::{Context, Scorers};

/// The cache is emptied past this many options, which take about 75 MB.
const CACHED_OPTIONS: usize = 300_000;

impl Options {
    /// Forgets the last sentence's own options.
    pub(crate) fn begin_sentence(&mut self, model: &Model, scorers: &mut Scorers) {
        if self.cached > CACHED_OPTIONS {
            self.cached = 0;
            self.cache.clear();
        }
        self.options.truncate(self.cached);
        let (words, links) =
            self.options.last().map_or((0, 0), |last| (last.words.end, last.links.end));
        self.words.truncate(words as usize);
        self.links.truncate(links as usize);
        self.table_scores.truncate(self.cached * model.table_values.len());
        self.forecasts.truncate(self.cached);
        self.ranked.iter_mut().for_each(|ranked| ranked.truncate(self.cached));
        self.local_words.clear();
        self.local_ids.clear();
        scorers.iter_mut().for_each(|scorer| scorer.truncate(self.cached, words as usize));
    }

    /// The best translations of a table entry. All look-ups come before the sentence's own options.
    pub(crate) fn look_up(
        &mut self,
        model: &Model,
        scorers: &mut Scorers,
        limit: &mut TableLimit,
        source: &Words,
        entry: PhraseEntry,
    ) -> Option<Group> {
        if let Some(&group) = self.cache.get(&entry) {
            return group;
        }
        let mut found = std::mem::take(&mut self.translations);
        model.table.read(entry, &mut found);
        let width = model.table_values.len();
        let table_scores = |index: usize| &found.scores[index * width..][..width];
        let kept = limit.choose(model, scorers, self.sentence(model, source), &found);

        let start = self.options.len();
        for index in kept {
            let phrase = Phrase {
                pair: Some(found.pairs[index]),
                target: &found.words[index],
                links: &found.links[index],
            };
            self.push(model, Origin::Table, phrase, table_scores(index));
        }
        let group = (start < self.options.len()).then(|| self.end_group(start));
        self.translations = found;
        self.cache.insert(entry, group);
        self.cached = self.options.len();
        group
    }

    /// Has the scorers learn the new options, and ranks them.
    pub(crate) fn prepare(&mut self, model: &Model, scorers: &mut Scorers, source: &Words) {
        let mut forecasts = std::mem::take(&mut self.forecasts);
        let first = forecasts.len();
        let unscored =
            |option: &PhraseOption| Forecast { alone: option.score, ..Forecast::default() };
        forecasts.extend(self.options[first..].iter().map(unscored));
        let context = Context { model, sentence: self.sentence(model, source), options: self };
        scorers
            .iter_mut()
            .for_each(|scorer| scorer.prepare(&context, first, &mut forecasts[first..]));

        for group in self.unprepared.drain(..) {
            for (orientation, ranked) in self.ranked.iter_mut().enumerate() {
                ranked.extend(group.options().map(|option| {
                    let Forecast { alone, entering, leaving } = forecasts[option as usize];
                    Ranked { gain: alone + entering[orientation] + leaving[0], option }
                }));
                ranked[group.start as usize..].sort_by(|a, b| b.gain.total_cmp(&a.gain));
            }
        }
        self.forecasts = forecasts;
    }
}
