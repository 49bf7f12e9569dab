//! The tags of inline markup, which are those of Moses' XML input.

use std::ops::Range;

/// The most elements that stand inside each other. The search checks every zone around a phrase.
pub(super) const MAX_DEPTH: usize = 32;

/// Elements with which Moses changes its models between sentences.
const UNSUPPORTED: [&str; 4] = ["update", "weight-overwrite", "coord", "dlt"];

/// A fault in inline markup.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InlineMarkupError {
    /// An element has no end tag.
    #[error(
        "<{name}> at byte {offset} is never closed; add </{name}> after the words that it covers"
    )]
    Unclosed {
        /// The element's name.
        name: String,
        /// Where it starts.
        offset: usize,
    },
    /// A translation is not a quoted string inside a tag.
    #[error("malformed tag at byte {offset}; write <n translation=\"text\">words</n>")]
    Malformed {
        /// Where the tag starts.
        offset: usize,
    },
    /// `prob` is not one number from 0 to 1 for each translation.
    #[error("the tag at byte {offset} needs one `prob` from 0 to 1 for each translation")]
    Probabilities {
        /// Where the tag starts.
        offset: usize,
    },
    /// A tag has a meaning in Moses that it cannot have here.
    #[error("the tag at byte {offset} uses `{name}`, which is not supported; remove it")]
    Unsupported {
        /// The element or attribute.
        name: String,
        /// Where the tag starts.
        offset: usize,
    },
    /// An element stands inside another that is no zone, or inside too many.
    #[error("the tag at byte {offset} is inside another; close that one first")]
    Nested {
        /// Where the inner one starts.
        offset: usize,
    },
}

/// A tag that is no text.
pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) range: Range<usize>,
    pub(super) instruction: Instruction,
    /// It ends in `/>`.
    pub(super) is_empty: bool,
}

pub(super) enum Instruction {
    Keep,
    Wall,
    Zone,
    /// Translations with their probabilities.
    Translate(Vec<(String, f32)>),
    /// It ends the element that is open.
    End,
}

/// The first tag at or after `from` that is an instruction, or that ends the element `open`.
pub(super) fn next_tag<'a>(
    text: &'a str,
    from: usize,
    open: Option<&'a str>,
) -> Result<Option<Tag<'a>>, InlineMarkupError> {
    let starts = text[from..].match_indices('<').map(|(offset, _)| from + offset);
    starts.map(|offset| tag_at(text, offset, open)).find_map(Result::transpose).transpose()
}

fn tag_at<'a>(
    text: &'a str,
    offset: usize,
    open: Option<&'a str>,
) -> Result<Option<Tag<'a>>, InlineMarkupError> {
    let is_end = text[offset + 1..].starts_with('/');
    let (name, mut rest) = split_name(&text[offset + 1 + usize::from(is_end)..]);
    if name.is_empty() || (is_end && open != Some(name)) {
        return Ok(None);
    }
    let (mut translations, mut probabilities, mut has_span) = (Vec::new(), None, false);
    loop {
        let (key, after) = split_name(rest.trim_start());
        let Some(after) = after.trim_start().strip_prefix('=').filter(|_| !key.is_empty()) else {
            break;
        };
        let quoted = split_quoted(after.trim_start());
        match (key, quoted) {
            ("translation" | "english", None) => {
                return Err(InlineMarkupError::Malformed { offset });
            }
            ("translation" | "english", Some((value, _))) => translations.extend(value.split("||")),
            ("prob", _) => probabilities = Some(quoted.map_or("", |(value, _)| value)),
            _ => has_span |= key == "span",
        }
        let is_bare = |c: char| !c.is_whitespace() && !"<>".contains(c);
        rest = quoted.map_or_else(|| after.trim_start_matches(is_bare), |(_, rest)| rest);
    }
    let is_empty = rest.trim_start().starts_with('/');
    let Some(rest) = rest.trim_start()[usize::from(is_empty)..].strip_prefix('>') else {
        return match translations.is_empty() {
            true => Ok(None),
            false => Err(InlineMarkupError::Malformed { offset }),
        };
    };
    let unsupported = |name: &str| InlineMarkupError::Unsupported { name: name.into(), offset };
    let instruction = match name {
        _ if is_end => Instruction::End,
        _ if UNSUPPORTED.contains(&name) => return Err(unsupported(name)),
        _ if !translations.is_empty() => {
            let choices = choices(&translations, probabilities);
            Instruction::Translate(choices.ok_or(InlineMarkupError::Probabilities { offset })?)
        }
        "keep" => Instruction::Keep,
        "wall" => Instruction::Wall,
        "zone" => Instruction::Zone,
        _ => return Ok(None),
    };
    match has_span {
        true => Err(unsupported("span")),
        false => {
            Ok(Some(Tag { name, range: offset..text.len() - rest.len(), instruction, is_empty }))
        }
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-:.".contains(c));
    text.split_at(text.len() - rest.len())
}

/// A quoted value, and the text after it. `\"` is part of it, unless the tag ends there.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|&quote| quote == '"' || quote == '\'')?;
    let mut splits =
        text.match_indices(quote).skip(1).map(|(at, _)| (&text[1..at], &text[at + 1..]));
    splits.find(|(value, rest)| !value.ends_with('\\') || rest.starts_with('>'))
}

fn choices(translations: &[&str], probabilities: Option<&str>) -> Option<Vec<(String, f32)>> {
    let number = |text: &str| text.trim().parse().ok().filter(|p| (0.0..=1.0).contains(p));
    let probabilities = match probabilities {
        Some(numbers) => numbers.split("||").map(number).collect::<Option<_>>()?,
        None => vec![1.0; translations.len()],
    };
    let texts = translations.iter().map(|text| text.trim().replace("\\\"", "\""));
    (probabilities.len() == translations.len()).then(|| texts.zip(probabilities).collect())
}
