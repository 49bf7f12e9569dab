//! A measure bound to its references.

use std::cell::RefCell;

use mynah_vocab::{Metric, Rows};
use rayon::prelude::*;

use crate::{Bleu, Chrf, Error, Nist, Score, Ter};
use crate::{matching::Token, nist::NgramCounts, references::References, scratch::Scratch};

/// The sentences that a thread takes at a time.
const BATCH: usize = 128;

/// Which score to compute. [`Bleu`], [`Chrf`], [`Ter`] and [`Nist`] convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Measure {
    /// Word n-gram precision with a brevity penalty.
    Bleu(Bleu),
    /// Character n-gram F-score.
    Chrf(Chrf),
    /// Word n-gram matches, weighted by their information.
    Nist(Nist),
    /// Edits for each word of the reference. Lower is better.
    Ter(Ter),
}

macro_rules! measures {
    ($($name:ident)*) => {$(
        impl From<$name> for Measure {
            fn from(settings: $name) -> Self {
                Self::$name(settings)
            }
        }
    )*};
}
measures!(Bleu Chrf Nist Ter);

/// Scores any number of systems against references that it prepares once.
///
/// It is a [`Metric`], whose statistics add up over sentences, so it can be tuned on. As that, it
/// gives TER a minus sign, since higher must be better.
#[derive(Clone, Debug)]
pub struct Scorer {
    prepared: Prepared,
    sentences: usize,
    /// The references of each sentence, if that is one number.
    references: Option<usize>,
}

#[derive(Clone, Debug)]
enum Prepared {
    Bleu(Bleu, References<Token>),
    /// As text, since a token for each character would take eight times the memory.
    Chrf(Chrf, Rows<String>),
    Nist(Nist, References<Token>, NgramCounts),
    Ter(Ter, References<Token>),
}

/// The score of one translation against its references, as [`Scorer::sentence_scores`] gives it.
///
/// ```
/// use mynah_bleu::{Ter, sentence_score};
///
/// let score = sentence_score(Ter::default(), "yesterday it rained here", &["it rained here yesterday"])?;
/// assert_eq!(score.value, 25.0); // one shift for four words
/// # Ok::<(), mynah_bleu::Error>(())
/// ```
///
/// # Errors
/// If there is no reference, or a setting is out of range.
pub fn sentence_score(
    measure: impl Into<Measure>,
    hypothesis: &str,
    references: &[impl AsRef<str>],
) -> Result<Score, Error> {
    let scorer = Scorer::by_sentence(measure, &[references])?;
    Ok(scorer.describe(&scorer.all_statistics(&[hypothesis])?, true, ""))
}

/// The references of each sentence.
fn by_line<'a, S: AsRef<str> + 'a>(
    texts: &'a [impl AsRef<[S]>],
) -> Result<impl Iterator<Item = impl Iterator<Item = &'a str>>, Error> {
    let sentences = texts.first().map_or(0, |text| text.as_ref().len());
    texts.iter().try_for_each(|text| Error::check_length(sentences, text.as_ref().len()))?;
    Ok((0..sentences).map(move |at| texts.iter().map(move |text| text.as_ref()[at].as_ref())))
}

impl Scorer {
    /// Each of `references` is a whole translation of the test set, one line for each sentence.
    ///
    /// # Errors
    /// If there is no sentence, the references differ in length, or a setting is out of range.
    pub fn new<S: AsRef<str> + Sync>(
        measure: impl Into<Measure>,
        references: &[impl AsRef<[S]>],
    ) -> Result<Self, Error> {
        Self::prepare(measure.into(), by_line(references)?.collect())
    }

    /// As [`new`](Self::new), but a blank line is no reference, unless a sentence has no other.
    pub fn skipping_blanks<S: AsRef<str>>(
        measure: impl Into<Measure>,
        references: &[impl AsRef<[S]>],
    ) -> Result<Self, Error> {
        let given = by_line(references)?.map(|lines| {
            let given = Vec::from_iter(lines.filter(|line| !line.trim().is_empty()));
            if given.is_empty() { vec![""] } else { given }
        });
        Self::prepare(measure.into(), given.collect())
    }

    /// Each of `sentences` has the references of one sentence, and their number may vary.
    ///
    /// ```
    /// use mynah_bleu::{Chrf, Scorer};
    ///
    /// let chrf = Scorer::by_sentence(Chrf::default(), &[vec!["Hello.", "Hi."], vec!["Thanks."]])?;
    /// assert_eq!(chrf.corpus_score(&["Hi.", "Thanks."])?.value, 100.0);
    /// # Ok::<(), mynah_bleu::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no sentence, one has no reference, or a setting is out of range.
    pub fn by_sentence<S: AsRef<str>>(
        measure: impl Into<Measure>,
        sentences: &[impl AsRef<[S]>],
    ) -> Result<Self, Error> {
        let texts = sentences.iter().map(|references| references.as_ref().iter().map(S::as_ref));
        Self::prepare(measure.into(), texts.collect())
    }

