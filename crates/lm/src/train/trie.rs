//! The counts of all n-grams: a trie that is stored level by level, and partitioned by first word.

use bytemuck::{Pod, Zeroable};
use mynah_io::{Error, Sorted, Sorter};
use mynah_vocab::WordId;

use crate::MAX_ORDER;

const CHUNK_NODES: usize = 4096;

/// An n-gram, as its last word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    word_and_flags: u32,
    /// Its adjusted count.
    pub(super) count: u32,
}

impl Node {
    const KEPT: u32 = 1 << 30;
    const LAST_SIBLING: u32 = 1 << 31;

    #[inline]
    pub(super) fn new(word: WordId, count: u32, is_kept: bool, is_last_sibling: bool) -> Self {
        let flags =
            (u32::from(is_kept) * Self::KEPT) | (u32::from(is_last_sibling) * Self::LAST_SIBLING);
        Self { word_and_flags: word.get() | flags, count }
    }

    #[inline]
    pub(super) fn word(self) -> WordId {
        WordId::new(self.word_and_flags % Self::KEPT)
    }

    /// Whether it goes into the model.
    #[inline]
    pub(super) fn is_kept(self) -> bool {
        self.word_and_flags & Self::KEPT != 0
    }

    #[inline]
    pub(super) fn continuation(&self) -> (u32, bool) {
        (self.count, self.is_kept())
    }

    #[inline]
    fn is_last_sibling(self) -> bool {
        self.word_and_flags & Self::LAST_SIBLING != 0
    }
}

/// A trie that is being written. Every node below the top order has children, unless it ends a
/// sentence.
pub(super) struct TrieBuilder(Sorter<Node>, usize);

impl TrieBuilder {
    pub(super) fn new(partitions: usize, budget: usize) -> Self {
        Self(Sorter::new(partitions * MAX_ORDER, budget), partitions)
    }

    pub(super) fn writer(&self) -> TrieWriter<'_> {
        TrieWriter { trie: self, partition: 0, levels: Default::default() }
    }

    pub(super) fn finish(self) -> Trie {
        Trie { levels: self.0.finish(), partitions: self.1 }
    }
}

/// Writes one partition after another, each level in order.
pub(super) struct TrieWriter<'a> {
    trie: &'a TrieBuilder,
    pub(super) partition: usize,
    levels: [Vec<Node>; MAX_ORDER],
}

impl TrieWriter<'_> {
    /// Adds an n-gram of `level + 1` words.
    #[inline]
    pub(super) fn push(&mut self, level: usize, node: Node) -> Result<(), Error> {
        self.levels[level].push(node);
        if self.levels[level].len() == CHUNK_NODES { self.flush(level) } else { Ok(()) }
    }

    pub(super) fn end_partition(&mut self) -> Result<(), Error> {
        (0..MAX_ORDER).try_for_each(|level| self.flush(level))
    }

    fn flush(&mut self, level: usize) -> Result<(), Error> {
        self.trie.0.append(self.partition * MAX_ORDER + level, &self.levels[level])?;
        self.levels[level].clear();
        Ok(())
    }
}

pub(super) struct Trie {
    levels: Sorted<Node>,
    pub(super) partitions: usize,
}

impl Trie {
    /// Reads the n-grams of `level + 1` words in a partition.
    pub(super) fn level(&self, partition: usize, level: usize) -> Level<'_> {
        let stream = partition * MAX_ORDER + level;
        Level { trie: self, stream, chunks_read: 0, nodes: Vec::new(), at: 0, chunk: Vec::new() }
    }

    /// Reads the contexts of `len` words in a partition.
    pub(super) fn contexts(&self, partition: usize, len: usize) -> Contexts<'_> {
        let levels = (0..len).map(|level| self.level(partition, level)).collect();
        Contexts { levels, words: [WordId::UNKNOWN; MAX_ORDER], is_last: [true; MAX_ORDER] }
    }
}

/// Reads one level of one partition.
pub(super) struct Level<'a> {
    trie: &'a Trie,
    stream: usize,
    chunks_read: usize,
    nodes: Vec<Node>,
    at: usize,
    chunk: Vec<Node>,
}

impl Level<'_> {
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Node>, Error> {
        if self.at == self.nodes.len() && !self.read_more()? {
            return Ok(None);
        }
        self.at += 1;
        Ok(Some(self.nodes[self.at - 1]))
    }

    /// The children of the next node above that has any.
    #[inline]
    pub(super) fn siblings(&mut self) -> Result<&[Node], Error> {
        let mut len = 0;
        while self.at + len < self.nodes.len() || self.read_more()? {
            len += 1;
            if self.nodes[self.at + len - 1].is_last_sibling() {
                break;
            }
        }
        self.at += len;
        Ok(&self.nodes[self.at - len..self.at])
    }

    #[cold]
    fn read_more(&mut self) -> Result<bool, Error> {
        let is_more =
            self.trie.levels.read_chunk(self.stream, self.chunks_read, &mut self.chunk)?;
        if is_more {
            self.chunks_read += 1;
            self.nodes.drain(..std::mem::take(&mut self.at));
            self.nodes.extend_from_slice(&self.chunk);
        }
        Ok(is_more)
    }
}

/// Reads, with all their words, the n-grams of one level that have children.
pub(super) struct Contexts<'a> {
    levels: Vec<Level<'a>>,
    words: [WordId; MAX_ORDER],
    is_last: [bool; MAX_ORDER],
}

impl Contexts<'_> {
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<&[WordId]>, Error> {
        let len = self.levels.len();
        let mut level = len - 1;
        loop {
            while level > 0 && self.is_last[level] {
                level -= 1;
            }
            loop {
                let Some(node) = self.levels[level].next()? else { return Ok(None) };
                (self.words[level], self.is_last[level]) = (node.word(), node.is_last_sibling());
                if node.word() == WordId::END {
                    break;
                }
                level += 1;
                if level == len {
                    return Ok(Some(&self.words[..len]));
                }
            }
        }
    }
}
