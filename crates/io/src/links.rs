//! Word links as text: `0-0 1-2`, one sentence pair to a line.

use mynah_vocab::{Corpus, Link, Rows, split_words};

use crate::{Error, Line, TextReader, check_same_length};

impl TextReader<'_> {
    /// Reads the links of a parallel corpus. Each line comes back sorted and without repeats; a
    /// link past the end of its sentence is an error.
    pub fn read_links(mut self, source: &Corpus, target: &Corpus) -> Result<Rows<Link>, Error> {
        let pairs = source.len().min(target.len());
        let blocks = self.map_blocks(|block| {
            let (mut rows, mut links) = (Rows::new(), Vec::new());
            for line in block.lines() {
                parse_links(&line, &mut links)?;
                rows.push(links.iter().copied());
            }
            Ok(rows)
        })?;
        let mut rows = Rows::new();
        blocks.into_iter().for_each(|block| rows.append(block));
        // Counts come first: a missing line also puts links out of range, but this is the cause.
        check_same_length((self.path(), rows.len()), ("the corpus".as_ref(), pairs))?;

        for (pair, links) in rows.iter().enumerate() {
            let lengths = (source.sentences()[pair].len(), target.sentences()[pair].len());
            let is_outside =
                |l: &&Link| l.source as usize >= lengths.0 || l.target as usize >= lengths.1;
            if let Some(link) = links.iter().find(is_outside) {
                return Err(Line { text: "", number: pair as u64 + 1, path: self.path() }.error(format!(
                    "link {link} is past the end of a pair of {} source and {} target words; links \
                     are source-target, counted from 0, and need the text that they were made on",
                    lengths.0, lengths.1
                )));
            }
        }
        Ok(rows)
    }
}

fn parse_links(line: &Line<'_>, links: &mut Vec<Link>) -> Result<(), Error> {
    links.clear();
    for field in split_words(line.text) {
        links.push(Link::parse(field).ok_or_else(|| {
            line.error(format!("found `{field:.40}` where a link such as `0-1` was expected"))
        })?);
    }
    links.sort_unstable();
    links.dedup();
    Ok(())
}
