//! Word links as text: `0-0 1-2`, one sentence pair to a line.

use std::path::Path;

use mynah_vocab::{Corpus, Link, Rows, split_words};

use crate::{Error, TextReader, check_same_length};

impl TextReader<'_> {
    /// Reads the links of a parallel corpus. Each line comes back sorted and without repeats; a
    /// link past the end of its sentence is an error.
    pub fn read_links(mut self, source: &Corpus, target: &Corpus) -> Result<Rows<Link>, Error> {
        let rows = self.read_links_with(Link::parse)?;
        // Counts come first: a missing line also puts links out of range, but this is the cause.
        let pairs = source.len().min(target.len());
        check_same_length((self.path(), rows.len()), ("the corpus".as_ref(), pairs))?;
        check_links(self.path(), rows.iter().map(|row| row.iter().copied()), source, target)?;
        Ok(rows)
    }

    /// Reads links without their text, each by `parse`: [`Link::parse`], or one for links with
    /// marks. Each line comes back sorted and without repeats.
    pub fn read_links_with<T: Copy + Ord + Send>(
        &mut self,
        parse: impl Fn(&str) -> Option<T> + Sync,
    ) -> Result<Rows<T>, Error> {
        let blocks = self.map_blocks(|block| {
            let (mut rows, mut links) = (Rows::new(), Vec::new());
            for line in block.lines() {
                for field in split_words(line.text) {
                    links.push(parse(field).ok_or_else(|| {
                        line.error(format!(
                            "found `{field:.40}` where a link such as `0-1` was expected"
                        ))
                    })?);
                }
                links.sort_unstable();
                links.dedup();
                rows.push(links.drain(..));
            }
            Ok(rows)
        })?;
        let mut rows = Rows::new();
        blocks.into_iter().for_each(|block| rows.append(block));
        Ok(rows)
    }
}

/// Refuses a link past the end of its sentence. `rows` are the lines of the file at `path`.
pub fn check_links(
    path: &Path,
    rows: impl IntoIterator<Item: IntoIterator<Item = Link>>,
    source: &Corpus,
    target: &Corpus,
) -> Result<(), Error> {
    let pairs = source.sentences().iter().zip(target.sentences().iter());
    for ((links, (source, target)), line) in rows.into_iter().zip(pairs).zip(1..) {
        let (sources, targets) = (source.len(), target.len());
        let is_outside = |l: &Link| l.source as usize >= sources || l.target as usize >= targets;
        if let Some(link) = links.into_iter().find(is_outside) {
            let message = format!(
                "link {link} is past the end of a pair of {sources} source and {targets} target \
                 words; links are source-target, counted from 0, and need the text that they were \
                 made on"
            );
            return Err(Error::Format { path: path.to_owned(), line, message });
        }
    }
    Ok(())
}
