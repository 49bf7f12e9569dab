//! Which of a source phrase's translations are tried.

use mynah_vocab::{Sentence, Translations};

use crate::{model::Model, scorer::Scorers};

/// This many times the limit are scored first, to set a bar for the rest.
const PACEMAKERS: usize = 4;

/// The places, in rising order, of the translations that pass the table limit.
pub(crate) fn choose(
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
    let score = |at: usize, words| model.phrase_score(&found.scores[at * width..][..width], words);
    // The scores of some translations, with the language models' for their first `words` words.
    let mut rank = |some: &[usize], words: usize| {
        let mut ranks: Vec<_> = some.iter().map(|&at| score(at, found.words[at].len())).collect();
        let starts = some.iter().map(|&at| found.words[at].iter().copied().take(words)).collect();
        scorers.iter_mut().for_each(|scorer| scorer.rank(sentence, &starts, &mut ranks));
        ranks
    };

    // Without a language model to offset it, a bonus for words would pick only long phrases.
    let mut scores: Vec<_> = kept.iter().map(|&at| score(at, 0)).collect();
    if model.settings.shortlist > 0 {
        keep_best(&mut kept, &scores, limit.saturating_mul(model.settings.shortlist));
    }
    // If every word can only lower a score, a translation that falls below the bar early is out.
    // That spares most of the work on the thousands of translations of a frequent word.
    let words_cost = model.language_models.iter().all(|lm| model.weights[lm.values.start] >= 0.0);
    if words_cost && kept.len() > limit.saturating_mul(2 * PACEMAKERS) {
        let mut pacemakers = kept.clone();
        keep_best(&mut pacemakers, &scores, limit * PACEMAKERS);
        let mut ranks = rank(&pacemakers, usize::MAX);
        let bar = *ranks.select_nth_unstable_by(limit - 1, |a, b| b.total_cmp(a)).1;
        let is_out = |bound: f32| bound < bar;
        kept.retain(|&at| !is_out(score(at, found.words[at].len())));
        let mut bounds = rank(&kept, 1).into_iter();
        kept.retain(|_| !bounds.next().is_some_and(is_out));
        // Only a model that gives probabilities above 1 can leave too few.
        if kept.len() < limit {
            kept = pacemakers;
        }
    }
    kept.iter().zip(rank(&kept, usize::MAX)).for_each(|(&at, rank)| scores[at] = rank);
    keep_best(&mut kept, &scores, limit);
    kept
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
