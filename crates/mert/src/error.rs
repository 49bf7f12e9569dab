//! What can be wrong with the lists that tuning is given.

/// A failure to tune. Sentences are counted from 0, as in n-best files.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The metric has no references.
    #[error("the tuning set is empty; give at least one sentence with its reference")]
    NoSentences,
    /// There is not one list for each reference.
    #[error("{lists} n-best lists for {references} references; they must match one to one")]
    ListCount {
        /// The number of lists.
        lists: usize,
        /// The number of sentences that the metric has references for.
        references: usize,
    },
    /// A candidate does not have one value for each weight.
    #[error("a candidate of sentence {sentence} has {values} feature values for {weights} weights")]
    ValueCount {
        /// The sentence.
        sentence: usize,
        /// The candidate's number of values.
        values: usize,
        /// The number of weights.
        weights: usize,
    },
    /// A feature value is infinite, not a number, or beyond ±10³⁰.
    #[error("feature {feature} of sentence {sentence} is infinite or not a number; floor it")]
    Value {
        /// The sentence.
        sentence: usize,
        /// The feature's position, from 0.
        feature: usize,
    },
    /// An initial weight is infinite or not a number.
    #[error("initial weight {0} is infinite or not a number")]
    Weight(usize),
    /// A translator did not take weights of the number that it has.
    #[error(transparent)]
    WeightCount(#[from] mynah_vocab::WeightCountError),
    /// Every choice of weights that was found ranks the lists worse than they came.
    #[error(
        "no weights rank the lists as well as they are ranked already; \
         add the score that ranked them as a feature"
    )]
    BelowRanking,
}
