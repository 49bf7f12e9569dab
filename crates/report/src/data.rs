//! What a report is made from.

use std::collections::BTreeSet;

use mynah_vocab::Link;

/// The results of an experiment. Parts that are left empty are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The page's title.
    pub title: String,
    /// A paragraph under the title.
    pub description: String,
    /// The results on each test set.
    pub test_sets: Vec<TestSet>,
    /// How each tuning run went.
    pub tuning: Vec<TuningCurve>,
    /// How many sentences to show of each system beside the baseline. The default is 5.
    pub examples: usize,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            title: "Results".into(),
            description: String::new(),
            test_sets: Vec::new(),
            tuning: Vec::new(),
            examples: 5,
        }
    }
}

/// A test set, and what each system made of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestSet {
    /// Its name.
    pub name: String,
    /// The source sentences.
    pub sources: Vec<String>,
    /// A reference translation of each.
    pub references: Vec<String>,
    /// The greatest [`Output::length`] that is allowed.
    pub length_limit: Option<usize>,
    /// The systems. The first is the baseline.
    pub systems: Vec<System>,
}

impl TestSet {
    /// The first score under each metric's name, in the order in which they appear.
    pub(crate) fn metrics(&self) -> Vec<&Score> {
        let mut metrics = Vec::<&Score>::new();
        for score in self.systems.iter().flat_map(|system| &system.scores) {
            if metrics.iter().all(|known| known.metric != score.metric) {
                metrics.push(score);
            }
        }
        metrics
    }

    /// How far `score` is above the baseline's, if it is not the baseline's itself.
    pub(crate) fn gain(&self, score: &Score) -> Option<f64> {
        let baseline = self.systems.first()?.score(&score.metric)?;
        (!std::ptr::eq(baseline, score)).then_some(score.value - baseline.value)
    }

    /// Whether no system beats `score`.
    pub(crate) fn is_best(&self, score: &Score) -> bool {
        let mut rivals = self.systems.iter().filter_map(|system| system.score(&score.metric));
        self.systems.len() > 1 && rivals.all(|rival| rival.merit() <= score.merit())
    }

    /// How many of a system's outputs are over the limit, if there are both.
    pub(crate) fn overlong(&self, system: &System) -> Option<usize> {
        let limit = self.length_limit.filter(|_| !system.outputs.is_empty())?;
        Some(system.outputs.iter().filter(|output| output.length > limit).count())
    }
}

/// One system's results on one test set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct System {
    /// Its name.
    pub name: String,
    /// Its score under each metric. The first metric is the one that is drawn.
    pub scores: Vec<Score>,
    /// Its translation of each sentence.
    pub outputs: Vec<Output>,
}

impl System {
    pub(crate) fn score(&self, metric: &str) -> Option<&Score> {
        self.scores.iter().find(|score| score.metric == metric)
    }
}

/// A corpus score.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// The metric's name, such as `BLEU`.
    pub metric: String,
    /// The score.
    pub value: f64,
    /// The ends of its 95% confidence interval.
    pub interval: Option<(f64, f64)>,
    /// The p-value of its difference from the baseline. Below 0.05 is marked as significant.
    pub p_value: Option<f64>,
    /// The metric's settings, for a footnote.
    pub signature: String,
    /// Whether it counts errors, as TER does.
    pub lower_is_better: bool,
}

impl Score {
    /// Its value, with the sign under which higher is better.
    pub(crate) fn merit(&self) -> f64 {
        if self.lower_is_better { -self.value } else { self.value }
    }

    pub(crate) fn is_significant(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value < 0.05)
    }

    pub(crate) fn margin(&self) -> Option<f64> {
        self.interval.map(|(low, high)| (high - low) / 2.0)
    }
}

/// The translation of one sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// The final text.
    pub text: String,
    /// Its length, counted as the limit is.
    pub length: usize,
    /// Its sentence-level score, where higher is better. The sentences shown are those where this differs most.
    pub score: f64,
    /// Which words it came from.
    pub alignment: Option<Alignment>,
}

/// The words of a sentence and of its translation, with the links between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    /// The source words.
    pub source: Vec<String>,
    /// The target words.
    pub target: Vec<String>,
    /// The links. One past the end of either side is not drawn.
    pub links: Vec<Link>,
}

impl Alignment {
    /// The alignment of two raw texts, whose words are what lies between white space. Each pair of
    /// byte offsets links the words that they fall in.
    ///
    /// ```
    /// let alignment = mynah_report::Alignment::from_offsets("ja, gut", "good, yes", [(0, 6), (4, 0)]);
    /// assert_eq!(alignment.links, [mynah_vocab::Link::new(0, 1), mynah_vocab::Link::new(1, 0)]);
    /// ```
    pub fn from_offsets(
        source: &str,
        target: &str,
        offsets: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        let starts = |text: &str| -> Vec<_> {
            str::split_whitespace(text)
                .map(|word| word.as_ptr().addr() - text.as_ptr().addr())
                .collect()
        };
        let word_at = |starts: &[usize], offset| {
            starts.partition_point(|&start| start <= offset).saturating_sub(1) as u32
        };
        let (sources, targets) = (starts(source), starts(target));
        let link = |(from, to)| Link::new(word_at(&sources, from), word_at(&targets, to));
        let links: BTreeSet<_> = offsets.into_iter().map(link).collect();
        let words = |text| str::split_whitespace(text).map(str::to_owned).collect();
        Self { source: words(source), target: words(target), links: links.into_iter().collect() }
    }
}

/// The scores of one tuning run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TuningCurve {
    /// The system that was tuned.
    pub system: String,
    /// The name of the tuning set. Curves on the same set share a plot.
    pub tuning_set: String,
    /// The score of each iteration.
    pub scores: Vec<f64>,
}
