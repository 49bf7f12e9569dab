//! A measure bound to its references.

use std::cell::RefCell;

use mynah_vocab::Metric;
use rayon::prelude::*;

use crate::{
    Bleu, Bootstrap, Chrf, Error, Nist, Score,
    bootstrap::{interval, p_value},
    matching::{Matcher, Token},
    nist::NgramCounts,
    references::References,
};

/// The sentences that a thread takes at a time.
const BATCH: usize = 128;

/// Which score to compute. [`Bleu`], [`Chrf`] and [`Nist`] convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Measure {
    /// Word n-gram precision with a brevity penalty.
    Bleu(Bleu),
    /// Character n-gram F-score.
    Chrf(Chrf),
    /// Word n-gram matches, weighted by their information.
    Nist(Nist),
}

impl From<Bleu> for Measure {
    fn from(settings: Bleu) -> Self {
        Self::Bleu(settings)
    }
}

impl From<Chrf> for Measure {
    fn from(settings: Chrf) -> Self {
        Self::Chrf(settings)
    }
}

impl From<Nist> for Measure {
    fn from(settings: Nist) -> Self {
        Self::Nist(settings)
    }
}

/// Scores any number of systems against references that it prepares once.
///
/// It is a [`Metric`], whose statistics add up over sentences, so it can be tuned on.
#[derive(Clone, Debug)]
pub struct Scorer {
    prepared: Prepared,
    sentences: usize,
    references: usize,
}

#[derive(Clone, Debug)]
enum Prepared {
    Bleu(Bleu, References<Token>),
    /// As text, since a token for each character would take eight times the memory.
    Chrf(Chrf, Vec<String>),
    Nist(Nist, References<Token>, NgramCounts),
}

/// Working memory for one sentence at a time.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) matcher: Matcher,
    pub(crate) tokens: Vec<Token>,
    pub(crate) reference_tokens: Vec<Token>,
}

impl Scorer {
    /// Each of `references` is a whole translation of the test set, one line for each sentence.
    pub fn new<S: AsRef<str> + Sync>(
        measure: impl Into<Measure>,
        references: &[impl AsRef<[S]>],
    ) -> Result<Self, Error> {
        let texts: Vec<&[S]> = references.iter().map(AsRef::as_ref).collect();
        let sentences = texts.first().map_or(0, |text| text.len());
        texts.iter().try_for_each(|text| Error::check_length(sentences, text.len()))?;
        if sentences == 0 {
            return Err(Error::NoReferences);
        }
        let prepared = match measure.into() {
            Measure::Bleu(bleu) => {
                bleu.check()?;
                Prepared::Bleu(bleu, References::new(&texts, |text, row| bleu.split(text, row)))
            }
            Measure::Chrf(chrf) => {
                chrf.check()?;
                let lines = (0..sentences).flat_map(|at| texts.iter().map(move |text| &text[at]));
                Prepared::Chrf(chrf, lines.map(|line| line.as_ref().to_owned()).collect())
            }
            Measure::Nist(nist) => {
                nist.check()?;
                let references = References::new(&texts, |text, row| nist.split(text, row));
                let counts = NgramCounts::new(&references, nist.order);
                Prepared::Nist(nist, references, counts)
            }
        };
        Ok(Self { prepared, sentences, references: texts.len() })
    }

    /// The score of a system's whole output.
    pub fn corpus_score(&self, hypotheses: &[impl AsRef<str> + Sync]) -> Result<Score, Error> {
        Ok(self.describe(&self.sum(&self.all_statistics(hypotheses)?), false, None))
    }

