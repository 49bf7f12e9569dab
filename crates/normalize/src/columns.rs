//! Text of one token a line, with a second column and a blank line between tweets.

use mynah_io::{Error, TextReader};
use mynah_vocab::is_separator;

use crate::piece::tidied;

/// Tokens with their tags.
pub(crate) type Tagged = Vec<(String, String)>;

/// What the second column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    NormalForm,
    Tag,
    Meaning,
}

/// With composed accents and single spaces, and without empty tokens.
pub(crate) fn tidy<S: AsRef<str>>(tokens: impl IntoIterator<Item = (S, S)>) -> Tagged {
    tokens
        .into_iter()
        .map(|(token, label)| (tidied(token), tidied(label)))
        .filter(|(token, _)| !token.is_empty())
        .collect()
}

fn is_blank(line: &str) -> bool {
    line.chars().all(is_separator)
}

/// The pairs of each run of lines that are not blank.
pub(crate) fn read(mut text: TextReader<'_>, column: Column) -> Result<Vec<Tagged>, Error> {
    let name = match column {
        Column::NormalForm => "normal form",
        Column::Tag => "tag",
        Column::Meaning => "meaning",
    };
    let (mut tweets, mut tweet) = (Vec::new(), Vec::new());
    while let Some(line) = text.next_line()? {
        if is_blank(line.text) {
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
            Some((_, label)) if label.is_empty() && column != Column::NormalForm => {
                return Err(fault(&format!("no {name}")));
            }
            Some((form, _)) if column == Column::Meaning && form.contains(' ') => {
                return Err(fault("several words before the tab"));
            }
            Some((form, _)) if column == Column::Meaning && form.starts_with('"') => {
                return Err(fault("a form in quotation marks"));
            }
            Some(pair) => tweet.push(pair),
        }
    }
    tweets.extend((!tweet.is_empty()).then_some(tweet));
    Ok(tweets)
}

/// The first column of `lines`, with the labels that `label` gives to the tokens of each tweet.
pub(crate) fn label<S: AsRef<str>>(
    lines: &str,
    mut label: impl FnMut(&[&str]) -> Vec<S>,
) -> String {
    let (mut out, mut tokens) = (String::with_capacity(2 * lines.len()), Vec::new());
    for line in lines.lines().map(Some).chain([None]) {
        if let Some(line) = line.filter(|line| !is_blank(line)) {
            tokens.push(line.split('\t').next().unwrap_or(line).trim_matches(' '));
            continue;
        }
        if !tokens.is_empty() {
            for (label, token) in label(&tokens).iter().zip(tokens.drain(..)) {
                out.extend([token, "\t", label.as_ref(), "\n"]);
            }
        }
        out.extend(line.map(|_| '\n'));
    }
    out
}
