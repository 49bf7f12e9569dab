//! Precision, recall and alignment error rate against links that people made.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use mynah_io::{Error, TextReader, check_links, check_same_length};
use mynah_vocab::{Corpus, Link, Rows};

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
        let marked = reader.read_links_with(|field| {
            let (source, target) = field.split_once(['-', '?', 'p'])?;
            Some((Link::new(source.parse().ok()?, target.parse().ok()?), field.contains('-')))
        })?;
        // Of a link that is both possible and sure, the sure one sorts last.
        let links = marked
            .iter()
            .map(|row| row.chunk_by(|a, b| a.0 == b.0).map(|same| same[same.len() - 1]))
            .collect();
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
        self.check_len("the text".as_ref(), source.len().min(target.len()))?;
        let rows = self.links.iter().map(|row| row.iter().map(|&(link, _)| link));
        check_links(&self.path, rows, source, target)
    }

    /// Refuses a file of text or links that has fewer lines than it covers.
    pub fn check_len(&self, path: &Path, lines: usize) -> Result<(), Error> {
        check_same_length((&self.path, self.len()), (path, lines.min(self.len())))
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
