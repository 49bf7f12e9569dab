//! Other aligners' text formats: `source ||| target`, and links.

use mynah_io::{Error, Line, TextReader, check_same_length};
use mynah_vocab::{Corpus, CorpusBuilder, Link, Rows, is_separator, split_words};

use crate::symmetrize::{Symmetrization, Symmetrizer};

const SEPARATOR: &str = "|||";

/// The two sides of a `source ||| target` line. A blank line is a pair of empty sides.
pub fn split_pair<'a>(line: &Line<'a>) -> Result<(&'a str, &'a str), Error> {
    let halves = |at: usize| (&line.text[..at], &line.text[at + SEPARATOR.len()..]);
    let mut splits =
        line.text.match_indices(SEPARATOR).map(|(at, _)| halves(at)).filter(|(before, after)| {
            before.chars().next_back().is_none_or(is_separator)
                && after.chars().next().is_none_or(is_separator)
        });
    match (splits.next(), splits.next()) {
        (Some(sides), None) => Ok(sides),
        (None, _) if line.text.chars().all(is_separator) => Ok(("", "")),
        (None, _) => Err(line.error("expected `source ||| target`, with spaces around the bars")),
        _ => Err(line.error(
            "`|||` stands more than once, so the sides are ambiguous; give them as two files, with \
             --source and --target",
        )),
    }
}

/// Reads tokenised `source ||| target` lines, as fast_align takes them.
pub fn read_pairs(mut reader: TextReader<'_>) -> Result<(Corpus, Corpus), Error> {
    let blocks = reader.map_blocks(|block| {
        let (mut sources, mut targets) = (CorpusBuilder::default(), CorpusBuilder::default());
        for line in block.lines() {
            let (source, target) = split_pair(&line)?;
            sources.push(split_words(source));
            targets.push(split_words(target));
        }
        Ok((sources.finish(), targets.finish()))
    })?;
    let (sources, targets) = blocks.into_iter().unzip();
    Ok(rayon::join(|| concatenate(sources), || concatenate(targets)))
}

fn concatenate(parts: Vec<Corpus>) -> Corpus {
    let mut whole = CorpusBuilder::default();
    parts.into_iter().for_each(|part| whole.extend_from(&part, 0..part.len()));
    whole.finish()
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
