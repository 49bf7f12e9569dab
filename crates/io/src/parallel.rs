//! Files that match line by line.

use std::path::Path;

use mynah_vocab::Corpus;

use crate::{Error, TextReader};

/// Reads the two sides of tokenised parallel text at once.
pub fn read_parallel_corpora(
    source: TextReader<'_>,
    target: TextReader<'_>,
) -> Result<(Corpus, Corpus), Error> {
    let paths = [source.path().to_owned(), target.path().to_owned()];
    let (source, target) = rayon::join(|| source.read_corpus(), || target.read_corpus());
    let (source, target) = (source?, target?);
    check_same_length((&paths[0], source.len()), (&paths[1], target.len()))?;
    Ok((source, target))
}

/// Reads the lines of files that must all be as long as the first, such as a text and its
/// references. Each is opened when its turn comes.
pub fn read_parallel_lines<'a>(
    files: impl IntoIterator<Item = Result<TextReader<'a>, Error>>,
) -> Result<Vec<Vec<String>>, Error> {
    let (mut texts, mut first) = (Vec::new(), None);
    for file in files {
        let file = file?;
        let (path, lines) = (file.path().to_owned(), file.read_lines()?);
        let (first_path, expected) = first.get_or_insert_with(|| (path.clone(), lines.len()));
        check_same_length((first_path, *expected), (&path, lines.len()))?;
        texts.push(lines);
    }
    Ok(texts)
}

/// Refuses two files, each given with its number of lines, that do not match line by line.
pub fn check_same_length(first: (&Path, usize), second: (&Path, usize)) -> Result<(), Error> {
    if first.1 == second.1 {
        return Ok(());
    }
    Err(Error::DifferentLengths {
        first: first.0.to_owned(),
        first_lines: first.1,
        second: second.0.to_owned(),
        second_lines: second.1,
    })
}