    /// The score of each sentence alone. BLEU leaves out the orders that a sentence is too short
    /// for.
    pub fn sentence_scores(
        &self,
        hypotheses: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<Score>, Error> {
        let statistics = self.all_statistics(hypotheses)?;
        let sentences = statistics.par_chunks(self.statistic_count());
        Ok(sentences.map(|statistics| self.describe(statistics, true, None)).collect())
    }

    /// Each system's score with its confidence interval. The first system is the baseline, and
    /// each other one gets a p-value from paired bootstrap resampling against it.
    pub fn compare<S: AsRef<str> + Sync>(
        &self,
        systems: &[impl AsRef<[S]>],
        bootstrap: Bootstrap,
    ) -> Result<Vec<Score>, Error> {
        bootstrap.check()?;
        let statistics = systems.iter().map(|system| self.all_statistics(system.as_ref()));
        let statistics = statistics.collect::<Result<Vec<_>, _>>()?;
        let samples = bootstrap.scores(self, &statistics);
        let mut scores = Vec::<Score>::new();
        for (statistics, own) in statistics.iter().zip(&samples) {
            let score = self.describe(&self.sum(statistics), false, Some(bootstrap));
            let gap = scores.first().map(|baseline| score.value - baseline.value);
            let p_value = gap.map(|gap| p_value(&samples[0], own, gap));
            scores.push(Score { interval: Some(interval(own)), p_value, ..score });
        }
        Ok(scores)
    }

    /// The statistics of every sentence, end to end.
    fn all_statistics(&self, hypotheses: &[impl AsRef<str> + Sync]) -> Result<Vec<f64>, Error> {
        Error::check_length(self.sentences, hypotheses.len())?;
        let mut all = vec![0.0; self.sentences * self.statistic_count()];
        let sentences = all.par_chunks_mut(self.statistic_count()).zip(hypotheses).enumerate();
        sentences.with_min_len(BATCH).for_each(|(sentence, (statistics, hypothesis))| {
            self.statistics(sentence, hypothesis.as_ref(), statistics);
        });
        Ok(all)
    }

    fn sum(&self, statistics: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.statistic_count()];
        for sentence in statistics.chunks_exact(sums.len()) {
            sums.iter_mut().zip(sentence).for_each(|(sum, term)| *sum += term);
        }
        sums
    }

    fn describe(&self, sums: &[f64], is_sentence: bool, bootstrap: Option<Bootstrap>) -> Score {
        let (name, value, settings, counts) = match &self.prepared {
            Prepared::Bleu(bleu, _) => {
                let (value, counts) = (bleu.score(sums, is_sentence), bleu.counts(sums));
                ("BLEU".into(), value, bleu.signature(is_sentence), Some(counts))
            }
            Prepared::Chrf(chrf, _) => (chrf.name(), chrf.score(sums), chrf.signature(), None),
            Prepared::Nist(nist, ..) => ("NIST".into(), nist.score(sums), nist.signature(), None),
        };
        let sampling = bootstrap.map(|b| format!("bs:{}|seed:{}|", b.samples, b.seed));
        let (sampling, version) = (sampling.unwrap_or_default(), env!("CARGO_PKG_VERSION"));
        let signature =
            format!("nrefs:{}|{sampling}{settings}|version:mynah-{version}", self.references);
        Score { name, value, signature, counts, interval: None, p_value: None }
    }
}

impl Metric for Scorer {
    fn sentence_count(&self) -> usize {
        self.sentences
    }

    fn statistic_count(&self) -> usize {
        match &self.prepared {
            Prepared::Bleu(bleu, _) => 2 + 2 * bleu.order,
            Prepared::Chrf(chrf, _) => 3 * (chrf.char_order + chrf.word_order),
            Prepared::Nist(nist, ..) => 1 + 2 * nist.order,
        }
    }

    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        thread_local! {
            // The trait has no place for the caller's.
            static SCRATCH: RefCell<Scratch> = RefCell::default();
        }
        SCRATCH.with_borrow_mut(|scratch| match &self.prepared {
            Prepared::Bleu(bleu, references) => {
                bleu.statistics(references, sentence, hypothesis, scratch, statistics);
            }
            Prepared::Chrf(chrf, lines) => {
                let references = &lines[sentence * self.references..][..self.references];
                chrf.statistics(references, hypothesis, scratch, statistics);
            }
            Prepared::Nist(nist, references, counts) => {
                nist.statistics((references, counts), sentence, hypothesis, scratch, statistics);
            }
        });
    }

    fn score(&self, sums: &[f64]) -> f64 {
        match &self.prepared {
            Prepared::Bleu(bleu, _) => bleu.score(sums, false),
            Prepared::Chrf(chrf, _) => chrf.score(sums),
            Prepared::Nist(nist, ..) => nist.score(sums),
        }
    }
}

pub(crate) fn case_name(lowercase: bool) -> &'static str {
    if lowercase { "lc" } else { "mixed" }
}

pub(crate) fn yes_or_no(setting: bool) -> &'static str {
    if setting { "yes" } else { "no" }
}
