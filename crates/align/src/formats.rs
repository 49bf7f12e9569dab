//! Other aligners' text formats: pairs on one line, and links.

use std::{fmt::Write, io};

use mynah_io::{Error, ParallelReader, TextReader, check_same_length};
use mynah_vocab::{Corpus, Link, Rows, workers};

use crate::Alignment;
use crate::symmetrize::{Symmetrization, Symmetrizer};

/// Reads tokenised `source ||| target` or `source<TAB>target` lines, as fast_align takes them.
pub fn read_pairs(reader: TextReader<'_>) -> Result<(Corpus, Corpus), Error> {
    ParallelReader::from_file(reader, None)?.read_corpora()
}

/// Reads lines of links such as `0-0 1-2` without their text. Each comes back sorted and without
/// repeats. With the text at hand, [`TextReader::read_links`] checks them against it.
pub fn read_links(mut reader: TextReader<'_>) -> Result<Rows<Link>, Error> {
    reader.read_links_with(Link::parse)
}

/// Reads another aligner's links in its two directions, and joins them.
pub fn read_and_join(
    forward: TextReader<'_>,
    reverse: TextReader<'_>,
    way: Symmetrization,
) -> Result<Rows<Link>, Error> {
    let paths = [forward.path().to_owned(), reverse.path().to_owned()];
    let (forward, reverse) = (read_links(forward)?, read_links(reverse)?);
    check_same_length((&paths[0], forward.len()), (&paths[1], reverse.len()))?;
    let (mut symmetrizer, mut rows) = (Symmetrizer::default(), Rows::new());
    for (forward, reverse) in forward.iter().zip(reverse.iter()) {
        rows.push(symmetrizer.join(way, forward, reverse).iter().copied());
    }
    Ok(rows)
}

/// Appends a line such as `0-0 1-2`, with its line end.
pub fn write_links(links: &[Link], out: &mut String) {
    // Several times faster than `Display`, which would show in the time of a whole run.
    fn push_number(number: u32, out: &mut String) {
        if number >= 10 {
            push_number(number / 10, out);
        }
        out.push(char::from(b'0' + (number % 10) as u8));
    }
    for (index, link) in links.iter().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        push_number(link.source, out);
        out.push('-');
        push_number(link.target, out);
    }
    out.push('\n');
}

/// Appends a line of links with their probabilities, such as `0-0:0.998 1-2:0.610`.
pub fn write_probabilities(alignment: &Alignment, out: &mut String) {
    for (index, (link, p)) in alignment.links.iter().zip(&alignment.probabilities).enumerate() {
        let _ = write!(out, "{}{link}:{p:.3}", if index > 0 { " " } else { "" });
    }
    out.push('\n');
}

/// Writes `count` lines in order, which `line` makes from their numbers on every thread.
pub fn write_lines(
    count: usize,
    mut out: impl io::Write + Send,
    line: impl Fn(usize, &mut String) + Sync,
) -> io::Result<()> {
    const LINES: usize = 2048;
    let make = |text: &mut String, first: usize| {
        text.clear();
        (first..count.min(first + LINES)).for_each(|number| line(number, text));
        Ok(())
    };
    let (mut texts, firsts) = (workers::one_per_thread(String::new), (0..count).step_by(LINES));
    workers::share_in_order(&mut texts, firsts, make, |text| out.write_all(text.as_bytes()))?;
    out.flush()
}
