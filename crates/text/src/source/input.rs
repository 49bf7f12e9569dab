//! Raw text with the caller's instructions, given in code or as inline markup.

use std::ops::Range;

use crate::chars::{head, run_len};

/// Raw text to translate, with instructions for some of its spans. A `&str` converts into it.
///
/// Spans are byte ranges. One that is empty, cuts a character or reaches past the end is ignored,
/// and of two that overlap, the one that starts first counts.
///
/// ```
/// use mynah_text::Input;
///
/// let by_hand = Input::new("Das Boot ist gut").protect(0..8).force(13..16, ["great"]);
/// let inline = Input::parse(r#"<keep>Das Boot</keep> ist <n translation="great">gut</n>"#)?;
/// # Ok::<_, mynah_text::InlineMarkupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Input<'a> {
    pub(super) text: &'a str,
    pub(super) spans: Vec<(Range<usize>, Action)>,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Protect,
    Force(Vec<String>),
    /// Nothing moves across the start of the range, whose text is left out.
    Wall,
    /// The range is a tag, and no text.
    Skip,
}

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
    /// An element stands inside another.
    #[error("the tag at byte {offset} is inside another; close that one first")]
    Nested {
        /// Where the inner one starts.
        offset: usize,
    },
}

impl<'a, S: AsRef<str> + ?Sized> From<&'a S> for Input<'a> {
    fn from(text: &'a S) -> Self {
        Self::new(text.as_ref())
    }
}

impl<'a> Input<'a> {
    /// Plain text, in which tags are text too.
    pub fn new(text: &'a str) -> Self {
        Self { text, spans: Vec::new() }
    }

    /// Copies a span byte for byte.
    pub fn protect(self, span: Range<usize>) -> Self {
        self.with(span, Action::Protect)
    }

    /// Writes one of `translations`, exactly as given, for a span. The models choose which.
    pub fn force(
        self,
        span: Range<usize>,
        translations: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.with(span, Action::Force(translations.into_iter().map(Into::into).collect()))
    }

    /// Lets no word move across an offset.
    pub fn wall(self, offset: usize) -> Self {
        self.with(offset..offset, Action::Wall)
    }

    /// Reads inline markup: `<keep>words</keep>`, `<wall/>`, and any element with a translation,
    /// as in `<n translation="one||another">words</n>`. Other tags are text. Offsets in the
    /// output refer to `text` with its tags.
    pub fn parse(text: &'a str) -> Result<Self, InlineMarkupError> {
        let mut input = Self::new(text);
        let mut at = 0;
        while let Some(tag) = next_tag(text, at)? {
            at = tag.range.end;
            if matches!(tag.action, Action::Wall) {
                input = input.with(tag.range, Action::Wall);
                continue;
            }
            let end_tag = format!("</{}>", tag.name);
            let unclosed =
                || InlineMarkupError::Unclosed { name: tag.name.into(), offset: tag.range.start };
            let end = at + text[at..].find(&end_tag).ok_or_else(unclosed)?;
            if let Some(inner) = next_tag(&text[..end], at)? {
                return Err(InlineMarkupError::Nested { offset: inner.range.start });
            }
            input = input.with(tag.range, Action::Skip).with(at..end, tag.action);
            at = end + end_tag.len();
            input = input.with(end..at, Action::Skip);
        }
        Ok(input)
    }

    fn with(mut self, span: Range<usize>, action: Action) -> Self {
        let is_usable = |text: &str| !text.is_empty() || matches!(action, Action::Wall);
        if self.text.get(span.clone()).is_some_and(is_usable) {
            self.spans.push((span, action));
        }
        self
    }
}

struct Tag<'a> {
    name: &'a str,
    range: Range<usize>,
    action: Action,
}

/// The first tag at or after `from` that is an instruction.
fn next_tag(text: &str, from: usize) -> Result<Option<Tag<'_>>, InlineMarkupError> {
    for (offset, _) in text[from..].match_indices('<') {
        let offset = from + offset;
        let tag = &text[offset + 1..];
        let (name, rest) = tag.split_at(run_len(head(tag, 64), |c| c.is_ascii_alphanumeric()));
        let rest = rest.trim_start_matches(' ');
        let found = match name {
            "" => None,
            _ if rest.starts_with("translation=") => {
                let parsed = translations(&rest["translation=".len()..]);
                Some(parsed.ok_or(InlineMarkupError::Malformed { offset })?)
            }
            "keep" => rest.strip_prefix('>').map(|rest| (Action::Protect, rest)),
            "wall" => rest.strip_prefix("/>").map(|rest| (Action::Wall, rest)),
            _ => None,
        };
        if let Some((action, rest)) = found {
            return Ok(Some(Tag { name, range: offset..text.len() - rest.len(), action }));
        }
    }
    Ok(None)
}

/// The alternatives of a quoted attribute value, and the text after the end of its tag.
fn translations(text: &str) -> Option<(Action, &str)> {
    let quote = text.chars().next().filter(|&quote| quote == '"' || quote == '\'')?;
    let (value, rest) = text[1..].split_once(quote)?;
    let (other_attributes, rest) = rest.split_once('>')?;
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    let unescaped = |text: &str| {
        entities
            .iter()
            .fold(text.trim().to_owned(), |text, (entity, plain)| text.replace(entity, plain))
    };
    let action = Action::Force(value.split("||").map(unescaped).collect());
    (!other_attributes.contains('<')).then_some((action, rest))
}
