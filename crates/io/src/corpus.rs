//! Tokenised text to word ids, on every core.

use mynah_vocab::{Corpus, CorpusBuilder, Rows, VocabularyBuilder, WordId, split_words};
use rayon::prelude::*;

use crate::{Block, Error, PackedWord, ShortWords, TextReader};

/// How many blocks each thread gets in one round.
const BLOCKS_PER_THREAD: usize = 2;
/// The words that come first are nearly all of a text, so only this many get the quicker table.
const SHORT_WORDS: usize = 1 << 16;

impl TextReader<'_> {
    /// Reads the rest as tokenised text.
    pub fn read_corpus(mut self) -> Result<Corpus, Error> {
        let (mut vocabulary, mut sentences) = (VocabularyBuilder::new(), Rows::new());
        self.read_ids(&mut vocabulary, |more| {
            sentences.append(more);
            Ok::<_, Error>(())
        })?;
        Ok(CorpusBuilder::from_ids(vocabulary, sentences).finish())
    }

    /// Reads the rest as tokenised text without holding it: `take` gets the sentences in order, a
    /// block at a time. The ids do not depend on the number of threads.
    pub fn read_ids<E: From<Error>>(
        &mut self,
        vocabulary: &mut VocabularyBuilder,
        mut take: impl FnMut(Rows<WordId>) -> Result<(), E>,
    ) -> Result<(), E> {
        // The first round is one block, which teaches the vocabulary the common words.
        let mut blocks = self.next_blocks(1)?;
        let (mut short_words, mut listed) = (ShortWords::with_capacity(SHORT_WORDS), 0);
        while !blocks.is_empty() {
            while listed < vocabulary.len().min(SHORT_WORDS) {
                let id = WordId::new(listed as u32);
                let word = vocabulary.word(id);
                if split_words(word).eq([word]) {
                    short_words.insert(PackedWord::of(word), id);
                }
                listed += 1;
            }
            let encode = |block| encode(block, &short_words, vocabulary);
            let (next, encoded): (_, Vec<_>) = rayon::join(
                || self.next_blocks(BLOCKS_PER_THREAD * rayon::current_num_threads()),
                || blocks.par_iter().map(encode).collect(),
            );
            for (mut sentences, new_words) in encoded {
                for (at, word) in new_words {
                    sentences.items_mut()[at] = vocabulary.intern(word);
                }
                take(sentences)?;
            }
            blocks = next?;
        }
        Ok(())
    }

    /// Turns every remaining block into a value, on every core, and lists the values in order.
    pub fn map_blocks<T: Send>(
        &mut self,
        map: impl Fn(&Block) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let round = BLOCKS_PER_THREAD * rayon::current_num_threads();
        let mut values = Vec::new();
        let mut blocks = self.next_blocks(round)?;
        while !blocks.is_empty() {
            let (next, mapped): (_, Vec<_>) =
                rayon::join(|| self.next_blocks(round), || blocks.par_iter().map(&map).collect());
            for value in mapped {
                values.push(value?);
            }
            blocks = next?;
        }
        Ok(values)
    }

    fn next_blocks(&mut self, count: usize) -> Result<Vec<Block>, Error> {
        std::iter::from_fn(|| self.next_block().transpose()).take(count).collect()
    }
}

/// A block's ids, and the places of the words that have none yet.
fn encode<'a>(
    block: &'a Block,
    short_words: &ShortWords,
    vocabulary: &VocabularyBuilder,
) -> (Rows<WordId>, Vec<(usize, &'a str)>) {
    let (text, bytes) = (block.text(), block.text().as_bytes());
    let (mut sentences, mut sentence, mut new_words) = (Rows::new(), Vec::new(), Vec::new());
    let mut at = 0;
    while at < bytes.len() {
        let (packed, len) = PackedWord::at_start(&bytes[at..]);
        let id = short_words.get(packed, short_words.home(packed));
        let end = match id.filter(|_| bytes[at + len].is_ascii_whitespace()) {
            Some(id) => {
                sentence.push(id);
                at + len
            }
            None => {
                let len = bytes[at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
                for word in split_words(&text[at..at + len]) {
                    sentence.push(vocabulary.id(word).unwrap_or_else(|| {
                        new_words.push((sentences.items().len() + sentence.len(), word));
                        WordId::UNKNOWN
                    }));
                }
                at + len
            }
        };
        at = end + 1;
        if at >= bytes.len() || bytes[end] == b'\n' {
            sentences.push(sentence.drain(..));
        }
    }
    (sentences, new_words)
}
