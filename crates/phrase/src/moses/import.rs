//! Reading a phrase table. Each thread parses a block of lines, learns the ids of its new words in
//! its turn, and packs the pairs while they are in its cache. Shards are then put in order.

use std::{
    mem::{replace, take},
    path::Path,
};

use mynah_io::{Block, Error, Line, TextReader};
use mynah_vocab::{Link, Rows, VocabularyBuilder, WordId, unescape, workers};

use super::line::{Fields, blocks, lines};
use super::recent_fields::RecentFields;
use crate::table::{MAX_SCORES, MAX_STORED_LEN, ShardBuilder, TableBuilder, put_translation};
use crate::train::conservation::{has_placeholder, placeholders_agree};
use crate::{PhraseTable, fingerprint, train::extract::is_inside};

/// Few enough to be filled at once, and enough for each to be sorted within a cache.
const SHARDS: usize = 256;

impl PhraseTable {
    /// Reads a Moses phrase table from text, into memory.
    ///
    /// Lines may come in any order, with any one number of scores, and with or without links and
    /// counts. A pair whose sides disagree on placeholders is left out.
    ///
    /// # Errors
    /// If the text cannot be read or is empty, or a line is malformed; the error names the line.
    pub fn from_moses(reader: TextReader<'_>) -> Result<Self, Error> {
        Self::import(reader, usize::MAX, None)
    }

    /// As [`from_moses`](Self::from_moses), without source phrases of more than `max_len` words,
    /// and straight into the file `out`, which takes half the memory.
    pub fn from_moses_to(
        reader: TextReader<'_>,
        max_len: usize,
        out: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Self::import(reader, max_len, Some(out.as_ref()))
    }

    fn import(
        mut reader: TextReader<'_>,
        max_len: usize,
        out: Option<&Path>,
    ) -> Result<Self, Error> {
        let path = reader.path().to_owned();
        let line = |number| Line { text: "", number, path: &path };
        let (mut vocabularies, mut first) = (<[VocabularyBuilder; 2]>::default(), None);
        let mut parsers = workers::one_per_thread(Parser::default);
        let parse = |parser: &mut Parser, block: Result<Block, Error>| {
            parser.pack(max_len);
            parser.parse(&block?)
        };
        workers::share_in_order(&mut parsers, blocks(&mut reader), parse, |parser| {
            parser.sides.iter_mut().zip(&mut vocabularies).for_each(|(side, all)| side.learn(all));
            let Some((count, number)) = parser.first else { return Ok(()) };
            check_score_count(line(number), count, *first.get_or_insert((count, number)))
        })?;
        let empty = || line(1).error("found no phrase pairs; check the path");
        let mut table = TableBuilder::new(first.ok_or_else(empty)?.0, 0, false, out)?;

        parsers.iter_mut().for_each(|parser| parser.pack(max_len));
        let parts = |at| Vec::from_iter(parsers.iter_mut().map(|own| take(&mut own.shards[at])));
        workers::share_in_order(
            &mut workers::one_per_thread(ShardBuilder::default),
            (0..SHARDS).map(parts),
            |shard, parts: Vec<Runs>| {
                *shard = join(&parts);
                Ok(())
            },
            |shard| table.append(&take(shard).finish(SHARDS, false)),
        )?;
        let [source, target] = vocabularies.map(VocabularyBuilder::finish);
        table.finish(&source, &target)
    }
}

/// One thread's state.
#[repr(align(128))]
struct Parser {
    sides: [Side; 2],
    /// For each source phrase of the block, the number of its first pair.
    starts: Vec<usize>,
    scores: Vec<f32>,
    recent_scores: RecentFields<f32>,
    links: Rows<Link>,
    /// The number of scores on the block's first line, and that line's number.
    first: Option<(usize, u64)>,
    shards: Vec<Runs>,
}

/// The phrases of one side of a block, in the thread's own ids until [`learn`](Self::learn).
#[derive(Default)]
struct Side {
    phrases: Rows<WordId>,
    vocabulary: VocabularyBuilder,
    recent: RecentFields<WordId>,
    /// The table's id for each of its own, and the words that have none yet.
    ids: Vec<WordId>,
    new_words: Vec<String>,
}

/// Runs of lines with one source phrase, whose words and packed translations stand end to end.
#[derive(Clone, Default)]
struct Runs {
    runs: Vec<Run>,
    words: Vec<WordId>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Run {
    /// It orders the runs of one phrase as their lines came.
    line: u64,
    bytes: usize,
    pairs: u32,
    words: u32,
}

impl Default for Parser {
    fn default() -> Self {
        let (sides, starts, scores, recent_scores, links, first) = Default::default();
        Self {
            sides,
            starts,
            scores,
            recent_scores,
            links,
            first,
            shards: vec![Runs::default(); SHARDS],
        }
    }
}

impl Side {
    /// Only ASCII white space separates words, as in Moses.
    fn push(&mut self, phrase: &str) {
        let mut intern = |word: &str| {
            let known = self.vocabulary.len();
            let id = self.vocabulary.intern(word);
            self.new_words.extend((id.index() == known).then(|| word.to_owned()));
            Some(id)
        };
        let fields = phrase.split_ascii_whitespace();
        let id = |field| self.recent.get(field, || intern(&unescape(field))).unwrap_or_default();
        self.phrases.push(fields.map(id));
    }