    fn prepare(measure: Measure, texts: Rows<&str>) -> Result<Self, Error> {
        if texts.is_empty() || texts.iter().any(<[_]>::is_empty) {
            return Err(Error::NoReferences);
        }
        let prepared = match measure {
            Measure::Bleu(bleu) => {
                bleu.check()?;
                Prepared::Bleu(bleu, References::new(&texts, |text, row| bleu.split(text, row)))
            }
            Measure::Chrf(chrf) => {
                chrf.check()?;
                let lines = texts.iter().map(|lines| lines.iter().map(|&line| line.to_owned()));
                Prepared::Chrf(chrf, lines.collect())
            }
            Measure::Nist(nist) => {
                nist.check()?;
                let references = References::new(&texts, |text, row| nist.split(text, row));
                let counts = NgramCounts::new(&references, nist.order);
                Prepared::Nist(nist, references, counts)
            }
            Measure::Ter(ter) => Prepared::Ter(
                ter,
                References::new(&texts, |text, row| ter.split_reference(text, row)),
            ),
        };
        let references =
            Some(texts[0].len()).filter(|&count| texts.iter().all(|own| own.len() == count));
        Ok(Self { prepared, sentences: texts.len(), references })
    }

    /// The score of a system's whole output.
    ///
    /// # Errors
    /// If it has another number of lines than the references.
    pub fn corpus_score(&self, hypotheses: &[impl AsRef<str> + Sync]) -> Result<Score, Error> {
        Ok(self.describe(&self.sum(&self.all_statistics(hypotheses)?), false, ""))
    }

    /// The score of each sentence alone. BLEU leaves out the orders that a sentence is too short
    /// for.
    pub fn sentence_scores(
        &self,
        hypotheses: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<Score>, Error> {
        let statistics = self.all_statistics(hypotheses)?;
        let sentences = statistics.par_chunks(self.statistic_count());
        Ok(sentences.map(|statistics| self.describe(statistics, true, "")).collect())
    }

    /// The statistics of every sentence, end to end.
    pub(crate) fn all_statistics(
        &self,
        hypotheses: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<f64>, Error> {
        Error::check_length(self.sentences, hypotheses.len())?;
        let mut all = vec![0.0; self.sentences * self.statistic_count()];
        let sentences = all.par_chunks_mut(self.statistic_count()).zip(hypotheses).enumerate();
        sentences.with_min_len(BATCH).for_each(|(sentence, (statistics, hypothesis))| {
            self.statistics(sentence, hypothesis.as_ref(), statistics);
        });
        Ok(all)
    }

    pub(crate) fn sum(&self, statistics: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.statistic_count()];
        for sentence in statistics.chunks_exact(sums.len()) {
            sums.iter_mut().zip(sentence).for_each(|(sum, term)| *sum += term);
        }
        sums
    }

    /// The corpus score as it is reported.
    pub(crate) fn value(&self, sums: &[f64]) -> f64 {
        match &self.prepared {
            Prepared::Bleu(bleu, _) => bleu.score(sums, false),
            Prepared::Chrf(chrf, _) => chrf.score(sums),
            Prepared::Nist(nist, ..) => nist.score(sums),
            Prepared::Ter(..) => Ter::score(sums),
        }
    }

    /// `test` is the significance test's part of the signature.
    pub(crate) fn describe(&self, sums: &[f64], is_sentence: bool, test: &str) -> Score {
        let (name, value, settings, counts) = match &self.prepared {
            Prepared::Bleu(bleu, _) => {
                let (value, counts) = (bleu.score(sums, is_sentence), bleu.counts(sums));
                ("BLEU".into(), value, bleu.signature(is_sentence), Some(counts))
            }
            Prepared::Chrf(chrf, _) => (chrf.name(), chrf.score(sums), chrf.signature(), None),
            Prepared::Nist(nist, ..) => ("NIST".into(), nist.score(sums), nist.signature(), None),
            Prepared::Ter(ter, _) => ("TER".into(), Ter::score(sums), ter.signature(), None),
        };
        let references = self.references.map_or("var".into(), |count| count.to_string());
        let version = env!("CARGO_PKG_VERSION");
        let signature = format!("nrefs:{references}|{test}{settings}|version:mynah-{version}");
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
            Prepared::Ter(..) => 2,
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
                chrf.statistics(&lines[sentence], hypothesis, scratch, statistics);
            }
            Prepared::Nist(nist, references, counts) => {
                nist.statistics((references, counts), sentence, hypothesis, scratch, statistics);
            }
            Prepared::Ter(ter, references) => {
                ter.statistics(references, sentence, hypothesis, scratch, statistics);
            }
        });
    }

    fn score(&self, sums: &[f64]) -> f64 {
        if matches!(self.prepared, Prepared::Ter(..)) {
            -self.value(sums)
        } else {
            self.value(sums)
        }
    }
}
