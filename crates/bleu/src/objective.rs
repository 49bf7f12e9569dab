//! What systems are tuned for.

use mynah_vocab::Metric;

use crate::{Bleu, Chrf, Error, Measure, Pitfall, Scorer, Tokenizer};

/// The metric that a system is tuned for. Each constructor takes one list of lines for each
/// reference, and fails if their lengths differ.
#[derive(Clone, Debug)]
pub struct Objective {
    bleu: Scorer,
    chrf: Option<Scorer>,
}

impl Objective {
    /// The mean of BLEU and chrF of raw text, ignoring case. BLEU alone is content with the shortest
    /// output that escapes its brevity penalty; beside chrF, which counts recall, it is not.
    pub fn recommended(references: &[Vec<String>]) -> Result<Self, Error> {
        let chrf = Scorer::new(Chrf { lowercase: true, ..Chrf::default() }, references)?;
        Ok(Self { chrf: Some(chrf), ..Self::textbook(references, false)? })
    }

    /// BLEU alone: of tokenised text as it is, or of raw text as `sacrebleu -lc` scores it, and by
    /// characters if it has no spaces.
    pub fn textbook(references: &[Vec<String>], is_tokenized: bool) -> Result<Self, Error> {
        let pitfall =
            references.first().and_then(|lines| Measure::from(Bleu::default()).pitfall(lines));
        let tokenizer = match pitfall {
            _ if is_tokenized => Tokenizer::None,
            Some(Pitfall::Unspaced) => Tokenizer::Char,
            _ => Tokenizer::default(),
        };
        let bleu = Bleu { tokenizer, lowercase: !is_tokenized, ..Bleu::default() };
        Ok(Self { bleu: Scorer::new(bleu, references)?, chrf: None })
    }

    /// Its BLEU, whose statistics are the first of its own.
    pub fn bleu(&self) -> &Scorer {
        &self.bleu
    }
}

impl Metric for Objective {
    fn sentence_count(&self) -> usize {
        self.bleu.sentence_count()
    }

    fn statistic_count(&self) -> usize {
        self.bleu.statistic_count() + self.chrf.as_ref().map_or(0, Metric::statistic_count)
    }

    fn statistics(&self, sentence: usize, hypothesis: &str, statistics: &mut [f64]) {
        let (first, second) = statistics.split_at_mut(self.bleu.statistic_count());
        self.bleu.statistics(sentence, hypothesis, first);
        self.chrf.iter().for_each(|chrf| chrf.statistics(sentence, hypothesis, second));
    }

    fn score(&self, sums: &[f64]) -> f64 {
        let (first, second) = sums.split_at(self.bleu.statistic_count());
        let bleu = Metric::score(&self.bleu, first);
        self.chrf.as_ref().map_or(bleu, |chrf| bleu.midpoint(Metric::score(chrf, second)))
    }
}
