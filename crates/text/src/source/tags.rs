//! Inline markup that is lifted out of the text, to be put back around the translation.

use std::ops::Range;

use hashbrown::HashMap;
use mynah_vocab::is_separator;

use super::edits::{Edit, EditedText};
use crate::chars::{head, is_alphanumeric, run_len};
use crate::{Language, Tokenizer, entities};

/// A comment or a link's address is looked for this far.
const MAX_SCAN_BYTES: usize = 2048;

/// Elements that part the text on their two sides.
const BLOCKS: &str = "p div li ul ol dl dt dd table tr td th h1 h2 h3 h4 h5 h6 title blockquote \
    pre section article header footer option button label figcaption";
/// Other names that are tags even without a partner or an attribute.
const INLINE: &str = "a b i u em strong span small sub sup mark code img wbr";

/// A pair of tags or marks around some text, or a tag that stands alone.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    /// Its first and its last tag, as bytes of the original text. A lone tag's last is empty.
    pub(crate) tags: [Range<usize>; 2],
    pub(crate) kind: ElementKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ElementKind {
    Inline,
    /// A paragraph, a line break or the like.
    Block,
    /// Markdown's, which means nothing without words inside.
    Emphasis,
    /// Single quotation marks.
    Quotation,
}

/// What was lifted out of a text.
#[derive(Default)]
pub(crate) struct Lifted {
    pub(crate) elements: Vec<Element>,
    /// Where in the original one block ends and the next starts.
    pub(crate) breaks: Vec<usize>,
    /// The bytes in the original of each piece of code between backticks.
    pub(crate) code: Vec<Range<usize>>,
}

struct Tag<'a> {
    range: Range<usize>,
    name: &'a str,
    is_end: bool,
    /// Nothing but a tag is written like it.
    is_sure: bool,
}

impl Lifted {
    /// Takes out tags and reads entities as their characters, wherever the original `is_free`.
    pub(crate) fn lift_html(
        &mut self,
        text: &mut EditedText,
        is_free: impl Fn(&Range<usize>) -> bool,
    ) {
        let raw = text.as_str();
        if !raw.contains(['<', '&', '`']) {
            return;
        }
        let mut tags = find_tags(raw);
        self.code = find_code(raw, &tags);
        self.code.retain(&is_free);
        let code = &self.code;
        let is_free = |range: &Range<usize>| {
            let next = code.get(code.partition_point(|code| code.end <= range.start));
            is_free(range) && next.is_none_or(|code| code.start >= range.end)
        };
        tags.retain(|tag| is_free(&tag.range));
        let (partners, mut edits) = (partners(&tags), Vec::<Edit>::new());
        for (at, tag) in tags.iter().enumerate() {
            let is_line_break = is_among("br hr", tag.name);
            let is_block = is_line_break || is_among(BLOCKS, tag.name);
            if partners[at].is_none() && !(tag.is_sure || is_block || is_among(INLINE, tag.name)) {
                continue;
            }
            let gap = at.checked_sub(1).filter(|&before| tags[before].is_end && !tag.is_end);
            let gap = gap.map(|before| &raw[tags[before].range.end..tag.range.start]);
            let parts_words = gap == Some("") && !is_among(INLINE, tag.name);
            let is_break = is_line_break
                || parts_words
                || (is_block && gap.is_some_and(|gap| gap.trim().is_empty()));
            self.breaks.extend(is_break.then_some(tag.range.start));
            edits.push((tag.range.clone(), if is_break { " " } else { "" }.into()));
            if partners[at].is_none_or(|partner| partner > at) {
                let last = partners[at]
                    .map_or(tag.range.end..tag.range.end, |end| tags[end].range.clone());
                let kind =
                    if is_block || is_break { ElementKind::Block } else { ElementKind::Inline };
                self.elements.push(Element { tags: [tag.range.clone(), last], kind });
            }
        }
        edits.extend(entities(raw).filter(|(range, _)| is_free(range)));
        text.apply(edits);
    }

