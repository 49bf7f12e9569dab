//! Precision, recall and alignment error rate against links that people made.

use std::{fmt, path::PathBuf};

use mynah_io::{Error, TextReader};
use mynah_vocab::{Corpus, Link, Rows};

use crate::formats::parse_links;

/// Reference links for the first pairs of a corpus, each sure or merely possible.
///
/// ```
/// # use {mynah_align::Gold, mynah_io::TextReader, mynah_vocab::Link};
/// let gold = Gold::read(TextReader::new("gold", "0-0 1?1".as_bytes(), Default::default())?)?;
/// let accuracy = gold.accuracy([[Link::new(1, 1)]]);
/// assert_eq!((accuracy.precision(), accuracy.recall(), accuracy.error_rate()), (1.0, 0.0, 0.5));
/// # Ok::<_, mynah_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gold {
    path: PathBuf,
    /// Sorted, each with whether it is sure.
    links: Rows<(Link, bool)>,
}

impl Gold {
    /// Reads a line for each pair, with `2-3` for a sure link and `2?3` or `2p3` for a possible one.
    pub fn read(mut reader: TextReader<'_>) -> Result<Self, Error> {
        let (mut links, mut row) = (Rows::new(), Vec::new());
        while let Some(line) = reader.next_line()? {
            parse_links(&line, &['-', '?', 'p'], &mut row)?;
            links.push(row.iter().copied());
        }
        Ok(Self { path: reader.path().to_owned(), links })
    }

    /// The number of pairs that it covers.
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Whether it covers no pairs.
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// Refuses text that has fewer pairs than it covers, or that ends before one of its links.
    pub fn check(&self, source: &Corpus, target: &Corpus) -> Result<(), Error> {
        let pairs = source.len().min(target.len());
        mynah_io::check_same_length(
            (&self.path, self.len()),
            ("the text".as_ref(), pairs.min(self.len())),
        )?;
        for (pair, links) in self.links.iter().enumerate() {
            let [sources, targets] = [source, target].map(|side| side.sentences()[pair].len());
            let mut links = links.iter().map(|&(link, _)| link);
            if let Some(link) =
                links.find(|l| l.source as usize >= sources || l.target as usize >= targets)
            {
                let message = format!(
                    "link {link} is past the end of a pair of {sources} source and {targets} target \
                     words; gold links are source-target, counted from 0, for the first pairs"
                );
                return Err(Error::Format {
                    path: self.path.clone(),
                    line: pair as u64 + 1,
                    message,
                });
            }
        }
        Ok(())
    }

    /// Compares each pair's distinct links with its own. Rows past its last are ignored, and
    /// missing rows count as empty.
    pub fn accuracy(&self, rows: impl IntoIterator<Item = impl AsRef<[Link]>>) -> Accuracy {
        let sure = self.links.items().iter().filter(|(_, is_sure)| *is_sure).count();
        let mut accuracy = Accuracy { sure, ..Accuracy::default() };
        for (gold, links) in self.links.iter().zip(rows) {
            for link in links.as_ref() {
                accuracy.found += 1;
                if let Ok(at) = gold.binary_search_by_key(link, |&(link, _)| link) {
                    accuracy.found_possible += 1;
                    accuracy.found_sure += usize::from(gold[at].1);
                }
            }
        }
        accuracy
    }
}

/// The counts behind Och and Ney's measures. It displays them as percentages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    /// The sure gold links.
    pub sure: usize,
    /// The links that were judged.
    pub found: usize,
    /// Those of them that are sure.
    pub found_sure: usize,
    /// Those of them that are sure or possible.
    pub found_possible: usize,
}

impl Accuracy {
    /// The share of the links that are at least possible; 1 if there are none.
    pub fn precision(&self) -> f64 {
        share(self.found_possible, self.found)
    }

    /// The share of the sure links that were found; 1 if there are none.
    pub fn recall(&self) -> f64 {
        share(self.found_sure, self.sure)
    }

    /// The alignment error rate, from 0 to 1.
    pub fn error_rate(&self) -> f64 {
        1.0 - share(self.found_sure + self.found_possible, self.sure + self.found)
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [precision, recall, error] =
            [self.precision(), self.recall(), self.error_rate()].map(|share| share * 100.0);
        write!(f, "precision {precision:.2}, recall {recall:.2}, AER {error:.2}")
    }
}

fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 { 1.0 } else { part as f64 / whole as f64 }
}
