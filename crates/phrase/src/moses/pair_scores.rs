//! Reading a second table of scores for the same pairs, such as a reordering table.

use std::{mem::replace, mem::take, sync::Mutex};

use hashbrown::HashMap;
use mynah_io::{Block, Error, TextReader};
use mynah_vocab::{PhraseSource, Vocabulary, workers::lock};
use rayon::prelude::*;

use super::line::{lines, words};
use crate::{PhraseTable, fingerprint};

impl PhraseTable {
    /// Reads a Moses table that gives `N` more scores to this table's pairs, as a reordering table
    /// does, and returns their floored natural logarithms by [`PairId`](mynah_vocab::PairId).
    ///
    /// Lines may come in any order. Those of pairs that this table lacks are ignored, and a pair
    /// without a line gets zeros, as in Moses. Of several lines for one pair, the last counts.
    pub fn read_moses_scores<const N: usize>(
        &self,
        mut reader: TextReader<'_>,
    ) -> Result<Vec<[f32; N]>, Error> {
        let shards: Vec<_> =
            (0..self.shards.len()).into_par_iter().map(|shard| self.index_pairs(shard)).collect();
        // Each pair's scores, and the line that gave them.
        let all = Mutex::new((vec![[0.0; N]; self.pair_count()], vec![0; self.pair_count()]));
        reader.map_blocks(|block| {
            let found = self.parse_scores::<N>(block)?;
            let pair_of = |&(source, target, ..): &(u64, u64, _, _)| {
                let shard = shards.get(fingerprint::split(source, shards.len()).0)?;
                shard.ids.get(&fingerprint::of_pair(source, target)).copied()
            };
            let pairs: Vec<_> = found.iter().map(pair_of).collect();
            let (scores, lines) = &mut *lock(&all);
            for (pair, (_, _, own, line)) in pairs.into_iter().zip(found) {
                if let Some(pair) = pair.filter(|&pair| lines[pair] < line) {
                    (scores[pair], lines[pair]) = (own, line);
                }
            }
            Ok(())
        })?;
        let mut scores = take(&mut lock(&all).0);
        for &(repeat, first) in shards.iter().flat_map(|shard| &shard.repeats) {
            scores[repeat] = scores[first];
        }
        Ok(scores)
    }

    fn index_pairs(&self, shard: usize) -> PairIndex {
        let mut index = PairIndex::default();
        self.for_each_in(shard, |source, translations| {
            let source = fingerprint::of(source);
            for (pair, target) in translations.pairs.iter().zip(translations.words.iter()) {
                let key = fingerprint::of_pair(source, fingerprint::of(target));
                let first = *index.ids.entry(key).or_insert(pair.index());
                if first != pair.index() {
                    index.repeats.push((pair.index(), first));
                }
            }
        });
        index
    }

    /// The fingerprints, scores and numbers of the lines whose words are all known.
    fn parse_scores<const N: usize>(&self, block: &Block) -> Result<Vec<ScoredLine<N>>, Error> {
        let (mut found, mut scores) = (Vec::new(), Vec::new());
        // Lines often have the source phrase or the scores of the line before them.
        let (mut last_source, mut last_scores, mut source) = ("", "", None);
        for fields in lines(block) {
            let fields = fields?;
            if replace(&mut last_scores, fields.scores) != fields.scores {
                scores.clear();
                fields.read_scores(&mut scores)?;
            }
            if replace(&mut last_source, fields.source) != fields.source {
                source = fingerprint_in(self.source_vocabulary(), fields.source);
            }
            let own = scores[..].try_into().map_err(|_| {
                let found = format!("found {} scores where {N} were expected", scores.len());
                fields.line.error(found + "; check which kind of table this is")
            })?;
            if let Some(source) = source
                && let Some(target) = fingerprint_in(self.target_vocabulary(), fields.target)
            {
                found.push((source, target, own, fields.line.number));
            }
        }
        Ok(found)
    }
}

type ScoredLine<const N: usize> = (u64, u64, [f32; N], u64);

/// The pairs of one shard, by fingerprint.
#[derive(Default)]
struct PairIndex {
    ids: HashMap<u64, usize>,
    /// Pairs that an imported table lists again, each with its first id.
    repeats: Vec<(usize, usize)>,
}

fn fingerprint_in(vocabulary: &Vocabulary, phrase: &str) -> Option<u64> {
    words(phrase).try_fold(fingerprint::EMPTY, |so_far, word| {
        Some(fingerprint::extended(so_far, vocabulary.id(&word)?))
    })
}
