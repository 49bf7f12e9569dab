//! The third step: each source phrase's pairs get their scores.

use std::cmp::Reverse;

use mynah_io::{Error, Sorted};
use mynah_vocab::PairObserver;

use super::output::{Output, ScoredPair};
use super::records::{self, Counted, LEXICAL_STEPS, Tally, take_in_order};
use super::score::{Estimator, Marginal};
use super::{places::Places, prune::Evidence, trainer::PhraseTrainer};

/// The words of this many records are fetched together, well before they are read.
const LOOK_AHEAD: usize = 32;

impl PhraseTrainer<'_> {
    /// One partition's part of the output, and the observer's scores for its pairs.
    pub(super) fn score_partition<O: PairObserver, T: Output>(
        &self,
        counted: &Sorted<Counted>,
        partition: usize,
        places: &Places,
        estimator: &Estimator,
        observer: &O,
        output: &T,
    ) -> Result<(T::Piece, Vec<O::Scores>), Error> {
        let target_of = |Counted { tally, .. }: &Counted| {
            u64::from(tally.target_at) << 8 | u64::from(tally.target_len)
        };
        let key = |record: &Counted| (record.tally.source, target_of(record));
        let records = take_in_order(counted, partition, self.partitions(), key)?;
        let weight = self.options.weight(true);

        let mut draft = output.start(records.len());
        let mut observed = Vec::with_capacity(records.len());
        let (mut pairs, mut labels) = (Vec::new(), Vec::new());
        let (mut ahead, mut fetched, mut read) = (records.chunks(LOOK_AHEAD), 0, 0);
        for phrase in records.chunk_by(|a, b| a.tally.source == b.tally.source) {
            let mut marginal = Marginal::default();
            pairs.clear();
            for pair in phrase.chunk_by(|a, b| target_of(a) == target_of(b)) {
                read += pair.len();
                while fetched < read + LOOK_AHEAD {
                    let next = ahead.next().unwrap_or_default();
                    next.iter().for_each(|record| places.prefetch(&record.tally));
                    fetched += LOOK_AHEAD;
                }
                let count = records::count(pair.iter().map(|record| &record.tally), weight);
                marginal.add(count);
                let Tally { links, source_at, .. } = pair[0].tally;
                pairs.push((Evidence { count, scores: [0.0; 4], links, source_at }, pair));
            }
            for (own, pair) in &mut pairs {
                let Counted { tally, target } = pair[0];
                let [inverse, direct] = tally.lexical.map(|steps| f64::from(steps) / LEXICAL_STEPS);
                let log = |predicted, given| estimator.log_probability(own.count, predicted, given);
                own.scores = [log(marginal, target), inverse, log(target, marginal), direct];
            }
            let source = places.source(&phrase[0].tally);
            self.pruner.iter().for_each(|pruner| pruner.retain(source, &mut pairs));
            if pairs.is_empty() {
                continue;
            }
            choose_and_order(&mut pairs, self.options.max_translations);

            for &(Evidence { count, scores, links, .. }, pair) in &pairs {
                let scored = ScoredPair {
                    target: places.target(&pair[0].tally),
                    links,
                    scores,
                    indicators: u8::from(count.in_domain > 0 && self.options.has_provenance()),
                    counts: [pair[0].target.count, marginal.count, count.weighted],
                };
                labels.clear();
                labels.extend(pair.iter().map(|record| (record.tally.label, record.tally.count)));
                labels.sort_unstable();
                let scores = observer.score(source, scored.target, &labels);
                output.add_pair(&mut draft, source, &scored, scores.as_ref());
                observed.push(scores);
            }
            output.end_phrase(&mut draft, phrase[0].tally.source, source);
        }
        Ok((output.finish(draft), observed))
    }
}

/// Keeps up to `limit` of a phrase's pairs, or all for 0, from the most frequent down.
#[inline]
fn choose_and_order(pairs: &mut Vec<(Evidence, &[Counted])>, limit: usize) {
    if (1..pairs.len()).contains(&limit) {
        // Among equally frequent pairs, a rare target is more likely to mean just this source.
        pairs.sort_by_key(|(own, pair)| (Reverse(own.count.weighted), pair[0].target.count));
        pairs.truncate(limit);
    }
    // Runs of the same size make the loops that read them predictable.
    pairs.sort_by_key(|(own, pair)| {
        (Reverse(own.count.weighted), pair[0].tally.target_len, own.links.links().len())
    });
}
