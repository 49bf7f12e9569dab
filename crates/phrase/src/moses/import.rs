//! Reading a phrase table.

use std::path::Path;

use mynah_io::{Block, Error, Line, TextReader};
use mynah_vocab::{Corpus, CorpusBuilder, Link, Rows, prefetch_far};
use rayon::prelude::*;

use super::line::{Fields, lines, words};
use crate::table::{MAX_SCORES, MAX_STORED_LEN, ShardBuilder, TableBuilder};
use crate::train::{conservation::placeholders_agree, extract::is_inside};
use crate::{PhraseTable, fingerprint};

/// The pairs that are fetched together, well before they are packed.
const LOOK_AHEAD: usize = 64;

impl PhraseTable {
    /// Reads a Moses phrase table from text, into memory.
    ///
    /// Lines may come in any order, with any one number of scores, and with or without links and
    /// counts. A pair whose sides disagree on placeholders is left out.
    ///
    /// # Errors
    /// If the text cannot be read or is empty, or a line is malformed; the error names the line.
    pub fn from_moses(reader: TextReader<'_>) -> Result<Self, Error> {
        Self::from_moses_up_to(reader, usize::MAX)
    }

    /// As [`from_moses`](Self::from_moses), without source phrases of more than `max_len` words.
    pub fn from_moses_up_to(mut reader: TextReader<'_>, max_len: usize) -> Result<Self, Error> {
        let blocks = reader.map_blocks(Pairs::parse)?;
        Pairs::join(blocks, reader.path())?.pack(max_len)
    }
}

/// Lines of a table. Each side's phrases are kept as the sentences of a corpus.
#[derive(Default)]
struct Pairs {
    sources: Corpus,
    targets: Corpus,
    scores: Vec<f32>,
    links: Rows<[u8; 2]>,
    /// The number of scores on the first line, and that line's number.
    first: Option<(usize, u64)>,
}

impl Pairs {
    fn parse(block: &Block) -> Result<Self, Error> {
        let mut pairs = Self::default();
        let (mut sides, mut links) = (<[CorpusBuilder; 2]>::default(), Vec::new());
        for fields in lines(block) {
            let fields = fields?;
            let count = fields.read_scores(&mut pairs.scores)?;
            let first = *pairs.first.get_or_insert((count, fields.line.number));
            check_score_count(fields.line, count, first)?;
            let mut lens = [0, 0];
            for (side, phrase) in [fields.source, fields.target].into_iter().enumerate() {
                sides[side].push(words(phrase).inspect(|_| lens[side] += 1));
            }
            read_links(&fields, lens, &mut links)?;
            pairs.links.push(links.drain(..));
        }
        [pairs.sources, pairs.targets] = sides.map(CorpusBuilder::finish);
        Ok(pairs)
    }

    fn join(blocks: Vec<Self>, path: &Path) -> Result<Self, Error> {
        let line = |number| Line { text: "", number, path };
        let mut all = Self::default();
        let (mut sources, mut targets) = (Vec::new(), Vec::new());
        for mut block in blocks {
            let Some((count, number)) = block.first else { continue };
            check_score_count(line(number), count, *all.first.get_or_insert((count, number)))?;
            all.scores.append(&mut block.scores);
            all.links.append(block.links);
            sources.push(block.sources);
            targets.push(block.targets);
        }
        if all.first.is_none() {
            return Err(line(1).error("found no phrase pairs; check the path"));
        }
        let join = |corpora: Vec<Corpus>| {
            let mut all = CorpusBuilder::default();
            corpora.into_iter().for_each(|corpus| all.extend_from(&corpus, 0..corpus.len()));
            all.finish()
        };
        (all.sources, all.targets) = rayon::join(|| join(sources), || join(targets));
        Ok(all)
    }

    #[inline]
    fn prefetch(&self, pair: usize, score_count: usize) {
        for side in [self.sources.sentences(), self.targets.sentences()] {
            prefetch_far(&side[pair], 0);
        }
        prefetch_far(&self.links[pair], 0);
        prefetch_far(&self.scores, pair * score_count);
    }

    fn pack(self, max_len: usize) -> Result<PhraseTable, Error> {
        let (sources, targets) = (self.sources.sentences(), self.targets.sentences());
        let mut order: Vec<_> = (0..sources.len())
            .into_par_iter()
            .filter(|&pair| sources[pair].len() <= max_len)
            .filter(|&pair| placeholders_agree(&sources[pair], &targets[pair]))
            .map(|pair| (fingerprint::of(&sources[pair]), pair))
            .collect();
        order.par_sort_unstable();

        let score_count = self.scores.len() / sources.len();
        let shard_count = order.len().isqrt() / 4 + 1;
        let start =
            |shard| order.partition_point(|p| fingerprint::split(p.0, shard_count).0 < shard);
        let pack_shard = |number: usize| {
            let pairs = &order[start(number)..start(number + 1)];
            let mut shard = ShardBuilder::with_capacity(pairs.len());
            let (mut read, mut ahead) = (0, pairs.chunks(LOOK_AHEAD).enumerate().peekable());
            for phrase in pairs.chunk_by(|a, b| a.0 == b.0 && sources[a.1] == sources[b.1]) {
                read += phrase.len();
                while let Some((_, later)) = ahead.next_if(|(at, _)| *at <= read / LOOK_AHEAD + 1) {
                    later.iter().for_each(|&(_, pair)| self.prefetch(pair, score_count));
                }
                let source = &sources[phrase[0].1];
                for &(_, pair) in phrase {
                    let scores = self.scores[pair * score_count..][..score_count].iter();
                    let scores = scores.map(|&score| f64::from(score));
                    let links =
                        self.links[pair].iter().map(|&[s, t]| Link::new(s.into(), t.into()));
                    shard.translation(source.len(), &targets[pair], scores, None, links);
                }
                shard.end_entry(phrase[0].0, source);
            }
            shard.finish(shard_count)
        };
        let shards: Vec<_> = (0..shard_count).into_par_iter().map(pack_shard).collect();

        let vocabularies = [&self.sources, &self.targets].map(|side| side.vocabulary().clone());
        drop((order, self));
        let mut table = TableBuilder::new(score_count, 0, None)?;
        shards.into_iter().try_for_each(|shard| table.append(&shard))?;
        table.finish(&vocabularies[0], &vocabularies[1])
    }
}

fn check_score_count(line: Line<'_>, count: usize, first: (usize, u64)) -> Result<(), Error> {
    let expected = match first {
        _ if !(1..=MAX_SCORES).contains(&count) => format!("a pair needs 1 to {MAX_SCORES}"),
        (expected, _) if count == expected => return Ok(()),
        (expected, number) => format!("line {number} has {expected}; all must have as many"),
    };
    Err(line.error(format!("found {count} scores, but {expected}")))
}

fn read_links(
    fields: &Fields<'_>,
    lens: [usize; 2],
    links: &mut Vec<[u8; 2]>,
) -> Result<(), Error> {
    let [sources, targets] = lens;
    if sources.max(targets) > MAX_STORED_LEN {
        let message = format!("a phrase is over the limit of {MAX_STORED_LEN} words; remove it");
        return Err(fields.line.error(message));
    }
    for field in fields.links.split_ascii_whitespace() {
        let link = Link::parse(field).filter(|&link| is_inside(link, sources, targets));
        let link = link.ok_or_else(|| {
            fields.line.error(format!(
                "found `{field:.40}` where a link such as `0-1` was expected, within {sources} \
                 source and {targets} target words; the fourth field holds links, or nothing"
            ))
        })?;
        links.push([link.source as u8, link.target as u8]);
    }
    Ok(())
}
