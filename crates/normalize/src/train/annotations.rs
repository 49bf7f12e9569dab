//! Files of one token a line, with a second column.

use mynah_io::{Error, TextReader};
use mynah_vocab::is_separator;

use crate::{piece::tidied, tagger::Tagged};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    NormalForm,
    Tag,
}

/// With composed accents and single spaces, and without empty tokens.
pub(super) fn tidy<S: AsRef<str>>(tokens: impl IntoIterator<Item = (S, S)>) -> Tagged {
    tokens
        .into_iter()
        .map(|(token, label)| (tidied(token), tidied(label)))
        .filter(|(token, _)| !token.is_empty())
        .collect()
}

pub(super) fn read(
    mut text: TextReader<'_>,
    column: Column,
    tweets: &mut Vec<Tagged>,
) -> Result<(), Error> {
    let name = if column == Column::Tag { "tag" } else { "normal form" };
    let mut tweet = Vec::new();
    while let Some(line) = text.next_line()? {
        if line.text.chars().all(is_separator) {
            tweets.extend((!tweet.is_empty()).then(|| std::mem::take(&mut tweet)));
            continue;
        }
        let fault =
            |found: &str| line.error(format!("{found}; expected a token, a tab and its {name}"));
        let (token, label) = line.text.split_once('\t').ok_or_else(|| fault("no tab"))?;
        match tidy([(token, label)]).pop() {
            None if token.is_empty() => return Err(fault("no token before the tab")),
            // Some tokenisers take a no-break space for a token.
            None => {}
            Some(_) if label.trim_end().contains('\t') => {
                return Err(fault("more than two columns"));
            }
            Some((_, tag)) if column == Column::Tag && tag.is_empty() => {
                return Err(fault("no tag"));
            }
            Some(pair) => tweet.push(pair),
        }
    }
    tweets.extend((!tweet.is_empty()).then_some(tweet));
    Ok(())
}