    /// Takes out Markdown's emphasis and links, and pairs of single quotation marks.
    pub(crate) fn lift_marks(
        &mut self,
        text: &mut EditedText,
        language: Language,
        is_free: impl Fn(&Range<usize>) -> bool,
    ) {
        let raw = text.as_str();
        if raw
            .matches(['*', '_', '~', '|', '[', ']', '\'', '‚', '‘', '’', '›', '‹'])
            .nth(1)
            .is_none()
        {
            return;
        }
        // The last opening mark of each kind, by its closing one.
        let (mut open, mut edits, mut done) = (HashMap::<&str, Range<usize>>::new(), vec![], 0);
        for token in Tokenizer::new(language).tokens(raw) {
            let mut range = token.range();
            if range.start < done || !is_free(&text.to_original(range.clone())) {
                continue;
            }
            let (before, after) = (&raw[..range.start], &raw[range.end..]);
            let may_open =
                !before.ends_with(is_alphanumeric) && after.starts_with(|c| !is_separator(c));
            let may_close =
                !after.starts_with(is_alphanumeric) && before.ends_with(|c| !is_separator(c));
            let (closes, opens, kind) = match token.raw {
                "*" | "**" | "***" | "_" | "__" | "~~" | "||" => {
                    (token.raw, token.raw, ElementKind::Emphasis)
                }
                "'" | "‚" | "‘" | "’" | "›" | "‹" if after.starts_with(is_alphanumeric) => {
                    ("", "'", ElementKind::Quotation)
                }
                "'" | "‘" | "’" | "›" | "‹" => ("'", "", ElementKind::Quotation),
                "[" => ("", "]", ElementKind::Inline),
                "]" if let Some(len) = address_len(after) => {
                    range.end += len;
                    ("]", "", ElementKind::Inline)
                }
                _ => continue,
            };
            if may_close && let Some(first) = open.remove(closes) {
                let tags = [first.clone(), range.clone()].map(|tag| text.to_original(tag));
                self.elements.push(Element { tags, kind });
                done = range.end;
                edits.extend([first, range].map(|tag| (tag, String::new())));
            } else if may_open && !opens.is_empty() {
                range.start -= usize::from(opens == "]" && before.ends_with(" !") || before == "!");
                open.insert(opens, range);
            }
        }
        drop(open);
        text.apply(edits);
    }
}

/// The length of the `(address)` of a Markdown link.
fn address_len(text: &str) -> Option<usize> {
    let address = head(text.strip_prefix('(')?, MAX_SCAN_BYTES);
    let mut depth = 1;
    let end = address.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 || is_separator(character)
    })?;
    (depth == 0).then_some(end + 2)
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

/// Markdown's code, from a backtick that is in no tag to the next.
fn find_code(text: &str, tags: &[Tag<'_>]) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), None);
    for (at, _) in text.match_indices('`') {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let tag = tags.get(tags.partition_point(|tag| tag.range.end <= at));
        match open.take() {
            Some(start) if !after.starts_with(is_alphanumeric) => found.push(start..at + 1),
            _ if before.ends_with(|c| is_alphanumeric(c) || c == '`') => {}
            _ if tag.is_some_and(|tag| tag.range.start < at) => {}
            _ => open = after.starts_with(|c| !is_separator(c) && c != '`').then_some(at),
        }
    }
    found
}

fn find_tags(text: &str) -> Vec<Tag<'_>> {
    let mut tags = Vec::<Tag<'_>>::new();
    for (start, _) in text.match_indices('<') {
        if tags.last().is_none_or(|last| last.range.end <= start) {
            tags.extend(read_tag(text, start));
        }
    }
    tags
}

fn read_tag(text: &str, start: usize) -> Option<Tag<'_>> {
    let inner = &text[start + 1..];
    let ending = [("!--", "-->"), ("!DOCTYPE", ">"), ("!doctype", ">"), ("?xml", "?>")];
    if let Some((_, end)) = ending.iter().find(|(first, _)| inner.starts_with(first)) {
        let len = 1 + head(inner, MAX_SCAN_BYTES).find(end)? + end.len();
        return Some(Tag { range: start..start + len, name: "", is_end: false, is_sure: true });
    }
    let named = inner.strip_prefix('/').unwrap_or(inner);
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "-_:.".contains(c);
    let (name, mut rest) = named.split_at(run_len(named, is_name_char));
    let may_follow = rest.starts_with(['>', ' ', '\t']) || rest.starts_with("/>");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !may_follow {
        return None;
    }
    let (is_end, mut has_value) = (named.len() < inner.len(), false);
    loop {
        let (before, after) = rest.split_at(rest.find(['<', '>', '='])?);
        rest = &after[1..];
        match after.as_bytes()[0] {
            b'<' => return None,
            b'>' => {
                let (range, is_empty) = (start..text.len() - rest.len(), before.ends_with('/'));
                let name = if is_empty && !is_among("br hr", name) { "" } else { name };
                return Some(Tag { range, name, is_end, is_sure: is_empty || has_value });
            }
            _ => has_value = true,
        }
        let value = rest.trim_start_matches(' ');
        if let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\'')) {
            rest = value[1..].split_once(quote)?.1;
        }
    }
}

/// For each tag, the one that it is paired with. An end tag leaves the tags inside it that are
/// still open without a partner.
fn partners(tags: &[Tag<'_>]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; tags.len()], Vec::new());
    let mut counts = HashMap::<String, usize>::new();
    for (at, tag) in tags.iter().enumerate() {
        let count = counts.entry(tag.name.to_ascii_lowercase()).or_default();
        if !tag.is_end {
            *count += 1;
            open.push(at);
        } else if *count > 0 {
            while let Some(first) = open.pop() {
                *counts.entry(tags[first].name.to_ascii_lowercase()).or_default() -= 1;
                if tags[first].name.eq_ignore_ascii_case(tag.name) {
                    (partners[first], partners[at]) = (Some(at), Some(first));
                    break;
                }
            }
        }
    }
    partners
}
