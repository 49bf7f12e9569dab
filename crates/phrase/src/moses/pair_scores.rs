//! Reading a second table of scores for the same pairs, such as a reordering table.

use std::mem::{replace, take};

use hashbrown::HashMap;
use mynah_io::{Block, Error, TextReader};
use mynah_vocab::{PhraseSource, Vocabulary, WordId, unescape, workers};

use super::line::{blocks, lines};
use super::recent_fields::RecentFields;
use crate::{PhraseTable, fingerprint};

/// One thread's lines whose words are all known.
#[repr(align(128))]
struct Found<const N: usize> {
    /// By shard: the pair's fingerprint, the line's number, and the place of its scores.
    lines: Vec<Vec<(u64, u64, usize)>>,
    scores: Vec<[f32; N]>,
    recent: [RecentFields<WordId>; 2],
    recent_scores: RecentFields<f32>,
}

impl PhraseTable {
    /// Reads a Moses table that gives `N` more scores to this table's pairs, as a reordering table
    /// does, and returns their floored natural logarithms by [`PairId`](mynah_vocab::PairId).
    ///
    /// Lines may come in any order. Those of pairs that this table lacks are ignored, and a pair
    /// without a line gets zeros, as in Moses. Of several lines for one pair, the last counts.
    ///
    /// # Errors
    /// If the text cannot be read, or a line is malformed or has another number of scores.
    pub fn read_moses_scores<const N: usize>(
        &self,
        mut reader: TextReader<'_>,
    ) -> Result<Vec<[f32; N]>, Error> {
        let shards = self.shards.len().max(1);
        let new = || Found {
            lines: vec![Vec::new(); shards],
            scores: Vec::new(),
            recent: Default::default(),
            recent_scores: RecentFields::default(),
        };
        let mut found = workers::one_per_thread(new);
        workers::share(&mut found, blocks(&mut reader), |own, block| {
            self.find_pairs(&block?, own)
        })?;

        // The lines of one shard are matched with its pairs within a cache.
        let (mut lines, known): (Vec<_>, Vec<_>) =
            found.into_iter().map(|own| (own.lines, own.scores)).unzip();
        let parts = |at| (at, Vec::from_iter(lines.iter_mut().map(|own| take(&mut own[at]))));
        let mut all = Vec::with_capacity(self.pair_count());
        workers::share_in_order(
            &mut workers::one_per_thread(|| (HashMap::new(), Vec::new())),
            (0..self.shards.len()).map(parts),
            |(by_pair, scores), (shard, parts): (usize, Vec<Vec<_>>)| {
                by_pair.clear();
                for (part, known) in parts.into_iter().zip(&known) {
                    for (pair, line, at) in part {
                        let last = by_pair.entry(pair).or_insert((line, &known[at]));
                        if last.0 < line {
                            *last = (line, &known[at]);
                        }
                    }
                }
                self.for_each_in(shard, |source, translations| {
                    let source = fingerprint::of(source);
                    scores.extend(translations.words.iter().map(|target| {
                        let pair = fingerprint::of_pair(source, fingerprint::of(target));
                        by_pair.get(&pair).map_or([0.0; N], |last| *last.1)
                    }));
                });
                Ok::<_, Error>(())
            },
            |(_, scores)| {
                all.append(scores);
                Ok(())
            },
        )?;
        all.resize(self.pair_count(), [0.0; N]);
        Ok(all)
    }

    fn find_pairs<const N: usize>(&self, block: &Block, found: &mut Found<N>) -> Result<(), Error> {
        // Most lines have the scores of an earlier one, and many the source of the one before.
        let (mut places, mut scores) = (HashMap::new(), Vec::new());
        let (mut last_source, mut source) = ("", None);
        for fields in lines(block) {
            let fields = fields?;
            let place = *places.entry(fields.scores).or_insert(found.scores.len());
            if place == found.scores.len() {
                scores.clear();
                let count = fields.read_scores(&mut found.recent_scores, &mut scores)?;
                found.scores.push(scores[..].try_into().map_err(|_| {
                    let found = format!("found {count} scores where {N} were expected");
                    fields.line.error(found + "; check which kind of table this is")
                })?);
            }
            if replace(&mut last_source, fields.source) != fields.source {
                source =
                    fingerprint_in(&mut found.recent[0], self.source_vocabulary(), fields.source);
            }
            if let Some(source) = source
                && let Some(target) =
                    fingerprint_in(&mut found.recent[1], self.target_vocabulary(), fields.target)
            {
                let shard = fingerprint::split(source, found.lines.len()).0;
                let pair = fingerprint::of_pair(source, target);
                found.lines[shard].push((pair, fields.line.number, place));
            }
        }
        Ok(())
    }
}

fn fingerprint_in(
    recent: &mut RecentFields<WordId>,
    vocabulary: &Vocabulary,
    phrase: &str,
) -> Option<u64> {
    phrase.split_ascii_whitespace().try_fold(fingerprint::EMPTY, |so_far, field| {
        Some(fingerprint::extended(so_far, recent.get(field, || vocabulary.id(&unescape(field)))?))
    })
}
