//! A tag in the output, and the spaces around it.

use std::ops::Range;

/// A tag on its way into the output.
#[derive(Clone, Debug)]
pub(super) struct PlacedTag<'a> {
    pub(super) text: &'a str,
    /// The piece that it stands before.
    pub(super) gap: usize,
    /// It is left out when all of these pieces are.
    pub(super) carriers: Range<usize>,
    /// It ends an element that has words.
    pub(super) is_closing: bool,
    /// Before and after it: whether a space must or must not stand, or `None` if the words decide.
    pub(super) spaces: [Option<bool>; 2],
    pub(super) is_block: bool,
}

/// Writes the tags of one gap, and the space that the words around it may have between them.
pub(super) fn write_gap<'a>(
    tags: impl Iterator<Item = &'a PlacedTag<'a>>,
    has_space: bool,
    is_end: bool,
    text: &mut String,
) {
    let (start, mut wish, mut is_block, mut fallback) = (text.len(), None, false, text.len());
    let mut has_written = false;
    let mut space = |wishes: [Option<bool>; 2], is_edge: bool, text: &mut String| {
        if !is_edge && !wishes.contains(&Some(false)) && (has_space || wishes.contains(&Some(true)))
        {
            text.push(' ');
            has_written = true;
        }
    };
    for tag in tags {
        space([wish, tag.spaces[0]], text.is_empty(), text);
        text.push_str(tag.text);
        fallback = if tag.is_closing { text.len() } else { fallback };
        is_block |= tag.spaces == [Some(false); 2] && tag.is_block;
        wish = tag.spaces[1];
    }
    space([wish, None], is_end || text.is_empty(), text);
    if has_space && !has_written && !is_block && start > 0 && !is_end {
        text.insert(fallback, ' ');
    }
}
