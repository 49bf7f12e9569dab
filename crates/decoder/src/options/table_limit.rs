//! Which of a source phrase's translations are tried.

use hashbrown::HashMap;
use mynah_vocab::{Sentence, Translations, WordId};

use crate::{model::Model, scorer::Scorers};

/// This many times the limit are scored first, to set a bar for the rest.
const PACEMAKERS: usize = 4;
/// The bar is lowered by this share, since bounds are summed in another order than scores.
const ROUNDING: f32 = 1e-4;

/// Applies the table limit under one set of weights.
#[derive(Default)]
pub(crate) struct TableLimit {
    /// What the language models give a word that starts a phrase, weighted.
    first_words: HashMap<WordId, f32>,
}

impl TableLimit {
    /// The places, in rising order, of the translations that pass.
    pub(crate) fn choose(
        &mut self,
        model: &Model,
        scorers: &mut Scorers,
        sentence: Sentence<'_>,
        found: &Translations,
    ) -> Vec<usize> {
        let (limit, width) = (model.settings.table_limit, model.table_values.len());
        let mut kept: Vec<_> = (0..found.pairs.len()).collect();
        if limit == 0 || kept.len() <= limit {
            return kept;
        }
        let score =
            |at: usize, words| model.phrase_score(&found.scores[at * width..][..width], words);
        let rank = |scorers: &mut Scorers, some: &[usize]| {
            let mut ranks: Vec<_> =
                some.iter().map(|&at| score(at, found.words[at].len())).collect();
            let targets = some.iter().map(|&at| found.words[at].iter().copied()).collect();
            scorers.iter_mut().for_each(|scorer| scorer.rank(sentence, &targets, &mut ranks));
            ranks
        };

        // Without a language model to offset it, a bonus for words would pick only long phrases.
        let mut scores: Vec<_> = kept.iter().map(|&at| score(at, 0)).collect();
        if model.settings.shortlist > 0 {
            keep_best(&mut kept, &scores, limit.saturating_mul(model.settings.shortlist));
        }
        // If every word can only lower a score, a translation that is below the bar after its
        // first is out. That spares most of the work on a frequent word's thousands.
        let words_cost = model.language_models.iter().all(|&lm| model.weights[lm] >= 0.0);
        if words_cost && kept.len() > limit.saturating_mul(2 * PACEMAKERS) {
            let mut pacemakers = kept.clone();
            keep_best(&mut pacemakers, &scores, limit * PACEMAKERS);
            let mut ranks = rank(scorers, &pacemakers);
            let bar = *ranks.select_nth_unstable_by(limit - 1, |a, b| b.total_cmp(a)).1;
            let bar = bar - ROUNDING * (1.0 + bar.abs());
            let word_bonus = -model.weight(model.word_penalty);
            let bound = |at: usize| scores[at] + word_bonus * found.words[at].len() as f32;
            kept.retain(|&at| bound(at) >= bar);
            let first = |&at: &usize| found.words[at].first().copied();
            self.learn(scorers, sentence, kept.iter().filter_map(first));
            kept.retain(|at| bound(*at) + first(at).map_or(0.0, |w| self.first_words[&w]) >= bar);
            // Only a model that gives probabilities above 1 can leave too few.
            if kept.len() < limit {
                kept = pacemakers;
            }
        }
        kept.iter().zip(rank(scorers, &kept)).for_each(|(&at, rank)| scores[at] = rank);
        keep_best(&mut kept, &scores, limit);
        kept
    }

    /// Adds those of `words` to `first_words` that it lacks.
    fn learn(
        &mut self,
        scorers: &mut Scorers,
        sentence: Sentence<'_>,
        words: impl Iterator<Item = WordId>,
    ) {
        let new: Vec<_> =
            words.filter(|&word| self.first_words.try_insert(word, 0.0).is_ok()).collect();
        let (phrases, mut costs) = (new.iter().map(|&word| [word]).collect(), vec![0.0; new.len()]);
        scorers.iter_mut().for_each(|scorer| scorer.rank(sentence, &phrases, &mut costs));
        self.first_words.extend(new.into_iter().zip(costs));
    }
}

/// Cuts `indices` to the `count` with the highest scores, in rising order of index.
fn keep_best(indices: &mut Vec<usize>, scores: &[f32], count: usize) {
    if indices.len() > count {
        indices.select_nth_unstable_by(count, |&a, &b| {
            scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
        });
        indices.truncate(count);
        indices.sort_unstable();
    }
}