    /// Words get the table's ids in the order of the file, on any number of threads.
    fn learn(&mut self, all: &mut VocabularyBuilder) {
        self.ids.extend((self.ids.len()..WordId::RESERVED).map(|id| WordId::new(id as u32)));
        self.ids.extend(self.new_words.drain(..).map(|word| all.intern(&word)));
        self.phrases.items_mut().iter_mut().for_each(|id| *id = self.ids[id.index()]);
    }
}

impl Parser {
    fn parse(&mut self, block: &Block) -> Result<(), Error> {
        let (mut last_source, mut links) = ("", Vec::new());
        for fields in lines(block) {
            let fields = fields?;
            let count = fields.read_scores(&mut self.recent_scores, &mut self.scores)?;
            let first = *self.first.get_or_insert((count, fields.line.number));
            check_score_count(fields.line, count, first)?;
            if replace(&mut last_source, fields.source) != fields.source {
                self.starts.push(self.links.len());
                self.sides[0].push(fields.source);
            }
            self.sides[1].push(fields.target);
            let len = |side: &Side| side.phrases.range(side.phrases.len() - 1).len();
            read_links(&fields, self.sides.each_ref().map(len), &mut links)?;
            self.links.push(links.drain(..));
        }
        Ok(())
    }

    /// Moves the block that was parsed last into the shards.
    fn pack(&mut self, max_len: usize) {
        let Some((count, first_line)) = self.first.take() else { return };
        self.starts.push(self.links.len());
        let sources = self.sides[0].phrases.iter().zip(self.starts.windows(2));
        for (source, pairs) in sources.filter(|(source, _)| source.len() <= max_len) {
            let shard = &mut self.shards[fingerprint::split(fingerprint::of(source), SHARDS).0];
            let (start, mut kept) = (shard.bytes.len(), 0);
            for pair in pairs[0]..pairs[1] {
                let target = &self.sides[1].phrases[pair];
                let has_markup = has_placeholder(source) || has_placeholder(target);
                if !has_markup || placeholders_agree(source, target) {
                    let scores = self.scores[pair * count..][..count].iter().map(|&s| s.into());
                    let links = self.links[pair].iter().copied();
                    put_translation(&mut shard.bytes, source.len(), target, scores, None, links);
                    kept += 1;
                }
            }
            if kept > 0 {
                let (line, bytes) = (first_line + pairs[0] as u64, shard.bytes.len() - start);
                shard.runs.push(Run { line, bytes, pairs: kept, words: source.len() as u32 });
                shard.words.extend_from_slice(source);
            }
        }
        self.sides.iter_mut().for_each(|side| side.phrases.clear());
        self.starts.clear();
        self.scores.clear();
        self.links.clear();
    }
}

/// One shard from every thread's part of it.
fn join(parts: &[Runs]) -> ShardBuilder {
    let mut runs = Vec::with_capacity(parts.iter().map(|part| part.runs.len()).sum());
    for part in parts {
        let (mut words, mut bytes) = (&part.words[..], &part.bytes[..]);
        runs.extend(part.runs.iter().map(|run| {
            let source = words.split_off(..run.words as usize).unwrap_or_default();
            (source, run, bytes.split_off(..run.bytes).unwrap_or_default())
        }));
    }
    let mut order = Vec::from_iter(runs.iter().map(|run| (fingerprint::of(run.0), run)));
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.1.line.cmp(&b.1.1.line)));
    let mut shard = ShardBuilder::with_capacity(runs.len());
    for phrase in order.chunk_by(|a, b| a.0 == b.0 && a.1.0 == b.1.0) {
        for (_, (_, run, bytes)) in phrase {
            shard.next_pairs(run.pairs as usize).extend_from_slice(bytes);
        }
        shard.end_entry(phrase[0].0, phrase[0].1.0);
    }
    shard
}

fn check_score_count(line: Line<'_>, count: usize, first: (usize, u64)) -> Result<(), Error> {
    let expected = match first {
        _ if !(1..=MAX_SCORES).contains(&count) => format!("a pair needs 1 to {MAX_SCORES}"),
        (expected, _) if count == expected => return Ok(()),
        (expected, number) => format!("line {number} has {expected}; all must have as many"),
    };
    Err(line.error(format!("found {count} scores, but {expected}")))
}

fn read_links(fields: &Fields<'_>, lens: [usize; 2], links: &mut Vec<Link>) -> Result<(), Error> {
    let [sources, targets] = lens;
    if sources.max(targets) > MAX_STORED_LEN {
        let message = format!("a phrase is over the limit of {MAX_STORED_LEN} words; remove it");
        return Err(fields.line.error(message));
    }
    for field in fields.links.split_ascii_whitespace() {
        // Nearly all are two digits, which need no search and no loop.
        let link = match *field.as_bytes() {
            [source @ b'0'..=b'9', b'-', target @ b'0'..=b'9'] => {
                Some(Link::new((source - b'0').into(), (target - b'0').into()))
            }
            _ => Link::parse(field),
        };
        let link = link.filter(|&link| is_inside(link, sources, targets));
        let link = link.ok_or_else(|| {
            fields.line.error(format!(
                "found `{field:.40}` where a link such as `0-1` was expected, within {sources} \
                 source and {targets} target words; the fourth field holds links, or nothing"
            ))
        })?;
        links.push(link);
    }
    Ok(())
}
