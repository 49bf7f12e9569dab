//! Abbreviations of a language that has no list, from where its text has full stops.

use mynah_vocab::{Corpus, CorpusBuilder};

use crate::{Case, Language};

const MAX_LETTERS: usize = 8;

/// `corpus` with each abbreviation and its full stop as one word. That is a short word that nearly
/// always has a stop, mostly inside a line, and at times before what starts no sentence.
pub(super) fn with_learnt_abbreviations(corpus: Corpus, language: Language) -> Corpus {
    if !language.is_other() {
        return corpus;
    }
    let mut lower = mynah_vocab::VocabularyBuilder::new();
    let ids = super::lexicon::lower_ids(&corpus, language, &mut lower);
    let (mut counts, stop) = (vec![[0usize; 4]; lower.len()], corpus.vocabulary().id("."));
    for words in corpus.sentences().iter() {
        for (at, word) in words.iter().enumerate() {
            let has_stop = stop.is_some() && words.get(at + 1).copied() == stop;
            let next =
                words.get(at + 2).filter(|_| has_stop).map(|&id| corpus.vocabulary().word(id));
            let goes_on = next.is_some_and(|next| {
                next.starts_with(|c: char| c.is_lowercase() || c.is_numeric() || c == ',')
            });
            let seen = [true, has_stop, next.is_some(), goes_on];
            let counts = counts[ids[word.index()].index()].iter_mut();
            counts.zip(seen).for_each(|(count, seen)| *count += usize::from(seen));
        }
    }
    let lower = lower.finish();
    with_abbreviations(&corpus, language, |word| {
        let [all, stops, inside, going_on] = lower.id(word).map_or([0; 4], |id| counts[id.index()]);
        // A title such as `M.` always has a capital after it.
        let is_sure = going_on > 0 || (all >= 5 && inside == all && word.chars().count() <= 4);
        stops >= 2 && 10 * stops >= 9 * all && 2 * inside >= stops && is_sure
    })
}

/// `corpus` with a full stop joined to each word whose lower case `is_abbreviation`.
pub(super) fn with_abbreviations(
    corpus: &Corpus,
    language: Language,
    is_abbreviation: impl Fn(&str) -> bool,
) -> Corpus {
    let (mut joined, mut words) =
        (CorpusBuilder::default(), Vec::<std::borrow::Cow<'_, str>>::new());
    for line in 0..corpus.len() {
        for word in corpus.words(line) {
            let takes_stop = |last: &str| {
                last.chars().count() <= MAX_LETTERS
                    && last.chars().all(char::is_alphabetic)
                    && is_abbreviation(&Case::Lower.apply_in(language, last))
            };
            match words.last_mut() {
                Some(last) if word == "." && takes_stop(last) => last.to_mut().push('.'),
                _ => words.push(word.into()),
            }
        }
        joined.push(words.drain(..));
    }
    joined.finish()
}
